//! The trial table: one row per answer. Everything that answers a test produces one, and every analysis reads one.
//!
//! A [`TrialTable`] never holds an impossible value. There are two ways to make one, and both go by `rules`:
//!
//! - Row by row, with [`TrialTable::push`] and [`TrialTable::add_marks`].
//! - Column by column, as a reader of files does: fill [`Columns`], and give them to [`TrialTable::from_columns`].

mod checked;
mod columns;
mod labels;
mod rules;
#[cfg(test)]
mod tests;
mod trial;
mod values;

pub use checked::TrialTable;
pub use columns::{Columns, column_key};
pub use labels::Labels;
pub use rules::{CheckedMark, Fault, InvalidTable, Rating, TimeMs};
pub use trial::Trial;
pub use values::{Marks, Numbers};
