//! From a method's evidence to a probability, learned on people whom the method had not seen (Platt, 1999).

use serde::{Deserialize, Serialize};

/// Evidence that failed on unseen people still ranks them, but moves no probability.
const MIN_SLOPE: f64 = 0.001;
/// Normal priors about an intercept of 0 and a slope of 1, which hold when there are few people.
const PRIOR_PRECISION: [f64; 2] = [1.0, 0.25];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub intercept: f64,
    pub slope: f64,
    /// So many people cannot support a likelihood ratio far beyond their number.
    pub people: usize,
}

fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl Calibration {
    /// From the `(evidence, is positive)` of held-out people, who may each appear several times.
    pub fn fit(held_out: &[(f64, bool)], others: usize, positive: usize) -> Calibration {
        let (sizes, people) = ([others as f64, positive as f64], others + positive);
        // Both groups weigh the same, so that the result is a likelihood ratio, and all together as the people they are.
        let weights = sizes.map(|size| (people as f64).powi(2) / (2.0 * size * held_out.len() as f64));
        let targets = [1.0 / (people as f64 + 2.0), 1.0 - 1.0 / (people as f64 + 2.0)];
        let cases = || {
            held_out.iter().map(|&(x, positive)| (x, weights[usize::from(positive)], targets[usize::from(positive)]))
        };
        let (mut intercept, mut slope) = (0.0, MIN_SLOPE);
        for _ in 0..30 {
            let [mut aa, mut bb] = PRIOR_PRECISION;
            let (mut ab, mut to_a, mut to_b) = (0.0, -aa * intercept, bb * (1.0 - slope));
            for (x, weight, target) in cases() {
                let log_odds: f64 = intercept + slope * x;
                // Jaakkola and Jordan's bound on the curvature, with which no step overshoots.
                let curvature = weight * (log_odds.abs().max(1e-6) / 2.0).tanh() / (2.0 * log_odds.abs().max(1e-6));
                let miss = weight * (target - logistic(log_odds));
                (aa, ab, bb) = (aa + curvature, ab + curvature * x, bb + curvature * x * x);
                (to_a, to_b) = (to_a + miss, to_b + miss * x);
            }
            let step = ((aa * to_b - ab * to_a) / (aa * bb - ab * ab)).max(MIN_SLOPE - slope);
            (intercept, slope) = (intercept + (to_a - ab * step) / aa, slope + step);
        }
        Calibration { intercept, slope, people }
    }

    /// The evidence at which a person resembles both groups equally.
    pub fn boundary(&self) -> f64 {
        -self.intercept / self.slope
    }

    /// Of the positive group, where a share `prior` of those tested belong to it.
    pub fn probability(&self, evidence: f64, prior: f64) -> f64 {
        let log_ratio = self.intercept + self.slope * evidence;
        // It levels off slowly enough that strong results keep their order.
        let bounded = log_ratio / (1.0 + (log_ratio / (2.0 * self.people as f64).ln()).powi(4)).powf(0.25);
        logistic(bounded + (prior / (1.0 - prior)).ln())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand_distr::{Distribution, StandardNormal};

    #[test]
    fn it_recovers_the_likelihood_ratio_of_two_normal_groups_of_unequal_size() {
        // With means 0 and 2 and unit variance, the log likelihood ratio is 2x - 2.
        let noise = StandardNormal.sample_iter(Seed(1).rng()).take(20_000).enumerate();
        let cases: Vec<_> = noise.map(|(i, x): (_, f64)| (x + 2.0 * f64::from(i % 4 == 0), i % 4 == 0)).collect();
        let calibration = Calibration::fit(&cases, 15_000, 5_000);
        assert!(
            (calibration.slope - 2.0).abs() < 0.1 && (calibration.boundary() - 1.0).abs() < 0.05,
            "{calibration:?}"
        );
        assert!((calibration.probability(calibration.boundary(), 0.2) - 0.2).abs() < 1e-12);
    }
}
