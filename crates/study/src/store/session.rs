//! A session: the stored row of one visit or rehearsal.

use indexmap::IndexMap;
use jiff::Timestamp;
use jiff::civil::Date;
use pareido_core::language::Language;
use pareido_core::protocol::Protocol;
use pareido_core::visit::{Extent, Status};
use serde::{Deserialize, Serialize};

/// Where a session's answers come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SessionSource {
    #[default]
    Screen,
    Paper,
    /// From a table: another tool's, or a simulation's.
    Table,
}

impl SessionSource {
    pub fn name(self) -> &'static str {
        match self {
            SessionSource::Screen => "screen",
            SessionSource::Paper => "paper",
            SessionSource::Table => "table",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SessionState {
    #[default]
    Open,
    Paused,
    /// Ended early, with a reason. Its answers count.
    Stopped,
    Finished,
}

impl SessionState {
    pub fn name(self) -> &'static str {
        match self {
            SessionState::Open => "open",
            SessionState::Paused => "paused",
            SessionState::Stopped => "stopped",
            SessionState::Finished => "finished",
        }
    }

    /// The state of a visit whose table has this `session_status`.
    pub(super) fn named(ending: &str) -> SessionState {
        let unfinished = [SessionState::Open, SessionState::Paused, SessionState::Stopped];
        unfinished.into_iter().find(|state| state.name().eq_ignore_ascii_case(ending)).unwrap_or(SessionState::Finished)
    }

    pub fn is_under_way(self) -> bool {
        matches!(self, SessionState::Open | SessionState::Paused)
    }
}

/// The model whose short or adaptive test a session gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shortening {
    /// Its name in `models/`.
    pub model: String,
    pub adaptive: bool,
}

/// What a session sets out to show, fixed when it starts. A session from a table has an empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionPlan {
    pub protocol_name: String,
    pub protocol: Protocol,
    pub language: Language,
    /// The seed that the order of the pictures was drawn from.
    pub seed: u64,
    /// Keys of stimuli, in the order shown. An adaptive test may stop before the last.
    pub stimuli: Vec<i64>,
    /// How many of the first stimuli are for practice.
    pub practice: u32,
    pub shortening: Option<Shortening>,
    /// The participant speaks or points, and the examiner enters every answer.
    pub assisted: bool,
}

impl SessionPlan {
    pub fn is_adaptive(&self) -> bool {
        self.shortening.as_ref().is_some_and(|shortening| shortening.adaptive)
    }

    /// How many pictures follow the practice.
    pub fn scored(&self) -> usize {
        self.stimuli.len() - self.practice as usize
    }

    /// The number of the trial at a position, from 1; `None` in the practice.
    pub fn trial_at(&self, position: u32) -> Option<u32> {
        position.checked_sub(self.practice).map(|scored| scored + 1)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    /// The store's own number.
    pub key: i64,
    /// The visit's identity, which never changes and goes with it into exports and models.
    pub id: String,
    /// The participant's key; `None` in a rehearsal.
    pub participant: Option<i64>,
    /// Its number in REDCap. No other visit of the participant has had it or will.
    pub instance: Option<u32>,
    /// What an imported table called it. [`super::VisitRecord`] has the name that is shown.
    pub label: String,
    pub form: String,
    /// Which of an emulated participant's detectors answered; empty for a person.
    pub replicate: String,
    pub source: SessionSource,
    /// The secret in the participant's link.
    pub token: Option<String>,
    pub plan: SessionPlan,
    /// The trial table's columns of these names.
    pub protocol: String,
    pub viewing: String,
    /// The visit details that `study.toml` lists.
    pub details: IndexMap<String, String>,
    pub notes: String,
    pub state: SessionState,
    pub stop_reason: String,
    /// Empty unless it is voided.
    pub void_reason: String,
    /// The status that an imported table gave it.
    pub told_status: Option<Status>,
    /// The day of the test. A table need not say.
    pub date: Option<Date>,
    /// When it was entered.
    pub started: Timestamp,
    /// When it was stopped or voided.
    pub closed: Option<Timestamp>,
    /// The store keeps it up to date as answers are added.
    pub extent: Extent,
}

impl Session {
    pub fn is_voided(&self) -> bool {
        !self.void_reason.is_empty()
    }

    /// Whether it shows pictures and takes answers.
    pub fn is_under_way(&self) -> bool {
        self.state.is_under_way() && self.source != SessionSource::Table && !self.is_voided()
    }

    /// The status of a visit that was given in this study, and so has a plan to be held against.
    pub fn status_by_plan(&self) -> Status {
        let has_stopped_by_itself = self.plan.is_adaptive() && self.state == SessionState::Finished;
        let needed = if has_stopped_by_itself { self.extent.recorded } else { self.plan.scored() };
        if !self.extent.reaches(needed) {
            Status::Incomplete
        } else if self.plan.shortening.is_some() {
            Status::Shortened
        } else {
            Status::Complete
        }
    }
}
