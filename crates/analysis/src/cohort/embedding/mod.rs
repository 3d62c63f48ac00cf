//! The paper's method (Zhu, Kastner and Satoh, section 3.2): `z = W n`, where `n` counts the faces reported in each
//! picture and `W` is trained with a contrastive loss. An `L₂,₁` penalty zeroes columns, and their pictures drop out.
//!
//! The paper gives no margin, λ or optimiser. Here the margin is 1, and λ is whatever leaves the wanted number of items
//! unless it is given. A missing answer stands at the item's mean. Large sets use a sample of their pairs.

mod contrastive;

use super::data::{Answer, Cohort, Sample};
use contrastive::Problem;
use pareido_core::seed::Seed;
use rand::seq::{IteratorRandom, SliceRandom};
use serde::{Deserialize, Serialize};

/// Replicates add little to one another, so training takes about this many of them in all (the paper takes 60).
pub(super) const TRAINING_SHEETS: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// On type alone.
    OneWay,
    /// On type and on patient.
    TwoWay,
}

impl Loss {
    /// The share of its 420 pictures that the paper kept, of so many items.
    pub(super) fn papers_length(self, items: usize) -> usize {
        let kept = if self == Loss::OneWay { 68.5 } else { 78.5 };
        ((items as f64 * kept / 420.0).round() as usize).max(2).min(items)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Sparsity {
    Keep(usize),
    Penalty(f64),
}

/// `(person, sheet)`.
pub type Sheet = (usize, usize);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Embedding {
    pub loss: Loss,
    pub lambda: f64,
    /// Each item's mean count.
    pub means: Vec<f64>,
    /// The columns of `W`.
    pub weights: Vec<[f64; 2]>,
}

impl Embedding {
    /// From the answers to the embedding's items, in order.
    pub fn place(&self, answers: impl IntoIterator<Item = Option<Answer>>) -> [f64; 2] {
        answers.into_iter().zip(&self.means).zip(&self.weights).fold([0.0; 2], |[x, y], ((answer, mean), weight)| {
            let excess = answer.map_or(0.0, |answer| f64::from(answer.faces) - mean);
            [x + weight[0] * excess, y + weight[1] * excess]
        })
    }
}

/// An embedding with the cohort's items that it kept.
pub struct Selection<'a> {
    cohort: &'a Cohort,
    pub items: Vec<usize>,
    pub embedding: Embedding,
}

impl<'a> Selection<'a> {
    pub fn train(
        cohort: &'a Cohort,
        sheets: &[Sheet],
        items: &[usize],
        loss: Loss,
        sparsity: Sparsity,
        seed: Seed,
    ) -> Self {
        let mut sheets = sheets.to_vec();
        sheets.shuffle(&mut seed.named("pairs").rng());
        let centred = |&item: &usize| {
            let counts = sheets.iter().map(|&(_, sheet)| cohort.answers.sheet(sheet)[item].map(|a| f32::from(a.faces)));
            let counts: Vec<Option<f32>> = counts.collect();
            let mean = counts.iter().flatten().sum::<f32>() / counts.iter().flatten().count().max(1) as f32;
            (mean, counts.iter().map(|count| count.map_or(0.0, |count| count - mean)).collect::<Vec<_>>())
        };
        let (means, columns): (Vec<f32>, _) = items.iter().map(centred).unzip();
        let positive = sheets.iter().map(|&(person, _)| u32::from(cohort.is_positive[person])).collect();
        let problem = Problem { columns, positive, person: sheets.iter().map(|sheet| sheet.0 as u32).collect(), loss };
        let ([x, y], lambda) = problem.solve(sparsity, seed);
        let kept = || (0..items.len()).filter(|&place| x[place] != 0.0 || y[place] != 0.0);
        let embedding = Embedding {
            loss,
            lambda: lambda.into(),
            means: kept().map(|place| means[place].into()).collect(),
            weights: kept().map(|place| [x[place].into(), y[place].into()]).collect(),
        };
        Selection { cohort, items: kept().map(|place| items[place]).collect(), embedding }
    }

    /// The paper's control: as many of `items`, drawn at random, and trained again without a penalty.
    pub fn at_random(&self, sheets: &[Sheet], items: &[usize], seed: Seed) -> Self {
        let drawn = items.iter().copied().sample(&mut seed.named("items").rng(), self.items.len());
        Selection::train(self.cohort, sheets, &drawn, self.embedding.loss, Sparsity::Penalty(0.0), seed)
    }

    pub fn place_sheet(&self, sheet: usize) -> [f64; 2] {
        let answers = self.cohort.answers.sheet(sheet);
        self.embedding.place(self.items.iter().map(|&item| answers[item]))
    }

    /// The mean place of a person's replicates.
    pub fn place_person(&self, person: usize) -> [f64; 2] {
        centre(self.cohort.answers.people[person].sheets.clone().map(|sheet| self.place_sheet(sheet)))
    }

    /// The evidence of each of `people` against the sample's people.
    pub fn evidence(&self, references: &Sample, people: &[usize]) -> Vec<f64> {
        let places = references.people.iter().map(|&person| self.place_person(person));
        let references: Vec<([f64; 2], bool)> = places.zip(references.labels()).collect();
        people.iter().map(|&person| nearness(self.place_person(person), references.iter().copied())).collect()
    }
}

/// A few sheets of each of the sample's people.
pub fn training_sheets(sample: &Sample, seed: Seed) -> Vec<Sheet> {
    let (each, mut rng) = ((TRAINING_SHEETS / sample.people.len()).max(2), seed.named("sheets").rng());
    let drawn = |&person: &usize| {
        let sheets = sample.cohort.answers.people[person].sheets.clone().sample(&mut rng, each);
        sheets.into_iter().map(move |sheet| (person, sheet))
    };
    sample.people.iter().flat_map(drawn).collect()
}

pub fn centre(places: impl ExactSizeIterator<Item = [f64; 2]>) -> [f64; 2] {
    let count = places.len() as f64;
    places.fold([0.0; 2], |sum, place| [sum[0] + place[0] / count, sum[1] + place[1] / count])
}

pub fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// How much nearer a place is, on average, to the positive references than to the others.
pub fn nearness(place: [f64; 2], references: impl Iterator<Item = ([f64; 2], bool)>) -> f64 {
    let mut sums = [(0.0, 0.0); 2];
    for (reference, positive) in references {
        let sum = &mut sums[usize::from(positive)];
        *sum = (sum.0 + distance(place, reference), sum.1 + 1.0);
    }
    sums[0].0 / f64::max(sums[0].1, 1.0) - sums[1].0 / f64::max(sums[1].1, 1.0)
}
