//! The matrix product that does nearly all the arithmetic.
//!
//! A block of sums stays in registers while a word of the left operand is broadcast against a row of the right. The
//! left operand is read where it lies, through steps, so the patches of a convolution are never copied out.

#![allow(unsafe_code)]

use crate::matrix::MatrixMut;
use crate::panel::Format;
use crate::simd::{Isa, Vector, Vectors, dispatch, prefetch};

const CACHE_LINE_WORDS: usize = 16;

/// Word `k` of run `r` of row `i` is at `i * row_step + r * run_step + k * word_step`. Steps are in bytes, since a
/// pair of 16-bit numbers may start at either half of a word.
#[derive(Clone, Copy)]
pub struct Left<'a> {
    pub bytes: &'a [u8],
    pub row_step: usize,
    pub runs: usize,
    pub run_step: usize,
    /// In a run.
    pub words: usize,
    pub word_step: usize,
    /// For [`Format::I16`], each row's unit.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub units: &'a [f32],
    /// To be fetched into the cache meanwhile, after the right operand's.
    pub next: &'a [f32],
}

impl<'a> Left<'a> {
    /// One run, with steps in words.
    pub fn new(values: &'a [f32], row_step: usize, words: usize, word_step: usize) -> Left<'a> {
        let (bytes, row_step, word_step) = (bytemuck::cast_slice(values), 4 * row_step, 4 * word_step);
        Left { bytes, row_step, runs: 1, run_step: 0, words, word_step, units: &[], next: &[] }
    }
}

/// A row of whole vectors for each word of each run of the left operand.
#[derive(Clone, Copy)]
pub struct Right<'a> {
    pub words: &'a [f32],
    pub step: usize,
    /// For [`Format::I16`], each column's unit.
    pub units: &'a [f32],
    /// To be fetched into the cache meanwhile.
    pub next: &'a [f32],
}

impl<'a> Right<'a> {
    pub fn new(words: &'a [f32], step: usize) -> Right<'a> {
        Right { words, step, units: &[], next: &[] }
    }
}

/// What happens to the output's earlier values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    Replace,
    Add,
}

impl Store {
    /// For term `index` of a sum.
    pub fn term(index: usize) -> Store {
        if index == 0 { Store::Replace } else { Store::Add }
    }
}

/// `out = left × right`, for at most [`Isa::panel_columns`] columns.
///
/// # Panics
/// If an operand is too small, or `isa` cannot multiply `format`.
pub fn multiply(isa: Isa, format: Format, left: Left, right: Right, mut out: MatrixMut, store: Store) {
    let [rows, columns] = out.shape();
    if rows == 0 || columns == 0 {
        return;
    }
    let padded_columns = columns.next_multiple_of(isa.lanes());
    assert!(columns <= isa.panel_columns());
    if left.runs * left.words > 0 {
        let last = (rows - 1) * left.row_step + (left.runs - 1) * left.run_step + (left.words - 1) * left.word_step;
        assert!(last + 4 <= left.bytes.len());
        assert!((left.runs * left.words - 1) * right.step + padded_columns <= right.words.len());
    }
    let (start, out_step) = out.as_raw();
    let job = &Job { left, right, out: start, out_step, rows, columns, store };
    // SAFETY: every access was checked above, and the 16-bit instructions are checked here.
    unsafe {
        match (format, isa) {
            (Format::F32, _) => dispatch!(isa, |simd| job.run::<_, Floats>(simd)),
            #[cfg(target_arch = "x86_64")]
            (_, Isa::Avx512(simd)) if isa.has_16_bit_products() => pairs::run(simd, format, job),
            _ => panic!("{} does not multiply {format:?}", isa.name()),
        }
    }
}

/// How words are multiplied. The sums of integers, too, are kept in `Vector`s.
trait Arithmetic<S: Vectors> {
    /// # Safety
    /// The CPU must have the instruction.
    unsafe fn multiply_add(left: Vector<S>, right: Vector<S>, sum: Vector<S>) -> Vector<S>;

    /// The value of the sum at this row and first column.
    #[inline(always)]
    fn value(sum: Vector<S>, _job: &Job, _row: usize, _column: usize) -> Vector<S> {
        sum
    }
}

struct Floats;

impl<S: Vectors> Arithmetic<S> for Floats {
    #[inline(always)]
    unsafe fn multiply_add(left: Vector<S>, right: Vector<S>, sum: Vector<S>) -> Vector<S> {
        left.mul_add(right, sum)
    }
}

/// Operands whose sizes [`multiply`] has checked. That is what makes its methods safe to call.
struct Job<'a> {
    left: Left<'a>,
    right: Right<'a>,
    out: *mut f32,
    out_step: usize,
    rows: usize,
    columns: usize,
    store: Store,
}

impl Job<'_> {
    #[inline(always)]
    unsafe fn run<S: Vectors, A: Arithmetic<S>>(&self, simd: S) {
        // The tallest blocks whose sums and operands fit in the vector registers, and row offsets in the others.
        unsafe {
            match (self.columns.div_ceil(S::F32_LANES), S::PANEL_VECTORS) {
                (1, _) => self.blocks::<S, A, 12, 1>(simd),
                (_, 2) => self.blocks::<S, A, 6, 2>(simd),
                (2, _) => self.blocks::<S, A, 8, 2>(simd),
                (3, _) => self.blocks::<S, A, 8, 3>(simd),
                _ => self.blocks::<S, A, 6, 4>(simd),
            }
        }
    }

    #[inline(always)]
    unsafe fn blocks<S: Vectors, A: Arithmetic<S>, const ROWS: usize, const VECTORS: usize>(&self, simd: S) {
        let mut row = 0;
        while row < self.rows {
            row += unsafe {
                match self.rows - row {
                    left if left >= ROWS => self.block::<S, A, ROWS, VECTORS>(simd, row),
                    8.. if VECTORS == 1 => self.block::<S, A, 8, 1>(simd, row),
                    4.. => self.block::<S, A, 4, VECTORS>(simd, row),
                    2.. => self.block::<S, A, 2, VECTORS>(simd, row),
                    _ => self.block::<S, A, 1, VECTORS>(simd, row),
                }
            };
        }
    }

    /// Returns the number of rows that it did.
    #[inline(always)]
    unsafe fn block<S: Vectors, A: Arithmetic<S>, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        first_row: usize,
    ) -> usize {
        let Job { left, right, out, out_step, columns, store, .. } = *self;
        let lanes = S::F32_LANES;
        let mut sums = [[Vector::zero(simd); VECTORS]; ROWS];
        let mut right_row = right.words.as_ptr();
        // Each block fetches a cache line for each word, until there are none left.
        let fetched = first_row / ROWS * left.runs * left.words * CACHE_LINE_WORDS;
        let (mut ahead, ahead_step) =
            match right.next.get(fetched).or_else(|| left.next.get(fetched - right.next.len())) {
                Some(word) => (std::ptr::from_ref(word), CACHE_LINE_WORDS),
                None => (right_row, 0),
            };
        for run in 0..left.runs {
            let mut word = left.bytes.as_ptr().wrapping_add(first_row * left.row_step + run * left.run_step);
            for _ in 0..left.words {
                let mut factors = [Vector::zero(simd); VECTORS];
                for vector in 0..VECTORS {
                    factors[vector] = unsafe { Vector::read(simd, right_row.add(vector * lanes)) };
                }
                for row in 0..ROWS {
                    let value = unsafe { word.add(row * left.row_step).cast::<f32>().read_unaligned() };
                    let value = Vector::splat(simd, value);
                    for vector in 0..VECTORS {
                        sums[row][vector] = unsafe { A::multiply_add(value, factors[vector], sums[row][vector]) };
                    }
                }
                if VECTORS > 1 {
                    prefetch(ahead);
                    ahead = ahead.wrapping_add(ahead_step);
                }
                word = word.wrapping_add(left.word_step);
                right_row = right_row.wrapping_add(right.step);
            }
        }
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                sums[row][vector] = A::value(sums[row][vector], self, first_row + row, vector * lanes);
            }
        }
        let out = out.wrapping_add(first_row * out_step);
        if columns < VECTORS * lanes {
            unsafe { store_ragged(sums, out, out_step, columns, store) };
            return ROWS;
        }
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                unsafe {
                    let (to, sum) = (out.add(row * out_step + vector * lanes), sums[row][vector]);
                    if store == Store::Add { sum + Vector::read(simd, to) } else { sum }.write(to);
                }
            }
        }
        ROWS
    }
}

/// Stores a block whose last vector is not full.
#[inline(always)]
unsafe fn store_ragged<S: Vectors, const ROWS: usize, const VECTORS: usize>(
    sums: [[Vector<S>; VECTORS]; ROWS],
    out: *mut f32,
    out_step: usize,
    columns: usize,
    store: Store,
) {
    for (row, sums) in sums.into_iter().enumerate() {
        let row = unsafe { std::slice::from_raw_parts_mut(out.add(row * out_step), columns) };
        for (to, sum) in row.chunks_mut(S::F32_LANES).zip(sums) {
            let simd = sum.0;
            let sum = if store == Store::Add { sum + Vector(simd, simd.partial_load_f32s(to)) } else { sum };
            simd.partial_store_f32s(to, sum.1);
        }
    }
}

/// AVX-512's products of pairs of 16-bit numbers.
#[cfg(target_arch = "x86_64")]
mod pairs {
    use super::{Arithmetic, Format, Job, Vector};
    use bytemuck::cast;
    use pulp::x86::V4;
    use std::arch::x86_64::{__m512, __m512bh, _mm512_dpbf16_ps, _mm512_dpwssd_epi32};

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bf16,avx512vnni")]
    pub unsafe fn run(simd: V4, format: Format, job: &Job) {
        unsafe { if format == Format::Bf16 { job.run::<_, Bf16>(simd) } else { job.run::<_, I16>(simd) } }
    }

    struct Bf16;

    impl Arithmetic<V4> for Bf16 {
        #[inline(always)]
        unsafe fn multiply_add(left: Vector<V4>, right: Vector<V4>, sum: Vector<V4>) -> Vector<V4> {
            let pairs = |words: Vector<V4>| unsafe { std::mem::transmute::<__m512, __m512bh>(cast(words.1)) };
            Vector(sum.0, cast(unsafe { _mm512_dpbf16_ps(cast(sum.1), pairs(left), pairs(right)) }))
        }
    }

    struct I16;

    impl Arithmetic<V4> for I16 {
        #[inline(always)]
        unsafe fn multiply_add(left: Vector<V4>, right: Vector<V4>, sum: Vector<V4>) -> Vector<V4> {
            Vector(sum.0, cast(unsafe { _mm512_dpwssd_epi32(cast(sum.1), cast(left.1), cast(right.1)) }))
        }

        #[inline(always)]
        fn value(sum: Vector<V4>, job: &Job, row: usize, column: usize) -> Vector<V4> {
            let simd = sum.0;
            let sum = Vector(simd, cast(simd.avx512f._mm512_cvtepi32_ps(cast(sum.1))));
            sum.scale(job.left.units[row]) * Vector::load(simd, &job.right.units[column..])
        }
    }
}
