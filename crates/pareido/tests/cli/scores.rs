//! The numbers that a person's answers come to, through the pages, the analysis and the exports.

use crate::server::{SERVE, Server};
use crate::support::Desk;
use serde_json::{Value, json};

fn tap(x: f64, y: f64) -> Value {
    json!({"shape": "point", "x": x, "y": y})
}

fn on_the_face(item: &Value) -> Value {
    tap(item["regions"][0]["cx"].as_f64().unwrap(), item["regions"][0]["cy"].as_f64().unwrap())
}

/// A served study in which one person has taken form A. `marks` is given each scored picture, and its number among
/// those of its truth.
fn taken(marks: impl Fn(&Value, usize) -> Vec<Value>) -> (Desk, Server) {
    let desk = Desk::new();
    let server = Server::start(desk.command(SERVE));
    let link = server.begin("P1");
    let items = desk.items("study/forms/A");
    server.give_noes(&link, 0..3);
    for position in 3..items.len() {
        let number = items[3..position].iter().filter(|item| item["truth"] == items[position]["truth"]).count();
        server.give(&link, [(position as u32, marks(&items[position], number))]);
    }
    (desk, server)
}

#[test]
fn a_guesser_and_someone_who_always_gives_one_answer_have_a_d_prime_of_0() {
    for every in [1, 2, usize::MAX] {
        let (desk, server) = taken(|_, number| Vec::from_iter(((number + 1) % every == 0).then(|| tap(1.0, 1.0))));
        let person = &desk.json("analyze study")["participants"][0];
        assert_eq!([&person["d_prime"], &person["auc"], &person["hits"]], [0.0, 0.5, 0.0], "every {every}");
        assert!(every != 2 || person["criterion"] == 0.0 && person["mislocated"] == 4, "{person}");
        assert!(server.page("sessions/1/report").contains("0.00 (95% interval"));
        desk.run("export study --format redcap -o r.csv");
        assert_eq!(desk.rows("r.csv")[0]["pareido_d_prime"], "0");
    }
}

#[test]
fn a_false_face_beside_a_real_one_is_counted_and_the_published_count_stays_the_headline() {
    let (desk, server) = taken(|item, number| match (item["truth"].as_str().unwrap(), number) {
        ("noise", 0) => vec![tap(100.0, 100.0), tap(300.0, 300.0)],
        ("signal", 0) => vec![on_the_face(item), tap(1.0, 1.0)],
        ("signal", 1) => vec![tap(1.0, 1.0)],
        _ => Vec::new(),
    });
    let report = server.page("sessions/1/report");
    assert!(report.contains("<dt>Illusory faces in all</dt><dd>4</dd>") && report.contains("illusory face in 1 of 32"));
    assert!(report.contains("also saw an illusory face in 2 of the pictures") && report.contains("1 of the yeses"));
    let person = &desk.json("analyze study")["participants"][0];
    assert_eq!([&person["false_faces"], &person["false_alarms"]], [4, 1]);
}

#[test]
fn a_detector_s_yes_to_a_control_has_no_place_as_a_person_s_has_none() {
    let desk = Desk::new();
    desk.run("init study");
    desk.run("simulate study --people 1,0,0");
    // Its faces are plain to the detector, so calling them controls makes it say yes to controls.
    desk.write(
        "study/forms/B/manifest.json",
        &desk.read("study/forms/B/manifest.json").replace("\"signal\"", "\"noise\""),
    );
    desk.run("emulate study -o e.csv --form B --replicates 1");
    let rows = desk.rows("e.csv");
    assert!(rows.iter().any(|row| row["response"] == "yes") && rows.iter().all(|row| !row.contains_key("located")));
}

#[test]
fn a_report_draws_no_face_on_a_control_and_describes_only_what_was_analysed() {
    let desk = Desk::new();
    desk.run("init study");
    let mut items = desk.items("study/forms/A");
    let position = items.iter().rposition(|item| item["truth"] == "signal").unwrap();
    items[position]["truth"] = "noise".into();
    desk.write("study/forms/A/manifest.json", &json!({"format": 1, "items": items}).to_string());
    let server = Server::start(desk.command(SERVE));
    for id in ["P1", "P2"] {
        let marks = |at: u32| Vec::from_iter((at as usize == position).then(|| on_the_face(&items[position])));
        server.give(&server.begin(id), (0..43).map(|at| (at, marks(at))));
    }
    desk.run("analyze study --where participant=P1 --report r.html");
    assert!(desk.read("r.html").contains("Faces that nobody planted"));
    assert!(desk.read("r-figures/methods.txt").contains("fixation_ms 0): 1."));
    assert_eq!(desk.json("analyze study --where truth=signal")["trials"], 2 * 7);
    assert_eq!(desk.json("analyze study --where response=yes --where located=")["trials"], 2);
}

#[test]
fn a_button_s_place_is_never_taken_for_a_yes_or_a_no() {
    let desk = Desk::new();
    let row = |truth: &str, button: u8| format!("a,html-button-response,9,{truth},{button}\n");
    desk.write(
        "t.csv",
        &format!("participant,trial_type,time_elapsed,truth,response\n{}{}", row("signal", 0), row("noise", 1)),
    );
    desk.refuses("analyze t.csv", "--value response:0=yes");
    desk.refuses("analyze t.csv --value response:0=yes", "`1` is a button");
    let person = &desk.json("analyze t.csv --value response:0=yes --value response:1=no")["participants"][0];
    assert_eq!([&person["hits"], &person["correct_rejections"]], [1, 1]);
}

#[test]
fn a_response_is_read_from_whichever_of_two_columns_has_it() {
    let desk = Desk::new();
    let table = "participant,truth,left,right\na,1,1,\na,1,1,None\na,1,0,\na,0,,1\na,0,None,0\na,0,,0\n";
    desk.write("t.csv", table);
    let line = "analyze t.csv --column response=left --column response=right";
    let counts = |options: &str| {
        let person = &desk.json(&format!("{line} {options}"))["participants"][0];
        ["hits", "misses", "false_alarms", "correct_rejections"].map(|name| person[name].as_u64().unwrap())
    };
    assert_eq!([counts(""), counts("--value right:1=no --value right:0=yes")], [[2, 1, 1, 2], [2, 1, 2, 1]]);
    desk.write("t.csv", &format!("{table}a,0,1,0\n"));
    desk.refuses(line, "differs from `left`");
}

#[test]
fn a_response_time_of_0_is_no_time() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        "participant,truth,response,rt_ms\na,1,1,600\na,1,1,800\na,0,1,700\na,1,,0\na,0,,0\na,0,,0\na,0,,0\n",
    );
    assert_eq!(desk.json("analyze t.csv --value response:=no")["participants"][0]["median_rt_ms"], 700.0);
}
