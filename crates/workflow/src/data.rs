//! Loads `DATA`: a study folder, or one or more trial tables.

use crate::locks::Moment;
use crate::study::names_in;
use crate::{Error, Result, Study};
use pareido_core::table::{TrialTable, column_key};
use pareido_core::visit::column;
use pareido_study::tables::{self, Loaded, Reading, RowFilter, STANDARD, Sheet, Value};
use std::path::{Path, PathBuf};

/// The trials to analyse. They are all real or all simulated.
pub struct Data {
    pub table: TrialTable,
    /// Where the trials came from a study, which also has their pictures.
    pub study: Option<Study>,
    read_at: Option<Moment>,
    /// What the user should know about how the tables were read.
    pub notes: Vec<String>,
    /// The conditions that [`Reading::conditions`] left out.
    pub unread: Vec<String>,
}

impl Data {
    /// Writes what was worked out from the trials, unless someone in their study has been erased or corrected since.
    pub fn write<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.study.as_ref().zip(self.read_at) {
            Some((study, read_at)) => study.write_as_of(read_at, write),
            None => write(),
        }
    }
}

pub fn load(paths: &[PathBuf], reading: &Reading) -> Result<Data> {
    match paths.iter().find(|path| Study::is_at(path)) {
        Some(folder) if paths.len() == 1 => load_study(folder, reading),
        Some(folder) => Err(Error::Refused(format!(
            "{} is a study, and a study is used alone; add the other trials to it with `pareido import`",
            folder.display()
        ))),
        None => {
            let Loaded { table, notes, unread, .. } = load_tables(paths, reading)?;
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
        files.extend(if path.is_dir() { tables_in(path)? } else { vec![path.clone()] });
    }
    Ok(files)
}

/// Fails if `output` is one of the tables that are to be read, which may be the only copy of someone's answers.
pub fn check_is_no_input(output: &Path, paths: &[PathBuf]) -> Result<()> {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    let tables: Vec<PathBuf> = paths.iter().filter(|path| !Study::is_at(path)).cloned().collect();
    let mut inputs = table_files(&tables)?.into_iter().flat_map(|file| [tables::marks_file(&file), file]);
    if inputs.any(|file| file.canonicalize().is_ok_and(|file| file == real)) {
        let output = output.display();
        return Err(Error::Refused(format!("{output} is read as trials, so it is not replaced; choose another name")));
    }
    Ok(())
}

fn tables_in(folder: &Path) -> Result<Vec<PathBuf>> {
    // Excel keeps a lock file called ~$NAME beside each open workbook.
    let is_table = |name: &String| {
        !name.starts_with("~$") && [".csv", ".tsv", ".xlsx"].iter().any(|kind| name.to_lowercase().ends_with(kind))
    };
    let files: Vec<_> = names_in(folder)?.into_iter().filter(is_table).map(|name| folder.join(name)).collect();
    if files.is_empty() {
        crate::opening::check_holds_no_study(folder)?;
        let folder = folder.display();
        return Err(Error::Refused(format!("{folder} is not a study and holds no table; check the path")));
    }
    Ok(files)
}

fn load_study(folder: &Path, reading: &Reading) -> Result<Data> {
    let refused = |complaint: &str| Error::Refused(format!("the study {} {complaint}", folder.display()));
    if !reading.columns.is_empty() || !reading.values.is_empty() || reading.sheet.is_some() {
        return Err(refused("is not a table; leave out --column, --value and --sheet"));
    }
    let study = Study::open(folder)?;
    let read_at = study.moment()?;
    let table = study.filtered_table(&reading.filters)?;
    Ok(Data { table, study: Some(study), read_at: Some(read_at), notes: Vec::new(), unread: Vec::new() })
}

impl Study {
    /// The rows that match one filter of each column that is named. It is an error if there is none.
    pub fn filtered_table(&self, filters: &[RowFilter]) -> Result<TrialTable> {
        let refused = |complaint: &str| Error::Refused(format!("the study {} {complaint}", self.folder.display()));
        let table = self.trial_table()?;
        if table.is_empty() {
            return Err(refused("has no answers yet; give a test with `pareido serve`, or use `import` or `simulate`"));
        } else if filters.is_empty() {
            return Ok(table);
        }
        // The columns are those of an export, so that a filter does to a study what it does to its export.
        let sheet = Sheet::trials(&table);
        let mut rows: Vec<usize> = (0..table.len()).collect();
        for filter in filters {
            let unknown = || refused(&format!("has no column `{}`; check the spelling after --where", filter.column));
            let field = sheet.fields.iter().find(|field| column_key(&field.name) == filter.column);
            let name = filter.column.as_str();
            let is_blank = || STANDARD.contains(&name) || column::ALL.contains(&name) || table.labels(name).is_some();
            if field.is_none() && !is_blank() {
                return Err(unknown());
            }
            let accepts = |cell: &str| filters.iter().any(|one| one.column == filter.column && one.accepts(cell));
            rows.retain(|&row| match field.map_or(Value::Missing, |field| (field.cell)(row)) {
                Value::Missing => accepts(""),
                Value::Text(text) => accepts(text),
                Value::Number(number) => accepts(&number.to_string()),
            });
        }
        if rows.is_empty() {
            return Err(refused("has no answer with the values that --where asks for; check their spelling"));
        }
        Ok(table.select(rows))
    }
}
