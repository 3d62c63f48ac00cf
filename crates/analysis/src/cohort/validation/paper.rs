//! The paper's protocol (Zhu, Kastner and Satoh, section 4.1), which flatters: only positive people are queried, the
//! pictures hold the query's own patterns, and a person's replicates count as separate queries and references.
//!
//! Each positive person is held out in turn. For each of their sheets, the references are ranked by distance, and the
//! ranking is scored by how early it retrieves the positive ones.
//!
//! The paper trains on 60 of the other 250 models. Other cohorts train on the same share, drawn from both types.

use super::methods::ComparedMethod;
use crate::average::mean;
use crate::cohort::data::{Cohort, Headcount};
use crate::cohort::embedding::{EmbeddingTrainer, Loss, PersonSheet, TRAINING_SHEETS};
use crate::cohort::error::Error;
use crate::cohort::groups::Labelled;
use crate::cohort::places::distance;
use crate::cohort::settings::{FitSettings, PAPER_ALL_ITEMS, PAPER_ONE_WAY_ITEMS, PAPER_TWO_WAY_ITEMS};
use pareido_core::seed::Seed;
use pareido_core::{Cancelled, Progress, ticker};
use rand::seq::{IteratorRandom, SliceRandom};
use rayon::prelude::*;
use serde::Serialize;
use std::ops::Range;

const TRAINING_SHARE: f64 = 60.0 / 250.0;
/// In a large cohort, a sample of the positive group is held out.
const MAX_HELD_OUT: usize = 60;
/// The count of faces that stands for a missing answer.
const MISSING: u8 = u8::MAX;
/// Differences of shares are rounded to one part in this many, so that those that are equal but for rounding tie.
const TIE_RESOLUTION: f64 = 1e9;

/// A row of the paper's Table 1.
struct PublishedRow {
    method: ComparedMethod,
    items: f64,
    map: f64,
}

const TABLE_1: [PublishedRow; 6] = [
    PublishedRow { method: ComparedMethod::DetectionCount, items: PAPER_ALL_ITEMS, map: 0.6565 },
    PublishedRow { method: ComparedMethod::Hamming, items: PAPER_ALL_ITEMS, map: 0.5322 },
    PublishedRow { method: ComparedMethod::OneWaySelected, items: PAPER_ONE_WAY_ITEMS, map: 0.9014 },
    PublishedRow { method: ComparedMethod::OneWayRandom, items: PAPER_ONE_WAY_ITEMS, map: 0.6472 },
    PublishedRow { method: ComparedMethod::TwoWaySelected, items: PAPER_TWO_WAY_ITEMS, map: 0.8736 },
    PublishedRow { method: ComparedMethod::TwoWayRandom, items: PAPER_TWO_WAY_ITEMS, map: 0.7438 },
];

#[derive(Clone, Debug, Serialize)]
pub struct PaperEvaluation {
    pub positive: String,
    pub people: Headcount,
    /// Sets of answers: the replicates, or the people where there are none.
    pub models: usize,
    pub all_items: usize,
    /// The participants who were queried.
    pub held_out: Vec<String>,
    /// The share of the references that are of the query's type.
    pub chance: f64,
    pub methods: Vec<PaperRow>,
}

impl PaperEvaluation {
    /// In the paper, 150 of the 250 other models are of the query's type.
    pub const PUBLISHED_CHANCE: f64 = 0.6;
}

/// One method's result here, beside the paper's.
#[derive(Clone, Debug, Serialize)]
pub struct PaperRow {
    pub method: ComparedMethod,
    pub items: f64,
    /// Mean average precision.
    pub map: f64,
    /// In the order of `held_out`.
    pub map_by_patient: Vec<f64>,
    pub published_items: f64,
    pub published_map: f64,
}

pub fn paper_protocol(
    cohort: &Cohort,
    settings: &FitSettings,
    seed: Seed,
    progress: Progress,
) -> Result<PaperEvaluation, Error> {
    settings.check()?;
    let positive_people = (0..cohort.people.total).filter(|&person| cohort.is_positive[person]);
    let mut held_out = positive_people.sample(&mut seed.named("held out").rng(), MAX_HELD_OUT);
    held_out.sort_unstable();

    let counts = FaceCounts::new(cohort);
    let tick = ticker(progress, held_out.len());
    let results = held_out.par_iter().map(|&person| {
        let result = query_person(cohort, &counts, person, settings, seed.named("paper").at(person));
        tick()?;
        Ok(result)
    });
    let results: Vec<QueryResult> = results.collect::<Result<_, Cancelled>>()?;

    let mut methods = Vec::new();
    for (row, published) in TABLE_1.iter().enumerate() {
        let map_by_patient: Vec<f64> = results.iter().map(|result| result.rows[row].map).collect();
        methods.push(PaperRow {
            method: published.method,
            items: mean(results.iter().map(|result| result.rows[row].items as f64)),
            map: mean(map_by_patient.iter().copied()),
            map_by_patient,
            published_items: published.items,
            published_map: published.map,
        });
    }
    Ok(PaperEvaluation {
        positive: cohort.positive.clone(),
        people: cohort.people.clone(),
        models: cohort.sheets(),
        all_items: cohort.items(),
        held_out: held_out.iter().map(|&person| cohort.answers.people[person].id.clone()).collect(),
        chance: mean(results.iter().map(|result| result.chance)),
        methods,
    })
}

/// What one held-out person scored.
struct QueryResult {
    chance: f64,
    /// In the order of [`TABLE_1`].
    rows: Vec<QueryScore>,
}

struct QueryScore {
    items: usize,
    /// Mean average precision.
    map: f64,
}

fn query_person(
    cohort: &Cohort,
    counts: &FaceCounts,
    person: usize,
    settings: &FitSettings,
    seed: Seed,
) -> QueryResult {
    let OtherSheets { training, references } = OtherSheets::draw(cohort, person, seed);
    let retrieval = Retrieval { cohort, queries: cohort.answers.people[person].sheets.clone(), references };

    let all_items = cohort.items();
    let mut rows = vec![
        QueryScore { items: all_items, map: retrieval.mean_average_precision(|a, b| counts.detection_distance(a, b)) },
        QueryScore { items: all_items, map: retrieval.mean_average_precision(|a, b| counts.hamming_distance(a, b)) },
    ];

    let trainer = EmbeddingTrainer { cohort, sheets: training, items: (0..all_items).collect(), seed };
    for loss in Loss::ALL {
        let selected = trainer.train(loss, settings.sparsity(loss, all_items));
        let random = trainer.train_on_random_items(loss, selected.items.len());
        for trained in [selected, random] {
            let places: Vec<[f64; 2]> = (0..cohort.sheets()).map(|sheet| trained.place_sheet(sheet)).collect();
            let map = retrieval.mean_average_precision(|a, b| distance(places[a], places[b]));
            rows.push(QueryScore { items: trained.items.len(), map });
        }
    }
    QueryResult { chance: retrieval.chance(), rows }
}

/// The sheets of everyone but the held-out person.
struct OtherSheets {
    training: Vec<PersonSheet>,
    references: Vec<PersonSheet>,
}

impl OtherSheets {
    fn draw(cohort: &Cohort, held_out: usize, seed: Seed) -> OtherSheets {
        let mut sheets = Vec::new();
        for person in (0..cohort.people.total).filter(|&person| person != held_out) {
            for sheet in cohort.answers.people[person].sheets.clone() {
                sheets.push(PersonSheet { person, sheet });
            }
        }
        sheets.shuffle(&mut seed.named("split").rng());

        let share = TRAINING_SHARE.min(TRAINING_SHEETS as f64 / sheets.len() as f64);
        let mut drawn = OtherSheets { training: Vec::new(), references: Vec::new() };
        for is_positive in [false, true] {
            let of_type: Vec<PersonSheet> =
                sheets.iter().copied().filter(|sheet| cohort.is_positive[sheet.person] == is_positive).collect();
            // Each type keeps at least one reference, and gives at least one sheet to training if it has two.
            let wanted = (share * of_type.len() as f64).round() as usize;
            let (training, references) = of_type.split_at(wanted.max(1).min(of_type.len() - 1));
            drawn.training.extend(training);
            drawn.references.extend(references);
        }
        drawn
    }
}

/// A held-out person's sheets, and the references that are ranked for each of them.
struct Retrieval<'a> {
    cohort: &'a Cohort,
    queries: Range<usize>,
    references: Vec<PersonSheet>,
}

impl Retrieval<'_> {
    /// Under a distance between two of the cohort's sheets.
    fn mean_average_precision(&self, distance: impl Fn(usize, usize) -> f64) -> f64 {
        mean(self.queries.clone().map(|query| {
            let distances = self.references.iter().map(|reference| Labelled {
                value: distance(query, reference.sheet),
                is_positive: self.cohort.is_positive[reference.person],
            });
            average_precision(distances.collect())
        }))
    }

    /// The share of the references that are positive.
    fn chance(&self) -> f64 {
        mean(self.references.iter().map(|reference| f64::from(self.cohort.is_positive[reference.person])))
    }
}

/// The mean, over the positive references, of the share of positives among those that are no farther away. References
/// at the same distance are retrieved together.
fn average_precision(mut distances: Vec<Labelled<f64>>) -> f64 {
    distances.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
    let mut retrieved = 0.0;
    let mut positives: f64 = 0.0;
    let mut sum_of_precisions = 0.0;
    for tied in distances.chunk_by(|a, b| a.value == b.value) {
        let new_positives = tied.iter().filter(|reference| reference.is_positive).count() as f64;
        retrieved += tied.len() as f64;
        positives += new_positives;
        sum_of_precisions += new_positives * positives / retrieved;
    }
    sum_of_precisions / positives.max(1.0)
}

/// The cohort's sheets, laid out for the paper's two baseline distances (section 4.2).
struct FaceCounts {
    /// For each sheet and item, the faces reported, or [`MISSING`].
    by_sheet: Vec<Vec<u8>>,
    /// For each sheet, the share of its answers that are a yes.
    yes_shares: Vec<f64>,
}

impl FaceCounts {
    fn new(cohort: &Cohort) -> FaceCounts {
        let mut by_sheet: Vec<Vec<u8>> = Vec::new();
        for sheet in 0..cohort.sheets() {
            let answers = cohort.answers.sheet(sheet).iter();
            by_sheet.push(answers.map(|answer| answer.map_or(MISSING, |answer| answer.faces)).collect());
        }
        let all_noes = vec![0; cohort.items()];
        let yes_shares = by_sheet.iter().map(|counts| differing_share(counts, &all_noes)).collect();
        FaceCounts { by_sheet, yes_shares }
    }

    /// `d_N`, up to a factor.
    fn detection_distance(&self, a: usize, b: usize) -> f64 {
        ((self.yes_shares[a] - self.yes_shares[b]).abs() * TIE_RESOLUTION).round()
    }

    /// `d_H`, as a share.
    fn hamming_distance(&self, a: usize, b: usize) -> f64 {
        differing_share(&self.by_sheet[a], &self.by_sheet[b])
    }
}

/// Of the items that both sheets answered, the share on which their counts differ.
fn differing_share(a: &[u8], b: &[u8]) -> f64 {
    // Sixteen bits hold any number of items. With sums so narrow and no branch, the loop vectorises well.
    let mut differing: u16 = 0;
    let mut answered_by_both: u16 = 0;
    for (&a, &b) in a.iter().zip(b) {
        let is_answered = (a != MISSING) & (b != MISSING);
        differing += u16::from(is_answered & (a != b));
        answered_by_both += u16::from(is_answered);
    }
    f64::from(differing) / f64::from(answered_by_both.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn average_precision_matches_scikit_learn_with_ties() {
        // average_precision_score([1, 0, 1, 1, 0], [-1, -2, -2, -3, -4])
        let references = [(1.0, true), (2.0, false), (2.0, true), (3.0, true), (4.0, false)];
        let distances = references.map(|(value, is_positive)| Labelled { value, is_positive });
        assert!((average_precision(distances.to_vec()) - 0.8055555555555556).abs() < 1e-12);
    }
}
