//! A table while its files are being read.

use pareido_core::table::Columns;
use std::ops::Range;

#[derive(Default)]
pub struct TableDraft {
    pub columns: Columns,
    /// What the user should know about how the files were read.
    pub notes: Vec<String>,
    /// The conditions that were not asked for.
    pub unread: Vec<String>,
    /// How many rows were for practice, were no trial, or did not pass the filters.
    pub dropped_rows: usize,
    /// The files that have been read to their end.
    pub files: Vec<FileRows>,
}

/// The rows that one file gave.
pub struct FileRows {
    pub name: String,
    pub rows: Range<usize>,
}
