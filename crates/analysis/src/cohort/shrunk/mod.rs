//! The default method: a count of errors that leaves equal weights only as far as the data allow.
//!
//! [`estimate`] learns a term for each item, [`evidence`] adds the terms up and orders them, and this file makes a short
//! and an adaptive test of them. None of it is in the paper, whose free weights overfit a cohort of real people.

mod estimate;
mod evidence;
mod grading;
mod shrinkage;

use evidence::{Evidence, Term};
pub use grading::Grading;

use super::data::Sample;
use crate::estimate::normal_cdf;
use serde::{Deserialize, Serialize};

/// Unless a length is given, the test is the shortest that is expected to lose no more AUC than this.
const AUC_TOLERANCE: f64 = 0.01;
const SHORTEST_TEST: usize = 10;
const SHORTEST_ADAPTIVE_TEST: usize = 5;
/// The adaptive test need never be surer than this many standard deviations: a 1% chance that the result would change.
const MAX_CAUTION: f64 = 2.33;

/// A short test: its items' terms in asking order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discriminant {
    pub grading: Grading,
    pub terms: Vec<Term>,
    /// The adaptive test stops once the evidence is this many standard deviations of the rest's from the boundary.
    pub caution: f64,
}

/// A sample's items in asking order.
pub struct Ranking<'a> {
    /// The cohort's errors under the chosen grading.
    pub errors: &'a [Vec<f32>],
    pub items: Vec<usize>,
    pub test: Discriminant,
    /// The shortest test that is about as accurate as the whole.
    pub enough: usize,
}

/// Ranks a sample's items, and keeps the first `length`.
pub fn rank<'a>(sample: &Sample<'a>, length: usize, use_ratings: bool) -> Ranking<'a> {
    let truths: Vec<_> = sample.items.iter().map(|&item| sample.cohort.truths[item]).collect();
    let gradings = sample.cohort.errors.iter().take(if use_ratings { usize::MAX } else { 1 });
    // Ratings are used if they part the groups better than right and wrong do, on a quarter of the items.
    let fitted = gradings.map(|(grading, errors)| {
        let terms = estimate::terms(sample, errors);
        let reached = evidence::order(&terms, &truths).take(terms.len().div_ceil(4)).last();
        (reached.map_or(0.0, |(_, separation)| separation), *grading, errors, terms)
    });
    let (_, grading, errors, terms) = fitted.max_by(|a, b| a.0.total_cmp(&b.0)).expect("plain grading is always there");
    let whole = evidence::separation(&terms);
    let order: Vec<(usize, f64)> = evidence::order(&terms, &truths).take(length).collect();
    let auc = |separation: f64| normal_cdf((separation / 2.0).sqrt());
    let too_short = order.partition_point(|&(_, reached)| auc(reached) < auc(whole) - AUC_TOLERANCE);
    Ranking {
        errors,
        items: order.iter().map(|&(place, _)| sample.items[place]).collect(),
        test: Discriminant {
            grading,
            terms: order.iter().map(|&(place, _)| terms[place]).collect(),
            caution: MAX_CAUTION,
        },
        enough: (too_short + 1).max(SHORTEST_TEST).min(order.len()),
    }
}

impl Ranking<'_> {
    pub fn errors_of(&self, person: usize) -> impl Iterator<Item = f32> {
        self.items.iter().map(move |&item| self.errors[person][item])
    }

    pub fn shortened(&self, length: usize) -> Self {
        let length = length.min(self.items.len());
        let test = Discriminant { terms: self.test.terms[..length].to_vec(), ..self.test };
        Ranking { items: self.items[..length].to_vec(), test, ..*self }
    }

    /// Sets the most cautious stopping rule under which new people like these average at most `mean_items`.
    pub fn budget(&mut self, people: &[usize], boundary: f64, mean_items: f64) {
        let margins = |&person: &usize| self.test.margins(self.errors_of(person), boundary).collect::<Vec<_>>();
        let margins: Vec<Vec<f64>> = people.iter().map(margins).collect();
        let affordable = |caution: &f64| {
            let length =
                |margins: &Vec<f64>| margins.iter().position(|margin| margin >= caution).map_or(0, |at| at + 1);
            let (sum, squares) = margins
                .iter()
                .map(|margins| length(margins) as f64)
                .fold((0.0, 0.0), |sums, length| (sums.0 + length, sums.1 + length * length));
            let (count, mean) = (people.len() as f64, sum / people.len() as f64);
            // Two standard errors are kept in hand, since the rule is tried on the people it was learned from.
            mean + 2.0 * ((squares / count - mean * mean).max(0.0) / count).sqrt() <= mean_items
        };
        self.test.caution =
            (1..=50).rev().map(|step| MAX_CAUTION * f64::from(step) / 50.0).find(affordable).unwrap_or(0.0);
    }
}

impl Discriminant {
    /// Whether its numbers could have come from a cohort, so that its evidence is finite.
    pub fn is_sound(&self) -> bool {
        let sound = |term: &Term| {
            let numbers = [term.midpoint, term.difference, term.loadings[0], term.loadings[1]];
            term.variance > 1e-15 && numbers.iter().all(|number| number.abs() < 1e3)
        };
        let graded = match self.grading {
            Grading::Plain => true,
            Grading::Rated { lowest, highest, unrated } => {
                (highest - lowest).is_normal() && unrated.iter().all(|u| u.abs() <= 1.0)
            }
        };
        graded && self.terms.iter().all(sound)
    }

    /// The log likelihood ratio after each answer.
    pub fn path(&self, errors: impl IntoIterator<Item = f32>) -> impl Iterator<Item = f64> {
        evidence::path(&self.terms, errors).map(|evidence| evidence.log_ratio)
    }

    pub fn evidence(&self, errors: impl IntoIterator<Item = f32>) -> f64 {
        self.path(errors).last().unwrap_or(0.0)
    }

    /// After how many items the adaptive test stops; `None` if it goes on past these answers.
    pub fn stop(&self, errors: impl IntoIterator<Item = f32>, boundary: f64) -> Option<usize> {
        self.margins(errors, boundary).position(|margin| margin >= self.caution).map(|last| last + 1)
    }

    /// After each answer, how far the evidence is from `boundary`, in standard deviations of what the rest could add.
    fn margins(&self, errors: impl IntoIterator<Item = f32>, boundary: f64) -> impl Iterator<Item = f64> {
        let complete: Vec<f64> =
            evidence::path(&self.terms, std::iter::repeat(0.0)).map(|all| all.separation).collect();
        let (mut evidence, mut answered) = (Evidence::NONE, 0);
        self.terms.iter().zip(errors).enumerate().map(move |(asked, (term, error))| {
            (evidence, answered) = (evidence.after(term, error), answered + usize::from(!error.is_nan()));
            match complete[asked + 1..].last() {
                None => f64::INFINITY,
                Some(_) if answered < SHORTEST_ADAPTIVE_TEST => f64::NEG_INFINITY,
                Some(whole) => (evidence.log_ratio - boundary).abs() / (whole - complete[asked]).max(1e-12).sqrt(),
            }
        })
    }
}
