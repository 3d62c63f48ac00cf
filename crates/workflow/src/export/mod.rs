//! A study's answers for other tools: tidy CSV, xlsx, BIDS and REDCap.
//!
//! Simulated people stay flagged in every format. Only what `allowed` lists leaves, unless the user asks for more.

mod allowed;
mod bids;
mod redcap;

pub use redcap::Redcap;

use crate::{Error, Result, Study};
use allowed::Allowed;
use pareido_analysis::alike::LeftOut;
use pareido_core::table::TrialTable;
use pareido_files::Existing;
use pareido_study::store::{Contents, Extras, VisitRecord};
use pareido_study::tables::{Sheet, marks_file, write_xlsx};
use serde::Serialize;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

const MAX_XLSX_ROWS: usize = 1_048_575;

#[derive(Clone, Debug)]
pub enum Format {
    Csv,
    Xlsx,
    Bids,
    Redcap(Redcap),
}

/// What is exported only on request.
#[derive(Clone, Debug, Default)]
pub struct Include {
    pub notes: bool,
    pub dates: bool,
    pub voided: bool,
    /// Imported columns, by name.
    pub columns: Vec<String>,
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
    /// The imported columns that were held back. `session` stands for sessions' names, which were replaced by numbers.
    pub left_out: Vec<String>,
    pub visits_left_out: Vec<LeftOut>,
}

impl Study {
    pub fn export(&self, format: &Format, include: &Include, path: &Path, existing: Existing) -> Result<Exported> {
        let read_at = self.moment()?;
        let extras = Extras { voided_visits: include.voided, circumstances: true, notes: include.notes };
        let mut contents = self.store.read(|db| db.contents(extras))?;
        if contents.table.is_empty() {
            return Err(Error::Missing("answers to export".into()));
        }
        let left_out = Allowed::new(&self.readable_forms()?).apply(&mut contents, include)?;
        let mut visits_left_out: Vec<_> = contents.voided.iter().map(|(id, visit)| left_out_visit(id, visit)).collect();
        let mut sessions = contents.visits.len();
        let Contents { table, visits, .. } = &contents;
        let files = self.write_as_of(read_at, || match format {
            Format::Csv => csv(table, &file_in(path, "trials.csv"), existing),
            Format::Xlsx => xlsx(table, &file_in(path, "trials.xlsx"), existing),
            Format::Bids => bids::write(table, visits, path, existing),
            Format::Redcap(redcap) => {
                let (taken, others): (Vec<_>, Vec<_>) = visits.iter().partition(|(visit, _)| redcap.takes(visit));
                sessions = taken.len();
                let left_out =
                    others.iter().map(|(visit, rows)| left_out_visit(table.participant.get(rows.start), visit));
                visits_left_out.extend(left_out);
                redcap.write(self, table, &taken, &file_in(path, "redcap.csv"), existing)
            }
        })?;
        Ok(Exported {
            files,
            participants: table.participant.levels().len(),
            sessions,
            trials: table.len(),
            marks: table.marks.len(),
            simulated: table.simulated,
            emulated: table.emulated,
            left_out,
            visits_left_out,
        })
    }

    /// The imported columns that an export holds back unless they are named.
    pub fn private_columns(&self) -> Result<Vec<String>> {
        let allowed = Allowed::new(&self.readable_forms()?);
        let all_of_ours = Include { notes: true, dates: true, ..Include::default() };
        let mut names = indexmap::IndexSet::new();
        for (name, value) in self.store.read(|db| db.conditions())? {
            if !names.contains(&name) && !allowed.lets_out(&name, [value.as_str()].into_iter(), &all_of_ours) {
                names.insert(name);
            }
        }
        Ok(names.into_iter().collect())
    }
}

/// It is named by its REDCap instance, since an earlier export may have put it there.
fn left_out_visit(participant: &str, visit: &VisitRecord) -> LeftOut {
    LeftOut {
        participant: participant.into(),
        session: format!("instance {}", visit.session.instance.unwrap_or_default()),
        form: visit.session.form.clone(),
        reason: visit.status.name().into(),
    }
}

impl Exported {
    /// The files as one ZIP archive, since a page can hand over only one.
    pub fn zipped(&self) -> Result<Vec<u8>> {
        let zip = || -> io::Result<Vec<u8>> {
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            for path in &self.files {
                let options = zip::write::SimpleFileOptions::default().unix_permissions(0o600);
                archive.start_file(path.file_name().unwrap_or_default().to_string_lossy(), options)?;
                io::copy(&mut std::fs::File::open(path)?, &mut archive)?;
            }
            Ok(archive.finish()?.into_inner())
        };
        Ok(zip().map_err(|cause| pareido_files::Error::Read { path: self.files[0].clone(), cause })?)
    }
}

/// The path itself, unless it names a folder.
fn file_in(path: &Path, name: &str) -> PathBuf {
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    if is_folder { path.join(name) } else { path.into() }
}

fn csv(table: &TrialTable, path: &Path, existing: Existing) -> Result<Vec<PathBuf>> {
    let marks = marks_file(path);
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
