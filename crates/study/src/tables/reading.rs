//! How to read another tool's table.

use crate::dates::DateOrder;
use pareido_core::names;
use pareido_core::table::column_key;
use std::path::Path;
use std::str::FromStr;

#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub columns: Vec<ColumnName>,
    pub values: Vec<ValueName>,
    /// A row must match one filter of each column that is named.
    pub filters: Vec<RowFilter>,
    /// The worksheet, where a workbook has several with trials.
    pub sheet: Option<String>,
    /// Columns that must be there besides `participant` and `response`.
    pub needs: Vec<&'static str>,
    /// The only conditions to keep; `None` keeps all. A column of time stamps costs more than all the rest of a table.
    pub conditions: Option<Vec<String>>,
    /// Whether to read the marks that lie beside each file, or in a workbook's sheet `marks`.
    pub marks: bool,
    /// Ids that look alike are different people.
    pub distinct_ids: bool,
    /// For dates that do not show it themselves.
    pub date_order: Option<DateOrder>,
}

/// One file to read.
pub(super) struct Request<'a> {
    pub path: &'a Path,
    pub reading: &'a Reading,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    /// `as_written` are the keys of columns to keep unchanged as well, by which marks find their trials.
    Trials { as_written: &'a [String] },
    /// Every column is kept as it was written.
    Marks,
}

/// `NAME=THEIRS`. An empty `THEIRS` passes over the column, `@file` and `@folder` stand for the names of
/// the file and its folder, and `A+B` joins two with a hyphen.
#[derive(Clone, Debug)]
pub struct ColumnName {
    pub ours: String,
    pub theirs: String,
}

impl FromStr for ColumnName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').filter(|(ours, _)| !column_key(ours).is_empty());
        let (ours, theirs) = parts.ok_or("write NAME=THEIRS, such as participant=subject")?;
        Ok(ColumnName { ours: column_key(ours), theirs: theirs.trim().into() })
    }
}

/// `COLUMN:THEIRS=OURS`. The column goes by our name or theirs.
#[derive(Clone, Debug)]
pub struct ValueName {
    pub column: String,
    pub theirs: String,
    pub ours: String,
}

impl FromStr for ValueName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once(':').and_then(|(column, rest)| Some((column, rest.rsplit_once('=')?)));
        let (column, (theirs, ours)) = parts.ok_or("write COLUMN:THEIRS=OURS, such as response:f=yes")?;
        Ok(ValueName { column: column_key(column), theirs: theirs.trim().into(), ours: ours.trim().into() })
    }
}

/// `COLUMN=VALUE`.
#[derive(Clone, Debug)]
pub struct RowFilter {
    pub column: String,
    pub value: String,
}

impl FromStr for RowFilter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (column, value) = text.split_once('=').ok_or("write COLUMN=VALUE, such as block=main")?;
        Ok(RowFilter { column: column_key(column), value: value.trim().into() })
    }
}

impl RowFilter {
    pub fn accepts(&self, cell: &str) -> bool {
        match self.column.as_str() {
            "participant" => self.value == cell || names::tidy(&self.value) == names::tidy(cell),
            "group" => names::same_group(&self.value, cell),
            _ => same_value(&self.value, cell),
        }
    }
}

/// Whether a cell holds what the user typed: `F` is `f`, and `1.0` is `1`, but `007` is not `7`.
pub(super) fn same_value(typed: &str, cell: &str) -> bool {
    let as_number = || typed.parse::<f64>().is_ok_and(|number| cell.parse() == Ok(number));
    typed.eq_ignore_ascii_case(cell) || (cell.contains('.') || typed.contains('.')) && as_number()
}
