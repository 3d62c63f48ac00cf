//! Results that are written once, with no clearing first.
//!
//! Clearing them would add about a tenth to the detector's time, even band by band in the cache. So a result starts as
//! a [`Blank`], which cannot be read, and becomes `f32`s only when all of it has been written.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Some or all of a new `Vec`, to be written from front to back.
pub struct Blank<'a> {
    places: &'a mut [MaybeUninit<f32>],
    /// The places before this one hold values.
    written: usize,
    /// How many of the whole `Vec`'s places are in parts that are finished.
    finished: &'a AtomicUsize,
}

/// The `len` values that `write` puts in a blank.
///
/// # Panics
/// If it leaves any part of the blank without [`Blank::finish`].
pub fn write_vec(len: usize, write: impl FnOnce(Blank)) -> Vec<f32> {
    let mut values = Vec::with_capacity(len);
    let finished = AtomicUsize::new(0);
    let places = &mut values.spare_capacity_mut()[..len];
    write(Blank { places, written: 0, finished: &finished });

    assert_eq!(finished.into_inner(), len, "a part of the result was not finished");
    // SAFETY: parts do not overlap, and each is counted at most once, when all of it is written. Their lengths add up
    // to `len`, so every place is written.
    unsafe { values.set_len(len) };
    values
}

impl<'a> Blank<'a> {
    /// The places that are still to be written.
    #[inline(always)]
    pub fn rest(&mut self) -> &mut [MaybeUninit<f32>] {
        &mut self.places[self.written..]
    }

    /// Takes the first `len` places, as a part that another task can write.
    ///
    /// # Panics
    /// If there are fewer, or writing has begun.
    pub fn split_off(&mut self, len: usize) -> Blank<'a> {
        assert_eq!(self.written, 0, "a blank is split before it is written");
        let places = self.places.split_off_mut(..len).expect("the part lies within the blank");
        Blank { places, written: 0, finished: self.finished }
    }

    /// Writes the next values.
    #[inline(always)]
    pub fn push(&mut self, values: &[f32]) {
        self.rest()[..values.len()].write_copy_of_slice(values);
        self.written += values.len();
    }

    /// Writes `len` zeros and returns them, for work that needs a plain slice.
    #[inline(always)]
    pub fn push_zeros(&mut self, len: usize) -> &mut [f32] {
        let places = &mut self.places[self.written..][..len];
        places.fill(MaybeUninit::new(0.0));
        self.written += len;
        // SAFETY: they were filled just above.
        unsafe { places.assume_init_mut() }
    }

    /// Counts the first `len` places of [`Blank::rest`] as written.
    ///
    /// # Safety
    /// Each of them must hold a value.
    #[inline(always)]
    pub unsafe fn advance(&mut self, len: usize) {
        assert!(len <= self.rest().len());
        self.written += len;
    }

    /// The values, which may now be read and changed.
    ///
    /// # Panics
    /// If some are not written.
    pub fn finish(self) -> &'a mut [f32] {
        assert_eq!(self.written, self.places.len(), "a part of the result was not written");
        // `Relaxed` is enough: the count is read only after every task that borrowed it has been joined.
        self.finished.fetch_add(self.written, Ordering::Relaxed);
        // SAFETY: the places before `written` hold values, and that is all of them.
        unsafe { self.places.assume_init_mut() }
    }
}

/// Where an `f32` can be written, for a loop that serves both plain slices and blanks.
///
/// # Safety
/// It must have the layout of an `f32`, and any `f32` must be valid in it.
pub unsafe trait FloatSlot {
    /// Whether it always holds an `f32`.
    const IS_READABLE: bool;
}

// SAFETY: it is an `f32`.
unsafe impl FloatSlot for f32 {
    const IS_READABLE: bool = true;
}

// SAFETY: `MaybeUninit` has the layout of what it wraps, and may hold anything.
unsafe impl FloatSlot for MaybeUninit<f32> {
    const IS_READABLE: bool = false;
}
