//! An open store, and transactions on it.

use super::open::{BUSY_TIMEOUT, connect, copy_to_memory};
use super::upgrade::{FORMAT, upgrade};
use super::watch::{Watch, clear_stamp};
use super::{Error, Result};
use jiff::ZonedDateTime;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Params, Row};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// The most writes that share a commit, which bounds how long the first of them waits.
const MAX_BATCH: usize = 64;
/// After this long without a write, the log is moved into the file.
const QUIET: Duration = Duration::from_secs(1);

/// An open `study.db`, to be shared between threads.
pub struct Store {
    path: PathBuf,
    /// For a file that cannot be written, the address of its copy in memory.
    in_memory: Option<String>,
    /// The file was swapped while it was watched. Nothing is read or written after that.
    is_swapped: AtomicBool,
    // Readers are dropped before the writer, which is then the last to close the file.
    idle_readers: Mutex<Vec<Connection>>,
    writer: Mutex<Writer>,
    writers_waiting: AtomicUsize,
}

struct Writer {
    connection: Connection,
    /// Where the outcome of the open transaction will be told to all who wrote in it.
    commit: Arc<OnceLock<Result<(), String>>>,
    last_write: Instant,
    watch: Option<Watch>,
}

/// The store, inside a transaction.
pub struct Db<'a>(pub(super) &'a Connection);

impl Store {
    pub fn create(path: &Path) -> Result<Store> {
        Store::start(path, OpenFlags::SQLITE_OPEN_CREATE)
    }

    /// Opens a store, and brings an older one up to date. A missing or emptied file is an error, never a fresh start.
    /// One that cannot be written can still be read.
    pub fn open(path: &Path) -> Result<Store> {
        Store::start(path, OpenFlags::empty())
    }

    /// Like [`Store::open`], but an older file stays as it is, and so can only be read.
    pub fn open_as_it_is(path: &Path) -> Result<Store> {
        match connect(path, OpenFlags::empty()).map_err(|error| cannot_open(path, error))? {
            Some(connection) if format_of(&connection)? < FORMAT => {
                drop(connection);
                Store::start_on(path, None, OpenFlags::empty())
            }
            connection => Store::start_on(path, connection, OpenFlags::empty()),
        }
    }

    fn start(path: &Path, create: OpenFlags) -> Result<Store> {
        Store::start_on(path, connect(path, create).map_err(|error| cannot_open(path, error))?, create)
    }

    /// With no connection to the file, it works on a copy in memory.
    fn start_on(path: &Path, to_file: Option<Connection>, create: OpenFlags) -> Result<Store> {
        let (in_memory, mut connection) = match to_file {
            Some(connection) => (None, connection),
            None => {
                let (address, connection) = copy_to_memory(path).map_err(|error| cannot_open(path, error))?;
                (Some(address), connection)
            }
        };
        let format = format_of(&connection)?;
        if format > FORMAT {
            return Err(Error::Newer(path.into()));
        } else if format == 0 && create.is_empty() {
            return Err(cannot_open(path, "it holds no study"));
        }
        upgrade(&mut connection).map_err(|error| cannot_open(path, error))?;
        Ok(Store {
            path: path.into(),
            in_memory,
            is_swapped: AtomicBool::new(false),
            idle_readers: Mutex::default(),
            writer: Mutex::new(Writer { connection, commit: Arc::default(), last_write: Instant::now(), watch: None }),
            writers_waiting: AtomicUsize::new(0),
        })
    }

    pub fn is_read_only(&self) -> bool {
        self.in_memory.is_some()
    }

    /// From now on a write succeeds only if it is in the file that the next start will open.
    pub fn watch(&self) -> Result<()> {
        self.check_writable()?;
        let mut writer = lock(&self.writer);
        let watch = Watch::start(&self.path, &writer.connection).map_err(|error| cannot_open(&self.path, error))?;
        writer.watch = Some(watch);
        writer.empty_log()?;
        self.check_intact(&mut writer)
    }

    /// Runs `job` on one consistent view. Readers and the writer never wait for each other.
    pub fn read<T, E: From<Error>>(&self, job: impl FnOnce(&Db) -> Result<T, E>) -> Result<T, E> {
        self.check_not_swapped()?;
        let idle = lock(&self.idle_readers).pop();
        let mut connection = idle.map_or_else(|| self.new_connection(), Ok)?;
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
        self.check_writable()?;
        self.writers_waiting.fetch_add(1, Ordering::SeqCst);
        let mut writer = lock(&self.writer);
        self.writers_waiting.fetch_sub(1, Ordering::SeqCst);
        if writer.connection.is_autocommit() {
            self.check_intact(&mut writer)?;
        }
        let result = writer.run(job);
        let commit = writer.commit.clone();
        // After a failure SQLite may have given up the whole transaction, so nobody else may join it.
        if result.is_err() || self.writers_waiting.load(Ordering::SeqCst) == 0 || Arc::strong_count(&commit) > MAX_BATCH
        {
            self.finish(&mut writer);
        }
        drop(writer);
        let value = result?;
        let outcome = commit.wait().clone();
        self.check_not_swapped()?;
        outcome.map_err(Error::NotSaved)?;
        Ok(value)
    }

    /// Writes a consistent, compact copy to a new file, whatever is being written meanwhile.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        self.check_not_swapped()?;
        self.new_connection()?
            .execute("VACUUM INTO ?", [std::path::absolute(path).unwrap_or_default().to_string_lossy()])?;
        let copy = Connection::open(path)?;
        clear_stamp(&copy)?;
        Db(&copy).set_backup_date(Some(ZonedDateTime::now().date()))
    }

    /// Rebuilds the file, so that no page of it holds a trace of what was deleted.
    pub fn rebuild(&self) -> Result<()> {
        Ok(self.idle_writer()?.connection.execute_batch("VACUUM")?)
    }

    /// Moves the log into the file, which then holds the whole study by itself. It never waits: if another program is
    /// reading, it returns `false`.
    pub fn empty_log(&self) -> Result<bool> {
        self.idle_writer()?.empty_log()
    }

    /// For a server to call now and then: it notices a swap, and empties the log when nobody is writing.
    pub fn tend(&self) -> Result<()> {
        let writer = self.idle_writer()?;
        if writer.last_write.elapsed() >= QUIET {
            writer.empty_log()?;
        }
        Ok(())
    }

    fn new_connection(&self) -> Result<Connection> {
        let connected = match &self.in_memory {
            Some(address) => connect(Path::new(address), OpenFlags::SQLITE_OPEN_URI),
            None => connect(&self.path, OpenFlags::empty()),
        };
        connected.map_err(|error| cannot_open(&self.path, error))?.ok_or_else(|| Error::ReadOnly(self.path.clone()))
    }

    /// The writer, with no transaction open.
    fn idle_writer(&self) -> Result<MutexGuard<'_, Writer>> {
        self.check_writable()?;
        let mut writer = lock(&self.writer);
        if !writer.connection.is_autocommit() {
            self.finish(&mut writer);
        }
        self.check_intact(&mut writer)?;
        Ok(writer)
    }

    /// Commits, and tells everyone who wrote in the transaction.
    fn finish(&self, writer: &mut Writer) {
        let outcome = writer.connection.execute_batch("COMMIT").map_err(|error| error.to_string());
        if !writer.connection.is_autocommit() {
            // The commit's own error is the one to report.
            writer.connection.execute_batch("ROLLBACK").ok();
        }
        // Each of them looks at `is_swapped` once they are told.
        self.check_intact(writer).ok();
        std::mem::take(&mut writer.commit).get_or_init(|| outcome);
    }

    fn check_intact(&self, writer: &mut Writer) -> Result<()> {
        self.check_not_swapped()?;
        if writer.watch.as_mut().is_some_and(|watch| !watch.is_intact(&writer.connection)) {
            self.is_swapped.store(true, Ordering::SeqCst);
            // Closing would otherwise write our log into the file that took its place.
            writer.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        }
        self.check_not_swapped()
    }

    fn check_not_swapped(&self) -> Result<()> {
        if self.is_swapped.load(Ordering::SeqCst) { Err(Error::Swapped(self.path.clone())) } else { Ok(()) }
    }

    fn check_writable(&self) -> Result<()> {
        if self.is_read_only() { Err(Error::ReadOnly(self.path.clone())) } else { Ok(()) }
    }
}

impl Writer {
    fn run<T, E: From<Error>>(&mut self, job: impl FnOnce(&Db) -> Result<T, E>) -> Result<T, E> {
        self.last_write = Instant::now();
        if self.connection.is_autocommit() {
            self.connection.execute_batch("BEGIN IMMEDIATE").map_err(Error::from)?;
            if let Some(watch) = &self.watch {
                watch.raise_stamp(&self.connection).map_err(Error::from)?;
            }
        }
        let savepoint = self.connection.savepoint().map_err(Error::from)?;
        let value = job(&Db(&savepoint))?;
        savepoint.commit().map_err(Error::from)?;
        Ok(value)
    }

    fn empty_log(&self) -> Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let is_blocked = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(!is_blocked?)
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

fn format_of(connection: &Connection) -> Result<u32> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

fn cannot_open(path: &Path, cause: impl ToString) -> Error {
    Error::Open { path: path.into(), cause: cause.to_string() }
}

/// A job that panicked was rolled back as it unwound, so what the lock guards is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
