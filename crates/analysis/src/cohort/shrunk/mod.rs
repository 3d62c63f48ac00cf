//! The default method: a count of errors that leaves equal weights only as far as the data allow.
//!
//! [`estimate`] learns a term for each item, [`evidence`] adds the terms up and orders them, [`tuning`] checks them
//! on people held out, and this file makes a short and an adaptive test of them.
//! None of it is in the paper, whose free weights overfit a cohort of real people.

mod estimate;
mod evidence;
mod grading;
mod shrinkage;
mod tuning;

use evidence::{Evidence, Term};
pub use grading::Grading;
pub use tuning::{Recipe, tune};

use super::data::Sample;
use serde::{Deserialize, Serialize};

/// The adaptive test stops only after this many answers, and after this share of its mean length. Spending the items
/// more unevenly than that ranks people worse than a fixed test does.
const FEWEST_ANSWERS: usize = 5;
const SHORTEST_SHARE: f64 = 0.75;
/// The adaptive test need never be surer than this many standard deviations: one chance in 1,000 of a change.
const MAX_CAUTION: f64 = 3.09;

/// A short test: its items' terms in asking order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discriminant {
    pub grading: Grading,
    pub terms: Vec<Term>,
    /// The adaptive test stops once the evidence is this many standard deviations of the rest's from the boundary.
    pub caution: f64,
    /// It asks at least so many items.
    pub shortest: usize,
}

/// A sample's items in asking order.
pub struct Ranking<'a> {
    /// The cohort's errors under the chosen grading.
    pub errors: &'a [Vec<f32>],
    pub recipe: Recipe,
    pub items: Vec<usize>,
    pub test: Discriminant,
}

/// A sample's items, measured under one way of grading the answers.
struct Graded<'a> {
    grading: Grading,
    errors: &'a [Vec<f32>],
    measured: estimate::Measured,
}

fn measure<'a>(sample: &Sample<'a>, use_ratings: bool) -> Vec<Graded<'a>> {
    let mut graded = Vec::new();
    for (grading, errors) in &sample.cohort.errors {
        if use_ratings || *grading == Grading::Plain {
            graded.push(Graded { grading: *grading, errors, measured: estimate::measure(sample, errors) });
        }
    }
    graded
}

/// Ranks a sample's items, and keeps the first `length`.
pub fn rank<'a>(sample: &Sample<'a>, length: usize, recipe: Recipe) -> Ranking<'a> {
    rank_measured(sample, &measure(sample, recipe.use_ratings), length, recipe)
}

fn rank_measured<'a>(sample: &Sample, graded: &[Graded<'a>], length: usize, recipe: Recipe) -> Ranking<'a> {
    let truths: Vec<_> = sample.items.iter().map(|&item| sample.cohort.truths[item]).collect();
    // Ratings are used if they part the groups better than right and wrong do, on a quarter of the items.
    let separation = |terms: &[Term]| {
        let reached = evidence::order(terms, &truths).take(terms.len().div_ceil(4)).last();
        reached.map_or(0.0, |(_, separation)| separation)
    };
    let fitted = graded.iter().map(|one| (one, estimate::terms(&one.measured, recipe.trust)));
    let best = fitted.max_by(|a, b| separation(&a.1).total_cmp(&separation(&b.1)));
    let (&Graded { grading, errors, .. }, terms) = best.expect("plain grading is always there");
    let order = evidence::order(&terms, &truths).take(length);
    let (items, terms) = order.map(|(place, _)| (sample.items[place], terms[place])).unzip();
    Ranking { errors, recipe, items, test: Discriminant { grading, terms, caution: MAX_CAUTION, shortest: 0 } }
}

/// The evidence on a path after so many items, or at its end.
pub fn evidence_at(path: &[f64], length: usize) -> f64 {
    path[..length.min(path.len())].last().copied().unwrap_or(0.0)
}

impl Ranking<'_> {
    /// A person's log likelihood ratio after each item.
    pub fn path_of(&self, person: usize) -> Vec<f64> {
        evidence::path(&self.test.terms, self.errors_of(person)).map(|evidence| evidence.log_ratio).collect()
    }

    pub fn errors_of(&self, person: usize) -> impl Iterator<Item = f32> {
        self.items.iter().map(move |&item| self.errors[person][item])
    }

    /// Sets the most cautious stopping rule under which new people like these average at most `mean_items`.
    pub fn budget(&mut self, people: &[usize], boundary: f64, mean_items: f64) {
        self.test.shortest = (SHORTEST_SHARE * mean_items.min(self.items.len() as f64)) as usize;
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

    /// The log likelihood ratio of the answers to the first items.
    pub fn evidence(&self, errors: impl IntoIterator<Item = f32>) -> f64 {
        evidence::path(&self.terms, errors).last().map_or(0.0, |evidence| evidence.log_ratio)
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
                Some(_) if asked + 1 < self.shortest || answered < FEWEST_ANSWERS => f64::NEG_INFINITY,
                Some(whole) => (evidence.log_ratio - boundary).abs() / (whole - complete[asked]).max(1e-12).sqrt(),
            }
        })
    }
}
