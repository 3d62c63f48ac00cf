//! A table that is imported again, after it has grown or been corrected, or with other options.

use crate::support::Desk;

const HEAD: &str = "participant,group,site,visit_date,item,truth,response,rt_ms\n";

/// A visit of four trials. Each `pace` gives other response times, and 0 gives none.
fn visit(start: &str, pace: usize) -> String {
    (1..=4).map(|item| format!("{start},i{item},{},yes,{}\n", item % 2, pace * (500 + item))).collect()
}

fn study_with(table: &str) -> Desk {
    let desk = Desk::new();
    desk.write("first.csv", &format!("{HEAD}{table}"));
    desk.run("init study");
    desk.run("import study first.csv");
    desk
}

fn exported(desk: &Desk, column: &str) -> Vec<String> {
    desk.run("export study -o out.csv --dates --force");
    desk.rows("out.csv").iter().step_by(4).map(|row| row[column].clone()).collect()
}

#[test]
fn a_visit_whose_date_can_now_be_read_gains_it_and_is_not_doubled() {
    let desk = study_with(&visit("P1,,,05/01/2026", 0));
    assert_eq!(desk.json("import study first.csv --date-order dmy")["sessions"], 0);
    assert_eq!(desk.json("import study first.csv")["sessions"], 0);
    assert_eq!(exported(&desk, "visit_date"), ["2026-01-05"]);
}

#[test]
fn a_known_visit_gains_a_missing_date_and_group_and_a_contradiction_is_told() {
    let desk = study_with(&visit("P1,,,", 1));
    desk.write("t.csv", &format!("{HEAD}{}", visit("P1,MCI,,46082", 1)));
    desk.run("import study t.csv");
    for start in ["P1,DLB,,2026-03-01", "P1,MCI,,2026-03-02"] {
        desk.write("t.csv", &format!("{HEAD}{}", visit(start, 1)));
        assert!(desk.notes("import study t.csv").contains("another group or date than the study for P1"));
    }
    assert_eq!([exported(&desk, "visit_date"), exported(&desk, "group")], [["2026-03-01"], ["MCI"]]);
    desk.write("t.csv", &format!("{HEAD}{}", visit("P2,MCI,,31/02/2026", 2)));
    assert!(desk.notes("import study t.csv").contains("`31/02/2026` in `visit_date` is no date"));
}

#[test]
fn nobody_is_imported_twice_under_a_new_id() {
    let desk = study_with(&visit("001,,Kyoto,", 1));
    desk.write("second.csv", &format!("{HEAD}{}", visit("001,,Osaka,", 2)));
    let by_site = "--column participant=site+participant";
    desk.refuses(&format!("import study first.csv second.csv {by_site}"), "participant `001`");
    desk.run(&format!("import study second.csv {by_site}"));
    assert_eq!(exported(&desk, "participant"), ["001", "Osaka-001"]);
}
