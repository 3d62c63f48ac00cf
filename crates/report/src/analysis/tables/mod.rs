//! The summary as tables of text, for both the page and the terminal.

mod cell;
mod forms;
mod psychometric;
mod scores;
mod significance;
mod table;

pub use forms::{agreement, items, norms, split_half};
pub use psychometric::{curves, thresholds};
pub use scores::{conditions, participants};
pub use significance::{comparisons, group_comparisons, groups, trends};
pub use table::{SummaryTable, TableText};
