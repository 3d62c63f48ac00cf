//! Counts outcomes, and gives each [`Measure`] or the reason why it is undefined.

use super::roc::{RankedAnswers, RocPoint, area_under};
use crate::average::RunningMean;
use crate::detection::Counts;
use crate::estimate::{Defined, Estimate, median};
use crate::summary::measure::Measure;
use crate::summary::trials::{ParticipantTrials, TrialsByParticipant};
use pareido_core::scoring::{Outcome, Response};

const NO_SIGNAL: &str = "no signal trial was answered";
const NO_NOISE: &str = "no noise trial was answered";

const OUTCOMES: [Outcome; 5] =
    [Outcome::Hit, Outcome::Miss, Outcome::Mislocated, Outcome::FalseAlarm, Outcome::CorrectRejection];
const SIGNAL_OUTCOMES: [Outcome; 3] = [Outcome::Hit, Outcome::Miss, Outcome::Mislocated];
const RESPONSES: [Response; 4] = [Response::Yes, Response::No, Response::Timeout, Response::Skipped];

/// Every count is a mean over the participant's replicates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    pub counts: Counts,
    pub false_faces: f64,
    pub timeouts: f64,
    pub skipped: f64,
    /// Whether a picture with a face was answered. Under the thesis's rule the counts do not show it.
    answered_signal: bool,
    auc: Option<f64>,
    /// The mean rating of hits.
    rating: Option<f64>,
    intensity: Option<f64>,
    pub(super) median_times: MedianTimes,
}

/// Median response times, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct MedianTimes {
    all: Option<f64>,
    pub yes: Option<f64>,
    pub no: Option<f64>,
}

impl MedianTimes {
    fn of(mut yes_times: Vec<f64>, mut no_times: Vec<f64>) -> MedianTimes {
        let yes = median(&mut yes_times);
        let no = median(&mut no_times);
        let mut all_times = yes_times;
        all_times.append(&mut no_times);
        MedianTimes { all: median(&mut all_times), yes, no }
    }
}

impl Scores {
    /// The counts and what follows from them, with no ROC area, ratings or times.
    pub(in crate::summary) fn counts_only(
        trials: &TrialsByParticipant,
        participant: &ParticipantTrials,
        rows: &[u32],
    ) -> Scores {
        let table = trials.table;
        // Whole counts first, so that averaging over replicates rounds only once.
        let mut by_outcome = [0u32; OUTCOMES.len()];
        let mut by_response = [0u32; RESPONSES.len()];
        let mut false_faces = 0;
        for &row in rows {
            let row = row as usize;
            by_response[table.response[row] as usize] += 1;
            false_faces += u32::from(table.false_faces_in(row));
            if let Some(outcome) = table.outcome(row) {
                by_outcome[outcome as usize] += 1;
            }
        }

        let averaged = |count: u32| f64::from(count) / participant.replicates as f64;
        let mut counts = Counts::default();
        for outcome in OUTCOMES {
            counts.add(outcome, trials.scoring, averaged(by_outcome[outcome as usize]));
        }
        Scores {
            counts,
            false_faces: averaged(false_faces),
            timeouts: averaged(by_response[Response::Timeout as usize]),
            skipped: averaged(by_response[Response::Skipped as usize]),
            answered_signal: SIGNAL_OUTCOMES.iter().any(|&outcome| by_outcome[outcome as usize] > 0),
            ..Scores::default()
        }
    }

    /// Every measure, and the corners of the ROC curve.
    pub(in crate::summary) fn with_roc(
        trials: &TrialsByParticipant,
        participant: &ParticipantTrials,
        rows: &[u32],
    ) -> (Scores, Vec<RocPoint>) {
        let table = trials.table;
        let mut answers = RankedAnswers::with_capacity(rows.len());
        let mut yes_times = Vec::with_capacity(rows.len());
        let mut no_times = Vec::with_capacity(rows.len());
        let mut rating_of_hits = RunningMean::default();
        for &row in rows {
            let row = row as usize;
            let Some(outcome) = table.outcome(row) else { continue };
            let rating = table.rating[row];
            answers.add(trials.scoring.as_yes_or_no(outcome), rating);
            if let Some(time) = table.time_ms(row) {
                let times = if table.response[row] == Response::No { &mut no_times } else { &mut yes_times };
                times.push(time);
            }
            if trials.scoring.apply(outcome) == Outcome::Hit {
                rating_of_hits.add_present(rating);
            }
        }

        let roc = answers.roc();
        let rating = rating_of_hits.checked_mean();
        let scores = Scores {
            auc: area_under(&roc),
            rating,
            intensity: rating.and_then(|rating| participant.intensity(rating)),
            median_times: MedianTimes::of(yes_times, no_times),
            ..Scores::counts_only(trials, participant, rows)
        };
        (scores, roc)
    }

    /// Every count, by its name in JSON and tables.
    pub fn tallies(&self) -> [(&'static str, f64); 8] {
        let counts = &self.counts;
        [
            ("hits", counts.hits),
            ("misses", counts.misses),
            ("mislocated", counts.mislocated),
            ("false_alarms", counts.false_alarms),
            ("correct_rejections", counts.correct_rejections),
            ("timeouts", self.timeouts),
            ("skipped", self.skipped),
            ("false_faces", self.false_faces),
        ]
    }

    pub fn get(&self, measure: Measure) -> Defined<f64> {
        let counts = &self.counts;
        let has_signals = counts.signals() > 0.0;
        let has_noises = counts.noises() > 0.0;
        // Why a measure that needs trials of both truths may be undefined.
        let missing_truth = if has_signals { NO_NOISE } else { NO_SIGNAL };
        let value_of = |estimate: Option<Estimate>| estimate.map(|estimate| estimate.value);
        match measure {
            Measure::Hits => self.answered_signal.then_some(counts.hits).ok_or(NO_SIGNAL),
            Measure::FalseAlarms => has_noises.then_some(counts.false_alarms).ok_or(NO_NOISE),
            Measure::FalseFaces => {
                (has_signals || has_noises).then_some(self.false_faces).ok_or("nothing was answered")
            }
            Measure::HitRate => value_of(counts.hit_rate()).ok_or(NO_SIGNAL),
            Measure::DetectionRate => value_of(counts.detection_rate()).ok_or(NO_SIGNAL),
            Measure::FalseAlarmRate => value_of(counts.false_alarm_rate()).ok_or(NO_NOISE),
            Measure::DPrime => value_of(counts.d_prime()).ok_or(missing_truth),
            Measure::Criterion => value_of(counts.criterion()).ok_or(missing_truth),
            Measure::Auc => self.auc.ok_or(missing_truth),
            Measure::Rating => self.mean_rating(),
            Measure::Intensity => {
                self.mean_rating()?;
                self.intensity.ok_or("all of this person's ratings are equal")
            }
            Measure::Time => self.median_times.all.ok_or("no answer was timed"),
        }
    }

    fn mean_rating(&self) -> Defined<f64> {
        self.rating.ok_or(if self.counts.hits > 0.0 { "no hit was rated" } else { "there was no hit" })
    }
}
