//! A study's answers for other tools: tidy CSV, xlsx, BIDS and REDCap.
//!
//! 1. The store gives the table with its visits.
//! 2. `allowed` takes out what may not leave, unless the user asks for it. Simulated people stay flagged.
//! 3. A [`Format`] says which files there are, and how to fill each.
//! 4. `output` streams those to the disk, or to memory.
//!
//! A new format is a file that implements `Exporter` and defines its constant, which is listed in [`FORMATS`].

mod allowed;
mod exporter;
mod format;
mod output;
mod run;
mod session_names;
#[cfg(test)]
mod tests;

pub use allowed::Include;
pub use exporter::{ExportSettings, Format, Redcap};
pub use format::FORMATS;
pub use output::{NamedFile, zipped};
pub use run::{Exported, ExportedFiles};
