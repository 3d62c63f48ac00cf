//! Sums of long slices. Each task makes a partial sum, and those are added in a fixed order.

use crate::bands::{LIGHT_TASK_VALUES, even_part_len};
use crate::simd::{Isa, dispatch};
use crate::tasks;

const MIN_PARTS: usize = 2;
const MAX_PARTS: usize = 16;
/// There are fewer parts if together they would hold more values than this.
const VALUES_IN_ALL_PARTS: usize = 256 << 10;

/// `sums += terms`, as far as the shorter goes.
#[inline(always)]
pub fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

/// How many of a sum's `terms`, of `term_len` values each, go into one partial sum.
pub fn terms_per_part(terms: usize, term_len: usize) -> usize {
    let parts = (VALUES_IN_ALL_PARTS / term_len).clamp(MIN_PARTS, MAX_PARTS);
    even_part_len(terms, terms.div_ceil(parts))
}

/// Adds up equally long partial sums, in order.
pub fn sum_parts(mut parts: Vec<Vec<f32>>) -> Vec<f32> {
    let Some((total, others)) = parts.split_first_mut() else { return Vec::new() };
    if !others.is_empty() {
        tasks::map(total.chunks_mut(LIGHT_TASK_VALUES).enumerate(), |(index, piece)| {
            dispatch!(Isa::best(), |_| for part in others.iter() {
                add(piece, &part[index * LIGHT_TASK_VALUES..]);
            });
        });
    }
    parts.swap_remove(0)
}
