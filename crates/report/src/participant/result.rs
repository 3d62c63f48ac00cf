//! What one visit came to.

use pareido_analysis::detection::{Counts, Scoring};
use pareido_analysis::estimate::{mean, quantile};
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::TrialTable;

#[derive(Clone, Debug, Default)]
pub struct VisitResult {
    pub label: String,
    pub date: Option<String>,
    pub form: String,
    /// Scored pictures that have an answer, a time-out or a skip.
    pub shown: usize,
    /// For a test that was not completed, how many it would have had.
    pub short_of: Option<usize>,
    pub counts: Counts,
    /// In all the pictures without one.
    pub illusory_faces: usize,
    pub timeouts: usize,
    pub skips: usize,
    pub median_rt_ms: Option<f64>,
    pub mean_rating: Option<f64>,
}

impl VisitResult {
    /// The figures of one session's rows. The caller names the visit.
    pub fn of(table: &TrialTable) -> VisitResult {
        let rows = || 0..table.len();
        let responses = |response| table.response.iter().filter(|&&given| given == response).count();
        let illusions = rows().filter(|&row| table.outcome(row) == Some(Outcome::FalseAlarm));
        let answered = table.iter().filter(|trial| trial.response.is_answered());
        let yeses = table.iter().filter(|trial| trial.response == Response::Yes);
        VisitResult {
            shown: table.len(),
            counts: Counts::of(rows().filter_map(|row| table.outcome(row)), Scoring::Standard),
            illusory_faces: illusions.filter_map(|row| table.faces_reported(row)).map(usize::from).sum(),
            timeouts: responses(Response::Timeout),
            skips: responses(Response::Skipped),
            median_rt_ms: quantile(&mut answered.filter_map(|trial| trial.rt_ms).collect::<Vec<_>>(), 0.5),
            mean_rating: mean(&yeses.filter_map(|trial| trial.rating).collect::<Vec<_>>()),
            ..VisitResult::default()
        }
    }
}
