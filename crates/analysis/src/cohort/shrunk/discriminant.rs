//! The default method's short test, as a model stores it, and the rule by which its adaptive version stops.

use super::evidence::{ItemTerm, RunningEvidence, after_each};
use crate::cohort::data::Grading;
use serde::{Deserialize, Serialize};

/// The adaptive test need never be surer than this: one chance in 1,000 that the rest would change the result.
pub const MAX_Z_THRESHOLD: f64 = 3.09;
/// The adaptive test stops only after this many yeses and noes.
const MIN_ANSWERS: usize = 5;
/// It keeps the division finite where the remaining items add nothing.
const MIN_REMAINING_VARIANCE: f64 = 1e-12;

/// No cohort gives a term with numbers beyond these.
const MAX_TERM_SIZE: f64 = 1e3;
const MIN_TERM_VARIANCE: f64 = 1e-15;

/// A short test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discriminant {
    pub grading: Grading,
    /// In asking order.
    pub terms: Vec<ItemTerm>,
    /// The adaptive test stops once one of its [`Discriminant::z_scores`] reaches this.
    #[serde(rename = "caution")]
    pub z_threshold: f64,
    /// The adaptive test asks at least so many items.
    #[serde(rename = "shortest")]
    pub min_items: usize,
}

impl Discriminant {
    /// With the strictest stopping rule.
    pub fn new(grading: Grading, terms: Vec<ItemTerm>) -> Discriminant {
        Discriminant { grading, terms, z_threshold: MAX_Z_THRESHOLD, min_items: 0 }
    }

    /// Whether its numbers could have come from a cohort, so that its evidence is finite.
    pub fn is_sound(&self) -> bool {
        self.grading.is_sound() && self.terms.iter().all(is_sound_term)
    }

    /// The log likelihood ratio of the answers to the first items.
    pub fn evidence(&self, errors: impl IntoIterator<Item = f32>) -> f64 {
        after_each(&self.terms, errors).last().map_or(0.0, |evidence| evidence.log_ratio)
    }

    /// After how many items the adaptive test stops; `None` if it goes on past these answers.
    pub fn stops_after(&self, errors: impl IntoIterator<Item = f32>, boundary: f64) -> Option<usize> {
        items_to_reach(self.z_threshold, self.z_scores(errors, boundary))
    }

    /// After each answer, how far the evidence is from `boundary`, in standard deviations of what the rest could add:
    /// `z = |evidence − boundary| / √(separation of all the items − separation of those asked)`.
    ///
    /// It is `−∞` while it is too early to stop, and `+∞` after the last item.
    pub fn z_scores(&self, errors: impl IntoIterator<Item = f32>, boundary: f64) -> impl Iterator<Item = f64> {
        let separations = self.separations();
        let length = self.terms.len();
        let mut evidence = RunningEvidence::BEFORE_ANY_ANSWER;
        let mut asked = 0;
        let mut answered = 0;
        self.terms.iter().zip(errors).map(move |(term, error)| {
            evidence = evidence.after(term, error);
            asked += 1;
            answered += usize::from(!error.is_nan());
            if asked == length {
                return f64::INFINITY;
            }
            if asked < self.min_items || answered < MIN_ANSWERS {
                return f64::NEG_INFINITY;
            }
            let remaining_variance = separations[length - 1] - separations[asked - 1];
            (evidence.log_ratio - boundary).abs() / remaining_variance.max(MIN_REMAINING_VARIANCE).sqrt()
        })
    }

    /// After each item, if all are answered. What the answers are makes no difference.
    fn separations(&self) -> Vec<f64> {
        after_each(&self.terms, std::iter::repeat(0.0)).map(|evidence| evidence.separation).collect()
    }
}

/// How many items it takes for a z-score to reach the threshold, if one does.
pub fn items_to_reach(z_threshold: f64, z_scores: impl IntoIterator<Item = f64>) -> Option<usize> {
    z_scores.into_iter().position(|z| z >= z_threshold).map(|index| index + 1)
}

fn is_sound_term(term: &ItemTerm) -> bool {
    let mut numbers = [term.midpoint, term.difference].into_iter().chain(term.loadings);
    term.unique_variance > MIN_TERM_VARIANCE && numbers.all(|number| number.abs() < MAX_TERM_SIZE)
}
