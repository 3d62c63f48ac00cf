//! A psychometric curve, and how to read it in both directions.

use crate::estimate::{normal_cdf, normal_quantile};
use serde::{Deserialize, Serialize};

/// How a level becomes the curve's `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LevelScale {
    Linear,
    /// Natural logarithms; every level must be positive.
    Log,
}

impl LevelScale {
    pub fn to_x(self, level: f64) -> f64 {
        match self {
            LevelScale::Linear => level,
            LevelScale::Log => level.ln(),
        }
    }

    pub fn to_level(self, x: f64) -> f64 {
        match self {
            LevelScale::Linear => x,
            LevelScale::Log => x.exp(),
        }
    }
}

/// The shares of answers that do not depend on the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// The face counts as seen, however faint it is.
    pub guess: f64,
    /// The face is missed, however plain it is.
    pub lapse: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub scale: LevelScale,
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
    /// One participant's curve.
    pub fn new(scale: LevelScale, threshold: f64, spread: f64, Rates { guess, lapse }: Rates) -> Curve {
        Curve { scale, threshold, spread, guess, lapse, always_seen: 0.0, never_seen: 0.0 }
    }

    /// The same curve, in which no more than the participants' own `rates` is put down to guesses and lapses.
    pub fn with_rates(self, rates: Rates) -> Curve {
        let guess = rates.guess.min(self.floor());
        let lapse = rates.lapse.min(self.top_gap());
        Curve { guess, lapse, always_seen: self.floor() - guess, never_seen: self.top_gap() - lapse, ..self }
    }

    /// The lower asymptote.
    fn floor(&self) -> f64 {
        self.guess + self.always_seen
    }

    /// How far the upper asymptote is below 1.
    fn top_gap(&self) -> f64 {
        self.lapse + self.never_seen
    }

    /// The distance between the two asymptotes.
    fn rise(&self) -> f64 {
        1.0 - self.floor() - self.top_gap()
    }

    /// `P(seen) = floor + rise · Φ((x − threshold) / spread)`.
    pub fn seen_at(&self, level: f64) -> f64 {
        let z = (self.scale.to_x(level) - self.scale.to_x(self.threshold)) / self.spread;
        self.floor() + self.rise() * normal_cdf(z)
    }

    /// The inverse of [`Curve::seen_at`]: `x = threshold + spread · Φ⁻¹((seen − floor) / rise)`. `None` for a rate that
    /// the curve never takes.
    pub fn level_for(&self, seen: f64) -> Option<f64> {
        let share_of_rise = (seen - self.floor()) / self.rise();
        let is_reached = share_of_rise > 0.0 && share_of_rise < 1.0;
        if !is_reached {
            return None;
        }
        let x = self.scale.to_x(self.threshold) + self.spread * normal_quantile(share_of_rise);
        Some(self.scale.to_level(x))
    }
}
