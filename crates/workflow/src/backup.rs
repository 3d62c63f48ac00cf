//! A consistent copy of a study, which opens as a study itself.

use crate::study::{FORMS, MODELS, SETTINGS, STORE, names_in};
use crate::{Error, Result, Study};
use jiff::ZonedDateTime;
use pareido_core::manifest::form_kind;
use pareido_files::{Existing, Staged, StudyPart};
use pareido_stimuli::form::{Form, MANIFEST};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A form has one level of folders inside it; more than this is a link that leads back to itself.
const MAX_DEPTH: usize = 8;

impl Study {
    /// Makes a backup inside a folder, such as a USB drive, named after the study and the time.
    pub fn back_up_into(&self, folder: &Path) -> Result<PathBuf> {
        if !folder.is_absolute() || !folder.is_dir() {
            return Err(Error::declined("no-folder", folder.display()));
        }
        if fs::canonicalize(folder).unwrap_or_default().starts_with(fs::canonicalize(&self.folder).unwrap_or_default())
        {
            return Err(Error::declined("backup-inside", folder.display()));
        }
        let target = folder.join(format!("{}-{}", self.name(), ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S")));
        self.back_up(&target, Existing::Refuse).map(|()| target)
    }

    /// Copies the settings, store, forms and models, while others go on using them. Only its owner can open the copy.
    ///
    /// The only study with real people that it ever replaces is an earlier backup of this one.
    pub fn back_up(&self, target: &Path, existing: Existing) -> Result<()> {
        self.check_apart(target)?;
        let is_earlier_backup = self.supersedes(target);
        let unless_served = Existing::Guarded { force: existing.replaces(), guard: is_not_served };
        let staged =
            Staged::folder(target, if is_earlier_backup { unless_served } else { existing }, SETTINGS)?.private();
        // An erasure must not fall between the store and the models.
        let lock = self.lock_changes();
        // The store goes first, so that every form that its sessions use is there to be copied after it.
        self.store.copy_to(&staged.path().join(STORE))?;
        for part in [FORMS, MODELS, SETTINGS] {
            copy(&self.folder.join(part), &staged.path().join(part), MAX_DEPTH)?;
        }
        drop(lock);
        if is_earlier_backup && !self.supersedes(target) {
            return Err(Error::Refused(format!("{} was changed during the backup, so it is kept", target.display())));
        }
        Ok(staged.commit()?)
    }

    fn check_apart(&self, target: &Path) -> Result<()> {
        let own = fs::canonicalize(&self.folder).unwrap_or_default();
        let whole = std::path::absolute(target).unwrap_or_default();
        // The target need not be there yet, but some folder above it is.
        let nearest = whole.ancestors().find_map(|folder| fs::canonicalize(folder).ok()).unwrap_or_default();
        let is_in_copied = [FORMS, MODELS].iter().any(|part| nearest.starts_with(own.join(part)));
        if is_in_copied || target.exists() && own.starts_with(nearest) {
            let target = target.display();
            return Err(Error::Refused(format!("{target} overlaps the study itself; choose another place")));
        }
        Ok(())
    }

    /// Whether `folder` is one study, whose every answer and answered picture is here too or has been erased.
    fn supersedes(&self, folder: &Path) -> bool {
        let check = || -> Result<bool> {
            let stores = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_name() == STORE);
            if stores.count() != 1 {
                return Ok(false);
            }
            let earlier = Study::open_as_it_is(folder)?;
            if earlier.has_files_that_would_be_lost(self)? {
                return Ok(false);
            }
            let ours = self.readable_forms()?;
            let is_used_here = |name: &str| self.is_form_used(name).unwrap_or(true);
            for form in earlier.readable_forms()?.iter().filter(|form| is_used_here(&form.name())) {
                let pictures = |form: &Form| form.manifest.items.iter().map(|item| item.id.clone()).collect::<Vec<_>>();
                let is_kept = ours.iter().any(|our| pictures(our) == pictures(form) && our.verify().is_ok());
                // Erasure takes a form of someone's patterns from the study, and it must leave the backups too.
                if !is_kept && form.manifest.kind != form_kind::EMULATION && earlier.is_form_used(&form.name())? {
                    return Ok(false);
                }
            }
            Ok(earlier.store.read(|earlier| self.store.read(|later| earlier.is_earlier_state_of(later)))?)
        };
        Study::is_at(folder) && check().unwrap_or(false)
    }

    /// If a copy of `other` took its place. A backup may lose the forms, models and settings that its study has dropped.
    fn has_files_that_would_be_lost(&self, other: &Study) -> Result<bool> {
        let is_copied = |name: &String| name.starts_with(STORE) || [FORMS, MODELS, SETTINGS].contains(&name.as_str());
        if !names_in(&self.folder)?.iter().all(is_copied) {
            return Ok(true);
        }
        if self.backup_date()?.is_some() && other.backup_date()?.is_none() {
            return Ok(false);
        }
        let mut paths = vec![PathBuf::from(SETTINGS)];
        for name in self.form_names()? {
            paths.push(Path::new(FORMS).join(name).join(MANIFEST));
        }
        for name in names_in(&self.folder.join(MODELS))? {
            paths.push(Path::new(MODELS).join(name));
        }
        let bytes = |study: &Study, path: &Path| fs::read(study.folder.join(path)).ok();
        Ok(paths.iter().any(|path| bytes(self, path).is_none_or(|own| Some(own) != bytes(other, path))))
    }

    /// The day on which it was made, if this is a backup that has not been served.
    pub fn backup_date(&self) -> Result<Option<String>> {
        Ok(self.store.read(|db| db.backup_date())?)
    }
}

fn is_not_served(part: &StudyPart) -> Result<(), String> {
    match part {
        StudyPart::Whole { study } if !Study::is_served(study) => Ok(()),
        _ => Err("it is being served".into()),
    }
}

fn copy(from: &Path, to: &Path, depth: usize) -> Result<()> {
    let failed = |cause| pareido_files::Error::Write { path: to.into(), cause };
    if from.is_file() {
        let mut source = File::open(from).map_err(|cause| pareido_files::Error::Read { path: from.into(), cause })?;
        File::create(to).and_then(|mut copy| std::io::copy(&mut source, &mut copy)).map_err(failed)?;
        return Ok(());
    } else if depth == 0 {
        return Err(Error::Refused(format!("{} is nested too deeply to be part of a form; move it", from.display())));
    }
    fs::create_dir(to).map_err(failed)?;
    names_in(from)?.iter().try_for_each(|name| copy(&from.join(name), &to.join(name), depth - 1))
}
