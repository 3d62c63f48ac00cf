//! Compares groups of people.

use super::{Measure, Participant};
use crate::estimate::{Estimate, mean, quantile};
use crate::rank_tests::{holm, mann_whitney};
use serde::Serialize;
use std::collections::BTreeMap;

const MEASURES: [Measure; 6] =
    [Measure::HitRate, Measure::FalseAlarmRate, Measure::DPrime, Measure::Criterion, Measure::Auc, Measure::Time];
const MAX_GROUPS: usize = 20;

/// One measure in one group. People with no group form one whose name is empty.
#[derive(Debug, Serialize)]
pub struct Group<'a> {
    pub group: &'a str,
    pub measure: Measure,
    pub n: usize,
    pub mean: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub median: Option<f64>,
}

/// A Mann-Whitney test, with Holm's correction among the pairs of groups of one measure.
#[derive(Debug, Serialize)]
pub struct GroupComparison<'a> {
    pub measure: Measure,
    pub a: &'a str,
    pub b: &'a str,
    pub n_a: usize,
    pub n_b: usize,
    /// U of group `a`.
    pub statistic: Option<f64>,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    pub exact: Option<bool>,
    /// The chance that someone in `a` scores above someone in `b`.
    pub auc: Option<f64>,
    pub undefined: Option<&'static str>,
}

pub fn compare<'a>(people: &[Participant<'a>], notes: &mut Vec<String>) -> (Vec<Group<'a>>, Vec<GroupComparison<'a>>) {
    let (mut groups, mut comparisons) = (Vec::new(), Vec::new());
    let mut members = BTreeMap::<&str, Vec<&Participant>>::new();
    people.iter().for_each(|person| members.entry(person.group).or_default().push(person));
    if members.len() > MAX_GROUPS {
        notes.push(format!("There are more than {MAX_GROUPS} groups, so they were not compared."));
        return (groups, comparisons);
    }
    for measure in MEASURES.into_iter().filter(|&measure| people.iter().any(|one| one.scores.get(measure).is_ok())) {
        let mut samples = Vec::new();
        for (&group, people) in &members {
            let mut values: Vec<f64> = people.iter().filter_map(|person| person.scores.get(measure).ok()).collect();
            let mean = mean(&values);
            let interval = mean_interval(&values, limits(measure));
            groups.push(Group { group, measure, n: values.len(), mean, interval, median: quantile(&mut values, 0.5) });
            samples.extend((!group.is_empty()).then_some((group, values)));
        }
        comparisons.extend(test_pairs(measure, &samples));
    }
    (groups, comparisons)
}

/// The least and the most that a measure can be in any table.
pub fn limits(measure: Measure) -> [f64; 2] {
    match measure {
        Measure::HitRate | Measure::DetectionRate | Measure::FalseAlarmRate | Measure::Auc => [0.0, 1.0],
        Measure::Hits | Measure::FalseAlarms | Measure::FalseFaces | Measure::Time => [0.0, f64::INFINITY],
        Measure::Intensity => [1.0, 99.0],
        Measure::DPrime | Measure::Criterion | Measure::Rating => [f64::NEG_INFINITY, f64::INFINITY],
    }
}

/// Student's interval of the mean, cut at `limits`. `None` for fewer than two values.
pub fn mean_interval(values: &[f64], limits: [f64; 2]) -> Option<[f64; 2]> {
    let mean = Estimate::mean(values)?.clipped(limits);
    Some([mean.low, mean.high])
}

fn test_pairs<'a>(measure: Measure, samples: &[(&'a str, Vec<f64>)]) -> Vec<GroupComparison<'a>> {
    let mut family = Vec::new();
    for (index, (a, first)) in samples.iter().enumerate() {
        for (b, second) in &samples[index + 1..] {
            let result = mann_whitney(first, second);
            let test = result.ok();
            family.push(GroupComparison {
                measure,
                a,
                b,
                n_a: first.len(),
                n_b: second.len(),
                statistic: test.map(|test| test.statistic),
                p: test.map(|test| test.p),
                p_holm: None,
                exact: test.map(|test| test.exact),
                auc: test.map(|test| test.auc),
                undefined: result.err(),
            });
        }
    }
    let corrected = holm(&family.iter().map(|comparison| comparison.p).collect::<Vec<_>>());
    family.iter_mut().zip(corrected).for_each(|(comparison, p)| comparison.p_holm = p);
    family
}
