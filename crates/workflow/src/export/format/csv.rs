//! One row per answer, with the marks in a file beside it.

use crate::Result;
use crate::export::exporter::{Content, Exporter};
use crate::export::output::{Companion, Output, PlannedFile};
use pareido_study::tables::{MARKS_SUFFIX, Sheet};

pub struct Csv;

impl Exporter for Csv {
    fn output<'a>(&'a self, content: &'a Content) -> Result<Output<'a>> {
        let table = content.table;
        let trials = PlannedFile::streamed("trials.csv", |out| Sheet::trials(table).stream_csv(out));
        let marks = Companion {
            suffix: MARKS_SUFFIX,
            has_rows: !table.marks.is_empty(),
            fill: Box::new(|out| Sheet::marks(table).stream_csv(out)),
        };
        Ok(Output::File { main: trials, companions: vec![marks] })
    }
}
