//! How long work tells its caller how far it has come, and learns that it should stop.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Whoever asked for the work no longer wants it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was cancelled")]
pub struct Cancelled;

/// Told `(done, total)` as work advances, from any thread. The work ends as soon as it answers [`Cancelled`].
pub type Progress<'a> = &'a (dyn Fn(usize, usize) -> Result<(), Cancelled> + Sync);

/// For callers that show no progress and never cancel.
pub const NO_PROGRESS: Progress<'static> = &|_, _| Ok(());

/// A function to call, from any thread, as each of `total` pieces of work is done.
pub fn ticker(progress: Progress<'_>, total: usize) -> impl Fn() -> Result<(), Cancelled> + Sync {
    let done = AtomicUsize::new(0);
    move || progress(done.fetch_add(1, Ordering::Relaxed) + 1, total)
}
