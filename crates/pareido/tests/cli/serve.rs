//! The server as a process: who reaches what, and what survives a kill or a full disk. `browser-tests/` has the pages.

use crate::server::{FORM, JSON, SERVE, Server, answer, ask, report};
use crate::support::Desk;
use pareido_core::seed::Seed;
use rand::RngExt;
use serde_json::Value;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

/// For each session, how many of its first positions hold their own answer. Fails on any other row or any damage.
fn stored(desk: &Desk) -> Vec<u32> {
    let db = rusqlite::Connection::open(desk.path("study/study.db")).unwrap();
    assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    let sql = "SELECT count(position), coalesce(max(position) + 1, 0), count(position) FILTER (WHERE rt_ms = position)
        FROM sessions LEFT JOIN answers ON session = key GROUP BY key ORDER BY key";
    let mut query = db.prepare(sql).unwrap();
    let counts = query.query_map([], |row| <(u32, u32, u32)>::try_from(row)).unwrap().map(Result::unwrap);
    counts.inspect(|counts| assert_eq!(*counts, (counts.0, counts.0, counts.0))).map(|counts| counts.0).collect()
}

/// A study whose form `A` shows its first picture again and again.
fn long_study(desk: &Desk) {
    desk.run("init study");
    let path = desk.path("study/forms/A/manifest.json");
    let mut manifest: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let mut item = manifest["items"][3].clone();
    let renamed = |id: u32| {
        item["id"] = id.to_string().into();
        item.clone()
    };
    manifest["items"] = (0..1000).map(renamed).collect();
    fs::write(path, manifest.to_string()).unwrap();
}

#[test]
fn a_participant_s_link_reaches_no_other_session_no_examiner_page_and_no_key() {
    let desk = Desk::new();
    let server = Server::start(desk.command(SERVE));
    let link = server.begin("HIDDEN-ID");
    let other = server.begin("other");
    let token = link.strip_prefix("/t/").unwrap();
    assert_eq!(token.len(), 32);
    let strays = ["/", "/e/", "/t/1", "/forms", "/sessions/1", "/assets/../study.db", "/assets/%2e%2e/src/lib.rs"];
    let near = ["/..", "/../2", "/report", "/manifest.json", "/picture/43"].map(|end| format!("{link}{end}"));
    for path in strays.into_iter().chain(near.iter().map(String::as_str)).chain([&*format!("/e/{token}/")]) {
        assert!(matches!(server.get(path).0, 403 | 404), "{path}");
    }

    let mut seen = server.get(&link).1;
    for position in 3..43 {
        let (status, picture) = server.get(&format!("{link}/picture/{position}"));
        assert!(status == 200 && !picture.contains("tEXt"));
        seen += &answer(server.port, &link, position).unwrap().1;
    }
    let manifest: Value = serde_json::from_slice(&fs::read(desk.path("study/forms/A/manifest.json")).unwrap()).unwrap();
    let items = manifest["items"].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap());
    for secret in items.chain(["HIDDEN-ID", &server.examiner, &other[3..], "\"truth\"", "\"regions\"", "\"correct\""]) {
        assert!(!seen.contains(secret), "{secret}");
    }
    assert!(server.get(&format!("{}sessions/2/live", server.examiner)).1.contains("0 of 40"));
}

#[test]
fn the_examiner_s_pages_refuse_other_sites_other_host_names_and_the_last_run_s_link() {
    let desk = Desk::new();
    let earlier = Server::start(desk.command(SERVE)).examiner.clone();
    let server = Server::start(desk.command(SERVE));
    let add = |headers: &str| ask(server.port, &format!("POST {}people", server.examiner), headers, "id=P1").unwrap().0;
    assert_eq!(add(&format!("{FORM}\r\norigin: http://site.example")), 403);
    assert_eq!(add(&FORM.replace("127.0.0.1", "rebound.example")), 403);
    assert_eq!((server.get(&earlier).0, server.get(&server.examiner).0, add(FORM)), (403, 200, 200));
    desk.refuses(&format!("serve study --port {}", server.port), "choose another --port");
}

#[test]
fn a_damaged_request_is_refused_and_harms_nothing() {
    let desk = Desk::new();
    let server = Server::start(desk.command(SERVE));
    let link = server.begin("P1");
    let mut rng = Seed(1).rng();
    for position in 0..300 {
        let mut body = report(position % 43).into_bytes();
        let at = rng.random_range(0..body.len());
        body[at] = rng.random_range(32..127);
        body.truncate(rng.random_range(at..1000));
        let status = ask(server.port, &format!("POST {link}/sync"), JSON, &String::from_utf8(body).unwrap()).unwrap().0;
        assert!(matches!(status, 200 | 400 | 422), "{status}");
    }
    assert_eq!(ask(server.port, &format!("POST {link}/sync"), JSON, &"[".repeat(10_000)).unwrap().0, 422);
    assert_eq!(server.get(&format!("{}sessions/1/report", server.examiner)).0, 200);
}

#[test]
fn a_hundred_kills_under_load_lose_no_acknowledged_answer_and_double_none() {
    let desk = Desk::new();
    let mut rng = Seed(1).rng();
    long_study(&desk);
    let server = Server::start(desk.command(SERVE));
    let mut people: Vec<_> = (0..6).map(|id| (server.begin(&format!("P{id}")), 0)).collect();
    drop(server);
    for _ in 0..100 {
        let server = Server::start(desk.command(SERVE));
        let (port, (heard, first)) = (server.port, std::sync::mpsc::channel());
        thread::scope(|scope| {
            for (link, acknowledged) in &mut people {
                let heard = heard.clone();
                scope.spawn(move || {
                    for _ in 0..10 {
                        let Ok((200, _)) = answer(port, link, *acknowledged) else { break };
                        *acknowledged += 1;
                        heard.send(()).unwrap();
                    }
                });
            }
            first.recv_timeout(Duration::from_secs(60)).unwrap();
            thread::sleep(Duration::from_micros(rng.random_range(0..8000)));
            drop(server);
        });
    }
    // An answer that was lost would leave a gap, since none is sent again once it is acknowledged.
    for (stored, (_, acknowledged)) in stored(&desk).into_iter().zip(people) {
        assert!(stored == acknowledged || stored == acknowledged + 1, "{stored} stored of {acknowledged}");
    }
}

#[test]
fn a_backup_made_while_answers_arrive_is_whole() {
    let desk = Desk::new();
    let elsewhere = Desk::new();
    long_study(&desk);
    let server = Server::start(desk.command(SERVE));
    let link = server.begin("P1");
    answer(server.port, &link, 0).unwrap();
    let mut backup =
        desk.command("backup study -o").arg(elsewhere.path("study")).stdout(Stdio::null()).spawn().unwrap();
    for position in (1..1000).take_while(|_| backup.try_wait().unwrap().is_none()) {
        assert_eq!(answer(server.port, &link, position).unwrap().0, 200);
    }
    assert!(backup.wait().unwrap().success() && stored(&elsewhere)[0] >= 1);
}

/// A limit on the size of its files makes the server's writes fail as they do on a full disk.
#[cfg(unix)]
#[test]
fn a_full_disk_gives_an_error_and_no_corruption() {
    let desk = Desk::new();
    long_study(&desk);
    let link = Server::start(desk.command(SERVE)).begin("P1");
    stored(&desk);
    let mut limited = Command::new("sh");
    limited.args(["-c", &format!("trap '' XFSZ; ulimit -f 400; exec \"$0\" {SERVE}"), env!("CARGO_BIN_EXE_pareido")]);
    limited.current_dir(desk.path(""));
    let server = Server::start(limited);
    let refused = (0..1000).find(|&position| answer(server.port, &link, position).unwrap().0 != 200).unwrap();
    assert_eq!(answer(server.port, &link, refused).unwrap().0, 507);
    assert!(server.get(&format!("{}sessions/1/live", server.examiner)).1.contains("disk is not full"));
    drop(server);
    assert_eq!(stored(&desk), [refused]);
    assert_eq!(answer(Server::start(desk.command(SERVE)).port, &link, refused).unwrap().0, 200);
    assert_eq!(stored(&desk), [refused + 1]);
}
