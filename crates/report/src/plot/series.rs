//! One set of data on a plot, and how it is drawn.

use super::axis::Ruler;
use maud::{Markup, html};

/// Okabe and Ito's colours, which people with any common colour blindness can tell apart. Shapes differ as well.
const PALETTE: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b"];
/// For many individuals of two kinds, which stay apart as blues and oranges.
const COOL: [&str; 9] =
    ["#0072b2", "#56b4e9", "#1b3a6b", "#2aa7a0", "#6f7fd6", "#0b6b6b", "#8fb3cf", "#3d4fb0", "#5f7d8c"];
const WARM: [&str; 9] =
    ["#d55e00", "#e6b400", "#8c2d04", "#f28e72", "#b30f2f", "#a97c1c", "#ff9a1f", "#5c3a1e", "#e8452c"];
/// Circle, triangle, square, diamond and inverted triangle, of about unit radius.
const SHAPES: [&str; 5] = [
    "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
    "M0-1.3L1.2.9H-1.2Z",
    "M-.9-.9H.9V.9H-.9Z",
    "M0-1.3L1.2 0 0 1.3-1.2 0Z",
    "M0 1.3L1.2-.9H-1.2Z",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Line,
    Curve,
    Scatter,
    Bars,
}

/// Points are `(x, y)`; those that are not finite are left out. A series with an empty name stays out of the legend.
#[derive(Clone, Debug)]
pub struct Series {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) points: Vec<(f64, f64)>,
    pub(super) intervals: Vec<(f64, f64)>,
    colour: &'static str,
    shape: &'static str,
    radius: f64,
    opacity: f64,
    dashed: bool,
    hollow: bool,
}

impl Series {
    fn new(kind: Kind, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let (name, points, intervals) = (name.to_owned(), points.into_iter().collect(), Vec::new());
        let (colour, shape) = (PALETTE[0], SHAPES[0]);
        Series { name, kind, points, intervals, colour, shape, radius: 3.4, opacity: 1.0, dashed: false, hollow: false }
    }

    /// Markers joined by a line.
    pub fn line(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::new(Kind::Line, name, points)
    }

    /// A line without markers.
    pub fn curve(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::new(Kind::Curve, name, points)
    }

    /// A dashed grey line, such as chance.
    pub fn reference(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::curve(name, points).grey().dashed()
    }

    pub fn scatter(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series { opacity: 0.8, ..Series::new(Kind::Scatter, name, points) }
    }

    /// One bar per category of the x axis. Several series of bars stand side by side.
    pub fn bars(name: &str, heights: impl IntoIterator<Item = f64>) -> Series {
        Series::new(Kind::Bars, name, heights.into_iter().enumerate().map(|(place, height)| (place as f64, height)))
    }

    /// `(low, high)` for each point: a band around a line, and whiskers otherwise.
    pub fn intervals(self, intervals: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series { intervals: intervals.into_iter().collect(), ..self }
    }

    /// The `index`th colour and shape; the first is blue and the second vermilion.
    pub fn style(self, index: usize) -> Series {
        self.colour(index).shape(index)
    }

    pub fn colour(self, index: usize) -> Series {
        Series { colour: PALETTE[index % PALETTE.len()], ..self }
    }

    /// The `index`th of the warm or the cool colours.
    pub fn shade(self, warm: bool, index: usize) -> Series {
        Series { colour: if warm { WARM } else { COOL }[index % WARM.len()], ..self }
    }

    pub fn shape(self, index: usize) -> Series {
        Series { shape: SHAPES[index % SHAPES.len()], ..self }
    }

    pub fn grey(self) -> Series {
        Series { colour: "#6b7785", ..self }
    }

    pub fn dashed(self) -> Series {
        Series { dashed: true, ..self }
    }

    /// Markers as outlines.
    pub fn hollow(self) -> Series {
        Series { hollow: true, ..self }
    }

    /// Small and pale, for the many individuals behind a mean.
    pub fn faint(self) -> Series {
        Series { radius: 2.2, opacity: 0.35, ..self }
    }

    /// A large black ring, for the one point that matters.
    pub fn highlighted(self) -> Series {
        Series { radius: 7.0, opacity: 1.0, colour: "#000", ..self.hollow() }
    }

    fn marker(&self, x: f64, y: f64) -> Markup {
        html! { path d=(self.shape) transform={ "translate(" (x) " " (y) ")scale(" (self.radius) ")" } {} }
    }

    fn markers(&self, places: impl Iterator<Item = (f64, f64)>) -> Markup {
        let (fill, stroke) = if self.hollow { ("none", self.colour) } else { (self.colour, "none") };
        html! {
            g fill=(fill) stroke=(stroke) stroke-width="0.36" fill-opacity=(self.opacity) stroke-opacity=(self.opacity) {
                @for (x, y) in places { (self.marker(x, y)) }
            }
        }
    }

    fn stroke(&self, places: impl Iterator<Item = (f64, f64)>) -> Markup {
        html! {
            polyline points=(list(places)) fill="none" stroke=(self.colour) stroke-opacity=(self.opacity)
                stroke-width=(if self.dashed || self.opacity < 1.0 { 1.3 } else { 2.0 }) stroke-linejoin="round"
                stroke-dasharray=[self.dashed.then_some("5 4")] {}
        }
    }

    /// The legend's sample, 20 pixels wide and centred on `(x, y)`.
    pub(super) fn swatch(&self, x: f64, y: f64) -> Markup {
        html! {
            @if self.kind == Kind::Bars { rect x=(x - 6.0) y=(y - 6.0) width="12" height="12" fill=(self.colour) fill-opacity=(self.opacity) {} }
            @if matches!(self.kind, Kind::Line | Kind::Curve) { (self.stroke([(x - 10.0, y), (x + 10.0, y)].into_iter())) }
            @if matches!(self.kind, Kind::Line | Kind::Scatter) { (self.markers([(x, y)].into_iter())) }
        }
    }

    /// A bar reaches from `slot.0` to `slot.1` around its category.
    pub(super) fn draw(&self, x: &Ruler, y: &Ruler, slot: (f64, f64)) -> Markup {
        let shift = if self.kind == Kind::Bars { (slot.0 + slot.1) / 2.0 } else { 0.0 };
        let points = || self.points.iter().filter(|point| point.0.is_finite() && point.1.is_finite());
        let places = || points().map(|point| (x.at(point.0), y.at(point.1)));
        let spans =
            self.points.iter().zip(&self.intervals).filter(|(point, span)| (point.0 + span.0 + span.1).is_finite());
        let spans: Vec<_> = spans.map(|(point, span)| (x.at(point.0 + shift), y.at(span.0), y.at(span.1))).collect();
        let joined = matches!(self.kind, Kind::Line | Kind::Curve);
        html! {
            @if self.kind == Kind::Bars {
                @for (place, height) in points() {
                    path fill=(self.colour) fill-opacity=(self.opacity) d={
                        "M" (x.at(place + slot.0)) " " (y.at(0.0)) "V" (y.at(*height))
                        "H" (x.at(place + slot.1)) "V" (y.at(0.0)) "Z"
                    } {}
                }
            }
            @if joined && spans.len() > 1 {
                @let outline = spans.iter().map(|s| (s.0, s.1)).chain(spans.iter().rev().map(|s| (s.0, s.2)));
                polygon points=(list(outline)) fill=(self.colour) fill-opacity="0.13" {}
            } @else {
                @for (at, low, high) in &spans {
                    path d={ "M" (at) " " (low) "h-3h6h-3V" (high) "h-3h6" } fill="none" stroke-width="1.3"
                        stroke=(if self.kind == Kind::Bars { super::INK } else { self.colour }) {}
                }
            }
            @if joined { (self.stroke(places())) }
            @if matches!(self.kind, Kind::Line | Kind::Scatter) { (self.markers(places())) }
        }
    }
}

fn list(places: impl Iterator<Item = (f64, f64)>) -> String {
    places.map(|(x, y)| format!("{x},{y} ")).collect()
}
