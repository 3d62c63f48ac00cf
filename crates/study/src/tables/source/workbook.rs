//! Excel's xlsx, streamed cell by cell: one stray cell in a far corner must not cost a whole sheet's memory.

use super::{BATCH_BYTES, MAX_COLUMNS, Source, is_blank};
use crate::tables::error::{listed, shown};
use crate::tables::reading::Request;
use crate::tables::rows::Rows;
use crate::tables::{Loaded, Problem};
use calamine::{Cell, Data, DataRef, Reader, Xlsx, XlsxCellReader, XlsxError};
use csv::StringRecord;
use std::fs::File;
use std::io::BufReader;

/// Unpacked. A full sheet of a million trials takes about half of it.
const MAX_WORKBOOK_MB: u128 = 2048;

type Workbook = Xlsx<BufReader<File>>;

pub fn read(file: File, request: &Request, loaded: &mut Loaded) -> Result<(), Problem> {
    let archive = zip::ZipArchive::new(&file).map_err(XlsxError::Zip)?;
    if archive.decompressed_size().is_some_and(|bytes| bytes > MAX_WORKBOOK_MB << 20) {
        return Err(Problem::Limit(format!("{MAX_WORKBOOK_MB} MB, unpacked")));
    }
    let mut workbook = Workbook::new(BufReader::new(file))?;
    let name = choose_sheet(&mut workbook, request)?;
    let mut sheet = Sheet::open(&mut workbook, &name)?;
    let header = sheet.header(request)?;
    let mut rows = Rows::new(&header, request.reading, loaded);
    let (mut record, mut batch, mut bytes) = (StringRecord::new(), Vec::new(), 0);
    while let Some(row) = sheet.next(&mut record)? {
        if !is_blank(&record) {
            header.complete(&mut record);
            bytes += record.as_slice().len() + record.len();
            batch.push((row, record.clone()));
        }
        if bytes > BATCH_BYTES {
            rows.push(&std::mem::take(&mut batch))?;
            bytes = 0;
        }
    }
    rows.push(&batch)?;
    rows.finish(&request.path.display().to_string(), None)
}

/// The one sheet with trials; the others may hold notes or marks.
fn choose_sheet(workbook: &mut Workbook, request: &Request) -> Result<String, Problem> {
    let names = workbook.sheet_names();
    let list = |names: &[String]| listed(names.iter().map(|name| shown(name)));
    if let Some(wanted) = &request.reading.sheet {
        let found = names.iter().find(|name| name.eq_ignore_ascii_case(wanted)).cloned();
        return found.ok_or_else(|| Problem::Sheet(format!("there is no sheet `{wanted}`, only {}", list(&names))));
    }
    let (mut with_trials, mut likeliest) = (Vec::new(), Problem::Empty);
    let named = |problem: &Problem| if let Problem::NoColumn { found, .. } = problem { found.len() } else { 0 };
    for name in names {
        match Sheet::open(workbook, &name).and_then(|mut sheet| sheet.header(request)) {
            Ok(_) => with_trials.push(name),
            Err(problem) if named(&problem) >= named(&likeliest) => likeliest = problem,
            Err(_) => (),
        }
    }
    if with_trials.len() > 1 {
        return Err(Problem::Sheet(format!("the sheets {} all hold trials", list(&with_trials))));
    }
    with_trials.pop().ok_or(likeliest)
}

struct Sheet<'a> {
    cells: XlsxCellReader<'a, BufReader<File>>,
    next_cell: Option<Cell<DataRef<'a>>>,
}

impl<'a> Sheet<'a> {
    fn open(workbook: &'a mut Workbook, name: &str) -> Result<Sheet<'a>, Problem> {
        let mut cells = workbook.worksheet_cells_reader(name)?;
        Ok(Sheet { next_cell: cells.next_cell()?, cells })
    }
}

impl Source for Sheet<'_> {
    fn next(&mut self, record: &mut StringRecord) -> Result<Option<u64>, Problem> {
        record.clear();
        let Some((row, _)) = self.next_cell.as_ref().map(Cell::get_position) else { return Ok(None) };
        while let Some(cell) = self.next_cell.take_if(|cell| cell.get_position().0 == row) {
            let column = cell.get_position().1 as usize;
            if (record.len()..=MAX_COLUMNS).contains(&column) && *cell.get_value() != DataRef::Empty {
                (record.len()..column).for_each(|_| record.push_field(""));
                record.push_field(&text_of(cell.get_value()));
            }
            self.next_cell = self.cells.next_cell()?;
        }
        Ok(Some(u64::from(row) + 1))
    }
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(time) if time.is_datetime() && (0.0..3e6).contains(&time.as_f64()) => {
            match time.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
                (year, month, day, hour, minute, second, _) => {
                    format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
                }
            }
        }
        other => Data::from(other.clone()).to_string(),
    }
}
