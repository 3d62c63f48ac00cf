//! Chooses on inner folds how far to leave the count, and how many items are enough.
//!
//! The Gaussian model cannot be its own judge. It takes items as independent but for two factors, so look-alike items
//! pass for repeated evidence; and it overrates a few items when errors are rare.

use super::ranking::{EvidencePath, GradedEstimates, Hyperparameters, Ranking};
use crate::cohort::accuracy::auc_of;
use crate::cohort::data::{Sample, Split};
use crate::cohort::groups::Labelled;
use pareido_core::seed::Seed;
use rayon::prelude::*;

/// In order of preference. The last gives the plain count.
const DEPARTURE_WEIGHTS: [f64; 3] = [1.0, 0.5, 0.0];
/// A later weight, or more items, must gain this much AUC to be preferred.
const AUC_TOLERANCE: f64 = 0.015;
/// A test of so many items is shortened no further.
const SHORT_ENOUGH: usize = 10;
/// Each step of shortening drops one item in this many.
const DROP_ONE_IN: usize = 20;

pub struct Tuning {
    pub hyperparameters: Hyperparameters,
    /// The length down to which dropping the last items costs next to nothing.
    pub length: usize,
}

/// How one choice of hyperparameters did on the inner folds.
struct TuningCandidate {
    hyperparameters: Hyperparameters,
    /// Each person's evidence, from a fold that had not seen them.
    paths: Vec<Labelled<EvidencePath>>,
}

impl TuningCandidate {
    /// `estimates` are from each split's training people.
    fn new(splits: &[Split], estimates: &[Vec<GradedEstimates>], hyperparameters: Hyperparameters) -> Self {
        let paths = splits.par_iter().zip(estimates).flat_map_iter(|(Split { train, held_out }, estimates)| {
            let ranking = Ranking::from_estimates(train, estimates, train.items.len(), hyperparameters);
            held_out.iter().map(move |&person| Labelled {
                value: ranking.path_of(person),
                is_positive: train.cohort.is_positive[person],
            })
        });
        TuningCandidate { hyperparameters, paths: paths.collect() }
    }

    /// Of the first `length` items, with the people of all the folds together.
    fn auc(&self, length: usize) -> f64 {
        auc_of(
            self.paths.iter().map(|path| Labelled { value: path.value.after(length), is_positive: path.is_positive }),
        )
    }

    /// Drops items from the end for as long as the AUC stays within the tolerance of the whole test's.
    fn shortest_length(&self, all_items: usize) -> usize {
        let wanted_auc = self.auc(all_items) - AUC_TOLERANCE;
        let mut length = all_items;
        while length > SHORT_ENOUGH {
            let shorter = length - length.div_ceil(DROP_ONE_IN);
            if self.auc(shorter) < wanted_auc {
                break;
            }
            length = shorter;
        }
        length
    }
}

/// A sample that is too small to split keeps the first weight and all its items.
pub fn tune(sample: &Sample, use_ratings: bool, seed: Seed) -> Tuning {
    let all_items = sample.items.len();
    let splits = sample.folds(seed.named("tuning"));
    let estimates: Vec<_> = splits.par_iter().map(|split| GradedEstimates::all(&split.train, use_ratings)).collect();
    let candidates = DEPARTURE_WEIGHTS
        .map(|departure_weight| Hyperparameters { use_ratings, departure_weight })
        .map(|hyperparameters| TuningCandidate::new(&splits, &estimates, hyperparameters));

    let aucs = candidates.each_ref().map(|candidate| candidate.auc(all_items));
    let best_auc = aucs.into_iter().fold(0.0, f64::max);
    let first_good_enough = aucs.iter().position(|&auc| auc >= best_auc - AUC_TOLERANCE).unwrap_or(0);
    let chosen = &candidates[first_good_enough];

    let length = if splits.is_empty() { all_items } else { chosen.shortest_length(all_items) };
    Tuning { hyperparameters: chosen.hyperparameters, length }
}
