//! One measure across all the levels of a stratum: its means, and whether it rises.

use super::stratum::{Profile, Stratum};
use crate::correlation::{Correlation, pearson};
use crate::estimate::{Defined, mean, mean_interval, or_reason};
use crate::ranks::round_for_ties;
use crate::summary::measure::Measure;
use crate::trend_tests::{FriedmanTest, PageTest, friedman, page};
use serde::Serialize;

const NOT_NUMBERS: &str = "the levels are not numbers";
const UNORDERED: &str = "the levels are not numbers, and their order was not given";

#[derive(Debug, Serialize)]
pub struct LevelMean<'a> {
    pub level: &'a str,
    /// Participants with a value at this level.
    pub n: usize,
    pub mean: Option<f64>,
    /// Student's 95% interval of the mean.
    pub interval: Option<[f64; 2]>,
}

impl LevelMean<'_> {
    /// A level at which nobody has a value, such as hits at power 0, is not tested. It would leave nobody with a
    /// complete profile.
    pub fn has_values(&self) -> bool {
        self.n > 0
    }
}

#[derive(Debug, Serialize)]
pub struct Trend<'a> {
    pub measure: Measure,
    pub within: Option<&'a str>,
    pub levels: Vec<LevelMean<'a>>,
    /// Participants with a value at every tested level. The tests and `rising` are of them.
    pub n: usize,
    /// Those whose value is higher at each tested level than at the one before; `None` where the levels have no order.
    pub rising: Option<usize>,
    #[serde(serialize_with = "or_reason")]
    pub friedman: Defined<FriedmanTest>,
    #[serde(serialize_with = "or_reason")]
    pub page: Defined<PageTest>,
    /// Of the means with the levels' own values.
    #[serde(serialize_with = "or_reason")]
    pub correlation_with_level: Defined<Correlation>,
    /// Of the means with the mean number of hits.
    #[serde(serialize_with = "or_reason")]
    pub correlation_with_hits: Defined<Correlation>,
    /// Each participant's values at all of `levels`.
    #[serde(skip)]
    pub profiles: Vec<Profile>,
}

impl<'a> Trend<'a> {
    pub(super) fn of(stratum: &Stratum<'_, 'a>, measure: Measure) -> Trend<'a> {
        let levels = stratum.levels();
        let profiles = stratum.profiles(measure);
        let mut means = Vec::new();
        for (position, level) in levels.iter().enumerate() {
            let values = values_at(&profiles, position);
            let interval = mean_interval(&values, stratum.limits(measure, position));
            means.push(LevelMean { level: level.name, n: values.len(), mean: mean(&values), interval });
        }

        let tested: Vec<usize> = (0..levels.len()).filter(|&position| means[position].has_values()).collect();
        let is_numeric = tested.iter().all(|&position| levels[position].value.is_some());
        let is_ordered = stratum.is_ordered() || is_numeric;
        let complete: Vec<Vec<f64>> = profiles.iter().filter_map(|profile| tested_values(profile, &means)).collect();
        let rising = complete.iter().filter(|values| rises(values)).count();

        let level_values = levels.iter().map(|level| level.value);
        let hit_profiles = stratum.profiles(Measure::Hits);
        let mean_hits = (0..levels.len()).map(|position| mean(&values_at(&hit_profiles, position)));
        Trend {
            measure,
            within: stratum.name(),
            n: complete.len(),
            rising: (is_ordered && tested.len() > 1).then_some(rising),
            friedman: friedman(&complete),
            page: if is_ordered { page(&complete) } else { Err(UNORDERED) },
            correlation_with_level: if is_numeric { correlate(level_values, &means) } else { Err(NOT_NUMBERS) },
            correlation_with_hits: correlate(mean_hits, &means),
            levels: means,
            profiles,
        }
    }

    /// Whether anyone has a value at any level.
    pub fn has_values(&self) -> bool {
        self.levels.iter().any(LevelMean::has_values)
    }

    /// Whether one of `profiles` counts among the `rising`.
    pub fn counts_as_rising(&self, profile: &Profile) -> bool {
        self.rising.is_some() && tested_values(profile, &self.levels).is_some_and(|values| rises(&values))
    }
}

/// Of those who have a value at that level.
fn values_at(profiles: &[Profile], position: usize) -> Vec<f64> {
    profiles.iter().filter_map(|profile| profile[position]).collect()
}

/// A participant's values at the tested levels. `None` if they lack one, or if no level is tested.
fn tested_values(profile: &Profile, levels: &[LevelMean]) -> Option<Vec<f64>> {
    let mut values = Vec::with_capacity(levels.len());
    for (&value, level) in profile.iter().zip(levels) {
        if level.has_values() {
            values.push(value?);
        }
    }
    (!values.is_empty()).then_some(values)
}

/// Whether each value is higher than the one before.
fn rises(values: &[f64]) -> bool {
    values.is_sorted_by(|before, after| round_for_ties(after - before) > 0.0)
}

/// Pearson's r between another number for each level and the levels' means, over the levels that have both.
fn correlate(others: impl Iterator<Item = Option<f64>>, means: &[LevelMean]) -> Defined<Correlation> {
    let pairs: Vec<(f64, f64)> = others.zip(means).filter_map(|(other, level)| other.zip(level.mean)).collect();
    pearson(&pairs)
}
