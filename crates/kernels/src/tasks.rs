//! How work is shared between threads.

use crate::maps::add;
use crate::simd::{Isa, dispatch};
use rayon::prelude::*;
use std::ops::Range;

/// A task that does little to each value has about this many.
const LIGHT_VALUES: usize = 48 << 10;
/// Work is dealt into at most this many partial sums, and fewer if those would hold over `PART_VALUES` in all.
const PARTS: usize = 16;
const PART_VALUES: usize = 256 << 10;

/// Runs `job` on one of the pool's threads. Handing work to the pool from outside takes tens of microseconds each
/// time, so wrap a whole training step or more in this.
pub fn on_pool<R: Send>(job: impl FnOnce() -> R + Send) -> R {
    if rayon::current_num_threads() == 1 { job() } else { rayon::scope(|_| job()) }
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

/// Some rows of one picture, or some whole pictures.
#[derive(Clone)]
pub struct Band {
    pub pictures: Range<usize>,
    pub rows: Range<usize>,
    pub lines: Range<usize>,
}

impl Band {
    /// Bands of `lines` lines, or of as many whole pictures as that holds.
    pub fn cut([pictures, height]: [usize; 2], lines: usize) -> impl Iterator<Item = Band> {
        ranges(pictures, even_parts(pictures, lines / height)).flat_map(move |pictures| {
            ranges(height, lines).map(move |rows| {
                let lines = pictures.start * height + rows.start..(pictures.end - 1) * height + rows.end;
                Band { pictures: pictures.clone(), rows, lines }
            })
        })
    }

    /// Each line's picture and row.
    pub fn each_row(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pictures.clone().flat_map(|picture| self.rows.clone().map(move |row| (picture, row)))
    }
}

/// Cuts `0..total` into ranges of `len`, and a last one of what is left.
pub fn ranges(total: usize, len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total).step_by(len).map(move |start| start..total.min(start + len))
}

/// The range as long that comes next.
pub fn following(range: &Range<usize>) -> Range<usize> {
    range.end..range.end + range.len()
}

/// The lines, of this many values each, in a band for work that does little to each value.
pub fn light_lines(line_len: usize) -> usize {
    LIGHT_VALUES.div_ceil(line_len)
}

/// The size of near-equal parts of `total`, of about `wanted` each. If there are several, there is an even number.
pub fn even_parts(total: usize, wanted: usize) -> usize {
    let parts = total.div_ceil(wanted.max(1));
    total.div_ceil(if parts > 1 { parts.next_multiple_of(2) } else { 1 })
}

/// About `wanted`, and near-equal parts of a picture if that is less than its `height`.
pub fn band_lines(height: usize, wanted: usize) -> usize {
    if wanted < height { even_parts(height, wanted) } else { wanted }
}

/// How many of a sum's `terms`, of `len` values each, one task adds up.
pub fn terms_per_part(terms: usize, len: usize) -> usize {
    even_parts(terms, terms.div_ceil((PART_VALUES / len).clamp(2, PARTS)))
}

/// Adds up equally long parts, in order.
pub fn sum_parts(mut parts: Vec<Vec<f32>>) -> Vec<f32> {
    let Some((total, rest)) = parts.split_first_mut() else { return Vec::new() };
    if !rest.is_empty() {
        map(total.chunks_mut(LIGHT_VALUES).enumerate(), |(piece, total)| {
            dispatch!(Isa::best(), |_| for part in &*rest {
                add(total, &part[piece * LIGHT_VALUES..]);
            });
        });
    }
    parts.swap_remove(0)
}
