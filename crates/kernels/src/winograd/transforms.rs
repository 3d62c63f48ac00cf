//! The three small matrices of F(4, 3), and their transposes.
//!
//! They come from multiplying two polynomials by way of their values at six points: `G` and `A` evaluate polynomials
//! there, and `B` interpolates. The points are 0, ±P, ±Q and infinity, in that order. With 2/3 and 3/2 in place of the
//! usual 1 and 2, rounding errors grow less.
//!
//! The rows for +P and −P differ only in the sign of their odd terms, and so do those for ±Q. So each pair is computed
//! from one `even` part and one `odd` part.

use super::tile::{KERNEL, POINTS, TILE, WINDOW};
use crate::simd::{Vector, Vectors};

const P: f32 = 2.0 / 3.0;
const Q: f32 = 1.5;
const P2: f32 = P * P;
const Q2: f32 = Q * Q;
/// One over the product of a point's distances from the other finite points. For 0 that is `P2 * Q2`, which is 1.
const P_WEIGHT: f32 = 1.0 / (2.0 * P2 * (P2 - Q2));
const Q_WEIGHT: f32 = 1.0 / (2.0 * Q2 * (Q2 - P2));

/// A linear map from `I` values to `O`.
pub trait Transform<const I: usize, const O: usize> {
    fn along_line<S: Vectors>(values: [Vector<S>; I]) -> [Vector<S>; O];

    /// `M X Mᵀ`, where `M` is this map. `read(column)` gives a column of `X`, and `write(row, values)` takes a row of
    /// the result.
    #[inline(always)]
    fn along_both_axes<S: Vectors>(
        simd: S,
        read: impl Fn(usize) -> [Vector<S>; I],
        mut write: impl FnMut(usize, [Vector<S>; O]),
    ) {
        // `M X`.
        let mut halfway = [[Vector::zero(simd); I]; O];
        // Written out, since the compiler will not unroll loops this large, and only then do values stay in registers.
        // The remainders change no index that is used. They keep the unused ones within bounds.
        macro_rules! unrolled {
            ($($index:literal)*) => {
                $(if $index < I {
                    let line = Self::along_line(read($index));
                    for row in 0..O {
                        halfway[row][$index % I] = line[row];
                    }
                })*
                $(if $index < O {
                    write($index, Self::along_line(halfway[$index % O]));
                })*
            };
        }
        unrolled!(0 1 2 3 4 5);
    }
}

/// A transform whose results may be rounded to integers.
pub trait Bounded<const I: usize>: Transform<I, WINDOW> {
    /// For each point, an upper bound on the Euclidean length of the coefficients that give it from the pixels.
    const LENGTHS: [f32; POINTS];
}

/// The lengths for a square, from those for a line.
const fn outer_product(lengths: [f32; WINDOW]) -> [f32; POINTS] {
    let mut both = [0.0; POINTS];
    let mut point = 0;
    while point < POINTS {
        both[point] = lengths[point / WINDOW] * lengths[point % WINDOW];
        point += 1;
    }
    both
}

/// `Bᵀ`: from a window of the input to points.
pub struct Input;

impl Bounded<WINDOW> for Input {
    const LENGTHS: [f32; POINTS] = outer_product([3.044, 2.960, 2.960, 1.973, 1.973, 3.044]);
}

impl Transform<WINDOW, WINDOW> for Input {
    #[inline(always)]
    fn along_line<S: Vectors>([d0, d1, d2, d3, d4, d5]: [Vector<S>; 6]) -> [Vector<S>; 6] {
        let even_p = d2.scale_add(-Q2, d4);
        let odd_p = d1.scale_add(-Q2, d3);
        let even_q = d2.scale_add(-P2, d4);
        let odd_q = d1.scale_add(-P2, d3);
        [
            d2.scale_add(-(P2 + Q2), d0 + d4),
            odd_p.scale_add(P, even_p),
            odd_p.scale_add(-P, even_p),
            odd_q.scale_add(Q, even_q),
            odd_q.scale_add(-Q, even_q),
            d3.scale_add(-(P2 + Q2), d1 + d5),
        ]
    }
}

/// `B`: from points to the gradient of a window.
pub struct InputAdjoint;

impl Transform<WINDOW, WINDOW> for InputAdjoint {
    #[inline(always)]
    fn along_line<S: Vectors>([m0, m1, m2, m3, m4, m5]: [Vector<S>; 6]) -> [Vector<S>; 6] {
        let even_p = m1 + m2;
        let odd_p = m1 - m2;
        let even_q = m3 + m4;
        let odd_q = m3 - m4;
        [
            m0,
            odd_p.scale_add(-P * Q2, odd_q.scale_add(-Q * P2, m5)),
            even_p.scale_add(-Q2, even_q.scale_add(-P2, m0.scale(-(P2 + Q2)))),
            odd_p.scale_add(P, odd_q.scale_add(Q, m5.scale(-(P2 + Q2)))),
            m0 + even_p + even_q,
            m5,
        ]
    }
}

/// `Aᵀ`: from points to a tile of the output.
pub struct Output;

impl Transform<WINDOW, TILE> for Output {
    #[inline(always)]
    fn along_line<S: Vectors>([m0, m1, m2, m3, m4, m5]: [Vector<S>; 6]) -> [Vector<S>; 4] {
        let even_p = m1 + m2;
        let odd_p = m1 - m2;
        let even_q = m3 + m4;
        let odd_q = m3 - m4;
        [
            m0 + even_p + even_q,
            odd_p.scale_add(P, odd_q.scale(Q)),
            even_p.scale_add(P2, even_q.scale(Q2)),
            odd_p.scale_add(P * P2, odd_q.scale_add(Q * Q2, m5)),
        ]
    }
}

/// `A`: from the gradient of a tile to points.
pub struct OutputAdjoint;

impl Bounded<TILE> for OutputAdjoint {
    const LENGTHS: [f32; POINTS] = outer_product([1.0, 1.316, 1.316, 4.439, 4.439, 1.0]);
}

impl Transform<TILE, WINDOW> for OutputAdjoint {
    #[inline(always)]
    fn along_line<S: Vectors>([y0, y1, y2, y3]: [Vector<S>; 4]) -> [Vector<S>; 6] {
        let even_p = y2.scale_add(P2, y0);
        let odd_p = y3.scale_add(P2, y1);
        let even_q = y2.scale_add(Q2, y0);
        let odd_q = y3.scale_add(Q2, y1);
        let m1 = odd_p.scale_add(P, even_p);
        let m2 = odd_p.scale_add(-P, even_p);
        let m3 = odd_q.scale_add(Q, even_q);
        let m4 = odd_q.scale_add(-Q, even_q);
        [y0, m1, m2, m3, m4, y3]
    }
}

/// `G`: from a kernel to points.
pub struct Kernel;

impl Transform<KERNEL, WINDOW> for Kernel {
    #[inline(always)]
    fn along_line<S: Vectors>([w0, w1, w2]: [Vector<S>; 3]) -> [Vector<S>; 6] {
        let even_p = w2.scale_add(P2, w0).scale(P_WEIGHT);
        let even_q = w2.scale_add(Q2, w0).scale(Q_WEIGHT);
        let u1 = w1.scale_add(P * P_WEIGHT, even_p);
        let u2 = w1.scale_add(-P * P_WEIGHT, even_p);
        let u3 = w1.scale_add(Q * Q_WEIGHT, even_q);
        let u4 = w1.scale_add(-Q * Q_WEIGHT, even_q);
        [w0, u1, u2, u3, u4, w2]
    }
}

/// `Gᵀ`: from points to the gradient of a kernel.
pub struct KernelAdjoint;

impl Transform<WINDOW, KERNEL> for KernelAdjoint {
    #[inline(always)]
    fn along_line<S: Vectors>([u0, u1, u2, u3, u4, u5]: [Vector<S>; 6]) -> [Vector<S>; 3] {
        let even_p = u1 + u2;
        let odd_p = u1 - u2;
        let even_q = u3 + u4;
        let odd_q = u3 - u4;
        [
            even_p.scale_add(P_WEIGHT, even_q.scale_add(Q_WEIGHT, u0)),
            odd_p.scale_add(P * P_WEIGHT, odd_q.scale(Q * Q_WEIGHT)),
            even_p.scale_add(P2 * P_WEIGHT, even_q.scale_add(Q2 * Q_WEIGHT, u5)),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The length of one row of the transform's matrix, whose columns are its answers to single pixels.
    fn row_length<T: Bounded<I>, const I: usize>(row: usize) -> f32 {
        let mut squares = 0.0;
        for pixel in 0..I {
            let impulse = std::array::from_fn(|at| Vector::splat(pulp::Scalar, f32::from(at == pixel)));
            squares += T::along_line(impulse)[row].raw.powi(2);
        }
        squares.sqrt()
    }

    fn check<T: Bounded<I>, const I: usize>() {
        for (point, bound) in T::LENGTHS.into_iter().enumerate() {
            let length = row_length::<T, I>(point / WINDOW) * row_length::<T, I>(point % WINDOW);
            assert!((length..length * 1.002).contains(&bound), "point {point} has length {length}");
        }
    }

    #[test]
    fn the_lengths_are_those_of_the_coefficients() {
        check::<Input, 6>();
        check::<OutputAdjoint, 4>();
    }
}
