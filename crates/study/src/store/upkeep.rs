//! What the store keeps about the study as a whole: its identity, its counts of changes, and how it stands to a copy.

use super::columns::single;
use super::db::Db;
use super::error::{Error, Result};
use jiff::civil::Date;
use std::collections::HashSet;

impl Db<'_> {
    pub fn study_id(&self) -> Result<String> {
        let id = self.one("SELECT id FROM study", [], single)?;
        id.ok_or_else(|| Error::Damaged("it has no id".into()))
    }

    /// The day on which it was made, if this is a backup that has not been served.
    pub fn backup_date(&self) -> Result<Option<String>> {
        self.scalar("SELECT backup_date FROM study")
    }

    pub fn set_backup_date(&self, date: Option<Date>) -> Result<()> {
        self.execute("UPDATE study SET backup_date = ?", [date.map(|date| date.to_string())])?;
        Ok(())
    }

    /// It rises whenever something that was made from the study earlier could name the wrong people.
    pub fn people_changed(&self) -> Result<i64> {
        self.scalar("SELECT people_changed FROM study")
    }

    pub fn note_people_changed(&self) -> Result<()> {
        self.execute("UPDATE study SET people_changed = people_changed + 1, edits = edits + 1", [])?;
        Ok(())
    }

    /// How many changes there have been to anything but answers.
    fn edits(&self) -> Result<i64> {
        self.scalar("SELECT edits FROM study")
    }

    pub(super) fn note_edit(&self) -> Result<()> {
        self.execute("UPDATE study SET edits = edits + 1", [])?;
        Ok(())
    }

    /// Whether `later` holds every visit and answer of this store, other than those that it has erased, and has
    /// missed no edit and no erasure.
    pub fn is_earlier_state_of(&self, later: &Db) -> Result<bool> {
        let erased_later = later.erased_visits()?;
        let has_missed_an_edit = self.edits()? > later.edits()?;
        let has_missed_an_erasure = !self.erased_visits()?.is_subset(&erased_later);
        if has_missed_an_edit || has_missed_an_erasure {
            return Ok(false);
        }

        let sessions = self.sessions()?;
        if sessions.is_empty() {
            // There is no visit by which to know the study, so its id has to tell.
            return Ok(self.participants()?.is_empty() || self.study_id()? == later.study_id()?);
        }
        for session in sessions.iter().filter(|session| !erased_later.contains(&session.id)) {
            let Some(same) = later.session_with_id(&session.id, &session.replicate)? else { return Ok(false) };
            if !self.every_attempt(session.key)?.is_subset(&later.every_attempt(same.key)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Their ids.
    fn erased_visits(&self) -> Result<HashSet<String>> {
        Ok(self.all("SELECT id FROM erased_visits", [], single)?.into_iter().collect())
    }

    /// Each answer as text, superseded or not.
    fn every_attempt(&self, session: i64) -> Result<HashSet<String>> {
        let sql = "SELECT json_array(position, attempt, response, count, located, rating, rt_ms, marks)
            FROM answers WHERE session = ?";
        Ok(self.all(sql, [session], single)?.into_iter().collect())
    }
}
