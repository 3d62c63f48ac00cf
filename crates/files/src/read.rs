//! Bounded reads, folder listings and versioned JSON.

use crate::error::Error;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The largest manifest, model or other JSON file that is read.
const MAX_JSON_MB: u64 = 256;
const BYTES_PER_MB: u64 = 1 << 20;

/// A file's bytes, unless there are more than `limit_mb` megabytes of them.
pub fn read(path: &Path, limit_mb: u64) -> Result<Vec<u8>, Error> {
    let failed = |cause| Error::Read { path: path.into(), cause };
    let too_large = || Error::TooLarge { path: path.into(), limit_mb };
    let limit = limit_mb * BYTES_PER_MB;

    let file = File::open(path).map_err(failed)?;
    if file.metadata().map_err(failed)?.len() > limit {
        return Err(too_large());
    }

    // A pipe or a device has no length, so the read is bounded as well.
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

/// What is directly in a folder, sorted by name. Hidden files are left out, and with them unfinished output.
pub fn visible_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let failed = |cause| Error::Read { path: folder.into(), cause };
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        if !is_hidden {
            paths.push(entry.path());
        }
    }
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

    // Some editors put a byte order mark first.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);

    // The format is read alone first, since a newer file may have a shape that this version cannot parse.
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
