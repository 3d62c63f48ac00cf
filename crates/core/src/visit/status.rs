//! Whether a visit was taken to its end.

use serde::{Deserialize, Serialize};

/// Some tools write no row for a missed trial, so a visit from a table needs only this share of its form's rows.
const ENOUGH_ROWS: f64 = 0.8;
/// A form has a set length if half of its takers come within this share of the median length.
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

    /// What a value of [`super::column::STATUS`] or [`super::column::ENDING`] says, if anything.
    pub fn named(text: &str) -> Option<Status> {
        if Ending::named(text).is_some() {
            return Some(Status::Incomplete);
        }
        Status::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(text))
    }
}

/// How a visit that did not reach its end was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Open,
    Paused,
    Stopped,
}

impl Ending {
    pub const ALL: [Ending; 3] = [Ending::Open, Ending::Paused, Ending::Stopped];

    pub fn name(self) -> &'static str {
        match self {
            Ending::Open => "open",
            Ending::Paused => "paused",
            Ending::Stopped => "stopped",
        }
    }

    pub fn named(text: &str) -> Option<Ending> {
        Ending::ALL.into_iter().find(|ending| ending.name().eq_ignore_ascii_case(text))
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
    let takers = longest_visits.len();
    let median = *longest_visits.get(takers / 2)?;
    let tolerance = SAME_LENGTH * median as f64;
    let near_median = longest_visits.iter().filter(|length| length.abs_diff(median) as f64 <= tolerance).count();
    (2 * near_median >= takers).then_some(median)
}
