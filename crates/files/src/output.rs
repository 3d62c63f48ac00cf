//! Output that is whole or absent: it is built out of sight, flushed to the disk, and then renamed into place.

use crate::error::Error;
use crate::existing::{Existing, holds_work};
use crate::flush::{flush_all, flush_folder};
use crate::permissions::keep_private;
use crate::scratch::Scratch;
use serde::Serialize;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Writes a file whole or not at all, making its folder if need be.
pub fn write(path: &Path, existing: Existing, bytes: &[u8]) -> Result<(), Error> {
    Staged::new(path, existing)?.write(|file| file.write_all(bytes))
}

/// As [`write`], for what tells of participants. Only the file's owner can read it.
pub fn write_private(path: &Path, existing: Existing, bytes: &[u8]) -> Result<(), Error> {
    Staged::new(path, existing)?.private().write(|file| file.write_all(bytes))
}

/// As [`write`], for indented JSON. The value carries its own `format` number, which [`crate::read_json`] checks.
pub fn write_json(path: &Path, existing: Existing, value: &impl Serialize) -> Result<(), Error> {
    Staged::new(path, existing)?.write(|file| Ok(serde_json::to_writer_pretty(file, value)?))
}

/// Output that is built in a hidden folder beside its target and then renamed into place. Dropping it leaves nothing.
pub struct Staged {
    /// Where the output is to end up.
    target: PathBuf,
    existing: Existing,
    /// Where it is built, inside the scratch folder.
    path: PathBuf,
    scratch: Scratch,
    /// For a folder, the file that shows what kind of output it is.
    marker: Option<String>,
    is_private: bool,
}

impl Staged {
    /// For one file, which the caller makes at [`Staged::path`].
    pub fn new(target: &Path, existing: Existing) -> Result<Staged, Error> {
        existing.check(target)?;
        Staged::beside(target, existing).map_err(|cause| Error::Write { path: target.into(), cause })
    }

    /// The scratch folder shares the target's parent, since a rename cannot cross from one disk to another.
    fn beside(target: &Path, existing: Existing) -> io::Result<Staged> {
        let target = std::path::absolute(target)?;
        let parent = target.parent().unwrap_or(&target);
        fs::create_dir_all(parent)?;
        let scratch = Scratch::new_in(parent)?;
        let path = scratch.path().join("new");
        Ok(Staged { target, existing, path, scratch, marker: None, is_private: false })
    }

    /// For a folder. Only one that holds `marker` is ever replaced, so a mistyped name cannot delete other work.
    pub fn folder(target: &Path, existing: Existing, marker: &str) -> Result<Staged, Error> {
        if holds_work(target) && !target.join(marker).exists() {
            return Err(Error::Foreign(target.into()));
        }
        let staged = Staged { marker: Some(marker.into()), ..Staged::new(target, existing)? };
        fs::create_dir(&staged.path).map_err(|cause| staged.failed(cause))?;
        Ok(staged)
    }

    /// Only its owner will be able to read it.
    pub fn private(self) -> Staged {
        Staged { is_private: true, ..self }
    }

    /// Where to build the output.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fills the one file and commits it.
    pub fn write(self, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<(), Error> {
        let file = File::create(&self.path).map_err(|cause| self.failed(cause))?;
        let mut file = BufWriter::new(file);
        fill(&mut file).map_err(|cause| self.failed(cause))?;
        file.flush().map_err(|cause| self.failed(cause))?;
        // Windows does not rename a file that is open.
        drop(file);
        self.commit()
    }

    /// Puts the finished output in the target's place.
    pub fn commit(self) -> Result<(), Error> {
        self.finish_files().map_err(|cause| self.failed(cause))?;

        // Answers may have come to the target while the output was being made.
        self.existing.check(&self.target)?;
        match &self.marker {
            Some(_) if holds_work(&self.target) => self.replace_folder(|from, to| fs::rename(from, to))?,
            Some(marker) if self.target.is_dir() => self.fill_folder(marker).map_err(|cause| self.failed(cause))?,
            _ => fs::rename(&self.path, &self.target).map_err(|cause| self.failed(cause))?,
        }
        flush_folder(self.target.parent().unwrap_or(&self.target));
        Ok(())
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::Write { path: self.target.clone(), cause }
    }

    /// Sets the permissions of all that was built, and flushes it to the disk.
    fn finish_files(&self) -> io::Result<()> {
        let entries = WalkDir::new(&self.path).into_iter().collect::<Result<Vec<_>, _>>()?;
        if self.is_private {
            for entry in &entries {
                // A USB drive may have no permissions to set.
                keep_private(entry.path()).ok();
            }
        }
        flush_all(&entries)
    }

    /// The old folder waits under a visible name until the new one is in place, so no failure or kill can lose it.
    /// `rename` is a parameter so that a test can make it fail.
    fn replace_folder(&self, rename: impl Fn(&Path, &Path) -> io::Result<()>) -> Result<(), Error> {
        let mut names = (1..).map(|number| self.target.with_added_extension(format!("replaced-{number}")));
        let kept = names.find(|name| !name.exists()).expect("there is always another number");
        rename(&self.target, &kept).map_err(|cause| self.failed(cause))?;

        if let Err(cause) = rename(&self.path, &self.target) {
            return Err(match rename(&kept, &self.target) {
                Ok(()) => self.failed(cause),
                Err(_) => Error::SetAside { path: self.target.clone(), kept, cause },
            });
        }

        // The old folder is deleted with the scratch folder. If it cannot be moved there, it stays in sight.
        rename(&kept, &self.scratch.path().join("old")).ok();
        Ok(())
    }

    /// An empty folder may be someone's working directory, so it is filled and not swapped.
    fn fill_folder(&self, marker: &str) -> io::Result<()> {
        if self.is_private {
            keep_private(&self.target).ok();
        }
        let mut entries = fs::read_dir(&self.path)?.collect::<io::Result<Vec<_>>>()?;
        // The marker comes last, so that a folder that was cut short does not pass for a whole one.
        entries.sort_by_key(|entry| Path::new(marker).starts_with(entry.file_name()));
        for entry in entries {
            fs::rename(entry.path(), self.target.join(entry.file_name()))?;
        }
        flush_folder(&self.target);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;
    use tempfile::TempDir;

    #[test]
    fn a_failed_or_refused_write_keeps_the_earlier_file_and_leaves_nothing_else() {
        let dir = TempDir::new().unwrap();
        let path = dir.path().join("out.csv");
        write(&path, Existing::Refuse, b"first").unwrap();
        assert!(matches!(write(&path, Existing::Refuse, b"second"), Err(Error::Exists(_))));
        Staged::new(&path, Existing::Replace).unwrap().write(|_| Err(io::Error::other("disk full"))).unwrap_err();
        assert_eq!(fs::read(&path).unwrap(), b"first");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn force_replaces_only_a_folder_of_the_same_kind() {
        let dir = TempDir::new().unwrap();
        write(&dir.path().join("form/holiday.jpg"), Existing::Refuse, b"").unwrap();
        let stage = || Staged::folder(&dir.path().join("form"), Existing::Replace, "manifest.json");
        assert!(matches!(stage(), Err(Error::Foreign(_))));
        write(&dir.path().join("form/manifest.json"), Existing::Refuse, b"").unwrap();
        stage().unwrap().commit().unwrap();
        assert!(!holds_work(&dir.path().join("form")));
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn whichever_renames_fail_the_old_folder_is_kept() {
        for (failing, kept_in) in [(1..=1, "form"), (2..=2, "form"), (2..=3, "form.replaced-1")] {
            let dir = TempDir::new().unwrap();
            write(&dir.path().join("form/manifest.json"), Existing::Refuse, b"old").unwrap();
            let staged = Staged::folder(&dir.path().join("form"), Existing::Replace, "manifest.json").unwrap();
            let renames = Cell::new(0);
            let rename = |from: &Path, to: &Path| {
                renames.set(renames.get() + 1);
                if failing.contains(&renames.get()) { Err(io::Error::other("in use")) } else { fs::rename(from, to) }
            };
            let message = staged.replace_folder(rename).unwrap_err().to_string();
            drop(staged);
            assert!(message.contains(kept_in), "{message}");
            assert_eq!(fs::read(dir.path().join(kept_in).join("manifest.json")).unwrap(), b"old");
        }
    }
}
