//! Fetching memory into the cache before it is needed.
//!
//! A pass that only copies waits for memory, and a matrix product leaves the memory idle. So loops that are busy with
//! arithmetic ask for the next band, a cache line at a time.

use std::ops::Range;

pub const CACHE_LINE_BYTES: usize = 64;
pub const CACHE_LINE_WORDS: usize = CACHE_LINE_BYTES / size_of::<f32>();

/// The most that any kernel queues. Further spans would be ignored.
const MAX_SPANS: usize = 4;

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch_line<T>(_address: *const T) {
    // SAFETY: a prefetch is only a hint, and never faults.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}

/// A queue of spans of addresses to fetch. They are never read through, and so need not be valid.
#[derive(Clone, Default)]
pub struct Prefetch {
    /// An empty span is a free place in the queue.
    spans: [Range<usize>; MAX_SPANS],
}

impl Prefetch {
    /// Adds this range of offsets from the start of `values`. It may lie beyond their end.
    pub fn with<T>(mut self, values: &[T], range: Range<usize>) -> Prefetch {
        let address = |offset| values.as_ptr().wrapping_add(offset).addr();
        if let Some(free) = self.spans.iter_mut().find(|span| span.start >= span.end) {
            *free = address(range.start)..address(range.end);
        }
        self
    }

    /// Adds the memory that follows `band`, for as long again.
    pub fn with_following<T>(self, band: &[T]) -> Prefetch {
        self.with(band, band.len()..2 * band.len())
    }

    /// Takes this many cache lines from the queue, and returns where they start. `None` once the queue is empty.
    #[inline(always)]
    pub fn take(&mut self, cache_lines: usize) -> Option<*const f32> {
        let span = self.spans.iter_mut().find(|span| span.start < span.end)?;
        let start = std::ptr::without_provenance(span.start);
        span.start += CACHE_LINE_BYTES * cache_lines;
        Some(start)
    }
}

/// The step between matrices of `len` values in a stack: an odd number of cache lines. With an even number, the same
/// place in every matrix would compete for a few sets of the cache.
pub fn staggered_step(len: usize) -> usize {
    len.next_multiple_of(2 * CACHE_LINE_WORDS) + CACHE_LINE_WORDS
}
