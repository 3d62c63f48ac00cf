//! Fits a psychometric function for each dial and kind of stimulus: to each participant, and to everyone together.

mod bins;
mod fit;
mod stimulus;
#[cfg(test)]
mod tests;

pub use fit::{CurveResults, ParticipantCurve, StimulusCurves, fit_curves};
pub use stimulus::CURVE_COLUMNS;
