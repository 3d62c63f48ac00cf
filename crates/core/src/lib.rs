//! The words that every part of Pareido shares: forms, marks, scoring and the trial table.
//!
//! Nothing here touches a file, a clock or a tensor.

pub mod geometry;
pub mod language;
pub mod manifest;
pub mod protocol;
pub mod scoring;
pub mod seed;
pub mod table;

/// Told `(done, total)` as a long job advances, from any thread. Libraries report through it and never print.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// For callers that show no progress.
pub const NO_PROGRESS: Progress<'static> = &|_, _| ();
