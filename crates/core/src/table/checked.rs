//! The table that keeps the rules, and every way to build or change it.

use super::columns::Columns;
use super::labels::Labels;
use super::rules::{CheckedMark, Fault, GroupsOfPeople, InvalidTable, Rating, TimeMs};
use super::trial::Trial;
use crate::geometry::Mark;
use crate::scoring::Score;
use std::ops::Deref;

/// [`Columns`] of equal length that hold no impossible value.
///
/// The columns are read as its own, as in `table.response[row]`. Only the methods here can change them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrialTable {
    columns: Columns,
    people: GroupsOfPeople,
}

impl Deref for TrialTable {
    type Target = Columns;

    #[inline]
    fn deref(&self) -> &Columns {
        &self.columns
    }
}

impl TrialTable {
    /// Checks what no single value can show. Ratings, times and marks were checked as they went into their columns.
    pub fn from_columns(columns: Columns) -> Result<TrialTable, InvalidTable> {
        check_lengths(&columns)?;
        let people = GroupsOfPeople::of(&columns.participant, &columns.group)?;
        Ok(TrialTable { columns, people })
    }

    /// For changes that no method here makes. [`TrialTable::from_columns`] takes them back.
    pub fn into_columns(self) -> Columns {
        self.columns
    }

    /// Says whether the people are simulated.
    pub fn with_simulated(mut self, simulated: bool) -> TrialTable {
        self.columns.simulated = simulated;
        self
    }

    /// Says whether the answers are those of detectors that emulate the people.
    pub fn with_emulated(mut self, emulated: bool) -> TrialTable {
        self.columns.emulated = emulated;
        self
    }

    /// Adds a row with its `(column, value)` conditions, and returns its index. A refused row leaves no trace.
    pub fn push<'a>(
        &mut self,
        trial: Trial,
        conditions: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<usize, InvalidTable> {
        let row = self.len();
        let rating = trial.rating.map(Rating::new).transpose().map_err(|fault| fault.at(row, "rating"))?;
        let rt_ms = trial.rt_ms.map(TimeMs::new).transpose().map_err(|fault| fault.at(row, "rt_ms"))?;
        if !self.ends_with_person_of(&trial) {
            let code = self.participant.code_of(trial.participant);
            self.people.admit(row, code, trial.participant, trial.group)?;
        }

        let columns = &mut self.columns;
        columns.participant.push(trial.participant);
        columns.group.push(trial.group);
        columns.form.push(trial.form);
        columns.session.push(trial.session);
        columns.replicate.push(trial.replicate);
        columns.item.push(trial.item);
        columns.pattern_of.push(trial.pattern_of);
        columns.trial.push(trial.trial);
        columns.truth.push(trial.truth);
        columns.response.push(trial.response);
        columns.count.push(trial.count);
        columns.located.push(trial.located);
        columns.false_faces.push(trial.false_faces);
        columns.rating.push(rating);
        columns.rt_ms.push(rt_ms);
        self.push_conditions(row, conditions);
        Ok(row)
    }

    /// Whether the last row has the trial's participant and group, which then need no check.
    fn ends_with_person_of(&self, trial: &Trial) -> bool {
        let Some(last) = self.len().checked_sub(1) else { return false };
        self.participant.get(last) == trial.participant && self.group.get(last) == trial.group
    }

    /// A condition is empty in the rows that do not give it. Of one that is given twice, the first value is kept.
    fn push_conditions<'a>(&mut self, row: usize, conditions: impl IntoIterator<Item = (&'a str, &'a str)>) {
        let columns = &mut self.columns.conditions;
        for (name, value) in conditions {
            let column = match columns.get_index_of(name) {
                Some(index) => &mut columns[index],
                None => columns.entry(name.into()).or_default(),
            };
            column.pad_to(row);
            if column.codes().len() == row {
                column.push(value);
            }
        }
        for column in columns.values_mut() {
            column.pad_to(row + 1);
        }
    }

    /// Adds marks to a row, up to the first that is refused.
    pub fn add_marks(&mut self, row: usize, marks: impl IntoIterator<Item = Mark>) -> Result<(), InvalidTable> {
        if row >= self.len() {
            return Err(Fault::NoSuchRow.at(row, "marks"));
        }
        for mark in marks {
            let mark = CheckedMark::new(mark).map_err(|fault| fault.at(row, "marks"))?;
            self.columns.marks.add(row, mark);
        }
        Ok(())
    }

    /// Adds rows of another table, with their conditions and marks.
    pub fn append(&mut self, other: &TrialTable, rows: impl IntoIterator<Item = usize>) -> Result<(), InvalidTable> {
        for row in rows {
            let conditions = other.conditions.iter().map(|(name, column)| (name.as_str(), column.get(row)));
            let added = self.push(other.get(row), conditions)?;
            self.add_marks(added, other.marks_of(row).copied())?;
        }
        Ok(())
    }

    pub fn set_score(&mut self, row: usize, score: Score) {
        self.columns.count[row] = score.count;
        self.columns.located[row] = score.located;
        self.columns.false_faces[row] = score.false_faces;
    }

    /// Gives each row the session that `session_of` names for it.
    pub fn set_sessions<'a>(&mut self, session_of: impl Fn(usize) -> &'a str) {
        let mut sessions = Labels::default();
        for row in 0..self.len() {
            sessions.push(session_of(row));
        }
        self.columns.session = sessions;
    }

    pub fn retain_conditions(&mut self, mut keep: impl FnMut(&str, &Labels) -> bool) {
        self.columns.conditions.retain(|name, column| keep(name, column));
    }

    /// Conditions whose names have equal keys keep their order.
    pub fn sort_conditions<K: Ord>(&mut self, key_of: impl Fn(&str) -> K) {
        self.columns.conditions.sort_by_cached_key(|name, _| key_of(name));
    }

    /// A table of these rows, in this order.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> TrialTable {
        let rows: Vec<usize> = rows.into_iter().collect();
        TrialTable::from_columns(self.select_rows(&rows)).expect("any rows of a table keep its rules")
    }
}

/// Every column must have one value for each response, and every mark a row.
fn check_lengths(columns: &Columns) -> Result<(), InvalidTable> {
    let mut lengths = vec![
        ("participant", columns.participant.codes().len()),
        ("group", columns.group.codes().len()),
        ("form", columns.form.codes().len()),
        ("session", columns.session.codes().len()),
        ("replicate", columns.replicate.codes().len()),
        ("item", columns.item.codes().len()),
        ("pattern_of", columns.pattern_of.codes().len()),
        ("trial", columns.trial.len()),
        ("truth", columns.truth.len()),
        ("count", columns.count.len()),
        ("located", columns.located.len()),
        ("false_faces", columns.false_faces.len()),
        ("rating", columns.rating.len()),
        ("rt_ms", columns.rt_ms.len()),
    ];
    for (name, column) in &columns.conditions {
        lengths.push((name, column.codes().len()));
    }

    let rows = columns.len();
    for (name, length) in lengths {
        if length < rows {
            return Err(Fault::TooShort(rows).at(length, name));
        }
        if length > rows {
            return Err(Fault::NoSuchRow.at(rows, name));
        }
    }
    match columns.marks.last() {
        Some(&(row, _)) if row >= rows => Err(Fault::NoSuchRow.at(row, "marks")),
        _ => Ok(()),
    }
}
