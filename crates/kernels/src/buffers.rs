//! Scratch memory. A block is cleared once, when it is made, so a reused one holds whatever its last user left.

use crate::prefetch::{CACHE_LINE_BYTES, CACHE_LINE_WORDS};
use std::cell::RefCell;
use std::ops::{Deref, DerefMut, Range};
use std::thread::ThreadId;

/// A block of size class `k` holds 2ᵏ values. A thread keeps blocks of up to 2²¹.
const SIZE_CLASSES: usize = 22;

/// The blocks that one thread has finished with.
struct SpareBlocks {
    thread: ThreadId,
    by_size_class: [Vec<Vec<f32>>; SIZE_CLASSES],
}

thread_local! {
    static SPARE: RefCell<SpareBlocks> =
        RefCell::new(SpareBlocks { thread: std::thread::current().id(), by_size_class: Default::default() });
}

/// Scratch values that start on a cache line.
pub struct Buffer {
    block: Vec<f32>,
    used: Range<usize>,
    /// The thread that keeps the block afterwards.
    home: Option<ThreadId>,
}

/// [`Buffer::shared`] or [`Buffer::private`].
pub type Allocate = fn(usize) -> Buffer;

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
        let size_class = size.ilog2() as usize;
        if size_class >= SIZE_CLASSES {
            return Buffer::shared(len);
        }
        SPARE.with_borrow_mut(|spare| {
            let block = spare.by_size_class[size_class].pop().unwrap_or_else(|| vec![0.0; size]);
            Buffer::within(block, len, Some(spare.thread))
        })
    }

    pub fn zeroed(mut self) -> Buffer {
        self.fill(0.0);
        self
    }

    /// Uses `len` values from the block's first cache line boundary on.
    fn within(block: Vec<f32>, len: usize, home: Option<ThreadId>) -> Buffer {
        let start = block.as_ptr().align_offset(CACHE_LINE_BYTES);
        Buffer { block, used: start..start + len, home }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Some(home) = self.home else { return };
        SPARE.with_borrow_mut(|spare| {
            if spare.thread == home {
                let size_class = self.block.len().ilog2() as usize;
                spare.by_size_class[size_class].push(std::mem::take(&mut self.block));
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

/// Values that are borrowed from where they are stored, or else computed into scratch memory.
pub enum CowBuffer<'a> {
    Borrowed(&'a [f32]),
    Owned(Buffer),
}

impl Deref for CowBuffer<'_> {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        match self {
            CowBuffer::Borrowed(values) => values,
            CowBuffer::Owned(values) => values,
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Overwrites every block that this thread keeps, as its last user might have.
    pub fn fill_spare_blocks(value: f32) {
        SPARE.with_borrow_mut(|spare| {
            for block in spare.by_size_class.iter_mut().flatten() {
                block.fill(value);
            }
        });
    }

    /// The tests' allocator hands out NaNs, so these zeros are no accident.
    #[test]
    fn new_blocks_hold_zeros() {
        let on_a_new_thread = std::thread::spawn(|| {
            for len in [1, 1000, 1 << SIZE_CLASSES] {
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
