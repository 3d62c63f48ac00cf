//! How wrong an answer is, from 0 to 1.

use crate::cohort::data::{Answer, Answers};
use pareido_core::manifest::Truth;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grading {
    /// Right is 0 and wrong is 1.
    Plain,
    /// The order of an ROC curve: the weaker the rating, the nearer the answer is to one half.
    Rated {
        lowest: f32,
        highest: f32,
        /// The strength of a no and of a yes that has no rating.
        unrated: [f32; 2],
    },
}

/// The strength of the lowest rating. It spaces the four answers of a maybe-or-sure scale evenly.
const WEAKEST: f32 = 1.0 / 3.0;

impl Grading {
    /// `None` unless the ratings vary. It sees no group.
    pub(in crate::cohort) fn of_ratings(answers: &Answers) -> Option<Grading> {
        let (mut lowest, mut highest, mut sums) = (f32::INFINITY, f32::NEG_INFINITY, [(0.0, 0.0); 2]);
        for answer in answers.people.iter().flat_map(|person| answers.sheets(person)).flatten().flatten() {
            if let Some(rating) = answer.rating {
                (lowest, highest) = (lowest.min(rating), highest.max(rating));
                let sum = &mut sums[usize::from(answer.is_yes())];
                *sum = (sum.0 + f64::from(rating), sum.1 + 1.0);
            }
        }
        let usual = |(sum, count): (f64, f64)| {
            strength(if count > 0.0 { (sum / count) as f32 } else { highest }, lowest, highest)
        };
        (highest - lowest > 0.0 && (highest - lowest).is_finite()).then(|| Grading::Rated {
            lowest,
            highest,
            unrated: sums.map(usual),
        })
    }

    pub fn error(self, answer: Answer, truth: Truth) -> f32 {
        let firmness = match (self, answer.rating) {
            (Grading::Plain, _) => 1.0,
            (Grading::Rated { lowest, highest, .. }, Some(rating)) => strength(rating, lowest, highest),
            (Grading::Rated { unrated, .. }, None) => unrated[usize::from(answer.is_yes())],
        };
        0.5 + firmness * if answer.is_error(truth) { 0.5 } else { -0.5 }
    }
}

fn strength(rating: f32, lowest: f32, highest: f32) -> f32 {
    WEAKEST + (1.0 - WEAKEST) * ((rating - lowest) / (highest - lowest)).clamp(0.0, 1.0)
}
