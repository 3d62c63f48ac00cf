//! Turns series into SVG.

use super::frame::Frame;
use super::palette::INK;
use super::series::Series;
use maud::{Markup, html};

pub const SWATCH_WIDTH_PX: f64 = 20.0;
/// The share of a category's width that its bars take together.
const BAR_GROUP_WIDTH: f64 = 0.76;
/// A bar fills this part of its own share, which leaves a gap between neighbours.
const BAR_START: f64 = 0.04;
const BAR_END: f64 = 0.96;

/// Where a series's bars stand, as offsets along the x axis from the middle of each category.
#[derive(Clone, Copy)]
struct BarSlot {
    left: f64,
    right: f64,
}

impl BarSlot {
    /// For the `index`th of `count` series that stand side by side.
    fn new(index: usize, count: usize) -> BarSlot {
        let width = BAR_GROUP_WIDTH / count as f64;
        let start = index as f64 * width - BAR_GROUP_WIDTH / 2.0;
        BarSlot { left: start + BAR_START * width, right: start + BAR_END * width }
    }

    fn middle(self) -> f64 {
        (self.left + self.right) / 2.0
    }
}

/// A point's interval, in pixels.
struct Whisker {
    x: f64,
    low: f64,
    high: f64,
}

/// Later series are drawn over earlier ones.
pub fn draw_series(all_series: &[Series], frame: &Frame) -> Markup {
    let bar_count = all_series.iter().filter(|series| series.kind.has_bars()).count();
    let mut slots = (0..bar_count).map(|index| BarSlot::new(index, bar_count));
    html! {
        @for series in all_series {
            @let slot = if series.kind.has_bars() { slots.next() } else { None };
            @if let Some(slot) = slot { (bars(series, frame, slot)) }
            (intervals(series, frame, slot.map_or(0.0, BarSlot::middle)))
            @if series.kind.has_line() { (line(series, pixels(series, frame))) }
            @if series.kind.has_markers() { (markers(series, pixels(series, frame))) }
        }
    }
}

/// The legend's sample of a series, centred on `(x, y)`.
pub fn swatch(series: &Series, x: f64, y: f64) -> Markup {
    let reach = SWATCH_WIDTH_PX / 2.0;
    html! {
        @if series.kind.has_bars() {
            rect x=(x - 6.0) y=(y - 6.0) width="12" height="12" fill=(series.colour) fill-opacity=(series.opacity) {}
        }
        @if series.kind.has_line() { (line(series, [(x - reach, y), (x + reach, y)])) }
        @if series.kind.has_markers() { (markers(series, [(x, y)])) }
    }
}

fn finite_points(series: &Series) -> impl Iterator<Item = (f64, f64)> {
    series.points.iter().copied().filter(|(x, y)| x.is_finite() && y.is_finite())
}

fn pixels(series: &Series, frame: &Frame) -> impl Iterator<Item = (f64, f64)> {
    finite_points(series).map(|(x, y)| (frame.x.pixel(x), frame.y.pixel(y)))
}

fn bars(series: &Series, frame: &Frame, slot: BarSlot) -> Markup {
    let base = frame.y.pixel(0.0);
    html! {
        @for (position, height) in finite_points(series) {
            @let left = frame.x.pixel(position + slot.left);
            @let right = frame.x.pixel(position + slot.right);
            path fill=(series.colour) fill-opacity=(series.opacity)
                d={ "M" (left) " " (base) "V" (frame.y.pixel(height)) "H" (right) "V" (base) "Z" } {}
        }
    }
}

/// A band around a line, and whiskers otherwise. `x_offset` moves them onto the middle of a bar.
fn intervals(series: &Series, frame: &Frame, x_offset: f64) -> Markup {
    let mut whiskers = Vec::new();
    for (&(x, _), &(low, high)) in series.points.iter().zip(&series.intervals) {
        if x.is_finite() && low.is_finite() && high.is_finite() {
            let x = frame.x.pixel(x + x_offset);
            whiskers.push(Whisker { x, low: frame.y.pixel(low), high: frame.y.pixel(high) });
        }
    }
    if series.kind.has_line() && whiskers.len() > 1 {
        return band(series, &whiskers);
    }

    let colour = if series.kind.has_bars() { INK } else { series.colour };
    html! {
        @for Whisker { x, low, high } in whiskers {
            // Each end has a cap 6 pixels wide.
            path d={ "M" (x) " " (low) "h-3h6h-3V" (high) "h-3h6" } fill="none" stroke-width="1.3" stroke=(colour) {}
        }
    }
}

/// Its outline runs out along the low ends and back along the high ones.
fn band(series: &Series, whiskers: &[Whisker]) -> Markup {
    let low_edge = whiskers.iter().map(|whisker| (whisker.x, whisker.low));
    let high_edge = whiskers.iter().rev().map(|whisker| (whisker.x, whisker.high));
    html! { polygon points=(point_list(low_edge.chain(high_edge))) fill=(series.colour) fill-opacity="0.13" {} }
}

fn line(series: &Series, pixels: impl IntoIterator<Item = (f64, f64)>) -> Markup {
    let is_secondary = series.dashed || series.opacity < 1.0;
    let width = if is_secondary { 1.3 } else { 2.0 };
    html! {
        polyline points=(point_list(pixels)) fill="none" stroke=(series.colour) stroke-opacity=(series.opacity)
            stroke-width=(width) stroke-linejoin="round" stroke-dasharray=[series.dashed.then_some("5 4")] {}
    }
}

fn markers(series: &Series, pixels: impl IntoIterator<Item = (f64, f64)>) -> Markup {
    let fill = if series.hollow { "none" } else { series.colour };
    let stroke = if series.hollow { series.colour } else { "none" };
    let opacity = series.opacity;
    html! {
        g fill=(fill) stroke=(stroke) stroke-width="0.36" fill-opacity=(opacity) stroke-opacity=(opacity) {
            @for (x, y) in pixels {
                path d=(series.shape) transform={ "translate(" (x) " " (y) ")scale(" (series.radius) ")" } {}
            }
        }
    }
}

/// As SVG's `points` attribute.
fn point_list(pixels: impl IntoIterator<Item = (f64, f64)>) -> String {
    pixels.into_iter().map(|(x, y)| format!("{x},{y} ")).collect()
}
