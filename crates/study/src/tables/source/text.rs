//! CSV and TSV, streamed, in whatever encoding and dialect the libraries detect.

use super::{BATCH_BYTES, Source, is_blank};
use crate::tables::header::Header;
use crate::tables::reading::Request;
use crate::tables::rows::Rows;
use crate::tables::{Loaded, Problem, Reading};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use pareido_core::table::column_key;
use std::fs::File;
use std::io::{self, Read};

const SAMPLE_BYTES: usize = 16 << 10;
/// jsPsych can keep a drawing or a recording in a cell.
const MAX_ROW_MB: u64 = 16;

pub fn read(head: &[u8], rest: File, request: &Request, loaded: &mut Loaded) -> Result<(), Problem> {
    let Request { path, reading, .. } = *request;
    let encoding = encoding_of(head);
    let sample = encoding.decode(&head[..head.len().min(SAMPLE_BYTES)]).0;
    if sample.trim().is_empty() {
        return Err(Problem::Empty);
    }
    if sample.matches(|letter: char| letter < '\t').count() > sample.len() / 100 + 1 {
        return Err(Problem::NotText);
    }
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(below_title(&sample, reading).as_bytes());
    let separator = sniffed.map_err(|_| Problem::NotText)?.dialect.delimiter;
    let likely_rows = rest.metadata()?.len() as usize / SAMPLE_BYTES * sample.lines().count() / 8 * 9;
    // UTF-8 is passed through, so that a wrong byte is an error and not a changed id.
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(head.chain(rest));
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(64 << 10);
    let mut text = Text { reader: builder.from_reader(decoded.take(0)), row: 0, ends_with_cr: sample.contains('\r') };

    let header = text.header(request)?;
    let mut rows = Rows::new(&header, reading, loaded);
    rows.reserve(likely_rows);
    let mut layout = Layout { header: &header, separator, has_row_names: None };
    // One batch is split into cells while the one before it is taken into the table.
    let (mut ready, mut next) = (Vec::new(), Vec::new());
    text.fill(&mut ready, &mut layout)?;
    // The scope moves the loop onto the pool's threads, which then do not fall asleep between batches.
    rayon::scope(|_| {
        while !ready.is_empty() {
            let (taken, filled) = rayon::join(|| rows.push(&ready), || text.fill(&mut next, &mut layout));
            taken.and(filled)?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok::<(), Problem>(())
    })?;
    rows.finish(&path.display().to_string(), Some(separator))
}

/// Checks that rows have the shape of their header.
struct Layout<'a> {
    header: &'a Header,
    separator: u8,
    /// R's write.table numbers the rows, and gives that column no place in the header. The first row tells.
    has_row_names: Option<bool>,
}

impl Layout<'_> {
    /// `false` for an empty row or a comment.
    fn accept(&mut self, record: &mut StringRecord, row: u64) -> Result<bool, Problem> {
        let Header { width, cells, .. } = *self.header;
        if is_blank(record) || record.len() < width && record[0].starts_with('#') {
            return Ok(false);
        }
        let is_wider = |record: &StringRecord| (cells..record.len()).any(|place| !record[place].trim().is_empty());
        if *self.has_row_names.get_or_insert_with(|| record.len() == cells + 1 && is_wider(record) && &record[0] == "1")
        {
            *record = record.iter().skip(1).collect();
        }
        if is_wider(record) || record.len() < width {
            return Err(Problem::Width { row, found: record.len(), expected: width });
        }
        // A stray quotation mark in the last column would take the rows below into its cell.
        let last = &record[record.len() - 1];
        let is_row = |line: &str| line.bytes().filter(|&byte| byte == self.separator).count() + 1 == record.len();
        if last.len() > record.len() && last.trim_end().contains('\n') && last.lines().skip(1).all(is_row) {
            return Err(Problem::OpenQuote((row + 1).saturating_sub(last.lines().count() as u64)));
        }
        self.header.complete(record);
        Ok(true)
    }
}

/// A title has separators of its own, which mislead the sniffer. It ends where a line names the response column.
fn below_title<'a>(sample: &'a str, reading: &Reading) -> &'a str {
    let named = reading.columns.iter().rfind(|name| name.ours == "response");
    let response = format!("_{}_", column_key(named.map_or("response", |name| &name.theirs)));
    let is_title = |line: &&str| !format!("_{}_", column_key(line)).contains(&response);
    let length: usize = sample.split_inclusive(['\n', '\r']).take_while(is_title).map(str::len).sum();
    if length < sample.len() { &sample[length..] } else { sample }
}

fn encoding_of(head: &[u8]) -> &'static Encoding {
    // The detector is slow, and only what is not ASCII tells it anything.
    let start = Encoding::ascii_valid_up_to(head).saturating_sub(SAMPLE_BYTES / 2);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head[start..head.len().min(start + SAMPLE_BYTES)], false);
    Encoding::for_bom(head).map_or_else(|| detector.guess(None, Utf8Detection::Allow), |(encoding, _)| encoding)
}

struct Text<R> {
    reader: csv::Reader<io::Take<R>>,
    row: u64,
    /// The reader then stops before a row's line feed, and not after it.
    ends_with_cr: bool,
}

impl<R: Read> Text<R> {
    /// Reads the next rows, each with its number, into the records that `batch` already has.
    fn fill(&mut self, batch: &mut Vec<(u64, StringRecord)>, layout: &mut Layout) -> Result<(), Problem> {
        let (mut filled, mut bytes) = (0, 0);
        while bytes < BATCH_BYTES {
            batch.resize_with(batch.len().max(filled + 1), Default::default);
            let (number, record) = &mut batch[filled];
            let Some(row) = self.next(record)? else { break };
            if layout.accept(record, row)? {
                (*number, filled, bytes) = (row, filled + 1, bytes + record.as_slice().len() + record.len());
            }
        }
        batch.truncate(filled);
        Ok(())
    }
}

impl<R: Read> Source for Text<R> {
    fn next(&mut self, record: &mut StringRecord) -> Result<Option<u64>, Problem> {
        self.reader.get_mut().set_limit(MAX_ROW_MB << 20);
        let found = self.reader.read_record(record);
        self.row = (self.row + 1).max(self.reader.position().line() - u64::from(!self.ends_with_cr));
        match found {
            _ if self.reader.get_ref().limit() == 0 => Err(Problem::Limit(format!("{MAX_ROW_MB} MB in one row"))),
            Ok(found) => Ok(found.then_some(self.row)),
            Err(error) if error.is_io_error() => Err(io::Error::from(error).into()),
            Err(_) => Err(Problem::Encoding(self.row)),
        }
    }
}
