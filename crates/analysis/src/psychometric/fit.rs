//! Fits a curve to answers, with or without intervals for its parameters.

use super::counts::LevelCounts;
use super::curve::{Curve, LevelScale};
use super::likelihood::{GUESS_LOG_ODDS, LAPSE_LOG_ODDS, LOG_SPREAD, Likelihood, THRESHOLD};
use super::profile::{IntervalEnd, interval_end};
use crate::estimate::{Defined, Estimate, Z_95};
use serde::Serialize;

/// The likeliest curve. `counts` are in ascending order of level, and each has trials.
pub fn fit_curve(counts: &[LevelCounts], scale: LevelScale) -> Defined<Curve> {
    let likelihood = Likelihood::new(counts, scale)?;
    Ok(likelihood.curve(&likelihood.maximum().parameters))
}

/// One participant's curve, with 95% intervals. An end that the answers do not bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurveFit {
    #[serde(skip)]
    pub curve: Curve,
    pub threshold: Estimate,
    pub spread: Estimate,
    pub guess: Estimate,
    pub lapse: Estimate,
}

impl CurveFit {
    /// `counts` are as for [`fit_curve`]. The threshold must lie among the levels tested.
    pub fn of(counts: &[LevelCounts], scale: LevelScale) -> Defined<CurveFit> {
        let likelihood = Likelihood::new(counts, scale)?;
        let maximum = likelihood.maximum();
        if maximum.parameters[THRESHOLD] < 0.0 {
            return Err("the face was mostly seen even at the lowest level");
        }
        if maximum.parameters[THRESHOLD] > 1.0 {
            return Err("the face was mostly missed even at the highest level");
        }
        let curve = likelihood.curve(&maximum.parameters);
        let standard_errors = maximum.standard_errors();

        // The threshold has a profile-likelihood interval.
        let low = interval_end(&likelihood, &maximum, standard_errors[THRESHOLD], IntervalEnd::Lower);
        let high = interval_end(&likelihood, &maximum, standard_errors[THRESHOLD], IntervalEnd::Upper);
        let threshold =
            Estimate { value: curve.threshold, low: likelihood.dial_level(low), high: likelihood.dial_level(high) };

        // The others have Wald's: the parameter ± 1.96 standard errors, turned back into a curve.
        let curve_at_end = |index: usize, end: IntervalEnd| {
            let mut moved = maximum.parameters;
            moved[index] += end.sign() * Z_95 * standard_errors[index];
            likelihood.curve(&moved)
        };
        let wald = |index: usize, read: fn(Curve) -> f64| Estimate {
            value: read(curve),
            low: read(curve_at_end(index, IntervalEnd::Lower)),
            high: read(curve_at_end(index, IntervalEnd::Upper)),
        };
        Ok(CurveFit {
            curve,
            threshold,
            spread: wald(LOG_SPREAD, |curve| curve.spread),
            guess: wald(GUESS_LOG_ODDS, |curve| curve.guess),
            lapse: wald(LAPSE_LOG_ODDS, |curve| curve.lapse),
        })
    }

    /// With the threshold's interval cut at the ends of the dial. An end that the answers do not bound stays open.
    pub fn with_threshold_in(mut self, limits: [f64; 2]) -> CurveFit {
        let clipped = self.threshold.clipped(limits);
        if self.threshold.low.is_finite() {
            self.threshold.low = clipped.low;
        }
        if self.threshold.high.is_finite() {
            self.threshold.high = clipped.high;
        }
        self
    }
}
