//! Sorts each participant's trials into strata and levels, scores them, and runs the tests.

use super::pairs::{LevelComparison, test_every_pair};
use super::stratum::{ConditionIndex, ConditionScores, Stratum};
use super::trend::Trend;
use crate::summary::error::Error;
use crate::summary::factor::Factor;
use crate::summary::measure::Measure;
use crate::summary::scores::Scores;
use crate::summary::settings::CompareSettings;
use crate::summary::trials::TrialsByParticipant;
use pareido_core::table::TrialTable;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Of either column. Fifty levels are 1,225 pairs.
const MAX_LEVELS: usize = 50;

#[derive(Default)]
pub struct LevelResults<'a> {
    pub conditions: Vec<ConditionScores<'a>>,
    pub comparisons: Vec<LevelComparison<'a>>,
    pub trends: Vec<Trend<'a>>,
    pub notes: Vec<String>,
}

/// The settings of a comparison, checked against a table.
pub struct WithinDesign<'a> {
    column: String,
    measures: Vec<Measure>,
    compared: Factor<'a>,
    within: Option<Factor<'a>>,
    rating_limits: [f64; 2],
}

impl<'a> WithinDesign<'a> {
    pub fn new(table: &'a TrialTable, settings: &CompareSettings) -> Result<WithinDesign<'a>, Error> {
        Ok(WithinDesign {
            column: settings.column.clone(),
            measures: settings.measures_or_default().to_vec(),
            compared: Factor::of(table, &settings.column, &settings.levels, MAX_LEVELS)?,
            within: settings.within.as_ref().map(|column| Factor::of(table, column, &[], MAX_LEVELS)).transpose()?,
            rating_limits: rating_limits(table),
        })
    }

    pub fn compare_levels(&self, trials: &TrialsByParticipant<'a>) -> LevelResults<'a> {
        let participant_codes = (0..trials.participants.len()).into_par_iter();
        let conditions: Vec<_> = participant_codes.flat_map_iter(|code| self.score_conditions(trials, code)).collect();

        let strata = self.strata(trials, &conditions);
        let mut tasks = Vec::new();
        for stratum in &strata {
            for &measure in &self.measures {
                tasks.push((stratum, measure));
            }
        }
        let trends: Vec<_> = tasks.into_par_iter().map(|(stratum, measure)| Trend::of(stratum, measure)).collect();
        let comparisons = trends.par_iter().flat_map_iter(test_every_pair).collect();

        let notes = self.notes(trials, &conditions, &trends);
        LevelResults { conditions, comparisons, trends, notes }
    }

    /// `None` for a row that has no stratum, or no level among those compared.
    #[inline]
    fn condition_of(&self, row: usize) -> Option<ConditionIndex> {
        let stratum = match &self.within {
            Some(within) => within.level_of(row)?,
            None => 0,
        };
        Some(ConditionIndex { stratum, level: self.compared.level_of(row)? })
    }

    /// One participant's scores in each condition that they have trials of, by stratum and then by level.
    fn score_conditions(&self, trials: &TrialsByParticipant<'a>, participant_code: usize) -> Vec<ConditionScores<'a>> {
        let participant = &trials.participants[participant_code];
        let mut rows_by_condition = BTreeMap::<ConditionIndex, Vec<u32>>::new();
        for &row in trials.rows_of(participant) {
            if let Some(index) = self.condition_of(row as usize) {
                rows_by_condition.entry(index).or_default().push(row);
            }
        }

        let mut conditions = Vec::with_capacity(rows_by_condition.len());
        for (index, rows) in rows_by_condition {
            let (scores, _) = Scores::with_roc(trials, participant, &rows);
            conditions.push(ConditionScores {
                participant: participant.id,
                within: self.within.as_ref().map(|within| within.levels[index.stratum].name),
                level: self.compared.levels[index.level].name,
                scores,
                participant_code,
                index,
            });
        }
        conditions
    }

    /// The strata that anyone has trials of.
    fn strata<'s>(&'s self, trials: &TrialsByParticipant, all: &'s [ConditionScores<'a>]) -> Vec<Stratum<'s, 'a>> {
        let count = self.within.as_ref().map_or(1, |within| within.levels.len());
        let mut by_stratum = vec![Vec::new(); count];
        for condition in all {
            by_stratum[condition.index.stratum].push(condition);
        }
        by_stratum.retain(|conditions| !conditions.is_empty());

        let mut strata = Vec::new();
        for conditions in by_stratum {
            strata.push(Stratum::new(&self.compared, conditions, trials.scoring, self.rating_limits));
        }
        strata
    }

    fn notes(&self, trials: &TrialsByParticipant, conditions: &[ConditionScores], trends: &[Trend]) -> Vec<String> {
        let column = &self.column;
        let mut notes = Vec::new();
        let outside = trials.all_rows().iter().filter(|&&row| self.condition_of(row as usize).is_none()).count();
        if outside > 0 {
            notes.push(format!("Trials outside the compared levels of {column}, in the totals only: {outside}."));
        }

        for &measure in &self.measures {
            let untested = untested_levels(trends, measure);
            if !untested.is_empty() {
                let label = measure.label();
                let list = untested.join(", ");
                notes.push(format!("Levels of {column} with no value of {label}, left out of its tests: {list}."));
            }
        }

        if !has_repeated_measures(conditions) {
            notes.push(format!("Nobody has two levels of {column}. To compare people, make it the table's group."));
        }
        notes
    }
}

/// The lowest and highest rating in a table, which does not say where its scale ends.
fn rating_limits(table: &TrialTable) -> [f64; 2] {
    let mut lowest = f64::INFINITY;
    let mut highest = f64::NEG_INFINITY;
    for &rating in table.rating.iter().flatten() {
        lowest = lowest.min(rating);
        highest = highest.max(rating);
    }
    [lowest, highest]
}

/// The levels that a measure's tests ran without, in any stratum in which the measure has values.
fn untested_levels<'a>(trends: &[Trend<'a>], measure: Measure) -> Vec<&'a str> {
    let mut names = Vec::new();
    for trend in trends.iter().filter(|trend| trend.measure == measure && trend.has_values()) {
        for level in &trend.levels {
            if !level.has_values() && !names.contains(&level.level) {
                names.push(level.level);
            }
        }
    }
    names
}

/// Whether anyone has two levels in one stratum. `conditions` are by participant and then by stratum.
fn has_repeated_measures(conditions: &[ConditionScores]) -> bool {
    let mut neighbours = conditions.iter().zip(conditions.iter().skip(1));
    neighbours.any(|(a, b)| a.participant_code == b.participant_code && a.index.stratum == b.index.stratum)
}
