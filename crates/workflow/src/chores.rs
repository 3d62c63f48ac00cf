//! Work on a study's files that follows a change to its store.
//!
//! The change and its chores are committed together, and the chores are done afterwards. If that is cut short, the next
//! program to open the study finishes them, so the store and the files never stay at odds.

use crate::locks::Lock;
use crate::study::STORE;
use crate::{Error, Result, Study, models};
use pareido_files::Existing;
use pareido_stimuli::form::{Form, MANIFEST};
use pareido_study::store::{Chore, Db};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

impl Study {
    /// Makes a change to the store, and then does the chores that it added.
    pub(crate) fn change<T>(&self, lock: &Lock, job: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let value = self.store.write(job)?;
        self.do_chores(lock)?;
        Ok(value)
    }

    /// Waits for other changes, and finishes what they left.
    pub(crate) fn begin_change(&self) -> Result<Lock> {
        let lock = self.lock_changes();
        self.do_chores(&lock)?;
        Ok(lock)
    }

    /// Does the chores that are waiting, unless someone else is at them. Returns whether none is left.
    pub fn catch_up(&self) -> Result<bool> {
        if self.store.is_read_only() || self.store.read(|db| db.chores())?.is_empty() {
            return Ok(true);
        }
        self.try_lock_changes().map_or(Ok(false), |lock| self.do_chores(&lock))
    }

    /// One that fails stays for the next time, and does not hold up the others.
    fn do_chores(&self, _: &Lock) -> Result<bool> {
        let mut outcome = Ok(true);
        for (key, chore) in self.store.read(|db| db.chores())? {
            match self.do_chore(&chore) {
                Ok(true) => self.store.write(|db| db.finish_chore(key))?,
                Ok(false) => outcome = outcome.and(Ok(false)),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome
    }

    /// Returns whether it is done.
    fn do_chore(&self, chore: &Chore) -> Result<bool> {
        match chore {
            Chore::MakePrivate => self.make_private()?,
            Chore::Remove { path } => {
                let path = self.inside(path)?;
                unless_gone(&path, if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) })?;
            }
            Chore::Move { from, to } => unless_gone(from, fs::rename(self.inside(from)?, self.inside(to)?))?,
            Chore::CorrectId { model, old, new } => correct_id(&self.inside(model)?, old, new)?,
            Chore::Rebuild => self.store.rebuild()?,
            Chore::EmptyLog => return Ok(self.store.empty_log()?),
        }
        Ok(true)
    }

    /// A study may come from anyone, so its chores reach nothing outside it.
    fn inside(&self, path: &Path) -> Result<std::path::PathBuf> {
        let is_plain = path.components().all(|part| matches!(part, std::path::Component::Normal(_)));
        if is_plain && path.components().count() > 1 {
            return Ok(self.folder.join(path));
        }
        Err(pareido_study::store::Error::Damaged(format!("it asks for a change to {}", path.display())).into())
    }

    fn make_private(&self) -> Result<()> {
        // Only a file's owner may change its permissions, and some disks have none.
        for path in [self.folder.clone(), self.folder.join(STORE)] {
            pareido_files::keep_private(&path).ok();
        }
        for name in self.form_names()? {
            if let Ok(form) = Form::open(&self.form_folder(&name)) {
                self.take_ids_out_of(&form)?;
            }
        }
        Ok(())
    }

    /// Version 0.1.0 wrote participants' ids into a form. One that names strangers is another study's, and stays so.
    fn take_ids_out_of(&self, form: &Form) -> Result<()> {
        let mut owners = form.manifest.items.iter().filter_map(|item| item.pattern_of.as_deref()).peekable();
        if owners.peek().is_none() {
            return Ok(());
        }
        for id in owners {
            if self.store.read(|db| db.participant_called(id))?.is_none() {
                return Ok(());
            }
        }
        self.record_pattern_owners(form)?;
        let same_pictures = Existing::Guarded { force: true, guard: |_| Ok(()) };
        Ok(pareido_files::write_json(&form.folder.join(MANIFEST), same_pictures, &form.manifest)?)
    }
}

fn correct_id(path: &Path, old: &str, new: &str) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let mut model = models::read(path)?;
    if model.rename(old, new) { models::write(path, Existing::Replace, &model) } else { Ok(()) }
}

fn unless_gone(path: &Path, done: io::Result<()>) -> Result<()> {
    match done {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(Error::from(pareido_files::Error::Write { path: path.into(), cause }))
        }
        _ => Ok(()),
    }
}
