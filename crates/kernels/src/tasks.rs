//! Running work on rayon's threads. With a pool of one thread, it all stays on the caller's.

use rayon::prelude::*;

/// Runs `work` on one of the pool's threads. Handing work to the pool from outside takes tens of microseconds each
/// time, so wrap a whole training step or more in this.
pub fn on_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if rayon::current_num_threads() == 1 { work() } else { rayon::scope(|_| work()) }
}

/// Does the tasks in parallel, and returns their results in order.
pub fn map<T: Send, R: Send>(tasks: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let tasks: Vec<T> = tasks.into_iter().collect();
    if tasks.len() < 2 || rayon::current_num_threads() == 1 {
        tasks.into_iter().map(work).collect()
    } else {
        tasks.into_par_iter().with_max_len(1).map(&work).collect()
    }
}

/// Does both, perhaps side by side.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    if rayon::current_num_threads() == 1 { (first(), second()) } else { rayon::join(first, second) }
}
