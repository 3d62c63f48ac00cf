//! Giving a test. The order, the position and the scoring are all kept here; a page only shows pictures and reports
//! what was pressed.

mod answering;
mod control;
mod moving;
mod paper;
mod pictures;
mod progress;
mod record;
mod start;
mod submitted;
mod suggestion;
#[cfg(test)]
mod tests;

pub use answering::Feedback;
pub use control::SessionCommand;
pub use paper::SheetLine;
pub use progress::SessionProgress;
pub use record::VisitEdits;
pub use start::{NewSession, new_secret};
pub use submitted::SubmittedAnswer;
pub use suggestion::suggested_form;
