//! How Pareido reads and writes any file: reads are bounded, stored JSON is versioned, and output is whole or absent.

mod error;
mod existing;
mod flush;
mod output;
mod permissions;
mod read;
mod scratch;

pub use error::Error;
pub use existing::{Existing, FORMS, Guard, SETTINGS, STORE, StudyPart};
pub use output::{Staged, write, write_json, write_private};
pub use permissions::keep_private;
pub use read::{parse_json, read, read_json, visible_in};
pub use scratch::{Scratch, is_scratch, remove_unfinished};
