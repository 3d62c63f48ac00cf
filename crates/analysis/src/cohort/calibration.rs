//! From a method's evidence to a probability, learned on people whom the method had not seen (Platt, 1999).
//!
//! It is a logistic regression: the log likelihood ratio is `intercept + slope × evidence`.

use super::groups::{ByGroup, Labelled};
use serde::{Deserialize, Serialize};

/// Evidence that failed on unseen people still ranks them, but moves no probability.
const MIN_SLOPE: f64 = 0.001;
/// Of normal priors about an intercept of 0 and a slope of 1, which hold when there are few people.
const INTERCEPT_PRECISION: f64 = 1.0;
const SLOPE_PRECISION: f64 = 0.25;
const NEWTON_STEPS: usize = 30;
/// It keeps the bound on the curvature from being 0 / 0.
const MIN_LOG_ODDS: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlattScaling {
    pub intercept: f64,
    pub slope: f64,
    /// So many people cannot support a likelihood ratio far beyond their number.
    pub people: usize,
}

impl PlattScaling {
    /// From the evidence of held-out people, who may each appear several times. `sizes` counts each of them once.
    pub fn fit(held_out: &[Labelled<f64>], sizes: ByGroup<usize>) -> PlattScaling {
        let people = sizes.others + sizes.positive;
        let n = people as f64;
        // Both sides weigh the same, so that the result is a likelihood ratio, and together they weigh as `n` cases.
        let weights = sizes.map(|size| n.powi(2) / (2.0 * size as f64 * held_out.len() as f64));
        // Targets just short of 0 and 1 keep the slope finite where the evidence parts the groups perfectly.
        let targets = ByGroup { others: 1.0 / (n + 2.0), positive: 1.0 - 1.0 / (n + 2.0) };

        let mut scaling = PlattScaling { intercept: 0.0, slope: MIN_SLOPE, people };
        for _ in 0..NEWTON_STEPS {
            let mut derivatives = PosteriorDerivatives::of_prior(&scaling);
            for &Labelled { value: evidence, is_positive } in held_out {
                let weight = *weights.side(is_positive);
                let target = *targets.side(is_positive);
                derivatives.add_case(evidence, scaling.log_ratio(evidence), weight, target);
            }
            scaling.take_newton_step(&derivatives);
        }
        scaling
    }

    /// Solves `curvature × step = gradient`: first for the slope, which may not fall below its floor, and then for the
    /// intercept, given that step.
    fn take_newton_step(&mut self, at: &PosteriorDerivatives) {
        let determinant = at.intercept_curvature * at.slope_curvature - at.mixed_curvature * at.mixed_curvature;
        let free_step = (at.intercept_curvature * at.by_slope - at.mixed_curvature * at.by_intercept) / determinant;
        let slope_step = free_step.max(MIN_SLOPE - self.slope);
        self.intercept += (at.by_intercept - at.mixed_curvature * slope_step) / at.intercept_curvature;
        self.slope += slope_step;
    }

    fn log_ratio(&self, evidence: f64) -> f64 {
        self.intercept + self.slope * evidence
    }

    /// The evidence at which a person resembles both groups equally.
    pub fn boundary(&self) -> f64 {
        -self.intercept / self.slope
    }

    /// Of the positive group, where a share `prior` of those tested belong to it.
    ///
    /// The log likelihood ratio `r` is first capped at `c = ln(2 × people)`, as `r / (1 + (r/c)⁴)^¼`. That levels off
    /// slowly enough that strong results keep their order.
    pub fn probability(&self, evidence: f64, prior: f64) -> f64 {
        let log_ratio = self.log_ratio(evidence);
        let cap = (2.0 * self.people as f64).ln();
        let capped = log_ratio / (1.0 + (log_ratio / cap).powi(4)).powf(0.25);
        let prior_log_odds = (prior / (1.0 - prior)).ln();
        logistic(capped + prior_log_odds)
    }
}

/// The gradient of the log posterior, and a bound on its curvature (the negative Hessian).
struct PosteriorDerivatives {
    by_intercept: f64,
    by_slope: f64,
    intercept_curvature: f64,
    mixed_curvature: f64,
    slope_curvature: f64,
}

impl PosteriorDerivatives {
    /// A normal prior's gradient is `precision × (mean − value)`, and its curvature is its precision.
    fn of_prior(at: &PlattScaling) -> PosteriorDerivatives {
        PosteriorDerivatives {
            by_intercept: -INTERCEPT_PRECISION * at.intercept,
            by_slope: SLOPE_PRECISION * (1.0 - at.slope),
            intercept_curvature: INTERCEPT_PRECISION,
            mixed_curvature: 0.0,
            slope_curvature: SLOPE_PRECISION,
        }
    }

    /// By its log odds `η`, a case's gradient is `weight × (target − logistic(η))`. For its curvature this takes
    /// Jaakkola and Jordan's bound, `weight × tanh(η/2) / 2η`, with which no step overshoots.
    #[inline]
    fn add_case(&mut self, evidence: f64, log_odds: f64, weight: f64, target: f64) {
        let residual = weight * (target - logistic(log_odds));
        self.by_intercept += residual;
        self.by_slope += residual * evidence;

        let size = log_odds.abs().max(MIN_LOG_ODDS);
        let curvature = weight * (size / 2.0).tanh() / (2.0 * size);
        self.intercept_curvature += curvature;
        self.mixed_curvature += curvature * evidence;
        self.slope_curvature += curvature * evidence * evidence;
    }
}

fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand_distr::{Distribution, StandardNormal};

    #[test]
    fn it_recovers_the_likelihood_ratio_of_two_normal_groups_of_unequal_size() {
        // With means 0 and 2 and unit variance, the log likelihood ratio is 2x - 2.
        let mut rng = Seed(1).rng();
        let mut cases = Vec::new();
        for person in 0..20_000 {
            let is_positive = person % 4 == 0;
            let noise: f64 = StandardNormal.sample(&mut rng);
            cases.push(Labelled { value: noise + 2.0 * f64::from(is_positive), is_positive });
        }
        let scaling = PlattScaling::fit(&cases, ByGroup { others: 15_000, positive: 5_000 });
        assert!((scaling.slope - 2.0).abs() < 0.1, "{scaling:?}");
        assert!((scaling.boundary() - 1.0).abs() < 0.05, "{scaling:?}");
        assert!((scaling.probability(scaling.boundary(), 0.2) - 0.2).abs() < 1e-12);
    }
}
