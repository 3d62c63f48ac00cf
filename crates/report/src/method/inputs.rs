//! What the method report is written from.

use crate::picture::AnnotatedPicture;
use pareido_analysis::cohort::{EmbeddingMaps, Evaluation, Model, PaperEvaluation};
use pareido_core::fidelity::Fidelity;

/// What one table of answers showed on people held out.
pub struct CohortFindings {
    pub evaluation: Evaluation,
    /// Fitted on everyone.
    pub model: Model,
    /// How many people had no group or no complete session.
    pub left_out: usize,
}

/// The paper's experiment, repeated.
pub struct Replication {
    pub evaluation: PaperEvaluation,
    pub maps: EmbeddingMaps,
    /// The answers were those of detectors that emulate the people.
    pub emulated: bool,
}

/// What the report shows of the test itself, where it is known.
#[derive(Default)]
pub struct Illustrations {
    /// Each with its caption.
    pub samples: Vec<(AnnotatedPicture, String)>,
    pub fidelity: Option<Fidelity>,
}
