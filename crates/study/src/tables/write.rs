//! Writes tables as tidy CSV, TSV or xlsx, which only their owner can read. A trial table reads back the same.

use super::header::STANDARD;
use super::marks::{GEOMETRY, KEYS, SHOWING};
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::table::{Labels, TrialTable, column_key};
use pareido_files::{Existing, Staged};
use rust_xlsxwriter::{Format, Workbook, XlsxError};
use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

/// A cell of an export.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Missing,
    Text(&'a str),
    Number(f64),
}

impl<'a> Value<'a> {
    pub fn text(text: &'a str) -> Value<'a> {
        if text.is_empty() { Value::Missing } else { Value::Text(text) }
    }

    pub fn number(number: Option<impl Into<f64>>) -> Value<'a> {
        // Adding 0 turns −0 into 0.
        number.map_or(Value::Missing, |number| Value::Number(number.into() + 0.0))
    }
}

/// A column of an export, with the cell for each row.
pub struct Field<'a> {
    pub name: String,
    pub cell: Box<dyn Fn(usize) -> Value<'a> + 'a>,
}

impl<'a> Field<'a> {
    pub fn new(name: &str, cell: impl Fn(usize) -> Value<'a> + 'a) -> Field<'a> {
        Field { name: name.into(), cell: Box::new(cell) }
    }

    fn labels(name: &str, labels: &'a Labels) -> Field<'a> {
        Field::new(name, |row| Value::text(labels.get(row)))
    }
}

/// Every format is written from a sheet, so that each column is defined once.
pub struct Sheet<'a> {
    pub fields: Vec<Field<'a>>,
    pub rows: usize,
}

impl<'a> Sheet<'a> {
    /// The table's columns, less those that no row fills. `simulated` is always there.
    pub fn trials(table: &'a TrialTable) -> Sheet<'a> {
        let mut fields = vec![
            Field::labels("participant", &table.participant),
            Field::labels("group", &table.group),
            Field::labels("form", &table.form),
            Field::labels("session", &table.session),
            Field::labels("replicate", &table.replicate),
            Field::new("trial", |row| Value::number(table.trial[row])),
            Field::labels("item", &table.item),
            Field::labels("pattern_of", &table.pattern_of),
            Field::new("truth", |row| Value::text(table.truth[row].map_or("", |truth| truth.name()))),
            Field::new("response", |row| Value::Text(table.response[row].name())),
            Field::new("count", |row| Value::number(table.count[row])),
            Field::new("located", |row| Value::number(table.located[row])),
            Field::new("false_faces", |row| Value::number(table.false_faces[row])),
            Field::new("rating", |row| Value::number(table.rating[row])),
            Field::new("rt_ms", |row| Value::number(table.rt_ms[row])),
        ];
        for (name, labels) in &table.conditions {
            let is_taken = STANDARD.contains(&column_key(name).as_str());
            fields.push(Field::labels(&if is_taken { format!("{name}_condition") } else { name.clone() }, labels));
        }
        fields.push(Field::new("simulated", |_| Value::number(Some(table.simulated))));
        fields.push(Field::new("emulated", |_| Value::number(table.emulated.then_some(1))));
        fields.retain(|field| table.is_empty() || (0..table.len()).any(|row| (field.cell)(row) != Value::Missing));
        Sheet { fields, rows: table.len() }
    }

    /// One row per mark, with the columns that name its trial. A point has no radii.
    pub fn marks(table: &'a TrialTable) -> Sheet<'a> {
        let is_key = |name: &str| KEYS.contains(&name) || ["simulated", "emulated"].contains(&name);
        let of_trial = Sheet::trials(table).fields.into_iter().filter(|field| is_key(&field.name));
        let mut fields: Vec<_> =
            of_trial.map(|Field { name, cell }| Field::new(&name, move |index| cell(table.marks[index].0))).collect();
        for (place, name) in GEOMETRY.into_iter().enumerate() {
            fields.push(Field::new(name, move |index| match table.marks[index].1 {
                Mark::Point(Point { x, y }) => Value::number([x, y].get(place).copied()),
                Mark::Ellipse(Ellipse { cx, cy, rx, ry, theta }) => Value::Number([cx, cy, rx, ry, theta][place]),
            }));
        }
        if let Some(showings) = showings(table) {
            fields.push(Field::new(SHOWING, move |index| Value::number(Some(showings[table.marks[index].0]))));
        }
        Sheet { fields, rows: table.marks.len() }
    }

    pub fn write_csv(&self, path: &Path, existing: Existing) -> Result<(), pareido_files::Error> {
        Staged::new(path, existing)?.private().write(|file| self.write_text(file, 0..self.rows, b',', "", guarded))
    }

    /// Some rows as BIDS wants them: with `n/a` for a missing value, and no tab or line break inside a cell.
    pub fn write_tsv(&self, out: impl Write, rows: Range<usize>) -> io::Result<()> {
        self.write_text(out, rows, b'\t', "n/a", |text| guarded(text).replace(char::is_control, " ").into())
    }

    fn write_text(
        &self,
        out: impl Write,
        rows: Range<usize>,
        separator: u8,
        missing: &str,
        clean: fn(&str) -> Cow<str>,
    ) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
        writer.write_record(self.fields.iter().map(|field| clean(&field.name).into_owned()))?;
        for row in rows {
            for field in &self.fields {
                match (field.cell)(row) {
                    Value::Missing => writer.write_field(missing)?,
                    Value::Text(text) => writer.write_field(clean(text).as_bytes())?,
                    Value::Number(number) => writer.write_field(number.to_string())?,
                }
            }
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()
    }
}

/// For each row, how many rows up to it have the same [`KEYS`]. It is `None` if no two rows do.
fn showings(table: &TrialTable) -> Option<Vec<u32>> {
    let labels = [&table.participant, &table.form, &table.session, &table.replicate, &table.item];
    let mut counts = HashMap::new();
    let mut showings = Vec::new();
    for row in 0..table.len() {
        let count = counts.entry((labels.map(|labels| labels.codes()[row]), table.trial[row])).or_insert(0);
        *count += 1;
        showings.push(*count);
    }
    (counts.len() < table.len()).then_some(showings)
}

/// Writes a table, whole or not at all. Its `simulated` and `emulated` flags become columns.
pub fn write_csv(table: &TrialTable, path: &Path, existing: Existing) -> Result<(), pareido_files::Error> {
    Sheet::trials(table).write_csv(path, existing)
}

/// Writes named sheets as one workbook. Text is stored as text, so it is never a formula and keeps its zeros.
pub fn write_xlsx(sheets: &[(&str, &Sheet)], path: &Path, existing: Existing) -> Result<(), pareido_files::Error> {
    let fill = |file: &mut (dyn Write + Send)| -> Result<(), XlsxError> {
        let (mut workbook, bold) = (Workbook::new(), Format::new().set_bold());
        for (name, sheet) in sheets {
            let page = workbook.add_worksheet().set_name(*name)?.set_freeze_panes(1, 0)?;
            for (column, field) in (0..).zip(&sheet.fields) {
                page.write_string_with_format(0, column, &field.name, &bold)?;
                for (line, row) in (1..).zip(0..sheet.rows) {
                    match (field.cell)(row) {
                        Value::Missing => continue,
                        Value::Text(text) => page.write_string(line, column, text)?,
                        Value::Number(number) => page.write_number(line, column, number)?,
                    };
                }
            }
            page.autofit();
        }
        workbook.save_to_writer(file)
    };
    let remedy = |error| io::Error::other(format!("{error} Export CSV if the table is too large for Excel."));
    Staged::new(path, existing)?.private().write(|file| fill(file).map_err(remedy))
}

/// Whether a spreadsheet would run the text, or it looks like such text that has been guarded.
fn needs_guard(text: &str) -> bool {
    let is_number =
        || text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')) && text.parse::<f64>().is_ok();
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@']) && !is_number()
}

/// A leading apostrophe keeps users' text from becoming a formula.
fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}
