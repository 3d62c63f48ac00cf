use crate::support::Desk;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::fs;

#[test]
fn init_makes_two_parallel_forms_that_share_no_picture() {
    let desk = Desk::new();
    assert_eq!(desk.json("init study --lang ja")["forms"], json!(["A", "B"]));
    let mut ids = HashSet::new();
    for form in ["A", "B"] {
        let manifest = fs::read(desk.path(&format!("study/forms/{form}/manifest.json"))).unwrap();
        let manifest: Value = serde_json::from_slice(&manifest).unwrap();
        let scored: Vec<_> =
            manifest["items"].as_array().unwrap().iter().filter(|item| item["practice"] == false).collect();
        assert_eq!((scored.len(), scored.iter().filter(|item| item["truth"] == "signal").count()), (40, 8));
        ids.extend(scored.iter().map(|item| item["id"].to_string()));
    }
    assert_eq!(ids.len(), 80);
    assert!(fs::read_to_string(desk.path("study/study.toml")).unwrap().contains("language = \"ja\""));
    desk.refuses("init study", "--force");
}

#[test]
fn a_backup_is_a_study_and_never_takes_the_place_of_its_source() {
    let desk = Desk::new();
    desk.run("init study");
    desk.run("simulate study --people 1");
    assert_eq!(
        desk.json("backup study -o copy"),
        json!({"backup": "copy", "participants": 3, "sessions": 3, "forms": 2})
    );
    desk.refuses("backup study -o copy", "--force");
    desk.refuses("backup study -o study --force", "overlaps");
    desk.refuses("backup study -o study/forms/copy", "overlaps");
    desk.refuses("backup nowhere -o other", "is not a study");
    fs::write(desk.path("copy/study.db"), "not a database").unwrap();
    desk.refuses("backup copy -o other", "restore the study from a backup");
}

#[test]
fn force_replaces_neither_real_people_nor_another_program_s_folder_nor_its_own_input() {
    let desk = Desk::new();
    desk.run("init study");
    desk.run("init study --force");
    std::fs::write(desk.path("trials.csv"), "participant,truth,response\nP1,noise,yes\n").unwrap();
    desk.run("import study trials.csv");
    desk.refuses("init study --force", "real people");
    desk.refuses("form blend study/forms/A/contact-sheet.png -o study/forms/A --force", "holds the photographs");
    std::fs::write(desk.path("study/models/manifest.json"), "{}").unwrap();
    desk.refuses("form noise -o study/models --force", "did not make");
}
