//! From a trial table to a matrix of people by items.

mod answers;
mod labelled;

pub use answers::Answer;
pub(super) use answers::{Answers, Person};
pub use labelled::{Choice, Cohort, People};
pub(super) use labelled::{Sample, Split};
