//! The product's loops: a block of sums stays in registers while each word of the left operand is broadcast against a
//! row of the right.

use super::{Left, Right, TALLEST};
use crate::ahead::Ahead;
use crate::matrix::span;
use crate::simd::{CACHE_LINE_WORDS, Vector, Vectors, prefetch};
use std::mem::MaybeUninit;

/// How words are multiplied. The sums of integers, too, are kept in `Vector`s.
pub trait Arithmetic<S: Vectors> {
    /// # Safety
    /// The CPU must have the instruction.
    unsafe fn multiply_add(left: Vector<S>, right: Vector<S>, sum: Vector<S>) -> Vector<S>;

    /// Turns the sums of the block from this row on into their values.
    #[inline(always)]
    fn finish<const ROWS: usize, const VECTORS: usize>(_sums: &mut Block<S, ROWS, VECTORS>, _job: &Job, _row: usize) {}
}

pub type Block<S, const ROWS: usize, const VECTORS: usize> = [[Vector<S>; VECTORS]; ROWS];

pub struct Floats;

impl<S: Vectors> Arithmetic<S> for Floats {
    #[inline(always)]
    unsafe fn multiply_add(left: Vector<S>, right: Vector<S>, sum: Vector<S>) -> Vector<S> {
        left.mul_add(right, sum)
    }
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub left: Left<'a>,
    pub right: Right<'a>,
    pub out: *mut f32,
    pub out_height: usize,
    pub out_step: usize,
    pub out_rows: Option<&'a [u32]>,
    pub columns: usize,
    pub adds: bool,
}

impl Job<'_> {
    /// Checks every access that the other methods make to the operands, and which rows of the output they write.
    #[inline(always)]
    fn check<S: Vectors>(&self) {
        #[inline(always)]
        fn furthest(offsets: &[u32]) -> usize {
            offsets.iter().fold(0, |furthest, &offset| offset.max(furthest)) as usize
        }
        let Job { left, right, columns, out_height, out_rows, .. } = *self;
        assert!(!left.rows.is_empty() && !left.words.is_empty());
        assert!((1..=S::PANEL_VECTORS * S::F32_LANES).contains(&columns));
        assert!(furthest(left.rows).saturating_add(furthest(left.words)) < left.bytes.len().saturating_sub(3));
        assert!(span(left.words.len(), right.step, columns.next_multiple_of(S::F32_LANES)) <= right.words.len());
        assert!(out_rows.map_or(left.rows.len() - 1, furthest) < out_height);
    }

    /// Writes all the `columns` of one row of the output for each row of `left`.
    ///
    /// # Safety
    /// The CPU must have the instructions of `A`. From `out` on there must be `out_height` rows of `columns` places,
    /// `out_step` apart, that nothing else uses meanwhile. They are read only if the job `adds`, and must then hold
    /// values.
    #[inline(always)]
    pub unsafe fn run<S: Vectors, A: Arithmetic<S>>(self, simd: S, ahead: &mut Ahead) {
        self.check::<S>();
        // Sums and operands fit in the vector registers, and rows' starts in the others. When the latter run short,
        // the compiler also moves sums to the stack, which halves the speed: check the loops after any change here.
        // SAFETY: the job was checked above, and each arm has as many vectors as the columns need.
        unsafe {
            match (self.columns.div_ceil(S::F32_LANES), S::PANEL_VECTORS) {
                (1, 2) => self.blocks::<S, A, 6, 3, 1>(simd, ahead),
                (1, _) => self.blocks::<S, A, TALLEST, 4, 1>(simd, ahead),
                (_, 2) => self.blocks::<S, A, 6, 3, 2>(simd, ahead),
                (2, _) => self.blocks::<S, A, TALLEST, 4, 2>(simd, ahead),
                (3, _) => self.blocks::<S, A, 6, 3, 3>(simd, ahead),
                _ => self.blocks::<S, A, 6, 3, 4>(simd, ahead),
            }
        }
    }

    /// # Safety
    /// As for [`Job::run`]. The job must have passed its check, and its columns must end in the last of `VECTORS`.
    #[inline(always)]
    unsafe fn blocks<S: Vectors, A: Arithmetic<S>, const TALL: usize, const SHORT: usize, const VECTORS: usize>(
        &self,
        simd: S,
        ahead: &mut Ahead,
    ) {
        let Job { left, right, .. } = self;
        for row in (0..left.rows.len()).step_by(TALL) {
            // Each block fetches a cache line for each word, until there are none left.
            let ahead = ahead.take(left.words.len()).unwrap_or(right.words.as_ptr());
            // SAFETY: a block requires what this function does.
            unsafe {
                if left.rows.len() - row > SHORT {
                    self.block::<S, A, TALL, VECTORS>(simd, row, ahead);
                } else {
                    self.block::<S, A, SHORT, VECTORS>(simd, row, ahead);
                }
            }
        }
    }

    /// Rows past the last one repeat it, and are not stored.
    ///
    /// # Safety
    /// As for [`Job::blocks`].
    #[inline(always)]
    unsafe fn block<S: Vectors, A: Arithmetic<S>, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        first_row: usize,
        mut ahead: *const f32,
    ) {
        let (Job { left, right, .. }, rows) = (*self, &self.left.rows[first_row..]);
        let (starts, is_whole) = match rows.first_chunk::<ROWS>() {
            Some(&starts) => (starts, self.columns == VECTORS * S::F32_LANES && self.out_rows.is_none()),
            None => (std::array::from_fn(|row| rows[row.min(rows.len() - 1)]), false),
        };
        let (mut sums, mut right_row) = ([[Vector::zero(simd); VECTORS]; ROWS], right.words.as_ptr());
        let starts = starts.map(|start| left.bytes.as_ptr().wrapping_add(start as usize));
        if is_whole && self.adds {
            for row in 0..ROWS {
                for vector in 0..VECTORS {
                    let at = (first_row + row) * self.out_step + vector * S::F32_LANES;
                    // SAFETY: a whole block lies within the output, which holds values since the job adds.
                    sums[row][vector] = unsafe { Vector::read(simd, self.out.add(at)) };
                }
            }
        }
        for &word in left.words {
            let mut factors = [Vector::zero(simd); VECTORS];
            for vector in 0..VECTORS {
                // SAFETY: the check found a row of whole vectors for each word.
                factors[vector] = unsafe { Vector::read(simd, right_row.add(vector * S::F32_LANES)) };
            }
            for row in 0..ROWS {
                // SAFETY: the check found four bytes at the furthest word of the furthest row.
                let value = unsafe { starts[row].add(word as usize).cast::<f32>().read_unaligned() };
                let value = Vector::splat(simd, value);
                for vector in 0..VECTORS {
                    // SAFETY: the caller answers for the instruction.
                    sums[row][vector] = unsafe { A::multiply_add(value, factors[vector], sums[row][vector]) };
                }
            }
            prefetch(ahead);
            ahead = ahead.wrapping_add(CACHE_LINE_WORDS);
            right_row = right_row.wrapping_add(right.step);
        }
        A::finish(&mut sums, self, first_row);
        // A block that is not whole rows of whole vectors, in order, goes by way of the stack.
        let (width, mut aside) = (VECTORS * S::F32_LANES, MaybeUninit::<Block<S, ROWS, VECTORS>>::uninit());
        let aside = aside.as_mut_ptr().cast::<f32>();
        let (out, step) =
            if is_whole { (self.out.wrapping_add(first_row * self.out_step), self.out_step) } else { (aside, width) };
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                // SAFETY: a whole block lies within the output, and `aside` has the size of a block.
                unsafe { sums[row][vector].write(out.add(row * step + vector * S::F32_LANES)) };
            }
        }
        if !is_whole {
            for row in 0..ROWS.min(rows.len()) {
                // SAFETY: the loop above wrote every row of `aside`.
                let sums = unsafe { std::slice::from_raw_parts(aside.add(row * width), width) };
                // SAFETY: the row is one of those of `left`.
                unsafe { self.store_row::<S, VECTORS>(simd, sums, first_row + row) };
            }
        }
    }

    /// # Safety
    /// As for [`Job::blocks`], and `row` must be one of those of `left`.
    #[inline(always)]
    unsafe fn store_row<S: Vectors, const VECTORS: usize>(&self, simd: S, sums: &[f32], row: usize) {
        let row = self.out_rows.map_or(row, |rows| rows[row] as usize);
        let start = self.out.wrapping_add(row * self.out_step).cast::<MaybeUninit<f32>>();
        // SAFETY: the check found this row within the output. Only values are written through the slice.
        let row = unsafe { std::slice::from_raw_parts_mut(start, self.columns) };
        for vector in 0..VECTORS {
            let at = vector * S::F32_LANES;
            let end = if vector + 1 < VECTORS { at + S::F32_LANES } else { row.len() };
            let to = &mut row[at..end];
            let mut sum = Vector::load(simd, &sums[at..]);
            if self.adds {
                // SAFETY: the output of a job that adds holds values.
                sum = sum + Vector::load_some(simd, unsafe { to.assume_init_ref() });
            }
            sum.write_some(to);
        }
    }
}
