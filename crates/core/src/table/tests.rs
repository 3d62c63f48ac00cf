use super::*;
use crate::geometry::{Ellipse, Mark, Point};
use crate::scoring::Response;

fn yes() -> Trial<'static> {
    Trial { participant: "007", group: "DLB", response: Response::Yes, ..Trial::default() }
}

fn table_of(trials: &[Trial]) -> TrialTable {
    let mut table = TrialTable::default();
    for &trial in trials {
        table.push(trial, []).unwrap();
    }
    table
}

#[test]
fn a_condition_is_empty_in_rows_that_lack_it() {
    let mut table = table_of(&[yes()]);
    table.push(Trial { participant: "7", ..yes() }, [("power", "0.5"), ("power", "given twice")]).unwrap();
    table.push(yes(), []).unwrap();
    assert_eq!([0, 1, 2].map(|row| table.conditions["power"].get(row)), ["", "0.5", ""]);
    assert_eq!(table.participant.codes(), [0, 1, 0]);
    assert_eq!(table.get(2), yes());
}

#[test]
fn an_impossible_row_is_refused_by_row_and_column_and_leaves_no_trace() {
    let cases = [
        (Trial { participant: "", ..yes() }, "participant"),
        (Trial { participant: " \t", ..yes() }, "participant"),
        (Trial { group: "AD", ..yes() }, "group"),
        (Trial { participant: "new", rating: Some(f64::NAN), ..yes() }, "rating"),
        (Trial { rating: Some(-1e13), ..yes() }, "rating"),
        (Trial { rating: Some(1.0), rt_ms: Some(-1.0), ..yes() }, "rt_ms"),
        (Trial { rt_ms: Some(f64::INFINITY), ..yes() }, "rt_ms"),
    ];
    let before = table_of(&[yes(), Trial { group: "", ..yes() }, Trial { group: "dlb", ..yes() }]);
    for (trial, column) in cases {
        let mut table = before.clone();
        let refusal = table.push(trial, [("power", "1")]).unwrap_err();
        assert_eq!((refusal.row, refusal.column.as_str()), (3, column));
        assert_eq!(table, before);
    }
}

#[test]
fn columns_meet_the_same_rules_as_rows() {
    let table = table_of(&[yes(), Trial { participant: "008", group: "AD", ..yes() }]);
    assert_eq!(TrialTable::from_columns(table.clone().into_columns()), Ok(table.clone()));

    let refusal_after = |change: fn(&mut Columns)| {
        let mut columns = table.clone().into_columns();
        change(&mut columns);
        TrialTable::from_columns(columns).unwrap_err().to_string()
    };
    let merged = refusal_after(|columns| columns.participant.rename(|_| "P".into()));
    assert!(merged.starts_with("row 1 (counted from 0), column `group`: `P` is in group `DLB` and in group `AD`"));
    assert!(refusal_after(|columns| columns.participant.rename(|_| String::new())).contains("no visible character"));
    assert!(refusal_after(|columns| columns.truth.truncate(1)).contains("`truth`: the column ends here"));
    assert!(refusal_after(|columns| columns.count.push(None)).contains("`count`: the table has no such row"));
}

#[test]
fn marks_need_a_row_a_place_and_a_size_and_stay_in_row_order() {
    let point = |x| Mark::Point(Point { x, y: 1.0 });
    let mut table = table_of(&[yes(), yes()]);
    assert_eq!(table.add_marks(2, [point(1.0)]).unwrap_err().fault, Fault::NoSuchRow);
    for mark in [point(f64::NAN), point(1e6), Mark::Ellipse(Ellipse::upright(1.0, 1.0, 0.0, 1.0))] {
        assert!(matches!(table.add_marks(0, [mark]).unwrap_err().fault, Fault::Mark(_)));
    }

    table.add_marks(1, [point(3.0)]).unwrap();
    table.add_marks(0, [point(1.0), point(2.0)]).unwrap();
    assert_eq!(*table.marks, [(0, point(1.0)), (0, point(2.0)), (1, point(3.0))]);
    assert_eq!(*table.select([1]).marks, [(0, point(3.0))]);
}
