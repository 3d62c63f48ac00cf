//! The groups of pixels that share their statistics: each picture, or the whole batch.

use std::ops::Range;
use std::sync::Mutex;

/// Maps as runs of `len` values.
#[derive(Clone, Copy)]
pub struct Groups {
    pub len: usize,
}

impl Groups {
    /// Cuts a piece where groups meet: each part's group, its range in the maps, and its range in the piece.
    pub fn cut(self, at: usize, len: usize) -> impl Iterator<Item = (usize, Range<usize>, Range<usize>)> {
        (at / self.len..(at + len).div_ceil(self.len)).map(move |group| {
            let (start, end) = (at.max(group * self.len), (at + len).min((group + 1) * self.len));
            (group, start..end, start - at..end - at)
        })
    }
}

/// What tasks found in their pieces of maps, to be read in an order that does not depend on the threads.
pub struct Tally<T>(Mutex<Vec<(usize, T)>>);

impl<T> Tally<T> {
    pub fn new() -> Tally<T> {
        Tally(Mutex::new(Vec::new()))
    }

    pub fn record(&self, at: usize, found: T) {
        self.0.lock().expect("no task panicked").push((at, found));
    }

    pub fn by_group(self, groups: Groups) -> Vec<Vec<T>> {
        let (mut all, mut by_group) = (self.0.into_inner().expect("no task panicked"), Vec::new());
        all.sort_unstable_by_key(|(at, _)| *at);
        for (at, found) in all {
            by_group.resize_with(at / groups.len + 1, Vec::new);
            by_group[at / groups.len].push(found);
        }
        by_group
    }
}
