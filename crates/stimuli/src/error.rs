use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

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
    /// A file or folder that cannot be used. `problem` finishes the sentence and names the remedy.
    #[error("{path} {problem}")]
    Unusable { path: PathBuf, problem: String },
    #[error("{0}")]
    Setting(String),
}

impl Error {
    pub fn unusable(path: &Path, problem: impl Into<String>) -> Error {
        Error::Unusable { path: path.into(), problem: problem.into() }
    }

    /// Refuses a quantity that follows from several fields, or from the inputs. `name` begins the message.
    pub fn check_derived<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<(), Error> {
        if range.contains(&value) {
            return Ok(());
        }
        Err(Error::Setting(format!("{name} must be from {} to {}, not {value}", range.start(), range.end())))
    }
}
