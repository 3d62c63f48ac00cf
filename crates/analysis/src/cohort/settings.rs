//! What a caller may choose about a fit, and the defaults.

use super::data::Cohort;
use super::embedding::{Loss, Sparsity};
use super::error::Error;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const ALLOWED_MEAN_ITEMS: Range<f64> = 5.0..1e6;
const ALLOWED_LAMBDA: Range<f64> = 0.0..1e6;

/// By default the adaptive test averages this share of the short one, but is never forced below so many items.
const ADAPTIVE_SHARE: f64 = 0.6;
const MIN_ADAPTIVE_ITEMS: f64 = 12.0;

/// How many pictures the paper started with, and how many it kept on average under each loss (its Table 1).
pub(super) const PAPER_ALL_ITEMS: f64 = 420.0;
pub(super) const PAPER_ONE_WAY_ITEMS: f64 = 68.5;
pub(super) const PAPER_TWO_WAY_ITEMS: f64 = 78.5;
/// A map has two dimensions.
const MIN_EMBEDDING_ITEMS: usize = 2;

/// How items are weighed and chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum FitMethod {
    /// A count of errors, reweighted as far as the data allow.
    #[default]
    Shrunk,
    /// The contrastive embedding.
    Paper {
        #[serde(default)]
        loss: Loss,
        /// The weight of the penalty, which then decides the length.
        #[serde(default)]
        lambda: Option<f64>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FitSettings {
    pub method: FitMethod,
    /// By default, as few as are about as accurate as the whole test; for the paper's method, the paper's share.
    pub max_items: Option<usize>,
    /// The most items that the adaptive test may take on average. By default 12, or more for a long test.
    pub mean_items: Option<f64>,
    /// The share of the positive group among those who will be tested. By default, its share of the cohort.
    pub prior: Option<f64>,
    /// Use only right and wrong, even where ratings part the groups better.
    pub ignore_ratings: bool,
}

impl FitSettings {
    pub fn check(&self) -> Result<(), Error> {
        if self.max_items == Some(0) {
            return Err(Error::ZeroItems);
        }
        if let Some(mean_items) = self.mean_items
            && !ALLOWED_MEAN_ITEMS.contains(&mean_items)
        {
            return Err(Error::BadMeanItems(mean_items));
        }
        if let Some(prior) = self.prior {
            check_prior(prior)?;
        }
        if let Some(lambda) = self.lambda() {
            if !ALLOWED_LAMBDA.contains(&lambda) {
                return Err(Error::BadLambda(lambda));
            }
            if self.max_items.is_some() {
                return Err(Error::LambdaWithMaxItems);
            }
        }
        Ok(())
    }

    fn lambda(&self) -> Option<f64> {
        match self.method {
            FitMethod::Shrunk => None,
            FitMethod::Paper { lambda, .. } => lambda,
        }
    }

    pub(super) fn prior_in(&self, cohort: &Cohort) -> f64 {
        self.prior.unwrap_or(cohort.people.positive as f64 / cohort.people.total as f64)
    }

    /// For a short test of this `length`. The default counts at most a quarter of the whole test.
    pub(super) fn mean_items_for(&self, length: usize, all_items: usize) -> f64 {
        let counted = length.min(all_items / 4);
        self.mean_items.unwrap_or((ADAPTIVE_SHARE * counted as f64).max(MIN_ADAPTIVE_ITEMS))
    }

    /// For an embedding that chooses among `all_items`.
    pub(super) fn sparsity(&self, loss: Loss, all_items: usize) -> Sparsity {
        match self.lambda() {
            Some(lambda) => Sparsity::Penalty(lambda),
            None => Sparsity::Keep(self.max_items.unwrap_or(papers_share_of(all_items, loss))),
        }
    }
}

fn papers_share_of(all_items: usize, loss: Loss) -> usize {
    let kept = match loss {
        Loss::OneWay => PAPER_ONE_WAY_ITEMS,
        Loss::TwoWay => PAPER_TWO_WAY_ITEMS,
    };
    let length = (all_items as f64 * kept / PAPER_ALL_ITEMS).round() as usize;
    length.max(MIN_EMBEDDING_ITEMS).min(all_items)
}

/// Whether a probability lies strictly between 0 and 1.
pub(super) fn has_finite_log_odds(probability: f64) -> bool {
    probability > 0.0 && probability < 1.0
}

pub(super) fn check_prior(prior: f64) -> Result<(), Error> {
    if has_finite_log_odds(prior) { Ok(()) } else { Err(Error::BadPrior(prior)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{from_value, json};

    #[test]
    fn a_request_may_leave_out_whatever_has_a_default() {
        assert_eq!(from_value::<FitSettings>(json!({})).unwrap(), FitSettings::default());
        let paper: FitSettings = from_value(json!({ "method": { "name": "paper" } })).unwrap();
        assert_eq!(paper.method, FitMethod::Paper { loss: Loss::OneWay, lambda: None });
        assert_eq!(from_value::<FitSettings>(json!(paper)).unwrap(), paper);
    }
}
