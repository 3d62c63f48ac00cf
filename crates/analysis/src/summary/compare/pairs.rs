//! Tests each level against each other one.

use super::trend::Trend;
use crate::estimate::mean;
use crate::rank_tests::{holm, signed_rank};
use crate::summary::measure::Measure;
use rayon::prelude::*;
use serde::Serialize;

/// A signed-rank test of level `b` against level `a`.
#[derive(Debug, Serialize)]
pub struct LevelComparison<'a> {
    pub measure: Measure,
    pub within: Option<&'a str>,
    pub a: &'a str,
    pub b: &'a str,
    /// Participants with a value at both levels.
    pub pairs: usize,
    /// Those of them whose two values differ.
    pub n: usize,
    /// Wilcoxon's T.
    pub statistic: Option<f64>,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    pub exact: Option<bool>,
    /// The rank-biserial correlation; positive where `b` is higher.
    pub effect_size: Option<f64>,
    /// Of `b − a`.
    pub mean_difference: Option<f64>,
    /// Why there is no test, if there is none.
    pub undefined: Option<&'static str>,
}

/// The pairs of one trend's levels are one family for Holm's correction.
pub fn test_every_pair<'a>(trend: &Trend<'a>) -> Vec<LevelComparison<'a>> {
    let mut pairs = Vec::new();
    for a in 0..trend.levels.len() {
        for b in a + 1..trend.levels.len() {
            pairs.push((a, b));
        }
    }
    let mut family: Vec<_> = pairs.into_par_iter().map(|(a, b)| test_pair(trend, a, b)).collect();

    let p_values: Vec<_> = family.iter().map(|comparison| comparison.p).collect();
    for (comparison, corrected) in family.iter_mut().zip(holm(&p_values)) {
        comparison.p_holm = corrected;
    }
    family
}

/// `a` and `b` index the trend's levels. Leaves `p_holm` to be filled in once the whole family is tested.
fn test_pair<'a>(trend: &Trend<'a>, a: usize, b: usize) -> LevelComparison<'a> {
    let differences: Vec<f64> = trend.profiles.iter().filter_map(|profile| Some(profile[b]? - profile[a]?)).collect();
    let result = signed_rank(&differences);
    let test = result.ok();
    LevelComparison {
        measure: trend.measure,
        within: trend.within,
        a: trend.levels[a].level,
        b: trend.levels[b].level,
        pairs: differences.len(),
        n: test.map_or(0, |test| test.n),
        statistic: test.map(|test| test.statistic),
        p: test.map(|test| test.p),
        p_holm: None,
        exact: test.map(|test| test.exact),
        effect_size: test.map(|test| test.effect_size),
        mean_difference: mean(&differences),
        undefined: result.err(),
    }
}
