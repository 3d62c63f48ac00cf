//! A model's map: its reference people, and perhaps one person among them.

use crate::i18n::Words;
use crate::plot::{Axis, Plot, Series};
use pareido_analysis::cohort::{Model, People};
use std::collections::HashMap;

/// The groups in the order of their styles: the positive one is second, and so vermilion.
pub(crate) fn groups<'a>(people: &'a People, positive: &'a str) -> Vec<&'a str> {
    let mut groups: Vec<&str> = people.groups.keys().map(String::as_str).filter(|group| *group != positive).collect();
    groups.insert(groups.len().min(1), positive);
    groups
}

/// It names no reference person, so that it may go in someone else's report.
pub(crate) fn reference_map(model: &Model, person: Option<[f64; 2]>, words: Words) -> Plot {
    let label = |id: &str| words.with(id, &[("group", model.positive.as_str().into())]);
    let axes = if model.is_adaptive() { ["map-resemblance", "map-readiness"] } else { ["map-first", "map-second"] };
    let places = fanned_out(model);
    let group = |(style, group): (usize, &str)| {
        let members = model.references.iter().zip(&places).filter(|(reference, _)| reference.group == group);
        let series = Series::scatter(group, members.map(|(_, &place)| place)).style(style);
        if places.len() > 500 { series.faint() } else { series }
    };
    let heights = || places.iter().map(|place| place.1).chain(person.map(|place| place[1]));
    let (low, high) = (heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max));
    // Where the answers say nothing of the group, the boundary lies far outside the map.
    let boundary =
        model.boundary_on_map().filter(|&x| places.iter().any(|p| p.0 < x) && places.iter().any(|p| p.0 > x));
    Plot::new(&label("map-title"), Axis::linear(&label(axes[0])), Axis::linear(&label(axes[1])))
        .with_all(groups(&model.people, &model.positive).into_iter().enumerate().map(group))
        .with_all(boundary.map(|x| Series::reference(&label("map-boundary"), [(x, low), (x, high)])))
        .with_all(person.map(|[x, y]| Series::scatter(&label("map-person"), [(x, y)]).highlighted()))
}

/// People who gave the same answers share a place. They are set in a small spiral around it, so that each one shows.
fn fanned_out(model: &Model) -> Vec<(f64, f64)> {
    let extent = [0, 1].map(|axis| {
        let values = || model.references.iter().map(|reference| reference.place[axis]);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    });
    let mut sharing: HashMap<[u64; 2], f64> = HashMap::new();
    let fanned = model.references.iter().map(|reference| {
        let before = *sharing.entry(reference.place.map(f64::to_bits)).and_modify(|count| *count += 1.0).or_default();
        let (radius, (sin, cos)) = (0.009 * before.min(40.0).sqrt(), (2.4 * before).sin_cos());
        (reference.place[0] + extent[0] * radius * cos, reference.place[1] + 1.5 * extent[1] * radius * sin)
    });
    fanned.collect()
}
