//! What a participant said about a picture.

use super::columns::pair;
use super::db::Db;
use super::error::Result;
use rusqlite::params;
use std::collections::BTreeMap;

impl Db<'_> {
    /// Notes what the participant said about a picture; empty text takes the note away.
    pub fn set_remark(&self, session: i64, position: u32, text: &str) -> Result<()> {
        self.execute("REPLACE INTO remarks VALUES (?, ?, ?)", params![session, position, text])?;
        self.note_edit()
    }

    /// By position.
    pub fn remarks(&self, session: i64) -> Result<BTreeMap<u32, String>> {
        let sql = "SELECT position, text FROM remarks WHERE session = ? AND text != ''";
        Ok(self.all(sql, [session], pair)?.into_iter().collect())
    }
}
