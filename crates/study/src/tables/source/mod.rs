//! Turns a file into rows of text, and adds them to a draft.

mod row_source;
mod text;
mod workbook;

use super::draft::TableDraft;
use super::error::Problem;
use super::reading::FileToRead;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// How much of a file decides its kind, encoding and separator.
const HEAD_BYTES: u64 = 4 << 20;
/// A workbook is a ZIP archive.
const ZIP_START: &[u8; 4] = b"PK\x03\x04";

pub fn read(file: &FileToRead, draft: &mut TableDraft) -> Result<(), Problem> {
    let opened = File::open(file.path)?;
    let mut head = Vec::new();
    (&opened).take(HEAD_BYTES).read_to_end(&mut head)?;
    if head.starts_with(ZIP_START) {
        workbook::read(opened, file, draft)
    } else {
        text::read(&head, opened, file, draft)
    }
}

/// A pipe is none, since it could not be read a second time.
pub fn is_workbook(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let mut start = [0; ZIP_START.len()];
    let was_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    was_read && start == *ZIP_START
}
