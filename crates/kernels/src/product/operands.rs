//! What a product reads and where it writes.

use super::format::WORD_BYTES;
use crate::matrix::MatrixMut;

/// From one row's unit to the next in [`Left::units`]. Winograd keeps the units of a tile's 36 points together, in
/// three vectors of 16.
pub const UNITS_STEP: usize = 48;

/// The left operand: word `k` of row `i` is at `rows[i] + words[k]` in `bytes`. Offsets are in bytes, since a pair of
/// 16-bit numbers may start at either half of a word.
#[derive(Clone, Copy)]
pub struct Left<'a> {
    pub bytes: &'a [u8],
    pub rows: &'a [u32],
    pub words: &'a [u32],
    /// For integers, each row's unit, [`UNITS_STEP`] apart. There must be room for a further block of rows.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub units: &'a [f32],
}

impl<'a> Left<'a> {
    pub fn new(values: &'a [f32], rows: &'a [u32], words: &'a [u32]) -> Left<'a> {
        Left { bytes: bytemuck::cast_slice(values), rows, words, units: &[] }
    }
}

/// The right operand: a row of whole vectors for each word of the left.
#[derive(Clone, Copy)]
pub struct Right<'a> {
    pub words: &'a [f32],
    /// From one row's start to the next.
    pub step: usize,
    /// For integers, each column's unit.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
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
    /// Whether the product is added to the matrix, or replaces it. Integer products cannot be added.
    pub adds: bool,
}

impl<'a> Target<'a> {
    pub fn replacing(matrix: MatrixMut<'a>) -> Target<'a> {
        Target { matrix, rows: None, adds: false }
    }

    /// For term `index` of a sum of products. The first replaces what the matrix held, and the others add to it.
    pub fn term(matrix: MatrixMut<'a>, index: usize) -> Target<'a> {
        Target { matrix, rows: None, adds: index > 0 }
    }
}

/// `count` places, of which there is at least one, that are `step` apart.
#[derive(Clone, Copy)]
pub struct GridAxis {
    pub count: usize,
    pub step: usize,
}

/// The offset of each point of a grid, last axis fastest.
pub fn grid_offsets<const N: usize>(axes: [GridAxis; N]) -> Vec<u32> {
    let mut offsets = vec![0; axes.iter().map(|axis| axis.count).product()];
    // The table grows from the last axis to the first. Each axis appends shifted copies of what is there so far.
    let mut filled = 1;
    for GridAxis { count, step } in axes.into_iter().rev().filter(|axis| axis.count > 1) {
        let step = step as u32;
        let (original, copies) = offsets[..count * filled].split_at_mut(filled);
        if filled == 1 {
            // The general case would do, but this one is vectorised.
            for (offset, index) in copies.iter_mut().zip(1_u32..) {
                *offset = index * step;
            }
        } else {
            for (index, copy) in (1_u32..).zip(copies.chunks_exact_mut(filled)) {
                for (offset, unshifted) in copy.iter_mut().zip(original.iter()) {
                    *offset = unshifted + index * step;
                }
            }
        }
        filled *= count;
    }
    offsets
}

/// The offsets in bytes of `count` places that are `step` words apart.
pub fn word_offsets(count: usize, step: usize) -> Vec<u32> {
    grid_offsets([GridAxis { count, step: WORD_BYTES * step }])
}
