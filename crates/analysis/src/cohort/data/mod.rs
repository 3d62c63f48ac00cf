//! From a trial table to a matrix of people by items.
//!
//! [`visits`] chooses one visit of each person, and [`matrix`] lays out their answers. [`labelled`] adds their groups
//! and their errors, which makes a cohort, and [`sample`] splits that into folds.

mod answer;
mod grading;
mod labelled;
mod matrix;
mod sample;
mod visits;

pub use answer::ItemAnswer;
pub(super) use grading::{GradedErrors, Grading};
pub use labelled::{Choice, Cohort, Headcount};
pub(super) use matrix::{AnswerMatrix, Respondent};
pub(super) use sample::{Sample, Split};
