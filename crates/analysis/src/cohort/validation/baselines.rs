//! What the fitted methods must beat: counting errors, and the paper's two distances (section 4.2).

use crate::average::{RunningMean, mean};
use crate::cohort::accuracy::auc_of;
use crate::cohort::data::{Cohort, Sample, Split};
use crate::cohort::groups::ByGroup;
use crate::cohort::places::distance_evidence;

/// Hamming distance takes larger counts of faces as equal to this one.
const MAX_DISTINCT_COUNT: u8 = 4;
/// The share of noes of a person who answered none of the items.
const UNKNOWN_SHARE: f64 = 0.5;

/// The mean of one person's values over those of these items that they answered.
fn mean_over(items: &[usize], values: &[f32]) -> Option<f64> {
    let answered = items.iter().map(|&item| values[item]).filter(|value| !value.is_nan());
    RunningMean::of(answered.map(f64::from)).checked_mean()
}

/// The error rate, pointing toward whichever group erred more among the training people.
pub struct ErrorCount<'a> {
    split: &'a Split<'a>,
    /// 1 if the positive group erred more, and −1 if it erred less.
    direction: f64,
    /// Halfway between the groups. It stands in for a person who answered none of the items.
    middle_rate: f64,
}

impl<'a> ErrorCount<'a> {
    pub fn new(split: &'a Split<'a>) -> ErrorCount<'a> {
        let Sample { cohort, people, items } = &split.train;
        let rates = ByGroup::from_fn(|is_positive| {
            let members = people.iter().filter(|&&person| cohort.is_positive[person] == is_positive);
            mean(members.filter_map(|&person| mean_over(items, &cohort.plain_errors.by_person[person])))
        });
        ErrorCount {
            split,
            direction: if rates.positive < rates.others { -1.0 } else { 1.0 },
            middle_rate: (rates.positive + rates.others) / 2.0,
        }
    }

    /// Among the held-out people, on these items.
    pub fn auc(&self, items: &[usize]) -> f64 {
        let errors = &self.split.train.cohort.plain_errors.by_person;
        let rate = |person: usize| mean_over(items, &errors[person]).unwrap_or(self.middle_rate);
        let scores = self.split.held_out.iter().map(|&person| self.direction * rate(person));
        auc_of(self.split.label(scores))
    }
}

/// For each person and item, the share of the person's replicates that reported some count of faces; NaN if none
/// answered.
type SharesOfCount = Vec<Vec<f32>>;

/// How often each person reported each count of faces, which is all that the paper's two distances need.
pub struct CountShares {
    /// From a count of zero up.
    by_count: Vec<SharesOfCount>,
}

impl CountShares {
    pub fn new(cohort: &Cohort) -> CountShares {
        let answers = &cohort.answers;
        let most_faces = answers.all_answers().map(|answer| answer.faces).max().unwrap_or(0).min(MAX_DISTINCT_COUNT);
        let mut by_count = Vec::new();
        for count in 0..=most_faces {
            let mut shares = SharesOfCount::new();
            for person in &answers.people {
                shares.push(answers.mean_by_item(person, |_, answer| f32::from(answer.faces.min(most_faces) == count)));
            }
            by_count.push(shares);
        }
        CountShares { by_count }
    }

    /// For each held-out person, by the paper's `d_N`: the difference in the number of pictures with a face reported.
    ///
    /// As a share of the items answered, that is the distance between two people's shares of noes.
    pub fn detection_evidence(&self, Split { train, held_out }: &Split) -> Vec<f64> {
        let shares_of_no_face = &self.by_count[0];
        let place = |person: usize| [mean_over(&train.items, &shares_of_no_face[person]).unwrap_or(UNKNOWN_SHARE), 0.0];
        let references = train.labelled(place);
        held_out.iter().map(|&person| distance_evidence(place(person), references.iter().copied())).collect()
    }

    /// The same by the paper's `d_H`: the Hamming distance, as a share of the items answered.
    ///
    /// With shares `s` and `t` of each count, two people differ on an item with probability `1 − Σ s t`. So the mean
    /// distance to a group needs only the group's mean `t`, and no pairs. That to the others, less that to the positive
    /// group, is the mean over the items of `Σ s (t of the positive group − t of the others)`.
    pub fn hamming_evidence(&self, Split { train, held_out }: &Split) -> Vec<f64> {
        let mut evidence = vec![0.0; held_out.len()];
        for shares in &self.by_count {
            let differences = group_differences(train, shares);
            for (evidence, &person) in evidence.iter_mut().zip(held_out) {
                let products: Vec<f32> =
                    shares[person].iter().zip(&differences).map(|(share, difference)| share * difference).collect();
                *evidence += mean_over(&train.items, &products).unwrap_or(0.0);
            }
        }
        evidence
    }
}

/// For each of the cohort's items, the positive group's mean share less the others'; NaN if either has no answer.
fn group_differences(sample: &Sample, shares: &SharesOfCount) -> Vec<f32> {
    let mut means = ByGroup::from_fn(|_| vec![RunningMean::<f32>::default(); sample.cohort.items()]);
    for (&person, is_positive) in sample.people.iter().zip(sample.labels()) {
        for (mean, &share) in means.side_mut(is_positive).iter_mut().zip(&shares[person]) {
            if !share.is_nan() {
                mean.add(share);
            }
        }
    }
    means.positive.iter().zip(&means.others).map(|(positive, others)| positive.mean() - others.mean()).collect()
}
