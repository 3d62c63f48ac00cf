//! Reads the marks that an export keeps beside its trials, and gives each to its trial.
//!
//! A mark's trial is the one that has the same cells in every column that the two files share.

use super::column_names::{AS_WRITTEN, mark};
use super::draft::TableDraft;
use super::error::{Error, Problem, shown};
use super::numbers::NumberParser;
use super::reading::{Content, FileToRead, Reading};
use super::{source, spelling};
use indexmap::IndexMap;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::scoring::Response;
use pareido_core::table::{CheckedMark, Columns, Labels};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Follows the stem of a CSV export in the name of its marks.
pub const MARKS_SUFFIX: &str = "_marks.csv";
/// Where a workbook keeps its marks.
pub const MARKS_SHEET: &str = "marks";

/// Where the marks of a CSV file of trials are kept.
pub fn marks_file(trials: &Path) -> PathBuf {
    let mut name = trials.file_stem().unwrap_or_default().to_owned();
    name.push(MARKS_SUFFIX);
    trials.with_file_name(name)
}

/// One file's marks, with every cell as it was written.
pub struct WrittenMarks {
    path: PathBuf,
    /// By the name of the column.
    columns: IndexMap<String, Labels>,
    count: usize,
}

/// A column that both files have.
struct SharedColumn<'a> {
    of_marks: &'a Labels,
    of_trials: &'a Labels,
}

impl WrittenMarks {
    /// `None` if the trials have no marks.
    pub fn read(trials: &Path) -> Result<Option<WrittenMarks>, Error> {
        let path = if source::is_workbook(trials) { trials.to_owned() } else { marks_file(trials) };
        if !path.is_file() {
            return Ok(None);
        }
        let reading = Reading { sheet: Some(MARKS_SHEET.into()), ..Reading::default() };
        let mut draft = TableDraft::default();
        match source::read(&FileToRead { path: &path, reading: &reading, content: Content::Marks }, &mut draft) {
            Ok(()) => (),
            Err(Problem::Empty | Problem::Sheet(_)) => return Ok(None),
            Err(problem) => return Err(problem.in_file(&path)),
        }
        let count = draft.columns.len();
        Ok(Some(WrittenMarks { path, columns: take_as_written(&mut draft.columns), count }))
    }

    /// The names of its columns, which the trials' file is to keep as written.
    pub fn column_names(&self) -> Vec<String> {
        self.columns.keys().cloned().collect()
    }

    /// Adds them to the table's rows from `first_row` on. A mark must find its trial unless `rows_were_dropped`.
    pub fn attach(&self, table: &mut Columns, first_row: usize, rows_were_dropped: bool) -> Result<(), Error> {
        let trials_as_written = take_as_written(table);
        let shared = self.shared_columns(table, &trials_as_written);
        let found = self.find_trials(table, &shared, first_row, rows_were_dropped);
        let mut marks = found.map_err(|problem| problem.in_file(&self.path))?;

        marks.sort_by_key(|&(row, _)| row);
        for (row, mark) in marks {
            table.marks.add(row, mark);
        }
        Ok(())
    }

    fn shared_columns<'a>(
        &'a self,
        table: &'a Columns,
        as_written: &'a IndexMap<String, Labels>,
    ) -> Vec<SharedColumn<'a>> {
        let mut shared = Vec::new();
        for (name, of_marks) in &self.columns {
            if mark::GEOMETRY.contains(&name.as_str()) {
                continue;
            }
            // The trials' file may have another name for one of our keys.
            let under_our_name = table.labels(name).filter(|_| mark::KEYS.contains(&name.as_str()));
            if let Some(of_trials) = as_written.get(name).or(under_our_name) {
                shared.push(SharedColumn { of_marks, of_trials });
            }
        }
        shared
    }

    /// Each mark with the row of its trial.
    fn find_trials(
        &self,
        table: &Columns,
        shared: &[SharedColumn],
        first_row: usize,
        rows_were_dropped: bool,
    ) -> Result<Vec<(usize, CheckedMark)>, Problem> {
        let mut rows_by_key = HashMap::<Vec<&str>, Vec<usize>>::new();
        for row in first_row..table.len() {
            let key = shared.iter().map(|column| column.of_trials.get(row)).collect();
            rows_by_key.entry(key).or_default().push(row);
        }

        let mut marks = Vec::new();
        for index in 0..self.count {
            let key: Vec<&str> = shared.iter().map(|column| column.of_marks.get(index)).collect();
            let complain = |complaint| Problem::Mark { number: index + 1, trial: shown(&key.join(", ")), complaint };
            let rows = match rows_by_key.get(&key) {
                Some(rows) => rows,
                None if rows_were_dropped => continue,
                None => return Err(complain("belongs to no trial; export both files again, or remove it")),
            };
            let row =
                self.choose_row(index, rows, table).ok_or_else(|| complain("fits several trials; number them"))?;
            let mark = self.mark(index).ok_or_else(|| complain("has no usable place or size; correct it"))?;
            marks.push((row, mark));
        }
        Ok(marks)
    }

    /// Of the rows that fit a mark: the one that it numbers, or the only one, or the only yes.
    fn choose_row(&self, index: usize, rows: &[usize], table: &Columns) -> Option<usize> {
        if let Ok(showing) = self.cell(mark::SHOWING, index).parse::<usize>() {
            return rows.get(showing.checked_sub(1)?).copied();
        }
        if let [only] = *rows {
            return Some(only);
        }
        let yeses: Vec<usize> = rows.iter().copied().filter(|&row| table.response[row] == Response::Yes).collect();
        if let [only] = yeses[..] { Some(only) } else { None }
    }

    fn cell(&self, name: &str, index: usize) -> &str {
        self.columns.get(name).map_or("", |cells| cells.get(index))
    }

    /// A mark with no radii is a point.
    fn mark(&self, index: usize) -> Option<CheckedMark> {
        let is_empty = |name| self.cell(name, index).is_empty();
        let number = |name| NumberParser::default().parse(self.cell(name, index), index as u64);
        let centre = Point { x: number(mark::X)?, y: number(mark::Y)? };
        let mark = if is_empty(mark::RX) && is_empty(mark::RY) {
            Mark::Point(centre)
        } else {
            let theta = if is_empty(mark::THETA) { 0.0 } else { number(mark::THETA)? };
            Mark::Ellipse(Ellipse { cx: centre.x, cy: centre.y, rx: number(mark::RX)?, ry: number(mark::RY)?, theta })
        };
        CheckedMark::new(mark).ok()
    }
}

/// Takes the columns that were kept as written out of a table, and evens out how tools spell their cells.
fn take_as_written(table: &mut Columns) -> IndexMap<String, Labels> {
    let mut columns = IndexMap::new();
    for (name, mut cells) in table.conditions.extract_if(.., |name, _| name.starts_with(AS_WRITTEN)) {
        cells.rename(evened_out);
        columns.insert(name[AS_WRITTEN.len()..].into(), cells);
    }
    columns
}

fn evened_out(cell: &str) -> String {
    let text = spelling::as_condition(cell);
    // pandas writes 1.0 in a column with gaps.
    text.strip_suffix(".0").unwrap_or(&text).into()
}
