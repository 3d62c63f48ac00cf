//! An axis: its range, and the place of a value along it.

use super::label;
use super::ticks::{Tick, category_ticks, log_ticks, round_ticks};
use crate::page::{decimal, percent};

#[derive(Clone, Debug)]
enum AxisScale {
    Linear,
    Percent,
    Log,
    Categories(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    scale: AxisScale,
    range: Option<(f64, f64)>,
}

impl Axis {
    pub fn linear(label: &str) -> Axis {
        Axis { label: label.to_owned(), scale: AxisScale::Linear, range: None }
    }

    /// Shares from 0 to 1, labelled as percentages.
    pub fn percent(label: &str) -> Axis {
        Axis { scale: AxisScale::Percent, ..Axis::linear(label).range(0.0, 1.0) }
    }

    /// For positive values.
    pub fn log(label: &str) -> Axis {
        Axis { scale: AxisScale::Log, ..Axis::linear(label) }
    }

    /// Named places, at 0, 1, 2 and so on.
    pub fn categories(label: &str, names: impl IntoIterator<Item = impl Into<String>>) -> Axis {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let axis = Axis::linear(label).range(-0.5, names.len().max(1) as f64 - 0.5);
        Axis { scale: AxisScale::Categories(names), ..axis }
    }

    /// Without it, or if it is empty, the range fits the data.
    pub fn range(self, low: f64, high: f64) -> Axis {
        Axis { range: Some((low, high)), ..self }
    }

    /// Lays the axis out for these values, with its low end at `start_px` and its high end at `end_px`.
    pub(super) fn ruler(&self, values: impl Iterator<Item = f64>, start_px: f64, end_px: f64) -> Ruler {
        let is_log = matches!(self.scale, AxisScale::Log);
        let on_scale = |value: f64| if is_log { value.log10() } else { value };
        let (low, high) = match self.range {
            Some((low, high)) if low < high => (on_scale(low), on_scale(high)),
            _ => padded_range(values.map(on_scale)),
        };

        let length_px = (end_px - start_px).abs();
        let ticks = match &self.scale {
            AxisScale::Categories(names) => category_ticks(names, length_px),
            AxisScale::Log => log_ticks(low, high),
            AxisScale::Linear => round_ticks(low, high, length_px, decimal),
            AxisScale::Percent => round_ticks(low, high, length_px, |share, _| percent(share)),
        };
        let has_grid = !matches!(self.scale, AxisScale::Categories(_));
        Ruler { is_log, low, high, start_px, end_px, ticks, has_grid }
    }
}

/// From a little below the lowest finite value to a little above the highest. With none, it is as for 0 and 1.
fn padded_range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let mut low = f64::INFINITY;
    let mut high = f64::NEG_INFINITY;
    for value in values.filter(|value| value.is_finite()) {
        low = low.min(value);
        high = high.max(value);
    }
    if low > high {
        low = 0.0;
        high = 1.0;
    }

    // Values that differ only by rounding error give no spread to go by, so their size is used.
    let values_differ = high - low > 1e-9 * high.abs().max(1.0);
    let padding = if values_differ { 0.05 * (high - low) } else { (0.1 * high.abs()).max(0.5) };
    (low - padding, high + padding)
}

/// An axis laid out in pixels.
pub(super) struct Ruler {
    is_log: bool,
    /// The values at its two ends, or their logarithms.
    low: f64,
    high: f64,
    pub start_px: f64,
    pub end_px: f64,
    pub ticks: Vec<Tick>,
    pub has_grid: bool,
}

impl Ruler {
    /// The pixel of a value, to a tenth. A value out of range stops at the edge.
    pub fn pixel(&self, value: f64) -> f64 {
        let on_scale = if self.is_log { value.max(0.0).log10() } else { value };
        let share = ((on_scale - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        let pixel = self.start_px + share * (self.end_px - self.start_px);
        (10.0 * pixel).round() / 10.0
    }

    pub fn middle_px(&self) -> f64 {
        (self.start_px + self.end_px) / 2.0
    }

    pub fn widest_label_px(&self) -> f64 {
        self.ticks.iter().map(|tick| label::width_px(&tick.label)).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> Vec<String> {
        axis.ruler(values.iter().copied(), 0.0, 280.0).ticks.into_iter().map(|tick| tick.label).collect()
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
