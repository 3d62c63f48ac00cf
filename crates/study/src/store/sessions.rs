//! Adding, changing and finding sessions.
//!
//! An instance is a visit's number in REDCap. A participant's instances only ever rise, so that none is used twice.

use super::columns::{RowReader, pair, single};
use super::db::Db;
use super::error::Result;
use super::session::{Session, SessionSource};
use jiff::Timestamp;
use pareido_core::visit::{Extent, Status};
use rusqlite::{Row, named_params, params};
use std::collections::BTreeMap;

const SELECT: &str = "SELECT key, participant, label, form, replicate, source, token, plan, details, notes, state,
    stop_reason, started_ms, id, instance, date, protocol, viewing, told_status, void_reason, closed_ms, recorded, skipped
    FROM sessions";

/// The fields are read in the order of [`SELECT`].
fn read(row: &Row) -> Result<Session> {
    let mut columns = RowReader::of(row);
    Ok(Session {
        key: columns.value()?,
        participant: columns.value()?,
        label: columns.value()?,
        form: columns.value()?,
        replicate: columns.value()?,
        source: columns.variant()?,
        token: columns.value()?,
        plan: columns.json()?,
        details: columns.json()?,
        notes: columns.value()?,
        state: columns.variant()?,
        stop_reason: columns.value()?,
        started: time_at(columns.value()?),
        id: columns.value()?,
        instance: columns.value()?,
        date: columns.text()?.and_then(|date| date.parse().ok()),
        protocol: columns.value()?,
        viewing: columns.value()?,
        told_status: columns.text()?.and_then(Status::named),
        void_reason: columns.value()?,
        closed: columns.value::<Option<i64>>()?.map(time_at),
        extent: Extent { recorded: columns.value::<u32>()? as usize, skipped: columns.value::<u32>()? as usize },
    })
}

fn time_at(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

impl Db<'_> {
    /// Returns the new key; the one in `session` is not used. It keeps its instance if the participant has not had it.
    pub fn add_session(&self, session: &Session) -> Result<i64> {
        let plan =
            if session.source == SessionSource::Table { "{}".into() } else { serde_json::to_string(&session.plan)? };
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
        // This fills in the columns that may change later.
        self.save_session(&Session { key, ..session.clone() })?;

        // A visit that was erased and is imported again no longer counts as erased.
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

    /// As [`Db::update_session`], without counting as an edit.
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
        self.execute(sql, values)?;
        Ok(())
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
        let next_instance: Option<u32> = self.all(sql, [session], single)?.pop();
        if let Some(instance) = next_instance {
            self.execute("UPDATE sessions SET instance = ? WHERE key = ?", params![instance, session])?;
        }
        Ok(())
    }

    /// Gives a session the instance that it came with, unless the participant has another session with that one.
    fn keep_instance(&self, session: i64, participant: Option<i64>, instance: u32) -> Result<()> {
        let sql = "UPDATE sessions SET instance = ?3
            WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM sessions WHERE participant = ?2 AND instance = ?3)";
        self.execute(sql, params![session, participant, instance])?;
        let sql = "UPDATE participants SET last_instance = max(last_instance, ?2) WHERE key = ?1";
        self.execute(sql, params![participant, instance])?;
        Ok(())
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
        // The plus sign keeps SQLite from choosing the index on `participant` over that of unfinished sessions.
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
        Ok(self.all(sql, [], pair)?.into_iter().collect())
    }

    /// The names of the protocols of the visits that count, in order.
    pub fn protocols_used(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT protocol FROM sessions
            WHERE participant IS NOT NULL AND recorded > 0 AND void_reason = '' AND protocol != '' ORDER BY 1";
        self.all(sql, [], single)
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
}
