//! One square of pixels to its transformed tile, and back.

use super::POINTS;
use super::operands::{Points, Tile};
use super::transforms::Transform;
use crate::blank::Place;
use crate::matrix::span;
use crate::simd::{Vector, Vectors};
use std::ops::Range;

/// Where the rows, or the columns, of a square of pixels start. Those that do not exist are zeros.
pub type Offsets<const N: usize> = [Option<usize>; N];

/// Room for one tile, which stays in the first-level cache.
#[inline(always)]
pub fn as_tile<S: Vectors>(_: S, room: &mut [f32]) -> &mut Tile<S> {
    S::as_mut_simd_f32s(room).0.as_chunks_mut().0
}

/// A square of pixels, which its lines are known to hold.
#[derive(Clone, Copy)]
pub struct Square<'a, const N: usize> {
    lines: [&'a [f32]; N],
    /// Of the first column, and from one to the next.
    start: usize,
    step: usize,
    channels: usize,
}

impl<'a, const N: usize> Square<'a, N> {
    #[inline(always)]
    pub fn new(lines: [&'a [f32]; N], [start, step]: [usize; 2], channels: usize) -> Self {
        let end = span(N, step, channels).saturating_add(start);
        assert!(lines.iter().all(|line| line.len() >= end));
        Square { lines, start, step, channels }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    fn column<S: Vectors>(&self, simd: S, column: usize, vector: usize) -> [Vector<S>; N] {
        assert!(column < N && vector < self.channels / S::F32_LANES);
        let (at, mut values) = (self.start + column * self.step + vector * S::F32_LANES, [Vector::zero(simd); N]);
        for row in 0..N {
            // SAFETY: checked here and in `new`. A check for each access would take as long as the arithmetic.
            values[row] = unsafe { Vector::read(simd, self.lines[row].as_ptr().add(at)) };
        }
        values
    }

    /// The sum of the squares in some columns. Each lane adds up some of the channels.
    #[inline(always)]
    pub fn squares<S: Vectors>(&self, simd: S, columns: Range<usize>) -> Vector<S> {
        let mut sums = [Vector::zero(simd); N];
        for vector in 0..self.channels / S::F32_LANES {
            for column in columns.clone() {
                let values = self.column(simd, column, vector);
                for row in 0..N {
                    sums[row] = values[row].mul_add(values[row], sums[row]);
                }
            }
        }
        for row in 1..N {
            sums[0] = sums[0] + sums[row];
        }
        sums[0]
    }

    /// Calls `put(vector of channels, point, value)` with the transformed tile.
    #[inline(always)]
    pub fn transform_with<S: Vectors, T: Transform<N, 6>>(
        &self,
        simd: S,
        mut put: impl FnMut(usize, usize, Vector<S>),
    ) {
        for vector in 0..self.channels / S::F32_LANES {
            T::square(
                simd,
                #[inline(always)]
                |column| self.column(simd, column, vector),
                #[inline(always)]
                |row, values| {
                    for column in 0..6 {
                        put(vector, 6 * row + column, values[column]);
                    }
                },
            );
        }
    }

    #[inline(always)]
    pub fn transform<S: Vectors, T: Transform<N, 6>>(&self, simd: S, tile: &mut Tile<S>) {
        self.transform_with::<S, T>(
            simd,
            #[inline(always)]
            |vector, point, value| tile[vector][point] = value.1,
        );
    }
}

/// Writes the pixels of tile `index` to `out`, or adds them if `ADD`: every whole vector of channels, in each row and
/// column that exists.
#[inline(always)]
#[allow(unsafe_code)]
pub fn transform_back<S: Vectors, T: Transform<6, O>, const O: usize, const ADD: bool, P: Place>(
    simd: S,
    (points, index, channels): (&Points, usize, usize),
    [rows, columns]: [Offsets<O>; 2],
    out: &mut [P],
) {
    const { assert!(P::IS_READABLE || !ADD) };
    let (tile, step) = (&points.values[index * channels..], points.step);
    assert!(span(POINTS, step, channels) <= tile.len());
    assert!(furthest(&rows).saturating_add(furthest(&columns)).saturating_add(channels) <= out.len());
    for first in (0..channels / S::F32_LANES).map(|vector| vector * S::F32_LANES) {
        T::square(
            simd,
            #[inline(always)]
            |column| {
                let mut values = [Vector::zero(simd); 6];
                assert!(column < 6);
                for row in 0..6 {
                    // SAFETY: this is one of the 36 points, and `tile` was found to hold the channels of each.
                    values[row] = unsafe { Vector::read(simd, tile.as_ptr().add((6 * row + column) * step + first)) };
                }
                values
            },
            #[inline(always)]
            |row, values| {
                let Some(row) = rows[row] else { return };
                for column in 0..O {
                    let Some(offset) = columns[column] else { continue };
                    // SAFETY: `out` was found to hold the furthest pixel, and is read only if its places are readable.
                    unsafe {
                        let to = out.as_mut_ptr().cast::<f32>().add(row + offset + first);
                        if ADD { values[column] + Vector::read(simd, to) } else { values[column] }.write(to);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn furthest<const N: usize>(offsets: &Offsets<N>) -> usize {
    offsets.iter().fold(0, |furthest, offset| furthest.max(offset.unwrap_or(0)))
}
