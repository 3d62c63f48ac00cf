//! What people's answers say about a dial: the level at which a given share of them see the face.
//!
//! A curve is fitted to everyone's answers together. Its intervals come from a jackknife over people, so they allow for
//! how people differ, but not for how other source pictures would. Its guess and lapse rates are at most the people's
//! own; whatever else keeps it from 0 and 1 is how they differ, and is given as `always_seen` and `never_seen`.

mod dial;
mod error;
mod file;
mod pooled;
#[cfg(test)]
mod tests;

pub use dial::DialKind;
pub use error::{CurveName, Error};
pub use file::{Calibrated, Calibration, FORMAT};
pub use pooled::PooledCurve;
