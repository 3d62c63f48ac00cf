//! The examiner's and the participant's pages, with all that they load inside the binary.
//!
//! `/e/SECRET/` is the examiner's, `/t/TOKEN` is one session's, and `/assets/` is anybody's.
//! The `access` module holds the rules.

mod access;
mod app;
mod assets;
mod examiner;
mod failure;
mod participant;
mod presence;
mod serving;
mod shutdown;
mod uploads;
mod wording;

pub use serving::Server;
