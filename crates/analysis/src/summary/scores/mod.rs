//! Scores some of one participant's rows: all of them, or those of one level or one visit.

mod json;
mod measures;
mod roc;

pub use measures::Scores;
pub use roc::RocPoint;
