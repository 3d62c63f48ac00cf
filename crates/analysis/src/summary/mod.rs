//! Scores a trial table, and compares its conditions, groups, pictures and forms. Start at [`Summary::of`].
//!
//! The unit is the participant: like visits are pooled, and replicates are averaged before any test or interval.
//!
//! | Step | Module |
//! |---|---|
//! | Choose the visits that can be compared | `selection` |
//! | Gather their rows by participant | `trials` |
//! | Score each participant | `participants`, `scores` |
//! | Compare levels within participants | `compare` |
//! | Compare groups | `groups` |
//! | Describe each picture and form | `pictures`, `forms` |
//! | Fit psychometric curves | `curves` |

mod assemble;
mod compare;
mod curves;
mod error;
mod factor;
mod forms;
mod groups;
mod measure;
mod notes;
mod participants;
mod pictures;
mod scores;
mod selection;
mod settings;
#[cfg(test)]
mod tests;
mod trials;

pub use assemble::Summary;
pub use compare::{ConditionScores, LevelComparison, LevelMean, Profile, Trend};
pub use curves::{CURVE_COLUMNS, ParticipantCurve, StimulusCurves};
pub use error::Error;
pub use forms::{FormSummary, LocalNorm, PERCENTILES, Reliability, Retest};
pub use groups::{GroupComparison, GroupSummary};
pub use measure::Measure;
pub use participants::ParticipantScores;
pub use pictures::PictureSummary;
pub use scores::{RocPoint, Scores};
pub use selection::VisitKind;
pub use settings::{CompareSettings, SummarySettings};
