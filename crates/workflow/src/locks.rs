//! How programs that have one study open keep out of each other's way. The system lets go of a killed program's locks.

use crate::{Declined, Result, Study};
use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// The file that every server locks, shared.
const SERVING: &str = ".serving";
/// The file that is locked while people are erased or corrected, and while anything that names them is written.
const CHANGING: &str = ".changing";
pub(crate) const LOCK_FILES: [&str; 2] = [SERVING, CHANGING];

/// It is held until it is dropped. A study that cannot be written has none.
#[must_use]
pub struct Lock(#[expect(dead_code, reason = "it is only held")] Option<File>);

/// How often the study's people had been changed when a job began to read them. See [`Study::write_as_of`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment(i64);

impl Study {
    /// For as long as the lock is held no command replaces the study, and a write fails if anything else has.
    pub fn begin_serving(&self) -> Result<Lock> {
        self.store.watch()?;
        self.store.write(|db| db.set_backup_date(None))?;
        Ok(self.wait_for_lock(SERVING, File::lock_shared))
    }

    pub fn is_served(folder: &Path) -> bool {
        File::open(folder.join(SERVING)).is_ok_and(|file| !lock_unless_held(&file))
    }

    pub fn moment(&self) -> Result<Moment> {
        Ok(Moment(self.store.read(|db| db.people_changed())?))
    }

    /// Writes what was worked out from the study, unless someone has been erased or corrected since it was read.
    pub fn write_as_of<T>(&self, read_at: Moment, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let _lock = self.lock_changes();
        if self.moment()? != read_at {
            return Err(Declined::PeopleChanged.into());
        }
        write()
    }

    /// Waits until no other program or thread holds it.
    pub(crate) fn lock_changes(&self) -> Lock {
        self.wait_for_lock(CHANGING, File::lock)
    }

    /// `None` if another program or thread holds it.
    pub(crate) fn try_lock_changes(&self) -> Option<Lock> {
        match self.open_lock_file(CHANGING) {
            Some(file) if !lock_unless_held(&file) => None,
            file => Some(Lock(file)),
        }
    }

    /// Where a file cannot be made or locked, work goes on without it.
    fn wait_for_lock(&self, name: &str, lock: fn(&File) -> io::Result<()>) -> Lock {
        match self.open_lock_file(name) {
            Some(file) if lock(&file).is_ok() => Lock(Some(file)),
            _ => Lock(None),
        }
    }

    fn open_lock_file(&self, name: &str) -> Option<File> {
        let path = self.folder.join(name);
        let may_create = !self.store.is_read_only();
        let file = File::options().append(true).read(true).create(may_create).open(&path).ok()?;
        pareido_files::keep_private(&path).ok();
        Some(file)
    }
}

/// Returns `false` only if someone else holds the lock, and so `true` on a disk that has no locks.
fn lock_unless_held(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}
