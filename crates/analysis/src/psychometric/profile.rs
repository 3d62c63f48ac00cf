//! The 95% profile-likelihood interval of a threshold.
//!
//! With the threshold fixed at `t` and the other parameters fitted again, let `z(t) = √(2 (ℓ_max − ℓ(t)))`. The
//! interval ends on each side where `z` reaches 1.96. Thresholds and distances here are in rescaled levels, in which
//! the tested range is 1.

use super::likelihood::{Likelihood, LikelihoodAt, THRESHOLD};
use crate::estimate::Z_95;

const MAX_FIRST_DISTANCE: f64 = 0.25;
/// Further out it is the prior that would end the interval.
const MAX_DISTANCE: f64 = 1.5;
const MAX_PROBES: usize = 20;
/// The search ends when `z` is this near to 1.96.
const Z_TOLERANCE: f64 = 0.02;
/// Keeps `z` above 0, since it is divided by.
const MIN_DEVIANCE: f64 = 1e-6;

#[derive(Clone, Copy)]
pub enum IntervalEnd {
    Lower,
    Upper,
}

impl IntervalEnd {
    /// The direction from the estimate to this end.
    pub fn sign(self) -> f64 {
        match self {
            IntervalEnd::Lower => -1.0,
            IntervalEnd::Upper => 1.0,
        }
    }
}

/// A distance from the best threshold, and `z` there. The two grow about in proportion.
#[derive(Clone, Copy)]
struct ProfilePoint {
    distance: f64,
    z: f64,
}

/// The threshold at one end of the interval. It is infinite where the answers do not bound it. The search starts from
/// the end of Wald's interval, for which it takes the threshold's `standard_error`.
pub fn interval_end(likelihood: &Likelihood, maximum: &LikelihoodAt, standard_error: f64, end: IntervalEnd) -> f64 {
    let threshold_at = |distance: f64| maximum.parameters[THRESHOLD] + distance * end.sign();
    // The nearest points that are known to lie on either side of the end.
    let mut inside = ProfilePoint { distance: 0.0, z: 0.0 };
    let mut outside = None;
    let mut start = maximum.parameters;
    let mut distance = (Z_95 * standard_error).min(MAX_FIRST_DISTANCE);

    for _ in 0..MAX_PROBES {
        start[THRESHOLD] = threshold_at(distance);
        let refit = likelihood.maximum_from(start, &[THRESHOLD]);
        let deviance = 2.0 * (maximum.log_likelihood - refit.log_likelihood);
        let z = deviance.max(MIN_DEVIANCE).sqrt();
        if (z - Z_95).abs() < Z_TOLERANCE {
            break;
        }

        if z > Z_95 {
            outside = Some(ProfilePoint { distance, z });
        } else if distance >= MAX_DISTANCE {
            return threshold_at(f64::INFINITY);
        } else {
            inside = ProfilePoint { distance, z };
            start = refit.parameters;
        }
        distance = match outside {
            Some(outside) => interpolate(inside, outside),
            None => extrapolate(inside),
        };
    }
    threshold_at(distance)
}

/// Where the line between two points reaches 1.96 (the method of false position).
fn interpolate(inside: ProfilePoint, outside: ProfilePoint) -> f64 {
    let share = (Z_95 - inside.z) / (outside.z - inside.z);
    // Kept off both ends, so that each probe narrows the gap by at least a tenth.
    inside.distance + (outside.distance - inside.distance) * share.clamp(0.1, 0.9)
}

/// A little past where `z` would reach 1.96 if it grew in proportion, so that the next point is likely to be outside.
fn extrapolate(inside: ProfilePoint) -> f64 {
    const MAX_GROWTH: f64 = 3.0;
    const OVERSHOOT: f64 = 1.05;
    let growth = (Z_95 / inside.z).min(MAX_GROWTH);
    (inside.distance * growth * OVERSHOOT).min(MAX_DISTANCE)
}
