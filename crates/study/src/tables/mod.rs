//! Trial tables in and out.
//!
//! A file becomes rows of text in `source`; `header` says which column is which; `rows` and `cells` turn the rows into
//! a table; `marks` adds the marks; and `tidy`, with `ids` and `visits`, checks what only the whole table can show.

mod cells;
mod column;
mod error;
mod header;
mod ids;
mod marks;
mod reading;
mod rows;
mod source;
#[cfg(test)]
mod tests;
mod tidy;
mod visits;
mod write;

pub use error::{Error, Problem};
pub use header::STANDARD;
pub use ids::{SITE_COLUMNS, exported_ids};
pub use marks::marks_file;
pub use reading::{ColumnName, Reading, RowFilter, ValueName};
pub use visits::IMPORTED;
pub use write::{Field, Sheet, Value, write_csv, write_xlsx};

use column::{FILE_NAME, FOLDER_NAME};
use ids::FileRows;
use marks::Marks;
use pareido_core::table::TrialTable;
use reading::{Content, Request};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// A table, and what its user should know about how it was read.
#[derive(Debug, Default)]
pub struct Loaded {
    pub table: TrialTable,
    pub notes: Vec<String>,
    /// The conditions that [`Reading::conditions`] left out.
    pub unread: Vec<String>,
    /// The rows that were for practice, were no trial, or did not pass the filters.
    dropped_rows: usize,
}

/// Reads CSV, TSV and xlsx files as one table.
pub fn read(paths: &[PathBuf], reading: &Reading) -> Result<Loaded, Error> {
    let paths = files_of_trials(paths);
    let mut loaded = Loaded::default();
    let reading = by_folder_if_named_alike(reading, &paths, &mut loaded.notes);
    let mut files = Vec::new();
    for path in &paths {
        let first_row = loaded.table.len();
        read_file(path, &reading, &mut loaded)?;
        files.push(FileRows { name: path.display().to_string(), rows: first_row..loaded.table.len() });
    }
    tidy::tidy(&mut loaded, &reading, &files).map_err(|problem| Error { files: paths.into(), problem })?;
    Ok(loaded)
}

/// Each file once, and none that holds another's marks.
fn files_of_trials(paths: &[PathBuf]) -> Vec<PathBuf> {
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    let mut taken: HashSet<PathBuf> = paths.iter().map(|path| real(&marks_file(path))).collect();
    paths.iter().filter(|path| taken.insert(real(path))).cloned().collect()
}

/// Where every file has one plain name, as in `s01/data.csv` and `s02/data.csv`, the folders name the people.
fn by_folder_if_named_alike(reading: &Reading, paths: &[PathBuf], notes: &mut Vec<String>) -> Reading {
    let mut reading = reading.clone();
    let [first, _, ..] = paths else { return reading };
    let stem = first.file_stem().unwrap_or_default();
    let could_be_an_id = stem.to_string_lossy().contains(|letter: char| letter.is_numeric());
    if could_be_an_id || paths.iter().any(|path| path.file_stem() != Some(stem)) {
        return reading;
    }
    for name in reading.columns.iter_mut().filter(|name| name.ours == "participant" && name.theirs == FILE_NAME) {
        name.theirs = FOLDER_NAME.into();
        notes.push(format!("Every file is called `{}`, so each one's folder names its participant.", stem.display()));
    }
    reading
}

fn read_file(path: &Path, reading: &Reading, loaded: &mut Loaded) -> Result<(), Error> {
    let marks = if reading.marks { Marks::read(path)? } else { None };
    let as_written = marks.as_ref().map(Marks::column_names).unwrap_or_default();
    let first_row = loaded.table.len();
    let dropped_before = loaded.dropped_rows;
    let request = Request { path, reading, content: Content::Trials { as_written: &as_written } };
    source::read(&request, loaded).map_err(|problem| Error { files: [path.into()].into(), problem })?;
    match marks {
        Some(marks) => marks.attach(&mut loaded.table, first_row, loaded.dropped_rows > dropped_before),
        None => Ok(()),
    }
}
