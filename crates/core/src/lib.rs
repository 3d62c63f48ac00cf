//! The words that every part of Pareido shares: forms, marks, scoring and the trial table.
//!
//! Nothing here touches a file, a clock or a tensor.

pub mod fidelity;
pub mod fields;
pub mod geometry;
pub mod language;
pub mod manifest;
pub mod names;
mod progress;
pub mod protocol;
pub mod scoring;
pub mod seed;
pub mod table;
pub mod visit;

pub use progress::{Cancelled, NO_PROGRESS, Progress, ticker};
