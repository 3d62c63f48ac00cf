//! The psychometric function: how often a face is seen at each level of a dial (Wichmann and Hill, 2001).
//!
//! `P(seen) = guess + (1 − guess − lapse) · Φ((x − threshold) / spread)`, where `x` is the level or its logarithm.
//! They bound the guess and lapse rates and take intervals from a bootstrap. Here weak priors take the place of the
//! bounds, and the threshold's interval is from the profile of the likelihood, which needs no random numbers.
//!
//! A curve of many people's answers also levels off where some of their thresholds lie outside the levels tested.
//! [`Curve::with_rates`] keeps that apart from guesses and lapses.

mod likelihood;
mod rates;

pub use rates::Rates;

use crate::estimate::{Defined, Estimate, Z_95, normal_cdf, normal_quantile};
use likelihood::{Likelihood, Peak, THRESHOLD};
use serde::{Deserialize, Serialize};

/// The answers at one level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub level: f64,
    pub trials: f64,
    pub seen: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    Linear,
    /// Natural logarithms; every level must be positive.
    Log,
}

impl Scale {
    pub fn apply(self, level: f64) -> f64 {
        if self == Scale::Log { level.ln() } else { level }
    }

    pub fn undo(self, x: f64) -> f64 {
        if self == Scale::Log { x.exp() } else { x }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub scale: Scale,
    /// The level halfway up the curve.
    pub threshold: f64,
    /// The standard deviation of the rise, on the scale.
    pub spread: f64,
    pub guess: f64,
    pub lapse: f64,
    /// In a curve of many people, the floor above `guess`: those who see the face at every level tested.
    #[serde(default)]
    pub always_seen: f64,
    /// Likewise the gap at the top beyond `lapse`: those who see it at none.
    #[serde(default)]
    pub never_seen: f64,
}

impl Curve {
    /// One observer's curve.
    pub fn new(scale: Scale, threshold: f64, spread: f64, Rates { guess, lapse }: Rates) -> Curve {
        Curve { scale, threshold, spread, guess, lapse, always_seen: 0.0, never_seen: 0.0 }
    }

    /// The same curve, in which no more than the people's own `rates` is put down to guesses and lapses.
    pub fn with_rates(self, rates: Rates) -> Curve {
        let guess = rates.guess.min(self.floor());
        let lapse = rates.lapse.min(self.gap());
        Curve { guess, lapse, always_seen: self.floor() - guess, never_seen: self.gap() - lapse, ..self }
    }

    /// Where the curve starts.
    fn floor(&self) -> f64 {
        self.guess + self.always_seen
    }

    /// How far below 1 it ends.
    fn gap(&self) -> f64 {
        self.lapse + self.never_seen
    }

    pub fn seen_at(&self, level: f64) -> f64 {
        let z = (self.scale.apply(level) - self.scale.apply(self.threshold)) / self.spread;
        self.floor() + (1.0 - self.floor() - self.gap()) * normal_cdf(z)
    }

    /// `None` for a rate that the curve never takes.
    pub fn level_for(&self, seen: f64) -> Option<f64> {
        let share = (seen - self.floor()) / (1.0 - self.floor() - self.gap());
        let x = || self.scale.apply(self.threshold) + self.spread * normal_quantile(share);
        (share > 0.0 && share < 1.0).then(|| self.scale.undo(x()))
    }

    /// The likeliest curve. `tallies` are in ascending order of level, and each has trials.
    pub fn fit(tallies: &[Tally], scale: Scale) -> Defined<Curve> {
        let likelihood = Likelihood::new(tallies, scale)?;
        Ok(likelihood.curve(&likelihood.peak().at))
    }
}

/// One observer's curve, with 95% intervals. An end that the answers do not bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Fit {
    #[serde(skip)]
    pub curve: Curve,
    pub threshold: Estimate,
    pub spread: Estimate,
    pub guess: Estimate,
    pub lapse: Estimate,
}

impl Fit {
    pub fn of(tallies: &[Tally], scale: Scale) -> Defined<Fit> {
        let likelihood = Likelihood::new(tallies, scale)?;
        let peak = likelihood.peak();
        if peak.at[THRESHOLD] < 0.0 {
            return Err("the face was mostly seen even at the lowest level");
        } else if peak.at[THRESHOLD] > 1.0 {
            return Err("the face was mostly missed even at the highest level");
        }
        let (curve, errors) = (likelihood.curve(&peak.at), likelihood.standard_errors(&peak.at));
        let [low, high] = [-1.0, 1.0].map(|side| likelihood.level(end(&likelihood, &peak, side * errors[THRESHOLD])));
        let moved = |index: usize, side: f64| {
            let mut at = peak.at;
            at[index] += side * Z_95 * errors[index];
            likelihood.curve(&at)
        };
        let estimate = |index, of: fn(Curve) -> f64| Estimate {
            value: of(curve),
            low: of(moved(index, -1.0)),
            high: of(moved(index, 1.0)),
        };
        Ok(Fit {
            curve,
            threshold: Estimate { value: curve.threshold, low, high },
            spread: estimate(1, |curve| curve.spread),
            guess: estimate(2, |curve| curve.guess),
            lapse: estimate(3, |curve| curve.lapse),
        })
    }

    /// With the threshold's interval cut at the ends of the dial. An end that the answers do not bound stays open.
    pub fn with_threshold_in(mut self, limits: [f64; 2]) -> Fit {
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

/// The threshold, in the direction of `error`, at which the best curve has become too unlikely.
fn end(likelihood: &Likelihood, peak: &Peak, error: f64) -> f64 {
    /// In spans of the tested levels. Further out it is the prior that would end the interval.
    const MAX_DISTANCE: f64 = 1.5;
    const TOLERANCE_Z: f64 = 0.02;
    // Each is a distance from the peak and its z, which grows about in proportion.
    let (mut inside, mut outside) = ((0.0, 0.0), None);
    let (mut distance, mut start) = ((Z_95 * error.abs()).min(0.25), peak.at);
    for _ in 0..20 {
        start[THRESHOLD] = peak.at[THRESHOLD] + distance * error.signum();
        let best = likelihood.climb(start, &[THRESHOLD]);
        let z = (2.0 * (peak.height - best.height)).max(1e-6).sqrt();
        if (z - Z_95).abs() < TOLERANCE_Z {
            break;
        } else if z > Z_95 {
            outside = Some((distance, z));
        } else if distance >= MAX_DISTANCE {
            return f64::INFINITY * error.signum();
        } else {
            (inside, start) = ((distance, z), best.at);
        }
        distance = match outside {
            Some((far, far_z)) => {
                inside.0 + (far - inside.0) * ((Z_95 - inside.1) / (far_z - inside.1)).clamp(0.1, 0.9)
            }
            None => (distance * (Z_95 / z).min(3.0) * 1.05).min(MAX_DISTANCE),
        };
    }
    peak.at[THRESHOLD] + distance * error.signum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    const POWERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

    #[test]
    fn simulated_observers_thresholds_are_recovered_with_honest_intervals() {
        const OBSERVERS: usize = 2000;
        let mut rng = Seed(8).rng();
        for (trials, usual_error) in [(6, 0.09), (15, 0.06), (60, 0.035), (1000, 0.015)] {
            let (mut errors, mut held) = (Vec::new(), 0.0);
            for _ in 0..OBSERVERS {
                let (threshold, spread) = (rng.random_range(0.25..0.75), rng.random_range(0.1..0.3));
                let (guess, lapse) = (rng.random_range(0.0..0.2), rng.random_range(0.0..0.08));
                let truth = Curve::new(Scale::Linear, threshold, spread, Rates { guess, lapse });
                let tallies = POWERS.map(|level| {
                    let chance = truth.seen_at(level);
                    let seen = (0..trials).filter(|_| rng.random_bool(chance)).count() as f64;
                    Tally { level, trials: f64::from(trials), seen }
                });
                // An observer who gets no threshold counts against the interval.
                let Ok(fit) = Fit::of(&tallies, Scale::Linear) else { continue };
                errors.push((fit.threshold.value - threshold).abs());
                held += f64::from(fit.threshold.contains(threshold)) / OBSERVERS as f64;
            }
            let error = crate::estimate::quantile(&mut errors, 0.5).unwrap();
            println!("{trials} trials a level: median error {error:.3}, held in {held:.3}");
            assert!(error < usual_error && (0.92..0.985).contains(&held), "{trials}: {error} {held}");
        }
    }

    #[test]
    fn exact_rates_give_back_their_curve_on_a_log_scale() {
        let truth = Curve::new(Scale::Log, 8.0, 0.5, Rates { guess: 0.1, lapse: 0.03 });
        let tallies = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0].map(|level| Tally {
            level,
            trials: 1e6,
            seen: 1e6 * truth.seen_at(level),
        });
        let found = Curve::fit(&tallies, Scale::Log).unwrap();
        assert!((found.threshold - 8.0).abs() < 0.01 && (found.guess - 0.1).abs() < 1e-3, "{found:?}");
        assert!((truth.seen_at(found.level_for(0.75).unwrap()) - 0.75).abs() < 1e-3);
        assert_eq!(found.level_for(0.05), None);
    }

    #[test]
    fn answers_that_do_not_rise_give_no_threshold() {
        for seen in [[10.0; 5], [0.0; 5], [10.0, 8.0, 5.0, 2.0, 0.0]] {
            let tallies: Vec<_> =
                POWERS.iter().zip(seen).map(|(&level, seen)| Tally { level, trials: 10.0, seen }).collect();
            assert!(Fit::of(&tallies, Scale::Linear).is_err(), "{seen:?}");
        }
    }
}
