//! Says which of a file's columns is which.

use super::column::{Column, FILE_NAME, FOLDER_NAME, Place, trimmed};
use super::error::{Problem, listed, shown};
use super::reading::{Content, Reading, Request, RowFilter};
use csv::StringRecord;
use pareido_core::table::column_key;
use std::path::Path;

/// Any other column is a condition.
pub const STANDARD: [&str; 19] = [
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
    "false_faces",
    "rating",
    "rt_ms",
    "rt_s",
    "practice",
    "simulated",
    "emulated",
];
/// Goes before the key of a column that is kept as it was written. No key has a space, so none can clash with it.
pub const AS_WRITTEN: &str = "as written ";

pub struct Header {
    pub columns: Vec<Column>,
    /// Cells up to the last that has a name; PsychoPy ends each line with a separator.
    pub width: usize,
    /// All cells, named or not.
    pub cells: usize,
    /// The file's names, and the key of each.
    names: Vec<(String, String)>,
    /// The cells that are added to the end of each row, as the parts that each is joined from.
    added: Vec<Vec<Part>>,
    /// For each column that `--where` names, its index and its filters.
    filters: Vec<(usize, Vec<RowFilter>)>,
}

/// One part of `site+participant`.
enum Part {
    Cell(usize),
    /// The name of the file or of its folder.
    Text(String),
}

impl Header {
    /// How many of the columns that we look for a row names. A title above the header names none.
    pub fn likeness(record: &StringRecord, reading: &Reading) -> usize {
        let theirs: Vec<_> = reading.columns.iter().map(|name| column_key(&name.theirs)).collect();
        let keys = record.iter().map(column_key).filter(|key| !key.is_empty());
        keys.filter(|key| STANDARD.contains(&key.as_str()) || theirs.contains(key)).count()
    }

    pub fn new(record: &StringRecord, request: &Request) -> Result<Header, Problem> {
        let names: Vec<_> = record.iter().map(|name| (name.trim().to_owned(), column_key(name))).collect();
        let mut header = Header {
            columns: Vec::new(),
            width: names.iter().rposition(|(_, key)| !key.is_empty()).map_or(0, |last| last + 1),
            cells: names.len(),
            names,
            added: Vec::new(),
            filters: Vec::new(),
        };
        match request.content {
            Content::Trials { as_written } => {
                header.add_named_columns(request.reading, request.path)?;
                header.add_other_columns(request.reading);
                header.check_needs(request.reading)?;
                header.add_values_and_filters(request.reading)?;
                header.keep_as_written(as_written);
            }
            Content::Marks => {
                if let Some(name) = ["x_px", "y_px"].into_iter().find(|name| header.places_of(name).is_empty()) {
                    return Err(header.absent(name, "marks need it, as `export` writes them".into()));
                }
                header.keep_as_written(&header.keys());
            }
        }
        Ok(header)
    }

    /// Each once, in the file's order.
    fn keys(&self) -> Vec<String> {
        let keys = self.names.iter().map(|(_, key)| key.clone()).filter(|key| !key.is_empty());
        keys.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    fn places_of(&self, name: &str) -> Vec<Place> {
        let wanted = column_key(name);
        let matching = self.names.iter().enumerate().filter(|(_, (_, key))| *key == wanted && !key.is_empty());
        matching.map(|(index, (theirs, _))| Place { index, theirs: theirs.clone() }).collect()
    }

    fn absent(&self, name: &str, remedy: String) -> Problem {
        Problem::NoColumn { name: shown(name), remedy, found: listed(self.names.iter().map(|(name, _)| shown(name))) }
    }

    /// Those of `--column`. A name of ours that is given twice is read from both of theirs.
    fn add_named_columns(&mut self, reading: &Reading, path: &Path) -> Result<(), Problem> {
        for name in reading.columns.iter().filter(|name| !name.theirs.is_empty()) {
            let mut places = self.places_of(&name.theirs);
            if places.is_empty() || name.theirs.starts_with('@') {
                places = vec![self.add_joined_cell(&name.theirs, path)?];
            }
            match self.columns.iter_mut().find(|column| column.ours == name.ours) {
                Some(column) => column.places.extend(places),
                None => self.columns.push(Column::new(&name.ours, places)),
            }
        }
        Ok(())
    }

    fn add_joined_cell(&mut self, theirs: &str, path: &Path) -> Result<Place, Problem> {
        let path = std::path::absolute(path)?;
        let text = |name: Option<&std::ffi::OsStr>| Part::Text(name.unwrap_or_default().to_string_lossy().into());
        let mut parts = Vec::new();
        for name in theirs.split('+').map(str::trim) {
            parts.push(match (name, self.places_of(name).first()) {
                (FILE_NAME, _) => text(path.file_stem()),
                (FOLDER_NAME, _) => text(path.parent().and_then(Path::file_name)),
                (_, Some(place)) => Part::Cell(place.index),
                (_, None) => return Err(self.absent(name, "check the spelling after --column".into())),
            });
        }
        self.added.push(parts);
        Ok(Place { index: self.cells + self.added.len() - 1, theirs: theirs.into() })
    }

    fn add_other_columns(&mut self, reading: &Reading) {
        for key in self.keys() {
            // A column that was given another meaning loses its own, but a picture's name may give its truth as well.
            let mut theirs = reading.columns.iter().map(|name| &name.theirs).filter(|name| !name.starts_with('@'));
            let is_moved = key != "item" && theirs.any(|name| column_key(name) == key);
            let is_displaced =
                reading.columns.iter().any(|name| name.ours == key || name.ours == "rt_s" && key == "rt_ms");
            if !is_moved && !is_displaced {
                self.columns.push(Column::new(&key, self.places_of(&key)));
            }
        }
    }

    fn check_needs(&self, reading: &Reading) -> Result<(), Problem> {
        for &name in ["response", "participant"].iter().chain(&reading.needs) {
            if self.column(name).is_none() {
                let per_file = ", or give --column participant=@file if each file is one person";
                let other_way = if name == "participant" { per_file } else { "" };
                return Err(self.absent(name, format!("name yours with --column {name}=THEIRS{other_way}")));
            }
        }
        Ok(())
    }

    fn add_values_and_filters(&mut self, reading: &Reading) -> Result<(), Problem> {
        for value in &reading.values {
            let index = self.index_of(&value.column, "--value")?;
            self.columns[index].rename(&value.column, &value.theirs, &value.ours);
        }
        for filter in &reading.filters {
            let alike = reading.filters.iter().filter(|other| other.column == filter.column).cloned().collect();
            self.filters.push((self.index_of(&filter.column, "--where")?, alike));
        }
        Ok(())
    }

    /// By our name, or else by theirs.
    fn index_of(&self, key: &str, option: &str) -> Result<usize, Problem> {
        let ours = self.columns.iter().position(|column| column.ours == key);
        let found = ours.or_else(|| self.columns.iter().position(|column| column.is_called(key)));
        found.ok_or_else(|| self.absent(key, format!("check the spelling after {option}")))
    }

    fn keep_as_written(&mut self, keys: &[String]) {
        for key in keys {
            let places = self.places_of(key);
            if !places.is_empty() {
                self.columns.push(Column::new(&format!("{AS_WRITTEN}{key}"), places));
            }
        }
    }

    /// Adds the joined cells to a row. One with an empty part is empty.
    pub fn complete(&self, record: &mut StringRecord) {
        if self.added.is_empty() {
            return;
        }
        record.truncate(self.cells);
        while record.len() < self.cells {
            record.push_field("");
        }
        for parts in &self.added {
            let mut texts = Vec::new();
            for part in parts {
                texts.push(match part {
                    Part::Cell(index) => trimmed(record, *index),
                    Part::Text(text) => text,
                });
            }
            let joined = if texts.contains(&"") { String::new() } else { texts.join("-") };
            record.push_field(&joined);
        }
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
