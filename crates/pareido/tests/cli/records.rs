//! Putting records right through the examiner's pages.

use crate::server::{SERVE, Server};
use crate::support::Desk;

fn served() -> (Desk, Server) {
    let desk = Desk::new();
    let server = Server::start(desk.command(SERVE));
    (desk, server)
}

/// The hidden field by which a page's form tells what it showed when it was loaded.
fn was(page: &str, action: &str) -> String {
    let form = page.split(&format!("action=\"{action}\"")).nth(1).unwrap();
    let value = form.split_once("name=\"was\" value=\"").map_or("", |(_, rest)| rest.split('"').next().unwrap());
    format!("was={}", value.replace("&quot;", "%22"))
}

#[test]
fn an_older_page_undoes_no_newer_change_and_still_saves_its_own() {
    let (desk, server) = served();
    server.submit("people", "id=P1&group=AD");
    server.submit("start", "participant=1&test=form:A&protocol=clinical&where=paper");
    let old_record = was(&server.page("people/1"), "people/1");
    let old_sheet = was(&server.page("sessions/1"), "sessions/1/sheet");
    server.submit("people/1", &format!("{old_record}&id=P2&group=DLB"));
    let lines: String = (0..43).map(|position| format!("&answer.{position}=n")).collect();
    server.submit("sessions/1/sheet", &format!("{old_sheet}&date=2020-01-01{lines}"));

    server.submit("people/1", &format!("{old_record}&id=P1&group=AD&notes=tremor"));
    server.refuses("people/1", &format!("{old_record}&id=P1&group=PD"), "changed in another tab to “DLB”");
    server.submit("sessions/1/sheet", &format!("{old_sheet}&date=2020-01-01"));
    server.refuses("sessions/1/sheet", &format!("{old_sheet}&date=2020-01-01&answer.5=y"), "another tab");
    assert_eq!(desk.json("export study --notes -o t.csv")["trials"], 40);
    assert_eq!(
        ["participant", "group", "participant_notes"].map(|cell| desk.rows("t.csv")[0][cell].clone()),
        ["P2", "DLB", "tremor"]
    );
}

#[test]
fn a_false_start_takes_no_number_and_a_wrong_form_can_be_voided_and_restored() {
    let (desk, server) = served();
    server.submit("people", "id=P1");
    let start = |form: &str, place: &str| {
        let started =
            server.submit("start", &format!("participant=1&test=form:{form}&protocol=clinical&where={place}"));
        started["open"].as_str().unwrap().to_owned()
    };
    let visits = || {
        desk.run("export study --format redcap -o r.csv --force");
        desk.rows("r.csv").iter().map(|row| row["pareido_session"].clone() + &row["pareido_form"]).collect::<Vec<_>>()
    };
    assert_eq!(start("A", "tablet"), start("A", "here"));
    server.give_noes(&start("B", "here"), 0..43);
    assert_eq!(visits(), ["1B"]);
    server.give_noes(&start("B", "here"), 0..43);
    server.refuses("sessions/2/void", "reason=+", "Give a reason");
    server.submit("sessions/2/void", "reason=Wrong+form");
    assert_eq!(visits(), ["1B"]);
    assert!(desk.run("export study -o t.csv").contains("P1 (voided, instance 1)"));
    assert!(server.page("sessions/2/report").contains("voided, and enters no analysis. Reason: Wrong form"));
    server.submit("sessions/2/restore", "");
    assert_eq!(visits(), ["1B", "2B"]);
}

#[test]
fn forms_and_short_tests_can_be_renamed_and_unused_forms_deleted() {
    let desk = Desk::new();
    desk.run("init study");
    desk.run("form noise -o study/forms/0-slip --items 2 --signal 0");
    let server = Server::start(desk.command(SERVE));
    assert!(server.page("start").contains("value=\"form:A\" data-protocol=\"clinical\" selected"));
    server.submit("shelf/delete", "form=0-slip");
    desk.run("simulate study --people 3");
    desk.run("fit study --positive DLB -o study/models/short.json");

    server.refuses("shelf/rename", "form=A&name=b", "is in use");
    server.submit("shelf/rename", "form=A&name=first");
    server.submit("shelf/rename", "short=short&name=brief");
    assert_eq!(desk.json("analyze study")["forms"][0]["form"], "first");
    assert!(server.page("models").contains("brief") && server.page("sessions/1/report").contains("<image"));
    server.submit("shelf/delete", "short=brief");
    server.refuses("shelf/delete", "form=first", "has been given to someone");
    assert_eq!(server.post("shelf/delete", "form=..").0, 404);
    let left = ["forms/0-slip", "forms/A", "forms/first", "models/short.json", "models/brief.json"];
    assert_eq!(left.map(|path| desk.path("study").join(path).exists()), [false, false, true, false, false]);
}

#[test]
fn an_age_or_a_score_that_cannot_be_is_refused() {
    let (_desk, server) = served();
    server.submit("people", "id=P1");
    let start = "participant=1&test=form:A&protocol=clinical";
    server.refuses("start", &format!("{start}&detail.age=780"), "from 0 to 120");
    server.submit("start", &format!("{start}&detail.age=%EF%BC%97%EF%BC%98&detail.glasses=varifocal"));
    server.refuses("sessions/1", "detail.moca=abc", "from 0 to 30");
    assert!(server.page("sessions/1/report").contains("<dd>78</dd>"));
}

#[test]
fn a_stopped_test_stays_under_way_and_the_next_start_offers_it() {
    let (_desk, server) = served();
    server.give_noes(&server.begin("P1"), 0..13);
    server.submit("sessions/1/command", "command=stop&reason=tired");
    assert!(server.page("").contains("Tests under way"));
    let start = server.page("start?participant=1");
    assert!(start.contains("href=\"sessions/1\"") && start.contains("form:A\" data-protocol=\"clinical\" selected"));
}
