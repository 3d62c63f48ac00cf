//! The psychometric function: how often a face is seen at each level of a dial (Wichmann and Hill, 2001).
//!
//! `P(seen) = guess + (1 − guess − lapse) · Φ((x − threshold) / spread)`, where `x` is the level or its logarithm.
//! They bound the guess and lapse rates and take intervals from a bootstrap. Here weak priors take the place of the
//! bounds, and the threshold's interval is from the profile of the likelihood, which needs no random numbers.
//!
//! A curve of many people's answers also levels off where some of their thresholds lie outside the levels tested.
//! [`Curve::with_rates`] keeps that apart from guesses and lapses.

mod counts;
mod curve;
mod fit;
mod likelihood;
mod profile;
mod shared_rates;
#[cfg(test)]
mod tests;

pub use counts::{LevelCounts, pool_counts};
pub use curve::{Curve, LevelScale, Rates};
pub use fit::{CurveFit, fit_curve};
pub use shared_rates::fit_shared_rates;
