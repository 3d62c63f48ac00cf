//! An axis: its range, its ticks and the place of a value along it.

use crate::page::{decimal, percent};

#[derive(Clone, Debug)]
enum Scale {
    Linear,
    Percent,
    Log,
    Categories(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    scale: Scale,
    range: Option<(f64, f64)>,
}

impl Axis {
    pub fn linear(label: &str) -> Axis {
        Axis { label: label.to_owned(), scale: Scale::Linear, range: None }
    }

    /// Shares from 0 to 1, labelled as percentages.
    pub fn percent(label: &str) -> Axis {
        Axis { scale: Scale::Percent, ..Axis::linear(label).range(0.0, 1.0) }
    }

    /// For positive values.
    pub fn log(label: &str) -> Axis {
        Axis { scale: Scale::Log, ..Axis::linear(label) }
    }

    /// Named places, at 0, 1, 2 and so on.
    pub fn categories(label: &str, names: impl IntoIterator<Item = impl Into<String>>) -> Axis {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let axis = Axis::linear(label).range(-0.5, names.len().max(1) as f64 - 0.5);
        Axis { scale: Scale::Categories(names), ..axis }
    }

    /// Without it, the range fits the data.
    pub fn range(self, low: f64, high: f64) -> Axis {
        Axis { range: Some((low, high)), ..self }
    }

    /// Lays the axis out for these values, from pixel `from` to pixel `to`.
    pub(super) fn ruler(&self, values: impl Iterator<Item = f64>, from: f64, to: f64) -> Ruler {
        let log = matches!(self.scale, Scale::Log);
        let warp = |value: f64| if log { value.log10() } else { value };
        let (low, high) = match self.range {
            Some((low, high)) if low < high => (warp(low), warp(high)),
            _ => padded_range(values.map(warp)),
        };
        let room = ((to - from).abs() / 55.0).max(3.0);
        let ticks = match &self.scale {
            Scale::Categories(names) => {
                let named = names.iter().enumerate().map(|(place, name)| (place as f64, name.clone()));
                named.step_by(names.len().div_ceil(((to - from).abs() / 13.0) as usize + 1).max(1)).collect()
            }
            Scale::Log => log_ticks(low, high),
            Scale::Linear => round_ticks(low, high, room, decimal),
            Scale::Percent => round_ticks(low, high, room, |share, _| percent(share)),
        };
        Ruler { log, low, high, from, to, ticks, gridded: !matches!(self.scale, Scale::Categories(_)) }
    }
}

fn padded_range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let spans = values.filter(|value| value.is_finite()).map(|value| (value, value));
    let (low, high) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
    let pad = if high - low > 1e-9 * high.abs().max(1.0) { 0.05 * (high - low) } else { 0.5f64.max(0.1 * high.abs()) };
    (low - pad, high + pad)
}

/// At most about `room` multiples of 1, 2 or 5 times a power of ten.
fn round_ticks(low: f64, high: f64, room: f64, write: impl Fn(f64, usize) -> String) -> Vec<(f64, String)> {
    let rough = (high - low) / room;
    let power = 10f64.powf(rough.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|times| 1.3 * times * power >= rough).unwrap_or(10.0);
    let places = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
    let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    multiples.take(50).map(|multiple| multiple as f64 * step).map(|value| (value, write(value, places))).collect()
}

fn log_ticks(low: f64, high: f64) -> Vec<(f64, String)> {
    let steps: &[f64] = if high - low > 3.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let decades = low.floor() as i32..=high.ceil() as i32;
    let ticks = decades.flat_map(|power| steps.iter().map(move |step| (step * 10f64.powi(power), power)));
    let inside = ticks.filter(|(value, _)| (low - 1e-9..=high + 1e-9).contains(&value.log10()));
    inside.map(|(value, power)| (value, decimal(value, (-power).max(0) as usize))).collect()
}

/// An axis laid out in pixels.
pub(super) struct Ruler {
    log: bool,
    low: f64,
    high: f64,
    pub from: f64,
    pub to: f64,
    pub ticks: Vec<(f64, String)>,
    pub gridded: bool,
}

impl Ruler {
    /// The pixel of a value, to a tenth. A value out of range stops at the edge.
    pub fn at(&self, value: f64) -> f64 {
        let value = if self.log { value.max(0.0).log10() } else { value };
        let share = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        (10.0 * (self.from + share * (self.to - self.from))).round() / 10.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> Vec<String> {
        axis.ruler(values.iter().copied(), 0.0, 280.0).ticks.into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_numbers_within_the_range() {
        assert_eq!(labels(Axis::linear(""), &[-0.21, 0.68]), ["−0.2", "0.0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(Axis::log(""), &[5.0, 80.0]), ["5", "10", "20", "50"]);
        assert_eq!(labels(Axis::percent(""), &[]), ["0%", "20%", "40%", "60%", "80%", "100%"]);
    }

    #[test]
    fn one_value_or_none_still_gives_an_axis() {
        for values in [&[][..], &[3.0], &[f64::NAN], &[1e18, 1e18]] {
            assert!(labels(Axis::linear(""), values).len() >= 2, "{values:?}");
        }
    }
}
