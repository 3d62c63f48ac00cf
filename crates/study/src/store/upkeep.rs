//! What the store keeps about the study as a whole: its identity, its chores, and how it stands to a copy of itself.

use super::{Db, Error, Result, json_at};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::PathBuf;

/// Work outside the store's tables, which is noted in the transaction that calls for it. Each can be done twice
/// without harm. Paths are inside the study's folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Chore {
    /// Takes a study of format 1 from other accounts, and its participants' ids out of its forms.
    MakePrivate,
    Remove {
        path: PathBuf,
    },
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    CorrectId {
        model: PathBuf,
        old: String,
        new: String,
    },
    /// Rebuilds the file, so that no page holds a trace of what was deleted.
    Rebuild,
    /// Empties the write-ahead log, for the same reason. It has to wait for other programs that are reading.
    #[default]
    EmptyLog,
}

impl Db<'_> {
    pub fn study_id(&self) -> Result<String> {
        self.one("SELECT id FROM study", [], |row| Ok(row.get(0)?))?.ok_or(Error::Damaged("it has no id".into()))
    }

    /// The day on which it was made, if this is a backup that has not been served.
    pub fn backup_date(&self) -> Result<Option<String>> {
        Ok(self.0.query_row("SELECT backup_date FROM study", [], |row| row.get(0))?)
    }

    pub fn set_backup_date(&self, date: Option<Date>) -> Result<()> {
        self.execute("UPDATE study SET backup_date = ?", [date.map(|date| date.to_string())]).map(drop)
    }

    /// It rises whenever something that was made from the study earlier could name the wrong people.
    pub fn people_changed(&self) -> Result<i64> {
        Ok(self.0.query_row("SELECT people_changed FROM study", [], |row| row.get(0))?)
    }

    pub fn note_people_changed(&self) -> Result<()> {
        self.execute("UPDATE study SET people_changed = people_changed + 1, edits = edits + 1", []).map(drop)
    }

    pub(super) fn note_edit(&self) -> Result<()> {
        self.execute("UPDATE study SET edits = edits + 1", []).map(drop)
    }

    pub fn add_chore(&self, chore: &Chore) -> Result<()> {
        self.execute("INSERT INTO chores VALUES (NULL, ?)", [serde_json::to_string(chore)?]).map(drop)
    }

    /// With their keys, in the order in which they are to be done.
    pub fn chores(&self) -> Result<Vec<(i64, Chore)>> {
        self.all("SELECT key, chore FROM chores ORDER BY key", [], |row| Ok((row.get(0)?, json_at(row, 1)?)))
    }

    pub fn finish_chore(&self, key: i64) -> Result<()> {
        self.execute("DELETE FROM chores WHERE key = ?", [key]).map(drop)
    }

    /// Whether `later` holds every visit and answer of this store, other than those that it has erased, and has
    /// missed no edit and no erasure.
    pub fn is_earlier_state_of(&self, later: &Db) -> Result<bool> {
        let edits = |db: &Db| db.0.query_row("SELECT edits FROM study", [], |row| row.get::<_, i64>(0));
        let erased = later.erased_visits()?;
        if edits(self)? > edits(later)? || !self.erased_visits()?.is_subset(&erased) {
            return Ok(false);
        }
        let sessions = self.sessions()?;
        if sessions.is_empty() {
            return Ok(self.participants()?.is_empty() || self.study_id()? == later.study_id()?);
        }
        for session in sessions.iter().filter(|session| !erased.contains(&session.id)) {
            let Some(same) = later.session_with_id(&session.id, &session.replicate)? else { return Ok(false) };
            if !self.every_attempt(session.key)?.is_subset(&later.every_attempt(same.key)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn erased_visits(&self) -> Result<HashSet<String>> {
        Ok(self.all("SELECT id FROM erased_visits", [], |row| Ok(row.get(0)?))?.into_iter().collect())
    }

    /// Each answer as text, whether or not it stands.
    fn every_attempt(&self, session: i64) -> Result<HashSet<String>> {
        let sql = "SELECT json_array(position, attempt, response, count, located, rating, rt_ms, marks)
            FROM answers WHERE session = ?";
        Ok(self.all(sql, [session], |row| Ok(row.get(0)?))?.into_iter().collect())
    }
}
