//! Measures every method on one fold: each learns from the training people, and is judged on those held out.

use super::baselines::{CountShares, ErrorCount};
use super::methods::ComparedMethod;
use crate::average::mean;
use crate::cohort::accuracy::{HeldOutResult, auc_of, fold_auc};
use crate::cohort::calibration::PlattScaling;
use crate::cohort::data::Split;
use crate::cohort::embedding::{EmbeddingTrainer, Loss, Sparsity, TrainedEmbedding};
use crate::cohort::settings::FitSettings;
use crate::cohort::shrunk::{EvidencePath, Ranking, tune};
use crate::cohort::train::{CalibratedTest, LearnedTest, train};
use pareido_core::seed::Seed;
use rand::seq::SliceRandom;

/// How many random sets of items each fold tries.
const RANDOM_DRAWS: usize = 5;

/// What is to be measured on every fold.
pub struct FoldTask<'a> {
    pub settings: &'a FitSettings,
    /// At which to compare chosen with random items.
    pub lengths: &'a [usize],
    /// `None` leaves out the paper's methods.
    pub count_shares: Option<&'a CountShares>,
}

/// What one fold measured. `methods` and `by_length` are in the same order in every fold.
pub struct FoldResults {
    /// Of the fitted method's short test.
    pub results: Vec<HeldOutResult>,
    pub adaptive: Option<AdaptiveReplay>,
    pub methods: Vec<FoldScore>,
    pub by_length: Vec<LengthAucs>,
}

/// What the adaptive test would have said of each held-out person.
pub struct AdaptiveReplay {
    pub results: Vec<HeldOutResult>,
    /// How many items it would have asked each.
    pub lengths: Vec<f64>,
}

pub struct FoldScore {
    pub method: ComparedMethod,
    pub items: f64,
    pub auc: f64,
}

impl FoldScore {
    fn new(method: ComparedMethod, items: usize, auc: f64) -> FoldScore {
        FoldScore { method, items: items as f64, auc }
    }
}

/// The AUCs of two tests of the same length.
pub struct LengthAucs {
    pub of_chosen_items: f64,
    pub of_random_items: f64,
}

impl FoldTask<'_> {
    pub fn measure(&self, split: &Split, seed: Seed) -> FoldResults {
        let sample = &split.train;
        let prior = self.settings.prior_in(sample.cohort);
        let CalibratedTest { test, calibration } = train(sample, self.settings, seed);
        let length = test.items().len();
        let results = HeldOutResult::all(split, &test.held_out_evidence(split), &calibration, prior);
        let adaptive = match &test {
            LearnedTest::Shrunk(ranking) => Some(replay_adaptive_test(ranking, split, &calibration, prior)),
            LearnedTest::Paper(_) => None,
        };

        let chosen_items = self.chosen_items(&test, split, seed);
        let error_count = ErrorCount::new(split);
        let random_items = RandomItems::new(&error_count, split, seed);

        let fitted_method = ComparedMethod::fitted_by(self.settings.method);
        let mut methods = vec![FoldScore::new(fitted_method, length, fold_auc(&results))];
        if let Some(replay) = &adaptive {
            let items = mean(replay.lengths.iter().copied());
            methods.push(FoldScore { method: ComparedMethod::Adaptive, items, auc: fold_auc(&replay.results) });
        }
        methods.push(FoldScore::new(ComparedMethod::ErrorCount, sample.items.len(), error_count.auc(&sample.items)));
        methods.push(FoldScore::new(ComparedMethod::RandomItems, length, random_items.auc(length)));
        if fitted_method != ComparedMethod::Shrunk {
            methods.push(FoldScore::new(ComparedMethod::Shrunk, length, chosen_items.auc(length)));
        }
        if let Some(count_shares) = self.count_shares {
            let of_paper = papers_methods(count_shares, split, length, seed);
            methods.extend(of_paper.into_iter().filter(|score| score.method != fitted_method));
        }

        let mut by_length = Vec::new();
        for &length in self.lengths {
            by_length.push(LengthAucs {
                of_chosen_items: chosen_items.auc(length),
                of_random_items: random_items.auc(length),
            });
        }
        FoldResults { results, adaptive, methods, by_length }
    }

    /// Ranks all the items by the default method, whichever method was fitted.
    fn chosen_items<'a>(&self, fitted: &LearnedTest, split: &'a Split<'a>, seed: Seed) -> ChosenItems<'a> {
        let sample = &split.train;
        let hyperparameters = match fitted {
            LearnedTest::Shrunk(ranking) => ranking.hyperparameters,
            LearnedTest::Paper(_) => tune(sample, !self.settings.ignore_ratings, seed).hyperparameters,
        };
        let ranking = Ranking::new(sample, sample.items.len(), hyperparameters);
        ChosenItems { split, paths: split.held_out.iter().map(|&person| ranking.path_of(person)).collect() }
    }
}

fn replay_adaptive_test(ranking: &Ranking, split: &Split, calibration: &PlattScaling, prior: f64) -> AdaptiveReplay {
    let mut evidence = Vec::new();
    let mut lengths = Vec::new();
    for &person in &split.held_out {
        let stop = ranking.test.stops_after(ranking.errors_of(person), calibration.boundary());
        let asked = stop.unwrap_or(ranking.items.len());
        evidence.push(ranking.test.evidence(ranking.errors_of(person).take(asked)));
        lengths.push(asked as f64);
    }
    AdaptiveReplay { results: HeldOutResult::all(split, &evidence, calibration, prior), lengths }
}

/// The default method's test, at any length.
struct ChosenItems<'a> {
    split: &'a Split<'a>,
    /// For each held-out person.
    paths: Vec<EvidencePath>,
}

impl ChosenItems<'_> {
    fn auc(&self, length: usize) -> f64 {
        auc_of(self.split.label(self.paths.iter().map(|path| path.after(length))))
    }
}

/// The plain count on random items, at any length.
struct RandomItems<'a> {
    error_count: &'a ErrorCount<'a>,
    /// Each is all the items, shuffled.
    orders: [Vec<usize>; RANDOM_DRAWS],
}

impl<'a> RandomItems<'a> {
    fn new(error_count: &'a ErrorCount<'a>, split: &Split, seed: Seed) -> RandomItems<'a> {
        let orders = std::array::from_fn(|draw| {
            let mut items = split.train.items.clone();
            items.shuffle(&mut seed.named("random").at(draw).rng());
            items
        });
        RandomItems { error_count, orders }
    }

    /// The mean over the draws.
    fn auc(&self, length: usize) -> f64 {
        mean(self.orders.iter().map(|items| self.error_count.auc(&items[..length.min(items.len())])))
    }
}

/// The six rows of the paper's Table 1, with embeddings of the given length.
fn papers_methods(count_shares: &CountShares, split: &Split, length: usize, seed: Seed) -> Vec<FoldScore> {
    let all_items = split.train.items.len();
    let auc = |evidence: Vec<f64>| auc_of(split.label(evidence));
    let mut scores = vec![
        FoldScore::new(ComparedMethod::DetectionCount, all_items, auc(count_shares.detection_evidence(split))),
        FoldScore::new(ComparedMethod::Hamming, all_items, auc(count_shares.hamming_evidence(split))),
    ];

    let trainer = EmbeddingTrainer::new(&split.train, seed);
    for loss in Loss::ALL {
        let selected = trainer.train(loss, Sparsity::Keep(length.max(1)));
        let random = trainer.train_on_random_items(loss, selected.items.len());
        scores.push(embedding_score(ComparedMethod::embedding_of_selected_items(loss), &selected, split));
        scores.push(embedding_score(ComparedMethod::embedding_of_random_items(loss), &random, split));
    }
    scores
}

fn embedding_score(method: ComparedMethod, trained: &TrainedEmbedding, split: &Split) -> FoldScore {
    let evidence = trained.evidence(&split.train, &split.held_out);
    FoldScore::new(method, trained.items.len(), auc_of(split.label(evidence)))
}
