//! Loads the trials to analyse, from a study folder or from one or more trial tables.

use crate::locks::Moment;
use crate::study::names_in;
use crate::{Error, Result, Study};
use pareido_core::table::{TrialTable, column_key};
use pareido_core::visit::column;
use pareido_study::tables::{self, Loaded, Reading, RowFilter, STANDARD, Sheet, SheetColumn, Value};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// The trials to analyse. They are all real or all simulated.
pub struct Data {
    pub table: TrialTable,
    /// Where the trials came from a study, which also has their pictures.
    pub study: Option<Study>,
    /// When that study was read.
    read_at: Option<Moment>,
    /// What the user should know about how the tables were read.
    pub notes: Vec<String>,
    /// The conditions that [`Reading::conditions`] left out.
    pub unread: Vec<String>,
}

impl Data {
    /// Writes what was worked out from the trials, unless someone in their study has been erased or corrected since.
    pub fn write_if_still_current<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.study.as_ref().zip(self.read_at) {
            Some((study, read_at)) => study.write_as_of(read_at, write),
            None => write(),
        }
    }
}

/// `paths` are one study, or any number of tables and folders of tables.
pub fn load(paths: &[PathBuf], reading: &Reading) -> Result<Data> {
    match paths.iter().find(|path| Study::is_at(path)) {
        Some(folder) if paths.len() == 1 => load_study(folder, reading),
        Some(folder) => Err(Error::Refused(format!(
            "{} is a study, and a study is used alone; add the other trials to it with [[job: import]]",
            folder.display()
        ))),
        None => {
            let Loaded { table, notes, unread } = load_tables(paths, reading)?;
            Ok(Data { table, study: None, read_at: None, notes, unread })
        }
    }
}

/// Reads files as one table. A folder stands for the tables in it, as tools that save a file per person leave them.
pub fn load_tables(paths: &[PathBuf], reading: &Reading) -> Result<Loaded> {
    Ok(tables::read(&table_files(paths)?, reading)?)
}

fn table_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(tables_in(path)?);
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
}

/// Fails if `output` is one of the tables that are to be read, which may be the only copy of someone's answers.
pub fn check_is_no_input(output: &Path, paths: &[PathBuf]) -> Result<()> {
    let Ok(real_output) = output.canonicalize() else { return Ok(()) };
    let is_output = |file: &Path| file.canonicalize().is_ok_and(|file| file == real_output);
    let table_paths: Vec<PathBuf> = paths.iter().filter(|path| !Study::is_at(path)).cloned().collect();
    for file in table_files(&table_paths)? {
        if is_output(&file) || is_output(&tables::marks_file(&file)) {
            let output = output.display();
            return Err(Error::Refused(format!(
                "{output} is read as trials, so it is not replaced; choose another name"
            )));
        }
    }
    Ok(())
}

fn is_table_name(name: &str) -> bool {
    // Excel keeps a lock file called ~$NAME beside each open workbook.
    let is_lock_file = name.starts_with("~$");
    !is_lock_file && [".csv", ".tsv", ".xlsx"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

fn tables_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let names = names_in(folder)?;
    let files: Vec<_> = names.iter().filter(|name| is_table_name(name)).map(|name| folder.join(name)).collect();
    if files.is_empty() {
        crate::opening::check_holds_no_study(folder)?;
        let folder = folder.display();
        return Err(Error::Refused(format!("{folder} is not a study and holds no table; check the path")));
    }
    Ok(files)
}

fn load_study(folder: &Path, reading: &Reading) -> Result<Data> {
    if !reading.columns.is_empty() || !reading.values.is_empty() || reading.sheet.is_some() {
        return Err(refusal(folder, "is not a table; leave out [[columns]], [[values]] and [[sheet]]"));
    }
    let study = Study::open(folder)?;
    let read_at = study.moment()?;
    let table = study.filtered_table(&reading.filters)?;
    Ok(Data { table, study: Some(study), read_at: Some(read_at), notes: Vec::new(), unread: Vec::new() })
}

fn refusal(study: &Path, complaint: &str) -> Error {
    Error::Refused(format!("the study {} {complaint}", study.display()))
}

impl Study {
    /// The rows that match one filter of each column that is named. It is an error if there is none.
    pub fn filtered_table(&self, filters: &[RowFilter]) -> Result<TrialTable> {
        let table = self.trial_table()?;
        if table.is_empty() {
            let complaint =
                "has no answers yet; give a test with [[job: serve]], or use [[job: import]] or [[job: simulate]]";
            return Err(refusal(&self.folder, complaint));
        }
        if filters.is_empty() {
            return Ok(table);
        }

        // The columns are those of an export, so that a filter does to a study what it does to its export.
        let sheet = Sheet::trials(&table);
        let mut rows: Vec<usize> = (0..table.len()).collect();
        for RowFilter { column, .. } in filters {
            let field = sheet.fields.iter().find(|field| column_key(&field.name) == *column);
            if field.is_none() && !may_be_blank(&table, column) {
                let complaint = format!("has no column `{column}`; check the spelling after [[filters]]");
                return Err(refusal(&self.folder, &complaint));
            }
            let alternatives: Vec<&RowFilter> = filters.iter().filter(|filter| filter.column == *column).collect();
            rows.retain(|&row| {
                let cell = cell_text(field, row);
                alternatives.iter().any(|filter| filter.accepts(&cell))
            });
        }
        if rows.is_empty() {
            let complaint = "has no answer with the values that [[filters]] asks for; check their spelling";
            return Err(refusal(&self.folder, complaint));
        }
        Ok(table.select(rows))
    }
}

/// Whether a column that an export lacks is a real one that no row fills, and not a misspelling.
fn may_be_blank(table: &TrialTable, name: &str) -> bool {
    STANDARD.contains(&name) || column::ALL.contains(&name) || table.labels(name).is_some()
}

/// A cell as an export would write it. It is empty if there is no such field.
fn cell_text<'a>(field: Option<&SheetColumn<'a>>, row: usize) -> Cow<'a, str> {
    match field.map(|field| (field.cell)(row)) {
        None | Some(Value::Missing) => "".into(),
        Some(Value::Text(text)) => text.into(),
        Some(Value::Number(number)) => number.to_string().into(),
    }
}
