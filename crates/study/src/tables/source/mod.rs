//! Turns a file into rows of text, and finds the header among them.

mod text;
mod workbook;

use super::header::Header;
use super::{Loaded, Problem, Reading};
use csv::StringRecord;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// How much of a file decides its kind, encoding and separator.
const HEAD_BYTES: u64 = 4 << 20;
/// Rows go into the table about this much text at a time.
const BATCH_BYTES: usize = 128 << 10;
const MAX_ROWS_ABOVE_HEADER: usize = 100;
const MAX_COLUMNS: usize = 4096;

pub fn read(path: &Path, reading: &Reading, loaded: &mut Loaded) -> Result<(), Problem> {
    let file = File::open(path)?;
    let mut head = Vec::new();
    (&file).take(HEAD_BYTES).read_to_end(&mut head)?;
    if head.starts_with(b"PK\x03\x04") {
        workbook::read(file, path, reading, loaded)
    } else {
        text::read(&head, file, path, reading, loaded)
    }
}

/// Rows that are read one at a time.
trait Source {
    /// Fills `record` with the next row, and returns its number in the file.
    fn next(&mut self, record: &mut StringRecord) -> Result<Option<u64>, Problem>;

    /// Reads past any title, up to the first row that names the columns needed. If none does, the error is about the
    /// row that looks most like a header.
    fn header(&mut self, reading: &Reading, path: &Path) -> Result<Header, Problem> {
        let (mut record, mut likeliest) = (StringRecord::new(), StringRecord::new());
        let filled = |record: &StringRecord| record.iter().filter(|cell| !cell.trim().is_empty()).count();
        for _ in 0..MAX_ROWS_ABOVE_HEADER {
            if self.next(&mut record)?.is_none() {
                break;
            }
            if record.len() > MAX_COLUMNS {
                return Err(Problem::Limit(format!("{MAX_COLUMNS} columns")));
            }
            let rank = |record| (Header::likeness(record, reading), filled(record));
            if rank(&record).0 > 0
                && let Ok(header) = Header::new(&record, reading, path)
            {
                return Ok(header);
            }
            if rank(&record) > rank(&likeliest) {
                likeliest = record.clone();
            }
        }
        if filled(&likeliest) == 0 { Err(Problem::Empty) } else { Header::new(&likeliest, reading, path) }
    }
}

fn is_blank(record: &StringRecord) -> bool {
    record.as_slice().chars().all(char::is_whitespace)
}
