//! Chooses the values that an axis labels.

use crate::page::decimal;

/// Allows for rounding error, so that a tick at the very end of a range is kept.
const EPSILON: f64 = 1e-9;
/// Round numbers are these times a power of ten.
const ROUND_FACTORS: [f64; 3] = [1.0, 2.0, 5.0];
const MAX_TICKS: usize = 50;

pub struct Tick {
    pub value: f64,
    pub label: String,
}

/// The multiples of a round step from `low` to `high`, on an axis `length_px` long. `write` is given a value and the
/// decimal places that the step needs.
pub fn round_ticks(low: f64, high: f64, length_px: f64, write: impl Fn(f64, usize) -> String) -> Vec<Tick> {
    const WANTED_SPACING_PX: f64 = 55.0;
    const MIN_STEPS: f64 = 3.0;
    let wanted_steps = (length_px / WANTED_SPACING_PX).max(MIN_STEPS);
    let step = round_step((high - low) / wanted_steps);
    let places = (-step.log10() - EPSILON).ceil().max(0.0) as usize;
    let first = (low / step - EPSILON).ceil() as i64;
    let last = (high / step + EPSILON).floor() as i64;

    let mut ticks = Vec::new();
    for multiple in (first..=last).take(MAX_TICKS) {
        let value = multiple as f64 * step;
        ticks.push(Tick { value, label: write(value, places) });
    }
    ticks
}

/// The smallest round number that is not much below the `wanted` step.
fn round_step(wanted: f64) -> f64 {
    const MAX_SHORTFALL: f64 = 1.3;
    let power_of_ten = 10f64.powf(wanted.log10().floor());
    let factor = ROUND_FACTORS.into_iter().find(|factor| MAX_SHORTFALL * factor * power_of_ten >= wanted);
    power_of_ten * factor.unwrap_or(10.0)
}

/// The round numbers whose logarithms lie from `log_low` to `log_high`. Over many decades, only the powers of ten.
pub fn log_ticks(log_low: f64, log_high: f64) -> Vec<Tick> {
    const MAX_DIVIDED_DECADES: f64 = 3.0;
    let factors: &[f64] = if log_high - log_low > MAX_DIVIDED_DECADES { &[1.0] } else { &ROUND_FACTORS };
    let log_range = log_low - EPSILON..=log_high + EPSILON;

    let mut ticks = Vec::new();
    for exponent in log_low.floor() as i32..=log_high.ceil() as i32 {
        let places = (-exponent).max(0) as usize;
        for factor in factors {
            let value = factor * 10f64.powi(exponent);
            if log_range.contains(&value.log10()) {
                ticks.push(Tick { value, label: decimal(value, places) });
            }
        }
    }
    ticks
}

/// Each name at its position. Where there is no room for them all, only every so many.
pub fn category_ticks(names: &[String], length_px: f64) -> Vec<Tick> {
    const MIN_SPACING_PX: f64 = 13.0;
    let most_ticks = (length_px / MIN_SPACING_PX) as usize + 1;
    let stride = names.len().div_ceil(most_ticks).max(1);
    let shown = names.iter().enumerate().step_by(stride);
    shown.map(|(position, name)| Tick { value: position as f64, label: name.clone() }).collect()
}
