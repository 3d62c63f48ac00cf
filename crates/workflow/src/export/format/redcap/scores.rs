//! Each visit's scores, and the fields of the instrument that hold them.

use super::dictionary::{INSTRUMENT, Variable, VariableKind};
use crate::export::exporter::ExportContent;
use pareido_analysis::detection::{Counts, Scoring};
use pareido_analysis::estimate::Estimate;
use pareido_core::table::TrialTable;
use pareido_core::visit::{Status, column};
use pareido_study::note_column;
use pareido_study::tables::{SheetColumn, TableVisit, Value};

/// NACC's form has this many pictures with a face and without.
const NACC_SIGNALS: f64 = 7.0;
const NACC_NOISES: f64 = 13.0;

/// One row of the export.
pub struct ScoredVisit<'a> {
    pub visit: &'a TableVisit,
    /// Among this person's visits in the export, by date and from 1.
    pub number: usize,
    /// Every picture of what could be NACC's form was answered.
    pub fits_nacc: bool,
    counts: Counts,
    false_faces: f64,
    /// Time-outs and skips.
    missing: f64,
}

pub fn score_visits<'a>(content: &ExportContent<'a>) -> Vec<ScoredVisit<'a>> {
    let mut scored = Vec::new();
    for of_person in content.visits.chunk_by(|a, b| a.participant == b.participant) {
        for (number, visit) in (1..).zip(of_person) {
            scored.push(score_visit(content, visit, number));
        }
    }
    scored
}

fn score_visit<'a>(content: &ExportContent, visit: &'a TableVisit, number: usize) -> ScoredVisit<'a> {
    let table = content.table;
    let counts = Counts::of(visit.row_indices().filter_map(|row| table.outcome(row)), Scoring::Standard);
    let false_faces = visit.row_indices().map(|row| f64::from(table.false_faces_in(row))).sum();
    let missing = visit.row_indices().filter(|&row| !table.response[row].is_answered()).count();

    let has_nacc_shape = counts.signals() == NACC_SIGNALS && counts.noises() == NACC_NOISES && missing == 0;
    let could_be_official = !content.generated_forms.contains(&visit.form);
    let fits_nacc = has_nacc_shape && could_be_official && visit.status == Status::Complete;
    ScoredVisit { visit, number, fits_nacc, counts, false_faces, missing: missing as f64 }
}

/// Makes the instrument's own variables. Each method takes the name without its prefix, the label, and the cell.
struct Instrument<'a> {
    rows: &'a [ScoredVisit<'a>],
}

impl<'a> Instrument<'a> {
    fn variable(
        &self,
        name: &str,
        label: &'static str,
        kind: VariableKind,
        cell: impl Fn(&'a ScoredVisit) -> Value<'a> + 'a,
    ) -> Variable<'a> {
        let rows = self.rows;
        Variable { field: SheetColumn::new(&format!("{INSTRUMENT}_{name}"), move |row| cell(&rows[row])), label, kind }
    }

    fn text(&self, name: &str, label: &'static str, of: fn(&TableVisit) -> &str) -> Variable<'a> {
        self.variable(name, label, VariableKind::Text, move |scored| Value::text(of(scored.visit)))
    }

    fn count(&self, name: &str, label: &'static str, of: fn(&ScoredVisit) -> f64) -> Variable<'a> {
        self.variable(name, label, VariableKind::Integer, move |scored| Value::Number(of(scored)))
    }

    /// To three decimals.
    fn estimate(&self, name: &str, label: &'static str, of: fn(&Counts) -> Option<Estimate>) -> Variable<'a> {
        let rounded = |estimate: Estimate| (estimate.value * 1e3).round() / 1e3;
        self.variable(name, label, VariableKind::Number, move |scored| Value::number(of(&scored.counts).map(rounded)))
    }
}

pub fn own_variables<'a>(table: &'a TrialTable, rows: &'a [ScoredVisit]) -> Vec<Variable<'a>> {
    let own = Instrument { rows };
    let mut variables = vec![
        own.text("session", "Session", |visit| &visit.session),
        own.text("form", "Form", |visit| &visit.form),
        own.text("status", "Status of the visit", |visit| visit.status.name()),
        own.text("short_test", "Short or adaptive test", |visit| &visit.short_test),
        own.count("pictures", "Pictures shown", |scored| scored.visit.extent.recorded as f64),
        own.text("visit_id", "Visit's identity", |visit| visit.id.as_deref().unwrap_or_default()),
        own.text("group", "Group", |visit| &visit.group),
        own.count("hits", "Faces found", |scored| scored.counts.hits),
        own.count("misses", "Faces missed, mislocated ones included", |scored| scored.counts.misses),
        own.count("mislocated", "Faces reported in the wrong place", |scored| scored.counts.mislocated),
        own.count("false_alarms", "Illusions on pictures with no face", |scored| scored.counts.false_alarms),
        own.count("false_faces", "Illusory faces in all, on any picture", |scored| scored.false_faces),
        own.count("correct_rejections", "Correct noes", |scored| scored.counts.correct_rejections),
        own.count("missing", "Time-outs and skips", |scored| scored.missing),
        own.estimate("d_prime", "Sensitivity (d prime)", Counts::d_prime),
        own.estimate("criterion", "Criterion", Counts::criterion),
        own.variable("simulated", "Simulated participant", VariableKind::YesNo, |_| {
            Value::number(Some(table.simulated))
        }),
    ];

    // The table has these two columns only if the user has asked for them.
    if let Some(dates) = table.labels(column::DATE) {
        let cell = |scored: &ScoredVisit| Value::text(dates.get(scored.visit.first_row()));
        variables.push(own.variable("date", "Date", VariableKind::Date, cell));
    }
    if let Some(notes) = table.labels(note_column::VISIT) {
        let cell = |scored: &ScoredVisit| Value::text(notes.get(scored.visit.first_row()));
        variables.push(own.variable("notes", "Notes", VariableKind::Notes, cell));
    }
    variables
}

/// Empty for a session with a missing answer, which `lbnppard` would otherwise count as an illusion.
pub fn nacc_variables<'a>(rows: &'a [ScoredVisit]) -> [Variable<'a>; 4] {
    let variable = |name, label, of: fn(&Counts) -> f64| {
        let cell = move |row: usize| Value::number(rows[row].fits_nacc.then(|| of(&rows[row].counts)));
        Variable { field: SheetColumn::new(name, cell), label, kind: VariableKind::Integer }
    };
    [
        variable("lbnpface", "Correct yes (face) responses, 0-7", |counts| counts.hits),
        variable("lbnpnois", "Correct no (noise) responses, 0-13", |counts| counts.correct_rejections),
        variable("lbnptcor", "Total correct, 0-20", |counts| counts.hits + counts.correct_rejections),
        variable("lbnppard", "Pareidolia responses, 0-13", |counts| NACC_NOISES - counts.correct_rejections),
    ]
}
