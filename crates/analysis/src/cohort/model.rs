//! What [`fit`](super::fit) learns. Every type that it holds is stored as JSON, and is therefore a promise.

use super::Error;
use super::calibration::Calibration;
use super::data::People;
use super::embedding::Embedding;
use super::fit::{BAD_PRIOR, is_prior};
use super::norms::Norms;
use super::shrunk::{Discriminant, Grading};
use super::validation::Accuracy;
use pareido_core::manifest::Truth;
use pareido_core::seed::Seed;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// The version of the model file that this release writes.
pub const FORMAT: u32 = 2;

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
    pub people: People,
    /// Cross-validated on the reference people.
    pub accuracy: Accuracy,
    /// The ids of the items kept, in asking order.
    pub items: Vec<String>,
    pub truths: Vec<Truth>,
    pub(super) method: Scorer,
    pub(super) calibration: Calibration,
    pub(super) norms: Norms,
    /// Everyone whom it was fitted on.
    pub references: Vec<Reference>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub(super) enum Scorer {
    Shrunk(Discriminant),
    Paper(Embedding),
}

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
        // They were in order of id.
        self.references.sort_by(|a, b| a.place[0].total_cmp(&b.place[0]).then(a.place[1].total_cmp(&b.place[1])));
        self
    }

    /// Corrects a participant's id, and says whether they are in the model.
    pub fn rename(&mut self, old: &str, new: &str) -> bool {
        let found = self.references.iter_mut().find(|reference| reference.participant == old);
        found.map(|reference| reference.participant = new.to_owned()).is_some()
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
        self.is_adaptive().then(|| self.norms.on_map([self.calibration.boundary(), 0.0])[0])
    }

    pub fn with_prior(self, prior: f64) -> Result<Model, Error> {
        if is_prior(prior) { Ok(Model { prior, ..self }) } else { Err(Error::Setting(BAD_PRIOR)) }
    }

    /// What is wrong with a model that was read from a file, if anything.
    pub fn fault(&self) -> Option<&'static str> {
        let moderate = |value: &f64| value.abs() < 1e15;
        let (lengths, sound) = match &self.method {
            Scorer::Shrunk(test) => ([test.terms.len(); 2], test.is_sound()),
            Scorer::Paper(Embedding { means, weights, .. }) => {
                ([means.len(), weights.len()], means.iter().chain(weights.iter().flatten()).all(moderate))
            }
        };
        let mut lengths = lengths.into_iter().chain([self.truths.len(), self.norms.error_rates.len()]);
        let Calibration { intercept, slope, people } = self.calibration;
        let places = self.references.iter().flat_map(|reference| reference.place);
        let in_range = sound
            && is_prior(self.prior)
            && self.norms.error_rates.iter().flatten().all(|&rate| is_prior(rate))
            && places.chain([intercept, slope]).all(|value| moderate(&value))
            && self.norms.map_scale.into_iter().chain([slope, people as f64]).all(|value| value > 1e-15);
        let checks = [
            (!self.items.is_empty() && !self.references.is_empty(), "it has no items or no references"),
            (lengths.all(|length| length == self.items.len()), "its lists differ in length"),
            (self.items.iter().collect::<HashSet<_>>().len() == self.items.len(), "it lists an item twice"),
            (in_range, "a number in it is out of range"),
        ];
        checks.into_iter().find(|check| !check.0).map(|check| check.1)
    }
}
