//! Learns a model from a cohort. [`train`] is the part that cross-validation repeats inside each fold.

use super::Error;
use super::calibration::Calibration;
use super::data::{Cohort, Person, Sample};
use super::embedding::{Loss, Selection, Sparsity, training_sheets};
use super::model::{FORMAT, Model, Reference, Scorer};
use super::norms::Norms;
use super::shrunk::{self, Ranking};
use super::validation::{Accuracy, Judged};
use pareido_core::seed::Seed;
use rayon::prelude::*;

/// How many times the training people are split again to calibrate.
const INNER_REPEATS: usize = 2;
/// By default the adaptive test averages this share of the short one, but is never forced below so many items.
const ADAPTIVE_SHARE: f64 = 0.6;
const ADAPTIVE_ITEMS: f64 = 12.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Method {
    /// A count of errors, reweighted as far as the data allow.
    #[default]
    Shrunk,
    /// The contrastive embedding. A `lambda` fixes the penalty, and so the length.
    Paper { loss: Loss, lambda: Option<f64> },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub method: Method,
    /// By default, as few as are about as accurate as the whole test; for the paper's method, the paper's share.
    pub max_items: Option<usize>,
    /// The most items that the adaptive test may take on average.
    pub mean_items: Option<f64>,
    /// The share of the positive group among those who will be tested. By default, its share of the cohort.
    pub prior: Option<f64>,
    pub ignore_ratings: bool,
}

impl Settings {
    pub fn check(&self) -> Result<(), Error> {
        let lambda = if let Method::Paper { lambda, .. } = self.method { lambda } else { None };
        let faults = [
            (self.max_items == Some(0), "a test needs at least 1 item; raise --max-items"),
            (self.mean_items.is_some_and(|mean| !(5.0..1e6).contains(&mean)), "--mean-items must be at least 5"),
            (self.prior.is_some_and(|prior| !is_prior(prior)), BAD_PRIOR),
            (
                lambda.is_some_and(|lambda| !(0.0..1e6).contains(&lambda)),
                "--lambda must be 0 or a little more, such as 0.02",
            ),
            (lambda.is_some() && self.max_items.is_some(), "--lambda decides the length, so leave out --max-items"),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(Error::Setting(fault.1)))
    }

    pub(super) fn prior_in(&self, cohort: &Cohort) -> f64 {
        self.prior.unwrap_or(cohort.people.positive as f64 / cohort.people.total as f64)
    }
}

pub(super) const BAD_PRIOR: &str = "--prior must lie between 0 and 1, such as 0.2";

pub(super) fn is_prior(prior: f64) -> bool {
    prior > 0.0 && prior < 1.0
}

pub(super) enum Learned<'a> {
    Shrunk(Ranking<'a>),
    Paper(Selection<'a>),
}

impl<'a> Learned<'a> {
    fn from(sample: &Sample<'a>, settings: &Settings, seed: Seed) -> Learned<'a> {
        let Method::Paper { loss, lambda } = settings.method else {
            let (recipe, enough) = shrunk::tune(sample, !settings.ignore_ratings, seed);
            return Learned::Shrunk(shrunk::rank(sample, settings.max_items.unwrap_or(enough), recipe));
        };
        let length = settings.max_items.unwrap_or(loss.papers_length(sample.items.len()));
        let sparsity = lambda.map_or(Sparsity::Keep(length), Sparsity::Penalty);
        Learned::Paper(Selection::train(
            sample.cohort,
            &training_sheets(sample, seed),
            &sample.items,
            loss,
            sparsity,
            seed,
        ))
    }

    /// From other people, with the same length and tuning.
    fn again(&self, sample: &Sample<'a>, settings: &Settings, seed: Seed) -> Learned<'a> {
        let length = self.items().len().max(1);
        match self {
            Learned::Shrunk(ranking) => Learned::Shrunk(shrunk::rank(sample, length, ranking.recipe)),
            Learned::Paper(_) => Learned::from(sample, &Settings { max_items: Some(length), ..*settings }, seed),
        }
    }

    pub fn items(&self) -> &[usize] {
        match self {
            Learned::Shrunk(ranking) => &ranking.items,
            Learned::Paper(selection) => &selection.items,
        }
    }

    /// For each of `people`, given the sample that it was learned from.
    pub fn evidence(&self, sample: &Sample, people: &[usize]) -> Vec<f64> {
        match self {
            Learned::Shrunk(ranking) => {
                people.iter().map(|&person| ranking.test.evidence(ranking.errors_of(person))).collect()
            }
            Learned::Paper(selection) => selection.evidence(sample, people),
        }
    }
}

pub(super) struct Trained<'a> {
    pub learned: Learned<'a>,
    pub calibration: Calibration,
}

pub(super) fn train<'a>(sample: &Sample<'a>, settings: &Settings, seed: Seed) -> Trained<'a> {
    let mut learned = Learned::from(sample, settings, seed);
    let length = learned.items().len();
    let splits: Vec<_> = (0..INNER_REPEATS).flat_map(|repeat| sample.folds(seed.named("inner").at(repeat))).collect();
    let evidence = splits
        .par_iter()
        .map(|split| learned.again(&split.train, settings, seed).evidence(&split.train, &split.held_out));
    let evidence: Vec<Vec<f64>> = evidence.collect();
    let labels = splits.iter().flat_map(|split| &split.held_out).map(|&person| sample.cohort.is_positive[person]);
    let cases: Vec<(f64, bool)> = evidence.iter().flatten().copied().zip(labels).collect();
    let positive = sample.labels().into_iter().filter(|&positive| positive).count();
    let calibration = Calibration::fit(&cases, sample.people.len() - positive, positive);
    if let Learned::Shrunk(ranking) = &mut learned {
        let usual = (ADAPTIVE_SHARE * length.min(sample.cohort.items() / 4) as f64).max(ADAPTIVE_ITEMS);
        ranking.budget(&sample.people, calibration.boundary(), settings.mean_items.unwrap_or(usual));
    }
    Trained { learned, calibration }
}

/// One round of cross-validation, on the first folds that `evaluate` draws.
///
/// The inner folds of [`train`] would flatter: their tuning and length were chosen with the held-out people in view
/// (Varma and Simon, 2006). So each fold here makes those choices again, from its own training people.
fn accuracy(cohort: &Cohort, settings: &Settings, seed: Seed) -> Accuracy {
    let splits = cohort.whole().folds(seed.named("folds").at(0));
    let evidence = splits.par_iter().enumerate().map(|(fold, split)| {
        Learned::from(&split.train, settings, seed.at(fold)).evidence(&split.train, &split.held_out)
    });
    let evidence: Vec<Vec<f64>> = evidence.collect();
    let prior = settings.prior_in(cohort);
    let mut judged = Vec::new();
    for (fold, split) in splits.iter().enumerate() {
        // The other folds' results calibrate this one, which saves a further level of folds.
        let mut cases = Vec::new();
        for other in (0..splits.len()).filter(|&other| other != fold) {
            for (&person, &evidence) in splits[other].held_out.iter().zip(&evidence[other]) {
                cases.push((evidence, cohort.is_positive[person]));
            }
        }
        let positive = cases.iter().filter(|(_, positive)| *positive).count();
        let calibration = Calibration::fit(&cases, cases.len() - positive, positive);
        judged.push(Judged::all(split, &evidence[fold], &calibration, prior));
    }
    Accuracy::of(&judged, &cohort.people, 1, prior)
}

pub fn fit(cohort: &Cohort, settings: &Settings, seed: Seed) -> Result<Model, Error> {
    settings.check()?;
    let Trained { learned, calibration } = train(&cohort.whole(), settings, seed);
    let items = learned.items().to_vec();
    if items.is_empty() {
        return Err(Error::Setting("no item was kept; lower --lambda, and check that the answers vary"));
    }
    let plain_errors = |errors: &Vec<f32>| items.iter().map(|&item| errors[item]).collect();
    let errors: Vec<Vec<f32>> = cohort.errors[0].1.iter().map(plain_errors).collect();
    let truths: Vec<_> = items.iter().map(|&item| cohort.truths[item]).collect();
    let mut norms = Norms::of(&errors, &cohort.is_positive);
    let people = 0..cohort.people.total;
    let (method, places): (_, Vec<[f64; 2]>) = match learned {
        Learned::Paper(selection) => {
            let places = people.map(|person| selection.place_person(person)).collect();
            (Scorer::Paper(selection.embedding), places)
        }
        Learned::Shrunk(ranking) => {
            let raw =
                |person| [ranking.test.evidence(ranking.errors_of(person)), norms.readiness(&errors[person], &truths)];
            let raw: Vec<[f64; 2]> = people.map(raw).collect();
            norms.scale_map_to(&raw);
            (Scorer::Shrunk(ranking.test), raw.into_iter().map(|place| norms.on_map(place)).collect())
        }
    };
    norms.set_reach(&places);
    let reference = |(person, place): (&Person, _)| Reference {
        participant: person.id.clone(),
        visit: person.visit.clone(),
        group: person.group.clone(),
        place,
    };
    Ok(Model {
        format: FORMAT,
        product_version: env!("CARGO_PKG_VERSION").to_owned(),
        seed,
        simulated: cohort.simulated,
        emulated: cohort.emulated,
        study: None,
        form: cohort.form.clone(),
        positive: cohort.positive.clone(),
        prior: settings.prior_in(cohort),
        people: cohort.people.clone(),
        accuracy: accuracy(cohort, settings, seed),
        items: items.iter().map(|&item| cohort.answers.items[item].id.clone()).collect(),
        truths,
        method,
        calibration,
        norms,
        references: cohort.answers.people.iter().zip(places).map(reference).collect(),
    })
}
