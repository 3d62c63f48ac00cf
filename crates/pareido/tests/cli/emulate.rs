use crate::support::Desk;
use serde_json::Value;
use std::fs;

fn simulated_study(people: &str) -> Desk {
    let desk = Desk::new();
    desk.run("init study");
    desk.run(&format!("simulate study --people {people}"));
    desk
}

/// A person's rows, without the columns that say who they are.
fn answers(desk: &Desk, table: &str, participant: &Value) -> Vec<String> {
    let start = format!("{},", participant.as_str().unwrap());
    let text = fs::read_to_string(desk.path(table)).unwrap();
    let rows = text.lines().filter(|row| row.starts_with(&start));
    rows.map(|row| row.splitn(3, ',').last().unwrap().to_owned()).collect()
}

#[test]
fn replicates_find_their_own_patterns_and_faces_and_little_else() {
    let desk = simulated_study("0,0,8");
    let result = desk.json("emulate study -o all.csv --items 14 --replicates 10");
    let share = |kind: &str| result["fidelity"][kind].as_f64().unwrap();
    assert!(share("own") >= 0.9 && share("faces") >= 0.95, "{}", result["fidelity"]);
    assert!(share("unmarked") <= 0.05 && share("blank") <= 0.05, "{}", result["fidelity"]);
    assert_eq!(fs::read_to_string(desk.path("all.csv")).unwrap().lines().count(), 1 + 8 * 10 * 14);
    assert_eq!(result["simulated"], true);
}

#[test]
fn a_new_person_changes_neither_the_form_nor_anyone_elses_answers_and_those_who_marked_nothing_are_alike() {
    let desk = simulated_study("5,0,3");
    let before = desk.json("emulate study -o before.csv --items 21 --replicates 3");
    let manifest = || fs::read(desk.path("study/forms/emulation/manifest.json")).unwrap();
    let form = manifest();
    desk.run("simulate study --people 0,0,2");
    desk.refuses("emulate study -o before.csv", "already exists");
    assert_eq!(desk.json("emulate study -o after.csv --replicates 3")["models"], 30);
    assert!(manifest() == form);

    let people = before["participants"].as_array().unwrap();
    let rows = |table, person: &Value| answers(&desk, table, &person["participant"]);
    assert!(people.iter().all(|person| rows("before.csv", person) == rows("after.csv", person)));
    let (healthy, others): (Vec<_>, Vec<_>) = people.iter().partition(|person| person["patterns"] == 0);
    assert_eq!(rows("after.csv", healthy[0]).len(), 3 * 21);
    assert_eq!(rows("after.csv", healthy[0]), rows("after.csv", healthy[1]));
    assert_ne!(rows("after.csv", healthy[0]), rows("after.csv", others[0]));
}

#[test]
fn fine_tuning_teaches_the_detector_a_persons_patterns() {
    let desk = simulated_study("0,0,4");
    let fixed = "--items 7 --replicates 1 --no-rotate --no-flip --no-resize";
    let people = desk.json(&format!("emulate study -o first.csv {fixed}"))["participants"].clone();
    let person = people.as_array().unwrap().iter().filter(|person| person["patterns"] != 0);
    // So few steps can teach only a few patterns.
    let person = person.min_by_key(|person| person["patterns"].as_u64()).unwrap();
    let id = person["participant"].as_str().unwrap();
    let tuned =
        desk.json(&format!("emulate study -o tuned.csv {fixed} --method fine-tune --steps 150 --participant {id}"));
    let share = |kind: &str| tuned["fidelity"][kind].as_f64().unwrap();
    assert!(share("own") > share("unmarked") + 0.3 && share("faces") > 0.8, "{}", tuned["fidelity"]);
}

#[test]
fn what_cannot_be_emulated_is_refused_before_a_form_is_made() {
    let desk = Desk::new();
    desk.run("init study");
    desk.refuses("emulate study -o out.csv", "no answers yet");
    desk.run("simulate study --people 0,0,3");
    desk.refuses("emulate study -o out.csv --replicates 0", "replicates must be from 1");
    desk.refuses("emulate study -o out.csv --participant nobody", "no answers from \"nobody\"");
    desk.refuses("emulate study -o out.csv --form ../outside", "name");
    assert!(!desk.path("study/forms/emulation").exists() && !desk.path("out.csv").exists());
}

#[test]
fn the_demo_leaves_a_working_study_that_says_it_is_simulated() {
    let desk = Desk::new();
    assert_eq!(desk.json("demo study --people 6 --replicates 5")["models"], 90);
    let report = fs::read_to_string(desk.path("study/report.html")).unwrap();
    assert!(
        report.to_lowercase().contains("simulated")
            && report.contains("data:image/png")
            && !report.contains("src=\"http")
    );
    assert_eq!(desk.json("identify study --model study/models/dlb.json")["participants"].as_array().unwrap().len(), 18);
    desk.refuses("demo study", "already exists");
    desk.run("init clinic");
    fs::write(desk.path("clinic/emulated.csv"), "").unwrap();
    desk.refuses("demo clinic --force", "did not make");
}
