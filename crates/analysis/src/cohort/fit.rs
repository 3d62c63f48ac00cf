//! Learns a model from a whole cohort: its short test, its map, its norms and its accuracy.

use super::accuracy::{Accuracy, HeldOutResult};
use super::calibration::PlattScaling;
use super::data::{Cohort, Sample, Split};
use super::error::Error;
use super::groups::{ByGroup, Labelled};
use super::model::{FORMAT, Model, Reference, Scorer};
use super::norms::Norms;
use super::settings::FitSettings;
use super::train::{CalibratedTest, LearnedTest, train};
use pareido_core::manifest::Truth;
use pareido_core::seed::Seed;
use rayon::prelude::*;

pub fn fit(cohort: &Cohort, settings: &FitSettings, seed: Seed) -> Result<Model, Error> {
    settings.check()?;
    let CalibratedTest { test, calibration } = train(&Sample::whole(cohort), settings, seed);
    let items = test.items();
    if items.is_empty() {
        return Err(Error::NoItemKept);
    }
    let item_ids = items.iter().map(|&item| cohort.answers.items[item].id.clone()).collect();
    let truths: Vec<Truth> = items.iter().map(|&item| cohort.truths[item]).collect();

    let plain_errors = plain_errors_on(cohort, items);
    let mut norms = Norms::of(&plain_errors, &cohort.is_positive);
    let places: Vec<[f64; 2]> = match &test {
        LearnedTest::Paper(trained) => (0..cohort.people.total).map(|person| trained.place_person(person)).collect(),
        LearnedTest::Shrunk(ranking) => {
            let mut unscaled = Vec::new();
            for (person, errors) in plain_errors.iter().enumerate() {
                unscaled.push([ranking.evidence_of(person), norms.yes_bias(errors, &truths)]);
            }
            norms.scale_map_to(&unscaled);
            unscaled.into_iter().map(|place| norms.on_map(place)).collect()
        }
    };
    norms.set_distance_limit(&places);

    let method = match test {
        LearnedTest::Shrunk(ranking) => Scorer::Shrunk(ranking.test),
        LearnedTest::Paper(trained) => Scorer::Paper(trained.embedding),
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
        accuracy: cross_validated_accuracy(cohort, settings, seed),
        items: item_ids,
        truths,
        method,
        calibration,
        norms,
        references: references(cohort, places),
    })
}

/// For each person, their errors by right and wrong on these items.
fn plain_errors_on(cohort: &Cohort, items: &[usize]) -> Vec<Vec<f32>> {
    cohort.plain_errors.by_person.iter().map(|errors| items.iter().map(|&item| errors[item]).collect()).collect()
}

fn references(cohort: &Cohort, places: Vec<[f64; 2]>) -> Vec<Reference> {
    let mut references = Vec::new();
    for (person, place) in cohort.answers.people.iter().zip(places) {
        references.push(Reference {
            participant: person.id.clone(),
            visit: person.visit.clone(),
            group: person.group.clone(),
            place,
        });
    }
    references
}

/// One round of cross-validation, on the first folds that `evaluate` draws.
///
/// The inner folds of [`train`] would flatter: their tuning and length were chosen with the held-out people in view
/// (Varma and Simon, 2006). So each fold here makes those choices again, from its own training people.
fn cross_validated_accuracy(cohort: &Cohort, settings: &FitSettings, seed: Seed) -> Accuracy {
    const REPEATS: usize = 1;
    let splits = Sample::whole(cohort).repeated_folds(REPEATS, seed.named("folds"));
    let evidence: Vec<Vec<f64>> = splits
        .par_iter()
        .enumerate()
        .map(|(fold, split)| LearnedTest::new(&split.train, settings, seed.at(fold)).held_out_evidence(split))
        .collect();

    let prior = settings.prior_in(cohort);
    let mut results = Vec::new();
    for (fold, split) in splits.iter().enumerate() {
        let calibration = calibrate_on_other_folds(fold, &splits, &evidence);
        results.push(HeldOutResult::all(split, &evidence[fold], &calibration, prior));
    }
    Accuracy::of(&results, &cohort.people, REPEATS, prior)
}

/// The other folds' `evidence` calibrates this one's, which saves a further level of folds.
fn calibrate_on_other_folds(fold: usize, splits: &[Split], evidence: &[Vec<f64>]) -> PlattScaling {
    let other_folds = (0..splits.len()).filter(|&other| other != fold);
    let cases: Vec<Labelled<f64>> =
        other_folds.flat_map(|other| splits[other].label(evidence[other].iter().copied())).collect();
    PlattScaling::fit(&cases, ByGroup::count(cases.iter().map(|case| case.is_positive)))
}
