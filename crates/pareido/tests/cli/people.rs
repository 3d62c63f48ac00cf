//! When two ids or two groups are the same, in files and in the pages.

use crate::server::{SERVE, Server};
use crate::support::Desk;

fn new_study() -> Desk {
    let desk = Desk::new();
    desk.run("init study");
    desk
}

fn people_in(desk: &Desk, data: &str) -> Vec<String> {
    let result = desk.json(&format!("analyze {data}"));
    result["participants"].as_array().unwrap().iter().map(|one| one["participant"].as_str().unwrap().into()).collect()
}

#[test]
fn a_group_is_one_group_in_any_case_and_width() {
    let desk = new_study();
    let server = Server::start(desk.command(SERVE));
    for (person, group) in [(1, "DLB"), (2, "dlb"), (3, "%EF%BC%A4%EF%BC%AC%EF%BC%A2")] {
        server.give_noes(&server.begin(&format!("P{person}")), 0..43);
        server.submit(&format!("people/{person}"), &format!("id=P{person}&group={group}"));
    }
    desk.write("t.csv", "participant,group,truth,response\nP4,ｄｌｂ,0,0\nP5,Dlb,0,0\n");
    desk.run("import study t.csv");
    let groups = |data: &str| {
        let result = desk.json(&format!("analyze {data}"));
        result["participants"].as_array().unwrap().iter().map(|one| one["group"].as_str().unwrap()).collect::<String>()
    };
    assert_eq!([groups("study"), groups("t.csv")], ["DLB".repeat(5), "dlb".repeat(2)]);
}

#[test]
fn sites_that_used_the_same_ids_are_refused_with_a_remedy_that_works() {
    let desk = new_study();
    for site in ["a", "b", "c"] {
        let rows: String = (1..=3).map(|id| format!("P{id},{site},x,1,1,{id}0{}\n", site.as_bytes()[0])).collect();
        desk.write(&format!("{site}.csv"), &format!("participant,site,item,truth,response,rt_ms\n{rows}"));
    }
    for command in ["import study", "analyze"] {
        desk.refuses(&format!("{command} a.csv b.csv c.csv"), "--column participant=site+participant");
        desk.refuses(&format!("{command} a.csv b.csv c.csv --column site="), "--column participant=@file+participant");
    }
    assert_eq!(people_in(&desk, "a.csv b.csv --column site= --column participant=@file+participant")[3], "b-P1");
    assert_eq!(desk.json("import study a.csv b.csv c.csv --column participant=site+participant")["participants"], 9);
    desk.run("import study a.csv");
    desk.refuses("import study b.csv", "--column participant=site+participant");
}

#[test]
fn two_studies_exports_with_the_same_ids_are_refused_even_on_different_forms() {
    let desk = new_study();
    for form in ["A", "B"] {
        desk.write("t.csv", &format!("participant,form,truth,response\nP1,{form},1,1\n"));
        desk.run(&format!("init {form}"));
        desk.run(&format!("import {form} t.csv"));
        desk.run(&format!("export {form} -o {form}.csv"));
    }
    desk.refuses("analyze A.csv B.csv", "two studies");
    desk.refuses("import A B.csv", "another person");
}

#[test]
fn files_of_one_name_are_told_apart_by_their_folders_and_a_copy_is_not_counted_twice() {
    let desk = Desk::new();
    desk.write("s01/data.csv", "truth,response\nsignal,yes\nnoise,no\n");
    desk.write("s02/data.csv", "truth,response\nsignal,no\nnoise,yes\n");
    let result = desk.json("analyze s01/data.csv s02/data.csv --column participant=@file");
    let d_primes = [0, 1].map(|person| (result["participants"][person]["d_prime"].as_f64().unwrap() * 100.0).round());
    assert_eq!(d_primes, [135.0, -135.0]);

    desk.write("twice/a.csv", "participant,trial,truth,response\na,1,1,1\na,2,0,0\n");
    desk.write("twice/a (1).csv", &desk.read("twice/a.csv"));
    desk.refuses("analyze twice", "if one is a copy, remove it");
    desk.write("twice/a (1).csv", "participant,trial,truth,response\na,3,1,1\na,4,0,0\n");
    assert_eq!(desk.json("analyze twice")["participants"][0]["hits"], 2);
}

#[test]
fn a_visit_that_is_named_by_its_date_is_not_doubled_by_its_own_export() {
    let desk = new_study();
    desk.write("t.csv", "participant,session,truth,response\nP1,2026-03-04,1,1\n");
    desk.run("import study t.csv");
    desk.run("export study -o out.csv");
    assert_eq!(desk.json("import study out.csv")["sessions"], 0);
    // As version 0.1.0 exported it.
    desk.write("old.csv", "participant,session,truth,response\nP1,1,1,1\n");
    assert_eq!(desk.json("import study old.csv")["sessions"], 0);
}

#[test]
fn an_id_that_reads_the_same_is_taken_and_one_that_looks_alike_is_queried() {
    let desk = new_study();
    let server = Server::start(desk.command(SERVE));
    server.submit("people", "id=MC-001");
    server.submit("people", "id=Zo%C3%A9+1");
    for same in ["MC-0%E2%80%8B01", "Zoe%CC%81+1", "Zo%C3%A9%C2%A01"] {
        server.refuses("people", &format!("id={same}&distinct_id=on"), "already a participant with the ID");
    }
    for alike in ["mc-001", "MC1", "%EF%BC%AD%EF%BC%A3%E3%83%BC%EF%BC%90%EF%BC%90%EF%BC%91"] {
        server.refuses("people", &format!("id={alike}"), "MC-001, which looks like");
        server.refuses("people/2", &format!("id={alike}"), "MC-001, which looks like");
    }
    server.submit("people", "id=mc-001&distinct_id=on");

    desk.write("t.csv", "participant,truth,response\nZoe\u{301}\u{a0}1,1,1\nMC-001,1,1\n");
    assert_eq!(desk.json("import study t.csv")["participants"], 0);
    desk.write("t.csv", "participant,truth,response\nzoé 1,1,0\n");
    desk.refuses("import study t.csv", "--value 'participant:zoé 1=Zoé 1'");
    assert_eq!(desk.json("import study t.csv --distinct-ids")["participants"], 1);
    desk.write("t.csv", "participant,item,truth,response\np7,a,1,0\nP7,b,1,1\n");
    desk.refuses("analyze t.csv", "--value 'participant:P7=p7'");
    assert_eq!(people_in(&desk, "t.csv --value participant:P7=p7"), ["p7"]);
    assert_eq!(people_in(&desk, "t.csv --distinct-ids"), ["p7", "P7"]);
}

#[test]
fn a_group_that_looks_like_another_is_queried_in_a_page_and_noted_in_a_table() {
    let desk = Desk::new();
    let server = Server::start(desk.command(SERVE));
    server.submit("people", "id=A&group=DLB");
    server.refuses("people", "id=B&group=D.L.B.&distinct_id=on", "already a group");
    server.submit("people", "id=B&group=D.L.B.&distinct_group=on");
    server.submit("people", "id=C&group=d.l.b.");
    desk.write("t.csv", "participant,group,truth,response\nA,DLB,1,yes\nB,D.L.B.,1,yes\nC,dlb,1,no\n");
    assert!(desk.notes("analyze t.csv").contains("`DLB` and `D.L.B.` are taken as two groups"));
}
