//! The trial table: one row per answer. Everything that answers a test produces one, and every analysis reads one.
//!
//! It is stored by column, with each distinct text kept once, so that millions of trials fit in memory.

use crate::geometry::Mark;
use crate::manifest::{Item, Truth};
use crate::names;
use crate::scoring::{Outcome, Response, Score};
use indexmap::{IndexMap, IndexSet};
use std::collections::HashMap;

/// One row. Empty text is a missing value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trial<'a> {
    pub participant: &'a str,
    pub group: &'a str,
    pub form: &'a str,
    /// Tells one person's visits apart. A person's sessions stand in the table from first to latest.
    pub session: &'a str,
    /// Which of the detectors that emulate the participant answered.
    pub replicate: &'a str,
    pub item: &'a str,
    /// The participant whose pattern the item holds.
    pub pattern_of: &'a str,
    /// Position in the session, from 1.
    pub trial: Option<u32>,
    pub truth: Option<Truth>,
    pub response: Response,
    /// Faces reported. Missing stands for 1 after a yes and 0 after a no.
    pub count: Option<u16>,
    /// Whether a mark found the planted face; missing where the place was not assessed.
    pub located: Option<bool>,
    /// Faces reported where none was planted. Missing stands for what `count` and `located` imply.
    pub false_faces: Option<u16>,
    /// The strength of the response given.
    pub rating: Option<f64>,
    pub rt_ms: Option<f64>,
}

impl<'a> Trial<'a> {
    /// The same trial, with a scored answer to an item.
    pub fn answering(self, item: &'a Item, response: Response, score: Score) -> Trial<'a> {
        Trial {
            item: &item.id,
            pattern_of: item.pattern_of.as_deref().unwrap_or_default(),
            truth: Some(item.truth),
            response,
            count: score.count,
            located: score.located,
            false_faces: score.false_faces,
            ..self
        }
    }
}

/// A column of text, as a code per row into its distinct values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    levels: IndexSet<String, foldhash::fast::RandomState>,
    codes: Vec<u32>,
}

impl Labels {
    #[inline]
    pub fn push(&mut self, text: &str) {
        // Rows come in runs, so the last row's value usually saves a look-up. Ids differ most often at their end.
        let is_same = |level: &str| level.bytes().last() == text.bytes().last() && level == text;
        let repeated = self.codes.last().copied().filter(|&last| is_same(self.level(last)));
        let code = repeated.unwrap_or_else(|| self.intern(text));
        self.codes.push(code);
    }

    fn intern(&mut self, text: &str) -> u32 {
        self.levels.get_index_of(text).unwrap_or_else(|| self.levels.insert_full(text.to_owned()).0) as u32
    }

    #[inline]
    pub fn get(&self, row: usize) -> &str {
        self.level(self.codes[row])
    }

    #[inline]
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    #[inline]
    pub fn level(&self, code: u32) -> &str {
        &self.levels[code as usize]
    }

    /// The distinct values in order of first appearance; a code is an index into them.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.levels.iter().map(String::as_str)
    }

    /// Whether no row has a value.
    pub fn is_blank(&self) -> bool {
        self.levels().all(str::is_empty)
    }

    /// Adds empty values until there are `rows`.
    pub fn pad_to(&mut self, rows: usize) {
        self.fill_to(rows, "");
    }

    /// Adds one value until there are `rows`.
    pub fn fill_to(&mut self, rows: usize, text: &str) {
        if self.codes.len() < rows {
            let code = self.intern(text);
            self.codes.resize(rows, code);
        }
    }

    /// The same, with the values of `other` where it has none.
    pub fn or(&self, other: &Labels) -> Labels {
        let mut merged = Labels::default();
        for row in 0..self.codes.len() {
            merged.push(if self.get(row).is_empty() { other.get(row) } else { self.get(row) });
        }
        merged
    }

    /// Renames each distinct value. Those that get the same name become one.
    pub fn rename(&mut self, mut name_of: impl FnMut(&str) -> String) {
        let old = std::mem::take(&mut self.levels);
        let recoded: Vec<u32> = old.iter().map(|level| self.levels.insert_full(name_of(level)).0 as u32).collect();
        if self.levels.len() < old.len() {
            self.codes.iter_mut().for_each(|code| *code = recoded[*code as usize]);
        }
    }
}

/// A column's name without its case and punctuation: `RT (ms)` is `rt_ms`.
pub fn column_key(name: &str) -> String {
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}

/// Every column has one entry per row; [`Trial`] documents them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrialTable {
    /// The people are simulated. Real and simulated people never share a table.
    pub simulated: bool,
    /// The answers are those of detectors that emulate the people.
    pub emulated: bool,
    pub participant: Labels,
    pub group: Labels,
    pub form: Labels,
    pub session: Labels,
    pub replicate: Labels,
    pub item: Labels,
    pub pattern_of: Labels,
    pub trial: Vec<Option<u32>>,
    pub truth: Vec<Option<Truth>>,
    pub response: Vec<Response>,
    pub count: Vec<Option<u16>>,
    pub located: Vec<Option<bool>>,
    pub false_faces: Vec<Option<u16>>,
    pub rating: Vec<Option<f64>>,
    pub rt_ms: Vec<Option<f64>>,
    /// Any other columns, by name.
    pub conditions: IndexMap<String, Labels>,
    /// Each mark with its row, in row order.
    pub marks: Vec<(usize, Mark)>,
}

impl TrialTable {
    pub fn len(&self) -> usize {
        self.response.len()
    }

    pub fn is_empty(&self) -> bool {
        self.response.is_empty()
    }

    /// Adds a row with its `(column, value)` conditions, and returns its index.
    pub fn push<'a>(&mut self, trial: Trial, conditions: impl IntoIterator<Item = (&'a str, &'a str)>) -> usize {
        let row = self.len();
        self.participant.push(trial.participant);
        self.group.push(trial.group);
        self.form.push(trial.form);
        self.session.push(trial.session);
        self.replicate.push(trial.replicate);
        self.item.push(trial.item);
        self.pattern_of.push(trial.pattern_of);
        self.trial.push(trial.trial);
        self.truth.push(trial.truth);
        self.response.push(trial.response);
        self.count.push(trial.count);
        self.located.push(trial.located);
        self.false_faces.push(trial.false_faces);
        self.rating.push(trial.rating);
        self.rt_ms.push(trial.rt_ms);
        for (name, value) in conditions {
            let known = self.conditions.get_index_of(name);
            let index = known.unwrap_or_else(|| self.conditions.insert_full(name.to_owned(), Labels::default()).0);
            self.conditions[index].pad_to(row);
            self.conditions[index].push(value);
        }
        self.conditions.values_mut().for_each(|column| column.pad_to(row + 1));
        row
    }

    pub fn get(&self, row: usize) -> Trial<'_> {
        Trial {
            participant: self.participant.get(row),
            group: self.group.get(row),
            form: self.form.get(row),
            session: self.session.get(row),
            replicate: self.replicate.get(row),
            item: self.item.get(row),
            pattern_of: self.pattern_of.get(row),
            trial: self.trial[row],
            truth: self.truth[row],
            response: self.response[row],
            count: self.count[row],
            located: self.located[row],
            false_faces: self.false_faces[row],
            rating: self.rating[row],
            rt_ms: self.rt_ms[row],
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Trial<'_>> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// A row's `(column, value)` conditions.
    fn conditions_of(&self, row: usize) -> impl Iterator<Item = (&str, &str)> {
        self.conditions.iter().map(move |(name, column)| (name.as_str(), column.get(row)))
    }

    /// A column of text by name, whatever its case: a condition, or one such as `form` or `session`.
    pub fn labels(&self, name: &str) -> Option<&Labels> {
        match column_key(name).as_str() {
            "participant" => Some(&self.participant),
            "group" => Some(&self.group),
            "form" => Some(&self.form),
            "session" => Some(&self.session),
            "replicate" => Some(&self.replicate),
            "item" => Some(&self.item),
            "pattern_of" => Some(&self.pattern_of),
            key => self.conditions.iter().find(|(name, _)| column_key(name) == key).map(|(_, column)| column),
        }
    }

    pub fn marks_of(&self, row: usize) -> impl Iterator<Item = &Mark> {
        let first = self.marks.partition_point(|(marked, _)| *marked < row);
        self.marks[first..].iter().take_while(move |(marked, _)| *marked == row).map(|(_, mark)| mark)
    }

    /// A table of these rows, in this order.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> TrialTable {
        let mut chosen = TrialTable { simulated: self.simulated, emulated: self.emulated, ..TrialTable::default() };
        for row in rows {
            let new_row = chosen.push(self.get(row), self.conditions_of(row));
            chosen.marks.extend(self.marks_of(row).map(|mark| (new_row, *mark)));
        }
        chosen
    }

    /// `None` for a missing answer or an unknown truth.
    #[inline]
    pub fn outcome(&self, row: usize) -> Option<Outcome> {
        Outcome::of(self.truth[row]?, self.response[row], self.located[row])
    }

    /// Faces reported where none was planted. It is 0 for a missing answer or an unknown truth.
    #[inline]
    pub fn false_faces_in(&self, row: usize) -> u16 {
        let (Some(truth), Response::Yes) = (self.truth[row], self.response[row]) else { return 0 };
        let implied = || Score::of_count(truth, Response::Yes, self.count[row].unwrap_or(1), self.located[row]);
        self.false_faces[row].or_else(|| implied().false_faces).unwrap_or(0)
    }

    /// The time taken to answer. Some tools write 0 where no key was pressed, which is no time.
    #[inline]
    pub fn time_ms(&self, row: usize) -> Option<f64> {
        self.rt_ms[row].filter(|&time| time > 0.0)
    }

    /// Gives each group the spelling that comes first.
    pub fn unify_groups(&mut self) {
        let mut spellings = HashMap::new();
        self.group.rename(|group| spellings.entry(names::folded(group)).or_insert_with(|| names::tidy(group)).clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_empty_in_rows_that_lack_it() {
        let mut table = TrialTable::default();
        let trial = Trial { participant: "007", response: Response::Yes, ..Trial::default() };
        table.push(trial, []);
        table.push(Trial { participant: "7", ..trial }, [("power", "0.5")]);
        table.push(trial, []);
        assert_eq!([0, 1, 2].map(|row| table.conditions["power"].get(row)), ["", "0.5", ""]);
        assert_eq!(table.participant.codes(), [0, 1, 0]);
        assert_eq!(table.get(2), trial);
    }
}
