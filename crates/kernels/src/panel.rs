//! Operands of the matrix product, in the number format that it is to multiply.
//!
//! An operand is made of 32-bit *words*, kept in `f32`s: one f32, or two 16-bit numbers that are neighbours in the sum.

use crate::matrix::Matrix;
use crate::product::{Left, Right};
use crate::simd::{Isa, Vector, Vectors, dispatch};
use crate::tasks::unfilled;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    F32,
    /// 8 significant bits.
    Bf16,
    /// Each row of the left operand and column of the right is scaled to length [`I16_LENGTH`], which leaves about 12
    /// bits. By Cauchy and Schwarz, no sum can then overflow 32 bits.
    I16,
}

const I16_LENGTH: f32 = 32_700.0;
/// Of a panel, for any instruction set.
const MAX_COLUMNS: usize = 64;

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

/// The first number is at the lower address: the CPUs that multiply these are little-endian.
#[inline(always)]
pub fn word(first: u16, second: u16) -> f32 {
    f32::from_bits(u32::from(first) | u32::from(second) << 16)
}

/// `values * factors`, rounded, in the low half of each lane.
#[inline(always)]
fn to_i16<S: Vectors>(values: Vector<S>, factors: Vector<S>) -> S::u32s {
    // At 1.5 × 2²³ a float's last bit is worth 1, so adding it rounds.
    bytemuck::cast(values.mul_add(factors, Vector::splat(values.0, 12_582_912.0)).1)
}

/// What one step of an i16 is worth in a row or column with this sum of squares.
#[inline(always)]
fn i16_unit(squares: f32) -> f32 {
    // The floor is above whatever the squares lost by underflowing.
    (squares + 1e-32).sqrt() / I16_LENGTH
}

/// At most [`Isa::panel_columns`] columns of each of a stack of matrices, copied together and padded with zeros to
/// whole vectors.
pub struct Panel {
    words: Vec<f32>,
    /// Rows of words in a matrix.
    depth: usize,
    /// Words in a row.
    step: usize,
    /// For [`Format::I16`], the unit of each column of each matrix.
    units: Vec<f32>,
}

impl Panel {
    /// The matrices have one shape. For [`Format::I16`], the columns must be a multiple of 16.
    pub fn pack(isa: Isa, format: Format, stack: &[Matrix]) -> Panel {
        let (columns, depth) = (stack[0].columns, format.words(stack[0].rows));
        let step = columns.next_multiple_of(isa.lanes());
        let len = stack.len() * depth * step;
        let mut words = if step == columns { unfilled(len) } else { vec![0.0; len] };
        let mut units = vec![0.0; if format == Format::I16 { stack.len() * step } else { 0 }];
        dispatch!(isa, |simd| for (index, (&matrix, words)) in
            stack.iter().zip(words.chunks_mut(depth * step)).enumerate()
        {
            let rows = words.chunks_exact_mut(step).enumerate();
            match format {
                Format::F32 => {
                    for (row, to) in rows {
                        copy_short(simd, matrix.row(row), &mut to[..columns]);
                    }
                }
                Format::Bf16 => {
                    for (row, to) in rows {
                        for ((to, &first), &second) in
                            to.iter_mut().zip(matrix.row(2 * row)).zip(row_or_zeros(matrix, 2 * row + 1))
                        {
                            *to = word(to_bf16(first), to_bf16(second));
                        }
                    }
                }
                Format::I16 => pack_integers(simd, matrix, words, &mut units[index * step..][..step]),
            }
        });
        Panel { words, depth, step, units }
    }

    /// A whole matrix, panel by panel.
    pub fn pack_all(isa: Isa, format: Format, matrix: Matrix) -> Vec<Panel> {
        matrix.split_columns(isa.panel_columns()).map(|part| Panel::pack(isa, format, &[part])).collect()
    }

    /// Matrix `index` of the stack, with the next one to be fetched meanwhile.
    pub fn as_right(&self, index: usize) -> Right<'_> {
        let (words, rest) = self.words[index * self.depth * self.step..].split_at(self.depth * self.step);
        let units = self.units.get(index * self.step..).unwrap_or_default();
        Right { words, step: self.step, units, next: &rest[..rest.len().min(words.len())] }
    }

    /// Likewise its transpose.
    pub fn as_left(&self, index: usize) -> Left<'_> {
        let Right { words, units, next, .. } = self.as_right(index);
        Left { units, next, ..Left::new(words, 1, self.depth, self.step) }
    }
}

#[inline(always)]
fn row_or_zeros(matrix: Matrix<'_>, row: usize) -> &[f32] {
    if row < matrix.rows { matrix.row(row) } else { &[0.0; MAX_COLUMNS] }
}

#[inline(always)]
fn pack_integers<S: Vectors>(simd: S, matrix: Matrix, words: &mut [f32], units: &mut [f32]) {
    let (lanes, mut factors) = (S::F32_LANES, [0.0; MAX_COLUMNS]);
    let mut squares = [Vector::zero(simd); 4];
    for row in 0..matrix.rows {
        let row = S::as_simd_f32s(matrix.row(row)).0;
        for vector in 0..4 {
            if let Some(&values) = row.get(vector) {
                squares[vector] = Vector(simd, values).mul_add(Vector(simd, values), squares[vector]);
            }
        }
    }
    for vector in 0..4 {
        squares[vector].store(&mut factors[vector * lanes..]);
    }
    for (unit, factor) in units.iter_mut().zip(&mut factors) {
        *unit = i16_unit(*factor);
        *factor = 1.0 / *unit;
    }
    for (row, to) in words.chunks_exact_mut(units.len()).enumerate() {
        let (first, second) = (matrix.row(2 * row), row_or_zeros(matrix, 2 * row + 1));
        for at in (0..units.len() / lanes).map(|vector| vector * lanes) {
            let factors = Vector::load(simd, &factors[at..]);
            let low = simd.and_u32s(to_i16(Vector::load(simd, &first[at..]), factors), simd.splat_u32s(0xffff));
            let high =
                simd.wrapping_dyn_shl_u32s(to_i16(Vector::load(simd, &second[at..]), factors), simd.splat_u32s(16));
            Vector(simd, bytemuck::cast(simd.or_u32s(low, high))).store(&mut to[at..]);
        }
    }
}

/// Quicker than `memcpy` for up to four vectors.
#[inline(always)]
fn copy_short<S: pulp::Simd>(_: S, from: &[f32], to: &mut [f32]) {
    if from.len() > 4 * S::F32_LANES || !from.len().is_multiple_of(S::F32_LANES) {
        return to.copy_from_slice(from);
    }
    let (from, to) = (S::as_simd_f32s(from).0, S::as_mut_simd_f32s(to).0);
    for index in 0..4 {
        if let (Some(from), Some(to)) = (from.get(index), to.get_mut(index)) {
            *to = *from;
        }
    }
}

/// A left operand that is packed again and again.
pub struct Rows {
    words: Vec<f32>,
    /// In a row.
    depth: usize,
    /// For [`Format::I16`], each row's unit. Otherwise the rows are in f32.
    units: Vec<f32>,
}

impl Rows {
    pub fn new(format: Format, [rows, columns]: [usize; 2]) -> Rows {
        assert!(format != Format::Bf16);
        let depth = format.words(columns);
        Rows { words: unfilled(rows * depth), depth, units: unfilled(if format == Format::I16 { rows } else { 0 }) }
    }

    /// For [`Format::I16`], the columns must be a multiple of 16.
    pub fn pack(&mut self, isa: Isa, matrix: Matrix) {
        let Rows { words, depth, units } = self;
        let rows = words.chunks_exact_mut(*depth).enumerate();
        if units.is_empty() {
            return dispatch!(isa, |simd| for (index, to) in rows {
                copy_short(simd, matrix.row(index), to);
            });
        }
        assert!(matrix.columns.is_multiple_of(16));
        dispatch!(isa, |simd| {
            let lanes = Vector::zero(simd).lanes();
            for (index, unit) in units.iter_mut().enumerate() {
                let mut squares = Vector::zero(simd);
                for values in matrix.row(index).chunks_exact(lanes) {
                    let values = Vector::load(simd, values);
                    squares = values.mul_add(values, squares);
                }
                *unit = squares.sum();
            }
            for unit in units.iter_mut() {
                *unit = i16_unit(*unit);
            }
            for (index, to) in rows {
                let (factor, to) = (1.0 / units[index], bytemuck::cast_slice_mut::<f32, u16>(to));
                for (to, from) in to.chunks_exact_mut(lanes).zip(matrix.row(index).chunks_exact(lanes)) {
                    simd.store_low_halves(to_i16(Vector::load(simd, from), Vector::splat(simd, factor)), to);
                }
            }
        });
    }

    pub fn as_left(&self) -> Left<'_> {
        Left { units: &self.units, ..Left::new(&self.words, self.depth, self.depth, 1) }
    }
}
