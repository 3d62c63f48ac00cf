//! The product's loops: a block of sums stays in registers while each word of the left operand is broadcast against a
//! row of the right.
//!
//! The sums and the operands just fit in the vector registers, and the rows' starts in the others. When the latter run
//! short, the compiler also moves sums to the stack, which halves the speed. So after any change here, look at the
//! compiled loops for stores to the stack.

#![allow(unsafe_code)]

use super::format::WORD_BYTES;
use super::operands::{Left, Right};
use crate::matrix::span;
use crate::prefetch::{CACHE_LINE_WORDS, Prefetch, prefetch_line};
use crate::simd::{Vector, Vectors};
use std::mem::MaybeUninit;

pub const MAX_BLOCK_ROWS: usize = 8;

/// The sums of some rows of the output, across the whole of a panel.
pub type Block<S, const ROWS: usize, const VECTORS: usize> = [[Vector<S>; VECTORS]; ROWS];

/// How words are multiplied. The sums of integers, too, are kept in `Vector`s.
pub trait Arithmetic<S: Vectors> {
    /// `left * right + sum`.
    ///
    /// # Safety
    /// The CPU must have the instruction.
    unsafe fn multiply_add(left: Vector<S>, right: Vector<S>, sum: Vector<S>) -> Vector<S>;

    /// Turns the sums of the block that starts at this row into floats, if they are not floats already.
    #[inline(always)]
    fn finish<const ROWS: usize, const VECTORS: usize>(
        _sums: &mut Block<S, ROWS, VECTORS>,
        _product: &Product,
        _first_row: usize,
    ) {
    }
}

pub struct Floats;

impl<S: Vectors> Arithmetic<S> for Floats {
    #[inline(always)]
    unsafe fn multiply_add(left: Vector<S>, right: Vector<S>, sum: Vector<S>) -> Vector<S> {
        left.mul_add(right, sum)
    }
}

/// `left × right`, and where it goes. The output is a pointer because it need not hold values yet.
#[derive(Clone, Copy)]
pub struct Product<'a> {
    pub left: Left<'a>,
    pub right: Right<'a>,
    pub out: *mut f32,
    /// The rows that the output has.
    pub out_height: usize,
    /// From one of their starts to the next.
    pub out_step: usize,
    /// The output's row for each row of `left`, unless they are the same.
    pub out_rows: Option<&'a [u32]>,
    pub columns: usize,
    /// Whether the product is added to the output, or replaces it.
    pub adds: bool,
}

#[inline(always)]
fn largest(offsets: &[u32]) -> usize {
    offsets.iter().fold(0, |largest, &offset| offset.max(largest)) as usize
}

impl Product<'_> {
    /// Checks every access that the other methods make to the operands, and which rows of the output they write.
    #[inline(always)]
    fn check<S: Vectors>(&self) {
        let Product { left, right, columns, out_height, out_rows, .. } = *self;
        assert!(!left.rows.is_empty() && !left.words.is_empty());
        assert!((1..=S::PANEL_VECTORS * S::F32_LANES).contains(&columns));

        let last_word_start = largest(left.rows).saturating_add(largest(left.words));
        assert!(last_word_start < left.bytes.len().saturating_sub(WORD_BYTES - 1));

        let right_row_len = columns.next_multiple_of(S::F32_LANES);
        assert!(span(left.words.len(), right.step, right_row_len) <= right.words.len());

        let last_out_row = out_rows.map_or(left.rows.len() - 1, largest);
        assert!(last_out_row < out_height);
    }

    /// Writes all the `columns` of one row of the output for each row of `left`.
    ///
    /// # Safety
    /// The CPU must have the instructions of `A`. From `out` on there must be `out_height` rows of `columns` places,
    /// `out_step` apart, that nothing else uses meanwhile. They are read only if the product `adds`, and must then hold
    /// values.
    #[inline(always)]
    pub unsafe fn run<S: Vectors, A: Arithmetic<S>>(self, simd: S, prefetch: &mut Prefetch) {
        self.check::<S>();
        let vectors = self.columns.div_ceil(S::F32_LANES);
        // The numbers are the rows of a tall block, the rows of a short one, and the vectors in a row. A block has more
        // than six rows only if it is narrow and there are 32 registers, as panels of four vectors imply.
        // SAFETY: the product was checked above, and each arm has as many vectors as the columns need.
        unsafe {
            match (vectors, S::PANEL_VECTORS) {
                (1, 2) => self.blocks::<S, A, 6, 3, 1>(simd, prefetch),
                (1, _) => self.blocks::<S, A, MAX_BLOCK_ROWS, 4, 1>(simd, prefetch),
                (_, 2) => self.blocks::<S, A, 6, 3, 2>(simd, prefetch),
                (2, _) => self.blocks::<S, A, MAX_BLOCK_ROWS, 4, 2>(simd, prefetch),
                (3, _) => self.blocks::<S, A, 6, 3, 3>(simd, prefetch),
                _ => self.blocks::<S, A, 6, 3, 4>(simd, prefetch),
            }
        }
    }

    /// Goes down the output in blocks of `TALL` rows. The last is of `SHORT` rows if that is enough.
    ///
    /// # Safety
    /// As for [`Product::run`]. The product must have passed its check, and its columns must end in the last of
    /// `VECTORS`.
    #[inline(always)]
    unsafe fn blocks<S: Vectors, A: Arithmetic<S>, const TALL: usize, const SHORT: usize, const VECTORS: usize>(
        &self,
        simd: S,
        prefetch: &mut Prefetch,
    ) {
        let Product { left, right, .. } = self;
        for first_row in (0..left.rows.len()).step_by(TALL) {
            // A block always fetches a cache line for each word. Once the queue is empty, it asks for the right
            // operand, which is in the cache already.
            let next_fetch = prefetch.take(left.words.len()).unwrap_or(right.words.as_ptr());
            // SAFETY: a block requires what this function does.
            unsafe {
                if left.rows.len() - first_row > SHORT {
                    self.block::<S, A, TALL, VECTORS>(simd, first_row, next_fetch);
                } else {
                    self.block::<S, A, SHORT, VECTORS>(simd, first_row, next_fetch);
                }
            }
        }
    }

    /// Computes and stores `ROWS` rows of the output. Rows past the last one repeat it, and are not stored.
    ///
    /// A block is *whole* if all its rows exist, are in order and are whole vectors. Only then does it go straight from
    /// the registers to the output.
    ///
    /// # Safety
    /// As for [`Product::blocks`].
    #[inline(always)]
    unsafe fn block<S: Vectors, A: Arithmetic<S>, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        first_row: usize,
        mut next_fetch: *const f32,
    ) {
        let Product { left, right, .. } = *self;
        let width = VECTORS * S::F32_LANES;
        let rows = &left.rows[first_row..];
        let (row_offsets, is_whole) = match rows.first_chunk::<ROWS>() {
            Some(&offsets) => (offsets, self.columns == width && self.out_rows.is_none()),
            None => (std::array::from_fn(|row| rows[row.min(rows.len() - 1)]), false),
        };

        // Even the order of these three changes how registers are allotted. Others add moves to the AVX-512 loops.
        let mut sums = [[Vector::zero(simd); VECTORS]; ROWS];
        let mut right_row = right.words.as_ptr();
        let row_starts = row_offsets.map(|offset| left.bytes.as_ptr().wrapping_add(offset as usize));

        // The sums of a whole block start from the output. Any other block adds the output when it is stored.
        if is_whole && self.adds {
            for row in 0..ROWS {
                for vector in 0..VECTORS {
                    let offset = (first_row + row) * self.out_step + vector * S::F32_LANES;
                    // SAFETY: a whole block lies within the output, which holds values since the product adds.
                    sums[row][vector] = unsafe { Vector::read(simd, self.out.add(offset)) };
                }
            }
        }

        // The hot loop: `sums[i][j] += left[i][k] * right[k][j]` for each word `k`.
        for &word in left.words {
            let mut factors = [Vector::zero(simd); VECTORS];
            for vector in 0..VECTORS {
                // SAFETY: the check found a row of whole vectors for each word.
                factors[vector] = unsafe { Vector::read(simd, right_row.add(vector * S::F32_LANES)) };
            }
            for row in 0..ROWS {
                // SAFETY: the check found four bytes at the furthest word of the furthest row.
                let value = unsafe { row_starts[row].add(word as usize).cast::<f32>().read_unaligned() };
                let value = Vector::splat(simd, value);
                for vector in 0..VECTORS {
                    // SAFETY: the caller guarantees the instruction.
                    sums[row][vector] = unsafe { A::multiply_add(value, factors[vector], sums[row][vector]) };
                }
            }
            prefetch_line(next_fetch);
            next_fetch = next_fetch.wrapping_add(CACHE_LINE_WORDS);
            right_row = right_row.wrapping_add(right.step);
        }
        A::finish(&mut sums, self, first_row);

        // Empty the registers: into the output if the block is whole, and otherwise onto the stack.
        let mut on_stack = MaybeUninit::<Block<S, ROWS, VECTORS>>::uninit();
        let on_stack = on_stack.as_mut_ptr().cast::<f32>();
        let out = if is_whole { self.out.wrapping_add(first_row * self.out_step) } else { on_stack };
        let step = if is_whole { self.out_step } else { width };
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                // SAFETY: a whole block lies within the output, and `on_stack` has the size of a block.
                unsafe { sums[row][vector].write(out.add(row * step + vector * S::F32_LANES)) };
            }
        }

        if !is_whole {
            for row in 0..ROWS.min(rows.len()) {
                // SAFETY: the loop above wrote every row of `on_stack`.
                let sums = unsafe { std::slice::from_raw_parts(on_stack.add(row * width), width) };
                // SAFETY: the row is one of those of `left`.
                unsafe { self.store_row::<S, VECTORS>(simd, sums, first_row + row) };
            }
        }
    }

    /// Writes or adds the first `columns` of `sums` to the output's row for this row of `left`.
    ///
    /// # Safety
    /// As for [`Product::blocks`], and `row` must be one of those of `left`.
    #[inline(always)]
    unsafe fn store_row<S: Vectors, const VECTORS: usize>(&self, simd: S, sums: &[f32], row: usize) {
        let out_row = self.out_rows.map_or(row, |rows| rows[row] as usize);
        let row_start = self.out.wrapping_add(out_row * self.out_step).cast::<MaybeUninit<f32>>();
        // SAFETY: the check found this row within the output. Only values are written through the slice.
        let out = unsafe { std::slice::from_raw_parts_mut(row_start, self.columns) };
        for vector in 0..VECTORS {
            let start = vector * S::F32_LANES;
            let end = if vector + 1 < VECTORS { start + S::F32_LANES } else { out.len() };
            let places = &mut out[start..end];
            let mut sum = Vector::load(simd, &sums[start..]);
            if self.adds {
                // SAFETY: the output of a product that adds holds values.
                let earlier = unsafe { places.assume_init_ref() };
                sum = sum + Vector::load_partial(simd, earlier);
            }
            sum.write_partial(places);
        }
    }
}
