//! What a summary is asked to do.

use super::measure::Measure;
use crate::detection::Scoring;
use serde::{Deserialize, Serialize};

/// By default the usual kind of visit is scored under the standard rule, and no levels are compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SummarySettings {
    pub scoring: Scoring,
    pub compare: Option<CompareSettings>,
    /// The curves are what is wanted, so the analysis is of the kind of visit in which a dial varies.
    pub calibrates: bool,
    /// Pools every visit that is not voided, whatever its status, protocol and length.
    pub all_visits: bool,
}

/// A comparison of one column's levels within participants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareSettings {
    pub column: String,
    /// The levels are compared separately for each value of this column.
    pub within: Option<String>,
    /// The levels to compare, in order; empty for all.
    pub levels: Vec<String>,
    /// What to compare; empty for [`Measure::THESIS`].
    pub measures: Vec<Measure>,
}

impl CompareSettings {
    pub(super) fn measures_or_default(&self) -> &[Measure] {
        if self.measures.is_empty() { &Measure::THESIS } else { &self.measures }
    }
}
