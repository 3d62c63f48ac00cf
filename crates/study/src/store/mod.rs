//! `study.db`: participants, sessions and answers in SQLite.
//!
//! All access is through [`Store::read`] and [`Store::write`], which hand out a [`Db`] inside a transaction. The other
//! modules here add its queries.

mod answers;
mod chores;
mod circumstances;
mod columns;
mod connection;
mod db;
mod error;
mod import;
mod open;
mod participants;
mod population;
mod remarks;
mod session;
mod sessions;
mod stimuli;
#[cfg(test)]
mod tests;
mod trials;
mod upgrade;
mod upkeep;
mod visits;
mod watch;
mod writer;

pub use answers::StoredAnswer;
pub use chores::{Chore, PendingChore};
pub use circumstances::{Circumstances, DisplaySizes};
pub use connection::Store;
pub use db::Db;
pub use error::{Error, Result};
pub use import::Imported;
pub use participants::{GroupSize, Participant};
pub use population::Population;
pub use session::{Session, SessionPlan, SessionSource, SessionState, Shortening};
pub use stimuli::Stimulus;
pub use trials::{Extras, StudyAnswers};
pub use visits::{FormLengths, VisitRecord};
