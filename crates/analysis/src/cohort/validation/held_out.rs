//! Repeated cross-validation over whole people, with every choice made inside the fold and every rival on the same folds.

use super::Rival;
use super::accuracy::{Accuracy, Auc, Judged, fold_auc, mean};
use super::baselines::{ErrorCount, Reports};
use crate::cohort::data::{Cohort, People, Split};
use crate::cohort::embedding::{Loss, Selection, Sparsity, training_sheets};
use crate::cohort::fit::{Learned, Method, Settings, Trained, train};
use crate::cohort::{Error, shrunk};
use pareido_core::seed::Seed;
use pareido_core::{Progress, ticker};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

const LENGTHS: [usize; 14] = [5, 10, 15, 20, 30, 40, 60, 80, 120, 200, 400, 800, 2000, 5000];
/// How many random sets of items each fold tries.
const RANDOM_DRAWS: usize = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    /// How often the folds are redrawn. By default 20, and fewer for a large cohort, whose folds vary little.
    pub repeats: Option<usize>,
    /// Leave out the paper's embeddings and distances, which take most of the time.
    pub quick: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub positive: String,
    pub people: People,
    pub folds: usize,
    pub repeats: usize,
    pub prior: f64,
    pub method: Rival,
    pub all_items: usize,
    /// The mean length of the test over the folds.
    pub items: f64,
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// The AUC of guessing.
    pub chance: f64,
    /// The plain count of errors on the whole test.
    pub count: Scored,
    /// The same on as many random items as the method kept.
    pub random: Scored,
    /// The method, the two counts and the paper's methods.
    pub methods: Vec<Scored>,
    pub adaptive: Option<Adaptive>,
    /// Of the default method.
    pub by_length: Vec<AtLength>,
    /// The length that `fit` keeps when none is given.
    pub suggested_items: usize,
    pub participants: Vec<HeldOut>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Scored {
    pub method: Rival,
    pub items: f64,
    #[serde(flatten)]
    pub auc: Auc,
}

#[derive(Clone, Debug, Serialize)]
pub struct Adaptive {
    pub mean_items: f64,
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// The share of people placed as the whole short test places them.
    pub agreement: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct AtLength {
    pub items: usize,
    pub auc: f64,
    pub auc_interval: [f64; 2],
    /// Of a plain count on so many random items.
    pub random_auc: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct HeldOut {
    pub participant: String,
    pub group: String,
    /// The mean over the models that had not seen them.
    pub probability: f64,
}

impl Evaluation {
    /// With the adaptive test's length and accuracy in place of the short test's.
    pub fn led_by_adaptive(self) -> Evaluation {
        let Some(Adaptive { mean_items, accuracy, .. }) = self.adaptive.clone() else { return self };
        Evaluation { method: Rival::Adaptive, items: mean_items, accuracy, ..self }
    }
}

/// What one fold measured. Its lists are in the same order in every fold.
struct Fold {
    judged: Vec<Judged>,
    /// With the items that each person was asked.
    adaptive: Option<(Vec<Judged>, Vec<f64>)>,
    /// Each rival's length and AUC.
    rivals: Vec<(Rival, f64, f64)>,
    /// The AUC of chosen and of random items.
    by_length: Vec<[f64; 2]>,
}

pub fn evaluate(
    cohort: &Cohort,
    settings: &Settings,
    plan: Plan,
    seed: Seed,
    progress: Progress,
) -> Result<Evaluation, Error> {
    settings.check()?;
    let (people, prior, whole) = (&cohort.people, settings.prior_in(cohort), cohort.whole());
    let repeats =
        plan.repeats.unwrap_or((4000 / people.total).min(1_000_000 / (people.total * cohort.items())).clamp(1, 20));
    if !(1..=1000).contains(&repeats) {
        return Err(Error::Setting("--repeats must be from 1 to 1000"));
    }
    let splits: Vec<Split> = (0..repeats).flat_map(|repeat| whole.folds(seed.named("folds").at(repeat))).collect();
    let (_, suggested_items) = shrunk::tune(&whole, !settings.ignore_ratings, seed);
    let mut lengths: Vec<usize> = LENGTHS.into_iter().chain([suggested_items, cohort.items()]).collect();
    lengths.retain(|&length| length <= cohort.items());
    lengths.sort_unstable();
    lengths.dedup();

    let (reports, tick) = ((!plan.quick).then(|| Reports::new(cohort)), ticker(progress, splits.len()));
    let folds = splits.par_iter().enumerate().map(|(index, split)| {
        let fold = measure(split, settings, &lengths, reports.as_ref(), seed.at(index));
        tick()?;
        Ok(fold)
    });
    let folds: Vec<Fold> = folds.collect::<Result<_, Error>>()?;

    let scored = |place: usize| Scored {
        method: folds[0].rivals[place].0,
        items: mean(folds.iter().map(|fold| fold.rivals[place].1)),
        auc: Auc::of(folds.iter().map(|fold| fold.rivals[place].2), people, repeats),
    };
    let methods: Vec<Scored> = (0..folds[0].rivals.len()).map(scored).collect();
    let find = |rival| *methods.iter().find(|scored| scored.method == rival).expect("the counts are always measured");
    let at_length = |(place, &items): (usize, &usize)| {
        let Auc { auc, auc_interval } = Auc::of(folds.iter().map(|fold| fold.by_length[place][0]), people, repeats);
        AtLength { items, auc, auc_interval, random_auc: mean(folds.iter().map(|fold| fold.by_length[place][1])) }
    };
    let judged: Vec<Vec<Judged>> = folds.iter().map(|fold| fold.judged.clone()).collect();
    Ok(Evaluation {
        positive: cohort.positive.clone(),
        people: people.clone(),
        folds: splits.len() / repeats,
        repeats,
        prior,
        method: methods[0].method,
        all_items: cohort.items(),
        items: methods[0].items,
        accuracy: Accuracy::of(&judged, people, repeats, prior),
        chance: 0.5,
        count: find(Rival::ErrorCount),
        random: find(Rival::RandomItems),
        methods,
        adaptive: adaptive(&folds, people, repeats, prior),
        by_length: lengths.iter().enumerate().map(at_length).collect(),
        suggested_items,
        participants: held_out(cohort, &judged, repeats),
    })
}

fn measure(split: &Split, settings: &Settings, lengths: &[usize], reports: Option<&Reports>, seed: Seed) -> Fold {
    let Split { train: sample, held_out } = split;
    let auc = |scores: Vec<f64>| {
        fold_auc(scores.into_iter().zip(held_out.iter().map(|&person| sample.cohort.is_positive[person])))
    };
    let Trained { learned, calibration } = train(sample, settings, seed);
    let (length, all, prior) = (learned.items().len(), sample.items.len(), settings.prior_in(sample.cohort));
    let judged = Judged::all(split, &learned.evidence(sample, held_out), &calibration, prior);

    let adaptive = if let Learned::Shrunk(ranking) = &learned {
        let replay = |&person: &usize| {
            let asked = ranking.test.stop(ranking.errors_of(person), calibration.boundary()).unwrap_or(length);
            (ranking.test.evidence(ranking.errors_of(person).take(asked)), asked as f64)
        };
        let (evidence, asked): (Vec<f64>, Vec<f64>) = held_out.iter().map(replay).unzip();
        Some((Judged::all(split, &evidence, &calibration, prior), asked))
    } else {
        None
    };

    let recipe = match &learned {
        Learned::Shrunk(ranking) => ranking.recipe,
        Learned::Paper(_) => shrunk::tune(sample, !settings.ignore_ratings, seed).0,
    };
    let ranking = shrunk::rank(sample, all, recipe);
    let paths: Vec<Vec<f64>> = held_out.iter().map(|&person| ranking.path_of(person)).collect();
    let chosen = |length: usize| auc(paths.iter().map(|path| shrunk::evidence_at(path, length)).collect());
    let count = ErrorCount::new(split);
    let draws: [Vec<usize>; RANDOM_DRAWS] = std::array::from_fn(|draw| {
        let mut items = sample.items.clone();
        items.shuffle(&mut seed.named("random").at(draw).rng());
        items
    });
    let random = |length: usize| mean(draws.iter().map(|items| auc(count.scores(&items[..length.min(all)]))));

    let probabilities = |judged: &[Judged]| judged.iter().map(|one| one.probability).collect();
    let method = match settings.method {
        Method::Shrunk => Rival::Shrunk,
        Method::Paper { loss, .. } => embedding_rivals(loss)[0],
    };
    let rivals = [
        (method, length, auc(probabilities(&judged))),
        (Rival::ErrorCount, all, auc(count.scores(&sample.items))),
        (Rival::RandomItems, length, random(length)),
    ];
    let mut others = vec![(Rival::Shrunk, length, chosen(length))];
    if let Some(reports) = reports {
        others.push((Rival::DetectionCount, all, auc(reports.by_detections(split))));
        others.push((Rival::Hamming, all, auc(reports.by_hamming(split))));
        let sheets = training_sheets(sample, seed);
        for loss in [Loss::OneWay, Loss::TwoWay] {
            let selected =
                Selection::train(sample.cohort, &sheets, &sample.items, loss, Sparsity::Keep(length.max(1)), seed);
            let random = selected.at_random(&sheets, &sample.items, seed);
            for (rival, selection) in embedding_rivals(loss).into_iter().zip([selected, random]) {
                others.push((rival, selection.items.len(), auc(selection.evidence(sample, held_out))));
            }
        }
    }
    let rivals = rivals.into_iter().chain(others.into_iter().filter(|other| other.0 != method));
    let mut rivals: Vec<_> = rivals.map(|(rival, items, auc)| (rival, items as f64, auc)).collect();
    if let Some((judged, asked)) = &adaptive {
        rivals.insert(1, (Rival::Adaptive, mean(asked.iter().copied()), auc(probabilities(judged))));
    }
    Fold {
        judged,
        adaptive,
        rivals,
        by_length: lengths.iter().map(|&length| [chosen(length), random(length)]).collect(),
    }
}

/// With selected and with random items.
fn embedding_rivals(loss: Loss) -> [Rival; 2] {
    match loss {
        Loss::OneWay => [Rival::OneWaySelected, Rival::OneWayRandom],
        Loss::TwoWay => [Rival::TwoWaySelected, Rival::TwoWayRandom],
    }
}

fn adaptive(folds: &[Fold], people: &People, repeats: usize, prior: f64) -> Option<Adaptive> {
    let (judged, asked): (Vec<_>, Vec<_>) = folds.iter().map(|fold| fold.adaptive.clone()).collect::<Option<_>>()?;
    let both = judged.iter().flatten().zip(folds.iter().flat_map(|fold| &fold.judged));
    Some(Adaptive {
        mean_items: mean(asked.into_iter().flatten()),
        accuracy: Accuracy::of(&judged, people, repeats, prior),
        agreement: mean(
            both.map(|(early, whole)| f64::from((early.probability > prior) == (whole.probability > prior))),
        ),
    })
}

fn held_out(cohort: &Cohort, judged: &[Vec<Judged>], repeats: usize) -> Vec<HeldOut> {
    let people = cohort.answers.people.iter();
    let mut held_out: Vec<_> = people
        .map(|person| HeldOut { participant: person.id.clone(), group: person.group.clone(), probability: 0.0 })
        .collect();
    judged.iter().flatten().for_each(|one| held_out[one.person].probability += one.probability / repeats as f64);
    held_out
}
