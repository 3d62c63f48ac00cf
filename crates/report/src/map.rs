//! A model's map: its reference people, and perhaps one person among them.

use crate::i18n::Words;
use crate::plot::{Axis, Plot, Series};
use pareido_analysis::cohort::{Headcount, Model};
use std::collections::HashMap;

/// With more people than this on a plot, their dots are small and pale.
pub(crate) const MAX_BOLD_DOTS: usize = 500;

/// The golden angle in radians. Turning by it packs dots evenly, as in a sunflower.
const SPIRAL_TURN: f64 = 2.4;
/// As a share of the map's extent, the `k`th dot lies `√k` times this from its true place.
const SPIRAL_SPACING: f64 = 0.009;
/// After so many dots the spiral grows no wider.
const MAX_SPIRAL_DOTS: f64 = 40.0;
/// A map is drawn wider than it is tall, so the spiral is stretched upward to look round.
const SPIRAL_STRETCH: f64 = 1.5;

/// The groups in the order of their styles: the positive one is second, and so vermilion.
pub(crate) fn groups_in_style_order<'a>(people: &'a Headcount, positive: &'a str) -> Vec<&'a str> {
    let mut groups: Vec<&str> = people.groups.keys().map(String::as_str).filter(|group| *group != positive).collect();
    groups.insert(groups.len().min(1), positive);
    groups
}

/// It names no reference person, so that it may go in someone else's report.
pub(crate) fn reference_map(model: &Model, person: Option<[f64; 2]>, words: Words) -> Plot {
    let label = |id: &str| words.with(id, &[("group", model.positive.as_str().into())]);
    let [x_id, y_id] =
        if model.is_adaptive() { ["map-resemblance", "map-readiness"] } else { ["map-first", "map-second"] };
    let mut plot = Plot::new(&label("map-title"), Axis::linear(&label(x_id)), Axis::linear(&label(y_id)));

    let places = fanned_out(model);
    for (style, group) in groups_in_style_order(&model.people, &model.positive).into_iter().enumerate() {
        let members = model.references.iter().zip(&places).filter(|(reference, _)| reference.group == group);
        let dots = Series::scatter(group, members.map(|(_, &place)| place)).style(style);
        plot = plot.with(if places.len() > MAX_BOLD_DOTS { dots.faint() } else { dots });
    }

    // Where the answers say nothing of the group, the boundary lies far outside the map, and is not drawn.
    let across = Span::of(places.iter().map(|&(x, _)| x));
    if let Some(boundary) = model.boundary_on_map().filter(|&x| across.low < x && x < across.high) {
        let upward = Span::of(places.iter().map(|&(_, y)| y).chain(person.map(|[_, y]| y)));
        plot = plot.with(Series::reference(&label("map-boundary"), [(boundary, upward.low), (boundary, upward.high)]));
    }

    if let Some([x, y]) = person {
        plot = plot.with(Series::scatter(&label("map-person"), [(x, y)]).highlighted());
    }
    plot
}

/// People who gave the same answers share a place. They are set in a small spiral around it, so that each one shows.
fn fanned_out(model: &Model) -> Vec<(f64, f64)> {
    let true_places = || model.references.iter().map(|reference| reference.place);
    let width = Span::of(true_places().map(|[x, _]| x)).length();
    let height = Span::of(true_places().map(|[_, y]| y)).length();

    let mut dots_at_place: HashMap<[u64; 2], f64> = HashMap::new();
    let mut fanned = Vec::new();
    for [x, y] in true_places() {
        let earlier_dots = dots_at_place.entry([x.to_bits(), y.to_bits()]).or_default();
        let radius = SPIRAL_SPACING * earlier_dots.min(MAX_SPIRAL_DOTS).sqrt();
        let (sin, cos) = (SPIRAL_TURN * *earlier_dots).sin_cos();
        fanned.push((x + width * radius * cos, y + SPIRAL_STRETCH * height * radius * sin));
        *earlier_dots += 1.0;
    }
    fanned
}

/// The least and the greatest of some coordinates.
struct Span {
    low: f64,
    high: f64,
}

impl Span {
    fn of(values: impl Iterator<Item = f64>) -> Span {
        let mut span = Span { low: f64::MAX, high: f64::MIN };
        for value in values {
            span.low = span.low.min(value);
            span.high = span.high.max(value);
        }
        span
    }

    fn length(&self) -> f64 {
        self.high - self.low
    }
}
