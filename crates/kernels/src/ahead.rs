//! Memory that will be wanted soon.
//!
//! A pass that only copies waits for memory, and a product leaves it idle. So loops that are busy with arithmetic ask
//! for the next band, a cache line at a time.

use crate::simd::CACHE_LINE_WORDS;
use std::ops::Range;

/// Spans of addresses, which are never read through and so need not be valid.
#[derive(Clone, Default)]
pub struct Ahead {
    spans: [Range<usize>; 4],
}

impl Ahead {
    /// Adds this range of offsets from the start of `values`, which may lie beyond their end.
    pub fn and<T>(mut self, values: &[T], range: Range<usize>) -> Ahead {
        let address = |at| values.as_ptr().wrapping_add(at).addr();
        if let Some(free) = self.spans.iter_mut().find(|span| span.start >= span.end) {
            *free = address(range.start)..address(range.end);
        }
        self
    }

    /// Adds as many values again as this band has, from its end on.
    pub fn and_after<T>(self, band: &[T]) -> Ahead {
        self.and(band, band.len()..2 * band.len())
    }

    /// Where to fetch this many cache lines from, until all have been asked for.
    #[inline(always)]
    pub fn take(&mut self, lines: usize) -> Option<*const f32> {
        let span = self.spans.iter_mut().find(|span| span.start < span.end)?;
        let start = std::ptr::without_provenance(span.start);
        span.start += 4 * CACHE_LINE_WORDS * lines;
        Some(start)
    }
}
