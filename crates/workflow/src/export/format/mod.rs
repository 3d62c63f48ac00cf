//! The list of formats. Each has a file of its own here.

mod bids;
mod csv;
mod redcap;
mod xlsx;

pub use redcap::Redcap;

use super::exporter::{Content, Exporter};
use super::output::NamedFile;
use crate::Result;
use pareido_study::tables::TableWithVisits;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// It is serialised as `"csv"`, or with its settings as `{"redcap": {"nacc": true}}`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Csv,
    Xlsx,
    Bids,
    Redcap(Redcap),
}

impl Format {
    pub(super) fn exporter(&self) -> &dyn Exporter {
        match self {
            Format::Csv => &csv::Csv,
            Format::Xlsx => &xlsx::Xlsx,
            Format::Bids => &bids::Bids,
            Format::Redcap(settings) => settings,
        }
    }

    /// The files of a table that is in no study. Nothing is held back from them.
    pub fn files_of(&self, answers: &TableWithVisits) -> Result<Vec<NamedFile>> {
        let exporter = self.exporter();
        let visits = answers.visits().iter().filter(|visit| exporter.takes(visit)).collect();
        let content = Content { table: answers.table(), visits, generated_forms: HashSet::new() };
        exporter.output(&content)?.into_memory()
    }
}
