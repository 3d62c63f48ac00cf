//! The ways of telling the groups apart that are compared.

use crate::cohort::embedding::Loss;
use crate::cohort::settings::FitMethod;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ComparedMethod {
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

impl ComparedMethod {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shrunk => "Weighted count of errors, chosen items",
            Self::Adaptive => "Weighted count of errors, stopping early",
            Self::ErrorCount => "Plain count of errors, whole test",
            Self::RandomItems => "Plain count of errors, random items",
            Self::DetectionCount => "Difference in number of yeses",
            Self::Hamming => "Hamming distance",
            Self::OneWaySelected => "One-way embedding, chosen items",
            Self::OneWayRandom => "One-way embedding, random items",
            Self::TwoWaySelected => "Two-way embedding, chosen items",
            Self::TwoWayRandom => "Two-way embedding, random items",
        }
    }

    pub(super) fn fitted_by(method: FitMethod) -> Self {
        match method {
            FitMethod::Shrunk => Self::Shrunk,
            FitMethod::Paper { loss, .. } => Self::embedding_of_selected_items(loss),
        }
    }

    pub(super) fn embedding_of_selected_items(loss: Loss) -> Self {
        match loss {
            Loss::OneWay => Self::OneWaySelected,
            Loss::TwoWay => Self::TwoWaySelected,
        }
    }

    pub(super) fn embedding_of_random_items(loss: Loss) -> Self {
        match loss {
            Loss::OneWay => Self::OneWayRandom,
            Loss::TwoWay => Self::TwoWayRandom,
        }
    }
}
