//! The matrix product that does nearly all the arithmetic.
//!
//! A block of sums stays in registers while a word of the left operand is broadcast against a row of the right. The
//! left operand is read where it lies, through tables of offsets, so the patches of a convolution are never copied out.

#![allow(unsafe_code)]

use crate::ahead::Ahead;
use crate::matrix::MatrixMut;
use crate::panel::Format;
use crate::simd::{CACHE_LINE_WORDS, Isa, Vector, Vectors, dispatch, prefetch};
use std::mem::MaybeUninit;

/// The most rows in a block.
pub const TALLEST: usize = 8;
pub const UNITS_STEP: usize = 48;

/// Word `k` of row `i` is at `rows[i] + words[k]`. Offsets are in bytes, since a pair of 16-bit numbers may start at
/// either half of a word.
#[derive(Clone, Copy)]
pub struct Left<'a> {
    pub bytes: &'a [u8],
    pub rows: &'a [u32],
    pub words: &'a [u32],
    /// For [`Format::I16`], each row's unit, [`UNITS_STEP`] apart, and [`TALLEST`] more.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub units: &'a [f32],
}

impl<'a> Left<'a> {
    pub fn new(values: &'a [f32], rows: &'a [u32], words: &'a [u32]) -> Left<'a> {
        Left { bytes: bytemuck::cast_slice(values), rows, words, units: &[] }
    }
}

/// The offset of each point of a grid with these counts and steps, last axis fastest.
pub fn offsets<const N: usize>(axes: [(usize, usize); N]) -> Vec<u32> {
    let mut offsets = vec![0; axes.iter().map(|(count, _)| count).product()];
    let mut inner = offsets.len().min(1);
    for (count, step) in axes.into_iter().rev() {
        let (first, rest) = offsets.split_at_mut(inner);
        if inner == 1 {
            rest[..count - 1].iter_mut().zip(1_u32..).for_each(|(to, index)| *to = index * step as u32);
        } else {
            for (index, copy) in (1..count).zip(rest.chunks_exact_mut(inner.max(1))) {
                copy.iter_mut().zip(&*first).for_each(|(to, offset)| *to = offset + (index * step) as u32);
            }
        }
        inner *= count;
    }
    offsets
}

/// The offsets in bytes of `count` places that are `step` words apart.
pub fn every(count: usize, step: usize) -> Vec<u32> {
    offsets([(count, 4 * step)])
}

/// A row of whole vectors for each word of the left operand.
#[derive(Clone, Copy)]
pub struct Right<'a> {
    pub words: &'a [f32],
    pub step: usize,
    /// For [`Format::I16`], each column's unit.
    pub units: &'a [f32],
}

impl<'a> Right<'a> {
    pub fn new(words: &'a [f32], step: usize) -> Right<'a> {
        Right { words, step, units: &[] }
    }
}

/// Where a product goes.
pub struct Target<'a> {
    pub matrix: MatrixMut<'a>,
    /// The matrix's row for each of the product's, unless they are the same.
    pub rows: Option<&'a [u32]>,
    /// Whether the matrix's earlier values are added. Not for [`Format::I16`].
    pub adds: bool,
}

impl<'a> Target<'a> {
    pub fn new(matrix: MatrixMut<'a>) -> Target<'a> {
        Target::term(matrix, 0)
    }

    /// For term `index` of a sum.
    pub fn term(matrix: MatrixMut<'a>, index: usize) -> Target<'a> {
        Target { matrix, rows: None, adds: index > 0 }
    }
}

/// `target = left × right`, for at most [`Isa::panel_columns`] columns.
///
/// # Panics
/// If an operand is too small, or `isa` cannot multiply `format`.
pub fn multiply(isa: Isa, format: Format, left: Left, right: Right, mut target: Target, ahead: &mut Ahead) {
    let ([out_height, columns], (out, out_step)) = (target.matrix.shape(), target.matrix.as_raw());
    let job = &Job { left, right, out, out_height, out_step, out_rows: target.rows, columns, adds: target.adds };
    assert!(!(job.adds && format == Format::I16));
    // SAFETY: the 16-bit instructions are checked here.
    unsafe {
        match (format, isa) {
            (Format::F32, _) => dispatch!(isa, |simd| job.run::<_, Floats>(simd, ahead)),
            #[cfg(target_arch = "x86_64")]
            (_, Isa::Avx512(simd)) if isa.has_16_bit_products() => pairs::run(simd, format, job, ahead),
            _ => panic!("{} does not multiply {format:?}", isa.name()),
        }
    }
}

/// How words are multiplied. The sums of integers, too, are kept in `Vector`s.
trait Arithmetic<S: Vectors> {
    /// # Safety
    /// The CPU must have the instruction.
    unsafe fn multiply_add(left: Vector<S>, right: Vector<S>, sum: Vector<S>) -> Vector<S>;

    /// Turns the sums of the block from this row on into their values.
    #[inline(always)]
    fn finish<const ROWS: usize, const VECTORS: usize>(_sums: &mut Block<S, ROWS, VECTORS>, _job: &Job, _row: usize) {}
}

type Block<S, const ROWS: usize, const VECTORS: usize> = [[Vector<S>; VECTORS]; ROWS];

struct Floats;

impl<S: Vectors> Arithmetic<S> for Floats {
    #[inline(always)]
    unsafe fn multiply_add(left: Vector<S>, right: Vector<S>, sum: Vector<S>) -> Vector<S> {
        left.mul_add(right, sum)
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    left: Left<'a>,
    right: Right<'a>,
    out: *mut f32,
    out_height: usize,
    out_step: usize,
    out_rows: Option<&'a [u32]>,
    columns: usize,
    adds: bool,
}

impl Job<'_> {
    /// Checks every access that the other methods make.
    #[inline(always)]
    fn check<S: Vectors>(&self) {
        #[inline(always)]
        fn furthest(offsets: &[u32]) -> usize {
            offsets.iter().fold(0, |furthest, &offset| offset.max(furthest)) as usize
        }
        let Job { left, right, columns, out_height, out_rows, .. } = *self;
        assert!(columns <= S::PANEL_VECTORS * S::F32_LANES);
        assert!(furthest(left.rows) + furthest(left.words) + 4 <= left.bytes.len());
        assert!((left.words.len() - 1) * right.step + columns.next_multiple_of(S::F32_LANES) <= right.words.len());
        assert!(out_rows.map_or(left.rows.len() - 1, furthest) < out_height);
    }

    /// # Safety
    /// The CPU must have the instructions of `A`.
    #[inline(always)]
    unsafe fn run<S: Vectors, A: Arithmetic<S>>(self, simd: S, ahead: &mut Ahead) {
        assert!(!self.left.words.is_empty() && self.columns > 0);
        if self.left.rows.is_empty() {
            return;
        }
        self.check::<S>();
        // Sums and operands fit in the vector registers, and rows' starts in the others. When the latter run short,
        // the compiler also moves sums to the stack, which halves the speed: check the loops after any change here.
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
                    sums[row][vector] = unsafe { Vector::read(simd, self.out.add(at)) };
                }
            }
        }
        for &word in left.words {
            let (word, mut factors) = (word as usize, [Vector::zero(simd); VECTORS]);
            for vector in 0..VECTORS {
                factors[vector] = unsafe { Vector::read(simd, right_row.add(vector * S::F32_LANES)) };
            }
            for row in 0..ROWS {
                let value = Vector::splat(simd, unsafe { starts[row].add(word).cast::<f32>().read_unaligned() });
                for vector in 0..VECTORS {
                    sums[row][vector] = unsafe { A::multiply_add(value, factors[vector], sums[row][vector]) };
                }
            }
            prefetch(ahead);
            ahead = ahead.wrapping_add(CACHE_LINE_WORDS);
            right_row = right_row.wrapping_add(right.step);
        }
        A::finish(&mut sums, self, first_row);
        // Every block leaves by the same stores, or the compiler does not keep its sums in registers.
        let (width, mut aside) = (VECTORS * S::F32_LANES, MaybeUninit::<Block<S, ROWS, VECTORS>>::uninit());
        let aside = aside.as_mut_ptr().cast::<f32>();
        let (out, step) =
            if is_whole { (self.out.wrapping_add(first_row * self.out_step), self.out_step) } else { (aside, width) };
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                unsafe { sums[row][vector].write(out.add(row * step + vector * S::F32_LANES)) };
            }
        }
        if !is_whole {
            for row in 0..ROWS.min(rows.len()) {
                unsafe {
                    self.store_row::<S, VECTORS>(
                        simd,
                        std::slice::from_raw_parts(aside.add(row * width), width),
                        first_row + row,
                    )
                };
            }
        }
    }

    #[inline(always)]
    unsafe fn store_row<S: Vectors, const VECTORS: usize>(&self, simd: S, sums: &[f32], row: usize) {
        let row = self.out_rows.map_or(row, |rows| rows[row] as usize);
        let row = unsafe { std::slice::from_raw_parts_mut(self.out.add(row * self.out_step), self.columns) };
        for vector in 0..VECTORS {
            let (at, lanes) = (vector * S::F32_LANES, S::F32_LANES);
            let (sum, to) = (
                Vector::load(simd, &sums[at..]),
                if vector + 1 < VECTORS { &mut row[at..][..lanes] } else { &mut row[at..] },
            );
            if self.adds { sum + Vector::load_some(simd, to) } else { sum }.store_some(to);
        }
    }
}

/// AVX-512's products of pairs of 16-bit numbers.
#[cfg(target_arch = "x86_64")]
mod pairs {
    use super::{Ahead, Arithmetic, Block, Format, Job, UNITS_STEP, Vector};
    use bytemuck::cast;
    use pulp::x86::V4;
    use std::arch::x86_64::{__m512, __m512bh, _mm512_dpbf16_ps, _mm512_dpwssd_epi32};

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bf16,avx512vnni")]
    pub unsafe fn run(simd: V4, format: Format, job: &Job, ahead: &mut Ahead) {
        unsafe { if format == Format::Bf16 { job.run::<_, Bf16>(simd, ahead) } else { job.run::<_, I16>(simd, ahead) } }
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
        fn finish<const ROWS: usize, const VECTORS: usize>(
            sums: &mut Block<V4, ROWS, VECTORS>,
            job: &Job,
            first_row: usize,
        ) {
            let (units, simd) = (&job.left.units[first_row * UNITS_STEP..][..ROWS * UNITS_STEP], sums[0][0].0);
            for vector in 0..VECTORS {
                let columns = Vector::load(simd, &job.right.units[..16 * VECTORS][16 * vector..]);
                for row in 0..ROWS {
                    let sum = Vector(simd, cast(simd.avx512f._mm512_cvtepi32_ps(cast(sums[row][vector].1))));
                    sums[row][vector] = sum.scale(units[row * UNITS_STEP]) * columns;
                }
            }
        }
    }
}
