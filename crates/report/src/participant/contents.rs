//! What a participant's report is written from.

use super::result::VisitResult;
use crate::picture::AnnotatedPicture;
use pareido_analysis::cohort::{Identification, Model};
use pareido_core::scoring::Outcome;

const THUMBNAILS_ACROSS: usize = 6;
const THUMBNAIL_ROWS: usize = 3;
const THUMBNAIL_ROWS_UNDER_A_MAP: usize = 1;

#[derive(Default)]
pub struct ParticipantReport {
    /// `None` in a rehearsal.
    pub participant: Option<String>,
    pub group: String,
    pub simulated: bool,
    pub emulated: bool,
    pub visit: VisitResult,
    pub protocol: String,
    pub on_paper: bool,
    pub under_way: bool,
    pub stop_reason: String,
    pub void_reason: String,
    pub practice: PracticeResult,
    /// How many scored pictures were shown twice.
    pub shown_twice: usize,
    /// `(name, value)`, such as age.
    pub details: Vec<(String, String)>,
    /// The examiner's.
    pub notes: String,
    /// What the participant said, by trial number.
    pub remarks: Vec<(u32, String)>,
    /// As many as [`ParticipantReport::room_for_thumbnails`] allows.
    pub thumbnails: Vec<Thumbnail>,
    /// `None` if the whole form was given.
    pub shortened: Option<ShortenedTest>,
    /// From first to latest.
    pub earlier: Vec<VisitResult>,
}

impl ParticipantReport {
    pub fn room_for_thumbnails(&self) -> usize {
        let rows = if self.shortened.is_some() { THUMBNAIL_ROWS_UNDER_A_MAP } else { THUMBNAIL_ROWS };
        THUMBNAILS_ACROSS * rows
    }
}

/// How many practice pictures were answered rightly, and how many were shown.
#[derive(Clone, Copy, Default)]
pub struct PracticeResult {
    pub right: usize,
    pub shown: usize,
}

impl PracticeResult {
    pub(super) fn is_failed(self) -> bool {
        self.right < self.shown
    }
}

/// One trial's picture, with the participant's marks.
pub struct Thumbnail {
    pub trial: usize,
    pub outcome: Outcome,
    pub has_false_face: bool,
    pub rating: Option<f64>,
    pub picture: AnnotatedPicture,
}

/// A model's short or adaptive test, as it was given.
pub struct ShortenedTest {
    pub model_name: String,
    pub adaptive: bool,
    /// `None` if the model is no longer there.
    pub placement: Option<Placement>,
}

/// What a model says of the participant.
pub struct Placement {
    pub model: Model,
    pub person: Identification,
}
