//! One row per answer, with the marks in a file beside it.

use crate::Result;
use crate::export::exporter::{ExportContent, Exporter, Format};
use crate::export::output::{Companion, ExportOutput, PlannedFile};
use pareido_study::tables::{MARKS_SUFFIX, Sheet};

impl Format {
    pub const CSV: Format =
        Format { name: "csv", about: "One row per answer; marks go in a file beside it", exporter: |_| Box::new(Csv) };
}

struct Csv;

impl Exporter for Csv {
    fn output<'a>(&'a self, content: &'a ExportContent) -> Result<ExportOutput<'a>> {
        let table = content.table;
        let trials = PlannedFile::streamed("trials.csv", |out| Sheet::trials(table).stream_csv(out));
        let marks = Companion {
            suffix: MARKS_SUFFIX,
            has_rows: !table.marks.is_empty(),
            fill: Box::new(|out| Sheet::marks(table).stream_csv(out)),
        };
        Ok(ExportOutput::File { main: trials, companions: vec![marks] })
    }
}
