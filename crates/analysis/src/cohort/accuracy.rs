//! Accuracy over folds, with 95% intervals that count each person once however often the folds are redrawn.
//!
//! AUC is taken within each fold and then averaged. Pooling the folds' scores would compare different models, which
//! pulls AUC below chance when there is nothing to find.
//!
//! Folds are not independent, because each person is judged in one and trains the others. No estimate of the variance
//! that this adds is unbiased (Bengio and Grandvalet, 2004), so the intervals allow for [`VARIANCE_INFLATION`].

use super::calibration::PlattScaling;
use super::data::{Headcount, Split};
use super::groups::{ByGroup, Labelled};
use crate::average::mean;
use crate::estimate::{Estimate, Z_95};
use serde::{Deserialize, Serialize};

/// How many times as much a cross-validated figure is taken to vary as one from a fixed model and new people.
///
/// To first order in what is learned, the figure is `Σᵢ g(i) + Σᵢ Σⱼ h(i, j)`, where `g(i)` is how well person `i` is
/// judged by the average model, and `h(i, j)` is what training on `j` adds. The usual variance counts each
/// `Var h(i, j)` but not `Cov(h(i, j), h(j, i))`: if `j` helps to judge `i` by a chance likeness, then `i` helps to
/// judge `j`. That covariance is at most the variance (Cauchy-Schwarz), so the total at most doubles. It comes near
/// that where all that is learned is noise. Where the model hardly depends on who trained it, the intervals are up to
/// √2 times too wide.
const VARIANCE_INFLATION: f64 = 2.0;

/// The AUC of guessing.
pub const CHANCE_AUC: f64 = 0.5;
/// Enough halvings to find the end of an interval to 12 decimal places.
const BISECTION_STEPS: usize = 40;

/// What a model that had not seen a person said of them.
#[derive(Clone, Copy, Debug)]
pub struct HeldOutResult {
    pub person: usize,
    pub is_positive: bool,
    pub probability: f64,
}

impl HeldOutResult {
    /// For each of the split's held-out people, from their `evidence`.
    pub fn all(split: &Split, evidence: &[f64], calibration: &PlattScaling, prior: f64) -> Vec<HeldOutResult> {
        let mut results = Vec::with_capacity(evidence.len());
        for (&person, &evidence) in split.held_out.iter().zip(evidence) {
            let is_positive = split.train.cohort.is_positive[person];
            results.push(HeldOutResult { person, is_positive, probability: calibration.probability(evidence, prior) });
        }
        results
    }

    pub fn is_called_positive(&self, prior: f64) -> bool {
        self.probability > prior
    }
}

/// The share of pairs of a positive and another person that the scores put in that order; chance if there is no pair.
pub fn auc_of(scores: impl Iterator<Item = Labelled<f64>>) -> f64 {
    let mut by_group = ByGroup::<Vec<f64>>::default();
    for score in scores {
        by_group.side_mut(score.is_positive).push(score.value);
    }
    crate::ranks::auc(&by_group.positive, &by_group.others).unwrap_or(CHANCE_AUC)
}

/// The AUC of one fold's probabilities.
pub fn fold_auc(fold: &[HeldOutResult]) -> f64 {
    auc_of(fold.iter().map(|result| Labelled { value: result.probability, is_positive: result.is_positive }))
}

/// A cross-validated area under the ROC curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Auc {
    pub auc: f64,
    pub auc_interval: [f64; 2],
}

impl Auc {
    /// From each fold's AUC, over `repeats` draws of the folds.
    pub(super) fn of(folds: impl IntoIterator<Item = f64>, people: &Headcount, repeats: usize) -> Auc {
        let aucs: Vec<f64> = folds.into_iter().collect();
        let folds_per_repeat = aucs.len() / repeats;
        let auc = mean(aucs);
        let variance =
            |true_auc| VARIANCE_INFLATION * fixed_model_variance(true_auc, people, folds_per_repeat, repeats);
        Auc { auc, auc_interval: score_interval(auc, variance) }
    }
}

/// The variance of the mean of the folds' AUCs, if one fixed model whose AUC is `a` judged every fold.
///
/// Over all `m·n` pairs of `N` people it is `a(1 − a)(1 + (N/2 − 1)q) / (m·n)`, with `q = (1 − a)/(2 − a) + a/(1 + a)`:
/// Hanley and McNeil's (1982), in Newcombe's (2006) symmetric form. `K` folds compare only one pair in `K`. The same
/// formula for each fold shows that this adds `(K − 1)(1 − q)` in the bracket, which redrawing the folds averages away.
fn fixed_model_variance(a: f64, people: &Headcount, folds: usize, repeats: usize) -> f64 {
    let q = (1.0 - a) / (2.0 - a) + a / (1.0 + a);
    let of_all_pairs = 1.0 + (people.total as f64 / 2.0 - 1.0) * q;
    let of_splitting = (folds as f64 - 1.0) * (1.0 - q) / repeats as f64;
    a * (1.0 - a) * (of_all_pairs + of_splitting) / (people.positive * people.others) as f64
}

/// Every true AUC `a` with `|auc − a| ≤ 1.96 √variance(a)` (Newcombe, 2006). It keeps a width at an AUC of 1.
fn score_interval(auc: f64, variance: impl Fn(f64) -> f64) -> [f64; 2] {
    [0.0, 1.0].map(|limit| {
        let mut inside = auc;
        let mut outside = limit;
        for _ in 0..BISECTION_STEPS {
            let middle = (inside + outside) / 2.0;
            if (middle - auc).abs() <= Z_95 * variance(middle).sqrt() {
                inside = middle;
            } else {
                outside = middle;
            }
        }
        inside
    })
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
    /// From the results of each fold, over `repeats` draws of the folds.
    pub(super) fn of(folds: &[Vec<HeldOutResult>], people: &Headcount, repeats: usize, prior: f64) -> Accuracy {
        let results_of = |is_positive| folds.iter().flatten().filter(move |result| result.is_positive == is_positive);
        let share_right = ByGroup::from_fn(|is_positive| {
            mean(results_of(is_positive).map(|result| f64::from(result.is_called_positive(prior) == is_positive)))
        });
        let squared_error = ByGroup::from_fn(|is_positive| {
            mean(results_of(is_positive).map(|result| (result.probability - f64::from(is_positive)).powi(2)))
        });
        Accuracy {
            auc: Auc::of(folds.iter().map(|fold| fold_auc(fold)), people, repeats),
            sensitivity: share_right.positive,
            sensitivity_interval: inflated_wilson_interval(share_right.positive, people.positive),
            specificity: share_right.others,
            specificity_interval: inflated_wilson_interval(share_right.others, people.others),
            brier: prior * squared_error.positive + (1.0 - prior) * squared_error.others,
        }
    }
}

/// A share's variance is `p (1 − p) / n`, so dividing `n` by [`VARIANCE_INFLATION`] multiplies the variance by it.
fn inflated_wilson_interval(share: f64, people: usize) -> [f64; 2] {
    let effective_people = people as f64 / VARIANCE_INFLATION;
    let estimate = Estimate::share(share * effective_people, effective_people);
    estimate.map_or([0.0, 1.0], |estimate| [estimate.low, estimate.high])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimate::normal_cdf;
    use pareido_core::seed::Seed;
    use rand::seq::SliceRandom;
    use rand_distr::{Distribution, StandardNormal};

    #[test]
    fn the_variance_for_a_fixed_model_matches_simulation_however_the_folds_are_drawn() {
        let people = Headcount { total: 20, positive: 10, others: 10, groups: Default::default() };
        let mut rng = Seed(1).rng();
        for (shift, folds, repeats) in [(0.0, 1, 1), (0.0, 5, 1), (0.0, 5, 4), (1.2, 5, 1)] {
            let truth = normal_cdf(shift / 2f64.sqrt());
            let mut squared_errors = Vec::new();
            for _ in 0..4000 {
                let mut others: Vec<f64> = StandardNormal.sample_iter(&mut rng).take(10).collect();
                let positives: Vec<f64> =
                    StandardNormal.sample_iter(&mut rng).take(10).map(|z: f64| z + shift).collect();
                let mut aucs = Vec::new();
                for _ in 0..repeats {
                    others.shuffle(&mut rng);
                    for (positives, others) in positives.chunks(10 / folds).zip(others.chunks(10 / folds)) {
                        aucs.push(crate::ranks::auc(positives, others).unwrap());
                    }
                }
                squared_errors.push((mean(aucs) - truth).powi(2));
            }
            let ratio = mean(squared_errors) / fixed_model_variance(truth, &people, folds, repeats);
            assert!((0.9..1.1).contains(&ratio), "{shift}, {repeats} × {folds}: {ratio}");
        }
    }
}
