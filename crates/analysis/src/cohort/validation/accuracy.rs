//! Accuracy over folds, with 95% intervals that count each person once however often the folds are redrawn.
//!
//! AUC is taken within each fold and then averaged. Pooling the folds' scores would compare different models, which
//! pulls AUC below chance when there is nothing to find.
//!
//! Folds are not independent, because each person is judged in one and trains the others. No estimate of the variance
//! that this adds is unbiased (Bengio and Grandvalet, 2004), so the intervals allow for [`REUSE`] instead.

use crate::cohort::calibration::Calibration;
use crate::cohort::data::{People, Split};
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
const REUSE: f64 = 2.0;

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
    /// From each fold's AUC, over `repeats` draws of the folds.
    pub(super) fn of(folds: impl IntoIterator<Item = f64>, people: &People, repeats: usize) -> Auc {
        let aucs: Vec<f64> = folds.into_iter().collect();
        let folds_per_repeat = aucs.len() / repeats;
        let auc = mean(aucs);
        let variance = |true_auc| REUSE * fixed_model_variance(true_auc, people, folds_per_repeat, repeats);
        Auc { auc, auc_interval: score_interval(auc, variance) }
    }
}

/// The variance of the mean of the folds' AUCs, if one fixed model whose AUC is `a` judged every fold.
///
/// Over all `m·n` pairs of `N` people it is `a(1 − a)(1 + (N/2 − 1)q) / (m·n)`, with `q = (1 − a)/(2 − a) + a/(1 + a)`:
/// Hanley and McNeil's (1982), in Newcombe's (2006) symmetric form. `K` folds compare only one pair in `K`. The same
/// formula for each fold shows that this adds `(K − 1)(1 − q)` in the bracket, which redrawing the folds averages away.
fn fixed_model_variance(a: f64, people: &People, folds: usize, repeats: usize) -> f64 {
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
        for _ in 0..40 {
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
    pub(in crate::cohort) fn of(folds: &[Vec<Judged>], people: &People, repeats: usize, prior: f64) -> Accuracy {
        let group = |positive: bool| folds.iter().flatten().filter(move |one| one.positive == positive);
        let right = |positive| mean(group(positive).map(|one| f64::from((one.probability > prior) == positive)));
        let squared_error = |positive| mean(group(positive).map(|one| (one.probability - f64::from(positive)).powi(2)));
        let wilson = |rate: f64, people: usize| {
            // A share's variance is p(1 − p) / n, so dividing n multiplies it.
            let effective = people as f64 / REUSE;
            Estimate::share(rate * effective, effective).map_or([0.0, 1.0], |share| [share.low, share.high])
        };
        let aucs = folds.iter().map(|fold| fold_auc(fold.iter().map(|one| (one.probability, one.positive))));
        Accuracy {
            auc: Auc::of(aucs, people, repeats),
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
    use rand::seq::SliceRandom;
    use rand_distr::{Distribution, StandardNormal};

    #[test]
    fn the_variance_for_a_fixed_model_matches_simulation_however_the_folds_are_drawn() {
        let people = People { total: 20, positive: 10, others: 10, groups: Default::default() };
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
