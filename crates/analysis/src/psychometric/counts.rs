//! The data that a curve is fitted to.

use serde::{Deserialize, Serialize};

/// The answers at one level. The counts are fractions where replicates were averaged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LevelCounts {
    pub level: f64,
    pub trials: f64,
    /// The trials in which the face was seen.
    pub seen: f64,
}

/// Adds up participants' counts, and drops the levels that nobody answered. All have the same levels in the same order.
pub fn pool_counts<'a>(participants: impl IntoIterator<Item = &'a [LevelCounts]>) -> Vec<LevelCounts> {
    let mut totals = Vec::new();
    for own_counts in participants {
        totals.resize(own_counts.len(), LevelCounts::default());
        for (total, counts) in totals.iter_mut().zip(own_counts) {
            total.level = counts.level;
            total.trials += counts.trials;
            total.seen += counts.seen;
        }
    }
    totals.retain(|total| total.trials > 0.0);
    totals
}
