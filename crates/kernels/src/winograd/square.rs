//! One square of pixels to its transformed tile, and back. A square is a tile, a window or a kernel.

use super::operands::PointMatrices;
use super::tile::{POINTS, TransformedTile, WINDOW};
use super::transforms::Transform;
use crate::blank::FloatSlot;
use crate::matrix::span;
use crate::simd::{Vector, Vectors};
use std::ops::Range;

/// Where the rows, or the columns, of a square are. `None` stands for a padding of zeros.
pub type SquareOffsets<const N: usize> = [Option<usize>; N];

/// `N`×`N` pixels to read, which its lines are known to hold.
#[derive(Clone, Copy)]
pub struct Square<'a, const N: usize> {
    lines: [&'a [f32]; N],
    /// Of the first column, within each line.
    start: usize,
    /// From one column to the next.
    step: usize,
    channels: usize,
}

impl<'a, const N: usize> Square<'a, N> {
    #[inline(always)]
    pub fn new(lines: [&'a [f32]; N], start: usize, step: usize, channels: usize) -> Self {
        let end = span(N, step, channels).saturating_add(start);
        assert!(lines.iter().all(|line| line.len() >= end));
        Square { lines, start, step, channels }
    }

    /// One vector of channels, in each pixel of a column.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn column<S: Vectors>(&self, simd: S, column: usize, vector: usize) -> [Vector<S>; N] {
        assert!(column < N && vector < self.channels / S::F32_LANES);
        let offset = self.start + column * self.step + vector * S::F32_LANES;
        let mut values = [Vector::zero(simd); N];
        for row in 0..N {
            // SAFETY: the vector lies within one of the `N` columns, and `new` found those within every line. A check
            // for each access would take as long as the arithmetic.
            values[row] = unsafe { Vector::read(simd, self.lines[row].as_ptr().add(offset)) };
        }
        values
    }

    /// The sum of the squared values in some columns. Each lane adds up some of the channels.
    #[inline(always)]
    pub fn sum_of_squares<S: Vectors>(&self, simd: S, columns: Range<usize>) -> Vector<S> {
        // With a sum for each row, no addition waits for the one before it.
        let mut sums = [Vector::zero(simd); N];
        for vector in 0..self.channels / S::F32_LANES {
            for column in columns.clone() {
                let values = self.column(simd, column, vector);
                for row in 0..N {
                    sums[row] = values[row].mul_add(values[row], sums[row]);
                }
            }
        }
        let mut total = sums[0];
        for row in 1..N {
            total = total + sums[row];
        }
        total
    }

    /// Calls `put(vector of channels, point, value)` with each value of the transformed tile.
    #[inline(always)]
    pub fn transform_with<S: Vectors, T: Transform<N, WINDOW>>(
        &self,
        simd: S,
        mut put: impl FnMut(usize, usize, Vector<S>),
    ) {
        for vector in 0..self.channels / S::F32_LANES {
            T::along_both_axes(
                simd,
                #[inline(always)]
                |column| self.column(simd, column, vector),
                #[inline(always)]
                |row, values| {
                    for column in 0..WINDOW {
                        put(vector, WINDOW * row + column, values[column]);
                    }
                },
            );
        }
    }

    #[inline(always)]
    pub fn transform<S: Vectors, T: Transform<N, WINDOW>>(&self, simd: S, tile: &mut TransformedTile<S>) {
        self.transform_with::<S, T>(
            simd,
            #[inline(always)]
            |vector, point, value| tile[vector][point] = value.raw,
        );
    }
}

/// `N`×`N` pixels to write. The pixel in a row and a column starts at the sum of their offsets in `values`.
pub struct SquareMut<'a, const N: usize, Slot> {
    pub values: &'a mut [Slot],
    pub rows: SquareOffsets<N>,
    pub columns: SquareOffsets<N>,
    pub channels: usize,
}

impl<const N: usize, Slot: FloatSlot> SquareMut<'_, N, Slot> {
    /// Transforms row `index` of the points' matrices back into pixels. It writes them, or adds them if `ADD`: every
    /// whole vector of channels, in each row and column that exists.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn transform_back<S: Vectors, T: Transform<WINDOW, N>, const ADD: bool>(
        self,
        simd: S,
        points: &PointMatrices,
        index: usize,
    ) {
        const { assert!(Slot::IS_READABLE || !ADD) };
        let SquareMut { values: out, rows, columns, channels } = self;
        let tile = &points.values[index * channels..];
        let step = points.step;
        assert!(span(POINTS, step, channels) <= tile.len());
        assert!(largest(&rows).saturating_add(largest(&columns)).saturating_add(channels) <= out.len());

        for first in (0..channels / S::F32_LANES).map(|vector| vector * S::F32_LANES) {
            T::along_both_axes(
                simd,
                #[inline(always)]
                |column| {
                    assert!(column < WINDOW);
                    let mut values = [Vector::zero(simd); WINDOW];
                    for row in 0..WINDOW {
                        let point = WINDOW * row + column;
                        // SAFETY: this is one of the 36 points, and `tile` was found to hold the channels of each.
                        values[row] = unsafe { Vector::read(simd, tile.as_ptr().add(point * step + first)) };
                    }
                    values
                },
                #[inline(always)]
                |row, values| {
                    let Some(row_offset) = rows[row] else { return };
                    for column in 0..N {
                        let Some(column_offset) = columns[column] else { continue };
                        // SAFETY: `out` was found to hold the furthest pixel, and is read only if it holds values.
                        unsafe {
                            let place = out.as_mut_ptr().cast::<f32>().add(row_offset + column_offset + first);
                            let value = if ADD { values[column] + Vector::read(simd, place) } else { values[column] };
                            value.write(place);
                        }
                    }
                },
            );
        }
    }
}

#[inline(always)]
fn largest<const N: usize>(offsets: &SquareOffsets<N>) -> usize {
    offsets.iter().fold(0, |largest, offset| largest.max(offset.unwrap_or(0)))
}
