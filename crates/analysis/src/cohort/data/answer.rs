//! As much of one answer as a model uses.

use pareido_core::manifest::Truth;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::Trial;

/// A count fits in a byte, and leaves its last value free to stand for a missing answer.
const MAX_FACES: u16 = 254;

/// A yes or a no to one item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ItemAnswer {
    /// Faces reported: 0 for a no.
    pub(in crate::cohort) faces: u8,
    located: Option<bool>,
    pub(super) rating: Option<f32>,
}

impl ItemAnswer {
    /// `None` for a time-out or a skip. The arguments are the trial table's columns of the same names.
    pub fn new(response: Response, count: Option<u16>, located: Option<bool>, rating: Option<f64>) -> Option<Self> {
        let faces = if response == Response::Yes { count.unwrap_or(1).clamp(1, MAX_FACES) as u8 } else { 0 };
        let rating = rating.map(|rating| rating as f32).filter(|rating| rating.is_finite());
        response.is_answered().then_some(ItemAnswer { faces, located, rating })
    }

    /// `None` for a time-out or a skip.
    pub fn of(trial: &Trial) -> Option<Self> {
        ItemAnswer::new(trial.response, trial.count, trial.located, trial.rating)
    }

    pub(super) fn is_yes(self) -> bool {
        self.faces > 0
    }

    pub(super) fn is_error(self, truth: Truth) -> bool {
        let response = if self.is_yes() { Response::Yes } else { Response::No };
        Outcome::of(truth, response, self.located).is_some_and(Outcome::is_error)
    }
}
