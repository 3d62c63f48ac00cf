//! What text files and workbooks share: they give rows one at a time, and one of those is the header.

use crate::tables::column::Row;
use crate::tables::error::Problem;
use crate::tables::header::Header;
use crate::tables::reading::FileToRead;

/// Rows go into the table about this much text at a time.
pub const BATCH_BYTES: usize = 128 << 10;
pub const MAX_COLUMNS: usize = 4096;
const MAX_ROWS_ABOVE_HEADER: usize = 100;

/// How much a row looks like a header. Known names count before filled cells.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct HeaderScore {
    known_names: usize,
    filled_cells: usize,
}

pub trait RowSource {
    /// Reads the next row into `row`, whose memory is used again. Returns `false` at the end.
    fn read_row(&mut self, row: &mut Row) -> Result<bool, Problem>;

    /// Reads past any title, up to the first row that names the columns needed. If none does, the error is about the
    /// row that looks most like a header.
    fn read_header(&mut self, file: &FileToRead) -> Result<Header, Problem> {
        let mut row = Row::default();
        let mut best_row = Row::default();
        let mut best_score = HeaderScore::default();
        for _ in 0..MAX_ROWS_ABOVE_HEADER {
            if !self.read_row(&mut row)? {
                break;
            }
            if row.cells.len() > MAX_COLUMNS {
                return Err(Problem::Limit(format!("{MAX_COLUMNS} columns")));
            }
            let score = HeaderScore {
                known_names: Header::known_names_in(&row, file.reading),
                filled_cells: row.cells.iter().filter(|cell| !cell.trim().is_empty()).count(),
            };
            if score.known_names > 0
                && let Ok(header) = Header::new(&row, file)
            {
                return Ok(header);
            }
            if score > best_score {
                best_score = score;
                best_row = row.clone();
            }
        }
        if best_score.filled_cells == 0 { Err(Problem::Empty) } else { Header::new(&best_row, file) }
    }
}
