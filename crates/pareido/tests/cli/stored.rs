//! Whatever a release stored opens, whole, in this version.

use crate::server::Server;
use crate::support::{Desk, copy_folder};
use pareido_stimuli::picture;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

/// A copy of each release's files, since opening them may upgrade them.
fn releases() -> Vec<Desk> {
    let stored = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")).unwrap();
    let folders = stored.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let desks: Vec<Desk> = folders
        .map(|folder| (folder, Desk::new()))
        .map(|(folder, desk)| {
            copy_folder(&folder, &desk.path(""));
            desk
        })
        .collect();
    assert!(!desks.is_empty());
    desks
}

/// Asserts that an export has the rows of an earlier one, with all their cells.
fn assert_holds(desk: &Desk, now: &str, then: &str) {
    let [now, then] = [now, then].map(|name| desk.rows(name));
    assert!(!then.is_empty() && then.len() == now.len());
    for (then, now) in then.iter().zip(&now) {
        // A visit's date is the local one.
        for (name, value) in then.iter().filter(|(name, _)| *name != "visit_date") {
            assert_eq!(&now[name], value, "{name}");
        }
    }
}

#[test]
fn a_study_keeps_every_answer_mark_and_note_and_its_form_prints() {
    for desk in releases() {
        desk.run("export study --format csv --notes --dates -o now.csv");
        assert_holds(&desk, "now.csv", "exported.csv");
        assert_holds(&desk, "now_marks.csv", "exported_marks.csv");
        desk.run("form print study/forms/A -o booklet.pdf");
    }
}

#[test]
fn a_model_and_a_calibration_give_what_they_gave() {
    for desk in releases() {
        let then: Value = serde_json::from_slice(&fs::read(desk.path("identified.json")).unwrap()).unwrap();
        let now = desk.json("identify answers.csv --model model.json");
        let [then, now] = [then, now].map(|result| result["participants"][0]["probability"].as_f64().unwrap());
        assert!((then - now).abs() < 1e-9);
        desk.run("form noise -o half --items 2 --signal 1 --calibration calibration.json --seen 0.5");
    }
}

#[test]
fn a_generator_draws_what_it_drew_and_its_training_carries_on() {
    for desk in releases() {
        let then = picture::list(&desk.path("translated")).unwrap().remove(0);
        let name = then.file_name().unwrap().to_str().unwrap();
        let job = "run/shade-lambda10-seed1";
        desk.run(&format!("gan translate set/shade/testB/{name} --weights {job}/generator.safetensors -o now"));
        let [then, now] = [&then, &desk.path("now").join(name)].map(|path| picture::read(path).unwrap().into_bytes());
        assert!(then.len() == now.len() && then.iter().zip(now).all(|(then, now)| then.abs_diff(now) <= 1));

        let losses = || fs::read_to_string(desk.path(job).join("losses.csv")).unwrap();
        let before = losses();
        desk.run("gan train set -o run --width 4 --blocks 1 --steps 5");
        assert!(before.lines().last().unwrap().starts_with("3,") && losses().lines().last().unwrap().starts_with("5,"));
        desk.run("gan generate run -o form");
    }
}

/// A copy of the clinic that version 0.1.0 stored.
fn first_clinic() -> Desk {
    let desk = Desk::new();
    copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/0.1.0"), &desk.path(""));
    desk
}

#[test]
fn twins_stay_apart_and_details_stay_as_typed_in_the_study_and_through_an_export() {
    let desk = first_clinic();
    desk.run("export clinic --notes --dates --include email -o now.csv");
    let answers = |name: &str| {
        let cells = ["participant", "item", "response", "count", "located", "rt_ms", "visit_note_age", "email"];
        let mut rows: Vec<_> = desk.rows(name).iter().map(|row| cells.map(|cell| row[cell].clone())).collect();
        rows.sort();
        rows
    };
    assert_eq!(answers("now.csv"), answers("clinic.csv"));
    assert!(desk.read("now.csv").contains("about 80,not done"));
    desk.run("init other");
    assert_eq!(desk.json("import other now.csv")["participants"], 7);
    assert_eq!(desk.json("import clinic now.csv")["sessions"], 0);
    desk.run("export other --notes --dates --include email -o again.csv");
    assert_eq!(desk.read("again.csv"), desk.read("now.csv"));

    let server = Server::start(desk.command("serve clinic --port 0 --json"));
    server.submit("sessions/2", "detail.age=about+80&detail.moca=not+done&notes=seen+again");
    server.submit("people/2", "id=mc-001&group=dlb&notes=no+twin+of+the+first");
    assert!(server.page("sessions/2/report").contains("about 80"));
}

#[test]
fn an_upgraded_study_keeps_its_redcap_instances_and_gains_dates_statuses_and_one_spelling_for_each_group() {
    let desk = first_clinic();
    desk.run("export clinic --format redcap -o now.csv");
    let cells = ["record_id", "redcap_repeat_instance", "pareido_hits", "pareido_false_alarms"];
    let records =
        |name: &str| desk.rows(name).iter().map(|row| cells.map(|cell| row[cell].clone())).collect::<Vec<_>>();
    assert_eq!(records("now.csv"), records("clinic_redcap.csv"));
    let now = desk.rows("now.csv");
    // The first was keyed in without its practice. In the second, each real face was tapped twice.
    assert_eq!([&now[0]["pareido_session"], &now[0]["pareido_status"]], ["1", "complete"]);
    assert_eq!([&now[1]["pareido_session"], &now[1]["pareido_false_faces"]], ["2", "4"]);
    assert_eq!(now[2]["pareido_group"], "DLB");
}

#[test]
fn an_upgraded_study_s_form_loses_its_ids_and_erasure_still_finds_the_form_and_the_model() {
    let desk = first_clinic();
    let owners = desk.items("clinic/forms/emulation").into_iter().map(|item| item["pattern_of"].clone());
    let owners: Vec<String> = owners.map(|owner| owner.as_str().unwrap_or_default().into()).collect();
    desk.run("emulate clinic -o e.csv --replicates 1 --participant P6");
    assert!(desk.rows("e.csv").iter().map(|row| &row["pattern_of"]).eq(&owners));
    assert!(desk.files_with("clinic/forms", "pattern_of").is_empty());

    // The same ids, with other answers.
    let mut foreign: Value = serde_json::from_str(&desk.read("clinic/models/short.json")).unwrap();
    for reference in foreign["references"].as_array_mut().unwrap() {
        reference["place"][0] = 7.into();
    }
    desk.write("clinic/models/theirs.json", &foreign.to_string());
    let server = Server::start(desk.command("serve clinic --port 0 --json"));
    server.submit("people/1/erase", "id=MC-001");
    let left = ["forms/emulation", "models/short.json", "models/theirs.json"];
    assert_eq!(left.map(|path| desk.path("clinic").join(path).exists()), [false, false, true]);
}

#[test]
fn an_upgrade_that_is_killed_at_any_point_leaves_the_study_in_one_format_or_the_other() {
    let whole = first_clinic();
    let began = Instant::now();
    whole.run("export clinic --notes -o now.csv");
    let duration = began.elapsed();
    for step in 0..40 {
        let desk = first_clinic();
        let mut upgrading = desk.command("export clinic -o killed.csv").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * step / 40);
        upgrading.kill().and_then(|()| upgrading.wait()).unwrap();
        let db = rusqlite::Connection::open(desk.path("clinic/study.db")).unwrap();
        let number = |sql: &str| db.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap();
        let shape = (number("PRAGMA user_version"), number("SELECT count(*) FROM pragma_table_info('sessions')"));
        assert!(matches!(shape, (1, 13) | (2, 23)), "{shape:?}");
        drop(db);
        desk.run("export clinic --notes -o now.csv");
        assert_eq!(desk.read("now.csv"), whole.read("now.csv"));
        assert!(
            desk.files_with("clinic/forms/emulation", "pattern_of").iter().all(|path| !path.ends_with("manifest.json"))
        );
    }
}

#[test]
fn a_backup_leaves_an_older_study_as_it_is() {
    let desk = first_clinic();
    let format = || {
        let db = rusqlite::Connection::open(desk.path("clinic/study.db")).unwrap();
        db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap()
    };
    desk.run("backup clinic -o copy");
    assert_eq!(format(), 1);
    assert_eq!(desk.json("analyze copy"), desk.json("analyze clinic"));
}

#[test]
fn a_short_test_that_rests_on_a_voided_visit_says_so() {
    let desk = first_clinic();
    desk.run("fit clinic --positive DLB -o clinic/models/new.json");
    let server = Server::start(desk.command("serve clinic --port 0 --json"));
    assert!(!server.page("models").contains("voided"));
    server.submit("sessions/3/void", "reason=Wrong+person");
    assert!(server.page("sessions/3").contains("new.json") && server.page("models").contains("voided"));
}
