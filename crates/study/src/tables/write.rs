//! Writes a trial table as tidy CSV that reads back to the same table.

use super::header::STANDARD;
use pareido_core::table::{Labels, TrialTable, column_key};
use pareido_files::Existing;
use std::io::{self, Write};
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
        number.map_or(Value::Missing, |number| Value::Number(number.into()))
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

    /// Writes the header and `rows` as separated text, with `missing` in the empty cells.
    pub fn write_text(
        &self,
        out: impl Write,
        rows: impl Iterator<Item = usize>,
        separator: u8,
        missing: &str,
    ) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
        writer.write_record(self.fields.iter().map(|field| guarded(&field.name).into_owned()))?;
        for row in rows {
            for field in &self.fields {
                match (field.cell)(row) {
                    Value::Missing => writer.write_field(missing)?,
                    Value::Text(text) => writer.write_field(guarded(text).as_bytes())?,
                    Value::Number(number) => writer.write_field(number.to_string())?,
                }
            }
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()
    }

    pub fn write_csv(&self, path: &Path, existing: Existing) -> Result<(), pareido_files::Error> {
        pareido_files::write_with(path, existing, |file| self.write_text(file, 0..self.rows, b',', ""))
    }
}

/// Writes a table, whole or not at all. Its `simulated` and `emulated` flags become columns.
pub fn write_csv(table: &TrialTable, path: &Path, existing: Existing) -> Result<(), pareido_files::Error> {
    Sheet::trials(table).write_csv(path, existing)
}

/// Whether a spreadsheet would run the text, or it looks like such text that has been guarded.
fn needs_guard(text: &str) -> bool {
    let is_number =
        || text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')) && text.parse::<f64>().is_ok();
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@']) && !is_number()
}

/// A leading apostrophe keeps users' text from becoming a formula.
fn guarded(text: &str) -> std::borrow::Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}
