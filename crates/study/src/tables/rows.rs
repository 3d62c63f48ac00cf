//! Adds one file's rows to a draft, a batch at a time.

use super::cells::{FLAGS, RESPONSES, is_missing};
use super::column::{Column, Row};
use super::column_names::{AS_WRITTEN, SITE_COLUMNS, STANDARD};
use super::draft::TableDraft;
use super::error::Problem;
use super::header::Header;
use super::reading::Reading;
use super::values::{ValueReader, keyword};
use pareido_core::table::{Columns, Labels, column_key};
use pareido_core::visit;
use std::mem::take;
use std::path::Path;

const MAX_TRIALS: usize = 50_000_000;
/// Bounds the memory that a very wide table takes.
const MAX_CELLS: usize = 1_000_000_000;
/// A guess from a file's first lines is trusted only so far.
const MAX_ROWS_RESERVED: usize = 16_000_000;

pub struct RowReader<'a> {
    header: &'a Header,
    draft: &'a mut TableDraft,
    checks: RowChecks<'a>,
    values: ValueReader<'a>,
    /// These are out of the draft until [`RowReader::finish`], so that they can grow on another thread.
    texts: Vec<TextColumn<'a>>,
    /// The draft's length before this file.
    first_row: usize,
    /// How many rows were for practice, or were no trial.
    passed_over: usize,
}

/// A column of text in the file, and the draft's column that it fills.
struct TextColumn<'a> {
    column: &'a Column,
    labels: Labels,
}

impl<'a> RowReader<'a> {
    pub fn new(header: &'a Header, reading: &Reading, draft: &'a mut TableDraft) -> RowReader<'a> {
        RowReader {
            header,
            checks: RowChecks::new(header),
            values: ValueReader::new(header),
            texts: take_text_columns(header, reading, draft),
            first_row: draft.columns.len(),
            passed_over: 0,
            draft,
        }
    }

    /// Growing the wide columns row by row would copy them, and take a third more memory.
    pub fn reserve(&mut self, likely_rows: usize) {
        let rows = likely_rows.min(MAX_ROWS_RESERVED);
        let table = &mut self.draft.columns;
        table.trial.reserve(rows);
        table.rating.reserve(rows);
        table.rt_ms.reserve(rows);
    }

    pub fn push(&mut self, batch: &[Row]) -> Result<(), Problem> {
        let trials = self.trials_in(batch)?;
        let table = &mut self.draft.columns;
        let rows = table.len() + trials.len();
        if rows > MAX_TRIALS || rows * self.texts.len() > MAX_CELLS {
            return Err(Problem::Limit(format!("{MAX_TRIALS} trials or {MAX_CELLS} cells")));
        }

        let (pushed, ()) = rayon::join(
            || push_values(&trials, &self.checks, &mut self.values, table),
            || push_texts(&trials, &mut self.texts),
        );
        pushed
    }

    /// The rows that go into the table. The others are counted.
    fn trials_in<'b>(&mut self, batch: &'b [Row]) -> Result<Vec<&'b Row>, Problem> {
        let mut trials = Vec::with_capacity(batch.len());
        for row in batch {
            if !self.header.passes_filters(row) {
                continue;
            }
            if self.checks.is_trial(row) && !self.checks.is_practice(row)? {
                trials.push(row);
            } else {
                self.passed_over += 1;
            }
        }
        self.draft.dropped_rows += batch.len() - trials.len();
        Ok(trials)
    }

    /// `separator` is `None` for a workbook.
    pub fn finish(self, file: &Path, separator: Option<u8>) -> Result<(), Problem> {
        self.values.check_decimal_marks(separator)?;
        let TableDraft { columns, notes, .. } = self.draft;
        if columns.len() == self.first_row && self.passed_over == 0 && !self.header.has_filters() {
            return Err(Problem::Empty);
        }
        put_back_text_columns(self.texts, columns);

        if self.passed_over > 0 {
            let file = file.display();
            notes.push(format!("{file}: rows passed over as practice or as no trial: {}.", self.passed_over));
        }
        let hint = "The column `rt` has no unit, so it is not taken as a time; give [[columns: rt_ms=rt]] or rt_s=rt.";
        let needs_hint = !self.values.has_times() && self.header.column("rt").is_some();
        if needs_hint && !notes.iter().any(|note| note == hint) {
            notes.push(hint.into());
        }
        Ok(())
    }
}

fn push_values(
    trials: &[&Row],
    checks: &RowChecks,
    values: &mut ValueReader,
    table: &mut Columns,
) -> Result<(), Problem> {
    for row in trials {
        checks.check(row)?;
        values.push(row, table)?;
    }
    Ok(())
}

fn push_texts(trials: &[&Row], texts: &mut [TextColumn]) {
    for TextColumn { column, labels } in texts {
        for row in trials {
            labels.push(column.cell(row));
        }
    }
}

/// Takes out of the draft each column of text that this file fills.
fn take_text_columns<'a>(header: &'a Header, reading: &Reading, draft: &mut TableDraft) -> Vec<TextColumn<'a>> {
    let mut texts = Vec::new();
    for (name, labels) in draft.columns.text_columns_mut() {
        if let Some(column) = header.column(name) {
            texts.push(TextColumn { column, labels: take(labels) });
        }
    }

    let earlier_rows = draft.columns.len();
    for column in header.columns.iter().filter(|column| !is_standard(column)) {
        if is_wanted(&column.ours, reading) {
            let labels = draft.columns.conditions.entry(column.ours.clone()).or_default();
            labels.pad_to(earlier_rows);
            texts.push(TextColumn { column, labels: take(labels) });
        } else if !draft.unread.contains(&column.ours) {
            draft.unread.push(column.ours.clone());
        }
    }
    texts
}

/// A column that this file lacks is empty in its rows.
fn put_back_text_columns(texts: Vec<TextColumn>, table: &mut Columns) {
    for TextColumn { column, labels } in texts {
        let standard = table.text_columns_mut().into_iter().find(|(name, _)| *name == column.ours);
        match standard {
            Some((_, standard)) => *standard = labels,
            None => table.conditions[&column.ours] = labels,
        }
    }

    let rows = table.len();
    for (_, labels) in table.text_columns_mut() {
        labels.pad_to(rows);
    }
    for labels in table.conditions.values_mut() {
        labels.pad_to(rows);
    }
}

fn is_standard(column: &Column) -> bool {
    STANDARD.contains(&column.ours.as_str())
}

/// The conditions that tell people and visits apart are always read.
fn is_wanted(condition: &str, reading: &Reading) -> bool {
    visit::column::ALL.contains(&condition)
        || SITE_COLUMNS.contains(&condition)
        || condition.starts_with(AS_WRITTEN)
        || reading.conditions.as_ref().is_none_or(|names| names.iter().any(|name| column_key(name) == condition))
}

/// Judges a row as a whole: whether it is a trial, and whether it can be read in only one way.
struct RowChecks<'a> {
    participant: Option<&'a Column>,
    item: Option<&'a Column>,
    truth: Option<&'a Column>,
    response: Option<&'a Column>,
    practice: Option<&'a Column>,
    /// Our standard columns that are read from several of the file's.
    repeated: Vec<&'a Column>,
    /// jsPsych's name for the kind of screen.
    trial_type: Option<&'a Column>,
    /// jsPsych gives a row to every screen, with the instructions as its stimulus and a key as its response.
    is_jspsych: bool,
}

impl<'a> RowChecks<'a> {
    fn new(header: &'a Header) -> RowChecks<'a> {
        RowChecks {
            participant: header.column("participant"),
            item: header.column("item"),
            truth: header.column("truth"),
            response: header.column("response"),
            practice: header.column("practice"),
            repeated: header.columns.iter().filter(|column| is_standard(column) && column.places.len() > 1).collect(),
            trial_type: header.column("trial_type"),
            is_jspsych: header.column("trial_type").is_some() && header.column("time_elapsed").is_some(),
        }
    }

    /// Instructions, fixation crosses and totals have no truth, no item and no yes or no.
    fn is_trial(&self, row: &Row) -> bool {
        if let Some(truth) = self.truth {
            if !is_missing(truth.cell(row)) {
                return true;
            }
            if self.is_jspsych {
                return false;
            }
        }
        if self.response.is_some_and(|response| RESPONSES.meaning(response.cell(row)).is_some()) {
            return true;
        }
        match self.item {
            Some(item) => !is_missing(item.cell(row)),
            // With neither items nor truths, nothing tells a skipped trial from another screen.
            None => self.truth.is_none(),
        }
    }

    fn is_practice(&self, row: &Row) -> Result<bool, Problem> {
        Ok(keyword(self.practice, &FLAGS, row)? == Some(true))
    }

    fn check(&self, row: &Row) -> Result<(), Problem> {
        for column in &self.repeated {
            column.check_agreement(row)?;
        }
        self.check_button(row)?;
        if let Some(participant) = self.participant
            && participant.cell(row).is_empty()
        {
            return Err(participant.complain(row.number, "", "is empty; every answer needs its participant's id"));
        }
        Ok(())
    }

    /// On jsPsych's screens with buttons the response is the button's place, so 0 is the first and need not be a no.
    fn check_button(&self, row: &Row) -> Result<(), Problem> {
        let Some(trial_type) = self.trial_type else { return Ok(()) };
        let Some(response) = self.response else { return Ok(()) };
        let written = response.written(row);
        let has_buttons = trial_type.cell(row).ends_with("button-response");
        if has_buttons && written.parse::<f64>().is_ok_and(f64::is_finite) && response.renamed_cell(row).is_none() {
            let complaint = "is a button's place, counted from 0; say what each button meant, \
                as in [[values: response:0=yes]] [[values: response:1=no]]";
            return Err(response.complain(row.number, written, complaint));
        }
        Ok(())
    }
}
