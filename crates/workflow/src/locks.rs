//! How programs that have one study open keep out of each other's way. The system lets go of a killed program's locks.

use crate::{Error, Result, Study};
use std::fs::{File, TryLockError};
use std::path::Path;

/// Every server holds it, shared.
const SERVING: &str = ".serving";
/// Held while people are erased or corrected, and while anything that names them is written.
const CHANGING: &str = ".changing";
pub(crate) const LOCK_FILES: [&str; 2] = [SERVING, CHANGING];

/// It is held until it is dropped. A study that cannot be written has none.
#[must_use]
pub struct Lock(#[expect(dead_code, reason = "it is only held")] Option<File>);

/// How the study's people stood when a job began to read them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment(i64);

impl Study {
    /// For as long as the lock is held no command replaces the study, and a write fails if anything else has.
    pub fn begin_serving(&self) -> Result<Lock> {
        self.store.watch()?;
        self.store.write(|db| db.set_backup_date(None))?;
        let file = self.lock_file(SERVING);
        Ok(Lock(file.filter(|file| file.lock_shared().is_ok())))
    }

    pub fn is_served(folder: &Path) -> bool {
        File::open(folder.join(SERVING)).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    pub fn moment(&self) -> Result<Moment> {
        Ok(Moment(self.store.read(|db| db.people_changed())?))
    }

    /// Writes what was worked out from the study, unless someone has been erased or corrected since it was read.
    pub fn write_as_of<T>(&self, read_at: Moment, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let _lock = self.lock_changes();
        if self.moment()? != read_at {
            return Err(Error::declined("people-changed", ""));
        }
        write()
    }

    pub(crate) fn lock_changes(&self) -> Lock {
        Lock(self.lock_file(CHANGING).filter(|file| file.lock().is_ok()))
    }

    /// `None` if another program or thread holds it.
    pub(crate) fn try_lock_changes(&self) -> Option<Lock> {
        let file = self.lock_file(CHANGING);
        let is_held = file.as_ref().is_some_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
        (!is_held).then_some(Lock(file))
    }

    fn lock_file(&self, name: &str) -> Option<File> {
        let path = self.folder.join(name);
        let file = File::options().append(true).read(true).create(!self.store.is_read_only()).open(&path).ok()?;
        pareido_files::keep_private(&path).ok();
        Some(file)
    }
}
