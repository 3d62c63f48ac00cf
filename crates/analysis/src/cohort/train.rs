//! Learns a short test from a sample and calibrates it. Cross-validation repeats all of this inside each fold.

use super::calibration::PlattScaling;
use super::data::{Sample, Split};
use super::embedding::{EmbeddingTrainer, TrainedEmbedding};
use super::groups::{ByGroup, Labelled};
use super::settings::{FitMethod, FitSettings};
use super::shrunk::{Ranking, set_stopping_rule, tune};
use pareido_core::seed::Seed;
use rayon::prelude::*;

/// How many times the training people are split into inner folds to calibrate.
const INNER_REPEATS: usize = 2;

/// What either method learns from a sample: a short test that gives evidence.
pub enum LearnedTest<'a> {
    Shrunk(Ranking<'a>),
    Paper(TrainedEmbedding<'a>),
}

impl<'a> LearnedTest<'a> {
    pub fn new(sample: &Sample<'a>, settings: &FitSettings, seed: Seed) -> LearnedTest<'a> {
        match settings.method {
            FitMethod::Shrunk => {
                let tuning = tune(sample, !settings.ignore_ratings, seed);
                let length = settings.max_items.unwrap_or(tuning.length);
                LearnedTest::Shrunk(Ranking::new(sample, length, tuning.hyperparameters))
            }
            FitMethod::Paper { loss, .. } => {
                let sparsity = settings.sparsity(loss, sample.items.len());
                LearnedTest::Paper(EmbeddingTrainer::new(sample, seed).train(loss, sparsity))
            }
        }
    }

    /// Learns from other people, with the same length and hyperparameters.
    fn relearn(&self, sample: &Sample<'a>, settings: &FitSettings, seed: Seed) -> LearnedTest<'a> {
        let length = self.items().len().max(1);
        match self {
            LearnedTest::Shrunk(ranking) => LearnedTest::Shrunk(Ranking::new(sample, length, ranking.hyperparameters)),
            LearnedTest::Paper(_) => {
                let same_length = FitSettings { max_items: Some(length), ..*settings };
                LearnedTest::new(sample, &same_length, seed)
            }
        }
    }

    /// The cohort's items that it asks, in order.
    pub fn items(&self) -> &[usize] {
        match self {
            LearnedTest::Shrunk(ranking) => &ranking.items,
            LearnedTest::Paper(trained) => &trained.items,
        }
    }

    /// For each person held out of the split that it was learned from.
    pub fn held_out_evidence(&self, split: &Split) -> Vec<f64> {
        match self {
            LearnedTest::Shrunk(ranking) => split.held_out.iter().map(|&person| ranking.evidence_of(person)).collect(),
            LearnedTest::Paper(trained) => trained.evidence(&split.train, &split.held_out),
        }
    }
}

/// A short test that gives probabilities. If it has an adaptive version, its stopping rule is set.
pub struct CalibratedTest<'a> {
    pub test: LearnedTest<'a>,
    pub calibration: PlattScaling,
}

pub fn train<'a>(sample: &Sample<'a>, settings: &FitSettings, seed: Seed) -> CalibratedTest<'a> {
    let mut test = LearnedTest::new(sample, settings, seed);
    let calibration = calibrate(&test, sample, settings, seed);
    if let LearnedTest::Shrunk(ranking) = &mut test {
        let mean_items = settings.mean_items_for(ranking.items.len(), sample.cohort.items());
        set_stopping_rule(ranking, &sample.people, calibration.boundary(), mean_items);
    }
    CalibratedTest { test, calibration }
}

/// A test's evidence is too strong on the people whom it was learned from. So it is learned again on inner folds, and
/// calibrated on the people whom those held out.
fn calibrate<'a>(test: &LearnedTest<'a>, sample: &Sample<'a>, settings: &FitSettings, seed: Seed) -> PlattScaling {
    let splits = sample.repeated_folds(INNER_REPEATS, seed.named("inner"));
    let cases: Vec<Labelled<f64>> = splits
        .par_iter()
        .flat_map_iter(|split| split.label(test.relearn(&split.train, settings, seed).held_out_evidence(split)))
        .collect();
    PlattScaling::fit(&cases, ByGroup::count(sample.labels()))
}
