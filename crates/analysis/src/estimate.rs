//! Estimates with 95% intervals, and the normal distribution that most of them rest on.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::{erfc, erfc_inv};
use std::f64::consts::{PI, SQRT_2};

/// The standard normal quantile of 0.975.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

/// `Φ(z) = erfc(−z / √2) / 2`.
pub(crate) fn normal_cdf(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

/// `φ(z) = exp(−z² / 2) / √(2π)`.
pub(crate) fn normal_density(z: f64) -> f64 {
    (-z * z / 2.0).exp() / (2.0 * PI).sqrt()
}

/// The z-score of a probability: the inverse of [`normal_cdf`].
pub(crate) fn normal_quantile(probability: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * probability)
}

/// Student's quantile of 0.975. `None` unless the degrees of freedom are positive.
pub(crate) fn student_95(degrees_of_freedom: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, degrees_of_freedom).ok()?;
    Some(distribution.inverse_cdf(0.975))
}

/// A value and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// `value ± margin`.
    pub fn around(value: f64, margin: f64) -> Estimate {
        Estimate { value, low: value - margin, high: value + margin }
    }

    /// The share `x / n`, with Wilson's interval: `(x + z²/2 ± z √(x (1 − x/n) + z²/4)) / (n + z²)`.
    /// `None` when there are no trials.
    pub fn share(successes: f64, trials: f64) -> Option<Estimate> {
        let value = successes / trials;
        let z_squared = Z_95 * Z_95;
        let centre = (successes + z_squared / 2.0) / (trials + z_squared);
        let margin = Z_95 * (successes * (1.0 - value) + z_squared / 4.0).sqrt() / (trials + z_squared);
        let low = (centre - margin).max(0.0);
        let high = (centre + margin).min(1.0);
        (trials > 0.0).then_some(Estimate { value, low, high })
    }

    /// A mean, with Student's interval: `mean ± t(n − 1) √(s² / n)`. `None` for fewer than two values.
    pub fn mean(values: &[f64]) -> Option<Estimate> {
        let n = values.len() as f64;
        let variance = sum_of_squares(values) / (n - 1.0);
        let standard_error = (variance / n).sqrt();
        Some(Estimate::around(mean(values)?, student_95(n - 1.0)? * standard_error))
    }

    /// With its interval cut to what the quantity can be. The true value is never cut off, so coverage is unchanged.
    pub fn clipped(self, [least, most]: [f64; 2]) -> Estimate {
        Estimate { value: self.value, low: self.low.max(least).min(most), high: self.high.max(least).min(most) }
    }

    /// `[low, high]`.
    pub fn interval(self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// Whether a value lies in the interval.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// Student's interval of the mean, cut at `limits`. `None` for fewer than two values.
pub(crate) fn mean_interval(values: &[f64], limits: [f64; 2]) -> Option<[f64; 2]> {
    Some(Estimate::mean(values)?.clipped(limits).interval())
}

/// `None` for no values.
pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// `Σ (x − mean)²`, which is 0 for no values.
pub fn sum_of_squares(values: &[f64]) -> f64 {
    let Some(mean) = mean(values) else { return 0.0 };
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

/// The value at position `share · (n − 1)` in ascending order. It interpolates between the two nearest values, as NumPy
/// and R do by default, and it reorders `values`. `None` for no values.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let last = values.len().checked_sub(1)?;
    let position = share * last as f64;
    let (_, &mut below, larger) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let above = larger.iter().copied().min_by(f64::total_cmp).unwrap_or(below);
    Some(below + (above - below) * position.fract())
}

/// It reorders `values`. `None` for no values.
pub fn median(values: &mut [f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// A result, or the reason why the data do not give one.
pub type Defined<T> = Result<T, &'static str>;

/// Serialises a [`Defined`] as its result, or as `{"undefined": reason}`.
pub(crate) fn or_reason<T: Serialize, S: serde::Serializer>(result: &Defined<T>, out: S) -> Result<S::Ok, S::Error> {
    match result {
        Ok(value) => value.serialize(out),
        Err(reason) => out.collect_map([("undefined", reason)]),
    }
}
