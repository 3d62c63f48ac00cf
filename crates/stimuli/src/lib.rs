//! Pictures and forms: noise, faces, blending and simulated observers.

pub mod blend;
pub mod dial;
mod error;
pub mod faces;
pub mod field;
pub mod form;
pub mod gan;
pub mod import;
pub mod noise;
pub mod noise_form;
pub mod observer;
pub mod pattern;
pub mod picture;
pub mod sheet;
pub mod two_tone;

pub use error::Error;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The files directly in a folder, less hidden ones, sorted by name.
fn visible_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(pareido_files::visible_in(folder)?.into_iter().filter(|path| path.is_file()).collect())
}

/// The names, with `-2`, `-3` and so on after those that repeat.
fn numbered(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = HashMap::new();
    let number = |name: String| match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name,
        count => format!("{name}-{count}"),
    };
    names.map(number).collect()
}

/// The last part of a path, even of one such as `.`.
fn folder_name(folder: &Path) -> String {
    let whole = if folder.file_name().is_some() { folder.into() } else { folder.canonicalize().unwrap_or_default() };
    whole.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Property tests that run the same cases every time.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
