//! One visit of a table, as export and import know it, and the columns in which a table spells it out.

use crate::note_column;
use indexmap::IndexMap;
use jiff::civil::Date;
use pareido_core::table::TrialTable;
use pareido_core::visit::{Ending, Extent, Status, Visit, column, shared_value};

/// One participant taking one form once. Each replicate of an emulation has visits of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableVisit {
    /// In the table's order.
    pub rows: Vec<u32>,
    pub participant: String,
    /// Empty text is a missing value, here and below.
    pub group: String,
    pub form: String,
    /// The visit's name among its participant's.
    pub session: String,
    pub replicate: String,
    /// Whether it comes from a study, directly or through an export. Only then does it have notes.
    pub is_from_a_study: bool,
    /// The id that its study gave it.
    pub id: Option<String>,
    /// Its number in REDCap.
    pub instance: Option<u32>,
    pub date: Option<Date>,
    pub status: Status,
    /// Otherwise the status is only a guess from the lengths of the table's other visits.
    pub status_is_known: bool,
    /// How an incomplete visit was left, if that is known.
    pub ending: Option<Ending>,
    pub extent: Extent,
    /// The protocol's name.
    pub protocol: String,
    /// See [`pareido_core::protocol::Protocol::viewing`].
    pub viewing: String,
    /// The name of the model whose short or adaptive test was given. No column holds it.
    pub short_test: String,
    pub notes: VisitNotes,
}

/// What the examiner typed about a visit and its participant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VisitNotes {
    pub participant: String,
    pub visit: String,
    pub stop_reason: String,
    pub void_reason: String,
    /// The visit details that `study.toml` lists.
    pub details: IndexMap<String, String>,
}

impl TableVisit {
    /// Reads the columns that describe a visit. `rows` are those of one of its replicates.
    pub(super) fn from_columns(table: &TrialTable, whole: &Visit, rows: &[u32]) -> TableVisit {
        let first_row = rows[0] as usize;
        let shared = |name| shared_value(table, name, rows);
        let mut groups = rows.iter().map(|&row| table.group.get(row as usize));
        let is_from_a_study = !table.condition(column::ID, first_row).is_empty();
        TableVisit {
            rows: rows.to_vec(),
            participant: whole.participant.into(),
            group: groups.find(|group| !group.is_empty()).unwrap_or_default().into(),
            form: whole.form.into(),
            session: whole.session.into(),
            replicate: table.replicate.get(first_row).into(),
            is_from_a_study,
            id: Some(shared(column::ID)).filter(|id| !id.is_empty()).map(String::from),
            instance: shared(column::INSTANCE).parse().ok(),
            date: table.condition(column::DATE, first_row).parse().ok(),
            status: whole.status,
            status_is_known: whole.status_is_stated,
            ending: Ending::named(shared(column::ENDING)),
            extent: whole.extent,
            protocol: whole.protocol.into(),
            viewing: whole.viewing.into(),
            short_test: String::new(),
            // Another tool's column of the same name is only a condition.
            notes: if is_from_a_study { VisitNotes::from_columns(table, first_row) } else { VisitNotes::default() },
        }
    }

    /// Each column that describes the visit, with its cell. [`TableVisit::from_columns`] reads them back.
    pub(crate) fn cells(&self) -> Vec<(String, String)> {
        let notes = &self.notes;
        let fixed = [
            (column::ID, self.id.clone().unwrap_or_default()),
            (column::INSTANCE, self.instance.map(|instance| instance.to_string()).unwrap_or_default()),
            (column::DATE, self.date.map(|date| date.to_string()).unwrap_or_default()),
            (column::STATUS, self.status.name().into()),
            (column::ENDING, self.ending_cell().into()),
            (column::PROTOCOL, self.protocol.clone()),
            (column::VIEWING, self.viewing.clone()),
            (note_column::PARTICIPANT, notes.participant.clone()),
            (note_column::VISIT, notes.visit.clone()),
            (note_column::STOP_REASON, notes.stop_reason.clone()),
            (note_column::VOID_REASON, notes.void_reason.clone()),
        ];
        let mut cells = Vec::from(fixed.map(|(name, cell)| (name.to_owned(), cell)));
        for (name, value) in &notes.details {
            cells.push((format!("{}{name}", note_column::DETAIL), value.clone()));
        }
        cells
    }

    fn ending_cell(&self) -> &'static str {
        match self.status {
            Status::Complete => "",
            Status::Incomplete => self.ending.unwrap_or(Ending::Stopped).name(),
            Status::Shortened | Status::Voided => self.status.name(),
        }
    }

    /// Its rows, as indices into the table's columns.
    pub fn row_indices(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.rows.iter().map(|&row| row as usize)
    }

    pub fn first_row(&self) -> usize {
        self.rows[0] as usize
    }
}

impl VisitNotes {
    fn from_columns(table: &TrialTable, row: usize) -> VisitNotes {
        let mut details = IndexMap::new();
        for (column, cells) in &table.conditions {
            if let Some(name) = column.strip_prefix(note_column::DETAIL)
                && !cells.get(row).is_empty()
            {
                details.insert(name.into(), cells.get(row).into());
            }
        }
        VisitNotes {
            participant: table.condition(note_column::PARTICIPANT, row).into(),
            visit: table.condition(note_column::VISIT, row).into(),
            stop_reason: table.condition(note_column::STOP_REASON, row).into(),
            void_reason: table.condition(note_column::VOID_REASON, row).into(),
            details,
        }
    }
}
