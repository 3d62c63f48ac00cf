//! Export and then import loses nothing.

use crate::server::{JSON, SERVE, Server, ask};
use crate::support::Desk;
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

/// As they are sent in a form.
const TEXTS: [&str; 6] = ["", "NA", "1,5", "%3D1%2B1", "a%2C+%22b%22%0Ac", "%E6%89%8B%E3%81%AE%E9%9C%87%E3%81%88"];

fn random_answer(position: u32, is_rating: bool, rng: &mut Rng) -> Value {
    let response = *["yes", "yes", "no", "no", "timeout", "skipped"].choose(rng).unwrap();
    let mark = |rng: &mut Rng| {
        let [x, y, radius] = [160.0, 120.0, 60.0].map(|most| rng.random_range(1.0..most));
        let ellipse = json!({"shape": "ellipse", "cx": x, "cy": y, "rx": radius, "ry": 30.5, "theta": 0.25});
        if is_rating { ellipse } else { json!({"shape": "point", "x": x, "y": y}) }
    };
    let count = if response == "yes" { rng.random_range(0..3) } else { 0 };
    let marks: Vec<Value> = (0..count).map(|_| mark(rng)).collect();
    json!({
        "position": position, "response": response, "marks": marks, "rt_ms": rng.random_range(0.0..3000.0),
        "rating": (is_rating && response == "yes").then(|| rng.random_range(1..100)),
        "circumstances": {"id": "only", "input": "touch", "shown_twice": rng.random_bool(0.2), "total_ms": 1234.567},
    })
}

/// A visit on a screen or on paper, which may be cut short, stopped, voided or moved.
fn add_visit(server: &Server, person: u32, rng: &mut Rng) {
    let protocol = *["clinical", "rating"].choose(rng).unwrap();
    let place = *["here", "paper"].choose(rng).unwrap();
    let fields = format!("participant={person}&test=form:small&protocol={protocol}&where={place}&detail.age=81");
    let started = server.submit("start", &fields);
    let page = started["go"].as_str().unwrap();
    let answered = *[9, 9, 9, 5].choose(rng).unwrap();
    if let Some(link) = started["open"].as_str() {
        let answers: Vec<_> =
            (0..answered).map(|position| random_answer(position, protocol == "rating", rng)).collect();
        let report = json!({"page": "test", "claim": true, "screen": "trial", "answers": answers});
        assert_eq!(ask(server.port, &format!("POST {link}/sync"), JSON, &report.to_string()).unwrap().0, 200);
    } else {
        let line = |position| format!("&answer.{position}={}", ["n", "y", "t"].choose(rng).unwrap());
        let lines: String = (0..answered).map(line).collect();
        server.submit(&format!("{page}/sheet"), &format!("date=2020-0{}-01{lines}", rng.random_range(1..4)));
    }
    let mut text = || TEXTS.choose(rng).unwrap();
    server.submit(page, &format!("notes={}&detail.glasses={}", text(), text()));
    server.submit(&format!("{page}/command"), &format!("command=remark&position=4&text={}", text()));
    match rng.random_range(0..6) {
        0 => server.submit(&format!("{page}/void"), "reason=twice"),
        1 => server.submit(&format!("{page}/move"), "participant=007"),
        2 => server.submit(&format!("{page}/command"), "command=pause"),
        _ => server.submit(&format!("{page}/command"), "command=stop&reason=tired"),
    };
}

fn random_study(desk: &Desk, rng: &mut Rng) {
    desk.run("init study");
    desk.run("form noise -o study/forms/small --items 6 --signal 2 --width 160 --height 120");
    let server = Server::start(desk.command(SERVE));
    for (person, id) in (1..).zip(["007", "7", "p1", "P1", "%3DA1"]) {
        server.submit("people", &format!("id={id}&distinct_id=on"));
        let group = ["", "DLB", "dlb", "control"].choose(rng).unwrap();
        server.submit(
            &format!("people/{person}"),
            &format!("id={id}&group={group}&notes={}", TEXTS.choose(rng).unwrap()),
        );
    }
    let mut sessions = vec!["3", "baseline", "2021-05-06", "seen with Dr X", "05/01/2019", "1"];
    for _ in 0..14 {
        if rng.random_bool(0.7) || sessions.is_empty() {
            add_visit(&server, rng.random_range(1..=5), rng);
            continue;
        }
        let session = sessions.swap_remove(rng.random_range(0..sessions.len()));
        let id = ["007", "p1"].choose(rng).unwrap();
        let rows: String =
            ["yes", "no", "yes"].map(|said| format!("{id},{session},{session},x,0,{said},{id}@example.org\n")).concat();
        desk.write(
            "t.csv",
            &format!(
                "participant,session,form,item,truth,response,email\n{}",
                rows.replace(&format!("{session},x"), &format!("F{},x", sessions.len()))
            ),
        );
        desk.write("t_marks.csv", &format!("participant,item,x_px,y_px,showing\n{id},x,1.5,2,3\n"));
        desk.run("import study t.csv");
    }
}

#[test]
fn export_then_import_is_the_identity() {
    for seed in 0..8 {
        let desk = Desk::new();
        random_study(&desk, &mut Seed(seed).rng());
        let has_imports = desk.path("t.csv").exists();
        let everything =
            format!("--notes --dates --voided --include session{}", if has_imports { ",email" } else { "" });
        for (copy, format, options) in [("a", "csv", ""), ("b", "csv", &everything), ("c", "xlsx", &everything)] {
            desk.run(&format!("export study --format {format} -o {copy}-out.{format} {options}"));
            desk.run(&format!("init {copy}"));
            desk.run(&format!("import {copy} {copy}-out.{format}"));
            for study in ["study", copy] {
                assert_eq!(desk.json(&format!("import {study} {copy}-out.{format}"))["sessions"], 0, "seed {seed}");
                desk.run(&format!("export {study} -o {study}.csv --force {options}"));
            }
            for ending in [".csv", "_marks.csv"] {
                assert_eq!(
                    desk.read(&format!("{copy}{ending}")),
                    desk.read(&format!("study{ending}")),
                    "seed {seed}, {copy}"
                );
            }
        }
        assert_eq!(desk.json("analyze b"), desk.json("analyze study"), "seed {seed}");
    }
}

#[test]
fn an_imported_patient_is_emulated_from_their_marks_and_never_as_healthy_for_want_of_them() {
    let desk = Desk::new();
    desk.run("init study");
    desk.run("simulate study --people 0,0,4");
    let emulate = |study: &str| format!("emulate {study} -o {study}.csv --items 7 --replicates 1");
    let original = desk.json(&emulate("study"));
    let patient = original["participants"].as_array().unwrap().iter().find(|person| person["patterns"] != 0).unwrap();
    desk.run("export study -o out.csv");
    desk.write("bare/out.csv", &desk.read("out.csv"));
    desk.run("init copy");
    desk.run("import copy bare/out.csv");
    desk.refuses(
        &format!("{} --form B --participant {}", emulate("copy"), patient["participant"].as_str().unwrap()),
        "marked none",
    );
    assert_eq!(desk.json("import copy out.csv out_marks.csv")["marks"], desk.rows("out_marks.csv").len());
    desk.run(&emulate("copy"));
    assert_eq!(desk.read("copy.csv"), desk.read("study.csv"));
}

#[test]
fn a_mark_that_fits_no_trial_stops_the_import() {
    let desk = Desk::new();
    desk.run("init study");
    desk.write("t.csv", "participant,item,response\n007,a,yes\n");
    desk.write("t_marks.csv", "participant;item;x_px;y_px\n7;a;1,5;2\n");
    desk.refuses("import study t.csv", "t_marks.csv: mark 1 (7, a) belongs to no trial");
    desk.write("t_marks.csv", "participant;item;x_px;y_px\n007;a;1,5;2\n");
    desk.run("import study t.csv --column participant=@file+participant");
    desk.run("export study -o out.csv");
    assert_eq!(["participant", "x_px"].map(|cell| desk.rows("out_marks.csv")[0][cell].clone()), ["t-007", "1.5"]);
}
