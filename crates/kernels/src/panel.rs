//! Operands of the matrix product, in the number format that it is to multiply.
//!
//! An operand is made of 32-bit *words*, kept in `f32`s: one f32, or two 16-bit numbers that are neighbours in the sum.

use crate::matrix::Matrix;
use crate::product::{Left, Right};
use crate::simd::{Isa, Vector, dispatch};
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

#[inline(always)]
fn to_i16(value: f32) -> u16 {
    // At 1.5 × 2²³ a float's last bit is worth 1, so adding it rounds.
    (value + 12_582_912.0).to_bits() as u16
}

/// The first number is at the lower address: the CPUs that multiply these are little-endian.
#[inline(always)]
pub fn word(first: u16, second: u16) -> f32 {
    f32::from_bits(u32::from(first) | u32::from(second) << 16)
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
    /// The matrices have one shape.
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
                Format::F32 if step == columns => {
                    for (row, to) in rows {
                        copy_vectors(simd, matrix.row(row), to);
                    }
                }
                Format::F32 => rows.for_each(|(row, to)| to[..columns].copy_from_slice(matrix.row(row))),
                Format::Bf16 => pair_rows(matrix, words, step, |value, _| to_bf16(value)),
                Format::I16 => {
                    let mut factors = [0.0; MAX_COLUMNS];
                    for row in 0..matrix.rows {
                        for (squares, value) in factors.iter_mut().zip(matrix.row(row)) {
                            *squares += value * value;
                        }
                    }
                    for (unit, factor) in units[index * step..][..step].iter_mut().zip(&mut factors) {
                        *unit = i16_unit(*factor);
                        *factor = 1.0 / *unit;
                    }
                    pair_rows(matrix, words, step, |value, column| to_i16(value * factors[column]));
                }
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

/// Makes words of each two rows, by `convert(value, column)`.
#[inline(always)]
fn pair_rows(matrix: Matrix, words: &mut [f32], step: usize, convert: impl Fn(f32, usize) -> u16) {
    let columns = matrix.columns.min(MAX_COLUMNS);
    for (index, to) in words.chunks_exact_mut(step).enumerate() {
        let second = if 2 * index + 1 < matrix.rows { matrix.row(2 * index + 1) } else { &[0.0; MAX_COLUMNS] };
        let (to, first, second) = (&mut to[..columns], &matrix.row(2 * index)[..columns], &second[..columns]);
        for column in 0..columns {
            to[column] = word(convert(first[column], column), convert(second[column], column));
        }
    }
}

/// Quicker than `memcpy` for a few vectors.
#[inline(always)]
fn copy_vectors<S: pulp::Simd>(_: S, from: &[f32], to: &mut [f32]) {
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

    /// For [`Format::I16`], the columns must be a whole number of vectors.
    pub fn pack(&mut self, isa: Isa, matrix: Matrix) {
        let Rows { words, depth, units } = self;
        let rows = words.chunks_exact_mut(*depth).enumerate();
        if units.is_empty() {
            return rows.for_each(|(index, to)| to.copy_from_slice(matrix.row(index)));
        }
        assert!(matrix.columns.is_multiple_of(isa.lanes().max(2)));
        dispatch!(isa, |simd| {
            for (index, unit) in units.iter_mut().enumerate() {
                let mut squares = Vector::zero(simd);
                for values in matrix.row(index).chunks_exact(Vector::zero(simd).lanes()) {
                    let values = Vector::load(simd, values);
                    squares = values.mul_add(values, squares);
                }
                *unit = i16_unit(squares.sum());
            }
            for (index, to) in rows {
                let factor = 1.0 / units[index];
                for (to, value) in bytemuck::cast_slice_mut(to).iter_mut().zip(matrix.row(index)) {
                    *to = to_i16(value * factor);
                }
            }
        });
    }

    pub fn as_left(&self) -> Left<'_> {
        Left { units: &self.units, ..Left::new(&self.words, self.depth, self.depth, 1) }
    }
}
