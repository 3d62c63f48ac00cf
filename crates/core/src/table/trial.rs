//! One row of a trial table.

use crate::manifest::{Item, Truth};
use crate::scoring::{Response, Score};

/// One row. Empty text is a missing value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trial<'a> {
    pub participant: &'a str,
    pub group: &'a str,
    pub form: &'a str,
    /// Tells one person's visits apart. A person's sessions stand in the table from first to latest.
    pub session: &'a str,
    /// Which of the detectors that emulate the participant answered.
    pub replicate: &'a str,
    pub item: &'a str,
    /// The participant whose pattern the item holds.
    pub pattern_of: &'a str,
    /// Position in the session, from 1.
    pub trial: Option<u32>,
    pub truth: Option<Truth>,
    pub response: Response,
    /// Faces reported. Missing stands for 1 after a yes and 0 after a no.
    pub count: Option<u16>,
    /// Whether a mark found the planted face; missing where the place was not assessed.
    pub located: Option<bool>,
    /// Faces reported where none was planted. Missing stands for what `count` and `located` imply.
    pub false_faces: Option<u16>,
    /// The strength of the response given.
    pub rating: Option<f64>,
    pub rt_ms: Option<f64>,
}

impl<'a> Trial<'a> {
    /// The same trial, with a scored answer to an item.
    pub fn answering(self, item: &'a Item, response: Response, score: Score) -> Trial<'a> {
        Trial {
            item: &item.id,
            pattern_of: item.pattern_of.as_deref().unwrap_or_default(),
            truth: Some(item.truth),
            response,
            count: score.count,
            located: score.located,
            false_faces: score.false_faces,
            ..self
        }
    }

    pub fn score(&self) -> Score {
        Score { count: self.count, located: self.located, false_faces: self.false_faces }
    }
}
