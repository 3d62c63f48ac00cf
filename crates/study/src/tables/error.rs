//! What can be wrong with a table. Each message names the remedy.

use std::fmt;
use std::path::PathBuf;

#[derive(Debug)]
pub struct Error {
    pub files: Vec<PathBuf>,
    pub problem: Problem,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let files = listed(self.files.iter().map(|file| file.display().to_string()));
        write!(out, "{files}: {}", self.problem)
    }
}

impl std::error::Error for Error {}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("cannot read it: {0}")]
    Io(#[from] std::io::Error),
    #[error("this is not a table of text; give a CSV, TSV or xlsx file (save an xls or ods file as xlsx)")]
    NotText,
    #[error("row {0} is not in the encoding of the rows above it; save the file again as UTF-8")]
    Encoding(u64),
    #[error("this is not a whole xlsx workbook ({0}); save it again, or as CSV")]
    Workbook(#[from] calamine::XlsxError),
    #[error("{0}; choose one with --sheet")]
    Sheet(String),
    #[error("it is past the limit of {0}; check that it is the right file, or split it")]
    Limit(String),
    #[error("it holds no trials; a table has a row of column names and then one row per answer")]
    Empty,
    #[error("no row has the values that --where asks for; check their spelling")]
    NoMatch,
    #[error("there is no column `{name}`; {remedy}. The columns are: {found}")]
    NoColumn { name: String, remedy: String, found: String },
    #[error(
        "row {row} has {found} cells and the header has {expected}; \
         look for a stray separator or quotation mark, or a file that was cut short"
    )]
    Width { row: u64, found: usize, expected: usize },
    #[error("row {0} opens a quotation mark that is never closed; remove or close it")]
    OpenQuote(u64),
    #[error("row {row}, column `{column}`: `{value}` {complaint}")]
    Cell { row: u64, column: String, value: String, complaint: String },
    #[error("`{participant}` is in group `{first}` and in group `{second}`; give each person one group and one id")]
    TwoGroups { participant: String, first: String, second: String },
}

/// Users' text, made short and printable.
pub(super) fn shown(text: &str) -> String {
    const MAX_LETTERS: usize = 60;
    let letters = text.chars().take(MAX_LETTERS).map(|letter| if letter.is_control() { '\u{fffd}' } else { letter });
    letters.chain(text.chars().nth(MAX_LETTERS).map(|_| '…')).collect()
}

pub(super) fn listed(names: impl Iterator<Item = String>) -> String {
    const MAX_NAMES: usize = 30;
    let mut names: Vec<_> = names.filter(|name| !name.is_empty()).take(MAX_NAMES + 1).collect();
    if let Some(last) = names.get_mut(MAX_NAMES) {
        *last = "…".into();
    }
    names.join(", ")
}
