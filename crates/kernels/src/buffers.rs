//! Scratch memory. A block is cleared once, when it is made, so a reused one holds whatever its last user left.

use crate::simd::CACHE_LINE_WORDS;
use std::cell::RefCell;
use std::ops::{Deref, DerefMut, Range};
use std::thread::ThreadId;

/// A thread keeps blocks of up to 2²¹ values.
const SIZES: usize = 22;

thread_local! {
    /// Blocks by the logarithm of their size.
    static SPARE: (RefCell<[Vec<Vec<f32>>; SIZES]>, ThreadId) = (RefCell::default(), std::thread::current().id());
}

/// Values that start on a cache line.
pub struct Buffer {
    block: Vec<f32>,
    used: Range<usize>,
    /// The thread that keeps the block afterwards.
    home: Option<ThreadId>,
}

/// [`Buffer::shared`] or [`Buffer::private`].
pub type Memory = fn(usize) -> Buffer;

impl Buffer {
    /// For what other threads will read. Clearing it takes the memory back from their caches far sooner than
    /// scattered writes would.
    pub fn shared(len: usize) -> Buffer {
        Buffer::within(vec![0.0; len + CACHE_LINE_WORDS], len, None)
    }

    /// For what one task sees. Each thread reuses blocks of its own, since writing to memory that another core has read
    /// is many times slower. Write each value before reading it, or ask for it [`Buffer::zeroed`].
    pub fn private(len: usize) -> Buffer {
        let size = (len + CACHE_LINE_WORDS).next_power_of_two();
        if size.ilog2() as usize >= SIZES {
            return Buffer::shared(len);
        }
        let (spare, home) = SPARE.with(|(spare, thread)| (spare.borrow_mut()[size.ilog2() as usize].pop(), *thread));
        let block = spare.unwrap_or_else(|| vec![0.0; size]);
        Buffer::within(block, len, Some(home))
    }

    pub fn zeroed(mut self) -> Buffer {
        self.fill(0.0);
        self
    }

    fn within(block: Vec<f32>, len: usize, home: Option<ThreadId>) -> Buffer {
        let start = block.as_ptr().align_offset(4 * CACHE_LINE_WORDS);
        Buffer { block, used: start..start + len, home }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Some(home) = self.home else { return };
        SPARE.with(|(spare, thread)| {
            if *thread == home {
                spare.borrow_mut()[self.block.len().ilog2() as usize].push(std::mem::take(&mut self.block));
            }
        });
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.block[self.used.clone()]
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.block[self.used.clone()]
    }
}

/// Values that were read where they lie, or else worked out.
pub enum Values<'a> {
    Borrowed(&'a [f32]),
    Own(Buffer),
}

impl Deref for Values<'_> {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        match self {
            Values::Borrowed(values) => values,
            Values::Own(values) => values,
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Overwrites every block that this thread keeps, as its last user might have.
    pub fn fill_spare_blocks(value: f32) {
        SPARE.with(|(spare, _)| {
            for block in spare.borrow_mut().iter_mut().flatten() {
                block.fill(value);
            }
        });
    }

    /// The tests' allocator hands out NaNs, so these zeros are no accident.
    #[test]
    fn new_blocks_hold_zeros() {
        let on_a_new_thread = std::thread::spawn(|| {
            for len in [1, 1000, 1 << SIZES] {
                assert!(Buffer::private(len).iter().all(|&value| value == 0.0), "private, {len}");
                assert!(Buffer::shared(len).iter().all(|&value| value == 0.0), "shared, {len}");
            }
        });
        on_a_new_thread.join().unwrap();
    }

    #[test]
    fn a_thread_reuses_its_blocks_as_they_were_left() {
        drop(Buffer::private(1000));
        fill_spare_blocks(7.0);
        assert!(Buffer::private(1000).iter().all(|&value| value == 7.0));
    }
}
