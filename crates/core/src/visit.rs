//! A visit: one person taking one form once. Pages, analyses and exports all take its status from here.

use crate::scoring::Response;
use crate::table::{Labels, TrialTable};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::HashMap;

/// The conditions of a trial table that describe a whole visit.
pub mod column {
    /// It never changes, whatever is corrected.
    pub const ID: &str = "visit_id";
    /// The visit's number in REDCap, among those of its participant.
    pub const INSTANCE: &str = "visit_instance";
    /// As `2027-01-31`.
    pub const DATE: &str = "visit_date";
    /// A [`super::Status`].
    pub const STATUS: &str = "visit_status";
    /// How a visit that is not complete was left: `open`, `paused`, `stopped` or `shortened`.
    pub const ENDING: &str = "session_status";
    /// The protocol's name.
    pub const PROTOCOL: &str = "protocol";
    /// How long and how large the pictures were shown; see [`crate::protocol::Protocol::viewing`].
    pub const VIEWING: &str = "viewing";

    pub const ALL: [&str; 7] = [ID, INSTANCE, DATE, STATUS, ENDING, PROTOCOL, VIEWING];
}

/// Some tools write no row for a missed trial, so a visit from a table needs only this share of its form's rows.
const ENOUGH_ROWS: f64 = 0.8;
/// A form has a set length if half of its takers come within this share of the usual one.
const SAME_LENGTH: f64 = 0.1;

/// From the most useful to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Complete,
    /// A model's short or adaptive test, taken to its end.
    Shortened,
    Incomplete,
    /// Set aside by the examiner, such as a false start. It enters no analysis.
    Voided,
}

impl Status {
    pub const ALL: [Status; 4] = [Status::Complete, Status::Shortened, Status::Incomplete, Status::Voided];

    pub fn name(self) -> &'static str {
        match self {
            Status::Complete => "complete",
            Status::Shortened => "shortened",
            Status::Incomplete => "incomplete",
            Status::Voided => "voided",
        }
    }

    /// What a value of [`column::STATUS`] or [`column::ENDING`] says, if anything.
    pub fn named(text: &str) -> Option<Status> {
        if ["open", "paused", "stopped"].iter().any(|ending| ending.eq_ignore_ascii_case(text)) {
            return Some(Status::Incomplete);
        }
        Status::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(text))
    }
}

/// How far a visit got. Practice does not count.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    /// Pictures with an answer, a time-out or a skip.
    pub recorded: usize,
    pub skipped: usize,
}

impl Extent {
    /// The one definition of a visit that was taken to its end: it has the `needed` pictures, and no more than half
    /// of them are skips, with which some tools pad a visit that was abandoned.
    pub fn reaches(self, needed: usize) -> bool {
        self.recorded >= needed.max(1) && 2 * self.skipped <= self.recorded
    }

    /// The status of a visit from a table that does not give one. `form_length` is `None` if none is set.
    pub fn status_in_table(self, form_length: Option<usize>) -> Status {
        let needed = ENOUGH_ROWS * form_length.unwrap_or(0) as f64;
        if self.reaches(needed.ceil() as usize) { Status::Complete } else { Status::Incomplete }
    }
}

/// The length of a form that is known only by its visits, from each taker's longest one. It is `None` where people
/// went on for as long as they could, so that a shorter visit is no less complete.
pub fn set_length(mut longest_visits: Vec<usize>) -> Option<usize> {
    longest_visits.sort_unstable();
    let usual = *longest_visits.get(longest_visits.len() / 2)?;
    let is_usual = |length: &&usize| length.abs_diff(usual) as f64 <= SAME_LENGTH * usual as f64;
    (2 * longest_visits.iter().filter(is_usual).count() >= longest_visits.len()).then_some(usual)
}

/// A visit's id, made from whatever tells it from all others. The `v` keeps a spreadsheet from taking it as a number.
pub fn id_from(distinction: &[u8]) -> String {
    let hash = Sha256::digest(distinction);
    let number = u64::from_be_bytes(std::array::from_fn(|index| hash[index]));
    format!("v{number:016x}")
}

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
        let columns = Columns::of(table);
        let mut visits: Vec<Visit> = rows_by_visit(table).into_iter().map(|rows| columns.visit(table, rows)).collect();
        let lengths = form_lengths(&visits);
        for visit in visits.iter_mut().filter(|visit| !visit.status_is_stated) {
            visit.status = visit.extent.status_in_table(lengths[visit.form]);
        }
        visits
    }

    pub fn first_row(&self) -> usize {
        self.rows[0] as usize
    }

    /// The id that the table gives it. Without one, the same person's same answers always get the same id.
    pub fn id(&self, table: &TrialTable) -> String {
        let stated = shared_value(table.conditions.get(column::ID), &self.rows);
        if !stated.is_empty() {
            return stated.into();
        }
        let mut answers = Vec::new();
        for &row in &self.rows {
            let trial = table.get(row as usize);
            answers.push((trial.item, trial.response.name(), trial.rt_ms.map_or(0, f64::to_bits)));
        }
        answers.sort_unstable();
        let mut text = format!("{:?}", [self.participant, self.form, self.session]);
        for (item, response, time) in answers {
            text += item;
            text += response;
            text += &time.to_string();
        }
        id_from(text.as_bytes())
    }

    /// What a column holds, if it holds the same throughout the visit.
    pub fn value(&self, table: &'a TrialTable, column: &str) -> &'a str {
        shared_value(table.conditions.get(column), &self.rows)
    }
}

struct Columns<'a> {
    status: Option<&'a Labels>,
    ending: Option<&'a Labels>,
    protocol: Option<&'a Labels>,
    viewing: Option<&'a Labels>,
}

impl<'a> Columns<'a> {
    fn of(table: &'a TrialTable) -> Columns<'a> {
        Columns {
            status: table.conditions.get(column::STATUS),
            ending: table.conditions.get(column::ENDING),
            protocol: table.conditions.get(column::PROTOCOL),
            viewing: table.conditions.get(column::VIEWING),
        }
    }

    fn visit(&self, table: &'a TrialTable, rows: Vec<u32>) -> Visit<'a> {
        let first = rows[0] as usize;
        let says = |labels: Option<&Labels>| Status::named(labels?.get(first));
        let stated = says(self.status).or(says(self.ending));
        Visit {
            participant: table.participant.get(first),
            person: table.participant.codes()[first],
            form: table.form.get(first),
            session: table.session.get(first),
            status: stated.unwrap_or(Status::Complete),
            status_is_stated: stated.is_some(),
            protocol: shared_value(self.protocol, &rows),
            viewing: shared_value(self.viewing, &rows),
            extent: extent_of(table, &rows),
            rows,
        }
    }
}

fn shared_value<'a>(labels: Option<&'a Labels>, rows: &[u32]) -> &'a str {
    let Some(labels) = labels else { return "" };
    let code = labels.codes()[rows[0] as usize];
    if rows.iter().all(|&row| labels.codes()[row as usize] == code) { labels.level(code) } else { "" }
}

/// The rows that share a participant, a form and a session.
fn rows_by_visit(table: &TrialTable) -> Vec<Vec<u32>> {
    let keys = [&table.participant, &table.form, &table.session].map(Labels::codes);
    let mut visits: Vec<Vec<u32>> = Vec::new();
    let mut places = HashMap::<_, _, foldhash::fast::RandomState>::default();
    // Rows come in runs, so most need no look-up.
    let mut run = None;
    for row in 0..table.len() {
        let key = keys.map(|codes| codes[row]);
        let place = match run {
            Some((run_key, place)) if run_key == key => place,
            _ => *places.entry(key).or_insert(visits.len()),
        };
        if place == visits.len() {
            visits.push(Vec::new());
        }
        visits[place].push(row as u32);
        run = Some((key, place));
    }
    visits.sort_by_key(|rows| table.participant.codes()[rows[0] as usize]);
    visits
}

/// Of the first replicate.
fn extent_of(table: &TrialTable, rows: &[u32]) -> Extent {
    let replicates = table.replicate.codes();
    let mut extent = Extent::default();
    for &row in rows {
        if replicates[row as usize] == replicates[rows[0] as usize] {
            extent.recorded += 1;
            extent.skipped += usize::from(table.response[row as usize] == Response::Skipped);
        }
    }
    extent
}

fn form_lengths<'a>(visits: &[Visit<'a>]) -> HashMap<&'a str, Option<usize>> {
    let mut longest_by_form = HashMap::<&str, HashMap<u32, usize>>::new();
    for visit in visits.iter().filter(|visit| visit.status == Status::Complete) {
        let longest = longest_by_form.entry(visit.form).or_default().entry(visit.person).or_default();
        *longest = visit.extent.recorded.max(*longest);
    }
    longest_by_form.into_iter().map(|(form, longest)| (form, set_length(longest.into_values().collect()))).collect()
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
                table.push(trial, [(column::ENDING, stated)]);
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
