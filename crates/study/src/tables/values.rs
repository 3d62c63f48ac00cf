//! Reads the cells of one file that are not text: keywords, numbers and the table's flags.
//!
//! Which numbers are possible is up to the rules of [`pareido_core::table`]. Here a refusal gains the file's own row,
//! column and cell.

use super::cells::{FLAGS, Keywords, RESPONSES, TRUTHS, is_missing};
use super::column::{Column, Row};
use super::error::{Problem, shown};
use super::header::Header;
use super::numbers::NumberParser;
use pareido_core::table::{Columns, Rating, TimeMs};
use pareido_core::visit;

pub struct ValueReader<'a> {
    simulated: Option<&'a Column>,
    emulated: Option<&'a Column>,
    truth: Option<&'a Column>,
    response: Option<&'a Column>,
    located: Option<&'a Column>,
    trial: NumberColumn<'a>,
    count: NumberColumn<'a>,
    false_faces: NumberColumn<'a>,
    rating: NumberColumn<'a>,
    time: NumberColumn<'a>,
    times_are_seconds: bool,
    /// The file is an export of ours, in which a time of 0 was really stored. Another tool may have a `visit_id`, so
    /// this goes by a column that only ours has.
    keeps_zero_times: bool,
}

impl<'a> ValueReader<'a> {
    pub fn new(header: &'a Header) -> ValueReader<'a> {
        ValueReader {
            simulated: header.column("simulated"),
            emulated: header.column("emulated"),
            truth: header.column("truth"),
            response: header.column("response"),
            located: header.column("located"),
            trial: NumberColumn::new(header.column("trial"), "a whole number from 0 up"),
            count: NumberColumn::new(header.column("count"), "a number of faces"),
            false_faces: NumberColumn::new(header.column("false_faces"), "a number of faces"),
            rating: NumberColumn::new(header.column("rating"), "a number"),
            time: NumberColumn::new(header.column("rt_ms").or(header.column("rt_s")), "a time of 0 or more"),
            times_are_seconds: header.column("rt_ms").is_none(),
            keeps_zero_times: header.column(visit::column::INSTANCE).is_some(),
        }
    }

    pub fn has_times(&self) -> bool {
        self.time.column.is_some()
    }

    /// Adds a row to every column that is not text.
    pub fn push(&mut self, row: &Row, table: &mut Columns) -> Result<(), Problem> {
        let is_first_row = table.is_empty();
        table.simulated = table_flag("simulated", self.simulated, row, (!is_first_row).then_some(table.simulated))?;
        table.emulated = table_flag("emulated", self.emulated, row, (!is_first_row).then_some(table.emulated))?;

        table.truth.push(keyword(self.truth, &TRUTHS, row)?);
        table.response.push(keyword(self.response, &RESPONSES, row)?.unwrap_or_default());
        table.located.push(keyword(self.located, &FLAGS, row)?);
        table.trial.push(self.trial.read(row, whole_number)?);
        table.count.push(self.count.read(row, whole_number)?);
        table.false_faces.push(self.false_faces.read(row, whole_number)?);
        table.rating.push(self.rating.read(row, |number| Rating::new(number).ok())?);
        table.rt_ms.push(self.read_time(row)?);
        Ok(())
    }

    #[inline]
    fn read_time(&mut self, row: &Row) -> Result<Option<TimeMs>, Problem> {
        let time = self.time.read(row, |number| {
            let time = if self.times_are_seconds { TimeMs::from_seconds(number) } else { TimeMs::new(number) };
            time.ok()
        })?;
        // E-Prime writes 0 where no key was pressed.
        Ok(time.filter(|&time| f64::from(time) > 0.0 || self.keeps_zero_times))
    }

    /// Refuses a number such as `1,234` that the rest of its column has not settled. A workbook has no `separator`.
    pub fn check_decimal_marks(&self, separator: Option<u8>) -> Result<(), Problem> {
        const EITHER: &[char] = &['.', ','];
        // Spreadsheets write semicolons where the comma is the decimal mark.
        let comma_is_usual = separator == Some(b';');
        let trusted = if comma_is_usual { EITHER } else { &['.'] };
        let trusted_in_times = match (self.times_are_seconds, comma_is_usual) {
            // No answer takes a thousand seconds.
            (true, _) => EITHER,
            // Here 1.234 ms may be over a second.
            (false, true) => &[','],
            (false, false) => &['.'],
        };
        self.rating.check_decimal_marks(trusted)?;
        self.time.check_decimal_marks(trusted_in_times)?;
        self.trial.check_decimal_marks(&[])?;
        self.count.check_decimal_marks(trusted)
    }
}

/// Reads `simulated` or `emulated`, which must be the same as in any `earlier` rows of the table.
#[inline]
fn table_flag(name: &str, column: Option<&Column>, row: &Row, earlier: Option<bool>) -> Result<bool, Problem> {
    let is_set = keyword(column, &FLAGS, row)? == Some(true);
    if earlier.is_none_or(|earlier| earlier == is_set) {
        return Ok(is_set);
    }
    Err(Problem::Cell {
        row: row.number,
        column: name.into(),
        value: shown(column.map_or("", |column| column.cell(row))),
        complaint: format!("differs from the rows before it. Real and {name} answers are never mixed; use them apart"),
    })
}

/// `None` if the file lacks the column, or the cell is a missing value.
pub fn keyword<T: Copy>(column: Option<&Column>, words: &Keywords<T>, row: &Row) -> Result<Option<T>, Problem> {
    let Some(column) = column else { return Ok(None) };
    let cell = column.cell(row);
    if is_missing(cell) {
        return Ok(None);
    }
    match words.meaning(cell) {
        Some(meaning) => Ok(Some(meaning)),
        None => {
            let example = format!("[[values]] '{}:{}={}'", column.ours, shown(cell), words.example);
            Err(column.complain(
                row.number,
                cell,
                format!("is not {}; correct it, or map it as in {example}", words.expected),
            ))
        }
    }
}

/// `None` for a fraction, and for a number that does not fit `T`.
fn whole_number<T: TryFrom<i64>>(number: f64) -> Option<T> {
    let truncated = number as i64;
    if truncated as f64 == number { T::try_from(truncated).ok() } else { None }
}

/// A column of numbers that the file may have.
struct NumberColumn<'a> {
    column: Option<&'a Column>,
    /// What a cell should be, in the words of a refusal.
    expected: &'static str,
    parser: NumberParser,
}

impl<'a> NumberColumn<'a> {
    fn new(column: Option<&'a Column>, expected: &'static str) -> NumberColumn<'a> {
        NumberColumn { column, expected, parser: NumberParser::default() }
    }

    /// `None` for a missing value. `accept` gives `None` for a number that the column cannot hold.
    fn read<T>(&mut self, row: &Row, accept: impl Fn(f64) -> Option<T>) -> Result<Option<T>, Problem> {
        let Some(column) = self.column else { return Ok(None) };
        let cell = column.cell(row);
        if is_missing(cell) {
            return Ok(None);
        }
        match self.parser.parse(cell, row.number).and_then(accept) {
            Some(value) => Ok(Some(value)),
            None => Err(self.refusal(column, row.number, cell)),
        }
    }

    #[cold]
    fn refusal(&self, column: &Column, row: u64, cell: &str) -> Problem {
        let complaint = format!(
            "is not {expected}; correct the column, take it as missing with [[values]] '{ours}:{value}=', \
             or drop it with [[columns: {ours}=]]",
            expected = self.expected,
            ours = column.ours,
            value = shown(cell),
        );
        column.complain(row, cell, complaint)
    }

    fn check_decimal_marks(&self, trusted: &[char]) -> Result<(), Problem> {
        let Some(column) = self.column else { return Ok(()) };
        let Some(doubt) = self.parser.doubt(trusted) else { return Ok(()) };
        let complaint = "could be a fraction or thousands; save the column with no thousands separator";
        Err(column.complain(doubt.row, &doubt.cell, complaint))
    }
}
