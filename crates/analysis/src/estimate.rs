//! Estimates with 95% intervals, and the normal distribution that most of them rest on.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::{erfc, erfc_inv};
use std::f64::consts::{PI, SQRT_2};

/// The standard normal quantile of 0.975.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

pub(crate) fn normal_cdf(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

pub(crate) fn normal_density(z: f64) -> f64 {
    (-z * z / 2.0).exp() / (2.0 * PI).sqrt()
}

pub(crate) fn normal_quantile(probability: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * probability)
}

/// A value and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub fn around(value: f64, margin: f64) -> Estimate {
        Estimate { value, low: value - margin, high: value + margin }
    }

    /// A share, with Wilson's interval. `None` when there are no trials.
    pub fn share(successes: f64, trials: f64) -> Option<Estimate> {
        let (square, value) = (Z_95 * Z_95, successes / trials);
        let centre = (successes + square / 2.0) / (trials + square);
        let margin = Z_95 * (successes * (1.0 - value) + square / 4.0).sqrt() / (trials + square);
        (trials > 0.0).then_some(Estimate { value, low: (centre - margin).max(0.0), high: (centre + margin).min(1.0) })
    }

    /// A mean, with Student's interval. `None` for fewer than two values.
    pub fn mean(values: &[f64]) -> Option<Estimate> {
        let n = values.len() as f64;
        Some(Estimate::around(mean(values)?, student_95(n - 1.0)? * (squares(values) / (n - 1.0) / n).sqrt()))
    }

    /// With its interval cut to what the quantity can be. The true value is never cut off, so coverage is unchanged.
    pub fn clipped(self, [least, most]: [f64; 2]) -> Estimate {
        Estimate { value: self.value, low: self.low.max(least).min(most), high: self.high.max(least).min(most) }
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// Student's quantile of 0.975.
pub(crate) fn student_95(degrees_of_freedom: f64) -> Option<f64> {
    Some(StudentsT::new(0.0, 1.0, degrees_of_freedom).ok()?.inverse_cdf(0.975))
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The sum of squared distances from the mean.
pub fn squares(values: &[f64]) -> f64 {
    mean(values).map_or(0.0, |mean| values.iter().map(|value| (value - mean).powi(2)).sum())
}

/// Interpolates between the two nearest values, as NumPy and R do by default. It reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let position = share * values.len().checked_sub(1)? as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let next = above.iter().copied().min_by(f64::total_cmp).unwrap_or(below);
    Some(below + (next - below) * position.fract())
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
