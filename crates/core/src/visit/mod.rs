//! A visit: one person taking one form once. Pages, analyses and exports all take its status from here.

pub mod column;
mod id;
mod in_table;
mod status;

pub use id::{id_from, id_of_answers, is_id};
pub use in_table::{Visit, shared_value};
pub use status::{Ending, Extent, Status, set_length};
