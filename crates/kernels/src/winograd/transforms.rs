//! The three small matrices of F(4, 3), and their transposes.
//!
//! The points are 0, ±A, ±B and infinity. With 2/3 and 3/2 in place of the usual 1 and 2, rounding errors grow less.

use super::POINTS;
use crate::simd::{Vector, Vectors};

const A: f32 = 2.0 / 3.0;
const B: f32 = 1.5;
const A2: f32 = A * A;
const B2: f32 = B * B;
/// One over the product of a point's distances from the other finite points. For 0 that is `A2 * B2`, which is 1.
const A_WEIGHT: f32 = 1.0 / (2.0 * A2 * (A2 - B2));
const B_WEIGHT: f32 = 1.0 / (2.0 * B2 * (B2 - A2));

/// A linear map from `I` values to `O`.
pub trait Transform<const I: usize, const O: usize> {
    fn line<S: Vectors>(values: [Vector<S>; I]) -> [Vector<S>; O];

    /// Applies it along both axes of a square, which is read by columns and written by rows.
    #[inline(always)]
    fn square<S: Vectors>(
        simd: S,
        read: impl Fn(usize) -> [Vector<S>; I],
        mut write: impl FnMut(usize, [Vector<S>; O]),
    ) {
        let mut halfway = [[Vector::zero(simd); I]; O];
        // Written out, since the compiler will not unroll loops this large, and only then do values stay in registers.
        macro_rules! unrolled {
            ($($index:literal)*) => {
                $(if $index < I {
                    let line = Self::line(read($index));
                    for row in 0..O {
                        halfway[row][$index % I] = line[row];
                    }
                })*
                $(if $index < O {
                    write($index, Self::line(halfway[$index % O]));
                })*
            };
        }
        unrolled!(0 1 2 3 4 5);
    }
}

/// One whose results are rounded to integers.
pub trait Bounded<const I: usize>: Transform<I, 6> {
    /// For each point of a square, at least the length of its coefficients.
    const LENGTHS: [f32; POINTS];
}

const fn along_both(lengths: [f32; 6]) -> [f32; POINTS] {
    let (mut both, mut point) = ([0.0; POINTS], 0);
    while point < POINTS {
        both[point] = lengths[point / 6] * lengths[point % 6];
        point += 1;
    }
    both
}

/// Bᵀ.
pub struct Input;

impl Bounded<6> for Input {
    const LENGTHS: [f32; POINTS] = along_both([3.044, 2.960, 2.960, 1.973, 1.973, 3.044]);
}

impl Transform<6, 6> for Input {
    #[inline(always)]
    fn line<S: Vectors>([d0, d1, d2, d3, d4, d5]: [Vector<S>; 6]) -> [Vector<S>; 6] {
        let (even_a, odd_a) = (d2.scale_add(-B2, d4), d1.scale_add(-B2, d3));
        let (even_b, odd_b) = (d2.scale_add(-A2, d4), d1.scale_add(-A2, d3));
        [
            d2.scale_add(-(A2 + B2), d0 + d4),
            odd_a.scale_add(A, even_a),
            odd_a.scale_add(-A, even_a),
            odd_b.scale_add(B, even_b),
            odd_b.scale_add(-B, even_b),
            d3.scale_add(-(A2 + B2), d1 + d5),
        ]
    }
}

/// B.
pub struct InputAdjoint;

impl Transform<6, 6> for InputAdjoint {
    #[inline(always)]
    fn line<S: Vectors>([m0, m1, m2, m3, m4, m5]: [Vector<S>; 6]) -> [Vector<S>; 6] {
        let (even_a, odd_a, even_b, odd_b) = (m1 + m2, m1 - m2, m3 + m4, m3 - m4);
        [
            m0,
            odd_a.scale_add(-A * B2, odd_b.scale_add(-B * A2, m5)),
            even_a.scale_add(-B2, even_b.scale_add(-A2, m0.scale(-(A2 + B2)))),
            odd_a.scale_add(A, odd_b.scale_add(B, m5.scale(-(A2 + B2)))),
            m0 + even_a + even_b,
            m5,
        ]
    }
}

/// Aᵀ.
pub struct Output;

impl Transform<6, 4> for Output {
    #[inline(always)]
    fn line<S: Vectors>([m0, m1, m2, m3, m4, m5]: [Vector<S>; 6]) -> [Vector<S>; 4] {
        let (even_a, odd_a, even_b, odd_b) = (m1 + m2, m1 - m2, m3 + m4, m3 - m4);
        [
            m0 + even_a + even_b,
            odd_a.scale_add(A, odd_b.scale(B)),
            even_a.scale_add(A2, even_b.scale(B2)),
            odd_a.scale_add(A * A2, odd_b.scale_add(B * B2, m5)),
        ]
    }
}

/// A.
pub struct OutputAdjoint;

impl Bounded<4> for OutputAdjoint {
    const LENGTHS: [f32; POINTS] = along_both([1.0, 1.316, 1.316, 4.439, 4.439, 1.0]);
}

impl Transform<4, 6> for OutputAdjoint {
    #[inline(always)]
    fn line<S: Vectors>([y0, y1, y2, y3]: [Vector<S>; 4]) -> [Vector<S>; 6] {
        let (even_a, odd_a) = (y2.scale_add(A2, y0), y3.scale_add(A2, y1));
        let (even_b, odd_b) = (y2.scale_add(B2, y0), y3.scale_add(B2, y1));
        let (m1, m2) = (odd_a.scale_add(A, even_a), odd_a.scale_add(-A, even_a));
        [y0, m1, m2, odd_b.scale_add(B, even_b), odd_b.scale_add(-B, even_b), y3]
    }
}

/// G.
pub struct Kernel;

impl Transform<3, 6> for Kernel {
    #[inline(always)]
    fn line<S: Vectors>([w0, w1, w2]: [Vector<S>; 3]) -> [Vector<S>; 6] {
        let (even_a, even_b) = (w2.scale_add(A2, w0).scale(A_WEIGHT), w2.scale_add(B2, w0).scale(B_WEIGHT));
        let (u1, u2) = (w1.scale_add(A * A_WEIGHT, even_a), w1.scale_add(-A * A_WEIGHT, even_a));
        [w0, u1, u2, w1.scale_add(B * B_WEIGHT, even_b), w1.scale_add(-B * B_WEIGHT, even_b), w2]
    }
}

/// Gᵀ.
pub struct KernelAdjoint;

impl Transform<6, 3> for KernelAdjoint {
    #[inline(always)]
    fn line<S: Vectors>([u0, u1, u2, u3, u4, u5]: [Vector<S>; 6]) -> [Vector<S>; 3] {
        let (even_a, odd_a, even_b, odd_b) = (u1 + u2, u1 - u2, u3 + u4, u3 - u4);
        [
            even_a.scale_add(A_WEIGHT, even_b.scale_add(B_WEIGHT, u0)),
            odd_a.scale_add(A * A_WEIGHT, odd_b.scale(B * B_WEIGHT)),
            even_a.scale_add(A2 * A_WEIGHT, even_b.scale_add(B2 * B_WEIGHT, u5)),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T: Bounded<I>, const I: usize>() {
        let of_pixel = |pixel| T::line(std::array::from_fn(|at| Vector::splat(pulp::Scalar, f32::from(at == pixel))));
        let along_one = |point: usize| (0..I).map(|pixel| of_pixel(pixel)[point].1.powi(2)).sum::<f32>().sqrt();
        for (point, bound) in T::LENGTHS.into_iter().enumerate() {
            let length = along_one(point / 6) * along_one(point % 6);
            assert!((length..length * 1.002).contains(&bound), "point {point} has length {length}");
        }
    }

    #[test]
    fn the_lengths_are_those_of_the_coefficients() {
        check::<Input, 6>();
        check::<OutputAdjoint, 4>();
    }
}
