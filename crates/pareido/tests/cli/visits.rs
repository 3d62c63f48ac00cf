//! Which visits an analysis or an export takes, and in which order.

use crate::server::{SERVE, Server};
use crate::support::Desk;
use pareido_core::seed::Seed;
use rand::RngExt;
use serde_json::Value;

const HEAD: &str = "participant,group,session,form,item,truth,response,session_status\n";

/// The rows of a visit with one face in five pictures, in which `error` says which answers are wrong.
fn visit(start: &str, pictures: usize, status: &str, mut error: impl FnMut(usize) -> bool) -> String {
    let row = |item: usize| {
        let has_face = item.is_multiple_of(5);
        format!("{start},i{item},{},{},{status}\n", u8::from(has_face), u8::from(has_face != error(item)))
    };
    (0..pictures).map(row).collect()
}

fn left_out(list: &Value) -> Vec<String> {
    let text = |one: &Value, name: &str| one[name].as_str().unwrap().to_owned();
    list.as_array().unwrap().iter().map(|one| format!("{} {}", text(one, "participant"), text(one, "reason"))).collect()
}

#[test]
fn groups_that_differ_only_in_the_length_of_their_test_are_not_found_to_differ() {
    let desk = Desk::new();
    let mut rng = Seed(1).rng();
    // A short test, a table that does not say, a short form, and a second visit.
    for (form, pictures, status, visits) in
        [("A", 10, "shortened", 1), ("A", 10, "", 1), ("S", 10, "", 1), ("A", 40, "", 2)]
    {
        let mut found = 0;
        for _ in 0..30 {
            let mut table = String::from(HEAD);
            for person in 0..30 {
                table += &visit(&format!("a{person},one,1,A"), 40, "", |_| rng.random_bool(0.04));
                for session in 1..=visits {
                    table +=
                        &visit(&format!("b{person},two,{session},{form}"), pictures, status, |_| rng.random_bool(0.04));
                }
            }
            desk.write("t.csv", &table);
            let result = desk.json("analyze t.csv");
            let mut tests = result["group_comparisons"].as_array().unwrap().iter();
            found += usize::from(tests.any(|test| test["measure"] == "d_prime" && test["p"].as_f64() < Some(0.05)));
            assert!(result["notes"].to_string().contains("b0, b1"), "{}", result["notes"]);
        }
        assert!(found <= 4, "{found} of 30 with {pictures} pictures of form {form}");
    }
}

#[test]
fn an_abandoned_visit_and_one_under_another_protocol_are_left_out_and_named() {
    let desk = Desk::new();
    desk.run("init study");
    desk.write("study/study.toml", &(desk.read("study/study.toml") + "[protocols.flash]\nexposure_ms = 200\n"));
    let server = Server::start(desk.command(SERVE));
    server.give_noes(&server.begin("whole"), 0..43);
    server.give_noes(&server.begin("again"), 0..13);
    server.give_noes(&server.begin("stopped"), 0..13);
    for (person, protocol) in [(2, "clinical"), (1, "flash")] {
        let started = server.submit("start", &format!("participant={person}&test=form:A&protocol={protocol}"));
        server.give_noes(started["open"].as_str().unwrap(), 0..43);
    }
    let result = desk.json("analyze study");
    let people = result["participants"].as_array().unwrap().iter();
    let people: Vec<_> = people.map(|one| (one["sessions"].as_u64(), one["compared"].as_bool())).collect();
    assert_eq!(people, [(Some(1), Some(true)), (Some(1), Some(true)), (Some(1), Some(false))]);
    let expected = ["whole under the protocol flash (200 ms exposure)", "again incomplete", "stopped incomplete"];
    assert_eq!(left_out(&result["left_out"]), expected);
    assert_eq!(result["groups"][0]["n"], 2);
    assert_eq!(desk.json("analyze study --where protocol=flash")["trials"], 40);
    assert_eq!(desk.json("analyze study --all-visits")["trials"], 140);
    assert_eq!(desk.json("analyze study --compare protocol")["conditions"].as_array().unwrap().len(), 3);
}

#[test]
fn the_analysis_the_fit_the_export_and_the_pages_agree_on_who_is_complete() {
    let desk = Desk::new();
    let mut table = String::from(HEAD);
    for (person, pictures) in [40, 40, 40, 40, 40, 40, 34, 24].into_iter().enumerate() {
        table += &visit(&format!("P{person},{},1,X", person % 2), pictures, "", |item| item % 7 == person);
    }
    desk.write("t.csv", &table);
    desk.run("init study");
    desk.run("import study t.csv");
    for data in ["t.csv", "study"] {
        assert_eq!(desk.json(&format!("analyze {data}"))["forms"][0]["n"], 7);
        let fit = desk.json(&format!("fit {data} --positive 1 -o m.json --force"));
        assert_eq!(
            (&fit["people"]["total"], left_out(&fit["visits_left_out"])),
            (&7.into(), vec!["P7 incomplete".into()])
        );
    }
    desk.run("export study --format redcap -o r.csv");
    assert_eq!(desk.rows("r.csv").iter().map(|row| row["pareido_complete"].as_str()).collect::<String>(), "22222220");
    let server = Server::start(desk.command(SERVE));
    assert!(server.page("people/7").contains(">Complete<") && server.page("people/8").contains(">Incomplete<"));
}

/// A study with six people on form `X`, and the model `m.json` of them.
fn with_model() -> Desk {
    let desk = Desk::new();
    let people =
        (0..6).map(|person| visit(&format!("R{person},{},1,X", person % 2), 10, "", |item| item % 4 < person % 2));
    desk.write("t.csv", &(HEAD.to_owned() + &people.collect::<String>()));
    desk.run("init study");
    desk.run("import study t.csv");
    desk.run("fit study --positive 1 --max-items 10 -o m.json");
    desk
}

#[test]
fn the_latest_visit_is_the_one_with_the_latest_date_however_it_was_entered_and_spelled() {
    let desk = with_model();
    for (id, late, early) in
        [("iso", "2026-12-01", "2025-01-01"), ("slash", "13/1/2026", "2025/12/31"), ("named", "v2", "v1")]
    {
        for (session, errors) in [(late, 1), (early, 2)] {
            desk.write(
                "new.csv",
                &(HEAD.to_owned() + &visit(&format!("{id},,{session},X"), 10, "", |item| item < errors)),
            );
            desk.run("import study new.csv");
        }
        let placed = desk.json(&format!("identify study --model m.json --where participant={id}"));
        assert_eq!(placed["participants"][0]["session"], late);
    }
}

#[test]
fn dates_that_could_be_in_either_order_are_asked_about() {
    let desk = with_model();
    let visits = ["01/05/2026", "05/01/2026"].map(|date| visit(&format!("P,,{date},X"), 10, "", |_| false));
    desk.write("two.csv", &(HEAD.to_owned() + &visits.concat()));
    desk.refuses("identify two.csv --model m.json", "--date-order");
    let latest = |order: &str| desk.json(&format!("identify two.csv --model m.json --date-order {order}"));
    assert_eq!(latest("dmy")["participants"][0]["session"], "01/05/2026");
    assert_eq!(latest("mdy")["participants"][0]["session"], "05/01/2026");
}

#[test]
fn redcap_s_instance_follows_the_visit_and_a_false_start_takes_no_event() {
    let desk = Desk::new();
    let server = Server::start(desk.command(SERVE));
    server.give_noes(&server.begin("P1"), 0..43);
    let records = |options: &str, cells: [&str; 2]| {
        desk.run(&format!("export study --format redcap -o r.csv --force {options}"));
        desk.rows("r.csv").iter().map(|row| cells.map(|cell| &*row[cell]).join(" ")).collect::<Vec<_>>()
    };
    let on_paper = |form: &str, date: &str, pictures: u32| {
        let page = server.submit("start", &format!("participant=1&test=form:{form}&protocol=clinical&where=paper"));
        let lines: String = (0..pictures).map(|position| format!("&answer.{position}=n")).collect();
        server.submit(&format!("{}/sheet", page["go"].as_str().unwrap()), &format!("date={date}{lines}"));
    };
    on_paper("B", "2020-06-01", 43);
    assert_eq!(records("", ["redcap_repeat_instance", "pareido_form"]), ["2 B", "1 A"]);
    assert_eq!(records("", ["pareido_session", "pareido_form"]), ["1 B", "2 A"]);
    on_paper("A", "2020-01-01", 5);
    assert_eq!(records("--event first,second", ["redcap_event_name", "pareido_form"]), ["first B", "second A"]);
}

#[test]
fn a_short_test_is_not_exported_as_a_complete_form() {
    let desk = Desk::new();
    desk.write("t.csv", &(HEAD.to_owned() + &visit("P1,,1,A", 7, "shortened", |_| false)));
    desk.run("init study");
    desk.run("import study t.csv");
    desk.run("export study --format redcap -o r.csv");
    let row = &desk.rows("r.csv")[0];
    assert_eq!(
        ["pareido_complete", "pareido_status", "pareido_pictures"].map(|cell| &row[cell]),
        ["1", "shortened", "7"]
    );
}

#[test]
fn the_scores_hold_the_values_that_groups_were_compared_on_and_the_methods_count_what_was_analysed() {
    let desk = Desk::new();
    let mut table =
        String::from(HEAD) + &visit("a,one,1,A", 40, "", |_| false) + &visit("b,two,1,A", 40, "", |_| false);
    table += &visit("a,one,2,A", 40, "", |_| true);
    table += &visit("c,two,1,A", 9, "stopped", |_| false);
    desk.write("t.csv", &table);
    desk.run("analyze t.csv --scores s.csv --report r.html");
    let rows = desk.rows("s.csv");
    assert_eq!([&rows[0]["d_prime"], &rows[0]["compared_d_prime"]], ["0", &rows[1]["d_prime"]]);
    assert!(desk.read("r-figures/methods.txt").contains("120 trials of 2 participants"));
}
