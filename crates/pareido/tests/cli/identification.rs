use crate::support::Desk;
use pareido_core::seed::Seed;
use std::fmt::Write;
use std::fs;

/// Of 24 items, a third have a face. Odd people are DLB, and see faces in half of the noise; the others in a tenth.
fn table(people: std::ops::Range<usize>, flag: &str) -> String {
    let mut text = format!("participant,group,item,truth,response,{flag}\n");
    for (person, item) in people.flat_map(|person| (0..24).map(move |item| (person, item))) {
        let (group, illusions) = if person % 2 == 1 { ("DLB", 5) } else { ("control", 1) };
        let (truth, yeses) = if item % 3 == 0 { ("signal", 9) } else { ("noise", illusions) };
        let response = if Seed(1).at(person).at(item).0 % 10 < yeses { "yes" } else { "no" };
        writeln!(text, "P{person:02},{group},i{item:02},{truth},{response},1").unwrap();
    }
    text
}

/// With a cohort, ten new people and a model of 12 items.
fn desk() -> Desk {
    let desk = Desk::new();
    fs::write(desk.path("cohort.csv"), table(0..40, "site")).unwrap();
    fs::write(desk.path("new.csv"), table(40..50, "site")).unwrap();
    assert_eq!(
        desk.json("fit cohort.csv --positive DLB --max-items 12 -o m.json")["items"].as_array().unwrap().len(),
        12
    );
    desk
}

fn keeping_lines(desk: &Desk, from: &str, keep: impl Fn(&str) -> bool) {
    let text = fs::read_to_string(desk.path(from)).unwrap();
    let lines: Vec<&str> = text.lines().filter(|line| line.starts_with("participant") || keep(line)).collect();
    fs::write(desk.path("cut.csv"), lines.join("\n")).unwrap();
}

#[test]
fn both_methods_place_new_people_in_their_own_group() {
    let desk = desk();
    desk.run("fit cohort.csv --positive DLB --method paper --loss two-way --max-items 16 -o paper.json");
    for (options, most_items) in [("m.json", 12), ("m.json --adaptive", 12), ("paper.json", 16)] {
        let result = desk.json(&format!("identify new.csv --model {options}"));
        let people = result["participants"].as_array().unwrap();
        let right =
            people.iter().zip(0..).filter(|(one, k)| (one["probability"].as_f64().unwrap() > 0.5) == (k % 2 == 1));
        assert!(right.count() >= 8, "{options}: {result}");
        assert!(
            people.iter().all(|one| one["items_used"].as_u64().unwrap() <= most_items && one["nearest"][4].is_object())
        );
    }
    let first =
        |options: &str| desk.json(&format!("identify new.csv --model m.json {options}"))["participants"][0].take();
    let odds = |options| first(options)["probability"].as_f64().map(|p| p / (1.0 - p)).unwrap();
    assert!((odds("") / odds("--prior 0.2") - 4.0).abs() < 1e-9);
    assert!(desk.run("identify new.csv --model m.json").contains("not a diagnosis"));
}

#[test]
fn evaluate_gives_both_protocols_and_one_page_that_loads_nothing() {
    let desk = desk();
    fs::write(desk.path("simulated.csv"), table(0..40, "simulated")).unwrap();
    let result = desk.json("evaluate simulated.csv --positive dlb --repeats 2 --report r.html");
    assert!(result["auc"].as_f64().unwrap() > 0.9 && result["chance"] == 0.5 && result["people"]["total"] == 40);
    let page = fs::read_to_string(desk.path("r.html")).unwrap();
    assert!(page.find("are simulated").unwrap() < page.find("<h1>").unwrap());
    assert!(page.contains("0.9014") && !page.contains("NaN") && !page.contains("src="));
    desk.refuses("evaluate simulated.csv --positive DLB --report r.html", "--force");
    let adaptive = desk.json("evaluate cohort.csv --positive DLB --repeats 2 --max-items 20 --adaptive --quick");
    assert!(adaptive["items"].as_f64().unwrap() <= 12.0 && adaptive["auc"] == adaptive["adaptive"]["auc"]);
    let paper = desk.json("evaluate cohort.csv --positive DLB --protocol paper");
    assert_eq!(paper["methods"].as_array().unwrap().len(), 6);
    assert!(paper["methods"][0]["map"].as_f64() > paper["chance"].as_f64());
}

#[test]
fn the_same_seed_gives_the_same_result_at_any_thread_count() {
    let desk = desk();
    let run = |threads| {
        let mut command = desk.command("evaluate cohort.csv --positive DLB --repeats 2 --json");
        command.env("RAYON_NUM_THREADS", threads).output().unwrap().stdout
    };
    assert!(run("1").len() > 1000 && run("1") == run("3"));
}

#[test]
fn a_model_is_used_only_on_its_own_kind_of_answers_and_items() {
    let desk = desk();
    for (flag, complaint) in [("simulated", "never mixed"), ("emulated", "different scales")] {
        fs::write(desk.path("other.csv"), table(0..40, flag)).unwrap();
        desk.run("fit other.csv --positive DLB -o other.json --force");
        desk.refuses("identify new.csv --model other.json", complaint);
        desk.refuses("identify other.csv --model m.json", complaint);
    }
    keeping_lines(&desk, "new.csv", |line| line.contains(",i0"));
    desk.refuses("identify cut.csv --model m.json", "of the model's 12 items");
    fs::write(
        desk.path("cut.csv"),
        table(40..50, "site").replace(",i2", ",x2").replace(",i1", ",x1").replace(",i0", ",x0"),
    )
    .unwrap();
    desk.refuses("identify cut.csv --model m.json --adaptive", "lack 12 of");
}

#[test]
fn a_cohort_that_cannot_be_fitted_is_named_as_such() {
    let desk = desk();
    desk.refuses("fit cohort.csv --positive AD -o x.json", "the groups are: DLB, control");
    desk.refuses("fit cohort.csv --positive DLB --form b -o x.json", "form named b");
    desk.refuses("fit cohort.csv --positive DLB --prior 1 -o x.json", "between 0 and 1");
    desk.refuses("fit cohort.csv --positive DLB --lambda 100 -o x.json", "lower --lambda");
    desk.refuses("fit cohort.csv --positive DLB -o m.json", "--force");
    keeping_lines(&desk, "cohort.csv", |line| line.contains("DLB"));
    desk.refuses("evaluate cut.csv --positive DLB", "single group");
    keeping_lines(&desk, "cohort.csv", |line| line < "P05");
    desk.refuses("evaluate cut.csv --positive DLB", "too few people");
    assert!(!desk.path("x.json").exists());
}

#[test]
fn a_model_of_format_1_gives_the_results_that_it_always_gave() {
    let desk = desk();
    fs::write(desk.path("old.json"), include_str!("identification-model-1.json")).unwrap();
    let first = desk.json("identify new.csv --model old.json")["participants"][0].take();
    // NumPy gives the same from the model's terms, by inverting their covariance matrix.
    assert!((first["probability"].as_f64().unwrap() - 0.438792).abs() < 1e-6, "{first}");
}

#[test]
fn a_damaged_model_is_refused_or_gives_probabilities() {
    let desk = desk();
    let model = fs::read_to_string(desk.path("m.json")).unwrap();
    let lines: Vec<&str> = model.lines().collect();
    for round in 0..150 {
        let draw = |what: &str, below: usize| (Seed(round).named(what).0 % below as u64) as usize;
        // The references, which fill the second half, are all alike.
        let mut damaged = lines.clone();
        let line = draw("line", lines.len() * 2 / 3);
        let number = ["0", "-1", "1e300", "-1e-300", "null"][draw("number", 5)];
        let changed: String =
            lines[line].replace(lines[line].trim_end_matches(',').rsplit(' ').next().unwrap(), number);
        damaged[line] = if draw("drop", 4) == 0 { "" } else { &changed };
        fs::write(desk.path("bad.json"), damaged.join("\n")).unwrap();
        let output = desk.command("identify new.csv --model bad.json --adaptive --json").output().unwrap();
        let out = String::from_utf8_lossy(&output.stdout);
        let message = String::from_utf8_lossy(&output.stderr);
        let sound = output.status.success() && !out.contains("\"probability\":null");
        assert!(sound || output.status.code() == Some(1), "line {line} as {changed}: {message}{out}");
    }
    for (text, complaint) in
        [("", "not a whole model"), (&model[..900], "not a whole model"), ("{\"format\": 99}", "newer")]
    {
        fs::write(desk.path("bad.json"), text).unwrap();
        desk.refuses("identify new.csv --model bad.json", complaint);
    }
}
