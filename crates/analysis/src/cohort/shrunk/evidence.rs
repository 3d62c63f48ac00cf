//! Adds up the evidence of a person's answers, one at a time.
//!
//! An error is taken as `e = m ± d/2 + λ·f + ε`, with `+` in the positive group. The person's two factors `f` are
//! independent standard normals, and `ε` is the item's own normal noise, of variance `ψ`. The evidence is then the log
//! likelihood ratio of the two groups, which is the linear discriminant `dᵀ Σ⁻¹ (e − m)` with `Σ = ΛΛᵀ + diag ψ`.
//!
//! A Kalman filter on the factors computes it without inverting `Σ`. That makes it exact for any subset of the items,
//! so a missing answer is simply passed over.

use serde::{Deserialize, Serialize};

/// What is known of one item's errors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemTerm {
    /// `m`: halfway between the two groups' mean errors.
    pub midpoint: f64,
    /// `d`: the positive group's mean error less the others'.
    pub difference: f64,
    /// `λ`: on the two common factors.
    pub loadings: [f64; 2],
    /// `ψ`: what neither the group nor the factors explain.
    #[serde(rename = "variance")]
    pub unique_variance: f64,
}

/// The state of the filter after some answers.
#[derive(Clone, Copy, Debug)]
pub struct RunningEvidence {
    /// The log likelihood ratio, which is above zero for the positive group.
    pub log_ratio: f64,
    /// The squared Mahalanobis distance between the groups on these items, `dᵀ Σ⁻¹ d`. It is also the variance of
    /// `log_ratio` within a group.
    pub separation: f64,
    /// `f̂`: the factors as the answers suggest them.
    factors: [f64; 2],
    /// `ĝ`: the same filter run on the differences `d`. So much of the groups' difference would pass for the factors.
    difference_factors: [f64; 2],
    /// `P`: the covariance of the factors, given the answers.
    covariance: [[f64; 2]; 2],
}

/// What is new in an item, given the answers so far.
struct Innovation {
    /// `P λ`: its covariance with the factors.
    factor_covariance: [f64; 2],
    /// `δ = d − λ·ĝ`.
    difference: f64,
    /// `s = ψ + λᵀ P λ`.
    variance: f64,
}

impl Innovation {
    /// `δ² / s`.
    #[inline]
    fn separation(&self) -> f64 {
        self.difference * self.difference / self.variance
    }
}

impl RunningEvidence {
    pub const BEFORE_ANY_ANSWER: RunningEvidence = RunningEvidence {
        log_ratio: 0.0,
        separation: 0.0,
        factors: [0.0; 2],
        difference_factors: [0.0; 2],
        covariance: [[1.0, 0.0], [0.0, 1.0]],
    };

    /// With one more answer, whose error is NaN if it is missing.
    ///
    /// The answer's residual is `r = e − m − λ·f̂`, and it adds `δ r / s` to the log ratio. With the Kalman gain
    /// `K = P λ / s`, the state becomes `f̂ + K r`, `ĝ + K δ` and `P − K (P λ)ᵀ`.
    #[inline]
    pub fn after(self, term: &ItemTerm, error: f32) -> RunningEvidence {
        if error.is_nan() {
            return self;
        }
        let innovation = self.innovation(term);
        let residual = f64::from(error) - term.midpoint - dot(self.factors, term.loadings);
        let gain = innovation.factor_covariance.map(|covariance| covariance / innovation.variance);
        let updated_row = |row: usize| add_scaled(self.covariance[row], gain, -innovation.factor_covariance[row]);
        RunningEvidence {
            log_ratio: self.log_ratio + innovation.difference * residual / innovation.variance,
            separation: self.separation + innovation.separation(),
            factors: add_scaled(self.factors, gain, residual),
            difference_factors: add_scaled(self.difference_factors, gain, innovation.difference),
            covariance: std::array::from_fn(updated_row),
        }
    }

    /// With one more item answered in any way, for a caller that needs only the separation.
    #[inline]
    pub fn after_any_answer(self, term: &ItemTerm) -> RunningEvidence {
        self.after(term, 0.0)
    }

    /// What an answer to this item would add to the separation.
    #[inline]
    pub fn added_separation(&self, term: &ItemTerm) -> f64 {
        self.innovation(term).separation()
    }

    #[inline]
    fn innovation(&self, term: &ItemTerm) -> Innovation {
        let factor_covariance = self.covariance.map(|row| dot(row, term.loadings));
        Innovation {
            factor_covariance,
            difference: term.difference - dot(self.difference_factors, term.loadings),
            variance: term.unique_variance + dot(factor_covariance, term.loadings),
        }
    }
}

#[inline]
fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// `base + direction × scale`.
#[inline]
fn add_scaled(base: [f64; 2], direction: [f64; 2], scale: f64) -> [f64; 2] {
    [base[0] + direction[0] * scale, base[1] + direction[1] * scale]
}

/// The evidence after each answer in turn.
pub fn after_each(terms: &[ItemTerm], errors: impl IntoIterator<Item = f32>) -> impl Iterator<Item = RunningEvidence> {
    terms.iter().zip(errors).scan(RunningEvidence::BEFORE_ANY_ANSWER, |evidence, (term, error)| {
        *evidence = evidence.after(term, error);
        Some(*evidence)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_filter_gives_the_linear_discriminant_of_the_items_answered() {
        let a = ItemTerm { midpoint: 0.3, difference: 0.2, loadings: [0.2, 0.1], unique_variance: 0.15 };
        let b = ItemTerm { midpoint: 0.4, difference: -0.1, loadings: [0.3, -0.2], unique_variance: 0.1 };
        // The covariance is [[0.2, 0.04], [0.04, 0.23]]; its inverse times the differences gives the weights.
        let weights = [0.05 / 0.0444, -0.028 / 0.0444];
        for (terms, errors) in [([a, a, b], [1.0, f32::NAN, 0.0]), ([b, a, b], [0.0, 1.0, f32::NAN])] {
            let evidence = after_each(&terms, errors).last().unwrap();
            assert!((evidence.log_ratio - dot(weights, [0.7, -0.4])).abs() < 1e-12);
            assert!((evidence.separation - dot(weights, [0.2, -0.1])).abs() < 1e-12);
        }
    }
}
