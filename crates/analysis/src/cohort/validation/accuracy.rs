//! Accuracy over folds, with 95% intervals that count each person once however often the folds are redrawn.
//!
//! AUC is taken within each fold and then averaged. Pooling the folds' scores would compare different models, which
//! pulls AUC below chance when there is nothing to find.

use crate::cohort::calibration::Calibration;
use crate::cohort::data::{People, Split};
use crate::estimate::{Estimate, Z_95};
use serde::{Deserialize, Serialize};

/// One held-out person's result.
#[derive(Clone, Copy, Debug)]
pub struct Judged {
    pub person: usize,
    pub positive: bool,
    pub probability: f64,
}

impl Judged {
    pub fn all(split: &Split, evidence: &[f64], calibration: &Calibration, prior: f64) -> Vec<Judged> {
        let judged = |(&person, &evidence)| Judged {
            person,
            positive: split.train.cohort.is_positive[person],
            probability: calibration.probability(evidence, prior),
        };
        split.held_out.iter().zip(evidence).map(judged).collect()
    }
}

/// The AUC of one fold's `(score, is positive)`.
pub fn fold_auc(scores: impl Iterator<Item = (f64, bool)>) -> f64 {
    let mut groups = [Vec::new(), Vec::new()];
    scores.for_each(|(score, positive)| groups[usize::from(positive)].push(score));
    crate::ranks::auc(&groups[1], &groups[0]).unwrap_or(0.5)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Auc {
    pub auc: f64,
    pub auc_interval: [f64; 2],
}

impl Auc {
    /// Newcombe's (2006) score interval on Hanley and McNeil's variance, which keeps a width at an AUC of 1.
    pub(super) fn of(folds: impl IntoIterator<Item = f64>, people: &People) -> Auc {
        let (auc, shared) = (mean(folds), people.total as f64 / 2.0 - 1.0);
        let pairs = (people.positive * people.others) as f64;
        let variance = |a: f64| a * (1.0 - a) * (1.0 + shared * ((1.0 - a) / (2.0 - a) + a / (1.0 + a))) / pairs;
        let halve = |(inside, outside): (f64, f64), _| {
            let middle = (inside + outside) / 2.0;
            if (middle - auc).abs() <= Z_95 * variance(middle).sqrt() { (middle, outside) } else { (inside, middle) }
        };
        Auc { auc, auc_interval: [0.0, 1.0].map(|end| (0..40).fold((auc, end), halve).0) }
    }
}

/// A person counts as placed in the positive group when their probability is above the prior.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    #[serde(flatten)]
    pub auc: Auc,
    pub sensitivity: f64,
    pub sensitivity_interval: [f64; 2],
    pub specificity: f64,
    pub specificity_interval: [f64; 2],
    /// The mean squared error of the probabilities, with the groups mixed as the prior says.
    pub brier: f64,
}

impl Accuracy {
    pub(in crate::cohort) fn of(folds: &[Vec<Judged>], people: &People, prior: f64) -> Accuracy {
        let group = |positive: bool| folds.iter().flatten().filter(move |one| one.positive == positive);
        let right = |positive| mean(group(positive).map(|one| f64::from((one.probability > prior) == positive)));
        let squared_error = |positive| mean(group(positive).map(|one| (one.probability - f64::from(positive)).powi(2)));
        let wilson = |rate: f64, people: usize| {
            Estimate::share(rate * people as f64, people as f64).map_or([0.0, 1.0], |share| [share.low, share.high])
        };
        let aucs = folds.iter().map(|fold| fold_auc(fold.iter().map(|one| (one.probability, one.positive))));
        Accuracy {
            auc: Auc::of(aucs, people),
            sensitivity: right(true),
            sensitivity_interval: wilson(right(true), people.positive),
            specificity: right(false),
            specificity_interval: wilson(right(false), people.others),
            brier: prior * squared_error(true) + (1.0 - prior) * squared_error(false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimate::normal_cdf;
    use pareido_core::seed::Seed;
    use rand_distr::{Distribution, StandardNormal};

    #[test]
    fn the_interval_holds_the_true_auc_95_times_in_100() {
        let people = People { total: 60, positive: 20, others: 40, groups: Default::default() };
        let (mut noise, truth) = (StandardNormal.sample_iter(Seed(1).rng()), normal_cdf(1.2 / 2f64.sqrt()));
        let held = mean((0..2000).map(|_| {
            let scores = (0..60).zip(&mut noise).map(|(i, z): (_, f64)| (z + 1.2 * f64::from(i < 20), i < 20));
            let [low, high] = Auc::of([fold_auc(scores)], &people).auc_interval;
            f64::from((low..high).contains(&truth))
        }));
        assert!((0.93..0.98).contains(&held), "{held}");
    }
}
