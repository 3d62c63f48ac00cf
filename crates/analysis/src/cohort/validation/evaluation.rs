//! The result of cross-validation over whole people.

use super::methods::ComparedMethod;
use crate::cohort::accuracy::{Accuracy, Auc};
use crate::cohort::data::Headcount;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub positive: String,
    pub people: Headcount,
    /// In each draw.
    pub folds: usize,
    /// How often the folds were drawn.
    pub repeats: usize,
    pub prior: f64,
    /// The method that `items` and `accuracy` are of.
    pub method: ComparedMethod,
    pub all_items: usize,
    /// The mean length of the test over the folds.
    pub items: f64,
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// The AUC of guessing.
    pub chance: f64,
    /// The plain count of errors on the whole test.
    pub count: MethodScore,
    /// The same on as many random items as the method kept.
    pub random: MethodScore,
    /// The method, the two counts and the paper's methods.
    pub methods: Vec<MethodScore>,
    /// `None` for the paper's method.
    pub adaptive: Option<AdaptiveAccuracy>,
    /// Of the default method.
    pub by_length: Vec<AtLength>,
    /// The length that `fit` keeps when none is given.
    pub suggested_items: usize,
    pub participants: Vec<HeldOutPerson>,
}

impl Evaluation {
    /// With the adaptive test's length and accuracy in place of the short test's.
    pub fn led_by_adaptive(self) -> Evaluation {
        let Some(AdaptiveAccuracy { mean_items, accuracy, .. }) = self.adaptive.clone() else { return self };
        Evaluation { method: ComparedMethod::Adaptive, items: mean_items, accuracy, ..self }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct MethodScore {
    pub method: ComparedMethod,
    /// The mean length of its test over the folds.
    pub items: f64,
    #[serde(flatten)]
    pub auc: Auc,
}

#[derive(Clone, Debug, Serialize)]
pub struct AdaptiveAccuracy {
    pub mean_items: f64,
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// The share of people placed as the whole short test places them.
    pub agreement: f64,
}

/// The default method's accuracy on its first so many items.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct AtLength {
    pub items: usize,
    pub auc: f64,
    pub auc_interval: [f64; 2],
    /// Of a plain count on so many random items.
    pub random_auc: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct HeldOutPerson {
    pub participant: String,
    pub group: String,
    /// The mean over the models that had not seen them.
    pub probability: f64,
}
