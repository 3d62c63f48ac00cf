//! Finds the visits of a trial table: the rows that share a participant, a form and a session.

use super::column;
use super::id::id_of_answers;
use super::status::{Extent, Status, set_length};
use crate::scoring::Response;
use crate::table::{Labels, TrialTable};
use std::collections::HashMap;

/// A visit in a trial table.
#[derive(Clone, Debug, PartialEq)]
pub struct Visit<'a> {
    pub participant: &'a str,
    /// The participant's code in the table.
    pub person: u32,
    pub form: &'a str,
    pub session: &'a str,
    pub status: Status,
    /// Whether the table gave the status. Otherwise it was judged by the visit's length.
    pub status_is_stated: bool,
    /// Empty where the table does not say, as is `viewing`.
    pub protocol: &'a str,
    pub viewing: &'a str,
    /// Of one replicate.
    pub extent: Extent,
    /// In the table's order, with those of all replicates.
    pub rows: Vec<u32>,
}

impl<'a> Visit<'a> {
    /// Every visit, person by person, and each person's from first to latest.
    pub fn all(table: &'a TrialTable) -> Vec<Visit<'a>> {
        let mut visits: Vec<Visit> = rows_by_visit(table).into_iter().map(|rows| Visit::of_rows(table, rows)).collect();
        let lengths = form_lengths(&visits);
        for visit in visits.iter_mut().filter(|visit| !visit.status_is_stated) {
            visit.status = visit.extent.status_in_table(lengths[visit.form]);
        }
        visits
    }

    /// It counts as complete for now if the table states no status.
    fn of_rows(table: &'a TrialTable, rows: Vec<u32>) -> Visit<'a> {
        let first_row = rows[0] as usize;
        let status_in = |name| Status::named(table.condition(name, first_row));
        let stated_status = status_in(column::STATUS).or_else(|| status_in(column::ENDING));
        Visit {
            participant: table.participant.get(first_row),
            person: table.participant.codes()[first_row],
            form: table.form.get(first_row),
            session: table.session.get(first_row),
            status: stated_status.unwrap_or(Status::Complete),
            status_is_stated: stated_status.is_some(),
            protocol: shared_value(table, column::PROTOCOL, &rows),
            viewing: shared_value(table, column::VIEWING, &rows),
            extent: extent_of(table, &rows),
            rows,
        }
    }

    pub fn first_row(&self) -> usize {
        self.rows[0] as usize
    }

    /// The id that the table gives it. Without one, the same person's same answers always get the same id.
    pub fn id(&self, table: &TrialTable) -> String {
        match shared_value(table, column::ID, &self.rows) {
            "" => id_of_answers(table, &self.rows),
            stated => stated.into(),
        }
    }
}

/// What a condition holds in these rows. It is empty unless they all hold the same.
pub fn shared_value<'a>(table: &'a TrialTable, condition: &str, rows: &[u32]) -> &'a str {
    let Some(labels) = table.conditions.get(condition) else { return "" };
    let code = labels.codes()[rows[0] as usize];
    let is_shared = rows.iter().all(|&row| labels.codes()[row as usize] == code);
    if is_shared { labels.level(code) } else { "" }
}

/// The rows of each visit, with each person's visits together.
fn rows_by_visit(table: &TrialTable) -> Vec<Vec<u32>> {
    let key_columns = [&table.participant, &table.form, &table.session].map(Labels::codes);
    let mut visits: Vec<Vec<u32>> = Vec::new();
    let mut index_by_key = HashMap::<_, _, foldhash::fast::RandomState>::default();
    // Rows come in runs, so most belong to the visit of the row before and need no look-up.
    let mut previous = None;
    for row in 0..table.len() {
        let key = key_columns.map(|codes| codes[row]);
        let index = match previous {
            Some((previous_key, index)) if previous_key == key => index,
            _ => *index_by_key.entry(key).or_insert(visits.len()),
        };
        if index == visits.len() {
            visits.push(Vec::new());
        }
        visits[index].push(row as u32);
        previous = Some((key, index));
    }
    visits.sort_by_key(|rows| table.participant.codes()[rows[0] as usize]);
    visits
}

/// How far the first replicate in these rows got.
fn extent_of(table: &TrialTable, rows: &[u32]) -> Extent {
    let replicates = table.replicate.codes();
    let first_replicate = replicates[rows[0] as usize];
    let mut extent = Extent::default();
    for &row in rows {
        if replicates[row as usize] == first_replicate {
            extent.recorded += 1;
            extent.skipped += usize::from(table.response[row as usize] == Response::Skipped);
        }
    }
    extent
}

/// The [`set_length`] of each form, from the visits that are not stated to be less than complete.
fn form_lengths<'a>(visits: &[Visit<'a>]) -> HashMap<&'a str, Option<usize>> {
    let mut longest_by_form = HashMap::<&str, HashMap<u32, usize>>::new();
    for visit in visits.iter().filter(|visit| visit.status == Status::Complete) {
        let longest_by_person = longest_by_form.entry(visit.form).or_default();
        let longest = longest_by_person.entry(visit.person).or_default();
        *longest = visit.extent.recorded.max(*longest);
    }

    let mut lengths = HashMap::new();
    for (form, longest_by_person) in longest_by_form {
        lengths.insert(form, set_length(longest_by_person.into_values().collect()));
    }
    lengths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Trial;

    /// One person for each `(answered, skipped, stated status)`.
    fn statuses(people: &[(usize, usize, &str)]) -> Vec<Status> {
        let mut table = TrialTable::default();
        for (person, &(answered, skipped, stated)) in people.iter().enumerate() {
            for row in 0..answered + skipped {
                let response = if row < answered { Response::No } else { Response::Skipped };
                let trial = Trial { participant: &person.to_string(), response, ..Trial::default() };
                table.push(trial, [(column::ENDING, stated)]).unwrap();
            }
        }
        Visit::all(&table).iter().map(|visit| visit.status).collect()
    }

    #[test]
    fn a_table_that_gives_no_status_is_judged_by_its_usual_length() {
        use Status::*;
        let people = [(40, 0, ""), (36, 0, ""), (10, 30, ""), (20, 0, ""), (40, 0, "stopped"), (9, 0, "shortened")];
        assert_eq!(statuses(&people), [Complete, Complete, Incomplete, Incomplete, Incomplete, Shortened]);
    }

    #[test]
    fn where_everyone_went_on_for_another_time_nobody_is_incomplete() {
        let people = [(570, 0, ""), (770, 0, ""), (960, 0, ""), (1350, 0, ""), (1730, 0, "")];
        assert_eq!(statuses(&people), [Status::Complete; 5]);
    }
}
