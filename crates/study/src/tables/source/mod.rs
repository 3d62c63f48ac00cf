//! Turns a file into rows of text, and finds the header among them.

mod text;
mod workbook;

use super::header::Header;
use super::reading::Request;
use super::{Loaded, Problem};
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
const ZIP_START: &[u8; 4] = b"PK\x03\x04";

pub fn read(request: &Request, loaded: &mut Loaded) -> Result<(), Problem> {
    let file = File::open(request.path)?;
    let mut head = Vec::new();
    (&file).take(HEAD_BYTES).read_to_end(&mut head)?;
    if head.starts_with(ZIP_START) {
        workbook::read(file, request, loaded)
    } else {
        text::read(&head, file, request, loaded)
    }
}

/// A pipe is none, since it could not be read a second time.
pub fn is_workbook(path: &Path) -> bool {
    let mut start = [0; ZIP_START.len()];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *ZIP_START
}

/// Rows that are read one at a time.
trait Source {
    /// Fills `record` with the next row, and returns its number in the file.
    fn next(&mut self, record: &mut StringRecord) -> Result<Option<u64>, Problem>;

    /// Reads past any title, up to the first row that names the columns needed. If none does, the error is about the
    /// row that looks most like a header.
    fn header(&mut self, request: &Request) -> Result<Header, Problem> {
        let (mut record, mut likeliest) = (StringRecord::new(), StringRecord::new());
        let filled = |record: &StringRecord| record.iter().filter(|cell| !cell.trim().is_empty()).count();
        for _ in 0..MAX_ROWS_ABOVE_HEADER {
            if self.next(&mut record)?.is_none() {
                break;
            }
            if record.len() > MAX_COLUMNS {
                return Err(Problem::Limit(format!("{MAX_COLUMNS} columns")));
            }
            let rank = |record| (Header::likeness(record, request.reading), filled(record));
            if rank(&record).0 > 0
                && let Ok(header) = Header::new(&record, request)
            {
                return Ok(header);
            }
            if rank(&record) > rank(&likeliest) {
                likeliest = record.clone();
            }
        }
        if filled(&likeliest) == 0 { Err(Problem::Empty) } else { Header::new(&likeliest, request) }
    }
}

fn is_blank(record: &StringRecord) -> bool {
    record.as_slice().chars().all(char::is_whitespace)
}
