//! Everything that a user can ask Pareido for.
//!
//! Each [`Job`] is a request that can be written as JSON. Running it gives a typed result, and tells a [`Watcher`] how
//! far it has come. An interface only fills in the request, shows the result and words the errors.

pub mod analyze;
pub mod calibration;
pub mod cohort;
pub mod data;
pub mod demo;
pub mod detector;
pub mod emulate;
mod error;
pub mod faces;
mod fields;
pub mod forms;
pub mod gan;
mod job;
pub mod score;
pub mod simulate;
pub mod study;
#[cfg(test)]
mod tests;

pub use error::{Error, Result};
pub use fields::USUAL_SEED;
pub use job::{Job, Stage, Unwatched, Watcher};
