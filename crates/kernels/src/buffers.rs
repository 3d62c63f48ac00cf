//! Memory that its user fills before reading it. It is cleared first only where that saves time.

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

/// For results. The allocator hands back recently freed blocks.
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
        let buffer = Buffer::within(unfilled(len + CACHE_LINE_WORDS), len, None);
        if cfg!(test) { buffer } else { buffer.zeroed() }
    }

    /// For what one task sees. Each thread reuses blocks of its own, since writing to memory that another core has read
    /// is many times slower.
    pub fn private(len: usize) -> Buffer {
        let size = (len + CACHE_LINE_WORDS).next_power_of_two();
        if size.ilog2() as usize >= SIZES {
            return Buffer::shared(len);
        }
        let (spare, home) = SPARE.with(|(spare, thread)| (spare.borrow_mut()[size.ilog2() as usize].pop(), *thread));
        Buffer::within(spare.filter(|_| !cfg!(test)).unwrap_or_else(|| unfilled(size)), len, Some(home))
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
