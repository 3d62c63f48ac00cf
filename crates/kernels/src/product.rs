//! The matrix product that does nearly all the arithmetic.
//!
//! A block of sums stays in registers while a word of the left operand is broadcast against a row of the right. The
//! left operand is read where it lies, through tables of offsets, so the patches of a convolution are never copied out.

#![allow(unsafe_code)]

use crate::ahead::Ahead;
use crate::matrix::{Matrix, MatrixMut};
use crate::panel::Format;
use crate::simd::{CACHE_LINE_WORDS, Isa, Vector, Vectors, dispatch, prefetch};

/// Word `k` of row `i` is at `rows[i] + words[k]`. Offsets are in bytes, since a pair of 16-bit numbers may start at
/// either half of a word.
#[derive(Clone, Copy)]
pub struct Left<'a> {
    pub bytes: &'a [u8],
    pub rows: &'a [u32],
    pub words: &'a [u32],
    /// For [`Format::I16`], a column of each row's unit.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub units: Matrix<'a>,
}

impl<'a> Left<'a> {
    pub fn new(values: &'a [f32], rows: &'a [u32], words: &'a [u32]) -> Left<'a> {
        Left { bytes: bytemuck::cast_slice(values), rows, words, units: Matrix::new(&[], 1) }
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
    /// Whether the matrix's earlier values are added.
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

    /// The values of the sums in this row.
    #[inline(always)]
    fn values<const VECTORS: usize>(sums: [Vector<S>; VECTORS], _job: &Job, _row: usize) -> [Vector<S>; VECTORS] {
        sums
    }
}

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
        // The tallest blocks whose sums and operands fit in the vector registers, and rows' starts in the others.
        unsafe {
            match (self.columns.div_ceil(S::F32_LANES), S::PANEL_VECTORS) {
                (1, _) => self.blocks::<S, A, 9, 4, 1>(simd, ahead),
                (_, 2) => self.blocks::<S, A, 6, 3, 2>(simd, ahead),
                (2, _) => self.blocks::<S, A, 8, 4, 2>(simd, ahead),
                (3, _) => self.blocks::<S, A, 8, 4, 3>(simd, ahead),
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
                    self.store::<S, A, TALL, VECTORS>(self.block::<S, A, TALL, VECTORS>(simd, row, ahead), row);
                } else {
                    self.store::<S, A, SHORT, VECTORS>(self.block::<S, A, SHORT, VECTORS>(simd, row, ahead), row);
                }
            }
        }
    }

    /// Past the last row, it repeats that one.
    #[inline(always)]
    unsafe fn block<S: Vectors, A: Arithmetic<S>, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        first_row: usize,
        mut ahead: *const f32,
    ) -> [[Vector<S>; VECTORS]; ROWS] {
        let Job { left, right, .. } = self;
        let mut starts = [left.bytes.as_ptr(); ROWS];
        for row in 0..ROWS {
            starts[row] = starts[row].wrapping_add(left.rows[(first_row + row).min(left.rows.len() - 1)] as usize);
        }
        let (mut sums, mut right_row) = ([[Vector::zero(simd); VECTORS]; ROWS], right.words.as_ptr());
        for &word in left.words {
            let mut factors = [Vector::zero(simd); VECTORS];
            for vector in 0..VECTORS {
                factors[vector] = unsafe { Vector::read(simd, right_row.add(vector * S::F32_LANES)) };
            }
            for row in 0..ROWS {
                let value =
                    Vector::splat(simd, unsafe { starts[row].add(word as usize).cast::<f32>().read_unaligned() });
                for vector in 0..VECTORS {
                    sums[row][vector] = unsafe { A::multiply_add(value, factors[vector], sums[row][vector]) };
                }
            }
            prefetch(ahead);
            ahead = ahead.wrapping_add(CACHE_LINE_WORDS);
            right_row = right_row.wrapping_add(right.step);
        }
        sums
    }

    #[inline(always)]
    unsafe fn store<S: Vectors, A: Arithmetic<S>, const ROWS: usize, const VECTORS: usize>(
        &self,
        sums: [[Vector<S>; VECTORS]; ROWS],
        first_row: usize,
    ) {
        // Written out, since only then do the sums stay in registers.
        macro_rules! unrolled {
            ($($index:literal)*) => {
                $(if $index < ROWS && first_row + $index < self.left.rows.len() {
                    let row = first_row + $index;
                    unsafe { self.store_row(A::values(sums[$index % ROWS], self, row), row) };
                })*
            };
        }
        unrolled!(0 1 2 3 4 5 6 7 8);
    }

    #[inline(always)]
    unsafe fn store_row<S: Vectors, const VECTORS: usize>(&self, values: [Vector<S>; VECTORS], row: usize) {
        let (lanes, row) = (S::F32_LANES, self.out_rows.map_or(row, |rows| rows[row] as usize));
        for vector in 0..VECTORS {
            let (to, value @ Vector(simd, _)) =
                (self.out.wrapping_add(row * self.out_step + vector * lanes), values[vector]);
            if vector + 1 < VECTORS || self.columns == VECTORS * lanes {
                unsafe { if self.adds { value + Vector::read(simd, to) } else { value }.write(to) };
            } else {
                let to = unsafe { std::slice::from_raw_parts_mut(to, self.columns - vector * lanes) };
                let value = if self.adds { value + Vector(simd, simd.partial_load_f32s(to)) } else { value };
                simd.partial_store_f32s(to, value.1);
            }
        }
    }
}

/// AVX-512's products of pairs of 16-bit numbers.
#[cfg(target_arch = "x86_64")]
mod pairs {
    use super::{Ahead, Arithmetic, Format, Job, Vector};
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
        fn values<const VECTORS: usize>(
            mut sums: [Vector<V4>; VECTORS],
            job: &Job,
            row: usize,
        ) -> [Vector<V4>; VECTORS] {
            let (unit, units) = (job.left.units.values[row * job.left.units.step], &job.right.units[..16 * VECTORS]);
            for vector in 0..VECTORS {
                let Vector(simd, sum) = sums[vector];
                let sum = Vector(simd, cast(simd.avx512f._mm512_cvtepi32_ps(cast(sum))));
                sums[vector] = sum.scale(unit) * Vector::load(simd, &units[16 * vector..]);
            }
            sums
        }
    }
}
