//! How wrong an answer is, from 0 to 1.

use super::answer::ItemAnswer;
use super::matrix::{AnswerMatrix, Respondent};
use crate::average::RunningMean;
use pareido_core::manifest::Truth;
use serde::{Deserialize, Serialize};

/// The confidence of the lowest rating. It spaces the four answers of a maybe-or-sure scale evenly.
const LEAST_CONFIDENCE: f32 = 1.0 / 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grading {
    /// Right is 0 and wrong is 1.
    Plain,
    /// The order of an ROC curve: the weaker the rating, the nearer the answer is to one half.
    Rated {
        lowest: f32,
        highest: f32,
        /// The confidence of a no and of a yes that has no rating.
        unrated: [f32; 2],
    },
}

impl Grading {
    /// `None` unless the ratings vary. It looks at nobody's group, so it may be learned outside the folds.
    pub fn of_ratings(answers: &AnswerMatrix) -> Option<Grading> {
        let mut lowest = f32::INFINITY;
        let mut highest = f32::NEG_INFINITY;
        let mut of_noes = RunningMean::default();
        let mut of_yeses = RunningMean::default();
        for answer in answers.all_answers() {
            let Some(rating) = answer.rating else { continue };
            lowest = lowest.min(rating);
            highest = highest.max(rating);
            let ratings = if answer.is_yes() { &mut of_yeses } else { &mut of_noes };
            ratings.add(f64::from(rating));
        }

        let range = highest - lowest;
        if !range.is_finite() || range <= 0.0 {
            return None;
        }
        // An unrated answer stands at the mean rating of its kind. If that kind is never rated, it counts as sure.
        let unrated = [of_noes, of_yeses].map(|ratings: RunningMean| {
            let rating = ratings.checked_mean().map_or(highest, |mean| mean as f32);
            confidence(rating, lowest, highest)
        });
        Some(Grading::Rated { lowest, highest, unrated })
    }

    /// `½ + confidence / 2` for a wrong answer, and `½ − confidence / 2` for a right one.
    pub fn error(self, answer: ItemAnswer, truth: Truth) -> f32 {
        let confidence = match (self, answer.rating) {
            (Grading::Plain, _) => 1.0,
            (Grading::Rated { lowest, highest, .. }, Some(rating)) => confidence(rating, lowest, highest),
            (Grading::Rated { unrated: [_, of_yes], .. }, None) if answer.is_yes() => of_yes,
            (Grading::Rated { unrated: [of_no, _], .. }, None) => of_no,
        };
        let signed_half = if answer.is_error(truth) { 0.5 } else { -0.5 };
        0.5 + confidence * signed_half
    }

    /// A person's error on each item, averaged over their replicates; NaN where there is no answer.
    pub fn errors_of(self, answers: &AnswerMatrix, person: &Respondent, truths: &[Truth]) -> Vec<f32> {
        answers.mean_by_item(person, |item, answer| self.error(answer, truths[item]))
    }

    /// Whether its numbers, read from a file, give errors from 0 to 1.
    pub fn is_sound(self) -> bool {
        match self {
            Grading::Plain => true,
            Grading::Rated { lowest, highest, unrated } => {
                (highest - lowest).is_normal() && unrated.iter().all(|confidence| confidence.abs() <= 1.0)
            }
        }
    }
}

/// Rises linearly from [`LEAST_CONFIDENCE`] at the lowest rating to 1 at the highest.
fn confidence(rating: f32, lowest: f32, highest: f32) -> f32 {
    let share_of_range = ((rating - lowest) / (highest - lowest)).clamp(0.0, 1.0);
    LEAST_CONFIDENCE + (1.0 - LEAST_CONFIDENCE) * share_of_range
}

/// Everyone's errors under one grading.
pub struct GradedErrors {
    pub grading: Grading,
    /// For each person, their error on each item.
    pub by_person: Vec<Vec<f32>>,
}

impl GradedErrors {
    pub fn new(grading: Grading, answers: &AnswerMatrix, truths: &[Truth]) -> GradedErrors {
        let by_person = answers.people.iter().map(|person| grading.errors_of(answers, person, truths)).collect();
        GradedErrors { grading, by_person }
    }
}
