//! Dates the sessions of a table that was read, and puts each person's in order.

use super::column_names::IMPORTED;
use super::error::{Problem, shown};
use crate::dates::{self, DateOrder, NameOrder};
use jiff::civil::Date;
use pareido_core::table::{Columns, Labels, TrialTable};
use pareido_core::visit::{self, Status, column};

/// A `session` with more values than this for one person does not name visits, and would be slow to search.
const MAX_SESSIONS_ORDERED: usize = 200;

/// Renames another tool's columns that are called as ours for a visit, but hold what ours never would.
pub fn set_foreign_columns_apart(table: &mut Columns) {
    set_apart_unless(table, column::ID, visit::is_id);
    set_apart_unless(table, column::INSTANCE, |number| number.parse::<u16>().is_ok_and(|number| number > 0));
    set_apart_unless(table, column::STATUS, |status| Status::named(status).is_some());
    set_apart_unless(table, column::ENDING, |ending| Status::named(ending).is_some());
}

fn set_apart_unless(table: &mut Columns, name: &str, is_ours: impl Fn(&str) -> bool) {
    let is_foreign = |labels: &Labels| labels.levels().any(|text| !text.is_empty() && !is_ours(text));
    if table.conditions.get(name).is_some_and(is_foreign) {
        let labels = table.conditions.shift_remove(name).unwrap_or_default();
        table.conditions.insert(format!("{IMPORTED}{name}"), labels);
    }
}

/// Leaves each visit's date in [`column::DATE`], from that column or else from the session's name.
pub fn settle_dates(table: &mut Columns, order: Option<DateOrder>, notes: &mut Vec<String>) {
    match table.conditions.get(column::DATE) {
        Some(written) if !written.is_blank() => settle_written_dates(table, written.clone(), order, notes),
        _ if table.session.levels().any(dates::is_date) => date_by_session_names(table, order, notes),
        _ => (),
    }
}

fn settle_written_dates(table: &mut Columns, written: Labels, order: Option<DateOrder>, notes: &mut Vec<String>) {
    let order = order.or_else(|| DateOrder::shown_by(written.levels()));
    let read = |text: &str| dates::date_in(text, order).or_else(|| dates::of_serial(text));
    let ReadDates { days, unread } = read_dates(&written, read, notes);
    if let Some(text) = unread.iter().find(|text| !dates::is_date(text)) {
        notes.push(format!("`{}` in `{}` is no date, so such visits have none.", shown(text), column::DATE));
    }

    // In a table with dates and no sessions, each day is a visit.
    if unread.is_empty() {
        table.session = table.session.or(&days);
    } else {
        table.session = table.session.or(&written);
        table.conditions.insert(format!("{IMPORTED}{}", column::DATE), written);
    }
    table.conditions.insert(column::DATE.into(), days);
}

fn date_by_session_names(table: &mut Columns, order: Option<DateOrder>, notes: &mut Vec<String>) {
    let order = order.or_else(|| DateOrder::shown_by(table.session.levels()));
    let ReadDates { days, .. } = read_dates(&table.session, |name| dates::date_in(name, order), notes);
    table.conditions.insert(column::DATE.into(), days);
}

struct ReadDates {
    /// As `2027-01-31`, or empty.
    days: Labels,
    /// The distinct texts that gave no date.
    unread: Vec<String>,
}

fn read_dates(texts: &Labels, read: impl Fn(&str) -> Option<Date>, notes: &mut Vec<String>) -> ReadDates {
    let mut days = texts.clone();
    let mut unread = Vec::new();
    days.rename(|text| {
        let day = read(text);
        if day.is_none() && !text.is_empty() {
            unread.push(text.to_owned());
        }
        day.map(|day| day.to_string()).unwrap_or_default()
    });
    if let Some(text) = unread.iter().find(|text| dates::is_date(text)) {
        let remedy = "give [[date_order: dmy]] or mdy";
        notes.push(format!("`{}` could be either of two days, so such visits have no date; {remedy}.", shown(text)));
    }
    ReadDates { days, unread }
}

/// A table holds each person's visits from first to latest: by date, or else by the order that their names imply.
/// A person with other names keeps the order of the rows.
pub fn put_in_order(table: TrialTable) -> Result<TrialTable, Problem> {
    let mut first_rows_by_person = first_rows_of_sessions(&table);
    for first_rows in &mut first_rows_by_person {
        if (2..=MAX_SESSIONS_ORDERED).contains(&first_rows.len()) {
            *first_rows = in_order(&table, first_rows)?;
        }
    }
    if first_rows_by_person.iter().all(|first_rows| first_rows.is_sorted()) {
        return Ok(table);
    }

    let mut rows: Vec<usize> = (0..table.len()).collect();
    rows.sort_by_cached_key(|&row| {
        let person = table.participant.codes()[row];
        (person, rank_of_session(&table, row, &first_rows_by_person[person as usize]))
    });
    Ok(table.select(rows))
}

/// For each person, the first row of each of their sessions.
fn first_rows_of_sessions(table: &TrialTable) -> Vec<Vec<usize>> {
    let sessions = table.session.codes();
    let mut first_rows_by_person = vec![Vec::<usize>::new(); table.participant.levels().len()];
    for (row, &person) in table.participant.codes().iter().enumerate() {
        let first_rows = &mut first_rows_by_person[person as usize];
        let mut latest = first_rows.iter().rev().take(MAX_SESSIONS_ORDERED);
        if !latest.any(|&first| sessions[first] == sessions[row]) {
            first_rows.push(row);
        }
    }
    first_rows_by_person
}

/// Where a row's session stands among its person's. It is `None` if they have too many to be ordered.
fn rank_of_session(table: &TrialTable, row: usize, first_rows: &[usize]) -> Option<usize> {
    if first_rows.len() > MAX_SESSIONS_ORDERED {
        return None;
    }
    let sessions = table.session.codes();
    first_rows.iter().position(|&first| sessions[first] == sessions[row])
}

/// The first rows of one person's sessions, from the first session to the latest.
fn in_order(table: &TrialTable, first_rows: &[usize]) -> Result<Vec<usize>, Problem> {
    let date = |row: usize| table.condition(column::DATE, row);
    let are_all_dated = first_rows.iter().all(|&row| !date(row).is_empty());
    let are_any_dated = first_rows.iter().any(|&row| !date(row).is_empty());
    let is_export = table.conditions.contains_key(column::ID);
    if is_export && are_any_dated && !are_all_dated {
        // Only the study knew where the visits with no date stand among the others.
        return Ok(first_rows.to_vec());
    }

    let names: Vec<&str> = first_rows.iter().map(|&row| table.session.get(row)).collect();
    let mut ordered = match dates::order_of(&names) {
        NameOrder::Known(order) => order.into_iter().map(|index| first_rows[index]).collect(),
        NameOrder::Ambiguous if !are_all_dated => {
            let participant = shown(table.participant.get(first_rows[0]));
            return Err(Problem::DateOrder { participant, date: shown(names[0]) });
        }
        NameOrder::Ambiguous | NameOrder::Unknown => first_rows.to_vec(),
    };
    // The sort is stable, so the names still order the visits of one day.
    if are_all_dated {
        ordered.sort_by_key(|&row| date(row));
    }
    Ok(ordered)
}
