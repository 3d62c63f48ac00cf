//! Whatever a release stored opens, whole, in this version.

use crate::support::Desk;
use pareido_stimuli::picture;
use serde_json::Value;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { fs::copy(from, to).map(drop).unwrap() }
    }
}

/// A copy of each release's files, since opening them may upgrade them.
fn releases() -> Vec<Desk> {
    let stored = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")).unwrap();
    let folders = stored.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let desks: Vec<Desk> = folders
        .map(|folder| (folder, Desk::new()))
        .map(|(folder, desk)| {
            copy(&folder, &desk.path(""));
            desk
        })
        .collect();
    assert!(!desks.is_empty());
    desks
}

/// Each row by column name. No stored value holds a comma.
fn rows(path: &Path) -> Vec<HashMap<String, String>> {
    let text = fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.split(',').map(String::from));
    let header = lines.next().unwrap();
    lines.map(|cells| header.clone().zip(cells).collect()).collect()
}

#[test]
fn a_study_keeps_every_answer_mark_and_note_and_its_form_prints() {
    for desk in releases() {
        desk.run("export study --format csv --notes --dates -o now.csv");
        for (then, now) in [("exported.csv", "now.csv"), ("exported_marks.csv", "now_marks.csv")] {
            let (then, now) = (rows(&desk.path(then)), rows(&desk.path(now)));
            assert!(!then.is_empty() && then.len() == now.len());
            for (then, now) in then.iter().zip(&now) {
                // A visit's date is the local one.
                then.iter()
                    .filter(|(name, _)| *name != "visit_date")
                    .for_each(|(name, value)| assert_eq!(&now[name], value, "{name}"));
                assert!(then.keys().all(|name| now.contains_key(name)));
            }
        }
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
