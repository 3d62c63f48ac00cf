//! Reads the marks that an export keeps beside its trials, and gives each to its trial.

use super::cells::Numbers;
use super::error::{Problem, shown};
use super::header::AS_WRITTEN;
use super::reading::{Content, Request};
use super::{Error, Loaded, Reading, source, tidy};
use indexmap::IndexMap;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::scoring::Response;
use pareido_core::table::{Labels, TrialTable};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Follows the stem of a CSV export in the name of its marks.
const SUFFIX: &str = "_marks.csv";
pub const SHEET: &str = "marks";
pub const GEOMETRY: [&str; 5] = ["x_px", "y_px", "rx_px", "ry_px", "theta_rad"];
/// Which of the trials that the other columns name is meant, from 1. It is there only if they name several.
pub const SHOWING: &str = "showing";
/// The columns of an export that name a mark's trial.
pub const KEYS: [&str; 6] = ["participant", "form", "session", "replicate", "trial", "item"];
const MAX_PIXELS: f64 = 100_000.0;

/// Where the marks of a CSV file of trials are kept.
pub fn marks_file(trials: &Path) -> PathBuf {
    let mut name = trials.file_stem().unwrap_or_default().to_owned();
    name.push(SUFFIX);
    trials.with_file_name(name)
}

/// One file's marks, with every cell as it was written.
pub struct Marks {
    path: PathBuf,
    /// By the name of the column.
    columns: IndexMap<String, Labels>,
    rows: usize,
}

impl Marks {
    /// `None` if the trials have no marks.
    pub fn read(trials: &Path) -> Result<Option<Marks>, Error> {
        let beside = marks_file(trials);
        let path = if source::is_workbook(trials) { trials } else { &beside };
        if !path.is_file() {
            return Ok(None);
        }
        let reading = Reading { sheet: Some(SHEET.into()), ..Reading::default() };
        let mut loaded = Loaded::default();
        match source::read(&Request { path, reading: &reading, content: Content::Marks }, &mut loaded) {
            Ok(()) => (),
            Err(Problem::Empty | Problem::Sheet(_)) => return Ok(None),
            Err(problem) => return Err(Error { files: [path.into()].into(), problem }),
        }
        let rows = loaded.table.len();
        Ok(Some(Marks { path: path.into(), columns: take_as_written(&mut loaded.table), rows }))
    }

    /// The names of its columns, which the trials' file is to keep as written.
    pub fn column_names(&self) -> Vec<String> {
        self.columns.keys().cloned().collect()
    }

    /// Adds them to the table's rows from `first_row` on. A mark must find its trial unless `rows_were_dropped`.
    pub fn attach(&self, table: &mut TrialTable, first_row: usize, rows_were_dropped: bool) -> Result<(), Error> {
        let found = self.find_rows(table, first_row, rows_were_dropped);
        let mut marks = found.map_err(|problem| Error { files: [self.path.clone()].into(), problem })?;
        marks.sort_by_key(|(row, _)| *row);
        table.marks.extend(marks);
        Ok(())
    }

    fn find_rows(
        &self,
        table: &mut TrialTable,
        first_row: usize,
        rows_were_dropped: bool,
    ) -> Result<Vec<(usize, Mark)>, Problem> {
        let of_trials = take_as_written(table);
        // For each column that both files have: the marks' cells, and the trials'.
        let mut shared = Vec::new();
        for (name, cells) in self.columns.iter().filter(|(name, _)| !GEOMETRY.contains(&name.as_str())) {
            let renamed = || table.labels(name).filter(|_| KEYS.contains(&name.as_str()));
            shared.extend(of_trials.get(name).or_else(renamed).map(|trials| (cells, trials)));
        }
        let mut rows_by_key = HashMap::<Vec<&str>, Vec<usize>>::new();
        for row in first_row..table.len() {
            rows_by_key.entry(shared.iter().map(|(_, trials)| trials.get(row)).collect()).or_default().push(row);
        }
        let mut marks = Vec::new();
        for index in 0..self.rows {
            let key: Vec<&str> = shared.iter().map(|(cells, _)| cells.get(index)).collect();
            let complain = |complaint| Problem::Mark { number: index + 1, trial: shown(&key.join(", ")), complaint };
            let Some(rows) = rows_by_key.get(&key) else {
                if rows_were_dropped {
                    continue;
                }
                return Err(complain("belongs to no trial; export both files again, or remove it"));
            };
            let row = self.choose(index, rows, table).ok_or_else(|| complain("fits several trials; number them"))?;
            marks.push((row, self.mark(index).ok_or_else(|| complain("has no usable place or size; correct it"))?));
        }
        Ok(marks)
    }

    fn choose(&self, index: usize, rows: &[usize], table: &TrialTable) -> Option<usize> {
        if let Ok(showing) = self.cell(SHOWING, index).parse::<usize>() {
            return rows.get(showing.checked_sub(1)?).copied();
        }
        let yeses: Vec<usize> = rows.iter().copied().filter(|&row| table.response[row] == Response::Yes).collect();
        match (rows, &yeses[..]) {
            (&[only], _) | (_, &[only]) => Some(only),
            _ => None,
        }
    }

    fn cell(&self, name: &str, index: usize) -> &str {
        self.columns.get(name).map_or("", |cells| cells.get(index))
    }

    fn mark(&self, index: usize) -> Option<Mark> {
        let read = |name: &str| Numbers::default().parse(self.cell(name, index), 0);
        let number = |name: &str| read(name).filter(|number| number.abs() <= MAX_PIXELS);
        let centre = Point { x: number("x_px")?, y: number("y_px")? };
        if self.cell("rx_px", index).is_empty() && self.cell("ry_px", index).is_empty() {
            return Some(Mark::Point(centre));
        }
        let theta = if self.cell("theta_rad", index).is_empty() { 0.0 } else { number("theta_rad")? };
        let drawn = Ellipse { cx: centre.x, cy: centre.y, rx: number("rx_px")?, ry: number("ry_px")?, theta };
        (drawn.rx > 0.0 && drawn.ry > 0.0).then_some(Mark::Ellipse(drawn))
    }
}

/// Takes the columns that were kept as written out of a table, and evens out how tools spell their cells.
fn take_as_written(table: &mut TrialTable) -> IndexMap<String, Labels> {
    let mut columns = IndexMap::new();
    for (name, mut cells) in table.conditions.extract_if(.., |name, _| name.starts_with(AS_WRITTEN)) {
        cells.rename(|cell| {
            let text = tidy::condition(cell);
            // pandas writes 1.0 in a column with gaps.
            text.strip_suffix(".0").unwrap_or(&text).into()
        });
        columns.insert(name[AS_WRITTEN.len()..].into(), cells);
    }
    columns
}
