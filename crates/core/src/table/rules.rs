//! What a trial table may hold. These are the only rules, whether the table comes from a file, a study or a program.
//!
//! A value that has passed its rule has a type of its own, such as [`Rating`], so that it is never checked again.

use super::labels::Labels;
use crate::geometry::Mark;
use crate::names;

/// Past this a number is no rating or time, and sums of squares would lose their precision.
const MAX_NUMBER: f64 = 1e12;
/// No picture is larger.
const MAX_PIXELS: f64 = 100_000.0;

/// Why rows or columns are no trial table, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("row {row} (counted from 0), column `{column}`: {fault}")]
pub struct InvalidTable {
    pub row: usize,
    pub column: String,
    pub fault: Fault,
}

/// The rule that a value breaks.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("the id has no visible character; every answer needs its participant's id")]
    NoParticipant,
    #[error("`{participant}` is in group `{earlier}` and in group `{later}`; give each person one group and one id")]
    TwoGroups { participant: String, earlier: String, later: String },
    #[error("{0:?} is not a number from -{MAX_NUMBER:e} to {MAX_NUMBER:e}; correct it, or leave it out")]
    Rating(f64),
    #[error("{0:?} is not a time from 0 to {MAX_NUMBER:e}; correct it, or leave it out")]
    Time(f64),
    #[error("{0:?} has no usable place or size; correct it")]
    Mark(Mark),
    #[error("the column ends here, and the table has {0} rows; give every column one value for each row")]
    TooShort(usize),
    #[error("the table has no such row")]
    NoSuchRow,
}

impl Fault {
    pub(super) fn at(self, row: usize, column: &str) -> InvalidTable {
        InvalidTable { row, column: column.into(), fault: self }
    }
}

/// Refuses an id with no visible character.
/// An id of invisible characters alone is let through, since version 0.1.0 could store one.
fn check_participant(id: &str) -> Result<(), Fault> {
    if id.trim().is_empty() { Err(Fault::NoParticipant) } else { Ok(()) }
}

/// A finite number of a plausible size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating(f64);

impl Rating {
    #[inline]
    pub fn new(rating: f64) -> Result<Rating, Fault> {
        if rating.abs() <= MAX_NUMBER { Ok(Rating(rating)) } else { Err(Fault::Rating(rating)) }
    }
}

impl From<Rating> for f64 {
    #[inline]
    fn from(rating: Rating) -> f64 {
        rating.0
    }
}

/// A response time in milliseconds: finite, of a plausible size, and not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeMs(f64);

impl TimeMs {
    #[inline]
    pub fn new(milliseconds: f64) -> Result<TimeMs, Fault> {
        let is_possible = (0.0..=MAX_NUMBER).contains(&milliseconds);
        if is_possible { Ok(TimeMs(milliseconds)) } else { Err(Fault::Time(milliseconds)) }
    }

    /// It is rounded to nanoseconds, so that 1.001 s is 1001 ms and not 1000.9999999999999.
    #[inline]
    pub fn from_seconds(seconds: f64) -> Result<TimeMs, Fault> {
        // Rounding would turn a tiny negative time into 0.
        if seconds < 0.0 {
            return Err(Fault::Time(seconds));
        }
        let nanoseconds = (seconds * 1e9).round();
        TimeMs::new(nanoseconds / 1e6)
    }
}

impl From<TimeMs> for f64 {
    #[inline]
    fn from(time: TimeMs) -> f64 {
        time.0
    }
}

/// A mark whose numbers are finite and of a picture's size, and whose radii are above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CheckedMark(Mark);

impl CheckedMark {
    pub fn new(mark: Mark) -> Result<CheckedMark, Fault> {
        let are_in_range = |numbers: &[f64]| numbers.iter().all(|number| number.abs() <= MAX_PIXELS);
        let is_usable = match mark {
            Mark::Point(point) => are_in_range(&[point.x, point.y]),
            Mark::Ellipse(drawn) => {
                let has_area = drawn.rx > 0.0 && drawn.ry > 0.0;
                has_area && are_in_range(&[drawn.cx, drawn.cy, drawn.rx, drawn.ry, drawn.theta])
            }
        };
        if is_usable { Ok(CheckedMark(mark)) } else { Err(Fault::Mark(mark)) }
    }
}

impl From<CheckedMark> for Mark {
    fn from(mark: CheckedMark) -> Mark {
        mark.0
    }
}

/// The people of a table's rows so far. Each has a visible id and at most one group.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct GroupsOfPeople {
    /// By the participant's code. It is empty until one of their rows names a group.
    groups: Vec<String>,
}

impl GroupsOfPeople {
    /// Checks every row of two columns of equal length.
    pub fn of(participants: &Labels, groups: &Labels) -> Result<GroupsOfPeople, InvalidTable> {
        let mut people = GroupsOfPeople::default();
        let mut previous = None;
        for (row, (&person, &group)) in participants.codes().iter().zip(groups.codes()).enumerate() {
            if previous != Some((person, group)) {
                people.admit(row, Some(person), participants.level(person), groups.level(group))?;
                previous = Some((person, group));
            }
        }
        Ok(people)
    }

    /// Takes a row's participant and group, or else changes nothing. Someone new may have no `code` yet.
    pub fn admit(&mut self, row: usize, code: Option<u32>, participant: &str, group: &str) -> Result<(), InvalidTable> {
        // Codes are given in order of first appearance, so a new person's is the next index.
        let Some(known_group) = code.and_then(|code| self.groups.get_mut(code as usize)) else {
            check_participant(participant).map_err(|fault| fault.at(row, "participant"))?;
            self.groups.push(group.into());
            return Ok(());
        };
        if known_group.is_empty() {
            *known_group = group.into();
        } else if !group.is_empty() && !names::same_group(known_group, group) {
            let earlier = known_group.clone();
            let fault = Fault::TwoGroups { participant: participant.into(), earlier, later: group.into() };
            return Err(fault.at(row, "group"));
        }
        Ok(())
    }
}
