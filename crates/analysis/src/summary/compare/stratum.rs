//! The scores of one stratum, as a table of participants by levels.

use crate::detection::Scoring;
use crate::summary::factor::{Factor, FactorLevel};
use crate::summary::measure::Measure;
use crate::summary::scores::Scores;
use serde::Serialize;

/// One participant at one level of one stratum.
#[derive(Debug, Serialize)]
pub struct ConditionScores<'a> {
    pub participant: &'a str,
    pub within: Option<&'a str>,
    pub level: &'a str,
    #[serde(flatten)]
    pub scores: Scores,
    #[serde(skip)]
    pub(super) participant_code: usize,
    #[serde(skip)]
    pub(super) index: ConditionIndex,
}

/// Indices into the levels of the `within` column and of the compared one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ConditionIndex {
    pub stratum: usize,
    pub level: usize,
}

/// One participant's values of a measure, level by level.
pub type Profile = Vec<Option<f64>>;

/// Its levels are those that someone in it has trials of. A `position` is an index into them, and into a [`Profile`].
pub(super) struct Stratum<'s, 'a> {
    factor: &'s Factor<'a>,
    /// For each position, its index among the factor's levels.
    level_indices: Vec<usize>,
    /// Participant by participant.
    conditions: Vec<&'s ConditionScores<'a>>,
    scoring: Scoring,
    rating_limits: [f64; 2],
}

impl<'s, 'a> Stratum<'s, 'a> {
    /// There is at least one of `conditions`.
    pub fn new(
        factor: &'s Factor<'a>,
        conditions: Vec<&'s ConditionScores<'a>>,
        scoring: Scoring,
        rating_limits: [f64; 2],
    ) -> Stratum<'s, 'a> {
        let is_used = |level: &usize| conditions.iter().any(|condition| condition.index.level == *level);
        let level_indices = (0..factor.levels.len()).filter(is_used).collect();
        Stratum { factor, level_indices, conditions, scoring, rating_limits }
    }

    /// Its value of the `within` column.
    pub fn name(&self) -> Option<&'a str> {
        self.conditions[0].within
    }

    pub fn levels(&self) -> Vec<FactorLevel<'a>> {
        self.level_indices.iter().map(|&index| self.factor.levels[index]).collect()
    }

    pub fn is_ordered(&self) -> bool {
        self.factor.is_ordered
    }

    /// One for each participant.
    pub fn profiles(&self, measure: Measure) -> Vec<Profile> {
        let mut profiles = Vec::new();
        for own_conditions in self.conditions.chunk_by(|a, b| a.participant_code == b.participant_code) {
            let mut profile = Profile::with_capacity(self.level_indices.len());
            for &level in &self.level_indices {
                let condition = own_conditions.iter().find(|condition| condition.index.level == level);
                profile.push(condition.and_then(|condition| condition.scores.get(measure).ok()));
            }
            profiles.push(profile);
        }
        profiles
    }

    /// The least and the most that a measure can be at one level.
    pub fn limits(&self, measure: Measure, position: usize) -> [f64; 2] {
        let level = self.level_indices[position];
        let at_level = self.conditions.iter().filter(|condition| condition.index.level == level);
        let counts = at_level.map(|condition| &condition.scores.counts);
        match measure {
            Measure::Hits => [0.0, counts.map(|counts| counts.most_hits(self.scoring)).fold(0.0, f64::max)],
            Measure::FalseAlarms => {
                [0.0, counts.map(|counts| counts.most_false_alarms(self.scoring)).fold(0.0, f64::max)]
            }
            Measure::Rating => self.rating_limits,
            _ => measure.limits(),
        }
    }
}
