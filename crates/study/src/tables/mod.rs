//! Trial tables in and out.
//!
//! A file becomes rows of text in `source`; `header` says which column is which; `rows` and `cells` turn the rows into
//! a table; and `tidy` checks what only the whole table can show.

mod cells;
mod error;
mod header;
mod reading;
mod rows;
mod source;
#[cfg(test)]
mod tests;
mod tidy;
mod write;

pub use error::{Error, Problem};
pub use reading::{ColumnName, Reading, RowFilter, ValueName};
pub use write::{Field, Sheet, Value, write_csv, write_xlsx};

use pareido_core::table::TrialTable;
use std::collections::HashSet;
use std::path::PathBuf;

/// A table, and what its user should know about how it was read.
#[derive(Debug, Default)]
pub struct Loaded {
    pub table: TrialTable,
    pub notes: Vec<String>,
    /// The conditions that [`Reading::conditions`] left out.
    pub unread: Vec<String>,
}

/// Reads CSV, TSV and xlsx files as one table.
pub fn read(paths: &[PathBuf], reading: &Reading) -> Result<Loaded, Error> {
    let mut loaded = Loaded::default();
    let mut seen = HashSet::new();
    for path in paths.iter().filter(|&path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))) {
        source::read(path, reading, &mut loaded).map_err(|problem| Error { files: vec![path.clone()], problem })?;
    }
    tidy::tidy(&mut loaded, reading).map_err(|problem| Error { files: paths.to_vec(), problem })?;
    Ok(loaded)
}
