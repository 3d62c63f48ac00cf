//! A workbook with a sheet of trials and a sheet of marks.

use crate::export::exporter::{ExportContent, Exporter, Format};
use crate::export::output::{ExportOutput, PlannedFile};
use crate::{Error, Result};
use pareido_study::tables::{MARKS_SHEET, Sheet, stream_xlsx};

/// Below the header.
const MAX_ROWS: usize = 1_048_575;

impl Format {
    pub const XLSX: Format = Format { name: "xlsx", about: "The same as a workbook", exporter: |_| Box::new(Xlsx) };
}

struct Xlsx;

impl Exporter for Xlsx {
    fn output<'a>(&'a self, content: &'a ExportContent) -> Result<ExportOutput<'a>> {
        let table = content.table;
        if table.len().max(table.marks.len()) > MAX_ROWS {
            return Err(Error::Refused(format!("Excel holds at most {MAX_ROWS} rows; use [[format: csv]]")));
        }
        let workbook = PlannedFile::streamed("trials.xlsx", |out| {
            stream_xlsx(&[("trials", &Sheet::trials(table)), (MARKS_SHEET, &Sheet::marks(table))], out)
        });
        Ok(ExportOutput::File { main: workbook, companions: Vec::new() })
    }
}
