//! What one visit came to.

use pareido_analysis::detection::{Counts, Scoring};
use pareido_analysis::estimate::{mean, quantile};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::table::TrialTable;
use pareido_core::visit::Status;

#[derive(Clone, Debug, Default)]
pub struct VisitResult {
    /// The visit's name or number.
    pub label: String,
    pub date: Option<String>,
    pub form: String,
    /// Scored pictures that have an answer, a time-out or a skip.
    pub shown: usize,
    pub status: Status,
    /// For an incomplete test, how many it would have had, if that is known.
    pub planned: Option<usize>,
    pub counts: Counts,
    /// In all the pictures, also those that hold a real one.
    pub illusory_faces: usize,
    /// Pictures with a real face in which a false one was seen.
    pub illusions_beside_faces: usize,
    pub timeouts: usize,
    pub skips: usize,
    /// Of the yeses and noes.
    pub median_rt_ms: Option<f64>,
    /// Of the yeses.
    pub mean_rating: Option<f64>,
}

impl VisitResult {
    /// The figures of one session's rows. The caller names the visit.
    pub fn of(table: &TrialTable) -> VisitResult {
        let rows = || 0..table.len();
        let responses = |response| table.response.iter().filter(|&&given| given == response).count();
        let answered = rows().filter(|&row| table.response[row].is_answered());
        let with_a_face = rows().filter(|&row| table.truth[row] == Some(Truth::Signal));
        let yeses = table.iter().filter(|trial| trial.response == Response::Yes);
        let mut times_ms: Vec<f64> = answered.filter_map(|row| table.time_ms(row)).collect();
        let ratings: Vec<f64> = yeses.filter_map(|trial| trial.rating).collect();
        VisitResult {
            shown: table.len(),
            counts: Counts::of(rows().filter_map(|row| table.outcome(row)), Scoring::Standard),
            illusory_faces: rows().map(|row| usize::from(table.false_faces_in(row))).sum(),
            illusions_beside_faces: with_a_face.filter(|&row| table.false_faces_in(row) > 0).count(),
            timeouts: responses(Response::Timeout),
            skips: responses(Response::Skipped),
            median_rt_ms: quantile(&mut times_ms, 0.5),
            mean_rating: mean(&ratings),
            ..VisitResult::default()
        }
    }

    /// Whether it is known to have ended before its last picture.
    pub(super) fn is_cut_short(&self) -> bool {
        self.planned.is_some_and(|planned| planned > self.shown)
    }
}
