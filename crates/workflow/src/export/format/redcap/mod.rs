//! One row of scores per session for REDCap's Data Import Tool, and the data dictionary of their instrument.

mod dictionary;
mod scores;

use crate::export::exporter::{ExportContent, Exporter, Format, Redcap};
use crate::export::output::{Companion, ExportOutput, PlannedFile};
use crate::{Error, Result};
use dictionary::{INSTRUMENT, Variable, VariableKind};
use pareido_core::table::TrialTable;
use pareido_core::visit::Status;
use pareido_study::tables::{Sheet, SheetColumn, TableVisit, Value};
use scores::ScoredVisit;

impl Format {
    pub const REDCAP: Format = Format {
        name: "redcap",
        about: "One row of scores per session; its data dictionary goes in a file beside it",
        exporter: |settings| Box::new(settings.redcap.clone()),
    };
}

impl Exporter for Redcap {
    /// Both files are small, so they are made at once.
    fn output<'a>(&'a self, content: &'a ExportContent) -> Result<ExportOutput<'a>> {
        let rows = scores::score_visits(content);
        self.check(content.table, &rows)?;

        let mut variables = vec![self.record_id_variable(&rows)];
        variables.extend(scores::own_variables(content.table, &rows));
        if self.nacc {
            variables.extend(scores::nacc_variables(&rows));
        }
        let dictionary = dictionary::sheet_of(&variables).to_csv();
        let records = self.records_sheet(variables, &rows).to_csv();

        let main = PlannedFile::streamed("redcap.csv", move |out| out.write_all(&records));
        let dictionary = Companion {
            suffix: "_dictionary.csv",
            has_rows: true,
            fill: Box::new(move |out| out.write_all(&dictionary)),
        };
        Ok(ExportOutput::File { main, companions: vec![dictionary] })
    }

    /// An event has room for one visit, which a false start must not take.
    fn takes(&self, visit: &TableVisit) -> bool {
        self.is_repeating() || matches!(visit.status, Status::Complete | Status::Shortened)
    }
}

impl Redcap {
    /// Whether visits are repeats of the instrument, and not events.
    fn is_repeating(&self) -> bool {
        self.events.len() <= 1
    }

    fn check(&self, table: &TrialTable, rows: &[ScoredVisit]) -> Result<()> {
        let refuse = |complaint: &str| Err(Error::Refused(complaint.into()));
        if !is_field_name(&self.record_id) {
            return refuse(
                "a REDCap field's name is lower-case letters, digits and underscores; correct [[record_id]]",
            );
        }
        if table.emulated {
            return refuse("these answers are those of detectors, which have no REDCap record; use [[format: csv]]");
        }
        let most = rows.iter().map(|row| row.number).max().unwrap_or(0);
        if !self.is_repeating() && self.events.len() < most {
            return refuse(&format!(
                "someone has {most} sessions; give [[events]] {most} names, or one for a repeating instrument"
            ));
        }
        if self.nacc && !rows.iter().any(|row| row.fits_nacc) {
            return refuse(
                "NACC's fields are for the official pictures, and no session answered all of an imported form of 7 \
                 pictures with a face and 13 without; use [[job: form import]], or leave out [[nacc]]",
            );
        }
        Ok(())
    }

    fn record_id_variable<'a>(&self, rows: &'a [ScoredVisit]) -> Variable<'a> {
        let field = SheetColumn::new(&self.record_id, |row| Value::Text(&rows[row].visit.participant));
        Variable { field, label: "Record ID", kind: VariableKind::RecordId }
    }

    /// The record id, then where the row goes in the record, then the other variables, and last the form's state.
    fn records_sheet<'a>(&'a self, variables: Vec<Variable<'a>>, rows: &'a [ScoredVisit]) -> Sheet<'a> {
        let mut fields = vec![self.record_id_variable(rows).field];
        if !self.events.is_empty() {
            fields.push(SheetColumn::new("redcap_event_name", |row| Value::Text(self.event_of(&rows[row]))));
        }
        if self.is_repeating() {
            fields.push(SheetColumn::new("redcap_repeat_instrument", |_| Value::Text(INSTRUMENT)));
            fields.push(SheetColumn::new("redcap_repeat_instance", |row| Value::number(Some(instance_of(&rows[row])))));
        }
        for variable in variables {
            if variable.kind != VariableKind::RecordId {
                fields.push(variable.field);
            }
        }
        fields.push(SheetColumn::new(&format!("{INSTRUMENT}_complete"), |row| form_state(rows[row].visit.status)));
        Sheet { fields, rows: rows.len() }
    }

    fn event_of(&self, row: &ScoredVisit) -> &str {
        if self.is_repeating() { &self.events[0] } else { &self.events[row.number - 1] }
    }
}

/// A visit that has never been in a study has no instance yet, and goes by its number.
fn instance_of(row: &ScoredVisit) -> u32 {
    row.visit.instance.unwrap_or(row.number as u32)
}

fn is_field_name(name: &str) -> bool {
    let starts_with_letter = name.starts_with(|first: char| first.is_ascii_lowercase());
    starts_with_letter && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

/// REDCap's code for how far a form has been filled in.
fn form_state(status: Status) -> Value<'static> {
    const INCOMPLETE: f64 = 0.0;
    const UNVERIFIED: f64 = 1.0;
    const COMPLETE: f64 = 2.0;
    Value::Number(match status {
        Status::Complete => COMPLETE,
        Status::Shortened => UNVERIFIED,
        Status::Incomplete | Status::Voided => INCOMPLETE,
    })
}
