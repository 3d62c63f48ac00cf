//! How to read another tool's table.

use crate::dates::DateOrder;
use pareido_core::names;
use pareido_core::table::column_key;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::str::FromStr;

/// The user's settings are serialised. The last four fields are set by whatever needs the table, and are not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub columns: Vec<ColumnName>,
    pub values: Vec<ValueName>,
    /// A row must match one filter of each column that is named.
    pub filters: Vec<RowFilter>,
    /// The worksheet, where a workbook has several with trials.
    pub sheet: Option<String>,
    /// Ids that look alike are different people.
    pub distinct_ids: bool,
    /// For dates that do not show it themselves.
    pub date_order: Option<DateOrder>,

    /// Columns that must be there besides `participant` and `response`.
    #[serde(skip)]
    pub needs: Vec<&'static str>,
    /// Whether a table with a `rating` may lack a `response`.
    #[serde(skip)]
    pub ratings_suffice: bool,
    /// The only conditions to keep; `None` keeps all. A column of time stamps costs more than all the rest of a table.
    #[serde(skip)]
    pub conditions: Option<Vec<String>>,
    /// Whether to read the marks that lie beside each file, or in a workbook's sheet `marks`.
    #[serde(skip)]
    pub marks: bool,
}

/// One file, and how to read it.
pub(super) struct FileToRead<'a> {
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
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ColumnName {
    pub ours: String,
    pub theirs: String,
}

impl From<ColumnName> for String {
    fn from(name: ColumnName) -> String {
        format!("{}={}", name.ours, name.theirs)
    }
}

impl TryFrom<String> for ColumnName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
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
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ValueName {
    pub column: String,
    pub theirs: String,
    pub ours: String,
}

impl From<ValueName> for String {
    fn from(name: ValueName) -> String {
        format!("{}:{}={}", name.column, name.theirs, name.ours)
    }
}

impl TryFrom<String> for ValueName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl FromStr for ValueName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str = "write COLUMN:THEIRS=OURS, such as response:f=yes";
        let (column, values) = text.split_once(':').ok_or(USAGE)?;
        let (theirs, ours) = values.rsplit_once('=').ok_or(USAGE)?;
        Ok(ValueName { column: column_key(column), theirs: theirs.trim().into(), ours: ours.trim().into() })
    }
}

/// `COLUMN=VALUE`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct RowFilter {
    pub column: String,
    pub value: String,
}

impl From<RowFilter> for String {
    fn from(filter: RowFilter) -> String {
        format!("{}={}", filter.column, filter.value)
    }
}

impl TryFrom<String> for RowFilter {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl FromStr for RowFilter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (column, value) = text.split_once('=').ok_or("write COLUMN=VALUE, such as block=main")?;
        Ok(RowFilter { column: column_key(column), value: value.trim().into() })
    }
}

impl RowFilter {
    /// Ids and groups are compared as they are everywhere else, by [`names`].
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
    if typed.eq_ignore_ascii_case(cell) {
        return true;
    }
    let has_decimals = cell.contains('.') || typed.contains('.');
    has_decimals && typed.parse::<f64>().is_ok_and(|number| cell.parse() == Ok(number))
}
