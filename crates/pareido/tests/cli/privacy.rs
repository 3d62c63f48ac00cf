//! What leaves a study, who can read it, and what erasure finds.

use crate::server::{SERVE, Server};
use crate::support::{Desk, program};
use serde_json::{Value, json};
use std::fs;

/// A study of eight real people, `P000` to `P007`, of whom the odd ones see faces in noise.
fn cohort(desk: &Desk, study: &str) {
    desk.run(&format!("init {study}"));
    let mut trials = String::from("participant,group,form,item,truth,response\n");
    let mut marks = String::from("participant,item,x_px,y_px\n");
    for person in 0..8 {
        for (index, item) in desk.items(&format!("{study}/forms/A")).iter().enumerate().skip(3) {
            let [id, truth] = ["id", "truth"].map(|field| item[field].as_str().unwrap());
            let sees = truth == "noise" && person % 2 == 1 && index % (2 + person) == 0;
            trials += &format!("P00{person},{},A,{id},{truth},{}\n", person % 2, sees || truth == "signal");
            marks += &if sees { format!("P00{person},{id},200,200\n") } else { String::new() };
        }
    }
    desk.write("cohort.csv", &trials);
    desk.write("cohort_marks.csv", &marks);
    desk.run(&format!("import {study} cohort.csv"));
}

#[test]
fn only_pareido_s_own_columns_leave_unless_others_are_named() {
    let desk = Desk::new();
    let secrets = ["05/01/2027", "03/14/1949", "spouse", "疲れ", "p1@example.org"];
    desk.write(
        "t.csv",
        &format!(
            "participant,truth,response,power,session,DateOfBirth,Seen,備考,email\nP1,1,1,0.5,{}\n",
            secrets.join(",")
        ),
    );
    desk.run("init study");
    desk.run("import study t.csv");
    for format in ["csv", "bids", "redcap"] {
        let result = desk.json(&format!("export study --format {format} -o out/{format} --notes"));
        assert_eq!(result["left_out"], json!(["session", "dateofbirth", "seen", "備考", "email"]));
    }
    assert!(secrets.iter().all(|secret| desk.files_with("out", secret).is_empty()));
    assert_eq!(desk.rows("out/csv")[0]["power"], "0.5");
    desk.run("export study -o named.csv --include EMAIL --dates");
    assert_eq!(secrets.map(|secret| desk.read("named.csv").contains(secret)), [true, false, false, false, true]);
    desk.refuses("export study -o other.csv --include mail", "no column `mail`");
}

#[cfg(unix)]
#[test]
fn a_study_and_all_that_tells_of_its_people_belong_to_their_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new();
    cohort(&desk, "study");
    let outputs = [
        ("backup study -o copy", "study study/study.db copy copy/study.db"),
        ("export study -o t.csv", "t.csv t_marks.csv"),
        ("export study --format xlsx -o t.xlsx", "t.xlsx"),
        ("export study --format bids -o bids", "bids bids/participants.tsv"),
        ("export study --format redcap -o r.csv", "r.csv"),
        ("analyze study --report r.html --scores s.csv", "r.html r-figures s.csv"),
        ("fit study --positive 1 -o m.json", "m.json"),
    ];
    for (line, paths) in outputs {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &format!("umask 022; exec \"$0\" {line}")]).arg(program()).current_dir(desk.path(""));
        assert!(command.output().unwrap().status.success(), "{line}");
        for path in paths.split(' ') {
            assert_eq!(fs::metadata(desk.path(path)).unwrap().permissions().mode() & 0o077, 0, "{path}");
        }
    }
}

#[test]
fn a_form_names_nobody_and_a_model_can_be_saved_without_its_people() {
    let desk = Desk::new();
    cohort(&desk, "study");
    desk.run("emulate study -o e.csv --items 14 --replicates 1");
    assert!(desk.rows("e.csv").iter().any(|row| row["pattern_of"] == "P003"));
    assert!(desk.files_with("study/forms", "P00").iter().all(|path| path.extension().unwrap() == "png"));

    desk.run("fit study --positive 1 -o study/models/own.json");
    desk.run("fit study --positive 1 --anonymous -o shared.json");
    let downloaded = Server::start(desk.command(SERVE)).page("shelf/share?short=own");
    assert_eq!(downloaded, desk.read("shared.json"));
    assert!(!["P00", "\"visit\"", "\"study\""].iter().any(|text| downloaded.contains(text)));
    let probabilities = |model: &str| {
        let people = desk.json(&format!("identify cohort.csv --model {model}"))["participants"].clone();
        people.as_array().unwrap().iter().map(|person| person["probability"].clone()).collect::<Vec<Value>>()
    };
    assert_eq!(probabilities("shared.json"), probabilities("study/models/own.json"));
}

#[test]
fn another_site_s_model_is_neither_rewritten_nor_deleted_for_an_id_that_it_shares() {
    let desk = Desk::new();
    cohort(&desk, "study");
    desk.run("init other");
    desk.write("theirs.csv", &desk.read("cohort.csv").replace("signal,true", "signal,false"));
    desk.run("import other theirs.csv");
    desk.run("fit other --positive 1 -o study/models/from-study.json");
    desk.run("fit theirs.csv --positive 1 -o study/models/from-table.json");
    let models = || ["from-study", "from-table"].map(|name| desk.read(&format!("study/models/{name}.json")));
    let before = models();
    assert_eq!(
        desk.json("identify study --model study/models/from-study.json")["participants"][2]["is_reference"],
        false
    );
    let server = Server::start(desk.command(SERVE));
    assert!(server.page("people/3/erase").contains("come from another study"));
    server.submit("people/2", "id=Q1&group=1");
    server.submit("people/3/erase", "id=P002");
    assert_eq!(models(), before);
}

#[test]
fn erasure_finds_models_under_any_name_and_lists_whatever_it_leaves() {
    let desk = Desk::new();
    cohort(&desk, "study");
    desk.run("export study -o study/models/old/trials.csv");
    desk.run("emulate study -o e.csv --form B --replicates 1");
    for (data, model) in
        [("study", "b"), ("cohort.csv", "D.JSON"), ("study/models/old/trials.csv", "old/c.json"), ("e.csv", "e.json")]
    {
        desk.run(&format!("fit {data} --positive 1 -o study/models/{model}"));
    }
    fs::copy(desk.path("study/study.db"), desk.path("study/study.db.bak")).unwrap();
    let server = Server::start(desk.command(SERVE));
    let page = server.page("people/4/erase");
    server.submit("people/4/erase", "id=P003");
    let left = desk.files_with("study", "P003");
    assert_eq!(left.len(), 3, "{left:?}");
    for path in left {
        assert!(page.contains(path.strip_prefix(desk.path("study")).unwrap().to_str().unwrap()), "{path:?}");
    }
}

#[test]
fn an_erasure_or_a_correction_that_is_killed_is_finished_by_the_next_command_or_never_happened() {
    let original = Desk::new();
    cohort(&original, "study");
    original.run("fit study --positive 1 -o study/models/m.json");
    Server::start(original.command(SERVE)).submit("people/4", "id=P003&group=1&notes=SECRET");
    for (path, fields) in [("people/4/erase", "id=P003"), ("people/4", "id=Q3&group=1&notes=SECRET")] {
        // From before the request is read until after it is answered.
        for step in 0.. {
            let desk = Desk::new();
            crate::support::copy_folder(&original.path("study"), &desk.path("study"));
            let server = Server::start(desk.command(SERVE));
            let port = server.port;
            let line = format!("POST {}{path}", server.examiner);
            let asking =
                std::thread::spawn(move || crate::server::ask(port, &line, crate::server::FORM, fields).is_ok());
            std::thread::sleep(std::time::Duration::from_micros(150 * step + 5 * step * step));
            drop(server);
            desk.run("export study -o t.csv");
            let now = desk.read("t.csv");
            let model = fs::read_to_string(desk.path("study/models/m.json")).unwrap_or_default();
            assert_eq!(
                ["P003", "Q3"].map(|id| model.contains(id)),
                ["P003", "Q3"].map(|id| now.contains(id)),
                "step {step}"
            );
            assert!(
                now.contains("P003") || now.contains("Q3") || desk.files_with("study", "SECRET").is_empty(),
                "step {step}"
            );
            if asking.join().unwrap() {
                assert!(!now.contains("P003"));
                break;
            }
        }
    }
}

#[test]
fn another_tool_s_text_is_held_back_even_under_the_name_of_one_of_our_columns() {
    let desk = Desk::new();
    desk.write("t.csv", "participant,truth,response,source,input,power\nP1,1,yes,/home/yamada/a.png,Yamada iPad,0.5\n");
    desk.run("init study");
    desk.run("import study t.csv");
    assert_eq!(desk.json("export study -o out.csv")["left_out"], serde_json::json!(["source", "input"]));
    assert_eq!(desk.rows("out.csv")[0]["power"], "0.5");
    desk.run("export study -o out.xlsx");
    assert!(std::fs::read(desk.path("out.xlsx")).unwrap().starts_with(b"PK"));
}
