//! A consistent copy of a study, which opens as a study itself.

use crate::folder::{FORMS, MODELS, SETTINGS, STORE, form_path, names_in};
use crate::{Declined, Error, Result, Study};
use jiff::ZonedDateTime;
use pareido_core::manifest::FormKind;
use pareido_files::{Existing, Staged, StudyPart};
use pareido_stimuli::form::{Form, MANIFEST};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A form has one level of folders inside it; more than this is a link that leads back to itself.
const MAX_DEPTH: usize = 8;
/// What a backup copies as plain files. The store makes its own copy.
const COPIED: [&str; 3] = [FORMS, MODELS, SETTINGS];

impl Study {
    /// Makes a backup inside a folder, such as a USB drive, named after the study and the time.
    pub fn back_up_into(&self, folder: &Path) -> Result<PathBuf> {
        if !folder.is_absolute() || !folder.is_dir() {
            return Err(Declined::NoFolder { folder: folder.into() }.into());
        }
        if real_path(folder).starts_with(real_path(&self.folder)) {
            return Err(Declined::BackupInside { folder: folder.into() }.into());
        }

        let time = ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S").to_string();
        let target = folder.join(format!("{}-{time}", self.name()));
        self.back_up(&target, Existing::Refuse)?;
        Ok(target)
    }

    /// Copies the settings, store, forms and models, while others go on using them. Only its owner can open the copy.
    ///
    /// The only study with real people that it ever replaces is an earlier backup of this one.
    pub fn back_up(&self, target: &Path, existing: Existing) -> Result<()> {
        self.check_apart(target)?;
        let is_earlier_backup = self.supersedes(target);
        let existing = if is_earlier_backup {
            Existing::Guarded { force: existing.replaces(), guard: check_not_served }
        } else {
            existing
        };
        let staged = Staged::folder(target, existing, SETTINGS)?.private();

        // An erasure must not fall between the store and the models.
        let lock = self.lock_changes();
        // The store goes first, so that every form that its sessions use is there to be copied after it.
        self.store.copy_to(&staged.path().join(STORE))?;
        for part in COPIED {
            copy(&self.folder.join(part), &staged.path().join(part), MAX_DEPTH)?;
        }
        drop(lock);

        if is_earlier_backup && !self.supersedes(target) {
            return Err(Error::Refused(format!("{} was changed during the backup, so it is kept", target.display())));
        }
        Ok(staged.commit()?)
    }

    /// Fails if `target` is inside what is to be copied, or holds the study.
    fn check_apart(&self, target: &Path) -> Result<()> {
        let study = real_path(&self.folder);
        let whole_target = std::path::absolute(target).unwrap_or_default();
        // The target need not be there yet, but some folder above it is.
        let nearest = whole_target.ancestors().find_map(|folder| fs::canonicalize(folder).ok()).unwrap_or_default();

        let is_inside_copied = [FORMS, MODELS].iter().any(|part| nearest.starts_with(study.join(part)));
        let holds_the_study = target.exists() && study.starts_with(nearest);
        if is_inside_copied || holds_the_study {
            let target = target.display();
            return Err(Error::Refused(format!("{target} overlaps the study itself; choose another place")));
        }
        Ok(())
    }

    /// Whether `folder` is one study, whose every answer and answered picture is here too or has been erased. If that
    /// cannot be checked, it is not.
    fn supersedes(&self, folder: &Path) -> bool {
        Study::is_at(folder) && holds_one_store(folder) && self.holds_all_of(folder).unwrap_or(false)
    }

    fn holds_all_of(&self, folder: &Path) -> Result<bool> {
        let earlier = Study::open_as_it_is(folder)?;
        if earlier.would_lose_files_to(self)? || !self.has_answered_pictures_of(&earlier)? {
            return Ok(false);
        }
        let is_earlier = earlier.store.read(|then| self.store.read(|now| then.is_earlier_state_of(now)))?;
        Ok(is_earlier)
    }

    /// Whether each form that people were given, both there and here, is here with its pictures undamaged.
    fn has_answered_pictures_of(&self, earlier: &Study) -> Result<bool> {
        let our_forms = self.readable_forms()?;
        for form in earlier.readable_forms()? {
            let is_used_here = self.is_form_used(&form.name()).unwrap_or(true);
            // Erasure takes a form of someone's patterns from the study, and it must leave the backups too.
            if !is_used_here || form.manifest.kind == FormKind::Emulation {
                continue;
            }
            let is_kept = our_forms.iter().any(|ours| has_same_items(ours, &form) && ours.verify().is_ok());
            if !is_kept && earlier.is_form_used(&form.name())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a file would be lost if a copy of `other` took this study's place.
    fn would_lose_files_to(&self, other: &Study) -> Result<bool> {
        let is_copied = |name: &String| name.starts_with(STORE) || COPIED.contains(&name.as_str());
        if !names_in(&self.folder)?.iter().all(is_copied) {
            return Ok(true);
        }
        // A backup may lose the forms, models and settings that its study has dropped.
        if self.backup_date()?.is_some() && other.backup_date()?.is_none() {
            return Ok(false);
        }

        for path in self.describing_files()? {
            let Ok(ours) = fs::read(self.folder.join(&path)) else { return Ok(true) };
            let Ok(theirs) = fs::read(other.folder.join(&path)) else { return Ok(true) };
            if ours != theirs {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The settings, each form's manifest and each model, relative to the study's folder.
    fn describing_files(&self) -> Result<Vec<PathBuf>> {
        let mut paths = vec![PathBuf::from(SETTINGS)];
        for name in self.form_names()? {
            paths.push(form_path(&name).join(MANIFEST));
        }
        for name in names_in(&self.folder.join(MODELS))? {
            paths.push(Path::new(MODELS).join(name));
        }
        Ok(paths)
    }

    /// The day on which it was made, if this is a backup that has not been served.
    pub fn backup_date(&self) -> Result<Option<String>> {
        Ok(self.store.read(|db| db.backup_date())?)
    }
}

/// With its links followed; empty if it is not there.
fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_default()
}

fn holds_one_store(folder: &Path) -> bool {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| entry.file_name() == STORE).count() == 1
}

fn has_same_items(one: &Form, other: &Form) -> bool {
    let ids = one.manifest.items.iter().map(|item| &item.id);
    let other_ids = other.manifest.items.iter().map(|item| &item.id);
    ids.eq(other_ids)
}

fn check_not_served(part: &StudyPart) -> Result<(), String> {
    match part {
        StudyPart::Whole { study } if !Study::is_served(study) => Ok(()),
        _ => Err("it is being served".into()),
    }
}

/// Copies a file, or a folder with up to `depth` levels in it.
fn copy(from: &Path, to: &Path, depth: usize) -> Result<()> {
    let cannot_write = |cause| pareido_files::Error::Write { path: to.into(), cause };
    if from.is_file() {
        let mut source = File::open(from).map_err(|cause| pareido_files::Error::Read { path: from.into(), cause })?;
        let mut target = File::create(to).map_err(cannot_write)?;
        std::io::copy(&mut source, &mut target).map_err(cannot_write)?;
        return Ok(());
    }

    if depth == 0 {
        return Err(Error::Refused(format!("{} is nested too deeply to be part of a form; move it", from.display())));
    }
    fs::create_dir(to).map_err(cannot_write)?;
    for name in names_in(from)? {
        copy(&from.join(&name), &to.join(&name), depth - 1)?;
    }
    Ok(())
}
