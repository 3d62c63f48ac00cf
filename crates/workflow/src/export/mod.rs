//! A study's answers for other tools: tidy CSV, xlsx, BIDS and REDCap.
//!
//! Simulated people stay flagged in every format. Notes and dates stay out unless asked for.

mod bids;
mod private;
mod redcap;

pub use redcap::Redcap;

use crate::analysis::beside;
use crate::study::Contents;
use crate::{Error, Result, Study};
use pareido_core::table::{SESSION_STATUS, TrialTable};
use pareido_files::Existing;
use pareido_study::store::Session;
use pareido_study::tables::{Sheet, write_xlsx};
use serde::Serialize;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Follows the stem of a CSV export in the name of its marks.
pub(crate) const MARKS_SUFFIX: &str = "_marks.csv";
const MAX_XLSX_ROWS: usize = 1_048_575;

#[derive(Clone, Debug)]
pub enum Format {
    Csv,
    Xlsx,
    Bids,
    Redcap(Redcap),
}

/// What could identify a person, and so is exported only on request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Include {
    pub notes: bool,
    pub dates: bool,
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub files: Vec<PathBuf>,
    pub participants: usize,
    pub sessions: usize,
    pub trials: usize,
    pub marks: usize,
    pub simulated: bool,
    pub emulated: bool,
    /// Imported columns that were kept back because their names suggest notes or dates.
    pub left_out: Vec<String>,
}

/// One session, as rows of the table.
struct Visit {
    rows: Range<usize>,
    is_finished: bool,
}

impl Study {
    pub fn export(&self, format: &Format, include: Include, path: &Path, existing: Existing) -> Result<Exported> {
        let mut contents = self.contents()?;
        if contents.table.is_empty() {
            return Err(Error::Missing("answers to export".into()));
        }
        let status = contents.table.labels(SESSION_STATUS);
        let is_finished = |row| status.is_none_or(|status| ["", "shortened"].contains(&status.get(row)));
        let visits =
            visits(&contents).into_iter().map(|(_, rows)| Visit { is_finished: is_finished(rows.start), rows });
        let visits: Vec<_> = visits.collect();
        let left_out = private::apply(self, &mut contents, include)?;
        let table = &contents.table;
        let files = match format {
            Format::Csv => csv(table, &file_in(path, "trials.csv"), existing)?,
            Format::Xlsx => xlsx(table, &file_in(path, "trials.xlsx"), existing)?,
            Format::Bids => bids::write(table, &visits, path, existing)?,
            Format::Redcap(redcap) => redcap.write(self, table, &visits, &file_in(path, "redcap.csv"), existing)?,
        };
        Ok(Exported {
            files,
            participants: table.participant.levels().len(),
            sessions: visits.len(),
            trials: table.len(),
            marks: table.marks.len(),
            simulated: table.simulated,
            emulated: table.emulated,
            left_out,
        })
    }
}

/// Each session that has answers, with its rows, which stand together in a study's table.
fn visits(contents: &Contents) -> Vec<(&Session, Range<usize>)> {
    let table = &contents.table;
    let ids: HashMap<_, _> = contents.participants.iter().map(|person| (Some(person.key), &*person.id)).collect();
    let (mut visits, mut start) = (Vec::new(), 0);
    for session in &contents.sessions {
        let Some(&id) = ids.get(&session.participant) else { continue };
        let key = [id, &session.label, &session.form, &session.replicate];
        let is_its = |&row: &usize| {
            [&table.participant, &table.session, &table.form, &table.replicate].map(|column| column.get(row)) == key
        };
        let end = start + (start..table.len()).take_while(is_its).count();
        visits.extend((end > start).then_some((session, start..end)));
        start = end;
    }
    visits
}

/// The path itself, unless it names a folder.
fn file_in(path: &Path, name: &str) -> PathBuf {
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    if is_folder { path.join(name) } else { path.into() }
}

fn csv(table: &TrialTable, path: &Path, existing: Existing) -> Result<Vec<PathBuf>> {
    let marks = beside(path, MARKS_SUFFIX);
    existing.check(&marks)?;
    Sheet::trials(table).write_csv(path, existing)?;
    // An earlier export's marks must not be left beside these trials.
    if table.marks.is_empty() && !marks.exists() {
        return Ok(vec![path.into()]);
    }
    Sheet::marks(table).write_csv(&marks, existing)?;
    Ok(vec![path.into(), marks])
}

fn xlsx(table: &TrialTable, path: &Path, existing: Existing) -> Result<Vec<PathBuf>> {
    if table.len().max(table.marks.len()) > MAX_XLSX_ROWS {
        return Err(Error::Refused(format!("Excel holds at most {MAX_XLSX_ROWS} rows; use --format csv")));
    }
    write_xlsx(&[("trials", &Sheet::trials(table)), ("marks", &Sheet::marks(table))], path, existing)?;
    Ok(vec![path.into()])
}
