//! One participant taking one form once.

use super::{Db, Result, json_at, text_at, variant_at};
use indexmap::IndexMap;
use jiff::Timestamp;
use jiff::civil::Date;
use pareido_core::language::Language;
use pareido_core::protocol::Protocol;
use pareido_core::visit::{Extent, Status};
use rusqlite::{Row, named_params, params};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const SELECT: &str = "SELECT key, participant, label, form, replicate, source, token, plan, details, notes, state,
    stop_reason, started_ms, id, instance, date, protocol, viewing, told_status, void_reason, closed_ms, recorded, skipped
    FROM sessions";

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

    /// Of a visit whose table has this `session_status`.
    pub(super) fn named(ending: &str) -> State {
        let unfinished = [State::Open, State::Paused, State::Stopped];
        unfinished.into_iter().find(|state| state.name().eq_ignore_ascii_case(ending)).unwrap_or(State::Finished)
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
    pub replicate: String,
    pub source: Source,
    /// The secret in the participant's link.
    pub token: Option<String>,
    pub plan: Plan,
    /// The trial table's columns of these names.
    pub protocol: String,
    pub viewing: String,
    /// The visit details that `study.toml` lists.
    pub details: IndexMap<String, String>,
    pub notes: String,
    pub state: State,
    pub stop_reason: String,
    /// Empty unless it is voided.
    pub void_reason: String,
    /// What an imported table said of it.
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
        self.state.is_under_way() && self.source != Source::Table && !self.is_voided()
    }

    /// The status of a visit that was given here.
    pub fn status_by_plan(&self) -> Status {
        let has_stopped_by_itself = self.plan.is_adaptive() && self.state == State::Finished;
        let needed = if has_stopped_by_itself { self.extent.recorded } else { self.plan.scored() };
        match (self.extent.reaches(needed), &self.plan.shortening) {
            (false, _) => Status::Incomplete,
            (true, Some(_)) => Status::Shortened,
            (true, None) => Status::Complete,
        }
    }
}

fn read(row: &Row) -> Result<Session> {
    let time = |milliseconds: i64| Timestamp::from_millisecond(milliseconds).unwrap_or_default();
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
        started: time(row.get(12)?),
        id: row.get(13)?,
        instance: row.get(14)?,
        date: text_at(row, 15)?.and_then(|date| date.parse().ok()),
        protocol: row.get(16)?,
        viewing: row.get(17)?,
        told_status: text_at(row, 18)?.and_then(Status::named),
        void_reason: row.get(19)?,
        closed: row.get::<_, Option<i64>>(20)?.map(time),
        extent: Extent { recorded: row.get::<_, u32>(21)? as usize, skipped: row.get::<_, u32>(22)? as usize },
    })
}

impl Db<'_> {
    /// Returns the new key; the one in `session` is not used. It keeps its instance if the participant has not had it.
    pub fn add_session(&self, session: &Session) -> Result<i64> {
        let plan = if session.source == Source::Table { "{}".into() } else { serde_json::to_string(&session.plan)? };
        let sql = "INSERT INTO sessions
            (id, participant, form, replicate, source, token, plan, started_ms, label, details, notes, state, stop_reason)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', '{}', '', 'open', '')";
        let values = params![
            session.id,
            session.participant,
            session.form,
            session.replicate,
            session.source.name(),
            session.token,
            plan,
            session.started.as_millisecond(),
        ];
        let key = self.insert(sql, values)?;
        self.save_session(&Session { key, ..session.clone() })?;
        self.execute("DELETE FROM erased_visits WHERE id = ?", [&session.id])?;
        if let Some(instance) = session.instance {
            self.keep_instance(key, session.participant, instance)?;
        }
        Ok(key)
    }

    /// Stores what may change: its date, details, notes and state, and whether it is voided.
    pub fn update_session(&self, session: &Session) -> Result<()> {
        self.save_session(session)?;
        self.note_edit()
    }

    pub(super) fn save_session(&self, session: &Session) -> Result<()> {
        let sql = "UPDATE sessions SET label = :label, date = :date, protocol = :protocol, viewing = :viewing,
            details = :details, notes = :notes, state = :state, stop_reason = :stop_reason, void_reason = :void_reason,
            told_status = :told_status, closed_ms = :closed_ms WHERE key = :key";
        let values = named_params! {
            ":key": session.key,
            ":label": session.label,
            ":date": session.date.map(|date| date.to_string()),
            ":protocol": session.protocol,
            ":viewing": session.viewing,
            ":details": serde_json::to_string(&session.details)?,
            ":notes": session.notes,
            ":state": session.state.name(),
            ":stop_reason": session.stop_reason,
            ":void_reason": session.void_reason,
            ":told_status": session.told_status.map(Status::name),
            ":closed_ms": session.closed.map(Timestamp::as_millisecond),
        };
        self.execute(sql, values).map(drop)
    }

    /// Gives it to another participant, as a visit with a new number and instance. Its id stays.
    pub fn move_session(&self, session: &Session, participant: i64) -> Result<()> {
        let sql = "UPDATE sessions SET participant = ?2, instance = NULL,
            label = iif(EXISTS (SELECT 1 FROM sessions WHERE participant = ?2 AND label = ?3), '', label) WHERE key = ?1";
        self.execute(sql, params![session.key, participant, session.label])?;
        self.note_people_changed()?;
        self.give_instance(session.key)
    }

    /// Gives the participant's next instance to a session that has a scored answer and no instance yet.
    pub(super) fn give_instance(&self, session: i64) -> Result<()> {
        let sql = "UPDATE participants SET last_instance = last_instance + 1
            WHERE key = (SELECT participant FROM sessions WHERE key = ? AND instance IS NULL AND recorded > 0)
            RETURNING last_instance";
        if let Some(instance) = self.all(sql, [session], |row| Ok(row.get::<_, u32>(0)?))?.pop() {
            self.execute("UPDATE sessions SET instance = ? WHERE key = ?", params![instance, session])?;
        }
        Ok(())
    }

    fn keep_instance(&self, session: i64, participant: Option<i64>, instance: u32) -> Result<()> {
        let sql = "UPDATE sessions SET instance = ?3
            WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM sessions WHERE participant = ?2 AND instance = ?3)";
        self.execute(sql, params![session, participant, instance])?;
        let sql = "UPDATE participants SET last_instance = max(last_instance, ?2) WHERE key = ?1";
        self.execute(sql, params![participant, instance]).map(drop)
    }

    pub fn session(&self, key: i64) -> Result<Option<Session>> {
        self.one(&format!("{SELECT} WHERE key = ?"), [key], read)
    }

    pub fn session_with_id(&self, id: &str, replicate: &str) -> Result<Option<Session>> {
        self.one(&format!("{SELECT} WHERE id = ? AND replicate = ?"), [id, replicate], read)
    }

    pub fn session_with_token(&self, token: &str) -> Result<Option<Session>> {
        self.one(&format!("{SELECT} WHERE token = ?"), [token], read)
    }

    /// As they were entered. [`Db::visits_of`] has them by date.
    pub fn sessions_of(&self, participant: i64) -> Result<Vec<Session>> {
        self.all(&format!("{SELECT} WHERE participant = ? ORDER BY key"), [participant], read)
    }

    /// As they were entered, without rehearsals.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        self.all(&format!("{SELECT} WHERE participant IS NOT NULL ORDER BY key"), [], read)
    }

    /// Those that can be carried on, without rehearsals: first those under way, and then the stopped ones of people
    /// who have not been tested since. The newest come first.
    pub fn sessions_unfinished(&self, limit: u32) -> Result<Vec<Session>> {
        let filter = "AS this WHERE state != 'finished' AND +participant IS NOT NULL AND source != 'table'
            AND void_reason = '' AND (state != 'stopped' OR NOT EXISTS (SELECT 1 FROM sessions
                WHERE participant = this.participant AND key > this.key AND recorded > 0 AND void_reason = ''))";
        self.all(&format!("{SELECT} {filter} ORDER BY state = 'stopped', key DESC LIMIT ?"), [limit], read)
    }

    /// Without rehearsals.
    pub fn sessions_on_form(&self, form: &str) -> Result<Vec<Session>> {
        self.all(&format!("{SELECT} WHERE form = ? AND participant IS NOT NULL"), [form], read)
    }

    /// How many visits with answers each form has.
    pub fn uses_of_forms(&self) -> Result<BTreeMap<String, u32>> {
        let sql = "SELECT form, count(*) FROM sessions WHERE participant IS NOT NULL AND recorded > 0 GROUP BY form";
        Ok(self.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    /// The names of the protocols of the visits that count, in order.
    pub fn protocols_used(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT protocol FROM sessions
            WHERE participant IS NOT NULL AND recorded > 0 AND void_reason = '' AND protocol != '' ORDER BY 1";
        self.all(sql, [], |row| Ok(row.get(0)?))
    }

    pub fn rename_form(&self, old: &str, new: &str) -> Result<()> {
        self.execute("UPDATE sessions SET form = ?2 WHERE form = ?1", [old, new])?;
        self.note_edit()
    }

    pub fn rename_model(&self, old: &str, new: &str) -> Result<()> {
        let sql = "UPDATE sessions SET plan = json_set(plan, '$.shortening.model', ?2)
            WHERE plan ->> '$.shortening.model' = ?1";
        self.execute(sql, [old, new])?;
        self.note_edit()
    }

    /// Notes what the participant said about a picture; empty text takes the note away.
    pub fn set_remark(&self, session: i64, position: u32, text: &str) -> Result<()> {
        self.execute("REPLACE INTO remarks VALUES (?, ?, ?)", params![session, position, text])?;
        self.note_edit()
    }

    /// By position.
    pub fn remarks(&self, session: i64) -> Result<BTreeMap<u32, String>> {
        let sql = "SELECT position, text FROM remarks WHERE session = ? AND text != ''";
        Ok(self.all(sql, [session], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }
}
