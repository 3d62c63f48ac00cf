//! Judges a model's predictions of how face-like some pictures are: against people's answers, and along a form's dial.

mod agreement;
mod levels;

pub use agreement::{Agreement, AnswerKind, RatedPicture, agreements};
pub use levels::{LevelPrediction, by_level, role_of};
