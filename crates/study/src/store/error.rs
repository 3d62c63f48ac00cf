//! Why the store could not be opened, read or changed.

use super::population::Population;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open {path} ({cause}); check the folder's permissions, or restore the study from a backup")]
    Open { path: PathBuf, cause: String },
    #[error("{0} was written by a newer version; install a newer Pareido")]
    Newer(PathBuf),
    #[error("study.db: {0}")]
    Sql(rusqlite::Error),
    #[error("study.db holds a damaged record ({0}); restore the study from a backup")]
    Damaged(String),
    #[error("nothing was saved to study.db ({0}); check that its disk has room and can be written to")]
    NotSaved(String),
    #[error("this study holds {holds} people, and {offered} people are never mixed with them; use another study")]
    Mixed { holds: Population, offered: Population },
    #[error("{0} cannot be written, so the study can only be read; to change it, make a copy with [[job: backup]]")]
    ReadOnly(PathBuf),
    #[error(
        "{0} was moved, deleted or replaced while it was served, so nothing more is saved; \
         stop Pareido, and start it again on the study that you mean to keep"
    )]
    Swapped(PathBuf),
    #[error(
        "participant {id} is in both group {} and group {}; correct the table, or their Record in the pages",
        groups[0], groups[1]
    )]
    TwoGroups { id: String, groups: [String; 2] },
    #[error(
        "the study already holds other answers for session {label:?} of participant {id}. If this is another person, \
         give [[columns: participant=@file+participant]]; if it is another visit, give it a session of its own, \
         as with [[columns: session=@file]]; and if it corrects the earlier one, void that visit in the pages first"
    )]
    OtherAnswers { id: String, label: String },
    #[error(
        "`{id}` could be the study's participant `{stored}` or someone else; if they are one, give \
         [[values: 'participant:{id}={stored}']], and if they are two, give [[distinct_ids]]"
    )]
    LookAlike { id: String, stored: String },
    #[error(
        "`{id}` has the very answers and response times of the study's participant `{stored}`. People who are already \
         in the study keep their ids, so leave their rows out; if these are two people, give [[distinct_ids]]"
    )]
    AnothersAnswers { id: String, stored: String },
    #[error("the study has two participants whose ids both read as `{0}`; correct one of them under Record first")]
    StoredTwins(String),
    #[error(
        "the study has `{id}` at {column} `{}`, and the table at {column} `{}`; if each site has its own ids, import \
         this site's rows with [[columns: participant={column}+participant]], and if it is one person, give \
         [[columns: {column}=]]",
        sites[0], sites[1]
    )]
    TwoSites { id: String, column: &'static str, sites: [String; 2] },
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        use rusqlite::ErrorCode::{DatabaseCorrupt, DiskFull, ReadOnly, SystemIoFailure};
        match error.sqlite_error_code() {
            Some(DiskFull | SystemIoFailure | ReadOnly) => Error::NotSaved(error.to_string()),
            Some(DatabaseCorrupt) => Error::Damaged(error.to_string()),
            _ => Error::Sql(error),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Error {
        Error::Damaged(error.to_string())
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
