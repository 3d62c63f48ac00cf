//! AVX-512's products of pairs of 16-bit numbers.

use super::UNITS_STEP;
use super::blocks::{Arithmetic, Block, Job};
use crate::ahead::Ahead;
use crate::panel::Format;
use crate::simd::Vector;
use bytemuck::cast;
use pulp::x86::V4;
use std::arch::x86_64::{__m512, __m512bh, _mm512_dpbf16_ps, _mm512_dpwssd_epi32};

/// # Safety
/// The CPU must have these features, and the job's output must be as [`Job::run`] requires.
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bf16,avx512vnni")]
pub unsafe fn run(simd: V4, format: Format, job: &Job, ahead: &mut Ahead) {
    // SAFETY: the caller answers for the output, and the features include both kinds of product.
    unsafe { if format == Format::Bf16 { job.run::<_, Bf16>(simd, ahead) } else { job.run::<_, I16>(simd, ahead) } }
}

struct Bf16;

impl Arithmetic<V4> for Bf16 {
    #[inline(always)]
    unsafe fn multiply_add(left: Vector<V4>, right: Vector<V4>, sum: Vector<V4>) -> Vector<V4> {
        // SAFETY: both types are 512 bits, of which any pattern is valid.
        let pairs = |words: Vector<V4>| unsafe { std::mem::transmute::<__m512, __m512bh>(cast(words.1)) };
        // SAFETY: the caller has checked that the CPU has the instruction.
        Vector(sum.0, cast(unsafe { _mm512_dpbf16_ps(cast(sum.1), pairs(left), pairs(right)) }))
    }
}

struct I16;

impl Arithmetic<V4> for I16 {
    #[inline(always)]
    unsafe fn multiply_add(left: Vector<V4>, right: Vector<V4>, sum: Vector<V4>) -> Vector<V4> {
        // SAFETY: the caller has checked that the CPU has the instruction.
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
