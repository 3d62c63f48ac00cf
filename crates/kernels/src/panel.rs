//! Operands of the matrix product, in the number format that it is to multiply.
//!
//! An operand is made of 32-bit *words*, kept in `f32`s: one f32, or two 16-bit numbers that are neighbours in the sum.

use crate::buffers::{Buffer, Memory};
use crate::matrix::{Matrix, strided};
use crate::product::Right;
use crate::simd::{CACHE_LINE_WORDS, Isa, Vector, Vectors, dispatch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    F32,
    /// 8 significant bits.
    Bf16,
    /// Each row of the left operand is scaled to a length of at most [`I16_ROW_LENGTH`], and each column of the right
    /// to [`I16_COLUMN_LENGTH`], which leaves about 11 bits. By Cauchy and Schwarz, no sum can then overflow 32 bits.
    I16,
}

/// Rows get the larger share, since only a bound on their length is known.
pub const I16_ROW_LENGTH: f32 = 90_000.0;
const I16_COLUMN_LENGTH: f32 = 23_000.0;
/// Added to a sum of squares, this is above whatever they lost by underflowing.
pub const LEAST_SQUARES: f32 = 1e-32;

impl Format {
    /// The words that hold this many numbers.
    pub fn words(self, numbers: usize) -> usize {
        if self == Format::F32 { numbers } else { numbers.div_ceil(2) }
    }
}

/// Rounds to the nearest, and ties away from zero.
#[inline(always)]
pub fn to_bf16(value: f32) -> u16 {
    (value.to_bits().wrapping_add(0x8000) >> 16) as u16
}

/// Likewise, in the low half of each lane.
#[inline(always)]
fn to_bf16s<S: Vectors>(Vector(simd, values): Vector<S>) -> S::u32s {
    simd.wrapping_dyn_shr_u32s(simd.add_u32s(bytemuck::cast(values), simd.splat_u32s(0x8000)), simd.splat_u32s(16))
}

/// `values * factors`, rounded, in the low half of each lane.
#[inline(always)]
pub fn to_i16s<S: Vectors>(values: Vector<S>, factors: Vector<S>) -> S::u32s {
    // At 1.5 × 2²³ a float's last bit is worth 1, so adding it rounds.
    bytemuck::cast(values.mul_add(factors, Vector::splat(values.0, 12_582_912.0)).1)
}

/// The first number is at the lower address: the CPUs that multiply these are little-endian.
#[inline(always)]
pub fn word(first: u16, second: u16) -> f32 {
    f32::from_bits(u32::from(first) | u32::from(second) << 16)
}

/// Likewise, from the low half of each lane.
#[inline(always)]
fn words<S: Vectors>(simd: S, first: S::u32s, second: S::u32s) -> Vector<S> {
    let low = simd.and_u32s(first, simd.splat_u32s(0xffff));
    Vector(simd, bytemuck::cast(simd.or_u32s(low, simd.wrapping_dyn_shl_u32s(second, simd.splat_u32s(16)))))
}

/// A stack of matrices of at most [`Isa::panel_columns`] columns, padded with zeros to whole vectors.
pub struct Panel {
    pub format: Format,
    words: Buffer,
    /// Rows of words in a matrix.
    pub depth: usize,
    /// Words in a row.
    pub step: usize,
    /// Padded, or the same place of each matrix would compete for one set of the cache.
    matrix_step: usize,
    /// For [`Format::I16`], the unit of each column of each matrix.
    units: Vec<f32>,
}

impl Panel {
    /// Every value is to be [`Panel::put`].
    pub fn new(isa: Isa, format: Format, [matrices, rows, columns]: [usize; 3], memory: Memory) -> Panel {
        let (depth, step) = (format.words(rows), columns.next_multiple_of(isa.lanes()));
        let matrix_step = (depth * step).next_multiple_of(2 * CACHE_LINE_WORDS) + CACHE_LINE_WORDS;
        let words =
            if step == columns { memory(matrices * matrix_step) } else { memory(matrices * matrix_step).zeroed() };
        Panel { format, words, depth, step, matrix_step, units: Vec::new() }
    }

    /// Sets one vector of each matrix, in f32 or bf16. Rows come in order.
    #[inline(always)]
    pub fn put<S: Vectors, const MATRICES: usize>(
        &mut self,
        simd: S,
        [row, column]: [usize; 2],
        values: &[S::f32s; MATRICES],
    ) {
        let (at, step) = ((self.format.words(row + 1) - 1) * self.step + column, self.matrix_step);
        macro_rules! each {
            (|$value:ident, $to:ident| $word:expr) => {
                for (matrix, $to) in strided::<_, MATRICES>(&mut self.words[at..], step, S::F32_LANES).enumerate() {
                    let $value = Vector(simd, values[matrix]);
                    $word.store($to);
                }
            };
        }
        match (self.format, row % 2) {
            (Format::F32, _) => each!(|value, to| value),
            (_, 0) => each!(|value, to| words(simd, to_bf16s(value), simd.splat_u32s(0))),
            _ => each!(|value, to| words(simd, bytemuck::cast(Vector::load(simd, to).1), to_bf16s(value))),
        }
    }

    /// One matrix, in f32 or bf16.
    pub fn pack(isa: Isa, format: Format, matrix: Matrix, memory: Memory) -> Panel {
        let mut panel = Panel::new(isa, format, [1, matrix.rows, matrix.columns], memory);
        dispatch!(isa, |simd| for (row, to) in (0..panel.depth).zip(panel.words.chunks_exact_mut(panel.step)) {
            let mut column = 0;
            while column < matrix.columns {
                let word = if format == Format::F32 {
                    matrix.vector(simd, [row, column])
                } else {
                    let (first, second) =
                        (matrix.vector(simd, [2 * row, column]), matrix.vector(simd, [2 * row + 1, column]));
                    words(simd, to_bf16s(first), to_bf16s(second))
                };
                word.store(&mut to[column..]);
                column += word.lanes();
            }
        });
        panel
    }

    /// A whole matrix, panel by panel.
    pub fn pack_all(isa: Isa, format: Format, matrix: Matrix, memory: Memory) -> Vec<Panel> {
        matrix.split_columns(isa.panel_columns()).map(|part| Panel::pack(isa, format, part, memory)).collect()
    }

    /// From f32 with an even number of rows to [`Format::I16`].
    pub fn to_integers(&self, isa: Isa) -> Panel {
        let (matrices, step) = (self.words.len() / self.matrix_step, self.step);
        let mut panel = Panel {
            units: vec![0.0; matrices * step],
            ..Panel::new(isa, Format::I16, [matrices, self.depth, step], Buffer::shared)
        };
        let targets = panel.words.chunks_exact_mut(panel.matrix_step).zip(panel.units.chunks_exact_mut(step));
        dispatch!(isa, |simd| for (from, (to, units)) in self.words.chunks_exact(self.matrix_step).zip(targets) {
            pack_integers(simd, &from[..self.depth * step], to, units);
        });
        panel
    }

    /// Matrix `index` of the stack.
    pub fn as_right(&self, index: usize) -> Right<'_> {
        let words = &self.words[index * self.matrix_step..][..self.matrix_step];
        Right { words, step: self.step, units: self.units.get(index * self.step..).unwrap_or_default() }
    }
}

#[inline(always)]
fn pack_integers<S: Vectors>(simd: S, from: &[f32], to: &mut [f32], units: &mut [f32]) {
    let (from, to, units) = (S::as_simd_f32s(from).0, S::as_mut_simd_f32s(to).0, S::as_mut_simd_f32s(units).0);
    let (step, pairs) = (units.len(), from.len() / (2 * units.len()));
    for column in 0..step {
        let pair = |row: usize| (from[2 * row * step + column], from[(2 * row + 1) * step + column]);
        let mut squares = [Vector::zero(simd); 2];
        for (first, second) in (0..pairs).map(pair) {
            squares[0] = Vector(simd, first).mul_add(Vector(simd, first), squares[0]);
            squares[1] = Vector(simd, second).mul_add(Vector(simd, second), squares[1]);
        }
        let lengths = (squares[0] + squares[1] + Vector::splat(simd, LEAST_SQUARES)).sqrt();
        units[column] = lengths.scale(1.0 / I16_COLUMN_LENGTH).1;
        let factors = Vector::splat(simd, 1.0) / Vector(simd, units[column]);
        for (row, (first, second)) in (0..pairs).map(pair).enumerate() {
            let (first, second) = (to_i16s(Vector(simd, first), factors), to_i16s(Vector(simd, second), factors));
            to[row * step + column] = words(simd, first, second).1;
        }
    }
}
