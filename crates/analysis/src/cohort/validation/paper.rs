//! The paper's protocol (Zhu, Kastner and Satoh, section 4.1), which flatters: only positive people are queried, the
//! pictures hold the query's own patterns, and a person's replicates count as separate queries and references.
//!
//! The paper trains on 60 of the other 250 models. Other cohorts train on the same share, drawn from both types.

use super::Rival;
use super::accuracy::mean;
use crate::cohort::Error;
use crate::cohort::data::{Cohort, People};
use crate::cohort::embedding::{Loss, Selection, Sheet, Sparsity, TRAINING_SHEETS, distance, training_sheets};
use crate::cohort::fit::{Method, Settings};
use pareido_core::seed::Seed;
use pareido_core::{Progress, ticker};
use rand::seq::{IteratorRandom, SliceRandom};
use rayon::prelude::*;
use serde::Serialize;

const TRAINING_SHARE: f64 = 60.0 / 250.0;
/// In a large cohort, a sample of the positive group is held out.
const MAX_HELD_OUT: usize = 60;
const MISSING: u8 = u8::MAX;

#[derive(Clone, Debug, Serialize)]
pub struct PaperEvaluation {
    pub positive: String,
    pub people: People,
    /// Sets of answers: the replicates, or the people where there are none.
    pub models: usize,
    pub all_items: usize,
    pub held_out: Vec<String>,
    /// The share of the references that are of the query's type.
    pub chance: f64,
    pub methods: Vec<PaperRow>,
}

impl PaperEvaluation {
    /// In the paper, 150 of the 250 other models are of the query's type.
    pub const PUBLISHED_CHANCE: f64 = 0.6;
}

#[derive(Clone, Debug, Serialize)]
pub struct PaperRow {
    pub method: Rival,
    pub items: f64,
    /// Mean average precision.
    pub map: f64,
    /// In the order of `held_out`.
    pub map_by_patient: Vec<f64>,
    pub published_items: f64,
    pub published_map: f64,
}

fn sparsity(settings: &Settings, loss: Loss, items: usize) -> Sparsity {
    match settings.method {
        Method::Paper { lambda: Some(lambda), .. } => Sparsity::Penalty(lambda),
        _ => Sparsity::Keep(settings.max_items.unwrap_or(loss.papers_length(items))),
    }
}

pub fn paper_protocol(
    cohort: &Cohort,
    settings: &Settings,
    seed: Seed,
    progress: Progress,
) -> Result<PaperEvaluation, Error> {
    settings.check()?;
    let positive = (0..cohort.people.total).filter(|&person| cohort.is_positive[person]);
    let mut held_out = positive.sample(&mut seed.named("held out").rng(), MAX_HELD_OUT);
    held_out.sort_unstable();
    let faces = |sheet| cohort.answers.sheet(sheet).iter().map(|answer| answer.map_or(MISSING, |a| a.faces)).collect();
    let (counts, tick): (Vec<Vec<u8>>, _) =
        ((0..cohort.sheets()).map(faces).collect(), ticker(progress, held_out.len()));
    let results = held_out.par_iter().map(|&person| {
        let result = hold_out(cohort, &counts, person, settings, seed.named("paper").at(person));
        tick()?;
        Ok(result)
    });
    let (chances, results): (Vec<f64>, Vec<_>) = results.collect::<Result<_, Error>>()?;
    let row = |(place, (method, published_items, published_map)): (usize, _)| PaperRow {
        method,
        items: mean(results.iter().map(|result| result[place].0 as f64)),
        map: mean(results.iter().map(|result| result[place].1)),
        map_by_patient: results.iter().map(|result| result[place].1).collect(),
        published_items,
        published_map,
    };
    Ok(PaperEvaluation {
        positive: cohort.positive.clone(),
        people: cohort.people.clone(),
        models: cohort.sheets(),
        all_items: cohort.items(),
        held_out: held_out.iter().map(|&person| cohort.answers.people[person].id.clone()).collect(),
        chance: mean(chances),
        methods: Rival::PUBLISHED.into_iter().enumerate().map(row).collect(),
    })
}

/// Chance, and the length and mAP of each row of Table 1, for one held-out person.
fn hold_out(
    cohort: &Cohort,
    counts: &[Vec<u8>],
    query: usize,
    settings: &Settings,
    seed: Seed,
) -> (f64, Vec<(usize, f64)>) {
    let (training, references) = split(cohort, query, seed);
    let map = |distance: &dyn Fn(usize, usize) -> f64| {
        mean(cohort.answers.people[query].sheets.clone().map(|own| {
            average_precision(
                references.iter().map(|&(person, sheet)| (distance(own, sheet), cohort.is_positive[person])).collect(),
            )
        }))
    };
    let detections: Vec<f64> = counts.iter().map(|counts| differing_share(counts, &vec![0; counts.len()])).collect();
    let items: Vec<usize> = (0..cohort.items()).collect();
    let mut rows = vec![
        (items.len(), map(&|a, b| ((detections[a] - detections[b]).abs() * 1e9).round())),
        (items.len(), map(&|a, b| differing_share(&counts[a], &counts[b]))),
    ];
    for loss in [Loss::OneWay, Loss::TwoWay] {
        let selected = Selection::train(cohort, &training, &items, loss, sparsity(settings, loss, items.len()), seed);
        let random = selected.at_random(&training, &items, seed);
        for selection in [selected, random] {
            let places: Vec<[f64; 2]> = (0..cohort.sheets()).map(|sheet| selection.place_sheet(sheet)).collect();
            rows.push((selection.items.len(), map(&|a, b| distance(places[a], places[b]))));
        }
    }
    (mean(references.iter().map(|&(person, _)| f64::from(cohort.is_positive[person]))), rows)
}

/// Everyone else's sheets, as a training set and the references.
fn split(cohort: &Cohort, query: usize, seed: Seed) -> (Vec<Sheet>, Vec<Sheet>) {
    let others = cohort.answers.people.iter().enumerate().filter(|&(person, _)| person != query);
    let mut sheets: Vec<Sheet> =
        others.flat_map(|(person, of)| of.sheets.clone().map(move |sheet| (person, sheet))).collect();
    sheets.shuffle(&mut seed.named("split").rng());
    let share = TRAINING_SHARE.min(TRAINING_SHEETS as f64 / sheets.len() as f64);
    let (mut training, mut references) = (Vec::new(), Vec::new());
    for positive in [false, true] {
        let of_type: Vec<Sheet> =
            sheets.iter().copied().filter(|sheet| cohort.is_positive[sheet.0] == positive).collect();
        let (first, rest) =
            of_type.split_at(((share * of_type.len() as f64).round() as usize).max(1).min(of_type.len() - 1));
        training.extend(first);
        references.extend(rest);
    }
    (training, references)
}

/// Hamming distance, as a share of the items that both answered.
fn differing_share(a: &[u8], b: &[u8]) -> f64 {
    let (differing, both) = a.iter().zip(b).fold((0u16, 0u16), |(differing, both), (&a, &b)| {
        let answered = (a != MISSING) & (b != MISSING);
        (differing + u16::from(answered & (a != b)), both + u16::from(answered))
    });
    f64::from(differing) / f64::from(both.max(1))
}

/// Of `(distance, is relevant)`. References at the same distance are retrieved together.
fn average_precision(mut references: Vec<(f64, bool)>) -> f64 {
    references.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut retrieved, mut relevant, mut sum) = (0.0, 0.0, 0.0);
    for tied in references.chunk_by(|a, b| a.0 == b.0) {
        let found = tied.iter().filter(|reference| reference.1).count() as f64;
        (retrieved, relevant) = (retrieved + tied.len() as f64, relevant + found);
        sum += found * relevant / retrieved;
    }
    sum / f64::max(relevant, 1.0)
}

/// Where a person's replicates lie in an embedding.
#[derive(Clone, Debug)]
pub struct Placed {
    pub participant: String,
    pub group: String,
    pub places: Vec<[f64; 2]>,
}

/// The paper's Figure 5: everyone in a one-way and in a two-way embedding that were trained on them.
pub fn maps(cohort: &Cohort, settings: &Settings, seed: Seed) -> [Vec<Placed>; 2] {
    let whole = cohort.whole();
    let sheets = training_sheets(&whole, seed);
    [Loss::OneWay, Loss::TwoWay].map(|loss| {
        let selection =
            Selection::train(cohort, &sheets, &whole.items, loss, sparsity(settings, loss, cohort.items()), seed);
        let placed = cohort.answers.people.iter().map(|person| Placed {
            participant: person.id.clone(),
            group: person.group.clone(),
            places: person.sheets.clone().map(|sheet| selection.place_sheet(sheet)).collect(),
        });
        placed.collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn average_precision_matches_scikit_learn_with_ties() {
        // average_precision_score([1, 0, 1, 1, 0], [-1, -2, -2, -3, -4])
        let references = vec![(1.0, true), (2.0, false), (2.0, true), (3.0, true), (4.0, false)];
        assert!((average_precision(references) - 0.8055555555555556).abs() < 1e-12);
    }
}
