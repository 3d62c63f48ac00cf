//! Repeated cross-validation over whole people, with every choice made inside the fold and every method on the same
//! folds.

use super::baselines::CountShares;
use super::evaluation::{AdaptiveAccuracy, AtLength, Evaluation, HeldOutPerson, MethodScore};
use super::fold::{FoldResults, FoldTask};
use super::methods::ComparedMethod;
use crate::average::mean;
use crate::cohort::accuracy::{Accuracy, Auc, CHANCE_AUC, HeldOutResult};
use crate::cohort::data::{Cohort, Sample, Split};
use crate::cohort::error::Error;
use crate::cohort::settings::FitSettings;
use crate::cohort::shrunk::tune;
use pareido_core::fields::check_range;
use pareido_core::seed::Seed;
use pareido_core::{Cancelled, Progress, ticker};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The lengths at which accuracy is measured, as far as the form has so many items.
const LENGTHS: [usize; 14] = [5, 10, 15, 20, 30, 40, 60, 80, 120, 200, 400, 800, 2000, 5000];

const MAX_REPEATS: usize = 1000;
const USUAL_REPEATS: usize = 20;
/// By default, all the repeats together go through no more people, and no more answers, than this.
const PEOPLE_IN_ALL_REPEATS: usize = 4000;
const ANSWERS_IN_ALL_REPEATS: usize = 1_000_000;

/// How thorough an evaluation is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EvaluationPlan {
    /// How often the folds are redrawn. By default 20, and fewer for a large cohort, whose folds vary little.
    pub repeats: Option<usize>,
    /// Leave out the paper's embeddings and distances, which take most of the time.
    pub quick: bool,
}

pub fn evaluate(
    cohort: &Cohort,
    settings: &FitSettings,
    plan: EvaluationPlan,
    seed: Seed,
    progress: Progress,
) -> Result<Evaluation, Error> {
    settings.check()?;
    let repeats = plan.repeats.unwrap_or(default_repeats(cohort));
    check_range("repeats", repeats, 1..=MAX_REPEATS)?;
    let prior = settings.prior_in(cohort);

    let whole = Sample::whole(cohort);
    let splits = whole.repeated_folds(repeats, seed.named("folds"));
    let suggested_items = tune(&whole, !settings.ignore_ratings, seed).length;
    let lengths = lengths_to_measure(suggested_items, cohort.items());
    let count_shares = (!plan.quick).then(|| CountShares::new(cohort));
    let task = FoldTask { settings, lengths: &lengths, count_shares: count_shares.as_ref() };
    let all_folds = AllFolds { cohort, repeats, prior, folds: measure_folds(&task, &splits, seed, progress)? };

    let methods = all_folds.method_scores();
    let score_of = |method| *methods.iter().find(|score| score.method == method).expect("it is always measured");
    let fitted = score_of(ComparedMethod::fitted_by(settings.method));
    Ok(Evaluation {
        positive: cohort.positive.clone(),
        people: cohort.people.clone(),
        folds: splits.len() / repeats,
        repeats,
        prior,
        method: fitted.method,
        all_items: cohort.items(),
        items: fitted.items,
        accuracy: all_folds.accuracy(all_folds.folds.iter().map(|fold| &fold.results)),
        chance: CHANCE_AUC,
        count: score_of(ComparedMethod::ErrorCount),
        random: score_of(ComparedMethod::RandomItems),
        methods,
        adaptive: all_folds.adaptive_accuracy(),
        by_length: all_folds.by_length(&lengths),
        suggested_items,
        participants: all_folds.participants(),
    })
}

fn default_repeats(cohort: &Cohort) -> usize {
    let by_people = PEOPLE_IN_ALL_REPEATS / cohort.people.total;
    let by_answers = ANSWERS_IN_ALL_REPEATS / (cohort.people.total * cohort.items());
    by_people.min(by_answers).clamp(1, USUAL_REPEATS)
}

/// In rising order, with the suggested length and the whole test's.
fn lengths_to_measure(suggested_items: usize, all_items: usize) -> Vec<usize> {
    let mut lengths: Vec<usize> = LENGTHS.into_iter().chain([suggested_items, all_items]).collect();
    lengths.retain(|&length| length <= all_items);
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}

fn measure_folds(
    task: &FoldTask,
    splits: &[Split],
    seed: Seed,
    progress: Progress,
) -> Result<Vec<FoldResults>, Cancelled> {
    let tick = ticker(progress, splits.len());
    let folds = splits.par_iter().enumerate().map(|(index, split)| {
        let fold = task.measure(split, seed.at(index));
        tick()?;
        Ok(fold)
    });
    folds.collect()
}

/// What every fold of every repeat measured, to be summed up.
struct AllFolds<'a> {
    cohort: &'a Cohort,
    repeats: usize,
    prior: f64,
    folds: Vec<FoldResults>,
}

impl AllFolds<'_> {
    fn mean(&self, of_fold: impl Fn(&FoldResults) -> f64) -> f64 {
        mean(self.folds.iter().map(of_fold))
    }

    fn auc(&self, of_fold: impl Fn(&FoldResults) -> f64) -> Auc {
        Auc::of(self.folds.iter().map(of_fold), &self.cohort.people, self.repeats)
    }

    fn accuracy<'r>(&self, by_fold: impl Iterator<Item = &'r Vec<HeldOutResult>>) -> Accuracy {
        let by_fold: Vec<Vec<HeldOutResult>> = by_fold.cloned().collect();
        Accuracy::of(&by_fold, &self.cohort.people, self.repeats, self.prior)
    }

    fn method_scores(&self) -> Vec<MethodScore> {
        let mut scores = Vec::new();
        for (index, in_first_fold) in self.folds[0].methods.iter().enumerate() {
            scores.push(MethodScore {
                method: in_first_fold.method,
                items: self.mean(|fold| fold.methods[index].items),
                auc: self.auc(|fold| fold.methods[index].auc),
            });
        }
        scores
    }

    fn by_length(&self, lengths: &[usize]) -> Vec<AtLength> {
        let mut by_length = Vec::new();
        for (index, &items) in lengths.iter().enumerate() {
            let Auc { auc, auc_interval } = self.auc(|fold| fold.by_length[index].of_chosen_items);
            let random_auc = self.mean(|fold| fold.by_length[index].of_random_items);
            by_length.push(AtLength { items, auc, auc_interval, random_auc });
        }
        by_length
    }

    /// `None` for a method that has no adaptive test.
    fn adaptive_accuracy(&self) -> Option<AdaptiveAccuracy> {
        let replays: Vec<_> = self.folds.iter().map(|fold| fold.adaptive.as_ref()).collect::<Option<_>>()?;
        let is_called_positive = |result: &HeldOutResult| result.is_called_positive(self.prior);
        let early_calls = replays.iter().flat_map(|replay| &replay.results).map(is_called_positive);
        let whole_calls = self.results().map(is_called_positive);
        Some(AdaptiveAccuracy {
            mean_items: mean(replays.iter().flat_map(|replay| replay.lengths.iter().copied())),
            accuracy: self.accuracy(replays.iter().map(|replay| &replay.results)),
            agreement: mean(early_calls.zip(whole_calls).map(|(early, whole)| f64::from(early == whole))),
        })
    }

    /// Each person is held out once in each repeat.
    fn participants(&self) -> Vec<HeldOutPerson> {
        let mut mean_probabilities = vec![0.0; self.cohort.people.total];
        for result in self.results() {
            mean_probabilities[result.person] += result.probability / self.repeats as f64;
        }
        let mut participants = Vec::new();
        for (person, probability) in self.cohort.answers.people.iter().zip(mean_probabilities) {
            participants.push(HeldOutPerson {
                participant: person.id.clone(),
                group: person.group.clone(),
                probability,
            });
        }
        participants
    }

    /// Of the whole short test, fold after fold.
    fn results(&self) -> impl Iterator<Item = &HeldOutResult> {
        self.folds.iter().flat_map(|fold| &fold.results)
    }
}
