//! Why a job ended without its result.

use pareido_analysis::{calibration, cohort};
use pareido_core::Cancelled;
use pareido_core::fields::OutOfRange;
use pareido_neural::{compute, gan, weights};
use std::path::PathBuf;

/// A message names the cause and the remedy. It names fields and jobs as [`pareido_core::fields`] describes.
///
/// Whichever library it came from, a cancellation is `Cancelled` and a field out of its range is `OutOfRange`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// A request that cannot be met as it stands.
    #[error("{0}")]
    Refused(String),
    #[error("cannot use {path}: {cause}")]
    Calibration { path: PathBuf, cause: calibration::Error },
    #[error("nothing was imported: {0}")]
    NotImported(pareido_workflow::Error),
    #[error(transparent)]
    File(#[from] pareido_files::Error),
    #[error(transparent)]
    Table(#[from] pareido_study::tables::Error),
    #[error(transparent)]
    Weights(#[from] weights::Error),
    #[error(transparent)]
    Device(#[from] compute::NotBuiltIn),
    #[error(transparent)]
    Stimuli(pareido_stimuli::Error),
    #[error(transparent)]
    Gan(gan::Error),
    #[error(transparent)]
    Cohort(cohort::Error),
    #[error(transparent)]
    Study(pareido_workflow::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<pareido_stimuli::Error> for Error {
    fn from(error: pareido_stimuli::Error) -> Error {
        match error {
            pareido_stimuli::Error::Cancelled(cause) => cause.into(),
            pareido_stimuli::Error::OutOfRange(cause) => cause.into(),
            other => Error::Stimuli(other),
        }
    }
}

impl From<gan::Error> for Error {
    fn from(error: gan::Error) -> Error {
        match error {
            gan::Error::Cancelled(cause) => cause.into(),
            gan::Error::OutOfRange(cause) => cause.into(),
            gan::Error::Pictures(cause) => cause.into(),
            other => Error::Gan(other),
        }
    }
}

impl From<cohort::Error> for Error {
    fn from(error: cohort::Error) -> Error {
        match error {
            cohort::Error::Cancelled(cause) => cause.into(),
            cohort::Error::OutOfRange(cause) => cause.into(),
            other => Error::Cohort(other),
        }
    }
}

impl From<pareido_workflow::Error> for Error {
    fn from(error: pareido_workflow::Error) -> Error {
        match error {
            pareido_workflow::Error::Cancelled(cause) => cause.into(),
            pareido_workflow::Error::OutOfRange(cause) => cause.into(),
            pareido_workflow::Error::Stimuli(cause) => cause.into(),
            pareido_workflow::Error::Cohort(cause) => cause.into(),
            other => Error::Study(other),
        }
    }
}
