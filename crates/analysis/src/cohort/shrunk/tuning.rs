//! Chooses on inner folds how far to leave the count, and how many items are enough.
//!
//! The Gaussian model cannot be its own judge. It takes items as independent but for two factors, so look-alike items
//! pass for repeated evidence; and it overrates a few items when errors are rare.

use super::{Graded, evidence_at, measure, rank_measured};
use crate::cohort::data::{Sample, Split};
use crate::cohort::validation::fold_auc;
use pareido_core::seed::Seed;
use rayon::prelude::*;

/// Tried in turn. The last is the plain count.
const TRUSTS: [f64; 3] = [1.0, 0.5, 0.0];
/// Less trust, or more items, must gain this much AUC to be preferred.
const AUC_TOLERANCE: f64 = 0.015;
const SHORTEST_TEST: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub use_ratings: bool,
    /// The share of each departure from the count that is kept, after it has been shrunk.
    pub trust: f64,
}

/// Each person's evidence after each item, from a fold that had not seen them, and whether they are positive.
struct Paths(Vec<(Vec<f64>, bool)>);

impl Paths {
    /// `measured` is of each split's training people.
    fn of(splits: &[Split], measured: &[Vec<Graded>], recipe: Recipe) -> Paths {
        let paths = splits.par_iter().zip(measured).flat_map_iter(|(Split { train, held_out }, graded)| {
            let ranking = rank_measured(train, graded, usize::MAX, recipe);
            held_out.iter().map(move |&person| (ranking.path_of(person), train.cohort.is_positive[person]))
        });
        Paths(paths.collect())
    }

    fn auc(&self, length: usize) -> f64 {
        fold_auc(self.0.iter().map(|(path, positive)| (evidence_at(path, length), *positive)))
    }
}

/// The recipe, and the length down to which dropping the last items costs next to nothing.
pub fn tune(sample: &Sample, use_ratings: bool, seed: Seed) -> (Recipe, usize) {
    let (splits, all) = (sample.folds(seed.named("tuning")), sample.items.len());
    let measured: Vec<_> = splits.par_iter().map(|split| measure(&split.train, use_ratings)).collect();
    let recipes = TRUSTS.map(|trust| Recipe { use_ratings, trust });
    let tried = recipes.map(|recipe| (recipe, Paths::of(&splits, &measured, recipe)));
    let best = tried.iter().map(|(_, paths)| paths.auc(all)).fold(0.0, f64::max);
    let (recipe, paths) = tried.iter().find(|(_, paths)| paths.auc(all) >= best - AUC_TOLERANCE).unwrap_or(&tried[0]);
    let wanted = paths.auc(all) - AUC_TOLERANCE;
    let shorter =
        |&length: &usize| (length > SHORTEST_TEST && !splits.is_empty()).then(|| length - length.div_ceil(20));
    let lengths = std::iter::successors(Some(all), shorter);
    (*recipe, lengths.take_while(|&length| paths.auc(length) >= wanted).last().unwrap_or(all))
}
