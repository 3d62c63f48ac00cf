//! One participant taking one form once.

use super::{Db, Result, json_at, variant_at};
use indexmap::IndexMap;
use jiff::Timestamp;
use pareido_core::language::Language;
use pareido_core::protocol::Protocol;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

const SELECT: &str = "SELECT key, participant, label, form, replicate, source, token, plan, details, notes, state,
    stop_reason, started_ms FROM sessions";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Screen,
    Paper,
    /// From a table: another tool's, or a simulation's.
    Table,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Source::Screen => "screen",
            Source::Paper => "paper",
            Source::Table => "table",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Open,
    Paused,
    /// Ended early, with a reason. Its answers count.
    Stopped,
    Finished,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            State::Open => "open",
            State::Paused => "paused",
            State::Stopped => "stopped",
            State::Finished => "finished",
        }
    }

    pub fn is_under_way(self) -> bool {
        matches!(self, State::Open | State::Paused)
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
pub struct Plan {
    pub protocol_name: String,
    pub protocol: Protocol,
    pub language: Language,
    /// Of the order.
    pub seed: u64,
    /// Keys of stimuli, in the order shown. An adaptive test may stop before the last.
    pub stimuli: Vec<i64>,
    /// How many of the first stimuli are for practice.
    pub practice: u32,
    pub shortening: Option<Shortening>,
    /// The participant speaks or points, and the examiner enters every answer.
    pub assisted: bool,
}

impl Plan {
    pub fn is_adaptive(&self) -> bool {
        self.shortening.as_ref().is_some_and(|shortening| shortening.adaptive)
    }

    /// The number of the trial at a position, from 1; `None` in the practice.
    pub fn trial_at(&self, position: u32) -> Option<u32> {
        position.checked_sub(self.practice).map(|scored| scored + 1)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    pub key: i64,
    /// The participant's key; `None` in a rehearsal.
    pub participant: Option<i64>,
    /// The trial table's `session`: the visit's number, or what an imported table called it.
    pub label: String,
    pub form: String,
    pub replicate: String,
    pub source: Source,
    /// The secret in the participant's link.
    pub token: Option<String>,
    pub plan: Plan,
    /// The visit details that `study.toml` lists.
    pub details: IndexMap<String, String>,
    pub notes: String,
    pub state: State,
    pub stop_reason: String,
    /// For a session from a table, when it was imported.
    pub started: Timestamp,
}

impl Session {
    /// The local day of the visit, as `2027-01-31`. A table does not say.
    pub fn date(&self) -> Option<String> {
        let local = self.started.to_zoned_datetime(jiff::tz::TimeZone::system());
        (self.source != Source::Table).then(|| local.date().to_string())
    }
}

fn read(row: &Row) -> Result<Session> {
    Ok(Session {
        key: row.get(0)?,
        participant: row.get(1)?,
        label: row.get(2)?,
        form: row.get(3)?,
        replicate: row.get(4)?,
        source: variant_at(row, 5)?,
        token: row.get(6)?,
        plan: json_at(row, 7)?,
        details: json_at(row, 8)?,
        notes: row.get(9)?,
        state: variant_at(row, 10)?,
        stop_reason: row.get(11)?,
        started: Timestamp::from_millisecond(row.get(12)?).unwrap_or_default(),
    })
}

impl Db<'_> {
    /// Returns the new key; the one in `session` is not used.
    pub fn add_session(&self, session: &Session) -> Result<i64> {
        let Session { participant, label, form, replicate, source, token, notes, state, stop_reason, .. } = session;
        let plan = if *source == Source::Table { "{}".into() } else { serde_json::to_string(&session.plan)? };
        let (details, started_ms) = (serde_json::to_string(&session.details)?, session.started.as_millisecond());
        let (source, state) = (source.name(), state.name());
        self.insert(
            "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                participant,
                label,
                form,
                replicate,
                source,
                token,
                plan,
                details,
                notes,
                state,
                stop_reason,
                started_ms
            ],
        )
    }

    /// Stores what may change: whose session it is, its details, notes, state and, on paper, its date.
    pub fn update_session(&self, session: &Session) -> Result<()> {
        let Session { key, participant, label, notes, state, stop_reason, .. } = session;
        let sql = "UPDATE sessions SET participant = ?2, label = ?3, details = ?4, notes = ?5, state = ?6,
            stop_reason = ?7, started_ms = ?8 WHERE key = ?1";
        let (details, started_ms) = (serde_json::to_string(&session.details)?, session.started.as_millisecond());
        self.execute(sql, params![key, participant, label, details, notes, state.name(), stop_reason, started_ms])
            .map(drop)
    }

    pub fn session(&self, key: i64) -> Result<Option<Session>> {
        self.one(&format!("{SELECT} WHERE key = ?"), [key], read)
    }

    pub fn session_with_token(&self, token: &str) -> Result<Option<Session>> {
        self.one(&format!("{SELECT} WHERE token = ?"), [token], read)
    }

    /// From first to latest.
    pub fn sessions_of(&self, participant: i64) -> Result<Vec<Session>> {
        self.all(&format!("{SELECT} WHERE participant = ? ORDER BY started_ms, key"), [participant], read)
    }

    /// The same, less those that were started by mistake or never begun.
    pub fn answered_sessions_of(&self, participant: i64) -> Result<Vec<Session>> {
        let filter = "WHERE participant = ? AND EXISTS (SELECT 1 FROM answers WHERE session = key)";
        self.all(&format!("{SELECT} {filter} ORDER BY started_ms, key"), [participant], read)
    }

    /// From first to latest, without rehearsals.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        self.all(&format!("{SELECT} WHERE participant IS NOT NULL ORDER BY started_ms, key"), [], read)
    }

    /// The newest first, without rehearsals.
    pub fn sessions_under_way(&self, limit: u32) -> Result<Vec<Session>> {
        let filter = "WHERE state IN ('open', 'paused') AND +participant IS NOT NULL";
        self.all(&format!("{SELECT} {filter} ORDER BY key DESC LIMIT ?"), [limit], read)
    }

    /// The number of a participant's next visit.
    pub fn next_label(&self, participant: i64) -> Result<String> {
        let sql = "SELECT label FROM sessions WHERE participant = ?";
        let used: HashSet<String> = self.all(sql, [participant], |row| Ok(row.get(0)?))?.into_iter().collect();
        Ok((used.len() + 1..).map(|number| number.to_string()).find(|label| !used.contains(label)).unwrap_or_default())
    }

    /// Notes what the participant said about a picture; empty text takes the note away.
    pub fn set_remark(&self, session: i64, position: u32, text: &str) -> Result<()> {
        self.execute("REPLACE INTO remarks VALUES (?, ?, ?)", params![session, position, text]).map(drop)
    }

    /// By position.
    pub fn remarks(&self, session: i64) -> Result<BTreeMap<u32, String>> {
        let sql = "SELECT position, text FROM remarks WHERE session = ? AND text != ''";
        Ok(self.all(sql, [session], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }
}
