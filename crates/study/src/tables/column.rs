//! One of our columns, and where its cell is in a row of someone's file.

use super::cells::is_missing;
use super::error::{Problem, shown};
use super::reading::{ValueName, same_value};
use csv::StringRecord;
use pareido_core::table::column_key;

/// A row of a file.
#[derive(Clone, Default)]
pub struct Row {
    /// From 1, as an editor or a spreadsheet shows it.
    pub number: u64,
    pub cells: StringRecord,
}

impl Row {
    /// A cell without the spaces around it. It is empty past the end of the row.
    #[inline]
    pub fn trimmed(&self, index: usize) -> &str {
        let cell = self.cells.get(index).unwrap_or("");
        match cell.as_bytes() {
            // Most cells begin and end with visible ASCII, and need no decoding.
            [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => cell,
            _ => cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0'),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.cells.as_slice().chars().all(char::is_whitespace)
    }

    /// About how much of the file it took: its text, and a separator for each cell.
    pub fn bytes(&self) -> usize {
        self.cells.as_slice().len() + self.cells.len()
    }
}

pub struct Column {
    pub ours: String,
    /// The columns of the file that it is read from. There are several where the file repeats a name, or keeps one
    /// value in different columns for different trials.
    pub places: Vec<Place>,
    renamings: Vec<Renaming>,
}

/// A column of the file.
#[derive(Clone)]
pub struct Place {
    pub index: usize,
    pub theirs: String,
}

/// A value of theirs that is read as one of ours.
struct Renaming {
    /// The key of the one column of theirs that it is for; `None` for all.
    only_in: Option<String>,
    theirs: String,
    ours: String,
}

impl Renaming {
    fn applies_to(&self, place: &Place) -> bool {
        self.only_in.as_ref().is_none_or(|key| *key == column_key(&place.theirs))
    }
}

impl Column {
    /// `places` is not empty.
    pub fn new(ours: &str, places: Vec<Place>) -> Column {
        Column { ours: ours.into(), places, renamings: Vec::new() }
    }

    /// If the value's column goes by their name, the value is renamed only in that column of theirs.
    pub fn rename_value(&mut self, value: &ValueName) {
        let only_in = (value.column != self.ours).then(|| value.column.clone());
        self.renamings.push(Renaming { only_in, theirs: value.theirs.clone(), ours: value.ours.clone() });
    }

    /// Whether the key is that of our name or of one of theirs.
    pub fn is_called(&self, key: &str) -> bool {
        self.ours == key || self.places.iter().any(|place| column_key(&place.theirs) == key)
    }

    /// The cell, after any renaming. It is called for every cell, so the usual case is inlined.
    #[inline(always)]
    pub fn cell<'a>(&'a self, row: &'a Row) -> &'a str {
        match &self.places[..] {
            [place] if self.renamings.is_empty() => row.trimmed(place.index),
            _ => self.renamed_or_written(row),
        }
    }

    fn renamed_or_written<'a>(&'a self, row: &'a Row) -> &'a str {
        self.renamed_cell(row).unwrap_or_else(|| self.written(row))
    }

    /// The cell, before any renaming.
    pub fn written<'a>(&self, row: &'a Row) -> &'a str {
        row.trimmed(self.filled_place(row).index)
    }

    /// `None` unless the user has given the cell a meaning. A match to the letter goes before a looser one.
    pub fn renamed_cell(&self, row: &Row) -> Option<&str> {
        let place = self.filled_place(row);
        let cell = row.trimmed(place.index);
        let exact = self.renamings.iter().find(|one| one.theirs == cell && one.applies_to(place));
        let loose = || self.renamings.iter().find(|one| same_value(&one.theirs, cell) && one.applies_to(place));
        exact.or_else(loose).map(|renaming| renaming.ours.as_str())
    }

    /// The first place that holds a value, or else the first that holds anything.
    fn filled_place(&self, row: &Row) -> &Place {
        let with_value = self.places.iter().find(|place| !is_missing(row.trimmed(place.index)));
        let with_text = || self.places.iter().find(|place| !row.trimmed(place.index).is_empty());
        with_value.or_else(with_text).unwrap_or(&self.places[0])
    }

    /// Fails if two of its places hold different values.
    pub fn check_agreement(&self, row: &Row) -> Result<(), Problem> {
        let first = self.filled_place(row);
        for place in &self.places {
            let cell = row.trimmed(place.index);
            if is_missing(cell) || cell == row.trimmed(first.index) {
                continue;
            }
            let complaint = if place.theirs == first.theirs {
                "differs from an earlier column of that name; remove or rename one".into()
            } else {
                format!("differs from `{}`, which is also read as {}; name only one", shown(&first.theirs), self.ours)
            };
            return Err(Problem::Cell { row: row.number, column: shown(&place.theirs), value: shown(cell), complaint });
        }
        Ok(())
    }

    /// The refusal of a cell, under the file's own name for the column.
    pub fn complain(&self, row: u64, value: &str, complaint: impl Into<String>) -> Problem {
        let mut names: Vec<&str> = self.places.iter().map(|place| place.theirs.as_str()).collect();
        names.dedup();
        Problem::Cell { row, column: shown(&names.join("` or `")), value: shown(value), complaint: complaint.into() }
    }
}
