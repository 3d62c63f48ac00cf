//! Trial tables in and out.
//!
//! [`read`] turns files into a table in these steps:
//!
//! 1. `source` turns a file into rows of text, and `header` says which column is which.
//! 2. `rows` adds the rows to a `draft`. `values`, `cells` and `numbers` read their cells.
//! 3. `marks` adds the marks that lie beside the file.
//! 4. `tidy` cleans the text of all the files. With `ids` and `sessions`, it checks what only the whole table can show.
//!
//! To be written, a table becomes a [`Sheet`], which goes to any writer. Export and import work on a
//! [`TableWithVisits`].

mod cells;
mod column;
mod column_names;
mod draft;
mod error;
mod header;
mod ids;
mod marks;
mod numbers;
mod read;
mod reading;
mod rows;
mod sessions;
mod sheet;
mod source;
mod spelling;
mod table_visit;
#[cfg(test)]
mod tests;
mod tidy;
mod trial_sheets;
mod values;
mod with_visits;

pub use column_names::{IMPORTED, SITE_COLUMNS, STANDARD};
pub use error::{Error, Problem};
pub use ids::exported_ids;
pub use marks::{MARKS_SHEET, MARKS_SUFFIX, marks_file};
pub use read::{Loaded, read};
pub use reading::{ColumnName, Reading, RowFilter, ValueName};
pub use sheet::{Sheet, SheetColumn, Value, stream_xlsx};
pub use table_visit::{TableVisit, VisitNotes};
pub use trial_sheets::write_csv;
pub use with_visits::TableWithVisits;
