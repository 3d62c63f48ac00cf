use crate::support::Desk;
use serde_json::Value;
use std::fs;

/// Eleven people whose ratings at λ = 20 differ from those at 10 so as to give the thesis's T of 12.
fn thesis_table() -> String {
    let mut text = String::from("participant,truth,response,rating,lambda,preprocess\n");
    for (person, change) in [-1, -2, -9, 3, 4, 5, 6, 7, 8, 10, 11].into_iter().enumerate() {
        for (lambda, rating) in [(20, 50 + change), (2, 1), (10, 50)] {
            text += &format!("P{person},signal,yes,{rating},{lambda},blur\nP{person},noise,no,,{lambda},blur\n");
        }
        text += &format!("P{person},signal,yes,99,,\n");
    }
    text
}

fn find<'a>(list: &'a Value, wanted: &[(&str, &str)]) -> &'a Value {
    list.as_array().unwrap().iter().find(|one| wanted.iter().all(|(key, value)| one[key] == *value)).unwrap()
}

#[test]
fn the_thesis_s_test_and_figures_come_from_a_table_with_anchors() {
    let desk = Desk::new();
    fs::write(desk.path("t.csv"), thesis_table()).unwrap();
    let line = "analyze t.csv --compare lambda --within preprocess";
    let found = desk.json(&format!("{line} --report r.html --scores s.csv"));
    let test = find(&found["comparisons"], &[("measure", "intensity"), ("a", "10"), ("b", "20")]);
    assert!(test["n"] == 11 && test["statistic"] == 12.0 && test["p"] == 138.0 / 2048.0, "{test}");
    assert_eq!(find(&found["trends"], &[("measure", "intensity")])["rising"], 8);
    assert_eq!(find(&found["comparisons"], &[("measure", "hits")])["undefined"], "every difference is zero");
    assert!(desk.run(line).contains("0.0674"));

    let report = fs::read_to_string(desk.path("r.html")).unwrap();
    assert!(
        ["Intensity by lambda, blur", "8 of 11 rose", "ROC curves", "Holm"].iter().all(|text| report.contains(text))
    );
    assert!(fs::read_to_string(desk.path("r-figures/03_intensity_blur.svg")).unwrap().starts_with("<svg"));
    assert_eq!(fs::read_to_string(desk.path("s.csv")).unwrap().lines().count(), 1 + 11 * 4);
    desk.refuses("analyze t.csv --report r.html", "--force");
    desk.refuses("analyze t.csv --compare lamda", "choose from lambda");
    desk.refuses("analyze t.csv --compare lambda --levels 2,5", "no value `5`");
}

#[test]
fn the_thesis_s_rule_counts_a_yes_in_the_wrong_place_as_a_false_alarm() {
    let desk = Desk::new();
    fs::write(desk.path("t.csv"), "participant,truth,response,located\nA,1,yes,0\nA,1,yes,1\nA,0,no,\nA,0,,\n")
        .unwrap();
    let counts = |options: &str| {
        let person = &desk.json(&format!("analyze t.csv {options}"))["participants"][0];
        ["hits", "misses", "mislocated", "false_alarms", "skipped"].map(|name| person[name].as_u64().unwrap())
    };
    assert_eq!([counts(""), counts("--scoring thesis")], [[1, 1, 1, 0, 1], [1, 0, 1, 1, 1]]);
}

#[test]
fn a_study_s_report_maps_the_marks_and_says_that_its_people_are_simulated() {
    let desk = Desk::new();
    desk.run("init study");
    desk.refuses("analyze study", "no answers yet");
    desk.run("simulate study --people 3 --visits 2");
    assert!(desk.run("analyze study --report r.html").contains("sessions were pooled: 9"));
    let report = fs::read_to_string(desk.path("r.html")).unwrap();
    for text in ["are simulated", "Faces that nobody planted", "Where people saw faces", "A and B", "Form A had 40"] {
        assert!(report.contains(text), "{text}");
    }
}

#[test]
fn a_calibration_turns_a_wanted_rate_into_the_power_of_a_new_form() {
    let desk = Desk::new();
    let mut text = String::from("participant,truth,response,power\n");
    for person in 0..5 {
        for (power, seen) in [(0.2, 1), (0.4, 4), (0.6, 10), (0.8, 16), (1.0, 19)] {
            (0..20).for_each(|trial| text += &format!("P{person},signal,{},{power}\n", trial < seen + person % 3 - 1));
        }
    }
    fs::write(desk.path("t.csv"), text).unwrap();
    let half = desk.json("analyze t.csv --calibration c.json")["psychometric"][0]["seen_by_half"].as_f64().unwrap();
    assert!((half - 0.6).abs() < 0.02, "{half}");
    desk.run("form noise -o form --items 4 --signal 2 --calibration c.json --seen 0.5");
    let manifest = fs::read_to_string(desk.path("form/manifest.json")).unwrap();
    assert!(manifest.contains(&format!("\"{}\"", (half * 1000.0).round() / 1000.0)), "{manifest}");
    desk.refuses("form noise -o other --calibration c.json --seen 0.999", "test a wider range");
    fs::write(desk.path("c.json"), r#"{"format": 99}"#).unwrap();
    desk.refuses("form noise -o other --calibration c.json --seen 0.5", "newer Pareido");
    fs::write(desk.path("t.csv"), thesis_table()).unwrap();
    desk.refuses("analyze t.csv --calibration flat.json", "nothing to calibrate");
}
