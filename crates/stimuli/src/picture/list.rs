//! Finds and names the pictures in a folder.

use super::decode::FORMATS;
use crate::Error;
use image::ImageFormat;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Enough of a file's start to tell its format.
const SIGNATURE_BYTES: usize = 16;

/// The pictures directly in a folder, sorted by name. Hidden files and other kinds of file are passed over.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if folder.is_file() {
        return Err(Error::unusable(folder, "is a file; give the folder that holds the pictures"));
    }
    let mut paths = crate::names::visible_files(folder)?;
    paths.retain(|path| is_picture(path));
    if paths.is_empty() {
        return Err(Error::unusable(
            folder,
            format!("holds no pictures; give a folder that has {FORMATS} files directly in it"),
        ));
    }
    Ok(paths)
}

/// The paths, with each folder replaced by the pictures in it.
pub fn picture_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.append(&mut list(path)?);
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
}

/// A file named as a picture counts whatever it holds, so that a damaged one is reported and not silently left out.
pub fn is_picture(path: &Path) -> bool {
    let format = ImageFormat::from_path(path).ok().or_else(|| format_by_content(path));
    format.is_some_and(|format| format.reading_enabled())
}

fn format_by_content(path: &Path) -> Option<ImageFormat> {
    let mut signature = [0; SIGNATURE_BYTES];
    File::open(path).ok()?.read_exact(&mut signature).ok()?;
    image::guess_format(&signature).ok()
}

/// A file's name without its extension.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Each file's stem, numbered where an earlier file has the same one.
pub(crate) fn distinct_stems(paths: &[PathBuf]) -> Vec<String> {
    crate::names::numbered(paths.iter().map(|path| stem(path)))
}
