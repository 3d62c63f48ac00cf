//! AVX-512's products of pairs of 16-bit numbers. In each lane, one instruction adds `a₀ b₀ + a₁ b₁` to a 32-bit sum.

#![allow(unsafe_code)]

use super::blocks::{Arithmetic, Block, Product};
use super::format::NumberFormat;
use super::operands::UNITS_STEP;
use crate::prefetch::Prefetch;
use crate::simd::Vector;
use bytemuck::cast;
use pulp::x86::V4;
use std::arch::x86_64::{__m512, __m512bh, _mm512_dpbf16_ps, _mm512_dpwssd_epi32};

const LANES: usize = 16;

/// # Safety
/// The CPU must have these features, and the product's output must be as [`Product::run`] requires.
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bf16,avx512vnni")]
pub unsafe fn run(simd: V4, format: NumberFormat, product: &Product, prefetch: &mut Prefetch) {
    // SAFETY: the caller guarantees the output, and the features include both kinds of product.
    unsafe {
        if format == NumberFormat::Bf16 {
            product.run::<_, Bf16>(simd, prefetch)
        } else {
            product.run::<_, I16>(simd, prefetch)
        }
    }
}

struct Bf16;

impl Arithmetic<V4> for Bf16 {
    #[inline(always)]
    unsafe fn multiply_add(left: Vector<V4>, right: Vector<V4>, sum: Vector<V4>) -> Vector<V4> {
        // SAFETY: both types are 512 bits, of which any pattern is valid.
        let pairs = |words: Vector<V4>| unsafe { std::mem::transmute::<__m512, __m512bh>(cast(words.raw)) };
        // SAFETY: the caller has checked that the CPU has the instruction.
        let total = unsafe { _mm512_dpbf16_ps(cast(sum.raw), pairs(left), pairs(right)) };
        Vector::new(sum.simd, cast(total))
    }
}

struct I16;

impl Arithmetic<V4> for I16 {
    #[inline(always)]
    unsafe fn multiply_add(left: Vector<V4>, right: Vector<V4>, sum: Vector<V4>) -> Vector<V4> {
        // SAFETY: the caller has checked that the CPU has the instruction.
        let total = unsafe { _mm512_dpwssd_epi32(cast(sum.raw), cast(left.raw), cast(right.raw)) };
        Vector::new(sum.simd, cast(total))
    }

    /// Each value is its integer sum, times its row's unit, times its column's.
    #[inline(always)]
    fn finish<const ROWS: usize, const VECTORS: usize>(
        sums: &mut Block<V4, ROWS, VECTORS>,
        product: &Product,
        first_row: usize,
    ) {
        let row_units = &product.left.units[first_row * UNITS_STEP..][..ROWS * UNITS_STEP];
        let simd = sums[0][0].simd;
        for vector in 0..VECTORS {
            let column_units = Vector::load(simd, &product.right.units[..LANES * VECTORS][LANES * vector..]);
            for row in 0..ROWS {
                let floats = simd.avx512f._mm512_cvtepi32_ps(cast(sums[row][vector].raw));
                let sum = Vector::new(simd, cast(floats));
                sums[row][vector] = sum.scale(row_units[row * UNITS_STEP]) * column_units;
            }
        }
    }
}
