use crate::weights;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] pareido_core::Cancelled),
    #[error(transparent)]
    OutOfRange(#[from] pareido_core::fields::OutOfRange),
    #[error(transparent)]
    File(#[from] pareido_files::Error),
    #[error(transparent)]
    Pictures(#[from] pareido_stimuli::Error),
    #[error(transparent)]
    Device(#[from] crate::compute::NotBuiltIn),
    #[error(transparent)]
    Weights(#[from] weights::Error),
    #[error(
        "{folder} diverged at step {step}: its losses are no longer finite or small. Try another [[seed]] or a \
         smaller [[lambda]]"
    )]
    Diverged { folder: PathBuf, step: usize },
}

impl Error {
    /// `problem` finishes the sentence and names the remedy.
    pub(super) fn unusable(path: &Path, problem: impl Into<String>) -> Error {
        pareido_stimuli::Error::unusable(path, problem).into()
    }
}
