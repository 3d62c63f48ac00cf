//! What a format is given, and what it must do.

use super::output::Output;
use crate::Result;
use pareido_core::table::TrialTable;
use pareido_study::tables::TableVisit;
use std::collections::HashSet;

/// One format of export. It touches no disk.
pub trait Exporter {
    /// Says which files there are, and how to fill each. A refusal comes from here, before anything is written.
    fn output<'a>(&'a self, content: &'a Content) -> Result<Output<'a>>;

    /// Whether it has room for a visit. The user is told of the others.
    fn takes(&self, _visit: &TableVisit) -> bool {
        true
    }
}

/// What is to be exported.
pub struct Content<'a> {
    pub table: &'a TrialTable,
    /// Those that the format takes: person by person, and each person's from first to latest.
    pub visits: Vec<&'a TableVisit>,
    /// The names of the forms whose pictures Pareido is known to have made. Any other may be anyone's.
    pub generated_forms: HashSet<String>,
}
