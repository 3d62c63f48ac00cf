//! A form's predictions, for each kind of picture in it at each power.

use crate::estimate::{mean, median};
use pareido_core::manifest::{Item, Truth};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LevelPrediction {
    pub truth: Truth,
    /// See [`role_of`].
    pub role: String,
    /// `None` for the pictures that have none, such as blanks.
    pub power: Option<f64>,
    pub pictures: usize,
    pub mean: f64,
    pub median: f64,
    /// How many are above the threshold.
    pub seen: usize,
}

/// What a picture is to its form, such as `blank`, `lure`, `inverted control` or `planted face`.
pub fn role_of(item: &Item) -> String {
    let condition = |name: &str| item.conditions.get(name);
    match (item.truth, condition("anchor"), condition("control").filter(|control| *control != "none")) {
        (_, Some(anchor), _) => format!("real {anchor}"),
        (Truth::Signal, ..) => "planted face".into(),
        (Truth::Noise, _, Some(control)) => format!("{control} control"),
        (Truth::Noise, ..) if condition("lure_power").is_some() => "lure".into(),
        (Truth::Noise, ..) if condition("features").is_some() => "control".into(),
        (Truth::Noise, ..) => "blank".into(),
    }
}

/// Those without a face come first, and each role is in order of power. Practice pictures are left out.
pub fn by_level(predictions: &[(&Item, f64)], threshold: f64) -> Vec<LevelPrediction> {
    let level_of = |item: &Item| {
        let power = item.conditions.get("lure_power").or(item.conditions.get("power"));
        let power = power.and_then(|power| power.parse::<f64>().ok()).filter(|power| power.is_finite());
        (item.truth == Truth::Signal, role_of(item), power)
    };
    let mut scored: Vec<_> = predictions.iter().filter(|(item, _)| !item.practice).collect();
    scored.sort_by(|(a, _), (b, _)| level_of(a).partial_cmp(&level_of(b)).expect("powers are finite"));

    let mut levels = Vec::new();
    for level in scored.chunk_by(|(a, _), (b, _)| level_of(a) == level_of(b)) {
        let (first, _) = level[0];
        let (_, role, power) = level_of(first);
        let mut values: Vec<f64> = level.iter().map(|(_, prediction)| *prediction).collect();
        levels.push(LevelPrediction {
            truth: first.truth,
            role,
            power,
            pictures: values.len(),
            mean: mean(&values).expect("a level has a picture"),
            median: median(&mut values).expect("a level has a picture"),
            seen: values.iter().filter(|&&value| value > threshold).count(),
        });
    }
    levels
}
