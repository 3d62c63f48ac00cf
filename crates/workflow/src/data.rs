//! Loads `DATA`: a study folder, or one or more trial tables.

use crate::export::MARKS_SUFFIX;
use crate::study::names_in;
use crate::{Error, Result, Study};
use pareido_core::table::TrialTable;
use pareido_study::tables::{self, Loaded, Reading};
use std::path::{Path, PathBuf};

/// The trials to analyse. They are all real or all simulated.
pub struct Data {
    pub table: TrialTable,
    /// Where the trials came from a study, which also has their pictures.
    pub study: Option<Study>,
    /// What the user should know about how the tables were read.
    pub notes: Vec<String>,
    /// The conditions that [`Reading::conditions`] left out.
    pub unread: Vec<String>,
}

pub fn load(paths: &[PathBuf], reading: &Reading) -> Result<Data> {
    match paths.iter().find(|path| Study::is_at(path)) {
        Some(folder) if paths.len() == 1 => load_study(folder, reading),
        Some(folder) => Err(Error::Refused(format!(
            "{} is a study, and a study is used alone; add the other trials to it with `pareido import`",
            folder.display()
        ))),
        None => {
            let Loaded { table, notes, unread } = load_tables(paths, reading)?;
            Ok(Data { table, study: None, notes, unread })
        }
    }
}

/// Reads files as one table. A folder stands for the tables in it, as tools that save a file per person leave them.
pub fn load_tables(paths: &[PathBuf], reading: &Reading) -> Result<Loaded> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(if path.is_dir() { tables_in(path)? } else { vec![path.clone()] });
    }
    Ok(tables::read(&files, reading)?)
}

fn tables_in(folder: &Path) -> Result<Vec<PathBuf>> {
    // Excel keeps a lock file called ~$NAME beside each open workbook, and an export keeps its marks beside it.
    let is_table = |name: &String| {
        !name.starts_with("~$")
            && !name.strip_suffix(MARKS_SUFFIX).is_some_and(|export| folder.join(format!("{export}.csv")).exists())
            && [".csv", ".tsv", ".xlsx"].iter().any(|kind| name.to_lowercase().ends_with(kind))
    };
    let files: Vec<_> = names_in(folder)?.into_iter().filter(is_table).map(|name| folder.join(name)).collect();
    if files.is_empty() {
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
    let mut table = study.trial_table()?;
    if table.is_empty() {
        return Err(refused("has no answers yet; give a test with `pareido serve`, or use `import` or `simulate`"));
    }
    for filter in &reading.filters {
        let unknown = || refused(&format!("has no column `{}`; check the spelling after --where", filter.column));
        let column = table.labels(&filter.column).ok_or_else(unknown)?;
        let alike = || reading.filters.iter().filter(|other| other.column == filter.column);
        table = table.select((0..table.len()).filter(|&row| alike().any(|other| other.accepts(column.get(row)))));
        if table.is_empty() {
            return Err(refused("has no answer with the values that --where asks for; check their spelling"));
        }
    }
    Ok(Data { table, study: Some(study), notes: Vec::new(), unread: Vec::new() })
}
