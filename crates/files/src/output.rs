//! Output that is whole or absent: it is built out of sight, flushed to the disk, and then renamed into place.

use crate::existing::holds_work;
use crate::{Error, Existing, Scratch};
use serde::Serialize;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A disk serves flushes that wait together in one go, so many threads help even on few cores.
const FLUSHING_THREADS: usize = 16;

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

/// Takes every permission from other accounts. On Windows a file has the permissions of its folder.
pub fn keep_private(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let owner_only = fs::metadata(path)?.permissions().mode() & 0o700;
        fs::set_permissions(path, fs::Permissions::from_mode(owner_only))?;
    }
    fs::metadata(path).map(drop)
}

/// Output that is built in a hidden folder beside its target and then renamed into place. Dropping it leaves nothing.
pub struct Staged {
    target: PathBuf,
    existing: Existing,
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
        let stage = || {
            let target = std::path::absolute(target)?;
            let parent = target.parent().unwrap_or(&target);
            fs::create_dir_all(parent)?;
            let scratch = Scratch::new_in(parent)?;
            let path = scratch.path().join("new");
            Ok(Staged { target, existing, path, scratch, marker: None, is_private: false })
        };
        stage().map_err(|cause| Error::Write { path: target.into(), cause })
    }

    /// For a folder. Only one that holds `marker` is ever replaced, so a slip with `--force` cannot delete other work.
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

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fills the one file and commits it.
    pub fn write(self, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<(), Error> {
        let write = || {
            let mut file = BufWriter::new(File::create(&self.path)?);
            fill(&mut file)?;
            file.flush()
        };
        write().map_err(|cause| self.failed(cause))?;
        self.commit()
    }

    pub fn commit(self) -> Result<(), Error> {
        self.flush().map_err(|cause| self.failed(cause))?;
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

    /// Without it, a power cut soon after the rename can leave the right names with empty files.
    fn flush(&self) -> io::Result<()> {
        let entries = WalkDir::new(&self.path).into_iter().collect::<Result<Vec<_>, _>>()?;
        let flush_share = |share: &[walkdir::DirEntry]| {
            for entry in share {
                if self.is_private {
                    // A USB drive may have no permissions to set.
                    keep_private(entry.path()).ok();
                }
                if entry.file_type().is_dir() {
                    flush_folder(entry.path());
                } else {
                    File::options().write(true).open(entry.path())?.sync_all()?;
                }
            }
            Ok(())
        };
        if entries.len() == 1 {
            return flush_share(&entries);
        }
        std::thread::scope(|scope| {
            let shares = entries.chunks(entries.len().div_ceil(FLUSHING_THREADS));
            let threads: Vec<_> = shares.map(|share| scope.spawn(|| flush_share(share))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("flushing does not panic"))
        })
    }

    /// The old folder waits under a visible name until the new one is in place, so no failure or kill can lose it.
    fn replace_folder(&self, rename: impl Fn(&Path, &Path) -> io::Result<()>) -> Result<(), Error> {
        let names = (1..).map(|number| self.target.with_added_extension(format!("replaced-{number}")));
        let kept = names.into_iter().find(|name| !name.exists()).expect("there is always another number");
        rename(&self.target, &kept).map_err(|cause| self.failed(cause))?;
        if let Err(cause) = rename(&self.path, &self.target) {
            return Err(match rename(&kept, &self.target) {
                Ok(()) => self.failed(cause),
                Err(_) => Error::SetAside { path: self.target.clone(), kept, cause },
            });
        }
        // It goes with the scratch folder. If it cannot be moved there, it stays in sight.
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

/// Makes the names in a folder durable. Windows and some network disks cannot, and do not need to.
fn flush_folder(folder: &Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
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
