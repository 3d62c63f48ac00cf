//! Connections to the file, or to a copy in memory of one that cannot be written.

use super::watch::log_of;
use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags};
use std::path::Path;
use std::time::Duration;

/// How long to wait for another process, such as an import while the study is served.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(20);
/// `fullfsync` makes macOS flush the drive too. The last two keep erased text out of free pages and temporary files.
const PRAGMAS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;";
/// How many prepared statements each connection keeps.
const CACHED_STATEMENTS: usize = 64;

/// `None` if the file or its folder cannot be written.
pub fn connect(path: &Path, more_flags: OpenFlags) -> rusqlite::Result<Option<Connection>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | more_flags;
    let connection = Connection::open_with_flags(path, flags)?;
    if connection.is_readonly(MAIN_DB)? {
        return Ok(None);
    }
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    match connection.execute_batch(PRAGMAS) {
        Ok(()) => Ok(Some(connection)),
        Err(error) if is_unwritable(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_unwritable(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
}

/// A store in memory, which lasts as long as its connection.
pub struct MemoryCopy {
    /// The URI by which [`connect`] reaches it.
    pub address: String,
    pub connection: Connection,
}

impl MemoryCopy {
    /// Reads a file without changing anything beside it.
    pub fn of(path: &Path) -> rusqlite::Result<MemoryCopy> {
        let file = open_for_reading(path)?;
        let address = format!("file:study-{}?mode=memory&cache=shared", rand::random::<u64>());
        let mut connection = Connection::open(&address)?;
        connection.execute_batch("PRAGMA temp_store = MEMORY")?;

        let pages_per_step = i32::MAX;
        let pause_if_busy = Duration::from_millis(10);
        Backup::new(&file, &mut connection)?.run_to_completion(pages_per_step, pause_if_busy, None)?;
        Ok(MemoryCopy { address, connection })
    }
}

fn open_for_reading(path: &Path) -> rusqlite::Result<Connection> {
    // With no log beside it nobody has the file open, and SQLite can read it without making one.
    let access = if log_of(path).exists() { "mode=ro" } else { "immutable=1" };
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?{access}"), flags)
}
