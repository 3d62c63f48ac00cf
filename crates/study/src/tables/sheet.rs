//! Rows and columns on their way out, as tidy CSV, TSV or xlsx.
//!
//! Each format streams to any writer, so it can go to memory as well as to a file.

use super::spelling::guarded;
use pareido_files::{Existing, Staged};
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use std::borrow::Cow;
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
        // Adding 0 turns −0 into 0.
        number.map_or(Value::Missing, |number| Value::Number(number.into() + 0.0))
    }
}

/// A column of an export, with the cell for each row.
pub struct SheetColumn<'a> {
    pub name: String,
    pub cell: Box<dyn Fn(usize) -> Value<'a> + 'a>,
}

impl<'a> SheetColumn<'a> {
    pub fn new(name: &str, cell: impl Fn(usize) -> Value<'a> + 'a) -> SheetColumn<'a> {
        SheetColumn { name: name.into(), cell: Box::new(cell) }
    }
}

/// Every format is written from a sheet, so that each column is defined once.
pub struct Sheet<'a> {
    pub fields: Vec<SheetColumn<'a>>,
    pub rows: usize,
}

/// How a sheet is written as text.
struct Dialect {
    separator: u8,
    /// Stands for a missing value.
    missing: &'static str,
    /// Makes users' text safe to write.
    clean: fn(&str) -> Cow<str>,
}

const CSV: Dialect = Dialect { separator: b',', missing: "", clean: guarded };
/// As BIDS wants it: with `n/a` for a missing value, and no tab or line break inside a cell.
const TSV: Dialect =
    Dialect { separator: b'\t', missing: "n/a", clean: |text| guarded(text).replace(char::is_control, " ").into() };

impl Sheet<'_> {
    /// Writes a file whole or not at all. Only its owner can read it.
    pub fn write_csv(&self, path: &Path, existing: Existing) -> Result<(), pareido_files::Error> {
        Staged::new(path, existing)?.private().write(|file| self.stream_csv(file))
    }

    pub fn to_csv(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.stream_csv(&mut bytes).expect("writing to memory does not fail");
        bytes
    }

    pub fn stream_csv(&self, out: impl Write) -> io::Result<()> {
        self.stream_text(out, 0..self.rows, &CSV)
    }

    /// Writes the header and these rows as BIDS wants them.
    pub fn stream_tsv(&self, out: impl Write, rows: impl Iterator<Item = usize>) -> io::Result<()> {
        self.stream_text(out, rows, &TSV)
    }

    fn stream_text(&self, out: impl Write, rows: impl Iterator<Item = usize>, dialect: &Dialect) -> io::Result<()> {
        let Dialect { separator, missing, clean } = *dialect;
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
            // A record with no fields ends the line.
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()
    }

    /// The header is bold, and stays in view.
    fn fill_worksheet(&self, worksheet: &mut Worksheet) -> Result<(), XlsxError> {
        let bold = Format::new().set_bold();
        worksheet.set_freeze_panes(1, 0)?;
        for (column, field) in (0..).zip(&self.fields) {
            worksheet.write_string_with_format(0, column, &field.name, &bold)?;
            for (line, row) in (1..).zip(0..self.rows) {
                match (field.cell)(row) {
                    Value::Missing => continue,
                    Value::Text(text) => worksheet.write_string(line, column, text)?,
                    Value::Number(number) => worksheet.write_number(line, column, number)?,
                };
            }
        }
        worksheet.autofit();
        Ok(())
    }
}

/// Writes named sheets as one workbook. Text is stored as text, so it is never a formula and keeps its zeros.
pub fn stream_xlsx(sheets: &[(&str, &Sheet)], out: impl Write + Send) -> io::Result<()> {
    let written = workbook_of(sheets).and_then(|mut workbook| workbook.save_to_writer(out));
    written.map_err(|error| io::Error::other(format!("{error} Export CSV if the table is too large for Excel.")))
}

fn workbook_of(sheets: &[(&str, &Sheet)]) -> Result<Workbook, XlsxError> {
    let mut workbook = Workbook::new();
    for &(name, sheet) in sheets {
        let worksheet = workbook.add_worksheet().set_name(name)?;
        sheet.fill_worksheet(worksheet)?;
    }
    Ok(workbook)
}
