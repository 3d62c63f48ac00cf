//! The safe ways to run a product.

#![allow(unsafe_code)]

use super::blocks::{Floats, Product};
use super::format::NumberFormat;
use super::operands::{Left, Right, Target};
use super::panel::Panel;
use crate::bands::ranges;
use crate::blank::Blank;
use crate::prefetch::Prefetch;
use crate::simd::{Isa, dispatch};

/// `target = left × right`, for at most [`Isa::panel_columns`] columns. Meanwhile it works through `prefetch`.
///
/// # Panics
/// If an operand is too small, or `isa` cannot multiply `format`.
pub fn multiply(isa: Isa, format: NumberFormat, left: Left, right: Right, mut target: Target, prefetch: &mut Prefetch) {
    assert!(!(target.adds && format == NumberFormat::I16));
    let product = Product {
        left,
        right,
        out: target.matrix.as_mut_ptr(),
        out_height: target.matrix.rows(),
        out_step: target.matrix.step(),
        out_rows: target.rows,
        columns: target.matrix.columns(),
        adds: target.adds,
    };
    // SAFETY: the product's output is the target's matrix, which is borrowed exclusively and holds values.
    unsafe { run(isa, format, &product, prefetch) }
}

/// Pushes `left × panels` to `out`, row by row. The panels lie side by side, and have `columns` in all.
///
/// # Panics
/// As [`multiply`] does, or if `out` is too small.
pub fn push_product(isa: Isa, left: Left, panels: &[Panel], columns: usize, out: &mut Blank, prefetch: &mut Prefetch) {
    let rows = left.rows.len();
    let len = rows.saturating_mul(columns);
    let start = out.rest()[..len].as_mut_ptr().cast::<f32>();
    for (index, panel_columns) in ranges(columns, isa.panel_columns()).enumerate() {
        let panel = &panels[index];
        let product = Product {
            left,
            right: panel.as_right(0),
            out: start.wrapping_add(panel_columns.start),
            out_height: rows,
            out_step: columns,
            out_rows: None,
            columns: panel_columns.len(),
            adds: false,
        };
        // SAFETY: the product's output is some columns of the `len` places borrowed above, and it does not read them.
        unsafe { run(isa, panel.format, &product, prefetch) };
    }
    // SAFETY: each product wrote its columns of every row, and the ranges cover all the columns.
    unsafe { out.advance(len) };
}

/// Chooses the loops for an instruction set and a format.
///
/// # Safety
/// The product's output must be as [`Product::run`] requires.
unsafe fn run(isa: Isa, format: NumberFormat, product: &Product, prefetch: &mut Prefetch) {
    // SAFETY: the caller guarantees the output. Floats need only the instructions that `simd` stands for, and the
    // 16-bit ones are checked here.
    unsafe {
        match (format, isa) {
            (NumberFormat::F32, _) => dispatch!(isa, |simd| product.run::<_, Floats>(simd, prefetch)),
            #[cfg(target_arch = "x86_64")]
            (_, Isa::Avx512(simd)) if isa.has_16_bit_products() => super::pairs::run(simd, format, product, prefetch),
            _ => panic!("{} does not multiply {format:?}", isa.name()),
        }
    }
}
