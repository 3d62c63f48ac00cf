//! Picture statistics by condition, so that a difference other than the face shows.

use super::statistics::Statistics;
use indexmap::IndexMap;
use pareido_core::manifest::Item;
use serde::Serialize;

/// What is measured of each picture.
pub const MEASURES: [&str; 4] = ["luminance", "contrast", "spectral_slope", "feature_contrast"];

type Values = [Option<f32>; MEASURES.len()];

/// A picture's [`MEASURES`]. A real scene has no features whose contrast could be measured.
#[derive(Clone, Copy)]
pub struct Measured(pub Statistics, pub Option<f32>);

impl Measured {
    fn values(&self) -> Values {
        let Measured(Statistics { luminance, contrast, spectral_slope }, feature_contrast) = *self;
        [Some(luminance), Some(contrast), Some(spectral_slope), feature_contrast]
    }
}

/// The pictures that differ only in their source.
#[derive(Serialize)]
pub struct Condition {
    pub conditions: IndexMap<String, String>,
    pub pictures: usize,
    #[serde(flatten)]
    pub mean: IndexMap<&'static str, Option<f32>>,
    pub sd: IndexMap<&'static str, Option<f32>>,
}

pub fn by_condition(items: &[Item], measured: &[Measured]) -> Vec<Condition> {
    let mut groups: IndexMap<Vec<_>, Vec<Values>> = IndexMap::new();
    for (item, measured) in items.iter().zip(measured) {
        let shared = item.conditions.clone().into_iter().filter(|(name, _)| name != "source" && name != "kind");
        groups.entry(shared.collect()).or_default().push(measured.values());
    }
    let condition = |(conditions, rows): (Vec<_>, Vec<Values>)| {
        let (mut mean, mut sd, count) = (IndexMap::new(), IndexMap::new(), rows.len() as f32);
        for (column, name) in MEASURES.into_iter().enumerate() {
            let values = || rows.iter().map(|row| row[column]);
            let centre = values().sum::<Option<f32>>().map(|sum| sum / count);
            let squares: Option<f32> = values().map(|value| Some((value? - centre?).powi(2))).sum();
            mean.insert(name, centre);
            sd.insert(name, squares.filter(|_| count > 1.0).map(|squares| (squares / (count - 1.0)).sqrt()));
        }
        Condition { conditions: conditions.into_iter().collect(), pictures: rows.len(), mean, sd }
    };
    groups.into_iter().map(condition).collect()
}

/// One row per item, to be joined to a trial table.
pub fn csv(items: &[Item], measured: &[Measured]) -> String {
    let row = |(item, measured): (&Item, &Measured)| {
        let cells = measured.values().map(|value| value.map(|value| format!("{value:.4}")).unwrap_or_default());
        format!("{},{}\n", item.id, cells.join(","))
    };
    format!("item,{}\n{}", MEASURES.join(","), items.iter().zip(measured).map(row).collect::<String>())
}
