//! Threads and buffers.

use rayon::prelude::*;

/// A task that does little to each value has about this many.
const LIGHT_VALUES: usize = 16 << 10;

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

/// Cuts maps into bands of `rows` lines: each one's picture, first row and values.
pub fn bands(values: &mut [f32], shape: [usize; 4], rows: usize) -> impl Iterator<Item = (usize, usize, &mut [f32])> {
    let line = shape[2] * shape[3];
    values.chunks_mut(shape[1] * line).enumerate().flat_map(move |(picture, values)| {
        values.chunks_mut(rows * line).enumerate().map(move |(band, values)| (picture, band * rows, values))
    })
}

/// Bands for work that does little to each value.
pub fn light_bands(values: &mut [f32], shape: [usize; 4]) -> impl Iterator<Item = (usize, usize, &mut [f32])> {
    bands(values, shape, LIGHT_VALUES.div_ceil(shape[2] * shape[3]))
}

/// The size of near-equal parts of `total`, of about `wanted` each. If there are several, there is an even number.
pub fn even_parts(total: usize, wanted: usize) -> usize {
    let parts = total.div_ceil(wanted.max(1));
    total.div_ceil(if parts > 1 { parts.next_multiple_of(2) } else { 1 })
}

/// Adds up equally long parts, in order.
pub fn sum_parts(mut parts: Vec<Vec<f32>>) -> Vec<f32> {
    let Some((total, rest)) = parts.split_first_mut().filter(|(total, _)| !total.is_empty()) else { return Vec::new() };
    map(total.chunks_mut(LIGHT_VALUES).enumerate(), |(piece, total)| {
        for part in &*rest {
            total.iter_mut().zip(&part[piece * LIGHT_VALUES..]).for_each(|(total, value)| *total += value);
        }
    });
    parts.swap_remove(0)
}

/// A buffer that its user fills before reading it. Clearing it first would be one more pass over memory.
///
/// The allocator hands back recently freed blocks, so buffers are reused while they are still in the cache.
#[allow(unsafe_code, clippy::uninit_vec)]
pub fn unfilled(len: usize) -> Vec<f32> {
    if cfg!(test) {
        // A value that is read before it is written then spoils the result.
        return vec![f32::NAN; len];
    }
    let mut buffer = Vec::with_capacity(len);
    // SAFETY: the capacity is there, and this crate writes each value before it reads it or lets it out.
    unsafe { buffer.set_len(len) };
    buffer
}
