//! What the fields of many requests and results share.

use pareido_core::seed::Seed;
use serde::Serializer;
use std::path::{Path, PathBuf};

/// The seed of a request that gives none.
pub const USUAL_SEED: Seed = Seed(1);

pub fn usual_seed() -> Seed {
    USUAL_SEED
}

/// Writes a result's path even if it is not Unicode, so that finished work is not reported as a failure.
pub fn path_as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

pub fn paths_as_text<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}
