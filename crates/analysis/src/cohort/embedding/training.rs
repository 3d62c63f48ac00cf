//! Trains an embedding on a cohort's sheets, and places people with it.

use super::contrastive::{ContrastiveLoss, Loss};
use super::fista::{SparseWeights, Sparsity, minimise};
use crate::cohort::data::{Cohort, ItemAnswer, Sample};
use crate::cohort::places::{centroid, distance_evidence};
use pareido_core::seed::Seed;
use rand::seq::{IteratorRandom, SliceRandom};
use serde::{Deserialize, Serialize};

/// Replicates add little to one another, so training takes about this many of them in all (the paper takes 60).
pub const TRAINING_SHEETS: usize = 240;
/// The two-way loss needs a pair of sheets from the same person.
const MIN_SHEETS_EACH: usize = 2;

/// The paper's method, as a model stores it. Each list has an entry for each item kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Embedding {
    pub loss: Loss,
    pub lambda: f64,
    /// Each item's mean count of faces.
    pub means: Vec<f64>,
    /// The columns of `W`.
    pub weights: Vec<[f64; 2]>,
}

impl Embedding {
    /// `z = Σ wᵢ (nᵢ − meanᵢ)` over the items answered: the paper's equation 1, centred.
    pub fn place(&self, answers: impl IntoIterator<Item = Option<ItemAnswer>>) -> [f64; 2] {
        let mut x = 0.0;
        let mut y = 0.0;
        for ((answer, mean), [weight_x, weight_y]) in answers.into_iter().zip(&self.means).zip(&self.weights) {
            let centred_count = answer.map_or(0.0, |answer| f64::from(answer.faces) - mean);
            x += weight_x * centred_count;
            y += weight_y * centred_count;
        }
        [x, y]
    }
}

/// One of a cohort's sheets, and whose it is.
#[derive(Clone, Copy)]
pub struct PersonSheet {
    pub person: usize,
    pub sheet: usize,
}

/// What embeddings are trained on.
pub struct EmbeddingTrainer<'a> {
    pub cohort: &'a Cohort,
    pub sheets: Vec<PersonSheet>,
    /// The items to choose from.
    pub items: Vec<usize>,
    pub seed: Seed,
}

impl<'a> EmbeddingTrainer<'a> {
    /// With a sample's items, and a few sheets of each of its people.
    pub fn new(sample: &Sample<'a>, seed: Seed) -> EmbeddingTrainer<'a> {
        let sheets_each = (TRAINING_SHEETS / sample.people.len()).max(MIN_SHEETS_EACH);
        let mut rng = seed.named("sheets").rng();
        let mut sheets = Vec::new();
        for &person in &sample.people {
            let own_sheets = sample.cohort.answers.people[person].sheets.clone();
            for sheet in own_sheets.sample(&mut rng, sheets_each) {
                sheets.push(PersonSheet { person, sheet });
            }
        }
        EmbeddingTrainer { cohort: sample.cohort, sheets, items: sample.items.clone(), seed }
    }

    pub fn train(&self, loss: Loss, sparsity: Sparsity) -> TrainedEmbedding<'a> {
        self.train_on(&self.items, loss, sparsity)
    }

    /// The paper's control (section 4.2): so many items are drawn at random, and trained on without a penalty.
    pub fn train_on_random_items(&self, loss: Loss, length: usize) -> TrainedEmbedding<'a> {
        let drawn = self.items.iter().copied().sample(&mut self.seed.named("items").rng(), length);
        self.train_on(&drawn, loss, Sparsity::Penalty(0.0))
    }

    fn train_on(&self, items: &[usize], loss: Loss, sparsity: Sparsity) -> TrainedEmbedding<'a> {
        let cohort = self.cohort;
        // Each sheet is paired with those that follow it, so their order must be random.
        let mut sheets = self.sheets.clone();
        sheets.shuffle(&mut self.seed.named("pairs").rng());

        let (means, centred_counts): (Vec<f32>, _) =
            items.iter().map(|&item| mean_and_centred_counts(cohort, &sheets, item)).unzip();
        let objective = ContrastiveLoss {
            centred_counts,
            types: sheets.iter().map(|sheet| u32::from(cohort.is_positive[sheet.person])).collect(),
            people: sheets.iter().map(|sheet| sheet.person as u32).collect(),
            kind: loss,
        };
        let SparseWeights { weights, lambda } = minimise(&objective, sparsity, self.seed);

        let mut kept_items = Vec::new();
        let mut embedding = Embedding { loss, lambda: lambda.into(), means: Vec::new(), weights: Vec::new() };
        for (index, &item) in items.iter().enumerate() {
            let weight = [weights.x[index], weights.y[index]];
            if weight != [0.0, 0.0] {
                kept_items.push(item);
                embedding.means.push(means[index].into());
                embedding.weights.push(weight.map(f64::from));
            }
        }
        TrainedEmbedding { cohort, items: kept_items, embedding }
    }
}

/// An item's mean count of faces, and each sheet's count less that. A missing answer stands at the mean.
fn mean_and_centred_counts(cohort: &Cohort, sheets: &[PersonSheet], item: usize) -> (f32, Vec<f32>) {
    let answers = sheets.iter().map(|of| cohort.answers.sheet(of.sheet)[item]);
    let counts: Vec<Option<f32>> = answers.map(|answer| Some(f32::from(answer?.faces))).collect();
    let answered = counts.iter().flatten().count();
    let mean = counts.iter().flatten().sum::<f32>() / answered.max(1) as f32;
    let centred = counts.iter().map(|count| count.map_or(0.0, |count| count - mean)).collect();
    (mean, centred)
}

/// An embedding, still tied to the cohort that it was trained on.
pub struct TrainedEmbedding<'a> {
    cohort: &'a Cohort,
    /// The cohort's items that it kept.
    pub items: Vec<usize>,
    pub embedding: Embedding,
}

impl TrainedEmbedding<'_> {
    pub fn place_sheet(&self, sheet: usize) -> [f64; 2] {
        let answers = self.cohort.answers.sheet(sheet);
        self.embedding.place(self.items.iter().map(|&item| answers[item]))
    }

    /// The mean place of a person's replicates.
    pub fn place_person(&self, person: usize) -> [f64; 2] {
        let sheets = self.cohort.answers.people[person].sheets.clone();
        centroid(sheets.map(|sheet| self.place_sheet(sheet)))
    }

    /// The evidence of each of `people`, from their distances to the sample's people.
    pub fn evidence(&self, references: &Sample, people: &[usize]) -> Vec<f64> {
        let references = references.labelled(|person| self.place_person(person));
        people.iter().map(|&person| distance_evidence(self.place_person(person), references.iter().copied())).collect()
    }
}
