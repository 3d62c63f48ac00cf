//! Learns a short test from a sample: how to grade the answers, and which items to ask in what order.

use super::discriminant::Discriminant;
use super::estimate::ItemEstimates;
use super::evidence::{ItemTerm, after_each};
use super::order::ForwardSelection;
use crate::cohort::data::{GradedErrors, Sample};
use pareido_core::manifest::Truth;

/// The gradings are compared on the best one item in this many.
const COMPARED_ON_ONE_IN: usize = 4;

/// The choices that are made before any item is ranked.
#[derive(Clone, Copy, Debug)]
pub struct Hyperparameters {
    /// Whether ratings may grade the answers.
    pub use_ratings: bool,
    /// The share of each shrunk departure from the count that is kept.
    pub departure_weight: f64,
}

/// A sample's items, estimated under one grading.
pub struct GradedEstimates<'a> {
    errors: &'a GradedErrors,
    items: ItemEstimates,
}

impl<'a> GradedEstimates<'a> {
    /// Under plain grading, and then under ratings if they are there and may be used.
    pub fn all(sample: &Sample<'a>, use_ratings: bool) -> Vec<GradedEstimates<'a>> {
        let under = |errors: &'a GradedErrors| Self { errors, items: ItemEstimates::new(sample, &errors.by_person) };
        let mut all = vec![under(&sample.cohort.plain_errors)];
        if use_ratings && let Some(rated_errors) = &sample.cohort.rated_errors {
            all.push(under(rated_errors));
        }
        all
    }
}

/// The terms of a sample's items under one grading.
struct GradedTerms<'a> {
    errors: &'a GradedErrors,
    terms: Vec<ItemTerm>,
}

impl GradedTerms<'_> {
    /// How well the best few items part the groups.
    fn separation(&self, truths: &[Truth]) -> f64 {
        ForwardSelection::new(&self.terms, truths).separation_after(self.terms.len().div_ceil(COMPARED_ON_ONE_IN))
    }
}

/// A short test, still tied to the cohort that it was learned from.
pub struct Ranking<'a> {
    /// The cohort's errors under the test's grading.
    errors: &'a GradedErrors,
    pub hyperparameters: Hyperparameters,
    /// The cohort's items in asking order.
    pub items: Vec<usize>,
    pub test: Discriminant,
}

impl<'a> Ranking<'a> {
    /// Ranks a sample's items, and keeps the first `length`.
    pub fn new(sample: &Sample<'a>, length: usize, hyperparameters: Hyperparameters) -> Ranking<'a> {
        let estimates = GradedEstimates::all(sample, hyperparameters.use_ratings);
        Ranking::from_estimates(sample, &estimates, length, hyperparameters)
    }

    /// The same, where the sample's estimates are already at hand.
    pub(super) fn from_estimates(
        sample: &Sample,
        estimates: &[GradedEstimates<'a>],
        length: usize,
        hyperparameters: Hyperparameters,
    ) -> Ranking<'a> {
        let truths: Vec<Truth> = sample.items.iter().map(|&item| sample.cohort.truths[item]).collect();

        // Ratings are used if they part the groups at least as well as right and wrong do.
        let weight = hyperparameters.departure_weight;
        let GradedTerms { errors, terms } = estimates
            .iter()
            .map(|graded| GradedTerms { errors: graded.errors, terms: graded.items.terms(weight) })
            .max_by(|a, b| a.separation(&truths).total_cmp(&b.separation(&truths)))
            .expect("plain grading is always there");

        let order = ForwardSelection::new(&terms, &truths).take(length);
        let (items, ordered_terms) = order.map(|index| (sample.items[index], terms[index])).unzip();
        Ranking { errors, hyperparameters, items, test: Discriminant::new(errors.grading, ordered_terms) }
    }

    /// The errors of one of the cohort's people, in asking order.
    pub fn errors_of(&self, person: usize) -> impl Iterator<Item = f32> {
        let errors = &self.errors.by_person[person];
        self.items.iter().map(move |&item| errors[item])
    }

    /// Their evidence on the whole short test.
    pub fn evidence_of(&self, person: usize) -> f64 {
        self.test.evidence(self.errors_of(person))
    }

    pub fn path_of(&self, person: usize) -> EvidencePath {
        let states = after_each(&self.test.terms, self.errors_of(person));
        EvidencePath(states.map(|evidence| evidence.log_ratio).collect())
    }
}

/// One person's evidence after each item.
pub struct EvidencePath(Vec<f64>);

impl EvidencePath {
    /// After so many items, or after all if there are fewer.
    pub fn after(&self, items: usize) -> f64 {
        let asked = items.min(self.0.len());
        self.0[..asked].last().copied().unwrap_or(0.0)
    }
}
