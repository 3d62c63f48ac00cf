//! Opening the file, and transactions on it.

use super::{Error, Result};
use rusqlite::{Connection, OpenFlags, Params, Row};
use rusqlite_migration::{M, Migrations};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

const MIGRATIONS: &[M] = &[M::up(include_str!("1.sql"))];
/// How long to wait for another process, such as an import while the study is served.
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);
/// The most writes that share a commit, which bounds how long the first of them waits.
const MAX_BATCH: usize = 64;
/// `fullfsync` makes macOS flush the drive too. The last two keep erased text out of free pages and temporary files.
const PRAGMAS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;";

/// An open `study.db`, to be shared between threads.
pub struct Store {
    path: PathBuf,
    writer: Mutex<Writer>,
    writers_waiting: AtomicUsize,
    idle_readers: Mutex<Vec<Connection>>,
}

struct Writer {
    connection: Connection,
    /// Where the outcome of the open transaction will be told to all who wrote in it.
    commit: Arc<OnceLock<Result<(), String>>>,
}

/// The store, inside a transaction.
pub struct Db<'a>(pub(super) &'a Connection);

impl Store {
    pub fn create(path: &Path) -> Result<Store> {
        Store::start(path, OpenFlags::SQLITE_OPEN_CREATE)
    }

    /// Opens a store, and brings an older one up to date. A missing or emptied file is an error, never a fresh start.
    pub fn open(path: &Path) -> Result<Store> {
        Store::start(path, OpenFlags::empty())
    }

    fn start(path: &Path, create: OpenFlags) -> Result<Store> {
        let failed = |cause: String| Error::Open { path: path.into(), cause };
        let mut connection = connect(path, create)?;
        let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if format as usize > MIGRATIONS.len() {
            return Err(Error::Newer(path.into()));
        } else if format == 0 && create.is_empty() {
            return Err(failed("it holds no study".into()));
        }
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(|error| failed(error.to_string()))?;
        let writer = Mutex::new(Writer { connection, commit: Arc::default() });
        Ok(Store { path: path.into(), writer, writers_waiting: AtomicUsize::new(0), idle_readers: Mutex::default() })
    }

    /// Runs `job` on one consistent view. Readers and the writer never wait for each other.
    pub fn read<T, E: From<Error>>(&self, job: impl FnOnce(&Db) -> Result<T, E>) -> Result<T, E> {
        let idle = lock(&self.idle_readers).pop();
        let mut connection = idle.map_or_else(|| connect(&self.path, OpenFlags::empty()), Ok)?;
        let view = connection.transaction().map_err(Error::from)?;
        let result = job(&Db(&view));
        drop(view);
        lock(&self.idle_readers).push(connection);
        result
    }

    /// Runs `job` all or nothing, and returns once its changes are on the disk.
    ///
    /// Writes that arrive together share one commit, so that a slow disk's flush is not paid for each in turn.
    pub fn write<T, E: From<Error>>(&self, job: impl FnOnce(&Db) -> Result<T, E>) -> Result<T, E> {
        self.writers_waiting.fetch_add(1, Ordering::SeqCst);
        let mut writer = lock(&self.writer);
        self.writers_waiting.fetch_sub(1, Ordering::SeqCst);
        let (result, commit) = (writer.run(job), writer.commit.clone());
        // After a failure SQLite may have given up the whole transaction, so nobody else may join it.
        if result.is_err() || self.writers_waiting.load(Ordering::SeqCst) == 0 || Arc::strong_count(&commit) > MAX_BATCH
        {
            writer.finish();
        }
        drop(writer);
        let value = result?;
        commit.wait().clone().map_err(Error::NotSaved)?;
        Ok(value)
    }

    /// Writes a consistent, compact copy to a new file, whatever is being written meanwhile.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        connect(&self.path, OpenFlags::empty())?.execute("VACUUM INTO ?", [path.to_string_lossy()])?;
        Ok(())
    }

    /// Rebuilds the file and empties the write-ahead log, so that neither holds a trace of what was deleted.
    pub fn scrub(&self) -> Result<()> {
        let mut writer = lock(&self.writer);
        writer.finish();
        writer.connection.execute_batch("VACUUM")?;
        let blocked: bool = writer.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if blocked { Err(Error::NotSaved("another program is reading it".into())) } else { Ok(()) }
    }
}

impl Writer {
    fn run<T, E: From<Error>>(&mut self, job: impl FnOnce(&Db) -> Result<T, E>) -> Result<T, E> {
        if self.connection.is_autocommit() {
            self.connection.execute_batch("BEGIN IMMEDIATE").map_err(Error::from)?;
        }
        let savepoint = self.connection.savepoint().map_err(Error::from)?;
        let value = job(&Db(&savepoint))?;
        savepoint.commit().map_err(Error::from)?;
        Ok(value)
    }

    fn finish(&mut self) {
        let outcome = self.connection.execute_batch("COMMIT").map_err(|error| error.to_string());
        if !self.connection.is_autocommit() {
            // The commit's own error is the one to report.
            self.connection.execute_batch("ROLLBACK").ok();
        }
        std::mem::take(&mut self.commit).get_or_init(|| outcome);
    }
}

impl Db<'_> {
    pub(super) fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(values)?)
    }

    /// Returns the new row's key.
    pub(super) fn insert(&self, sql: &str, values: impl Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.insert(values)?)
    }

    pub(super) fn all<T>(&self, sql: &str, values: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.0.prepare_cached(sql)?.query_and_then(values, read)?.collect()
    }

    pub(super) fn one<T>(&self, sql: &str, values: impl Params, read: fn(&Row) -> Result<T>) -> Result<Option<T>> {
        self.0.prepare_cached(sql)?.query_and_then(values, read)?.next().transpose()
    }
}

fn connect(path: &Path, create: OpenFlags) -> Result<Connection> {
    let connect = || {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | create;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.execute_batch(PRAGMAS)?;
        Ok(connection)
    };
    connect().map_err(|error: rusqlite::Error| Error::Open { path: path.into(), cause: error.to_string() })
}

/// A job that panicked was rolled back as it unwound, so what the lock guards is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
