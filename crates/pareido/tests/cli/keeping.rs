//! Real answers, and the pictures that they refer to, go only by erasure.

use crate::server::{SERVE, Server, answer};
use crate::support::{Desk, copy_folder};
use std::fs;

/// A served study in which P1 has given ten answers, with the link to go on by, and its backup `old` from before them.
fn under_way() -> (Desk, Server, String) {
    let desk = Desk::new();
    let server = Server::start(desk.command(SERVE));
    let link = server.begin("P1");
    desk.run("backup study -o old");
    server.give_noes(&link, 0..13);
    (desk, server, link)
}

fn trials(desk: &Desk, study: &str) -> u64 {
    desk.json(&format!("analyze {study}"))["trials"].as_u64().unwrap()
}

#[test]
fn no_command_replaces_a_study_that_is_being_served_even_an_empty_one() {
    let desk = Desk::new();
    let server = Server::start(desk.command(SERVE));
    desk.run("backup study -o old");
    desk.refuses("init study --force", "being served");
    desk.refuses("backup old -o study --force", "being served");
    server.give_noes(&server.begin("P1"), 0..43);
    drop(server);
    assert_eq!(trials(&desk, "study"), 40);
}

#[cfg(unix)]
#[test]
fn no_answer_is_acknowledged_once_the_served_study_has_been_swapped() {
    let swaps: [fn(&Desk); 5] = [
        |desk| _ = fs::copy(desk.path("old/study.db"), desk.path("study/study.db")).unwrap(),
        |desk| fs::rename(desk.path("old/study.db"), desk.path("study/study.db")).unwrap(),
        |desk| fs::remove_file(desk.path("study/study.db-wal")).unwrap(),
        |desk| {
            fs::rename(desk.path("study"), desk.path("aside")).unwrap();
            copy_folder(&desk.path("old"), &desk.path("study"));
        },
        |desk| copy_folder(&desk.path("copied-while-served"), &desk.path("study")),
    ];
    for (number, swap) in swaps.into_iter().enumerate() {
        let (desk, server, link) = under_way();
        copy_folder(&desk.path("study"), &desk.path("copied-while-served"));
        server.give_noes(&link, 13..15);
        swap(&desk);
        assert_ne!(answer(server.port, &link, 15).unwrap().0, 200, "swap {number}");
        assert!(server.get(&server.examiner).1.contains("moved or replaced"), "swap {number}");
        server.end_by("TERM");
        let db = rusqlite::Connection::open(desk.path("study/study.db")).unwrap();
        assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    }
}

#[test]
fn force_replaces_no_store_no_study_with_answers_and_no_table_that_is_being_read() {
    let (desk, server, _) = under_way();
    drop(server);
    let message = String::from_utf8(desk.command("backup old -o study").output().unwrap().stderr).unwrap();
    assert!(message.contains("real people") && !message.contains("--force"), "{message}");
    desk.refuses("backup old -o study --force", "real people");
    for file in ["study.db", "study.db-wal", "study.toml"] {
        desk.refuses(&format!("export study -o study/{file} --force"), "study's own files");
    }
    desk.write("study/DEMO.txt", "");
    desk.refuses("demo study --force --people 2 --replicates 1", "real people");
    desk.run("form noise -o outer --items 2 --signal 1");
    fs::rename(desk.path("study"), desk.path("outer/study")).unwrap();
    desk.refuses("form noise -o outer --force", "real people");
    desk.run("export outer/study -o t.csv");
    desk.refuses("analyze t.csv --scores t.csv --force", "is read as trials");
    assert_eq!([trials(&desk, "outer/study"), trials(&desk, "t.csv")], [10, 10]);
}

#[test]
fn a_backup_replaces_only_an_earlier_backup_that_has_nothing_of_its_own() {
    let (desk, server, link) = under_way();
    desk.run("backup study -o old --force");
    assert_eq!(trials(&desk, "old"), 10);
    copy_folder(&desk.path("old"), &desk.path("used"));
    Server::start(desk.command("serve used --port 0 --json")).give_noes(&link, 13..14);
    desk.refuses("backup study -o used --force", "real people");

    server.give_noes(&server.begin("P2"), 0..5);
    server.submit("people/1/erase", "id=P1");
    desk.run("backup study -o second");
    desk.refuses("backup old -o second --force", "real people");
    desk.run("backup study -o old --force");
    assert_eq!(trials(&desk, "old"), 2);
}

#[test]
fn force_replaces_no_form_that_someone_has_been_given() {
    let (desk, _server, _) = under_way();
    let before = desk.items("study/forms/A");
    desk.refuses("form noise -o study/forms/A --seed 9 --force", "have been given form A");
    let picture = before[5]["file"].as_str().unwrap();
    desk.refuses(&format!("faces sheet -o study/forms/A/{picture} --force"), "have been given form A");
    assert_eq!(desk.items("study/forms/A"), before);
    desk.run("form noise -o study/forms/B --items 2 --signal 1 --force");
}

#[cfg(unix)]
#[test]
fn however_the_server_is_asked_to_end_study_db_alone_holds_every_answer() {
    for signal in ["HUP", "TERM", "INT"] {
        let (desk, server, _) = under_way();
        server.end_by(signal);
        fs::copy(desk.path("study/study.db"), desk.path("old/study.db")).unwrap();
        assert_eq!(trials(&desk, "old"), 10, "{signal}");
    }
}

#[test]
fn a_slip_in_a_backup_s_name_makes_no_new_study() {
    let (desk, _server, _) = under_way();
    desk.run("backup study -o drive/study-2027-01-31-120000");
    let backup = desk.path("drive/study-2027-01-31-120000").strip_prefix(desk.path("")).unwrap().display().to_string();
    for slip in ["drive/study-2027-01-31-12000", "drive/study", "drive"] {
        desk.refuses(&format!("serve {slip} --port 0"), &backup);
    }
    desk.refuses("serve dirve/clinic --port 0", "nor is there a folder");
    desk.refuses("analyze drive", &backup);
    assert_eq!(fs::read_dir(desk.path("drive")).unwrap().count(), 1);
}

#[test]
fn a_link_stores_nothing_more_once_its_session_is_stopped_or_voided() {
    for (path, fields) in [("command", "command=stop&reason=withdrew"), ("void", "reason=wrong+form")] {
        let (desk, server, link) = under_way();
        server.submit(&format!("sessions/1/{path}"), fields);
        let view = server.give_noes(&link, 13..43);
        assert_eq!((&view["state"], &view["due"][0]), (&"stopped".into(), &13.into()));
        assert_eq!(desk.json("export study --voided -o t.csv")["trials"], 10);
    }
}

#[test]
fn an_erasure_that_waits_for_a_reader_holds_up_no_save_and_is_finished_afterwards() {
    let (desk, server, link) = under_way();
    server.give_noes(&server.begin("WITHDRAWN"), 0..5);
    let reader = rusqlite::Connection::open(desk.path("study/study.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM answers").unwrap();
    std::thread::scope(|scope| {
        let erasing = scope.spawn(|| server.post("people/2/erase", "id=WITHDRAWN"));
        while server.get(&format!("{}people/2", server.examiner)).0 == 200 {}
        std::thread::sleep(std::time::Duration::from_millis(200));
        server.give_noes(&link, 13..14);
        assert!(!erasing.is_finished(), "the save waited for the erasure");
        assert!(erasing.join().unwrap().1.contains("Another program is reading"));
    });
    drop(server);
    drop(reader);
    assert_eq!(trials(&desk, "study"), 11);
    assert!(desk.files_with("study", "WITHDRAWN").is_empty());
}

#[cfg(unix)]
#[test]
fn a_study_that_cannot_be_written_is_still_analysed_exported_and_backed_up() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let (desk, server, _) = under_way();
    // A killed server leaves its log, and a release's study needs upgrading.
    drop(server);
    copy_folder(
        &std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/0.1.0/study"),
        &desk.path("first"),
    );
    fs::copy(crate::support::program(), desk.path("pareido")).unwrap();
    fs::set_permissions(desk.path(""), fs::Permissions::from_mode(0o777)).unwrap();
    for (study, answers) in [("study", 10), ("first", 6)] {
        let set_mode = |mode| {
            for entry in walkdir::WalkDir::new(desk.path(study)).into_iter().flatten() {
                fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode)).unwrap();
            }
        };
        set_mode(0o555);
        for line in ["analyze STUDY", "export STUDY -o STUDY.csv", "backup STUDY -o STUDY-copy"] {
            let mut command = std::process::Command::new(desk.path("pareido"));
            command.args(line.replace("STUDY", study).split(' ')).current_dir(desk.path(""));
            // Root may write anything, so the program runs as `nobody`.
            if fs::metadata(desk.path("")).unwrap().uid() == 0 {
                command.uid(65534);
            }
            let output = command.output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        }
        set_mode(0o755);
        assert_eq!(desk.json(&format!("export {study}-copy -o copy.csv --force"))["trials"], answers);
        assert_eq!(desk.read("copy.csv"), desk.read(&format!("{study}.csv")));
    }
}

#[test]
fn a_backup_with_its_arguments_swapped_loses_no_form_model_setting_or_other_file() {
    for file in ["models/short.json", "forms/C/manifest.json", "study.toml", "consent.txt"] {
        let (desk, server, _) = under_way();
        drop(server);
        desk.run("backup study -o copy");
        let text = desk.read("study/study.toml") + "# mine";
        desk.write(&format!("study/{file}"), &text);
        desk.refuses("backup copy -o study --force", "real people");
        assert_eq!(desk.read(&format!("study/{file}")), text);
    }
}
