//! An open store, and transactions on it.

use super::db::Db;
use super::error::{Error, Result};
use super::open::{MemoryCopy, connect};
use super::upgrade::{FORMAT, upgrade};
use super::watch::{Watch, clear_stamp};
use super::writer::Writer;
use jiff::ZonedDateTime;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The most writes that share a commit, which bounds how long the first of them waits.
const MAX_BATCH: usize = 64;
/// After this long without a write, the log is moved into the file.
const QUIET_TIME: Duration = Duration::from_secs(1);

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

/// What to do with a file that is missing or holds no study.
#[derive(Clone, Copy, PartialEq)]
enum IfEmpty {
    Create,
    Refuse,
}

impl Store {
    pub fn create(path: &Path) -> Result<Store> {
        let to_file = connect_to_file(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        Store::start(path, to_file, IfEmpty::Create)
    }

    /// Opens a store, and brings an older one up to date. A missing or emptied file is an error, never a fresh start.
    /// One that cannot be written can still be read.
    pub fn open(path: &Path) -> Result<Store> {
        let to_file = connect_to_file(path, OpenFlags::empty())?;
        Store::start(path, to_file, IfEmpty::Refuse)
    }

    /// Like [`Store::open`], but an older file stays as it is, and so can only be read.
    pub fn open_as_it_is(path: &Path) -> Result<Store> {
        let mut to_file = connect_to_file(path, OpenFlags::empty())?;
        if let Some(connection) = &to_file
            && format_of(connection)? < FORMAT
        {
            to_file = None;
        }
        Store::start(path, to_file, IfEmpty::Refuse)
    }

    /// With no connection to the file, it works on a copy in memory.
    fn start(path: &Path, to_file: Option<Connection>, if_empty: IfEmpty) -> Result<Store> {
        let mut in_memory = None;
        let mut connection = match to_file {
            Some(connection) => connection,
            None => {
                let copy = MemoryCopy::of(path).map_err(|error| cannot_open(path, error))?;
                in_memory = Some(copy.address);
                copy.connection
            }
        };

        let format = format_of(&connection)?;
        if format > FORMAT {
            return Err(Error::Newer(path.into()));
        }
        if format == 0 && if_empty == IfEmpty::Refuse {
            return Err(cannot_open(path, "it holds no study"));
        }
        upgrade(&mut connection).map_err(|error| cannot_open(path, error))?;

        Ok(Store {
            path: path.into(),
            in_memory,
            is_swapped: AtomicBool::new(false),
            idle_readers: Mutex::default(),
            writer: Mutex::new(Writer::new(connection)),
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
        let mut connection = match idle {
            Some(connection) => connection,
            None => self.new_connection()?,
        };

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
        let mut writer = self.queue_for_writer();
        if !writer.is_in_transaction() {
            self.check_intact(&mut writer)?;
        }
        let result = writer.run(job);

        // The commit is left to the next in the queue, unless there is a reason to make it now.
        let commit = writer.commit.clone();
        let is_last_in_queue = self.writers_waiting.load(Ordering::SeqCst) == 0;
        let is_batch_full = Arc::strong_count(&commit) > MAX_BATCH;
        // After a failure SQLite may have given up the whole transaction, so nobody else may join it.
        if result.is_err() || is_last_in_queue || is_batch_full {
            self.commit(&mut writer);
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
        let target = std::path::absolute(path).unwrap_or_default();
        self.new_connection()?.execute("VACUUM INTO ?", [target.to_string_lossy()])?;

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
        if writer.last_write.elapsed() >= QUIET_TIME {
            writer.empty_log()?;
        }
        Ok(())
    }

    fn new_connection(&self) -> Result<Connection> {
        let connected = match &self.in_memory {
            Some(address) => connect(Path::new(address), OpenFlags::SQLITE_OPEN_URI),
            None => connect(&self.path, OpenFlags::empty()),
        };
        let connection = connected.map_err(|error| cannot_open(&self.path, error))?;
        connection.ok_or_else(|| Error::ReadOnly(self.path.clone()))
    }

    /// Waits for the writer. Whoever holds it can see that someone is waiting.
    fn queue_for_writer(&self) -> MutexGuard<'_, Writer> {
        self.writers_waiting.fetch_add(1, Ordering::SeqCst);
        let writer = lock(&self.writer);
        self.writers_waiting.fetch_sub(1, Ordering::SeqCst);
        writer
    }

    /// The writer, with no transaction open.
    fn idle_writer(&self) -> Result<MutexGuard<'_, Writer>> {
        self.check_writable()?;
        let mut writer = lock(&self.writer);
        if writer.is_in_transaction() {
            self.commit(&mut writer);
        }
        self.check_intact(&mut writer)?;
        Ok(writer)
    }

    /// Commits, and tells everyone who wrote in the transaction.
    fn commit(&self, writer: &mut Writer) {
        let outcome = writer.commit_or_roll_back();
        // A swap is only noted here. Each of those who wrote checks for it once they are told.
        self.check_intact(writer).ok();
        let commit = std::mem::take(&mut writer.commit);
        commit.get_or_init(|| outcome);
    }

    /// Looks for a swap of the file, and fails if there has been one.
    fn check_intact(&self, writer: &mut Writer) -> Result<()> {
        self.check_not_swapped()?;
        if writer.notices_swap() {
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

/// `None` if the file or its folder cannot be written.
fn connect_to_file(path: &Path, flags: OpenFlags) -> Result<Option<Connection>> {
    connect(path, flags).map_err(|error| cannot_open(path, error))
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
