//! One of our columns, and where its cell is in a row of someone's file.

use super::cells::is_missing;
use super::error::{Problem, shown};
use super::reading::same_value;
use csv::StringRecord;
use pareido_core::table::column_key;

pub const FILE_NAME: &str = "@file";
pub const FOLDER_NAME: &str = "@folder";

pub struct Column {
    pub ours: String,
    /// The columns of the file that it is read from. There are several where the file repeats a name, or keeps one
    /// value in different columns for different trials.
    pub places: Vec<Place>,
    renamed: Vec<Renaming>,
}

#[derive(Clone)]
pub struct Place {
    pub index: usize,
    pub theirs: String,
}

/// From `--value`.
struct Renaming {
    /// The key of the one column of theirs that it is for; `None` for all.
    only_in: Option<String>,
    theirs: String,
    ours: String,
}

impl Column {
    /// `places` is not empty.
    pub fn new(ours: &str, places: Vec<Place>) -> Column {
        Column { ours: ours.into(), places, renamed: Vec::new() }
    }

    /// Reads `theirs` as `ours`, in the column with this key.
    pub fn rename(&mut self, key: &str, theirs: &str, ours: &str) {
        let only_in = (key != self.ours).then(|| key.to_owned());
        self.renamed.push(Renaming { only_in, theirs: theirs.into(), ours: ours.into() });
    }

    pub fn is_called(&self, key: &str) -> bool {
        self.ours == key || self.places.iter().any(|place| column_key(&place.theirs) == key)
    }

    /// It is called for every cell, so the usual case is inlined.
    #[inline(always)]
    pub fn cell<'a>(&'a self, record: &'a StringRecord) -> &'a str {
        match &self.places[..] {
            [place] if self.renamed.is_empty() => trimmed(record, place.index),
            _ => self.chosen_cell(record),
        }
    }

    fn chosen_cell<'a>(&'a self, record: &'a StringRecord) -> &'a str {
        self.renamed_cell(record).unwrap_or_else(|| self.written(record))
    }

    pub fn written<'a>(&self, record: &'a StringRecord) -> &'a str {
        trimmed(record, self.filled_place(record).index)
    }

    /// `None` unless `--value` gives the cell a meaning.
    pub fn renamed_cell(&self, record: &StringRecord) -> Option<&str> {
        let place = self.filled_place(record);
        let cell = trimmed(record, place.index);
        let applies = |one: &&Renaming| one.only_in.as_ref().is_none_or(|key| *key == column_key(&place.theirs));
        let exact = self.renamed.iter().filter(|one| one.theirs == cell).find(applies);
        let loose = || self.renamed.iter().filter(|one| same_value(&one.theirs, cell)).find(applies);
        exact.or_else(loose).map(|one| one.ours.as_str())
    }

    /// The first that holds a value, or else the first that holds anything.
    fn filled_place(&self, record: &StringRecord) -> &Place {
        let with_value = self.places.iter().find(|place| !is_missing(trimmed(record, place.index)));
        let with_text = || self.places.iter().find(|place| !trimmed(record, place.index).is_empty());
        with_value.or_else(with_text).unwrap_or(&self.places[0])
    }

    /// Fails if two of its places hold different values.
    pub fn check_agreement(&self, record: &StringRecord, row: u64) -> Result<(), Problem> {
        let first = self.filled_place(record);
        for place in &self.places {
            let cell = trimmed(record, place.index);
            if is_missing(cell) || cell == trimmed(record, first.index) {
                continue;
            }
            let complaint = if place.theirs == first.theirs {
                "differs from an earlier column of that name; remove or rename one".into()
            } else {
                format!("differs from `{}`, which is also read as {}; name only one", shown(&first.theirs), self.ours)
            };
            return Err(Problem::Cell { row, column: shown(&place.theirs), value: shown(cell), complaint });
        }
        Ok(())
    }

    pub fn complain(&self, row: u64, value: &str, complaint: impl Into<String>) -> Problem {
        let mut names: Vec<&str> = self.places.iter().map(|place| place.theirs.as_str()).collect();
        names.dedup();
        Problem::Cell { row, column: shown(&names.join("` or `")), value: shown(value), complaint: complaint.into() }
    }
}

#[inline]
pub fn trimmed(record: &StringRecord, index: usize) -> &str {
    let cell = record.get(index).unwrap_or("");
    match cell.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => cell,
        _ => cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0'),
    }
}
