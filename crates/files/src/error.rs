use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("{path} is larger than the limit of {limit_mb} MB; check that it is the right file")]
    TooLarge { path: PathBuf, limit_mb: u64 },
    #[error("{0} already exists; choose another name, or give [[force]] to replace it")]
    Exists(PathBuf),
    /// The folder lacks the file that marks it as earlier output of the same kind.
    #[error("{0} is a folder that this command did not make, so it is not replaced; choose another name")]
    Foreign(PathBuf),
    /// Replacing it would destroy a part of a study.
    #[error("{path} is not replaced, since {reason}; choose another name")]
    Protected { path: PathBuf, reason: String },
    /// The old folder was moved out of the way, and then neither the new one nor the old could be put in its place.
    #[error("cannot replace {path} ({cause}); what was there is now in {kept}")]
    SetAside { path: PathBuf, kept: PathBuf, cause: io::Error },
    #[error("{path} is not a whole {what} ({cause}); check the path, or restore the file from a copy")]
    Invalid { path: PathBuf, what: &'static str, cause: String },
    #[error("{path} has format {found}, and this version reads up to format {known}; install a newer Pareido")]
    Newer { path: PathBuf, found: u32, known: u32 },
}
