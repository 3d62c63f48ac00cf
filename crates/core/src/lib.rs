//! The words that every part of Pareido shares: forms, marks, scoring and the trial table.
//!
//! Nothing here touches a file, a clock or a tensor.

pub mod geometry;
pub mod language;
pub mod manifest;
pub mod names;
pub mod protocol;
pub mod scoring;
pub mod seed;
pub mod table;
pub mod visit;

use std::sync::atomic::{AtomicUsize, Ordering};

/// Told `(done, total)` as a long job advances, from any thread. Libraries report through it and never print.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// For callers that show no progress.
pub const NO_PROGRESS: Progress<'static> = &|_, _| ();

/// A function to call, from any thread, as each of `total` pieces of work is done.
pub fn ticker(progress: Progress<'_>, total: usize) -> impl Fn() + Sync {
    let done = AtomicUsize::new(0);
    move || progress(done.fetch_add(1, Ordering::Relaxed) + 1, total)
}
