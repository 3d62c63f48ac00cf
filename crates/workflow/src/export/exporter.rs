//! What a format is given, and what it must do.

use super::allowed::Include;
use super::output::ExportOutput;
use crate::Result;
use pareido_core::table::TrialTable;
use pareido_study::tables::TableVisit;
use serde::{Deserialize, Serialize, Serializer};
use std::collections::HashSet;

/// What is asked of an export.
#[derive(Clone, Debug)]
pub struct ExportSettings {
    pub format: Format,
    pub include: Include,
    /// Only that format reads it.
    pub redcap: Redcap,
}

impl ExportSettings {
    /// Nothing is included that could identify someone.
    pub fn of(format: Format) -> ExportSettings {
        ExportSettings { format, include: Include::default(), redcap: Redcap::default() }
    }

    pub(super) fn exporter(&self) -> Box<dyn Exporter> {
        (self.format.exporter)(self)
    }
}

/// One of [`super::FORMATS`]. It is serialised as its name.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub name: &'static str,
    /// A line for a user who is choosing one.
    pub about: &'static str,
    pub(super) exporter: fn(&ExportSettings) -> Box<dyn Exporter>,
}

impl PartialEq for Format {
    fn eq(&self, other: &Format) -> bool {
        self.name == other.name
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Redcap {
    /// The name of the project's first field.
    pub record_id: String,
    /// With none or one, visits are repeats of the instrument. With several, a person's n-th finished visit is in the
    /// n-th event.
    pub events: Vec<String>,
    /// Adds the field names of the US Alzheimer's centres.
    pub nacc: bool,
}

impl Default for Redcap {
    fn default() -> Redcap {
        Redcap { record_id: "record_id".into(), events: Vec::new(), nacc: false }
    }
}

/// Turns a table into the files of one format. It touches no disk.
pub trait Exporter {
    /// Says which files there are, and how to fill each. A refusal comes from here, before anything is written.
    fn output<'a>(&'a self, content: &'a ExportContent) -> Result<ExportOutput<'a>>;

    /// Whether it has room for a visit. The user is told of the others.
    fn takes(&self, _visit: &TableVisit) -> bool {
        true
    }
}

/// What is to be exported.
pub struct ExportContent<'a> {
    pub table: &'a TrialTable,
    /// Those that the format takes: person by person, and each person's from first to latest.
    pub visits: Vec<&'a TableVisit>,
    /// The names of the forms whose pictures Pareido is known to have made. Any other may be anyone's.
    pub generated_forms: HashSet<String>,
}
