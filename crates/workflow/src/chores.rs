//! Work on a study's files that follows a change to its store.
//!
//! The change and its chores are committed together, and the chores are done afterwards. If that is cut short, the next
//! program to open the study finishes them, so the store and the files never stay at odds.

use crate::folder::STORE;
use crate::locks::Lock;
use crate::{Result, Study, models};
use pareido_files::Existing;
use pareido_stimuli::form::{Form, MANIFEST};
use pareido_study::store::{self, Chore, Db};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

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
        match self.try_lock_changes() {
            Some(lock) => self.do_chores(&lock),
            None => Ok(false),
        }
    }

    /// Returns whether none is left, or else the first error. One that fails or has to wait stays for the next time,
    /// and does not hold up the others.
    fn do_chores(&self, _held: &Lock) -> Result<bool> {
        let mut are_all_done = true;
        let mut errors = Vec::new();
        for pending in self.store.read(|db| db.chores())? {
            match self.do_chore(&pending.chore) {
                Ok(true) => self.store.write(|db| db.finish_chore(pending.key))?,
                Ok(false) => are_all_done = false,
                Err(error) => errors.push(error),
            }
        }
        match errors.into_iter().next() {
            Some(first) => Err(first),
            None => Ok(are_all_done),
        }
    }

    /// Returns whether it is done.
    fn do_chore(&self, chore: &Chore) -> Result<bool> {
        match chore {
            Chore::MakePrivate => self.make_private()?,
            Chore::Remove { path } => remove(&self.path_inside(path)?)?,
            Chore::Move { from, to } => {
                let moved = fs::rename(self.path_inside(from)?, self.path_inside(to)?);
                unless_gone(from, moved)?;
            }
            Chore::CorrectId { model, old, new } => correct_id(&self.path_inside(model)?, old, new)?,
            Chore::Rebuild => self.store.rebuild()?,
            Chore::EmptyLog => return Ok(self.store.empty_log()?),
        }
        Ok(true)
    }

    /// A study may come from anyone, so its chores reach only what lies in one of its folders.
    fn path_inside(&self, path: &Path) -> Result<PathBuf> {
        let only_goes_down = path.components().all(|part| matches!(part, Component::Normal(_)));
        let is_in_a_folder = path.components().count() > 1;
        if only_goes_down && is_in_a_folder {
            return Ok(self.folder.join(path));
        }
        Err(store::Error::Damaged(format!("it asks for a change to {}", path.display())).into())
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
        let owners: Vec<&str> = form.manifest.items.iter().filter_map(|item| item.pattern_of.as_deref()).collect();
        if owners.is_empty() {
            return Ok(());
        }
        for id in owners {
            if self.store.read(|db| db.participant_called(id))?.is_none() {
                return Ok(());
            }
        }

        self.record_pattern_owners(form)?;
        // A manifest leaves the ids out when it is written. No picture changes, so the usual guard is not needed.
        let unguarded = Existing::Guarded { force: true, guard: |_| Ok(()) };
        Ok(pareido_files::write_json(&form.path_of(MANIFEST), unguarded, &form.manifest)?)
    }
}

fn correct_id(path: &Path, old: &str, new: &str) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let mut model = models::read(path)?;
    let has_changed = model.rename(old, new);
    if has_changed {
        models::write(path, Existing::Replace, &model)?;
    }
    Ok(())
}

fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    unless_gone(path, removed)
}

/// A file that is not there is no failure: the chore was done before, and cut short before it was struck off.
fn unless_gone(path: &Path, outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(pareido_files::Error::Write { path: path.into(), cause }.into())
        }
        _ => Ok(()),
    }
}
