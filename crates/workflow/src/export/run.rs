//! Exports a study.

use super::allowed::{Allowed, Include};
use super::exporter::{ExportContent, ExportSettings};
use super::output::{ExportOutput, NamedFile};
use crate::{Error, Result, Study};
use indexmap::IndexSet;
use pareido_analysis::comparable::LeftOut;
use pareido_core::manifest::FormKind;
use pareido_files::Existing;
use pareido_stimuli::form::Form;
use pareido_study::store::{Extras, StudyAnswers};
use pareido_study::tables::{TableVisit, TableWithVisits};
use serde::Serialize;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// What an export holds, and what it does not.
#[derive(Clone, Debug, Serialize)]
pub struct Exported {
    /// The files, or the folder, that were written. An export to memory has none.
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

/// An export in memory.
#[derive(Clone, Debug)]
pub struct ExportedFiles {
    pub summary: Exported,
    /// The main one comes first.
    pub files: Vec<NamedFile>,
}

impl Study {
    /// Streams the answers to the disk. `path` is that of the main file or of a folder.
    pub fn export(&self, settings: &ExportSettings, path: &Path, existing: Existing) -> Result<Exported> {
        let (summary, files) = self.export_with(settings, |output| output.write(path, existing))?;
        Ok(Exported { files, ..summary })
    }

    /// The same bytes, with nothing written.
    pub fn export_to_memory(&self, settings: &ExportSettings) -> Result<ExportedFiles> {
        let (summary, files) = self.export_with(settings, |output| output.into_memory())?;
        Ok(ExportedFiles { summary, files })
    }

    /// Gives the files to `consume`, unless someone has been erased or corrected since the answers were read.
    fn export_with<T>(
        &self,
        settings: &ExportSettings,
        consume: impl FnOnce(ExportOutput) -> Result<T>,
    ) -> Result<(Exported, T)> {
        let include = &settings.include;
        let read_at = self.moment()?;
        let extras = Extras { voided_visits: include.voided, circumstances: true, notes: include.notes };
        let StudyAnswers { mut answers, voided } = self.store.read(|db| db.contents(extras))?;
        if answers.table().is_empty() {
            return Err(Error::Missing("answers to export".into()));
        }
        let forms = self.readable_forms()?;
        let held_back = Allowed::new(&forms).apply(&mut answers, include)?;

        let table = answers.table();
        let exporter = settings.exporter();
        let (taken, not_taken): (Vec<_>, Vec<_>) = answers.visits().iter().partition(|visit| exporter.takes(visit));
        let summary = Exported {
            files: Vec::new(),
            participants: table.participant.levels().len(),
            sessions: taken.len(),
            trials: table.len(),
            marks: table.marks.len(),
            simulated: table.simulated,
            emulated: table.emulated,
            left_out: held_back,
            visits_left_out: voided.iter().chain(not_taken).map(left_out).collect(),
        };

        let content = ExportContent { table, visits: taken, generated_forms: names_of_generated(&forms) };
        let consumed = self.write_as_of(read_at, || consume(exporter.output(&content)?))?;
        Ok((summary, consumed))
    }

    /// The imported columns that an export holds back unless they are named.
    pub fn private_columns(&self) -> Result<Vec<String>> {
        let allowed = Allowed::new(&self.readable_forms()?);
        let all_of_ours = Include { notes: true, dates: true, ..Include::default() };
        let mut names = IndexSet::new();
        for (name, value) in self.store.read(|db| db.conditions())? {
            if !names.contains(&name) && !allowed.lets_out(&name, [value.as_str()], &all_of_ours) {
                names.insert(name);
            }
        }
        Ok(names.into_iter().collect())
    }
}

fn names_of_generated(forms: &[Form]) -> HashSet<String> {
    forms.iter().filter(|form| form.manifest.kind != FormKind::Import).map(Form::name).collect()
}

/// It is named by its REDCap instance, since an earlier export may have put it there.
fn left_out(visit: &TableVisit) -> LeftOut {
    LeftOut {
        participant: visit.participant.clone(),
        session: format!("instance {}", visit.instance.unwrap_or_default()),
        form: visit.form.clone(),
        reason: visit.status.name().into(),
    }
}

impl ExportSettings {
    /// The files of a table that is in no study. Nothing is held back from them.
    pub fn files_of(&self, answers: &TableWithVisits) -> Result<Vec<NamedFile>> {
        let exporter = self.exporter();
        let visits = answers.visits().iter().filter(|visit| exporter.takes(visit)).collect();
        let content = ExportContent { table: answers.table(), visits, generated_forms: HashSet::new() };
        exporter.output(&content)?.into_memory()
    }
}
