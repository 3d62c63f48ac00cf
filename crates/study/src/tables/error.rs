//! What can be wrong with a table. Each message names the remedy.

use pareido_core::table::{Fault, InvalidTable};
use std::fmt;
use std::path::{Path, PathBuf};

/// A problem, and the files that have it.
#[derive(Debug)]
pub struct Error {
    pub files: Box<[PathBuf]>,
    pub problem: Problem,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names_its_files = matches!(self.problem, Problem::Copy { .. } | Problem::TwoFiles { .. });
        if names_its_files {
            return write!(out, "{}", self.problem);
        }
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
    #[error("{0}; choose one with [[sheet]]")]
    Sheet(String),
    #[error("it is past the limit of {0}; check that it is the right file, or split it")]
    Limit(String),
    #[error("it holds no trials; a table has a row of column names and then one row per answer")]
    Empty,
    #[error("no row has the values that [[filters]] asks for; check their spelling")]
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
    #[error("mark {number} ({trial}) {complaint}")]
    Mark { number: usize, trial: String, complaint: &'static str },
    /// It breaks a rule that every trial table keeps.
    #[error("{0}")]
    Rule(Fault),
    #[error("a participant's id has no visible character; every answer needs its participant's id")]
    InvisibleId,
    #[error(
        "`{first}` and `{second}` could be one person or two; if one, give \
         [[values]] 'participant:{second}={first}', and if two, give [[distinct_ids]]"
    )]
    Twins { first: String, second: String },
    #[error(
        "`{participant}` is at {column} `{}` and at {column} `{}`; if each site has its own ids, give \
         [[columns: participant={column}+participant]], and if it is one person, give [[columns: {column}=]]",
        sites[0], sites[1]
    )]
    TwoSites { participant: String, column: &'static str, sites: [String; 2] },
    #[error(
        "{} and {} hold the same answers of `{participant}`; if one is a copy, remove it, and if they are two people, \
         give [[columns: participant=@file+participant]]", files[0], files[1]
    )]
    Copy { participant: String, files: [String; 2] },
    #[error(
        "`{participant}` has answers for the same session in {} and in {}; if these are two people, give \
         [[columns: participant=@file+participant]], and if they are two visits, give [[columns: session=@file]]. \
         Where the folders tell them apart, write @folder for @file", files[0], files[1]
    )]
    TwoFiles { participant: String, files: [String; 2] },
    #[error(
        "`{0}` comes from two studies, and so may be two people; to keep them apart, give \
         [[columns: participant=@file+participant]], or @folder+participant"
    )]
    TwoStudies(String),
    #[error("a visit of `{0}` is there twice under different names; use only the latest export of each study")]
    VisitTwice(String),
    #[error(
        "the order of the visits of `{participant}` depends on whether the day or the month comes first in dates such \
         as `{date}`; give [[date_order: dmy]] or mdy"
    )]
    DateOrder { participant: String, date: String },
}

impl Problem {
    pub(super) fn in_file(self, path: &Path) -> Error {
        Error { files: [path.into()].into(), problem: self }
    }
}

/// The row is left out, since it counts the table's rows and not the lines of a file.
impl From<InvalidTable> for Problem {
    fn from(invalid: InvalidTable) -> Problem {
        match invalid.fault {
            Fault::NoParticipant => Problem::InvisibleId,
            Fault::TwoGroups { participant, earlier, later } => Problem::Rule(Fault::TwoGroups {
                participant: shown(&participant),
                earlier: shown(&earlier),
                later: shown(&later),
            }),
            fault => Problem::Rule(fault),
        }
    }
}

/// Users' text, made short and printable.
pub(super) fn shown(text: &str) -> String {
    const MAX_LETTERS: usize = 60;
    let printable = |letter: char| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter };
    let mut shown: String = text.chars().take(MAX_LETTERS).map(printable).collect();
    if text.chars().nth(MAX_LETTERS).is_some() {
        shown.push('…');
    }
    shown
}

/// The first few names that are not empty, with commas between them.
pub(super) fn listed(names: impl Iterator<Item = String>) -> String {
    const MAX_NAMES: usize = 30;
    let mut names: Vec<_> = names.filter(|name| !name.is_empty()).take(MAX_NAMES + 1).collect();
    if names.len() > MAX_NAMES {
        names[MAX_NAMES] = "…".into();
    }
    names.join(", ")
}
