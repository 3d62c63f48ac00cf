//! Places `[x, y]` on a two-dimensional map.

use super::groups::{ByGroup, Labelled};
use crate::average::RunningMean;

/// The mean place.
pub fn centroid(places: impl ExactSizeIterator<Item = [f64; 2]>) -> [f64; 2] {
    let count = places.len() as f64;
    let mut mean_x = 0.0;
    let mut mean_y = 0.0;
    for [x, y] in places {
        mean_x += x / count;
        mean_y += y / count;
    }
    [mean_x, mean_y]
}

/// Along each axis.
pub fn standard_deviations(places: &[[f64; 2]]) -> [f64; 2] {
    let [mean_x, mean_y] = centroid(places.iter().copied());
    let variances = centroid(places.iter().map(|[x, y]| [(x - mean_x).powi(2), (y - mean_y).powi(2)]));
    variances.map(f64::sqrt)
}

/// Euclidean.
pub fn distance([x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) -> f64 {
    ((x1 - x2).powi(2) + (y1 - y2).powi(2)).sqrt()
}

/// Evidence from a place: its mean distance to the other references, less its mean distance to the positive ones.
pub fn distance_evidence(place: [f64; 2], references: impl Iterator<Item = Labelled<[f64; 2]>>) -> f64 {
    let mut distances = ByGroup::<RunningMean>::default();
    for reference in references {
        distances.side_mut(reference.is_positive).add(distance(place, reference.value));
    }
    let mean_distance = distances.map(|side| side.checked_mean().unwrap_or(0.0));
    mean_distance.others - mean_distance.positive
}
