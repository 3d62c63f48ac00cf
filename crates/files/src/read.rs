//! Bounded reads, folder listings and versioned JSON.

use crate::Error;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The largest manifest, model or other JSON file that is read.
const MAX_JSON_MB: u64 = 256;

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

#[cfg(test)]
mod tests {
    use super::*;
    use tempfile::TempDir;

    #[test]
    fn json_from_a_newer_version_is_named_as_such_whatever_its_shape() {
        let dir = TempDir::new().unwrap();
        let path = dir.path().join("model.json");
        fs::write(&path, r#"{"format": 2}"#).unwrap();
        assert!(matches!(read_json::<Vec<u8>>(&path, "model", 1), Err(Error::Newer { found: 2, .. })));
    }
}
