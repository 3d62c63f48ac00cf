//! `study.db`: participants, sessions and answers in SQLite.
//!
//! All access is through [`Store::read`] and [`Store::write`], which hand out a [`Db`] inside a transaction. The other
//! modules here add its queries.

mod answers;
mod connection;
mod import;
mod open;
mod participants;
mod sessions;
mod stimuli;
#[cfg(test)]
mod tests;
mod trials;
mod upgrade;
mod upkeep;
mod visits;
mod watch;

pub use answers::{Answer, Circumstances, Display};
pub use connection::{Db, Store};
pub use import::Imported;
pub use participants::{Participant, Population};
pub use sessions::{Plan, Session, Shortening, Source, State};
pub use stimuli::Stimulus;
pub use trials::{Contents, Extras};
pub use upkeep::Chore;
pub use visits::{FormLengths, VisitRecord};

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
    Mixed { holds: &'static str, offered: &'static str },
    #[error("{0} cannot be written, so the study can only be read; to change it, make a copy with `pareido backup`")]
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
         give --column participant=@file+participant; if it is another visit, give it a session of its own, as with \
         --column session=@file; and if it corrects the earlier one, void that visit in the pages first"
    )]
    OtherAnswers { id: String, label: String },
    #[error(
        "`{id}` could be the study's participant `{stored}` or someone else; if they are one, give \
         --value 'participant:{id}={stored}', and if they are two, give --distinct-ids"
    )]
    LookAlike { id: String, stored: String },
    #[error(
        "`{id}` has the very answers and response times of the study's participant `{stored}`. People who are already \
         in the study keep their ids, so leave their rows out; if these are two people, give --distinct-ids"
    )]
    AnothersAnswers { id: String, stored: String },
    #[error("the study has two participants whose ids both read as `{0}`; correct one of them under Record first")]
    StoredTwins(String),
    #[error(
        "the study has `{id}` at {column} `{}`, and the table at {column} `{}`; if each site has its own ids, import \
         this site's rows with --column participant={column}+participant, and if it is one person, give --column {column}=", sites[0], sites[1]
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

/// A column of JSON, with NULL for the default.
fn json_at<T: serde::de::DeserializeOwned + Default>(row: &rusqlite::Row, column: usize) -> Result<T> {
    Ok(text_at(row, column)?.map(serde_json::from_str).transpose()?.unwrap_or_default())
}

/// A column that holds the serde name of an enum's variant.
fn variant_at<T: serde::de::DeserializeOwned>(row: &rusqlite::Row, column: usize) -> Result<T> {
    Ok(T::deserialize(serde::de::value::StrDeserializer::<serde_json::Error>::new(
        text_at(row, column)?.unwrap_or(""),
    ))?)
}

fn text_at<'a>(row: &'a rusqlite::Row, column: usize) -> Result<Option<&'a str>> {
    row.get_ref(column)?.as_str_or_null().map_err(|error| Error::Damaged(error.to_string()))
}
