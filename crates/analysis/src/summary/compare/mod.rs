//! Compares the levels of a condition within participants (Endo, sections 6.2, 6.4 and 6.5).
//!
//! The thesis tests one pair of levels, and correlates three means. Here every pair is tested, with Holm's correction
//! among the pairs of one measure and one stratum, and Page's test stands beside the correlations.
//!
//! A stratum is one value of the `within` column. Without that column there is one stratum.

mod design;
mod pairs;
mod stratum;
#[cfg(test)]
mod tests;
mod trend;

pub use design::{LevelResults, WithinDesign};
pub use pairs::LevelComparison;
pub use stratum::{ConditionScores, Profile};
pub use trend::{LevelMean, Trend};
