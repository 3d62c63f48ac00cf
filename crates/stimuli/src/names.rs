//! The names of users' files and folders.

use crate::Error;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The files directly in a folder, less hidden ones, sorted by name.
pub fn visible_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = pareido_files::visible_in(folder)?;
    paths.retain(|path| path.is_file());
    Ok(paths)
}

/// The names, with `-2`, `-3` and so on after those that repeat.
pub fn numbered(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = HashMap::new();
    let mut distinct = Vec::new();
    for name in names {
        let count = counts.entry(name.clone()).or_insert(0);
        *count += 1;
        distinct.push(if *count == 1 { name } else { format!("{name}-{count}") });
    }
    distinct
}

/// The last part of a path, even of one such as `.`.
pub fn folder_name(folder: &Path) -> String {
    let whole = if folder.file_name().is_some() { folder.into() } else { folder.canonicalize().unwrap_or_default() };
    whole.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
