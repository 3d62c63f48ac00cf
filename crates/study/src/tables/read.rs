//! Reads files as one table.

use super::column_names::{FILE_NAME, FOLDER_NAME};
use super::draft::{FileRows, TableDraft};
use super::error::Error;
use super::marks::{WrittenMarks, marks_file};
use super::reading::{Content, FileToRead, Reading};
use super::{source, tidy};
use pareido_core::table::TrialTable;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// A table, and what its user should know about how it was read.
#[derive(Debug, Default)]
pub struct Loaded {
    pub table: TrialTable,
    /// They may name fields, as [`pareido_core::fields`] describes.
    pub notes: Vec<String>,
    /// The conditions that [`Reading::conditions`] left out.
    pub unread: Vec<String>,
}

/// Reads CSV, TSV and xlsx files as one table.
pub fn read(paths: &[PathBuf], reading: &Reading) -> Result<Loaded, Error> {
    let paths = files_of_trials(paths);
    let mut draft = TableDraft::default();
    let mut reading = reading.clone();
    name_people_by_folder_if_needed(&mut reading, &paths, &mut draft.notes);
    for path in &paths {
        read_file(path, &reading, &mut draft)?;
    }

    let TableDraft { columns, mut notes, unread, files, .. } = draft;
    match tidy::into_table(columns, &files, &reading, &mut notes) {
        Ok(table) => Ok(Loaded { table, notes, unread }),
        Err(problem) => Err(Error { files: paths.into(), problem }),
    }
}

/// Each file once, and none that holds another's marks.
fn files_of_trials(paths: &[PathBuf]) -> Vec<PathBuf> {
    let real_path = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let mut taken: HashSet<PathBuf> = paths.iter().map(|path| real_path(&marks_file(path))).collect();
    let mut files = Vec::new();
    for path in paths {
        if taken.insert(real_path(path)) {
            files.push(path.clone());
        }
    }
    files
}

/// Where every file has one plain name, as in `s01/data.csv` and `s02/data.csv`, the folders name the people.
fn name_people_by_folder_if_needed(reading: &mut Reading, paths: &[PathBuf], notes: &mut Vec<String>) {
    if paths.len() < 2 {
        return;
    }
    let stem = paths[0].file_stem().unwrap_or_default();
    let could_be_an_id = stem.to_string_lossy().contains(char::is_numeric);
    if could_be_an_id || paths.iter().any(|path| path.file_stem() != Some(stem)) {
        return;
    }
    for name in reading.columns.iter_mut().filter(|name| name.ours == "participant" && name.theirs == FILE_NAME) {
        name.theirs = FOLDER_NAME.into();
        notes.push(format!("Every file is called `{}`, so each one's folder names its participant.", stem.display()));
    }
}

/// Adds a file's trials to the draft, with their marks if those are asked for.
fn read_file(path: &Path, reading: &Reading, draft: &mut TableDraft) -> Result<(), Error> {
    let marks = if reading.marks { WrittenMarks::read(path)? } else { None };
    let as_written = marks.as_ref().map(WrittenMarks::column_names).unwrap_or_default();
    let first_row = draft.columns.len();
    let dropped_before = draft.dropped_rows;

    let file = FileToRead { path, reading, content: Content::Trials { as_written: &as_written } };
    source::read(&file, draft).map_err(|problem| problem.in_file(path))?;
    if let Some(marks) = marks {
        let rows_were_dropped = draft.dropped_rows > dropped_before;
        marks.attach(&mut draft.columns, first_row, rows_were_dropped)?;
    }
    draft.files.push(FileRows { name: path.display().to_string(), rows: first_row..draft.columns.len() });
    Ok(())
}
