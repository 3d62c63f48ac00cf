//! How Pareido reads and writes any file: reads are bounded, stored JSON is versioned, and output is whole or absent.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// The largest manifest, model or other JSON file that is read.
const MAX_JSON_MB: u64 = 256;
const SCRATCH_PREFIX: &str = ".pareido-";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("{path} is larger than the limit of {limit_mb} MB; check that it is the right file")]
    TooLarge { path: PathBuf, limit_mb: u64 },
    #[error("{0} already exists; choose another name, or give --force to replace it")]
    Exists(PathBuf),
    #[error("{0} is a folder that this command did not make, so it is not replaced; choose another name")]
    Foreign(PathBuf),
    #[error("{path} is not a whole {what} ({cause}); check the path, or restore the file from a copy")]
    Invalid { path: PathBuf, what: &'static str, cause: String },
    #[error("{path} has format {found}, and this version reads up to format {known}; install a newer Pareido")]
    Newer { path: PathBuf, found: u32, known: u32 },
}

/// What to do when the output is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Refuse,
    Replace,
}

impl Existing {
    /// Call it before long work, so that a refusal comes at once. An empty folder holds no earlier work.
    pub fn check(self, path: &Path) -> Result<(), Error> {
        if self == Existing::Refuse && holds_work(path) { Err(Error::Exists(path.into())) } else { Ok(()) }
    }
}

fn holds_work(path: &Path) -> bool {
    fs::read_dir(path).map_or_else(|_| path.exists(), |mut entries| entries.next().is_some())
}

/// A file's bytes, unless there are more than `limit_mb` megabytes of them.
pub fn read(path: &Path, limit_mb: u64) -> Result<Vec<u8>, Error> {
    let failed = |cause| Error::Read { path: path.into(), cause };
    let (file, limit) = (File::open(path).map_err(failed)?, limit_mb << 20);
    let mut bytes = Vec::new();
    // A pipe or a device has no length, so the read is bounded as well.
    if file.metadata().map_err(failed)?.len() > limit
        || file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)? as u64 > limit
    {
        return Err(Error::TooLarge { path: path.into(), limit_mb });
    }
    Ok(bytes)
}

/// What is directly in a folder, sorted by name, less hidden files and so less unfinished output.
pub fn visible_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    let entries = entries.map_err(|cause| Error::Read { path: folder.into(), cause })?;
    let visible = entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = visible.map(fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

/// Stored JSON with a `format` number of at most `known`. `what` names the kind of file in errors.
pub fn read_json<T: DeserializeOwned>(path: &Path, what: &'static str, known: u32) -> Result<T, Error> {
    parse_json(&read(path, MAX_JSON_MB)?, path, what, known)
}

/// As [`read_json`], for JSON that is part of the file at `path`.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8], path: &Path, what: &'static str, known: u32) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let invalid = |cause: serde_json::Error| Error::Invalid { path: path.into(), what, cause: cause.to_string() };
    let Versioned { format: found } = serde_json::from_slice(bytes).map_err(invalid)?;
    if found > known {
        return Err(Error::Newer { path: path.into(), found, known });
    }
    serde_json::from_slice(bytes).map_err(invalid)
}

/// Writes a file whole or not at all, making its folder if need be.
pub fn write(path: &Path, existing: Existing, bytes: &[u8]) -> Result<(), Error> {
    write_with(path, existing, |file| file.write_all(bytes))
}

/// As [`write`], for indented JSON. The value carries its own `format` number, which [`read_json`] checks.
pub fn write_json(path: &Path, existing: Existing, value: &impl Serialize) -> Result<(), Error> {
    write_with(path, existing, |file| Ok(serde_json::to_writer_pretty(file, value)?))
}

/// As [`write`], for contents that are streamed.
pub fn write_with(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Error> {
    let staged = Staged::new(path, existing)?;
    let write = || {
        let mut file = BufWriter::new(File::create(staged.path())?);
        fill(&mut file)?;
        file.into_inner()?.sync_all()
    };
    write().map_err(|cause| Error::Write { path: path.into(), cause })?;
    staged.commit()
}

/// A hidden folder that goes when it is dropped.
pub fn scratch_in(folder: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(folder)
}

/// Removes the scratch folders directly in a folder, which a killed program leaves behind.
pub fn remove_unfinished(folder: &Path) -> Result<(), Error> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut unfinished = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX));
    unfinished.try_for_each(|entry| {
        fs::remove_dir_all(entry.path()).map_err(|cause| Error::Write { path: entry.path(), cause })
    })
}

/// Output that is built in a hidden folder beside its target and then renamed into place. Dropping it leaves nothing.
pub struct Staged {
    target: PathBuf,
    path: PathBuf,
    scratch: TempDir,
    is_folder: bool,
}

impl Staged {
    /// For one file, which the caller makes at [`Staged::path`].
    pub fn new(target: &Path, existing: Existing) -> Result<Staged, Error> {
        existing.check(target)?;
        let stage = || {
            let target = std::path::absolute(target)?;
            let parent = target.parent().unwrap_or(&target);
            fs::create_dir_all(parent)?;
            let scratch = scratch_in(parent)?;
            Ok(Staged { target, path: scratch.path().join("new"), scratch, is_folder: false })
        };
        stage().map_err(|cause| Error::Write { path: target.into(), cause })
    }

    /// For a folder. Only one that holds `marker` is ever replaced, so a slip with `--force` cannot delete other work.
    pub fn folder(target: &Path, existing: Existing, marker: &str) -> Result<Staged, Error> {
        if holds_work(target) && !target.join(marker).exists() {
            return Err(Error::Foreign(target.into()));
        }
        let staged = Staged { is_folder: true, ..Staged::new(target, existing)? };
        fs::create_dir(&staged.path).map_err(|cause| Error::Write { path: target.into(), cause })?;
        Ok(staged)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn commit(self) -> Result<(), Error> {
        let commit = || {
            if self.is_folder && holds_work(&self.target) {
                fs::rename(&self.target, self.scratch.path().join("old"))?;
            } else if self.is_folder && self.target.is_dir() {
                // An empty folder may be someone's working directory, so it is filled and not swapped.
                return fs::read_dir(&self.path)?.try_for_each(|entry| {
                    let entry = entry?;
                    fs::rename(entry.path(), self.target.join(entry.file_name()))
                });
            }
            fs::rename(&self.path, &self.target)
        };
        commit().map_err(|cause| Error::Write { path: self.target.clone(), cause })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_or_refused_write_keeps_the_earlier_file_and_leaves_nothing_else() {
        let dir = TempDir::new().unwrap();
        let path = dir.path().join("out.csv");
        write(&path, Existing::Refuse, b"first").unwrap();
        assert!(matches!(write(&path, Existing::Refuse, b"second"), Err(Error::Exists(_))));
        write_with(&path, Existing::Replace, |_| Err(io::Error::other("disk full"))).unwrap_err();
        assert_eq!(read(&path, 1).unwrap(), b"first");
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
    }

    #[test]
    fn json_from_a_newer_version_is_named_as_such_whatever_its_shape() {
        let dir = TempDir::new().unwrap();
        let path = dir.path().join("model.json");
        write(&path, Existing::Refuse, br#"{"format": 2}"#).unwrap();
        assert!(matches!(read_json::<Vec<u8>>(&path, "model", 1), Err(Error::Newer { found: 2, .. })));
    }
}
