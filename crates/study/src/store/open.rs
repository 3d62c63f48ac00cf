//! Connections to the file, or to a copy in memory of one that cannot be written.

use super::watch::sibling;
use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags};
use std::path::Path;
use std::time::Duration;

/// How long to wait for another process, such as an import while the study is served.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(20);
/// `fullfsync` makes macOS flush the drive too. The last two keep erased text out of free pages and temporary files.
const PRAGMAS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;";

/// `None` if the file or its folder cannot be written.
pub fn connect(path: &Path, more: OpenFlags) -> rusqlite::Result<Option<Connection>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | more;
    let connection = Connection::open_with_flags(path, flags)?;
    if connection.is_readonly(MAIN_DB)? {
        return Ok(None);
    }
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    match connection.execute_batch(PRAGMAS) {
        Err(error) if matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)) => {
            Ok(None)
        }
        done => done.map(|()| Some(connection)),
    }
}

/// Fills a new store in memory from a file, without changing anything beside it. Returns the address by which
/// [`connect`] reaches it, and the connection that keeps it alive.
pub fn copy_to_memory(path: &Path) -> rusqlite::Result<(String, Connection)> {
    // With no log beside it nobody has the file open, and SQLite can read it without making one.
    let access = if sibling(path, "-wal").exists() { "mode=ro" } else { "immutable=1" };
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let file = Connection::open_with_flags(format!("file:{escaped}?{access}"), flags)?;
    let address = format!("file:study-{}?mode=memory&cache=shared", rand::random::<u64>());
    let mut memory = Connection::open(&address)?;
    memory.execute_batch("PRAGMA temp_store = MEMORY")?;
    Backup::new(&file, &mut memory)?.run_to_completion(i32::MAX, Duration::from_millis(10), None)?;
    Ok((address, memory))
}
