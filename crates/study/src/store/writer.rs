//! The one connection that writes. Writes that arrive together share its open transaction, and so one commit.

use super::db::Db;
use super::error::{Error, Result};
use super::open::BUSY_TIMEOUT;
use super::watch::Watch;
use rusqlite::Connection;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Whether a commit succeeded, or else SQLite's reason. Everyone who wrote in the transaction waits on it.
pub type SharedCommit = Arc<OnceLock<Result<(), String>>>;

pub struct Writer {
    pub connection: Connection,
    /// Of the open transaction, or else of the next one.
    pub commit: SharedCommit,
    pub last_write: Instant,
    /// Only a served store is watched.
    pub watch: Option<Watch>,
}

impl Writer {
    pub fn new(connection: Connection) -> Writer {
        Writer { connection, commit: SharedCommit::default(), last_write: Instant::now(), watch: None }
    }

    pub fn is_in_transaction(&self) -> bool {
        !self.connection.is_autocommit()
    }

    /// Runs `job` in the open transaction, or in a new one. If it fails, only its own changes are taken back.
    pub fn run<T, E: From<Error>>(&mut self, job: impl FnOnce(&Db) -> Result<T, E>) -> Result<T, E> {
        self.last_write = Instant::now();
        if !self.is_in_transaction() {
            self.begin()?;
        }
        let savepoint = self.connection.savepoint().map_err(Error::from)?;
        let value = job(&Db(&savepoint))?;
        savepoint.commit().map_err(Error::from)?;
        Ok(value)
    }

    fn begin(&self) -> Result<()> {
        self.connection.execute_batch("BEGIN IMMEDIATE")?;
        if let Some(watch) = &self.watch {
            watch.raise_stamp(&self.connection)?;
        }
        Ok(())
    }

    /// Leaves no transaction open, whatever happens.
    pub fn commit_or_roll_back(&self) -> Result<(), String> {
        let outcome = self.connection.execute_batch("COMMIT").map_err(|error| error.to_string());
        if self.is_in_transaction() {
            // The commit's own error is the one to report.
            self.connection.execute_batch("ROLLBACK").ok();
        }
        outcome
    }

    /// Whether the file is no longer the one that the watch began on.
    pub fn notices_swap(&mut self) -> bool {
        self.watch.as_mut().is_some_and(|watch| !watch.is_intact(&self.connection))
    }

    /// Moves the write-ahead log into the file. Returns `false` at once if a reader is in the way.
    pub fn empty_log(&self) -> Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let is_blocked = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(!is_blocked?)
    }
}
