//! What goes with a summary: the materials of its report, a table of scores, a calibration, and their files.

mod files;
mod marks;
mod materials;
mod scores;

pub(crate) use files::beside;
pub use files::{calibration, figures_folder, write_report};
pub use materials::materials;
pub use scores::score_sheet;
