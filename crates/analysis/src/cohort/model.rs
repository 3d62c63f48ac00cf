//! What [`fit`](super::fit) learns. Every type that it holds is stored as JSON, and is therefore a promise.

use super::accuracy::Accuracy;
use super::calibration::PlattScaling;
use super::data::{Grading, Headcount};
use super::embedding::Embedding;
use super::error::Error;
use super::norms::Norms;
use super::settings::{check_prior, has_finite_log_odds};
use super::shrunk::Discriminant;
use pareido_core::manifest::Truth;
use pareido_core::seed::Seed;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// The version of the model file that this release writes.
pub const FORMAT: u32 = 2;

/// In a file, a number beyond the first or a divisor below the second could make a result infinite.
const MAX_MAGNITUDE: f64 = 1e15;
const MIN_DIVISOR: f64 = 1e-15;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub format: u32,
    pub product_version: String,
    pub seed: Seed,
    pub simulated: bool,
    /// It was fitted on the answers of detectors that emulate the people.
    pub emulated: bool,
    /// The id of the study that its people belong to, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub study: Option<String>,
    pub form: Option<String>,
    /// The group that probabilities are of.
    pub positive: String,
    /// The share of the positive group among those tested, which probabilities assume.
    pub prior: f64,
    pub people: Headcount,
    /// Cross-validated on the reference people.
    pub accuracy: Accuracy,
    /// The ids of the items kept, in asking order.
    pub items: Vec<String>,
    /// Of each item.
    pub truths: Vec<Truth>,
    pub(super) method: Scorer,
    pub(super) calibration: PlattScaling,
    pub(super) norms: Norms,
    /// Everyone whom it was fitted on.
    pub references: Vec<Reference>,
}

/// What turns a person's answers into evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub(super) enum Scorer {
    Shrunk(Discriminant),
    Paper(Embedding),
}

/// A person whom a model was fitted on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// Empty in a model that was saved without its people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub participant: String,
    /// The id of the visit that was used. It is empty then too, and in format 1.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub visit: String,
    pub group: String,
    /// On the model's map.
    pub place: [f64; 2],
}

impl Model {
    /// Everyone whom it names.
    pub fn participants(&self) -> impl Iterator<Item = &str> {
        self.references.iter().map(|reference| reference.participant.as_str()).filter(|id| !id.is_empty())
    }

    /// The same test and the same map, with nothing that tells who its people are or where they were tested.
    pub fn without_people(mut self) -> Model {
        self.format = FORMAT;
        self.study = None;
        for reference in &mut self.references {
            reference.participant.clear();
            reference.visit.clear();
        }
        // Their order by id would tell who they are, so they are put in order of x, and then of y.
        self.references.sort_by(|a, b| a.place[0].total_cmp(&b.place[0]).then(a.place[1].total_cmp(&b.place[1])));
        self
    }

    /// Corrects a participant's id, and says whether they are in the model.
    pub fn rename(&mut self, old: &str, new: &str) -> bool {
        let Some(reference) = self.references.iter_mut().find(|reference| reference.participant == old) else {
            return false;
        };
        reference.participant = new.to_owned();
        true
    }

    /// Only the default method has an adaptive test, and a map whose axes have a meaning.
    pub fn is_adaptive(&self) -> bool {
        matches!(self.method, Scorer::Shrunk(_))
    }

    pub fn uses_ratings(&self) -> bool {
        matches!(&self.method, Scorer::Shrunk(test) if test.grading != Grading::Plain)
    }

    /// Where the default method's map parts the two groups, along its first axis.
    pub fn boundary_on_map(&self) -> Option<f64> {
        let [x, _] = self.norms.on_map([self.calibration.boundary(), 0.0]);
        self.is_adaptive().then_some(x)
    }

    pub fn with_prior(self, prior: f64) -> Result<Model, Error> {
        check_prior(prior)?;
        Ok(Model { prior, ..self })
    }

    /// What is wrong with a model that was read from a file, if anything.
    pub fn fault(&self) -> Option<&'static str> {
        let distinct_items: HashSet<&String> = self.items.iter().collect();
        if self.items.is_empty() || self.references.is_empty() {
            Some("it has no items or no references")
        } else if !self.has_an_entry_for_each_item() {
            Some("its lists differ in length")
        } else if distinct_items.len() < self.items.len() {
            Some("it lists an item twice")
        } else if !self.numbers_are_in_range() {
            Some("a number in it is out of range")
        } else {
            None
        }
    }

    fn has_an_entry_for_each_item(&self) -> bool {
        let items = self.items.len();
        let in_method = match &self.method {
            Scorer::Shrunk(test) => test.terms.len() == items,
            Scorer::Paper(embedding) => embedding.means.len() == items && embedding.weights.len() == items,
        };
        in_method && self.truths.len() == items && self.norms.error_rates.len() == items
    }

    fn numbers_are_in_range(&self) -> bool {
        let is_moderate = |value: &f64| value.abs() < MAX_MAGNITUDE;
        let method_is_sound = match &self.method {
            Scorer::Shrunk(test) => test.is_sound(),
            Scorer::Paper(Embedding { means, weights, .. }) => {
                means.iter().chain(weights.as_flattened()).all(is_moderate)
            }
        };
        let PlattScaling { intercept, slope, people } = self.calibration;
        let mut error_rates = self.norms.error_rates.iter().flat_map(|rates| [rates.others, rates.positive]);
        let mut coordinates = self.references.iter().flat_map(|reference| &reference.place);
        let mut divisors = self.norms.map_scale.into_iter().chain([slope, people as f64]);

        method_is_sound
            && has_finite_log_odds(self.prior)
            && error_rates.all(has_finite_log_odds)
            && coordinates.all(is_moderate)
            && [intercept, slope].iter().all(is_moderate)
            && divisors.all(|divisor| divisor > MIN_DIVISOR)
    }
}
