//! The number formats that a product can multiply, and rounding to them.
//!
//! An operand is made of 32-bit *words*, kept in `f32`s: one f32, or two 16-bit numbers that are neighbours in the sum.

use crate::simd::{Vector, Vectors};

pub const WORD_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberFormat {
    F32,
    /// The top half of an f32, with 8 significant bits.
    Bf16,
    /// Integers, each of which counts a *unit* that belongs to its row (on the left) or its column (on the right).
    ///
    /// Each row of the left operand is scaled to a Euclidean length of at most [`I16_ROW_LENGTH`], and each column of
    /// the right to [`I16_COLUMN_LENGTH`], which leaves about 11 bits. By the Cauchy-Schwarz inequality no sum exceeds
    /// the product of those two, which is below 2³¹.
    I16,
}

/// Rows get the larger share, since only a bound on their length is known.
pub const I16_ROW_LENGTH: f32 = 90_000.0;
pub const I16_COLUMN_LENGTH: f32 = 23_000.0;
/// Added to a sum of squares. It exceeds whatever they lost by underflowing, and keeps a unit above zero.
pub const SQUARES_MARGIN: f32 = 1e-32;

/// Half the last bit of a bf16, in the bits of an f32. Adding it before dropping the low half rounds.
const BF16_HALF_BIT: u32 = 0x8000;
/// 1.5 × 2²³. At this size a float's last bit is worth 1, so adding it leaves a rounded integer in the low bits.
const ROUNDING_SHIFT: f32 = 12_582_912.0;

impl NumberFormat {
    pub fn numbers_per_word(self) -> usize {
        if self == NumberFormat::F32 { 1 } else { 2 }
    }

    /// The words that hold this many numbers.
    pub fn words(self, numbers: usize) -> usize {
        if self == NumberFormat::F32 { numbers } else { numbers.div_ceil(2) }
    }
}

/// Rounds to the nearest, and ties away from zero.
#[inline(always)]
pub fn to_bf16(value: f32) -> u16 {
    (value.to_bits().wrapping_add(BF16_HALF_BIT) >> 16) as u16
}

/// [`to_bf16`], in the low half of each lane.
#[inline(always)]
pub fn to_bf16_lanes<S: Vectors>(Vector { simd, raw }: Vector<S>) -> S::u32s {
    let rounded = simd.add_u32s(bytemuck::cast(raw), simd.splat_u32s(BF16_HALF_BIT));
    simd.wrapping_dyn_shr_u32s(rounded, simd.splat_u32s(16))
}

/// `values * factors`, rounded to an i16 in the low half of each lane.
#[inline(always)]
pub fn to_i16_lanes<S: Vectors>(values: Vector<S>, factors: Vector<S>) -> S::u32s {
    let shifted = values.mul_add(factors, Vector::splat(values.simd, ROUNDING_SHIFT));
    bytemuck::cast(shifted.raw)
}

/// The word that holds two 16-bit numbers. The first is at the lower address: the CPUs that multiply these are
/// little-endian.
#[inline(always)]
pub fn pair_word(first: u16, second: u16) -> f32 {
    f32::from_bits(u32::from(first) | u32::from(second) << 16)
}

/// [`pair_word`], from the low half of each lane.
#[inline(always)]
pub fn pair_words<S: Vectors>(simd: S, first: S::u32s, second: S::u32s) -> Vector<S> {
    let low = simd.and_u32s(first, simd.splat_u32s(0xffff));
    let high = simd.wrapping_dyn_shl_u32s(second, simd.splat_u32s(16));
    Vector::new(simd, bytemuck::cast(simd.or_u32s(low, high)))
}
