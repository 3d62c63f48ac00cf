//! The matrix product that does nearly all the arithmetic.
//!
//! The left operand is read where it lies, through tables of offsets, so the patches of a convolution are never copied
//! out.

#![allow(unsafe_code)]

mod blocks;
#[cfg(target_arch = "x86_64")]
mod pairs;

use crate::ahead::Ahead;
use crate::blank::Blank;
use crate::matrix::MatrixMut;
use crate::panel::{Format, Panel};
use crate::simd::{Isa, dispatch};
use crate::tasks::ranges;
use blocks::{Floats, Job};

/// The most rows in a block.
pub const TALLEST: usize = 8;
/// Winograd keeps the units of a tile's points together, in three vectors.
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

/// The offset of each point of a grid with these counts and steps, last axis fastest. No count is zero.
pub fn offsets<const N: usize>(axes: [(usize, usize); N]) -> Vec<u32> {
    let (mut offsets, mut inner) = (vec![0; axes.iter().map(|(count, _)| count).product()], 1);
    for (count, step) in axes.into_iter().rev().filter(|&(count, _)| count > 1) {
        let (first, copies) = offsets[..count * inner].split_at_mut(inner);
        if inner == 1 {
            copies.iter_mut().zip(1_u32..).for_each(|(to, index)| *to = index * step as u32);
        } else {
            for (index, copy) in (1_u32..).zip(copies.chunks_exact_mut(inner)) {
                copy.iter_mut().zip(&*first).for_each(|(to, offset)| *to = offset + index * step as u32);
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

/// `target = left × right`, for at most [`Isa::panel_columns`] columns. Meanwhile it fetches what is `ahead`.
///
/// # Panics
/// If an operand is too small, or `isa` cannot multiply `format`.
pub fn multiply(isa: Isa, format: Format, left: Left, right: Right, mut target: Target, ahead: &mut Ahead) {
    let ([out_height, columns], (out, out_step)) = (target.matrix.shape(), target.matrix.as_raw());
    let job = &Job { left, right, out, out_height, out_step, out_rows: target.rows, columns, adds: target.adds };
    assert!(!(job.adds && format == Format::I16));
    // SAFETY: the job's output is the target's matrix, which is borrowed exclusively and holds values.
    unsafe { run(isa, format, job, ahead) }
}

/// Pushes `left × panels` to `out`, row by row. The panels lie side by side, and have `columns` in all.
///
/// # Panics
/// As [`multiply`] does, or if `out` is too small.
pub fn push_product(isa: Isa, left: Left, panels: &[Panel], columns: usize, out: &mut Blank, ahead: &mut Ahead) {
    let rows = left.rows.len();
    let len = rows.saturating_mul(columns);
    let start = out.rest()[..len].as_mut_ptr().cast::<f32>();
    for (index, own) in ranges(columns, isa.panel_columns()).enumerate() {
        let panel = &panels[index];
        let job = &Job {
            left,
            right: panel.as_right(0),
            out: start.wrapping_add(own.start),
            out_height: rows,
            out_step: columns,
            out_rows: None,
            columns: own.len(),
            adds: false,
        };
        // SAFETY: the job's output is some columns of the `len` places borrowed above, and it does not add to them.
        unsafe { run(isa, panel.format, job, ahead) };
    }
    // SAFETY: each job wrote its columns of every row, and the ranges cover all the columns.
    unsafe { out.advance(len) };
}

/// # Safety
/// The job's output must be as [`Job::run`] requires.
unsafe fn run(isa: Isa, format: Format, job: &Job, ahead: &mut Ahead) {
    // SAFETY: the caller answers for the output. Floats need only the instructions that `simd` stands for, and the
    // 16-bit ones are checked here.
    unsafe {
        match (format, isa) {
            (Format::F32, _) => dispatch!(isa, |simd| job.run::<_, Floats>(simd, ahead)),
            #[cfg(target_arch = "x86_64")]
            (_, Isa::Avx512(simd)) if isa.has_16_bit_products() => pairs::run(simd, format, job, ahead),
            _ => panic!("{} does not multiply {format:?}", isa.name()),
        }
    }
}
