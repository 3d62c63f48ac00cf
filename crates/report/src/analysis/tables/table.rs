//! A table that is defined column by column, and whose cells are written only for the rows that are shown.

use super::cell::TableCell;
use std::collections::BTreeSet;

const UNDEFINED_MARK: &str = "–";

pub struct SummaryTable<'a> {
    pub title: &'static str,
    /// How to read it.
    pub key: &'static str,
    /// The number of rows.
    pub len: usize,
    column_names: Vec<&'static str>,
    write_row: Box<dyn Fn(usize) -> Vec<TableCell> + 'a>,
}

pub struct TableText {
    pub head: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
    /// Why cells are undefined, and whether rows were left out.
    pub notes: Vec<String>,
}

impl SummaryTable<'_> {
    /// The first `max_rows` rows, without the columns that are blank in all of them.
    pub fn text(&self, max_rows: usize) -> TableText {
        let cells: Vec<Vec<TableCell>> = (0..self.len.min(max_rows)).map(&self.write_row).collect();
        let is_used = |&column: &usize| !cells.iter().all(|row| is_blank(&row[column]));
        let used_columns: Vec<usize> = (0..self.column_names.len()).filter(is_used).collect();

        let head = used_columns.iter().map(|&column| self.column_names[column]).collect();
        let mut rows = Vec::with_capacity(cells.len());
        for row in &cells {
            let texts = used_columns.iter().map(|&column| row[column].as_deref().unwrap_or(UNDEFINED_MARK));
            rows.push(texts.map(String::from).collect());
        }

        let mut notes = Vec::new();
        let reasons: BTreeSet<&str> = cells.iter().flatten().filter_map(|cell| cell.as_ref().err().copied()).collect();
        if !reasons.is_empty() {
            notes.push(format!("{UNDEFINED_MARK} is undefined: {}.", Vec::from_iter(reasons).join("; or ")));
        }
        if self.len > max_rows {
            notes.push(format!("The first {max_rows} of {} rows; the JSON has all.", self.len));
        }
        TableText { head, rows, notes }
    }
}

fn is_blank(cell: &TableCell) -> bool {
    cell.as_ref().is_ok_and(String::is_empty)
}

/// `Row` is what one row is written from, usually a reference into the summary.
pub(super) struct TableBuilder<'a, Row> {
    title: &'static str,
    key: &'static str,
    rows: Vec<Row>,
    column_names: Vec<&'static str>,
    cell_writers: Vec<Box<dyn Fn(Row) -> TableCell + 'a>>,
}

impl<'a, Row: Copy + 'a> TableBuilder<'a, Row> {
    pub fn new(title: &'static str, rows: impl IntoIterator<Item = Row>) -> Self {
        let rows = rows.into_iter().collect();
        TableBuilder { title, key: "", rows, column_names: Vec::new(), cell_writers: Vec::new() }
    }

    pub fn column(mut self, name: &'static str, write: impl Fn(Row) -> TableCell + 'a) -> Self {
        self.column_names.push(name);
        self.cell_writers.push(Box::new(write));
        self
    }

    /// A column that is there only if it is `wanted`.
    pub fn column_if(self, wanted: bool, name: &'static str, write: impl Fn(Row) -> TableCell + 'a) -> Self {
        if wanted { self.column(name, write) } else { self }
    }

    /// How to read the table.
    pub fn key(self, key: &'static str) -> Self {
        TableBuilder { key, ..self }
    }

    pub fn build(self) -> SummaryTable<'a> {
        let TableBuilder { title, key, rows, column_names, cell_writers } = self;
        let len = rows.len();
        let write_row = move |index: usize| cell_writers.iter().map(|write| write(rows[index])).collect();
        SummaryTable { title, key, len, column_names, write_row: Box::new(write_row) }
    }
}
