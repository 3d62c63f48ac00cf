//! One row of scores per session for REDCap's Data Import Tool, and the data dictionary of their instrument.

use crate::analysis::beside;
use crate::{Error, Result, Study};
use pareido_analysis::detection::{Counts, Scoring};
use pareido_analysis::estimate::Estimate;
use pareido_core::manifest::form_kind;
use pareido_core::table::TrialTable;
use pareido_core::visit::Status;
use pareido_files::Existing;
use pareido_study::store::VisitRecord;
use pareido_study::tables::{Field, Sheet, Value};
use std::ops::Range;
use std::path::{Path, PathBuf};

const INSTRUMENT: &str = "pareido";
/// NACC's form has this many pictures with a face and without.
const NACC_SIGNALS: f64 = 7.0;
const NACC_NOISES: f64 = 13.0;
const DICTIONARY: [&str; 18] = [
    "Variable / Field Name",
    "Form Name",
    "Section Header",
    "Field Type",
    "Field Label",
    "Choices, Calculations, OR Slider Labels",
    "Field Note",
    "Text Validation Type OR Show Slider Number",
    "Text Validation Min",
    "Text Validation Max",
    "Identifier?",
    "Branching Logic (Show field only if...)",
    "Required Field?",
    "Custom Alignment",
    "Question Number (surveys only)",
    "Matrix Group Name",
    "Matrix Ranking?",
    "Field Annotation",
];

#[derive(Clone, Debug)]
pub struct Redcap {
    /// The name of the project's first field.
    pub record_id: String,
    /// With none or one, visits are repeats of the instrument. With several, a person's n-th finished visit is in the
    /// n-th event.
    pub events: Vec<String>,
    /// Adds the field names of the US Alzheimer's centres.
    pub nacc: bool,
}

/// A visit's scores.
struct Record<'a> {
    visit: &'a VisitRecord,
    row: usize,
    /// Among this person's visits in the export, by date and from 1.
    number: usize,
    counts: Counts,
    false_faces: f64,
    missing: f64,
    fits_nacc: bool,
}

/// A field of the instrument, with its label and its type or validation.
type Variable<'a> = (Field<'a>, &'static str, &'static str);

impl Redcap {
    /// An event has room for one visit, which a false start must not take.
    pub(super) fn takes(&self, visit: &VisitRecord) -> bool {
        self.events.len() <= 1 || visit.status <= Status::Shortened
    }

    pub(super) fn write(
        &self,
        study: &Study,
        table: &TrialTable,
        visits: &[&(VisitRecord, Range<usize>)],
        path: &Path,
        existing: Existing,
    ) -> Result<Vec<PathBuf>> {
        let records = &records(study, table, visits);
        self.check(table, records)?;
        let id = || Field::new(&self.record_id, |at| Value::Text(table.participant.get(records[at].row)));
        let mut variables = vec![(id(), "Record ID", "")];
        variables.extend(scores(table, records));
        if self.nacc {
            variables.extend(nacc(records));
        }
        let described: Vec<_> =
            variables.iter().map(|(field, label, kind)| (field.name.clone(), *label, *kind)).collect();

        let mut fields = vec![id()];
        if let Some(last) = self.events.len().checked_sub(1) {
            fields.push(Field::new("redcap_event_name", move |at| {
                Value::Text(&self.events[last.min(records[at].number - 1)])
            }));
        }
        if self.events.len() <= 1 {
            fields.push(Field::new("redcap_repeat_instrument", |_| Value::Text(INSTRUMENT)));
            fields.push(Field::new("redcap_repeat_instance", |at| Value::number(records[at].visit.session.instance)));
        }
        fields.extend(variables.into_iter().skip(1).map(|(field, ..)| field));
        // REDCap's codes for a complete, an unverified and an incomplete form.
        let state = |at: usize| match records[at].visit.status {
            Status::Complete => Value::Number(2.0),
            Status::Shortened => Value::Number(1.0),
            Status::Incomplete | Status::Voided => Value::Number(0.0),
        };
        fields.push(Field::new(&format!("{INSTRUMENT}_complete"), state));
        let dictionary_path = beside(path, "_dictionary.csv");
        existing.check(&dictionary_path)?;
        Sheet { fields, rows: records.len() }.write_csv(path, existing)?;
        dictionary(&described).write_csv(&dictionary_path, existing)?;
        Ok(vec![path.into(), dictionary_path])
    }

    fn check(&self, table: &TrialTable, records: &[Record]) -> Result<()> {
        let is_name = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_lowercase())
                && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
        };
        let most = records.iter().map(|record| record.number).max().unwrap_or(0);
        let complaint = if !is_name(&self.record_id) {
            "a REDCap field's name is lower-case letters, digits and underscores; correct --record-id".into()
        } else if table.emulated {
            "these answers are those of detectors, which have no REDCap record; use --format csv".into()
        } else if (2..most).contains(&self.events.len()) {
            format!("someone has {most} sessions; give --event {most} names, or one for a repeating instrument")
        } else if self.nacc && !records.iter().any(|record| record.fits_nacc) {
            "NACC's fields are for the official pictures, and no session answered all of an imported form of 7 \
             pictures with a face and 13 without; use `form import`, or leave out --nacc"
                .into()
        } else {
            return Ok(());
        };
        Err(Error::Refused(complaint))
    }
}

fn records<'a>(study: &Study, table: &TrialTable, visits: &[&'a (VisitRecord, Range<usize>)]) -> Vec<Record<'a>> {
    // A form that the study lacks came in with another tool's table.
    let is_imported = |name| study.form(name).map_or(true, |form| form.manifest.kind == form_kind::IMPORT);
    let imported: Vec<bool> = table.form.levels().map(is_imported).collect();
    let mut numbers = vec![0; table.participant.levels().len()];
    let mut records = Vec::new();
    for (visit, rows) in visits.iter().copied() {
        let row = rows.start;
        let counts = Counts::of(rows.clone().filter_map(|row| table.outcome(row)), Scoring::Standard);
        let number = &mut numbers[table.participant.codes()[row] as usize];
        *number += 1;
        let false_faces = rows.clone().map(|row| f64::from(table.false_faces_in(row))).sum();
        let missing = rows.clone().filter(|&row| !table.response[row].is_answered()).count() as f64;
        let is_nacc_shaped = (counts.signals(), counts.noises(), missing) == (NACC_SIGNALS, NACC_NOISES, 0.0);
        let is_official = imported[table.form.codes()[row] as usize];
        let fits_nacc = is_nacc_shaped && visit.status == Status::Complete && is_official;
        records.push(Record { visit, row, number: *number, counts, false_faces, missing, fits_nacc });
    }
    records
}

fn scores<'a>(table: &'a TrialTable, records: &'a [Record]) -> Vec<Variable<'a>> {
    let name = |name: &str| format!("{INSTRUMENT}_{name}");
    let text = |field: &str, column: &'a pareido_core::table::Labels| {
        Field::new(&name(field), move |at| Value::text(column.get(records[at].row)))
    };
    let count =
        |field: &str, of: fn(&Record) -> f64| Field::new(&name(field), move |at| Value::Number(of(&records[at])));
    let estimate = |field: &str, of: fn(&Counts) -> Option<Estimate>| {
        Field::new(&name(field), move |at| {
            Value::number(of(&records[at].counts).map(|one| (one.value * 1e3).round() / 1e3 + 0.0))
        })
    };
    let short_test =
        |at: usize| Value::text(records[at].visit.session.plan.shortening.as_ref().map_or("", |test| &test.model));
    let mut variables = vec![
        (text("session", &table.session), "Session", ""),
        (text("form", &table.form), "Form", ""),
        (Field::new(&name("status"), |at| Value::Text(records[at].visit.status.name())), "Status of the visit", ""),
        (Field::new(&name("short_test"), short_test), "Short or adaptive test", ""),
        (count("pictures", |one| one.visit.session.extent.recorded as f64), "Pictures shown", "integer"),
        (Field::new(&name("visit_id"), |at| Value::Text(&records[at].visit.session.id)), "Visit's identity", ""),
        (text("group", &table.group), "Group", ""),
        (count("hits", |one| one.counts.hits), "Faces found", "integer"),
        (count("misses", |one| one.counts.misses), "Faces missed, mislocated ones included", "integer"),
        (count("mislocated", |one| one.counts.mislocated), "Faces reported in the wrong place", "integer"),
        (count("false_alarms", |one| one.counts.false_alarms), "Illusions on pictures with no face", "integer"),
        (count("false_faces", |one| one.false_faces), "Illusory faces in all, on any picture", "integer"),
        (count("correct_rejections", |one| one.counts.correct_rejections), "Correct noes", "integer"),
        (count("missing", |one| one.missing), "Time-outs and skips", "integer"),
        (estimate("d_prime", Counts::d_prime), "Sensitivity (d prime)", "number"),
        (estimate("criterion", Counts::criterion), "Criterion", "number"),
        (Field::new(&name("simulated"), |_| Value::number(Some(table.simulated))), "Simulated participant", "yesno"),
    ];
    for (column, field, label, kind) in
        [("visit_date", "date", "Date", "date_ymd"), ("visit_notes", "notes", "Notes", "notes")]
    {
        variables.extend(table.labels(column).map(|column| (text(field, column), label, kind)));
    }
    variables
}

/// Empty for a session with a missing answer, which `lbnppard` would otherwise count as an illusion.
fn nacc<'a>(records: &'a [Record]) -> [Variable<'a>; 4] {
    let field = |name, of: fn(&Counts) -> f64| {
        Field::new(name, move |at| Value::number(records[at].fits_nacc.then(|| of(&records[at].counts))))
    };
    [
        (field("lbnpface", |counts| counts.hits), "Correct yes (face) responses, 0-7", "integer"),
        (field("lbnpnois", |counts| counts.correct_rejections), "Correct no (noise) responses, 0-13", "integer"),
        (field("lbnptcor", |counts| counts.hits + counts.correct_rejections), "Total correct, 0-20", "integer"),
        (field("lbnppard", |counts| NACC_NOISES - counts.correct_rejections), "Pareidolia responses, 0-13", "integer"),
    ]
}

fn dictionary<'a>(variables: &'a [(String, &'static str, &'static str)]) -> Sheet<'a> {
    let cell = |at: usize, column: usize| {
        let (name, label, kind) = &variables[at];
        let (field_type, validation) = if ["yesno", "notes"].contains(kind) { (*kind, "") } else { ("text", *kind) };
        // The record id is on a form of its own, since it does not repeat with each visit.
        let form = if at == 0 { "record" } else { INSTRUMENT };
        Value::text([name, form, "", field_type, label, "", "", validation].get(column).copied().unwrap_or(""))
    };
    let fields = DICTIONARY.iter().enumerate().map(|(column, name)| Field::new(name, move |at| cell(at, column)));
    Sheet { fields: fields.collect(), rows: variables.len() }
}
