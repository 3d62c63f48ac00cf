//! How well the methods do: on whole people held out, and under the paper's own protocol.

mod accuracy;
mod baselines;
mod held_out;
mod paper;
#[cfg(test)]
mod tests;

pub use accuracy::{Accuracy, Auc};
pub(super) use accuracy::{Judged, fold_auc};
pub use held_out::{Adaptive, AtLength, Evaluation, HeldOut, Plan, Scored, evaluate};
pub use paper::{PaperEvaluation, PaperRow, Placed, maps, paper_protocol};

use serde::Serialize;

/// The ways of telling the groups apart that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rival {
    Shrunk,
    Adaptive,
    ErrorCount,
    RandomItems,
    DetectionCount,
    Hamming,
    OneWaySelected,
    OneWayRandom,
    TwoWaySelected,
    TwoWayRandom,
}

impl Rival {
    /// The rows of the paper's Table 1, with the pictures and mAP that it reports.
    pub const PUBLISHED: [(Rival, f64, f64); 6] = [
        (Rival::DetectionCount, 420.0, 0.6565),
        (Rival::Hamming, 420.0, 0.5322),
        (Rival::OneWaySelected, 68.5, 0.9014),
        (Rival::OneWayRandom, 68.5, 0.6472),
        (Rival::TwoWaySelected, 78.5, 0.8736),
        (Rival::TwoWayRandom, 78.5, 0.7438),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Rival::Shrunk => "Weighted count of errors, chosen items",
            Rival::Adaptive => "Weighted count of errors, stopping early",
            Rival::ErrorCount => "Plain count of errors, whole test",
            Rival::RandomItems => "Plain count of errors, random items",
            Rival::DetectionCount => "Difference in number of yeses",
            Rival::Hamming => "Hamming distance",
            Rival::OneWaySelected => "One-way embedding, chosen items",
            Rival::OneWayRandom => "One-way embedding, random items",
            Rival::TwoWaySelected => "Two-way embedding, chosen items",
            Rival::TwoWayRandom => "Two-way embedding, random items",
        }
    }
}
