//! Views of rows that lie a fixed step apart.

use crate::buffers::Buffer;
use crate::simd::{Isa, MAX_LANES, Vector, Vectors, dispatch};
use crate::tasks;
use std::marker::PhantomData;
use std::ops::Range;

/// A task transposes about this many values.
const TRANSPOSED_VALUES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    /// From one row's start to the next.
    pub step: usize,
}

impl<'a> Matrix<'a> {
    /// Rows with no gaps between them.
    pub fn new(values: &'a [f32], columns: usize) -> Matrix<'a> {
        Matrix { values, rows: values.len() / columns, columns, step: columns }
    }

    /// With zeros beyond the last row and column.
    #[inline(always)]
    pub fn vector<S: Vectors>(&self, simd: S, [row, column]: [usize; 2]) -> Vector<S> {
        if row >= self.rows {
            return Vector::zero(simd);
        }
        Vector::load_some(simd, &self.values[row * self.step..][column..self.columns])
    }

    pub fn columns(self, range: Range<usize>) -> Matrix<'a> {
        Matrix { values: &self.values[range.start..], columns: range.len(), ..self }
    }

    /// Side by side, each `width` wide except perhaps the last.
    pub fn split_columns(self, width: usize) -> impl Iterator<Item = Matrix<'a>> {
        (0..self.columns).step_by(width).map(move |start| self.columns(start..self.columns.min(start + width)))
    }
}

/// Unlike a slice, it can be split into columns that different threads write.
pub struct MatrixMut<'a, T = f32> {
    start: *mut T,
    rows: usize,
    columns: usize,
    step: usize,
    borrowed: PhantomData<&'a mut [T]>,
}

// SAFETY: it is an exclusive borrow of its elements, as `&mut [T]` is.
#[allow(unsafe_code)]
unsafe impl<T: Send> Send for MatrixMut<'_, T> {}

impl<'a, T> MatrixMut<'a, T> {
    /// Rows with no gaps between them.
    pub fn new(values: &'a mut [T], columns: usize) -> MatrixMut<'a, T> {
        MatrixMut {
            start: values.as_mut_ptr(),
            rows: values.len() / columns,
            columns,
            step: columns,
            borrowed: PhantomData,
        }
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// The first element, and the step between rows.
    pub fn as_raw(&mut self) -> (*mut T, usize) {
        (self.start, self.step)
    }

    #[allow(unsafe_code)]
    pub fn row(&mut self, index: usize) -> &mut [T] {
        assert!(index < self.rows);
        // SAFETY: the row is among the elements that this view borrows.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(index * self.step), self.columns) }
    }

    pub fn reborrow(&mut self) -> MatrixMut<'_, T> {
        MatrixMut { ..*self }
    }

    /// Side by side, each `width` wide except perhaps the last.
    pub fn split_columns(self, width: usize) -> impl Iterator<Item = MatrixMut<'a, T>> {
        (0..self.columns).step_by(width).map(move |first| MatrixMut {
            start: self.start.wrapping_add(first),
            columns: width.min(self.columns - first),
            ..self
        })
    }
}

/// How far `count` places of `len` values reach, if they are `step` apart. It saturates, so that no check of a length
/// is passed by wrapping round.
#[inline(always)]
pub fn span(count: usize, step: usize, len: usize) -> usize {
    count.saturating_sub(1).saturating_mul(step).saturating_add(len)
}

/// `N` places of `len` values that are `step` apart, with one check for them all.
#[inline(always)]
#[allow(unsafe_code)]
pub fn strided<T, const N: usize>(values: &mut [T], step: usize, len: usize) -> impl Iterator<Item = &mut [T]> {
    assert!(len <= step && span(N, step, len) <= values.len());
    let start = values.as_mut_ptr();
    // SAFETY: the places lie within the values, and do not overlap.
    (0..N).map(move |index| unsafe { std::slice::from_raw_parts_mut(start.add(index * step), len) })
}

/// Transposes each `[rows, columns]` matrix of a stack.
pub fn transpose_each(isa: Isa, stack: &[f32], [rows, columns]: [usize; 2]) -> Buffer {
    let (mut transposed, size, lanes) = (Buffer::private(stack.len()), rows * columns, isa.lanes());
    let together = size * TRANSPOSED_VALUES.div_ceil(size);
    tasks::map(stack.chunks(together).zip(transposed.chunks_mut(together)), |(from, to)| {
        dispatch!(isa, |simd| for (from, to) in from.chunks(size).zip(to.chunks_mut(size)) {
            for top in (0..rows).step_by(lanes) {
                for left in (0..columns).step_by(lanes) {
                    transpose_square(simd, Matrix::new(from, columns), [top, left], to);
                }
            }
        });
    });
    transposed
}

#[inline(always)]
fn transpose_square<S: Vectors>(simd: S, from: Matrix, [top, left]: [usize; 2], to: &mut [f32]) {
    let (lanes, mut square) = (S::F32_LANES, [Vector::zero(simd); MAX_LANES]);
    if top + lanes > from.rows || left + lanes > from.columns {
        for column in left..from.columns.min(left + lanes) {
            for row in top..from.rows.min(top + lanes) {
                to[column * from.rows + row] = from.values[row * from.step + column];
            }
        }
        return;
    }
    for row in 0..lanes {
        square[row] = Vector::load(simd, &from.values[(top + row) * from.step + left..][..lanes]);
    }
    let square = unzipped(unzipped(unzipped(unzipped(square, 2), 4), 8), 16);
    for column in 0..lanes {
        square[column].store(&mut to[(left + column) * from.rows + top..][..lanes]);
    }
}

/// One round of a transposition, which vectors with fewer lanes than `needed_from` skip.
#[inline(always)]
fn unzipped<S: Vectors>(square: [Vector<S>; MAX_LANES], needed_from: usize) -> [Vector<S>; MAX_LANES] {
    let (half, mut unzipped) = (S::F32_LANES / 2, square);
    for pair in 0..if S::F32_LANES >= needed_from { half } else { 0 } {
        [unzipped[pair], unzipped[pair + half]] = square[2 * pair].unzip(square[2 * pair + 1]);
    }
    unzipped
}
