//! The columns of a trial table, and all that can be read from them.

use super::labels::Labels;
use super::rules::{Rating, TimeMs};
use super::trial::Trial;
use super::values::{Marks, Numbers};
use crate::geometry::Mark;
use crate::manifest::Truth;
use crate::names;
use crate::scoring::{Outcome, Response, Score};
use indexmap::IndexMap;
use std::collections::HashMap;

/// A column's name without its case and punctuation: `RT (ms)` is `rt_ms`.
pub fn column_key(name: &str) -> String {
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}

/// The columns of a trial table; [`Trial`] documents them.
///
/// On their own they are a draft, which nothing analyses or stores until it has become a [`super::TrialTable`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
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
    pub rating: Numbers<Rating>,
    pub rt_ms: Numbers<TimeMs>,
    /// Any other columns, by name.
    pub conditions: IndexMap<String, Labels>,
    pub marks: Marks,
}

impl Columns {
    #[inline]
    pub fn len(&self) -> usize {
        self.response.len()
    }

    pub fn is_empty(&self) -> bool {
        self.response.is_empty()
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

    /// The columns of text that every table has, each with its name.
    pub fn text_columns_mut(&mut self) -> [(&'static str, &mut Labels); 7] {
        [
            ("participant", &mut self.participant),
            ("item", &mut self.item),
            ("group", &mut self.group),
            ("form", &mut self.form),
            ("session", &mut self.session),
            ("replicate", &mut self.replicate),
            ("pattern_of", &mut self.pattern_of),
        ]
    }

    /// A row's value of a condition. It is empty if the table has no such column.
    pub fn condition(&self, name: &str, row: usize) -> &str {
        self.conditions.get(name).map_or("", |column| column.get(row))
    }

    pub fn marks_of(&self, row: usize) -> impl Iterator<Item = &Mark> {
        self.marks.of_row(row)
    }

    /// The columns of these rows, in this order.
    pub(super) fn select_rows(&self, rows: &[usize]) -> Columns {
        let mut conditions = IndexMap::new();
        // A condition exists only through the rows that have it.
        if !rows.is_empty() {
            for (name, column) in &self.conditions {
                conditions.insert(name.clone(), column.select(rows));
            }
        }
        Columns {
            simulated: self.simulated,
            emulated: self.emulated,
            participant: self.participant.select(rows),
            group: self.group.select(rows),
            form: self.form.select(rows),
            session: self.session.select(rows),
            replicate: self.replicate.select(rows),
            item: self.item.select(rows),
            pattern_of: self.pattern_of.select(rows),
            trial: values_in(&self.trial, rows),
            truth: values_in(&self.truth, rows),
            response: values_in(&self.response, rows),
            count: values_in(&self.count, rows),
            located: values_in(&self.located, rows),
            false_faces: values_in(&self.false_faces, rows),
            rating: self.rating.select(rows),
            rt_ms: self.rt_ms.select(rows),
            conditions,
            marks: self.marks.select(rows),
        }
    }

    /// `None` for a missing answer or an unknown truth.
    #[inline]
    pub fn outcome(&self, row: usize) -> Option<Outcome> {
        Outcome::of(self.truth[row]?, self.response[row], self.located[row])
    }

    /// Faces reported where none was planted. It is 0 for a missing answer or an unknown truth.
    #[inline]
    pub fn false_faces_in(&self, row: usize) -> u16 {
        let Some(truth) = self.truth[row] else { return 0 };
        if self.response[row] != Response::Yes {
            return 0;
        }
        if let Some(stated) = self.false_faces[row] {
            return stated;
        }
        let implied = Score::of_count(truth, Response::Yes, self.count[row].unwrap_or(1), self.located[row]);
        implied.false_faces.unwrap_or(0)
    }

    /// The time taken to answer. Some tools write 0 where no key was pressed, which is no time.
    #[inline]
    pub fn time_ms(&self, row: usize) -> Option<f64> {
        self.rt_ms[row].filter(|&time| time > 0.0)
    }

    /// Gives each group the spelling that comes first.
    pub fn unify_groups(&mut self) {
        let mut first_spellings = HashMap::new();
        self.group.rename(|group| {
            let spelling = first_spellings.entry(names::folded(group)).or_insert_with(|| names::tidy(group));
            spelling.clone()
        });
    }
}

fn values_in<T: Copy>(column: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| column[row]).collect()
}
