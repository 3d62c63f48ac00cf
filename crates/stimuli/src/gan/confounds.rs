//! Picture statistics by condition, so that a difference other than the face shows.

use super::statistics::Statistics;
use indexmap::IndexMap;
use pareido_core::manifest::Item;
use serde::Serialize;

/// What is measured of each picture.
pub const MEASURES: [&str; 4] = ["luminance", "contrast", "spectral_slope", "feature_contrast"];
/// Pictures that differ only in these are of one condition.
const POOLED_OVER: [&str; 2] = ["source", "kind"];

/// One picture's values, in the order of [`MEASURES`].
type MeasureRow = [Option<f32>; MEASURES.len()];
/// The name and level of each factor that defines a condition.
type FactorLevels = Vec<(String, String)>;

#[derive(Clone, Copy)]
pub struct PictureMeasures {
    pub statistics: Statistics,
    /// Of its eyes and mouth. A real scene has none.
    pub feature_contrast: Option<f32>,
}

impl PictureMeasures {
    fn row(&self) -> MeasureRow {
        let Statistics { luminance, contrast, spectral_slope } = self.statistics;
        [Some(luminance), Some(contrast), Some(spectral_slope), self.feature_contrast]
    }
}

/// A summary of the pictures that differ only in their source.
#[derive(Clone, Debug, Serialize)]
pub struct ConditionSummary {
    /// The level of each factor.
    pub conditions: IndexMap<String, String>,
    pub pictures: usize,
    /// By measure. `None` where a picture lacks the measure.
    #[serde(flatten)]
    pub mean: IndexMap<&'static str, Option<f32>>,
    /// By measure. `None` for a single picture too.
    pub sd: IndexMap<&'static str, Option<f32>>,
}

impl ConditionSummary {
    fn of(levels: FactorLevels, rows: &[MeasureRow]) -> ConditionSummary {
        let mut means = IndexMap::new();
        let mut sds = IndexMap::new();
        for (column, measure) in MEASURES.into_iter().enumerate() {
            let values: Option<Vec<f32>> = rows.iter().map(|row| row[column]).collect();
            means.insert(measure, values.as_deref().map(mean));
            sds.insert(measure, values.as_deref().and_then(sample_sd));
        }
        ConditionSummary { conditions: levels.into_iter().collect(), pictures: rows.len(), mean: means, sd: sds }
    }
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

/// `√(Σ(x − mean)² / (n − 1))`, which needs two values.
fn sample_sd(values: &[f32]) -> Option<f32> {
    if values.len() < 2 {
        return None;
    }
    let mean = mean(values);
    let sum_of_squares: f32 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((sum_of_squares / (values.len() - 1) as f32).sqrt())
}

/// The conditions in the order of their first items. `measured` has an entry for each item.
pub fn by_condition(items: &[Item], measured: &[PictureMeasures]) -> Vec<ConditionSummary> {
    let mut groups: IndexMap<FactorLevels, Vec<MeasureRow>> = IndexMap::new();
    for (item, measured) in items.iter().zip(measured) {
        let mut levels: FactorLevels = item.conditions.clone().into_iter().collect();
        levels.retain(|(factor, _)| !POOLED_OVER.contains(&factor.as_str()));
        groups.entry(levels).or_default().push(measured.row());
    }
    groups.into_iter().map(|(levels, rows)| ConditionSummary::of(levels, &rows)).collect()
}

/// One row per item, to be joined to a trial table.
pub fn csv(items: &[Item], measured: &[PictureMeasures]) -> String {
    let mut csv = format!("item,{}\n", MEASURES.join(","));
    for (item, measured) in items.iter().zip(measured) {
        let cells = measured.row().map(csv_cell);
        csv += &format!("{},{}\n", item.id, cells.join(","));
    }
    csv
}

fn csv_cell(value: Option<f32>) -> String {
    value.map(|value| format!("{value:.4}")).unwrap_or_default()
}
