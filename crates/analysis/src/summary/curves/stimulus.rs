//! Sorts trials by their kind of stimulus, and chooses those that belong on its curve.

use crate::calibration::DialKind;
use crate::summary::factor::parse_number;
use crate::summary::trials::TrialsByParticipant;
use pareido_core::manifest::Truth;
use pareido_core::table::{Labels, TrialTable};
use std::collections::BTreeMap;

/// Each combination of values in these columns is a kind of stimulus.
const STIMULUS_COLUMNS: [&str; 4] = [GENERATOR_COLUMN, "preprocess", "features", "control"];
/// It says what made the pictures.
const GENERATOR_COLUMN: &str = "kind";
/// Values that say only that nothing was done to a picture. A curve's name does without them.
const NEUTRAL_VALUES: [&str; 3] = ["", "none", "kept"];

/// Every column that the curves read: the dials, and then those that tell kinds of stimulus apart.
pub const CURVE_COLUMNS: [&str; 6] = {
    let [generator, preprocess, features, control] = STIMULUS_COLUMNS;
    [DialKind::Power.name(), DialKind::Lambda.name(), generator, preprocess, features, control]
};

/// A dial's column, read as numbers.
pub struct DialColumn<'a> {
    pub dial: DialKind,
    codes: &'a [u32],
    /// For each of the column's codes. `None` where the text is not a number.
    pub level_by_code: Vec<Option<f64>>,
}

impl<'a> DialColumn<'a> {
    /// `None` if the table has no such column.
    pub fn of(table: &'a TrialTable, dial: DialKind) -> Option<DialColumn<'a>> {
        let labels = table.labels(dial.name())?;
        Some(DialColumn { dial, codes: labels.codes(), level_by_code: labels.levels().map(parse_number).collect() })
    }

    #[inline]
    pub fn code_of(&self, row: u32) -> usize {
        self.codes[row as usize] as usize
    }

    #[inline]
    fn level_of(&self, row: u32) -> Option<f64> {
        self.level_by_code[self.code_of(row)]
    }
}

/// The trials of one kind of stimulus that have an answer, a truth and a level.
#[derive(Default)]
pub struct StimulusTrials {
    /// Participant by participant.
    pub rows: Vec<u32>,
    has_faces: bool,
    /// Whether the place of any answer was assessed, among pictures with a face and among those without.
    signal_place_assessed: bool,
    noise_place_assessed: bool,
}

impl StimulusTrials {
    /// For each kind of stimulus that has faces.
    pub fn all(trials: &TrialsByParticipant, dial: &DialColumn) -> Vec<StimulusTrials> {
        let table = trials.table;
        let columns: [Option<&Labels>; _] = STIMULUS_COLUMNS.map(|name| table.labels(name));
        let mut by_codes = BTreeMap::<_, StimulusTrials>::new();
        for &row in trials.all_rows() {
            let index = row as usize;
            let Some(truth) = table.truth[index] else { continue };
            if !table.response[index].is_answered() || dial.level_of(row).is_none() {
                continue;
            }
            let codes = columns.map(|column| column.map_or(0, |column| column.codes()[index]));
            let stimulus = by_codes.entry(codes).or_default();
            let is_signal = truth == Truth::Signal;
            let place_assessed = table.located[index].is_some();
            stimulus.rows.push(row);
            stimulus.has_faces |= is_signal;
            stimulus.signal_place_assessed |= place_assessed & is_signal;
            stimulus.noise_place_assessed |= place_assessed & !is_signal;
        }
        by_codes.into_values().filter(|stimulus| stimulus.has_faces).collect()
    }

    /// Such as `gan-blur`, or `all` where the table does not tell kinds apart. There must be rows.
    pub fn name(&self, table: &TrialTable) -> String {
        let values = STIMULUS_COLUMNS.into_iter().map(|column| self.value_in(table, column));
        let parts: Vec<&str> = values.filter(|value| !NEUTRAL_VALUES.contains(value)).collect();
        if parts.is_empty() { "all".into() } else { parts.join("-") }
    }

    /// What made the pictures; empty where the table does not say. There must be rows.
    pub fn generator<'a>(&self, table: &'a TrialTable) -> &'a str {
        self.value_in(table, GENERATOR_COLUMN)
    }

    fn value_in<'a>(&self, table: &'a TrialTable, column: &str) -> &'a str {
        table.labels(column).map_or("", |labels| labels.get(self.rows[0] as usize))
    }

    /// A picture with no face belongs on the curve only at a level that has no faces, such as power 0. At any other
    /// level it is a control. And where a yes must be in the right place, it needs a right place too.
    pub fn drop_controls(&mut self, table: &TrialTable, dial: &DialColumn) {
        let is_signal = |row: u32| table.truth[row as usize] == Some(Truth::Signal);
        let mut has_faces_by_code = vec![false; dial.level_by_code.len()];
        for &row in &self.rows {
            has_faces_by_code[dial.code_of(row)] |= is_signal(row);
        }
        let noise_is_scored_alike = self.noise_place_assessed || !self.signal_place_assessed;
        self.rows.retain(|&row| is_signal(row) || (noise_is_scored_alike && !has_faces_by_code[dial.code_of(row)]));
    }

    /// Drops the trials whose level has no logarithm, and says how many there were.
    pub fn drop_levels_up_to_zero(&mut self, dial: &DialColumn) -> usize {
        let before = self.rows.len();
        self.rows.retain(|&row| dial.level_of(row).is_some_and(|level| level > 0.0));
        before - self.rows.len()
    }
}
