//! Notices when a served store is no longer the file that the next start would open.
//!
//! A file that was moved, deleted or renamed over is known by its inode. One that was copied over keeps its inode, so
//! every commit also raises a stamp in the file's header: a copy brings back an earlier stamp, or a stranger's.

use rusqlite::Connection;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// The stamp is kept in SQLite's `application_id`, which is at this place in the file.
const STAMP: &str = "application_id";
const STAMP_OFFSET: u64 = 68;
/// A stamp that is further ahead than this is another study's.
const MAX_LEAD: u32 = 1 << 20;

pub struct Watch {
    path: PathBuf,
    /// Closing any handle of a file drops the program's locks on it, so this one stays open as long as SQLite's.
    file: File,
    inodes: Inodes,
    /// As SQLite last showed it, log included.
    stamp: u32,
    /// As it last stood in the file itself, which lags behind the log.
    stamp_in_file: u32,
    /// The one that it wrote when it started.
    first_stamp: u32,
}

/// `None` for a file that is not there.
#[derive(Clone, Copy, PartialEq)]
struct Inodes {
    file: Option<u64>,
    log: Option<u64>,
}

impl Inodes {
    fn at(path: &Path) -> Inodes {
        Inodes { file: inode_of(path), log: inode_of(&log_of(path)) }
    }
}

/// A copy starts without a stamp, so that it is never taken for its original.
pub fn clear_stamp(connection: &Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, STAMP, 0)
}

impl Watch {
    pub fn start(path: &Path, connection: &Connection) -> io::Result<Watch> {
        let stamp = match stamp_of(connection).map_err(io::Error::other)? {
            0 => rand::random_range(MAX_LEAD..u32::MAX / 2),
            earlier => earlier.wrapping_add(1),
        };
        set_stamp(connection, stamp).map_err(io::Error::other)?;

        let path = std::path::absolute(path)?;
        let file = File::open(&path)?;
        let stamp_in_file = stamp_in(&file)?;
        Ok(Watch { inodes: Inodes::at(&path), path, file, stamp, stamp_in_file, first_stamp: stamp })
    }

    /// Call it inside a transaction that writes.
    pub fn raise_stamp(&self, connection: &Connection) -> rusqlite::Result<()> {
        set_stamp(connection, stamp_of(connection)?.wrapping_add(1))
    }

    /// Whether the files are still the ones that it started on. Call it outside a transaction.
    pub fn is_intact(&mut self, connection: &Connection) -> bool {
        let inodes = Inodes::at(&self.path);
        if inodes != self.inodes {
            let is_our_log_beside_another_file = inodes.file.is_some() && inodes.log == self.inodes.log;
            if is_our_log_beside_another_file {
                // The file that it started on may only have been renamed, and gets its last answers.
                connection.execute_batch("PRAGMA wal_checkpoint").ok();
                self.set_log_aside();
            }
            return false;
        }

        let is_log_ours = self.is_log_ours(connection);
        let is_file_ours = self.is_file_ours();
        if is_log_ours && !is_file_ours {
            self.set_log_aside();
        }
        is_log_ours && is_file_ours
    }

    /// Whether the stamp that SQLite shows has only risen. It is remembered for the next time.
    fn is_log_ours(&mut self, connection: &Connection) -> bool {
        // A full disk or a lock says nothing about whose file it is.
        let Ok(stamp) = stamp_of(connection) else { return true };
        if !follows(stamp, self.stamp) {
            return false;
        }
        self.stamp = stamp;
        true
    }

    /// The same for the stamp in the file itself, which may still be the one from before the watch started.
    fn is_file_ours(&mut self) -> bool {
        let Ok(stamp) = stamp_in(&self.file) else { return false };
        let has_caught_up = follows(self.stamp_in_file, self.first_stamp);
        let lowest = if has_caught_up { self.stamp_in_file } else { self.first_stamp };
        let is_ours = stamp == self.stamp_in_file || follows(stamp, lowest);
        self.stamp_in_file = stamp;
        is_ours
    }

    /// The log belongs to the file that was replaced. The next start would apply it to the new one, and damage that.
    fn set_log_aside(&self) {
        fs::rename(log_of(&self.path), sibling(&self.path, "-wal.of-replaced-file")).ok();
        fs::remove_file(sibling(&self.path, "-shm")).ok();
    }
}

/// Whether `later` is `earlier` or a little above it. Stamps wrap around.
fn follows(later: u32, earlier: u32) -> bool {
    later.wrapping_sub(earlier) < MAX_LEAD
}

fn stamp_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, STAMP, |row| row.get(0)).map(i32::cast_unsigned)
}

fn set_stamp(connection: &Connection, stamp: u32) -> rusqlite::Result<()> {
    connection.pragma_update(None, STAMP, stamp.cast_signed())
}

fn stamp_in(mut file: &File) -> io::Result<u32> {
    let mut bytes = [0; 4];
    file.seek(SeekFrom::Start(STAMP_OFFSET))?;
    file.read_exact(&mut bytes)?;
    Ok(u32::from_be_bytes(bytes))
}

/// The path of a store's write-ahead log.
pub fn log_of(path: &Path) -> PathBuf {
    sibling(path, "-wal")
}

fn sibling(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

#[cfg(unix)]
fn inode_of(path: &Path) -> Option<u64> {
    use std::os::unix::fs::MetadataExt;
    Some(fs::metadata(path).ok()?.ino())
}

/// Windows lets nobody move or delete a file that SQLite has open, so any number will do.
#[cfg(not(unix))]
fn inode_of(path: &Path) -> Option<u64> {
    path.exists().then_some(0)
}
