//! The one error type of this crate.

use crate::declined::Declined;

/// Why a job failed. Every message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] pareido_core::Cancelled),
    #[error(transparent)]
    OutOfRange(#[from] pareido_core::fields::OutOfRange),
    #[error(transparent)]
    InvalidTable(#[from] pareido_core::table::InvalidTable),
    #[error(transparent)]
    File(#[from] pareido_files::Error),
    #[error(transparent)]
    Store(#[from] pareido_study::store::Error),
    #[error(transparent)]
    Settings(#[from] pareido_study::settings::Error),
    #[error(transparent)]
    Table(#[from] pareido_study::tables::Error),
    #[error(transparent)]
    Cohort(#[from] pareido_analysis::cohort::Error),
    #[error(transparent)]
    Stimuli(#[from] pareido_stimuli::Error),
    /// A request that cannot be met as it stands.
    #[error("{0}")]
    Refused(String),
    /// The same, where an examiner is the one who asked.
    #[error(transparent)]
    Declined(#[from] Declined),
    /// No such participant, session, form or model.
    #[error("the study has no {0}")]
    Missing(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
