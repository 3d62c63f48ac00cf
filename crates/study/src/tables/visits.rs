//! Dates a table's visits, and puts each person's in order.

use super::error::{Problem, shown};
use crate::dates::{self, DateOrder, NameOrder};
use pareido_core::table::{Labels, TrialTable};
use pareido_core::visit::{Status, column};

/// Goes before the name of another tool's column that is called as one of ours and means something else.
pub const IMPORTED: &str = "imported_";

pub fn set_foreign_columns_apart(table: &mut TrialTable) {
    let is_id = |id: &str| id.len() == 17 && id.starts_with('v') && u64::from_str_radix(&id[1..], 16).is_ok();
    set_apart_unless(table, column::ID, is_id);
    set_apart_unless(table, column::INSTANCE, |number| number.parse::<u16>().is_ok_and(|number| number > 0));
    set_apart_unless(table, column::STATUS, |status| Status::named(status).is_some());
    set_apart_unless(table, column::ENDING, |ending| Status::named(ending).is_some());
}

fn set_apart_unless(table: &mut TrialTable, name: &str, is_ours: impl Fn(&str) -> bool) {
    let is_foreign = |labels: &Labels| labels.levels().any(|text| !text.is_empty() && !is_ours(text));
    if table.conditions.get(name).is_some_and(is_foreign) {
        let labels = table.conditions.shift_remove(name).unwrap_or_default();
        table.conditions.insert(format!("{IMPORTED}{name}"), labels);
    }
}

/// Leaves each visit's date in [`column::DATE`], from that column or else from the session's name.
pub fn settle_dates(table: &mut TrialTable, order: Option<DateOrder>, notes: &mut Vec<String>) {
    let written = table.conditions.get(column::DATE).filter(|dates| !dates.is_blank()).cloned();
    let source = written.as_ref().unwrap_or(&table.session);
    if written.is_none() && !source.levels().any(dates::is_date) {
        return;
    }
    let order = order.or_else(|| DateOrder::shown_by(source.levels()));
    let day_in = |text: &str| dates::date_in(text, order).or_else(|| written.as_ref().and(dates::of_serial(text)));
    let unread: Vec<&str> = source.levels().filter(|text| !text.is_empty() && day_in(text).is_none()).collect();
    if let Some(text) = unread.iter().find(|text| dates::is_date(text)) {
        let remedy = "give --date-order dmy or mdy";
        notes.push(format!("`{}` could be either of two days, so such visits have no date; {remedy}.", shown(text)));
    }
    if let Some(text) = unread.iter().find(|text| written.is_some() && !dates::is_date(text)) {
        notes.push(format!("`{}` in `{}` is no date, so such visits have none.", shown(text), column::DATE));
    }
    let is_all_read = unread.is_empty();
    let mut days = source.clone();
    days.rename(|text| day_in(text).map(|day| day.to_string()).unwrap_or_default());
    if let Some(written) = written {
        name_sessions_by_date(table, if is_all_read { &days } else { &written });
        if !is_all_read {
            table.conditions.insert(format!("{IMPORTED}{}", column::DATE), written);
        }
    }
    table.conditions.insert(column::DATE.into(), days);
}

/// In a table with dates and no sessions, each day is a visit.
fn name_sessions_by_date(table: &mut TrialTable, days: &Labels) {
    let mut sessions = Labels::default();
    for row in 0..table.len() {
        let name = table.session.get(row);
        sessions.push(if name.is_empty() { days.get(row) } else { name });
    }
    table.session = sessions;
}

/// A table holds each person's visits from first to latest: by date, or else by the order that their names imply.
/// A person with other names keeps the order of the rows.
pub fn put_in_order(table: &mut TrialTable) -> Result<(), Problem> {
    let people = table.participant.codes();
    let sessions = table.session.codes();
    // For each person, the first row of each of their sessions.
    let mut first_rows = vec![Vec::<usize>::new(); table.participant.levels().len()];
    for row in 0..table.len() {
        let seen = &mut first_rows[people[row] as usize];
        if !seen.iter().rev().take(MAX_SESSIONS_ORDERED).any(|&first| sessions[first] == sessions[row]) {
            seen.push(row);
        }
    }
    let mut is_in_order = true;
    for rows in first_rows.iter_mut().filter(|rows| (2..=MAX_SESSIONS_ORDERED).contains(&rows.len())) {
        *rows = in_order(table, rows)?;
        is_in_order &= rows.is_sorted();
    }
    if !is_in_order {
        let rank = |row: usize| {
            let ordered = Some(&first_rows[people[row] as usize]).filter(|rows| rows.len() <= MAX_SESSIONS_ORDERED);
            ordered?.iter().position(|&first| sessions[first] == sessions[row])
        };
        let mut rows: Vec<usize> = (0..table.len()).collect();
        rows.sort_by_cached_key(|&row| (people[row], rank(row)));
        *table = table.select(rows);
    }
    Ok(())
}

/// A `session` with more values than this for one person does not name visits, and would be slow to search.
const MAX_SESSIONS_ORDERED: usize = 200;

fn in_order(table: &TrialTable, first_rows: &[usize]) -> Result<Vec<usize>, Problem> {
    let date = |row: usize| table.conditions.get(column::DATE).map_or("", |dates| dates.get(row));
    let are_dated = first_rows.iter().all(|&row| !date(row).is_empty());
    let is_export = table.conditions.contains_key(column::ID);
    if is_export && !are_dated && first_rows.iter().any(|&row| !date(row).is_empty()) {
        // Only the study knew where the visits with no date stand among the others.
        return Ok(first_rows.to_vec());
    }
    let names: Vec<&str> = first_rows.iter().map(|&row| table.session.get(row)).collect();
    let mut rows = match dates::order_of(&names) {
        NameOrder::Known(order) => order.into_iter().map(|index| first_rows[index]).collect(),
        NameOrder::Ambiguous if !are_dated => {
            let participant = shown(table.participant.get(first_rows[0]));
            return Err(Problem::DateOrder { participant, date: shown(names[0]) });
        }
        NameOrder::Ambiguous | NameOrder::Unknown => first_rows.to_vec(),
    };
    if are_dated {
        rows.sort_by_key(|&row| date(row));
    }
    Ok(rows)
}
