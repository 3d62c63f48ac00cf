//! A consistent copy of a study, which opens as a study itself.

use crate::study::{FORMS, MODELS, SETTINGS, STORE, names_in};
use crate::{Error, Result, Study};
use jiff::ZonedDateTime;
use pareido_files::{Existing, Staged};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// A form has one level of folders inside it; more than this is a link that leads back to itself.
const MAX_DEPTH: usize = 8;

impl Study {
    /// Makes a backup inside a folder, such as a USB drive, named after the study and the time.
    pub fn back_up_into(&self, folder: &Path) -> Result<PathBuf> {
        if !folder.is_absolute() || !folder.is_dir() {
            return Err(Error::declined("no-folder", folder.display()));
        }
        let target = folder.join(format!("{}-{}", self.name(), ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S")));
        self.back_up(&target, Existing::Refuse).map(|()| target)
    }

    /// Copies the settings, store, forms and models, while others go on using them.
    pub fn back_up(&self, target: &Path, existing: Existing) -> Result<()> {
        let staged = Staged::folder(target, existing, SETTINGS)?;
        let [own, replaced, scratch] = [&*self.folder, target, staged.path()].map(|path| fs::canonicalize(path).ok());
        let own = own.unwrap_or_default();
        let in_copied =
            scratch.is_some_and(|scratch| [FORMS, MODELS].iter().any(|part| scratch.starts_with(own.join(part))));
        if in_copied || replaced.is_some_and(|replaced| own.starts_with(replaced)) {
            return Err(Error::Refused(format!(
                "{} overlaps the study itself; choose another place",
                target.display()
            )));
        }
        // The store goes first, so that every form that its sessions use is there to be copied after it.
        self.store.copy_to(&staged.path().join(STORE))?;
        for part in [FORMS, MODELS, SETTINGS] {
            copy(&self.folder.join(part), &staged.path().join(part), MAX_DEPTH)?;
        }
        flush(&staged.path().join(STORE))
            .map_err(|cause| pareido_files::Error::Write { path: target.into(), cause })?;
        Ok(staged.commit()?)
    }
}

fn copy(from: &Path, to: &Path, depth: usize) -> Result<()> {
    let failed = |cause| pareido_files::Error::Write { path: to.into(), cause };
    if from.is_file() {
        let mut source = File::open(from).map_err(|cause| pareido_files::Error::Read { path: from.into(), cause })?;
        let copied =
            File::create(to).and_then(|mut copy| std::io::copy(&mut source, &mut copy).and_then(|_| copy.sync_all()));
        return Ok(copied.map_err(failed)?);
    } else if depth == 0 {
        return Err(Error::Refused(format!("{} is nested too deeply to be part of a form; move it", from.display())));
    }
    fs::create_dir(to).map_err(failed)?;
    names_in(from)?.iter().try_for_each(|name| copy(&from.join(name), &to.join(name), depth - 1))
}

fn flush(path: &Path) -> std::io::Result<()> {
    File::options().write(true).open(path)?.sync_all()
}
