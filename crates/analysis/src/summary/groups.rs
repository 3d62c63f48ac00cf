//! Compares groups of participants.

use super::measure::Measure;
use super::participants::ParticipantScores;
use crate::estimate::{mean, mean_interval, median};
use crate::rank_tests::{holm, mann_whitney};
use serde::Serialize;
use std::collections::BTreeMap;

const MEASURES: [Measure; 6] =
    [Measure::HitRate, Measure::FalseAlarmRate, Measure::DPrime, Measure::Criterion, Measure::Auc, Measure::Time];
const MAX_GROUPS: usize = 20;

/// One measure in one group. Participants with no group form one whose name is empty.
#[derive(Debug, Serialize)]
pub struct GroupSummary<'a> {
    pub group: &'a str,
    pub measure: Measure,
    pub n: usize,
    pub mean: Option<f64>,
    /// Student's 95% interval of the mean.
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
    /// Why there is no test, if there is none.
    pub undefined: Option<&'static str>,
}

#[derive(Default)]
pub struct GroupResults<'a> {
    pub summaries: Vec<GroupSummary<'a>>,
    pub comparisons: Vec<GroupComparison<'a>>,
    pub notes: Vec<String>,
}

/// The values of one measure in one group.
struct GroupSample<'a> {
    group: &'a str,
    values: Vec<f64>,
}

pub fn compare_groups<'a>(participants: &[ParticipantScores<'a>]) -> GroupResults<'a> {
    let mut results = GroupResults::default();
    let mut members_by_group = BTreeMap::<&str, Vec<&ParticipantScores>>::new();
    for participant in participants {
        members_by_group.entry(participant.group).or_default().push(participant);
    }
    if members_by_group.len() > MAX_GROUPS {
        results.notes.push(format!("There are more than {MAX_GROUPS} groups, so they were not compared."));
        return results;
    }

    for measure in MEASURES {
        if participants.iter().all(|participant| participant.scores.get(measure).is_err()) {
            continue;
        }
        let mut samples = Vec::new();
        for (&group, members) in &members_by_group {
            let mut values: Vec<f64> = members.iter().filter_map(|member| member.scores.get(measure).ok()).collect();
            results.summaries.push(GroupSummary::of(group, measure, &mut values));
            // Those with no group are described, but not tested.
            if !group.is_empty() {
                samples.push(GroupSample { group, values });
            }
        }
        results.comparisons.extend(test_every_pair(measure, &samples));
    }
    results
}

impl<'a> GroupSummary<'a> {
    /// It reorders `values`.
    fn of(group: &'a str, measure: Measure, values: &mut [f64]) -> GroupSummary<'a> {
        GroupSummary {
            group,
            measure,
            n: values.len(),
            mean: mean(values),
            interval: mean_interval(values, measure.limits()),
            median: median(values),
        }
    }
}

fn test_every_pair<'a>(measure: Measure, samples: &[GroupSample<'a>]) -> Vec<GroupComparison<'a>> {
    let mut family = Vec::new();
    for (index, a) in samples.iter().enumerate() {
        for b in &samples[index + 1..] {
            family.push(test_pair(measure, a, b));
        }
    }

    let p_values: Vec<_> = family.iter().map(|comparison| comparison.p).collect();
    for (comparison, corrected) in family.iter_mut().zip(holm(&p_values)) {
        comparison.p_holm = corrected;
    }
    family
}

/// Leaves `p_holm` to be filled in once the whole family is tested.
fn test_pair<'a>(measure: Measure, a: &GroupSample<'a>, b: &GroupSample<'a>) -> GroupComparison<'a> {
    let result = mann_whitney(&a.values, &b.values);
    let test = result.ok();
    GroupComparison {
        measure,
        a: a.group,
        b: b.group,
        n_a: a.values.len(),
        n_b: b.values.len(),
        statistic: test.map(|test| test.statistic),
        p: test.map(|test| test.p),
        p_holm: None,
        exact: test.map(|test| test.exact),
        auc: test.map(|test| test.auc),
        undefined: result.err(),
    }
}
