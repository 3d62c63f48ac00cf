//! Adds one file's rows to a table.

use super::Loaded;
use super::cells::{FLAGS, Keywords, Numbers, RESPONSES, TRUTHS, is_missing};
use super::column::Column;
use super::error::{Problem, shown};
use super::header::{AS_WRITTEN, Header, STANDARD};
use super::ids::SITE_COLUMNS;
use super::reading::Reading;
use csv::StringRecord;
use pareido_core::table::{Labels, TrialTable, column_key};
use pareido_core::visit;
use std::mem::take;

const MAX_TRIALS: usize = 50_000_000;
/// Bounds the memory that a very wide table takes.
const MAX_CELLS: usize = 1_000_000_000;

pub struct Rows<'a> {
    header: &'a Header,
    loaded: &'a mut Loaded,
    /// The columns of text, which are out of the table until [`Rows::finish`] so that they can grow on another thread.
    texts: Vec<(&'a Column, Labels)>,
    participant: Option<&'a Column>,
    item: Option<&'a Column>,
    repeated: Vec<&'a Column>,
    truth: Option<&'a Column>,
    response: Option<&'a Column>,
    located: Option<&'a Column>,
    practice: Option<&'a Column>,
    simulated: Option<&'a Column>,
    emulated: Option<&'a Column>,
    trial: NumberColumn<'a>,
    count: NumberColumn<'a>,
    false_faces: NumberColumn<'a>,
    rating: NumberColumn<'a>,
    time: NumberColumn<'a>,
    times_are_seconds: bool,
    /// jsPsych gives a row to every screen, with the instructions as its stimulus and a key as its response.
    is_jspsych: bool,
    /// jsPsych's name for the kind of screen.
    trial_type: Option<&'a Column>,
    /// The file is an export of ours, in which a time of 0 was really stored.
    is_export: bool,
    first_row: usize,
    passed_over: usize,
}

const LABELS: [&str; 7] = ["participant", "item", "group", "form", "session", "replicate", "pattern_of"];

/// In the order of [`LABELS`].
pub fn labels_of(table: &mut TrialTable) -> [&mut Labels; 7] {
    let TrialTable { participant, item, group, form, session, replicate, pattern_of, .. } = table;
    [participant, item, group, form, session, replicate, pattern_of]
}

impl<'a> Rows<'a> {
    pub fn new(header: &'a Header, reading: &Reading, loaded: &'a mut Loaded) -> Rows<'a> {
        let first_row = loaded.table.len();
        let standard = LABELS.into_iter().zip(labels_of(&mut loaded.table));
        let mut texts: Vec<_> =
            standard.filter_map(|(name, labels)| Some((header.column(name)?, take(labels)))).collect();
        for column in header.columns.iter().filter(|column| !STANDARD.contains(&column.ours.as_str())) {
            if is_wanted(&column.ours, reading) {
                let labels = loaded.table.conditions.entry(column.ours.clone()).or_default();
                labels.pad_to(first_row);
                texts.push((column, take(labels)));
            } else if !loaded.unread.contains(&column.ours) {
                loaded.unread.push(column.ours.clone());
            }
        }
        let numbers = |column| NumberColumn { column, numbers: Numbers::default() };
        let is_standard = |column: &&Column| STANDARD.contains(&column.ours.as_str());
        Rows {
            participant: header.column("participant"),
            item: header.column("item"),
            repeated: header.columns.iter().filter(is_standard).filter(|column| column.places.len() > 1).collect(),
            truth: header.column("truth"),
            response: header.column("response"),
            located: header.column("located"),
            practice: header.column("practice"),
            simulated: header.column("simulated"),
            emulated: header.column("emulated"),
            trial: numbers(header.column("trial")),
            count: numbers(header.column("count")),
            false_faces: numbers(header.column("false_faces")),
            rating: numbers(header.column("rating")),
            time: numbers(header.column("rt_ms").or(header.column("rt_s"))),
            times_are_seconds: header.column("rt_ms").is_none(),
            is_jspsych: header.column("trial_type").is_some() && header.column("time_elapsed").is_some(),
            trial_type: header.column("trial_type"),
            is_export: header.column(visit::column::INSTANCE).is_some(),
            passed_over: 0,
            header,
            loaded,
            texts,
            first_row,
        }
    }

    /// Growing the wide columns row by row would copy them, and take a third more memory.
    pub fn reserve(&mut self, rows: usize) {
        const MAX_GUESS: usize = 16_000_000;
        let TrialTable { trial, rating, rt_ms, .. } = &mut self.loaded.table;
        trial.reserve(rows.min(MAX_GUESS));
        [rating, rt_ms].into_iter().for_each(|column| column.reserve(rows.min(MAX_GUESS)));
    }

    /// Takes rows of the file, each with its number.
    pub fn push(&mut self, batch: &[(u64, StringRecord)]) -> Result<(), Problem> {
        let mut trials = Vec::with_capacity(batch.len());
        for (row, record) in batch {
            if self.admits(record, *row)? {
                trials.push((*row, record));
            } else {
                self.loaded.dropped_rows += 1;
            }
        }
        let rows = self.loaded.table.len() + trials.len();
        if rows > MAX_TRIALS || rows * self.texts.len() > MAX_CELLS {
            return Err(Problem::Limit(format!("{MAX_TRIALS} trials or {MAX_CELLS} cells")));
        }
        let mut texts = take(&mut self.texts);
        let push_texts = || {
            for (column, labels) in &mut texts {
                trials.iter().for_each(|(_, record)| labels.push(column.cell(record)));
            }
        };
        let push_values = || trials.iter().try_for_each(|&(row, record)| self.push_values(record, row));
        let (pushed, ()) = rayon::join(push_values, push_texts);
        self.texts = texts;
        pushed
    }

    fn admits(&mut self, record: &StringRecord, row: u64) -> Result<bool, Problem> {
        if !self.header.accepts(record) {
            return Ok(false);
        }
        if !self.is_trial(record) || keyword(self.practice, &FLAGS, record, row)? == Some(true) {
            self.passed_over += 1;
            return Ok(false);
        }
        Ok(true)
    }

    fn push_values(&mut self, record: &StringRecord, row: u64) -> Result<(), Problem> {
        for column in &self.repeated {
            column.check_agreement(record, row)?;
        }
        self.check_button(record, row)?;
        if let Some(participant) = self.participant.filter(|column| column.cell(record).is_empty()) {
            return Err(participant.complain(row, "", "is empty; every answer needs its participant's id"));
        }
        self.push_flags(record, row)?;

        let table = &mut self.loaded.table;

        table.truth.push(keyword(self.truth, &TRUTHS, record, row)?);
        table.response.push(keyword(self.response, &RESPONSES, record, row)?.unwrap_or_default());
        table.located.push(keyword(self.located, &FLAGS, record, row)?);
        table.trial.push(self.trial.read(record, row, "a whole number from 0 up", whole)?);
        table.count.push(self.count.read(record, row, "a number of faces", whole)?);
        table.false_faces.push(self.false_faces.read(record, row, "a number of faces", whole)?);
        table.rating.push(self.rating.read(record, row, "a number", Some)?);
        let time = self.time.read(record, row, "a time of 0 or more", |time| (time >= 0.0).then_some(time))?;
        // E-Prime writes 0 where no key was pressed.
        let time = time.filter(|&time| time > 0.0 || self.is_export);
        // Rounded to nanoseconds, so that 1.001 s is 1001 ms and not 1000.9999999999999.
        table.rt_ms.push(time.map(|time| if self.times_are_seconds { (time * 1e9).round() / 1e6 } else { time }));

        Ok(())
    }

    /// On jsPsych's screens with buttons the response is the button's place, so 0 is the first and need not be a no.
    fn check_button(&self, record: &StringRecord, row: u64) -> Result<(), Problem> {
        let Some((trial_type, response)) = self.trial_type.zip(self.response) else { return Ok(()) };
        let written = response.written(record);
        let has_buttons = trial_type.cell(record).ends_with("button-response");
        if has_buttons && written.parse::<f64>().is_ok_and(f64::is_finite) && response.renamed_cell(record).is_none() {
            let complaint = "is a button's place, counted from 0; say what each button meant, \
                as in --value response:0=yes --value response:1=no";
            return Err(response.complain(row, written, complaint));
        }
        Ok(())
    }

    /// Instructions, fixation crosses and totals have no truth, no item and no yes or no.
    fn is_trial(&self, record: &StringRecord) -> bool {
        let has = |column: Option<&Column>| column.map(|column| !is_missing(column.cell(record)));
        match has(self.truth) {
            Some(true) => true,
            Some(false) if self.is_jspsych => false,
            truth => {
                let is_answer = self.response.is_some_and(|column| RESPONSES.meaning(column.cell(record)).is_some());
                is_answer || has(self.item).or(truth).unwrap_or(true)
            }
        }
    }

    fn push_flags(&mut self, record: &StringRecord, row: u64) -> Result<(), Problem> {
        let table = &mut self.loaded.table;
        let is_first = table.is_empty();
        for (name, column, flag) in
            [("simulated", self.simulated, &mut table.simulated), ("emulated", self.emulated, &mut table.emulated)]
        {
            let is_set = keyword(column, &FLAGS, record, row)? == Some(true);
            if is_first {
                *flag = is_set;
            } else if *flag != is_set {
                let complaint = format!("differs from the rows before it. Real and {name} answers are never mixed");
                let value = column.map_or("", |column| column.cell(record));
                let complaint = complaint + "; use them apart";
                return Err(Problem::Cell { row, column: name.into(), value: shown(value), complaint });
            }
        }
        Ok(())
    }

    /// `separator` is `None` for a workbook.
    pub fn finish(self, file: &str, separator: Option<u8>) -> Result<(), Problem> {
        // Spreadsheets write semicolons where the comma is the decimal mark, and there 1.234 ms may be over a second.
        let usual: &[char] = if separator == Some(b';') { &['.', ','] } else { &['.'] };
        self.rating.check(usual)?;
        self.time.check(if self.times_are_seconds { &['.', ','] } else { &usual[usual.len() - 1..] })?;
        self.trial.check(&[])?;
        self.count.check(usual)?;

        let Loaded { table, notes, .. } = self.loaded;
        let rows = table.len();
        if rows == self.first_row && self.passed_over == 0 && !self.header.has_filters() {
            return Err(Problem::Empty);
        }
        for (column, labels) in self.texts {
            match LABELS.iter().position(|name| *name == column.ours) {
                Some(index) => *labels_of(table)[index] = labels,
                None => table.conditions[&column.ours] = labels,
            }
        }
        labels_of(table).into_iter().for_each(|labels| labels.pad_to(rows));
        table.conditions.values_mut().for_each(|labels| labels.pad_to(rows));
        if self.passed_over > 0 {
            notes.push(format!("{file}: rows passed over as practice or as no trial: {}.", self.passed_over));
        }
        let hint = "The column `rt` has no unit, so it is not taken as a time; give --column rt_ms=rt or rt_s=rt.";
        if self.time.column.is_none() && self.header.column("rt").is_some() && !notes.iter().any(|note| note == hint) {
            notes.push(hint.into());
        }
        Ok(())
    }
}

/// The conditions that tell people and visits apart are always read.
fn is_wanted(condition: &str, reading: &Reading) -> bool {
    visit::column::ALL.contains(&condition)
        || SITE_COLUMNS.contains(&condition)
        || condition.starts_with(AS_WRITTEN)
        || reading.conditions.as_ref().is_none_or(|names| names.iter().any(|name| column_key(name) == condition))
}

fn keyword<T: Copy>(
    column: Option<&Column>,
    words: &Keywords<T>,
    record: &StringRecord,
    row: u64,
) -> Result<Option<T>, Problem> {
    let Some(column) = column else { return Ok(None) };
    match column.cell(record) {
        cell if is_missing(cell) => Ok(None),
        cell => words.meaning(cell).map(Some).ok_or_else(|| {
            let option = format!("--value '{}:{}={}'", column.ours, shown(cell), words.example);
            column.complain(row, cell, format!("is not {}; correct it, or map it as in {option}", words.expected))
        }),
    }
}

fn whole<T: TryFrom<i64>>(number: f64) -> Option<T> {
    T::try_from(number as i64).ok().filter(|_| number == number as i64 as f64)
}

struct NumberColumn<'a> {
    column: Option<&'a Column>,
    numbers: Numbers,
}

impl NumberColumn<'_> {
    fn read<T>(
        &mut self,
        record: &StringRecord,
        row: u64,
        expected: &str,
        convert: impl Fn(f64) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let Some(column) = self.column else { return Ok(None) };
        match column.cell(record) {
            cell if is_missing(cell) => Ok(None),
            cell => self.numbers.parse(cell, row).and_then(convert).map(Some).ok_or_else(|| {
                let (ours, value) = (&column.ours, shown(cell));
                let remedy =
                    format!("take it as missing with --value '{ours}:{value}=', or drop it with --column {ours}=");
                column.complain(row, cell, format!("is not {expected}; correct the column, {remedy}"))
            }),
        }
    }

    fn check(&self, usual_marks: &[char]) -> Result<(), Problem> {
        let Some((column, (row, cell))) = self.column.zip(self.numbers.doubtful(usual_marks)) else { return Ok(()) };
        Err(column.complain(
            *row,
            cell,
            "could be a fraction or thousands; save the column with no thousands separator",
        ))
    }
}
