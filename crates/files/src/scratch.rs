//! Hidden folders for unfinished work.

use crate::error::Error;
use crate::permissions::keep_private;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use tempfile::TempDir;

const PREFIX: &str = ".pareido-";
/// Locked for as long as the folder is in use. The system releases the lock when a program is killed.
const LOCK: &str = ".lock";

/// A hidden folder that only its owner can open. It goes when it is dropped.
pub struct Scratch {
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new_in(parent: &Path) -> io::Result<Scratch> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        keep_private(folder.path())?;
        let lock = File::create(folder.path().join(LOCK))?;
        // Some network disks have no locks. Output can still be written there.
        lock.try_lock().ok();
        Ok(Scratch { _lock: lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Whether a file name is that of a scratch folder.
pub fn is_scratch(name: &str) -> bool {
    name.starts_with(PREFIX)
}

/// Removes a scratch folder that a killed program left behind. One that is still in use stays.
pub fn remove_unfinished(scratch: &Path) -> Result<(), Error> {
    let is_in_use = File::open(scratch.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_err());
    if is_in_use {
        return Ok(());
    }
    match fs::remove_dir_all(scratch) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::Write { path: scratch.into(), cause }),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_that_nobody_is_using_counts_as_unfinished() {
        let desk = tempfile::tempdir().unwrap();
        let in_use = Scratch::new_in(desk.path()).unwrap();
        let left_behind = Scratch::new_in(desk.path()).unwrap().folder.keep();
        remove_unfinished(in_use.path()).unwrap();
        remove_unfinished(&left_behind).unwrap();
        assert!(in_use.path().exists());
        assert!(!left_behind.exists());
    }
}
