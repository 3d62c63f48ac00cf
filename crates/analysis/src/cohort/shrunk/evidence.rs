//! Adds up the evidence of a person's answers one at a time, and orders items by how much they add.
//!
//! Within a group, errors are taken as Gaussian with two common factors. The evidence is then the log likelihood ratio
//! of the two groups: a linear discriminant, computed by a Kalman filter on the factors. That makes it exact for any
//! subset of the items, so a missing answer is simply passed over.

use pareido_core::manifest::Truth;
use serde::{Deserialize, Serialize};

/// From the third item on, at least one in this many holds a face, as in the clinical test, and as many hold none.
const ONE_IN: usize = 5;

/// What is known of one item's errors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    /// Halfway between the two groups' mean errors.
    pub midpoint: f64,
    /// The positive group's mean error less the others'.
    pub difference: f64,
    /// On the two common factors.
    pub loadings: [f64; 2],
    /// What neither the group nor the factors explain.
    pub variance: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// Positive for the positive group.
    pub log_ratio: f64,
    /// The squared distance between the groups on the answers so far, which is also the variance of `log_ratio`.
    pub separation: f64,
    /// The factors as the answers so far suggest them.
    factors: [f64; 2],
    /// How much of the groups' difference so far would pass for the factors.
    confounded: [f64; 2],
    uncertainty: [[f64; 2]; 2],
}

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

impl Evidence {
    pub const NONE: Evidence = Evidence {
        log_ratio: 0.0,
        separation: 0.0,
        factors: [0.0; 2],
        confounded: [0.0; 2],
        uncertainty: [[1.0, 0.0], [0.0, 1.0]],
    };

    /// With one more answer, whose error is NaN if it is missing.
    #[inline]
    pub fn after(self, term: &Term, error: f32) -> Evidence {
        if error.is_nan() {
            return self;
        }
        let (reach, difference, variance) = self.foresee(term);
        let surprise = f64::from(error) - term.midpoint - dot(self.factors, term.loadings);
        let gain = reach.map(|reach| reach / variance);
        let moved = |from: [f64; 2], by: f64| [from[0] + gain[0] * by, from[1] + gain[1] * by];
        Evidence {
            log_ratio: self.log_ratio + difference * surprise / variance,
            separation: self.separation + difference * difference / variance,
            factors: moved(self.factors, surprise),
            confounded: moved(self.confounded, difference),
            uncertainty: [0, 1].map(|row| moved(self.uncertainty[row], -reach[row])),
        }
    }

    /// An item's covariance with the factors, the part of its difference that is new, and its remaining variance.
    fn foresee(&self, term: &Term) -> ([f64; 2], f64, f64) {
        let reach = self.uncertainty.map(|row| dot(row, term.loadings));
        (reach, term.difference - dot(self.confounded, term.loadings), term.variance + dot(reach, term.loadings))
    }
}

/// The evidence after each answer in turn.
pub fn path(terms: &[Term], errors: impl IntoIterator<Item = f32>) -> impl Iterator<Item = Evidence> {
    terms.iter().zip(errors).scan(Evidence::NONE, |evidence, (term, error)| {
        *evidence = evidence.after(term, error);
        Some(*evidence)
    })
}

/// The places of the items, the most telling first, each with the separation reached once it is answered.
pub fn order<'a>(terms: &'a [Term], truths: &'a [Truth]) -> impl Iterator<Item = (usize, f64)> + 'a {
    let (mut left, mut evidence, mut faces): (Vec<usize>, _, _) = ((0..terms.len()).collect(), Evidence::NONE, 0);
    (1..=terms.len()).map(move |length| {
        let needed = if length < 3 { 0 } else { length.div_ceil(ONE_IN) };
        let lacking =
            [(Truth::Signal, faces), (Truth::Noise, length - 1 - faces)].into_iter().find(|kind| kind.1 < needed);
        let of_lacking_kind = |place: usize| lacking.is_some_and(|kind| kind.0 == truths[place]);
        let best = if lacking.is_some() && left.iter().any(|&place| of_lacking_kind(place)) {
            most_telling(&evidence, terms, &left, of_lacking_kind)
        } else {
            most_telling(&evidence, terms, &left, |_| true)
        };
        let place = left.remove(best);
        evidence = evidence.after(&terms[place], 0.0);
        faces += usize::from(truths[place] == Truth::Signal);
        (place, evidence.separation)
    })
}

/// The index in `left` of the allowed item that adds most separation, `difference² / variance`; the first of equals.
fn most_telling(evidence: &Evidence, terms: &[Term], left: &[usize], is_allowed: impl Fn(usize) -> bool) -> usize {
    let mut best = 0;
    let mut best_gain = f64::NEG_INFINITY;
    for (index, &place) in left.iter().enumerate() {
        if !is_allowed(place) {
            continue;
        }
        let (_, difference, variance) = evidence.foresee(&terms[place]);
        let gain = difference * difference / variance;
        if gain > best_gain {
            best = index;
            best_gain = gain;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_filter_gives_the_linear_discriminant_of_the_items_answered() {
        let a = Term { midpoint: 0.3, difference: 0.2, loadings: [0.2, 0.1], variance: 0.15 };
        let b = Term { midpoint: 0.4, difference: -0.1, loadings: [0.3, -0.2], variance: 0.1 };
        // The covariance is [[0.2, 0.04], [0.04, 0.23]]; its inverse times the differences gives the weights.
        let weights = [0.05 / 0.0444, -0.028 / 0.0444];
        for (terms, errors) in [([a, a, b], [1.0, f32::NAN, 0.0]), ([b, a, b], [0.0, 1.0, f32::NAN])] {
            let evidence = path(&terms, errors).last().unwrap();
            assert!((evidence.log_ratio - dot(weights, [0.7, -0.4])).abs() < 1e-12);
            assert!((evidence.separation - dot(weights, [0.2, -0.1])).abs() < 1e-12);
        }
    }
}
