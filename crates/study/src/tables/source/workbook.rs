//! Excel's xlsx, streamed cell by cell: one stray cell in a far corner must not cost a whole sheet's memory.

use super::row_source::{BATCH_BYTES, MAX_COLUMNS, RowSource};
use crate::tables::column::Row;
use crate::tables::draft::TableDraft;
use crate::tables::error::{Problem, listed, shown};
use crate::tables::reading::FileToRead;
use crate::tables::rows::RowReader;
use calamine::{Cell, Data, DataRef, ExcelDateTime, Reader, Xlsx, XlsxCellReader, XlsxError};
use std::fs::File;
use std::io::BufReader;
use std::ops::Range;

/// Unpacked. A full sheet of a million trials takes about half of it.
const MAX_WORKBOOK_MB: u128 = 2048;
/// Excel keeps a date as a count of days since 1900. These reach to about the year 10000.
const DAYS_OF_DATES: Range<f64> = 0.0..3e6;

type Workbook = Xlsx<BufReader<File>>;

pub fn read(opened: File, file: &FileToRead, draft: &mut TableDraft) -> Result<(), Problem> {
    let archive = zip::ZipArchive::new(&opened).map_err(XlsxError::Zip)?;
    if archive.decompressed_size().is_some_and(|bytes| bytes > MAX_WORKBOOK_MB << 20) {
        return Err(Problem::Limit(format!("{MAX_WORKBOOK_MB} MB, unpacked")));
    }
    let mut workbook = Workbook::new(BufReader::new(opened))?;
    let name = match &file.reading.sheet {
        Some(wanted) => sheet_named(&workbook, wanted)?,
        None => only_sheet_with_trials(&mut workbook, file)?,
    };
    let mut sheet = SheetRows::open(&mut workbook, &name)?;
    let header = sheet.read_header(file)?;

    let mut rows = RowReader::new(&header, file.reading, draft);
    let mut row = Row::default();
    let mut batch = Vec::new();
    let mut bytes = 0;
    while sheet.read_row(&mut row)? {
        if row.is_blank() {
            continue;
        }
        header.add_joined_cells(&mut row);
        bytes += row.bytes();
        batch.push(row.clone());
        if bytes > BATCH_BYTES {
            rows.push(&batch)?;
            batch.clear();
            bytes = 0;
        }
    }
    rows.push(&batch)?;
    rows.finish(file.path, None)
}

/// The workbook's own spelling of a sheet's name.
fn sheet_named(workbook: &Workbook, wanted: &str) -> Result<String, Problem> {
    let names = workbook.sheet_names();
    match names.iter().find(|name| name.eq_ignore_ascii_case(wanted)) {
        Some(name) => Ok(name.clone()),
        None => Err(Problem::Sheet(format!("there is no sheet `{wanted}`, only {}", list_of(&names)))),
    }
}

/// The other sheets may hold notes or marks. If none has trials, the error is about the one with the longest header.
fn only_sheet_with_trials(workbook: &mut Workbook, file: &FileToRead) -> Result<String, Problem> {
    let mut with_trials = Vec::new();
    let mut likeliest_problem = Problem::Empty;
    for name in workbook.sheet_names() {
        match SheetRows::open(workbook, &name).and_then(|mut sheet| sheet.read_header(file)) {
            Ok(_) => with_trials.push(name),
            Err(problem) if header_length(&problem) >= header_length(&likeliest_problem) => likeliest_problem = problem,
            Err(_) => (),
        }
    }
    if with_trials.len() > 1 {
        return Err(Problem::Sheet(format!("the sheets {} all hold trials", list_of(&with_trials))));
    }
    with_trials.pop().ok_or(likeliest_problem)
}

/// How long the names are in the header that a problem is about.
fn header_length(problem: &Problem) -> usize {
    match problem {
        Problem::NoColumn { found, .. } => found.len(),
        _ => 0,
    }
}

fn list_of(names: &[String]) -> String {
    listed(names.iter().map(|name| shown(name)))
}

struct SheetRows<'a> {
    cells: XlsxCellReader<'a, BufReader<File>>,
    /// A row is known to have ended only once a cell of the next has been read.
    next_cell: Option<Cell<DataRef<'a>>>,
}

impl<'a> SheetRows<'a> {
    fn open(workbook: &'a mut Workbook, name: &str) -> Result<SheetRows<'a>, Problem> {
        let mut cells = workbook.worksheet_cells_reader(name)?;
        let next_cell = cells.next_cell()?;
        Ok(SheetRows { cells, next_cell })
    }
}

impl RowSource for SheetRows<'_> {
    fn read_row(&mut self, row: &mut Row) -> Result<bool, Problem> {
        row.cells.clear();
        let Some(row_index) = self.next_cell.as_ref().map(row_index_of) else { return Ok(false) };
        row.number = u64::from(row_index) + 1;
        while let Some(cell) = self.next_cell.take_if(|cell| row_index_of(cell) == row_index) {
            add_cell(row, &cell);
            self.next_cell = self.cells.next_cell()?;
        }
        Ok(true)
    }
}

fn row_index_of(cell: &Cell<DataRef>) -> u32 {
    let (row, _) = cell.get_position();
    row
}

/// A workbook leaves out its empty cells. One that is out of order, or too far to the right, is passed over.
fn add_cell(row: &mut Row, cell: &Cell<DataRef>) {
    let (_, column) = cell.get_position();
    let column = column as usize;
    if *cell.get_value() == DataRef::Empty || column < row.cells.len() || column > MAX_COLUMNS {
        return;
    }
    while row.cells.len() < column {
        row.cells.push_field("");
    }
    row.cells.push_field(&text_of(cell.get_value()));
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(time) if time.is_datetime() && DAYS_OF_DATES.contains(&time.as_f64()) => text_of_date(time),
        other => Data::from(other.clone()).to_string(),
    }
}

/// Midnight stands for a date with no time.
fn text_of_date(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    if hour == 0 && minute == 0 && second == 0 {
        format!("{year}-{month:02}-{day:02}")
    } else {
        format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
    }
}
