//! The list of work on a study's files that changes to its store have called for.

use super::columns::RowReader;
use super::db::Db;
use super::error::Result;
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Work outside the store's tables, which is noted in the transaction that calls for it. Each can be done twice
/// without harm. Paths are inside the study's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Chore {
    /// Closes a study of format 1 to other accounts, and takes its participants' ids out of its forms.
    MakePrivate,
    /// Deletes a form or a model.
    Remove { path: PathBuf },
    /// Renames a form or a model.
    Move { from: PathBuf, to: PathBuf },
    /// Corrects a participant's id in a model.
    CorrectId { model: PathBuf, old: String, new: String },
    /// Rebuilds the file, so that no page holds a trace of what was deleted.
    Rebuild,
    /// Empties the write-ahead log, for the same reason. It has to wait for other programs that are reading.
    EmptyLog,
}

/// A chore that is still on the list.
#[derive(Clone, Debug, PartialEq)]
pub struct PendingChore {
    pub key: i64,
    pub chore: Chore,
}

fn read(row: &Row) -> Result<PendingChore> {
    let mut columns = RowReader::of(row);
    let key = columns.value()?;
    let json = columns.text()?.unwrap_or_default();
    Ok(PendingChore { key, chore: serde_json::from_str(json)? })
}

impl Db<'_> {
    pub fn add_chore(&self, chore: &Chore) -> Result<()> {
        self.execute("INSERT INTO chores VALUES (NULL, ?)", [serde_json::to_string(chore)?])?;
        Ok(())
    }

    /// In the order in which they are to be done.
    pub fn chores(&self) -> Result<Vec<PendingChore>> {
        self.all("SELECT key, chore FROM chores ORDER BY key", [], read)
    }

    pub fn finish_chore(&self, key: i64) -> Result<()> {
        self.execute("DELETE FROM chores WHERE key = ?", [key])?;
        Ok(())
    }
}
