//! Says which of a file's columns is which.

use super::column::{Column, Place, Row};
use super::column_names::{AS_WRITTEN, FILE_NAME, FOLDER_NAME, STANDARD, mark};
use super::error::{Problem, listed, shown};
use super::reading::{Content, FileToRead, Reading, RowFilter};
use indexmap::IndexSet;
use pareido_core::table::column_key;
use std::ffi::OsStr;
use std::path::Path;

pub struct Header {
    pub columns: Vec<Column>,
    /// How many cells the header has, named or not.
    pub width: usize,
    /// The same up to the last that has a name; PsychoPy ends each line with a separator.
    pub named_width: usize,
    headings: Vec<Heading>,
    /// The cells that are added to the end of each row, as the parts that each is joined from.
    joined_cells: Vec<Vec<JoinedPart>>,
    filters: Vec<ColumnFilter>,
}

/// A cell of the header.
struct Heading {
    name: String,
    /// See [`column_key`].
    key: String,
}

/// One part of `site+participant`.
enum JoinedPart {
    /// The cell with this index.
    Cell(usize),
    /// The name of the file or of its folder.
    Text(String),
}

/// What a row may hold in one column.
struct ColumnFilter {
    /// Into [`Header::columns`].
    index: usize,
    alternatives: Vec<RowFilter>,
}

impl Header {
    /// How many of the columns that we look for a row names. A title above the header names none.
    pub fn known_names_in(row: &Row, reading: &Reading) -> usize {
        let theirs: Vec<_> = reading.columns.iter().map(|name| column_key(&name.theirs)).collect();
        let keys = row.cells.iter().map(column_key).filter(|key| !key.is_empty());
        keys.filter(|key| STANDARD.contains(&key.as_str()) || theirs.contains(key)).count()
    }

    /// Fails if the row lacks a column that is needed, or one that the user has named.
    pub fn new(row: &Row, file: &FileToRead) -> Result<Header, Problem> {
        let headings: Vec<_> =
            row.cells.iter().map(|name| Heading { name: name.trim().into(), key: column_key(name) }).collect();
        let last_named = headings.iter().rposition(|heading| !heading.key.is_empty());
        let mut header = Header {
            columns: Vec::new(),
            width: headings.len(),
            named_width: last_named.map_or(0, |index| index + 1),
            headings,
            joined_cells: Vec::new(),
            filters: Vec::new(),
        };
        match file.content {
            Content::Trials { as_written } => {
                header.add_renamed_columns(file.reading, file.path)?;
                header.add_other_columns(file.reading);
                header.check_needs(file.reading)?;
                header.add_renamed_values(file.reading)?;
                header.add_filters(file.reading)?;
                header.keep_as_written(as_written);
            }
            Content::Marks => {
                header.check_has_places_of_marks()?;
                header.keep_as_written(&header.keys());
            }
        }
        Ok(header)
    }

    /// Each once, in the file's order.
    fn keys(&self) -> Vec<String> {
        let keys = self.headings.iter().map(|heading| &heading.key).filter(|key| !key.is_empty());
        let distinct: IndexSet<&String> = keys.collect();
        distinct.into_iter().cloned().collect()
    }

    /// The file's columns with this name, whatever its case and punctuation.
    fn places_of(&self, name: &str) -> Vec<Place> {
        let wanted = column_key(name);
        let mut places = Vec::new();
        for (index, heading) in self.headings.iter().enumerate() {
            if heading.key == wanted && !wanted.is_empty() {
                places.push(Place { index, theirs: heading.name.clone() });
            }
        }
        places
    }

    fn no_column(&self, name: &str, remedy: impl Into<String>) -> Problem {
        let found = listed(self.headings.iter().map(|heading| shown(&heading.name)));
        Problem::NoColumn { name: shown(name), remedy: remedy.into(), found }
    }

    /// Those of [`Reading::columns`]. A name of ours that is given twice is read from both of theirs.
    fn add_renamed_columns(&mut self, reading: &Reading, path: &Path) -> Result<(), Problem> {
        for name in reading.columns.iter().filter(|name| !name.theirs.is_empty()) {
            let mut places = self.places_of(&name.theirs);
            if places.is_empty() || name.theirs.starts_with('@') {
                places = vec![self.plan_joined_cell(&name.theirs, path)?];
            }
            match self.columns.iter_mut().find(|column| column.ours == name.ours) {
                Some(column) => column.places.extend(places),
                None => self.columns.push(Column::new(&name.ours, places)),
            }
        }
        Ok(())
    }

    /// Returns the place that a cell such as `site+participant` or `@file` will have, past the end of each row.
    fn plan_joined_cell(&mut self, theirs: &str, path: &Path) -> Result<Place, Problem> {
        let path = std::path::absolute(path)?;
        let text = |name: Option<&OsStr>| JoinedPart::Text(name.unwrap_or_default().to_string_lossy().into());
        let mut parts = Vec::new();
        for name in theirs.split('+').map(str::trim) {
            let part = match name {
                FILE_NAME => text(path.file_stem()),
                FOLDER_NAME => text(path.parent().and_then(Path::file_name)),
                _ => match self.places_of(name).first() {
                    Some(place) => JoinedPart::Cell(place.index),
                    None => return Err(self.no_column(name, "check the spelling after [[columns]]")),
                },
            };
            parts.push(part);
        }
        let index = self.width + self.joined_cells.len();
        self.joined_cells.push(parts);
        Ok(Place { index, theirs: theirs.into() })
    }

    /// Those that keep their own name.
    fn add_other_columns(&mut self, reading: &Reading) {
        for key in self.keys() {
            if !has_another_meaning(&key, reading) && !is_read_from_elsewhere(&key, reading) {
                self.columns.push(Column::new(&key, self.places_of(&key)));
            }
        }
    }

    fn check_needs(&self, reading: &Reading) -> Result<(), Problem> {
        let answer = if reading.ratings_suffice && self.column("response").is_none() { "rating" } else { "response" };
        for &name in [answer, "participant"].iter().chain(&reading.needs) {
            if self.column(name).is_none() {
                let mut remedy = format!("name yours with [[columns: {name}=THEIRS]]");
                if name == "rating" {
                    remedy += ", or a yes or no with [[columns: response=THEIRS]]. A table with a column for each picture \
                        must first be reshaped, to a row for each answer";
                }
                if name == "participant" {
                    remedy += ", or give [[columns: participant=@file]] if each file is one person";
                    remedy += if reading.ratings_suffice { ", or holds means" } else { "" };
                }
                return Err(self.no_column(name, remedy));
            }
        }
        Ok(())
    }

    fn check_has_places_of_marks(&self) -> Result<(), Problem> {
        for name in [mark::X, mark::Y] {
            if self.places_of(name).is_empty() {
                return Err(self.no_column(name, "marks need it, as [[job: export]] writes them"));
            }
        }
        Ok(())
    }

    fn add_renamed_values(&mut self, reading: &Reading) -> Result<(), Problem> {
        for value in &reading.values {
            let index = self.index_of(&value.column, "[[values]]")?;
            self.columns[index].rename_value(value);
        }
        Ok(())
    }

    fn add_filters(&mut self, reading: &Reading) -> Result<(), Problem> {
        for filter in &reading.filters {
            let index = self.index_of(&filter.column, "[[filters]]")?;
            let alternatives = reading.filters.iter().filter(|other| other.column == filter.column).cloned().collect();
            self.filters.push(ColumnFilter { index, alternatives });
        }
        Ok(())
    }

    /// Finds a column by our name, or else by theirs. `field` is where the user gave the name.
    fn index_of(&self, key: &str, field: &str) -> Result<usize, Problem> {
        let by_ours = self.columns.iter().position(|column| column.ours == key);
        let found = by_ours.or_else(|| self.columns.iter().position(|column| column.is_called(key)));
        found.ok_or_else(|| self.no_column(key, format!("check the spelling after {field}")))
    }

    /// Keeps an unchanged copy of each of these columns, by which marks find their trials.
    fn keep_as_written(&mut self, keys: &[String]) {
        for key in keys {
            let places = self.places_of(key);
            if !places.is_empty() {
                self.columns.push(Column::new(&format!("{AS_WRITTEN}{key}"), places));
            }
        }
    }

    /// Adds the cells that [`Header::plan_joined_cell`] has planned. One with an empty part is empty.
    pub fn add_joined_cells(&self, row: &mut Row) {
        if self.joined_cells.is_empty() {
            return;
        }
        row.cells.truncate(self.width);
        while row.cells.len() < self.width {
            row.cells.push_field("");
        }
        for parts in &self.joined_cells {
            let texts: Vec<&str> = parts.iter().map(|part| part.text_in(row)).collect();
            let joined = if texts.contains(&"") { String::new() } else { texts.join("-") };
            row.cells.push_field(&joined);
        }
    }

    pub fn column(&self, ours: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.ours == ours)
    }

    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    /// A filter may give a cell's value as it is written, or as it is renamed.
    pub fn passes_filters(&self, row: &Row) -> bool {
        self.filters.iter().all(|ColumnFilter { index, alternatives }| {
            let column = &self.columns[*index];
            alternatives.iter().any(|filter| filter.accepts(column.cell(row)) || filter.accepts(column.written(row)))
        })
    }
}

impl JoinedPart {
    fn text_in<'a>(&'a self, row: &'a Row) -> &'a str {
        match self {
            JoinedPart::Cell(index) => row.trimmed(*index),
            JoinedPart::Text(text) => text,
        }
    }
}

/// A column that the user has renamed loses its own meaning, but a picture's name may give its truth as well.
fn has_another_meaning(key: &str, reading: &Reading) -> bool {
    key != "item" && reading.columns.iter().any(|name| !name.theirs.starts_with('@') && column_key(&name.theirs) == key)
}

/// Whether the user has named another column, or none, for what this one would hold.
fn is_read_from_elsewhere(key: &str, reading: &Reading) -> bool {
    reading.columns.iter().any(|name| name.ours == key || (name.ours == "rt_s" && key == "rt_ms"))
}
