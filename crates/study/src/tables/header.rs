//! Says which of a file's columns is which.

use super::error::{Problem, listed, shown};
use super::reading::{Reading, RowFilter, same_value};
use csv::StringRecord;
use pareido_core::table::column_key;
use std::path::Path;

/// Any other column is a condition.
pub const STANDARD: [&str; 18] = [
    "participant",
    "group",
    "form",
    "session",
    "replicate",
    "trial",
    "item",
    "pattern_of",
    "truth",
    "response",
    "count",
    "located",
    "rating",
    "rt_ms",
    "rt_s",
    "practice",
    "simulated",
    "emulated",
];
const FILE_NAME: &str = "@file";

pub struct Column {
    pub ours: String,
    pub theirs: String,
    /// Where its cells are. There are several where the file repeats a name, and none for `@file`.
    places: Vec<usize>,
    file_name: String,
    /// `(theirs, ours)`, from `--value`.
    renamed: Vec<(String, String)>,
}

impl Column {
    fn written<'a>(&'a self, record: &'a StringRecord) -> &'a str {
        match self.places[..] {
            [] => &self.file_name,
            _ => self.places.iter().map(|&place| trimmed(record, place)).find(|cell| !cell.is_empty()).unwrap_or(""),
        }
    }

    #[inline]
    pub fn cell<'a>(&'a self, record: &'a StringRecord) -> &'a str {
        match self.places[..] {
            [place] if self.renamed.is_empty() => trimmed(record, place),
            _ => self.renamed_cell(record),
        }
    }

    fn renamed_cell<'a>(&'a self, record: &'a StringRecord) -> &'a str {
        let cell = self.written(record);
        let exact = self.renamed.iter().find(|(theirs, _)| theirs == cell);
        exact
            .or_else(|| self.renamed.iter().find(|(theirs, _)| same_value(theirs, cell)))
            .map_or(cell, |(_, ours)| ours)
    }

    pub fn is_repeated(&self) -> bool {
        self.places.len() > 1
    }

    /// A cell that differs from the first, under a name that the file repeats.
    pub fn contradiction<'a>(&self, record: &'a StringRecord) -> Option<&'a str> {
        let first = self.written(record);
        self.places.iter().map(|&place| trimmed(record, place)).find(|cell| !cell.is_empty() && *cell != first)
    }

    pub fn complain(&self, row: u64, value: &str, complaint: impl Into<String>) -> Problem {
        Problem::Cell { row, column: shown(&self.theirs), value: shown(value), complaint: complaint.into() }
    }

    fn is_called(&self, key: &str) -> bool {
        self.ours == key || column_key(&self.theirs) == key
    }
}

#[inline]
fn trimmed(record: &StringRecord, place: usize) -> &str {
    let cell = record.get(place).unwrap_or("");
    match cell.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => cell,
        _ => cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0'),
    }
}

pub struct Header {
    pub columns: Vec<Column>,
    /// Cells up to the last that has a name; PsychoPy ends each line with a separator.
    pub width: usize,
    /// All cells, named or not.
    pub cells: usize,
    /// For each column that `--where` names, its index and its filters.
    filters: Vec<(usize, Vec<RowFilter>)>,
}

impl Header {
    /// How many of the columns that we look for a row names. A title above the header names none.
    pub fn likeness(record: &StringRecord, reading: &Reading) -> usize {
        let theirs: Vec<_> = reading.columns.iter().map(|name| column_key(&name.theirs)).collect();
        let keys = record.iter().map(column_key).filter(|key| !key.is_empty());
        keys.filter(|key| STANDARD.contains(&key.as_str()) || theirs.contains(key)).count()
    }

    pub fn new(record: &StringRecord, reading: &Reading, path: &Path) -> Result<Header, Problem> {
        let keys: Vec<_> = record.iter().map(column_key).collect();
        let absent = |name: &str, remedy: String| Problem::NoColumn {
            name: shown(name),
            remedy,
            found: listed(record.iter().map(|name| shown(name.trim()))),
        };
        let column = |ours: &str, theirs: &str| {
            let key = column_key(theirs);
            let places = (0..keys.len()).filter(|&place| theirs != FILE_NAME && keys[place] == key).collect();
            let file_name = path.file_stem().unwrap_or_default().to_string_lossy().into();
            Column { ours: ours.into(), theirs: theirs.into(), places, file_name, renamed: Vec::new() }
        };

        let mut columns: Vec<Column> = Vec::new();
        for name in reading.columns.iter().filter(|name| !name.theirs.is_empty()) {
            let named = column(&name.ours, &name.theirs);
            if named.places.is_empty() && name.theirs != FILE_NAME {
                return Err(absent(&name.theirs, "check the spelling after --column".into()));
            }
            columns.retain(|earlier| earlier.ours != name.ours);
            columns.push(named);
        }
        for (key, theirs) in keys.iter().zip(record) {
            // A column that was given another meaning loses its own, but a picture's name may give its truth as well.
            let moved = key != "item" && reading.columns.iter().any(|name| column_key(&name.theirs) == *key);
            let displaced =
                reading.columns.iter().any(|name| name.ours == *key || name.ours == "rt_s" && key == "rt_ms");
            if !(key.is_empty() || moved || displaced || columns.iter().any(|column| column.ours == *key)) {
                columns.push(column(key, theirs.trim()));
            }
        }

        for &name in ["response", "participant"].iter().chain(&reading.needs) {
            if !columns.iter().any(|column| column.ours == name) {
                let per_file = ", or give --column participant=@file if each file is one person";
                let other_way = if name == "participant" { per_file } else { "" };
                return Err(absent(name, format!("name yours with --column {name}=THEIRS{other_way}")));
            }
        }
        let find = |columns: &[Column], key: &str, option: &str| {
            let ours = columns.iter().position(|column| column.ours == key);
            let found = ours.or_else(|| columns.iter().position(|column| column.is_called(key)));
            found.ok_or_else(|| absent(key, format!("check the spelling after {option}")))
        };
        for value in &reading.values {
            let index = find(&columns, &value.column, "--value")?;
            columns[index].renamed.push((value.theirs.clone(), value.ours.clone()));
        }
        let mut filters = Vec::new();
        for filter in &reading.filters {
            let alike = reading.filters.iter().filter(|other| other.column == filter.column).cloned().collect();
            filters.push((find(&columns, &filter.column, "--where")?, alike));
        }
        let width = keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1);
        Ok(Header { columns, width, cells: keys.len(), filters })
    }

    pub fn column(&self, ours: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.ours == ours)
    }

    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    pub fn accepts(&self, record: &StringRecord) -> bool {
        self.filters.iter().all(|(index, filters)| {
            let column = &self.columns[*index];
            filters.iter().any(|filter| filter.accepts(column.cell(record)) || filter.accepts(column.written(record)))
        })
    }
}
