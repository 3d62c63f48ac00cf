//! CSV and TSV, streamed, in whatever encoding and dialect the libraries detect.

use super::row_source::{BATCH_BYTES, RowSource};
use crate::tables::column::Row;
use crate::tables::draft::TableDraft;
use crate::tables::error::Problem;
use crate::tables::header::Header;
use crate::tables::reading::{FileToRead, Reading};
use crate::tables::rows::RowReader;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use pareido_core::table::column_key;
use std::fs::File;
use std::io::{self, Read};

/// How much text the detectors of encoding and separator are given.
const SAMPLE_BYTES: usize = 16 << 10;
const BUFFER_BYTES: usize = 64 << 10;
/// jsPsych can keep a drawing or a recording in a cell.
const MAX_ROW_MB: u64 = 16;

/// `head` is what has been read of the file already, and `rest` goes on from there.
pub fn read(head: &[u8], rest: File, file: &FileToRead, draft: &mut TableDraft) -> Result<(), Problem> {
    let encoding = encoding_of(head);
    let (sample, ..) = encoding.decode(&head[..head.len().min(SAMPLE_BYTES)]);
    let separator = separator_of(&sample, file.reading)?;
    let likely_rows = likely_rows(rest.metadata()?.len(), &sample);

    let mut text = TextRows::new(as_utf8(head.chain(rest), encoding), separator, &sample);
    let header = text.read_header(file)?;
    let mut rows = RowReader::new(&header, file.reading, draft);
    rows.reserve(likely_rows);
    let mut layout = Layout { header: &header, separator, has_row_names: None };
    push_all(&mut text, &mut layout, &mut rows)?;
    rows.finish(file.path, Some(separator))
}

/// One batch is split into cells while the one before it is taken into the table.
fn push_all(text: &mut TextRows<impl Read + Send>, layout: &mut Layout, rows: &mut RowReader) -> Result<(), Problem> {
    let mut ready = Vec::new();
    let mut next = Vec::new();
    text.fill(&mut ready, layout)?;
    // The scope moves the loop onto the pool's threads, which then do not fall asleep between batches.
    rayon::scope(|_| {
        while !ready.is_empty() {
            let (pushed, filled) = rayon::join(|| rows.push(&ready), || text.fill(&mut next, layout));
            pushed?;
            filled?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    })
}

fn encoding_of(head: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(head) {
        return encoding;
    }
    // The detector is slow, and only what is not ASCII tells it anything.
    let start = Encoding::ascii_valid_up_to(head).saturating_sub(SAMPLE_BYTES / 2);
    let end = head.len().min(start + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head[start..end], false);
    detector.guess(None, Utf8Detection::Allow)
}

/// UTF-8 is passed through, so that a wrong byte is an error and not a changed id.
fn as_utf8(bytes: impl Read + Send, encoding: &'static Encoding) -> impl Read + Send {
    let to_decode = (encoding != UTF_8).then_some(encoding);
    DecodeReaderBytesBuilder::new().encoding(to_decode).utf8_passthru(true).strip_bom(true).build(bytes)
}

fn separator_of(sample: &str, reading: &Reading) -> Result<u8, Problem> {
    if sample.trim().is_empty() {
        return Err(Problem::Empty);
    }
    // Text has almost no control characters, and a picture or a database has well over one in a hundred.
    let control_characters = sample.matches(|letter: char| letter < '\t').count();
    if control_characters > sample.len() / 100 + 1 {
        return Err(Problem::NotText);
    }
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(below_title(sample, reading).as_bytes());
    Ok(sniffed.map_err(|_| Problem::NotText)?.dialect.delimiter)
}

/// A title has separators of its own, which mislead the sniffer. It ends where a line names the response column.
fn below_title<'a>(sample: &'a str, reading: &Reading) -> &'a str {
    // With an underscore at each end, one key can be found in another only as whole words.
    let words_of = |text: &str| format!("_{}_", column_key(text));
    let renamed = reading.columns.iter().rfind(|name| name.ours == "response");
    let response = words_of(renamed.map_or("response", |name| &name.theirs));

    let title_lines = sample.split_inclusive(['\n', '\r']).take_while(|line| !words_of(line).contains(&response));
    let title_bytes: usize = title_lines.map(str::len).sum();
    if title_bytes < sample.len() { &sample[title_bytes..] } else { sample }
}

/// An eighth more than the file would have if all its lines were as long as the sample's.
fn likely_rows(file_bytes: u64, sample: &str) -> usize {
    let rows = file_bytes as usize / SAMPLE_BYTES * sample.lines().count();
    rows + rows / 8
}

/// Checks that rows have the shape of their header.
struct Layout<'a> {
    header: &'a Header,
    separator: u8,
    /// R's write.table numbers the rows, and gives that column no place in the header. The first row tells.
    has_row_names: Option<bool>,
}

impl Layout<'_> {
    /// Makes a row ready to be read. Returns `false` for an empty row or a comment.
    fn accept(&mut self, row: &mut Row) -> Result<bool, Problem> {
        let expected = self.header.named_width;
        if row.is_blank() || (row.cells.len() < expected && row.cells[0].starts_with('#')) {
            return Ok(false);
        }
        if self.has_row_names.is_none() {
            self.has_row_names = Some(self.starts_with_row_name(&row.cells));
        }
        if self.has_row_names == Some(true) {
            row.cells = row.cells.iter().skip(1).collect();
        }

        if self.has_text_past_header(&row.cells) || row.cells.len() < expected {
            return Err(Problem::Width { row: row.number, found: row.cells.len(), expected });
        }
        self.check_last_cell(row)?;
        self.header.add_joined_cells(row);
        Ok(true)
    }

    fn starts_with_row_name(&self, first_row: &StringRecord) -> bool {
        first_row.len() == self.header.width + 1 && self.has_text_past_header(first_row) && &first_row[0] == "1"
    }

    fn has_text_past_header(&self, cells: &StringRecord) -> bool {
        (self.header.width..cells.len()).any(|index| !cells[index].trim().is_empty())
    }

    /// A stray quotation mark in the last column would take the rows below into its cell.
    fn check_last_cell(&self, row: &Row) -> Result<(), Problem> {
        let width = row.cells.len();
        let last = &row.cells[width - 1];
        let could_hold_a_row = last.len() > width && last.trim_end().contains('\n');
        let is_row = |line: &str| line.bytes().filter(|&byte| byte == self.separator).count() + 1 == width;
        if could_hold_a_row && last.lines().skip(1).all(is_row) {
            let first_line = (row.number + 1).saturating_sub(last.lines().count() as u64);
            return Err(Problem::OpenQuote(first_line));
        }
        Ok(())
    }
}

struct TextRows<R> {
    /// The limit is set afresh for each row.
    reader: csv::Reader<io::Take<R>>,
    /// Of the row that was read last.
    row_number: u64,
    /// The reader then stops before a row's line feed, and not after it.
    lines_end_with_cr: bool,
}

impl<R: Read> TextRows<R> {
    fn new(text: R, separator: u8, sample: &str) -> TextRows<R> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(BUFFER_BYTES);
        TextRows { reader: builder.from_reader(text.take(0)), row_number: 0, lines_end_with_cr: sample.contains('\r') }
    }

    /// Reads the next rows into the memory that `batch` already has. It is empty at the end of the file.
    fn fill(&mut self, batch: &mut Vec<Row>, layout: &mut Layout) -> Result<(), Problem> {
        let mut filled = 0;
        let mut bytes = 0;
        while bytes < BATCH_BYTES {
            if filled == batch.len() {
                batch.push(Row::default());
            }
            let row = &mut batch[filled];
            if !self.read_row(row)? {
                break;
            }
            if layout.accept(row)? {
                filled += 1;
                bytes += row.bytes();
            }
        }
        batch.truncate(filled);
        Ok(())
    }
}

impl<R: Read> RowSource for TextRows<R> {
    fn read_row(&mut self, row: &mut Row) -> Result<bool, Problem> {
        self.reader.get_mut().set_limit(MAX_ROW_MB << 20);
        let found = self.reader.read_record(&mut row.cells);
        if self.reader.get_ref().limit() == 0 {
            return Err(Problem::Limit(format!("{MAX_ROW_MB} MB in one row")));
        }

        // The reader counts only line feeds, which some files lack, so each row is at least one past the last.
        let line = self.reader.position().line() - u64::from(!self.lines_end_with_cr);
        self.row_number = line.max(self.row_number + 1);
        row.number = self.row_number;
        match found {
            Ok(found) => Ok(found),
            Err(error) if error.is_io_error() => Err(io::Error::from(error).into()),
            Err(_) => Err(Problem::Encoding(row.number)),
        }
    }
}
