//! Views of rows that lie a fixed step apart.

use crate::bands::ranges;
use crate::simd::{Vector, Vectors};
use std::marker::PhantomData;

#[derive(Clone, Copy)]
pub struct MatrixRef<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    /// From one row's start to the next.
    pub step: usize,
}

impl<'a> MatrixRef<'a> {
    /// Rows with no gaps between them.
    pub fn new(values: &'a [f32], columns: usize) -> MatrixRef<'a> {
        MatrixRef { values, rows: values.len() / columns, columns, step: columns }
    }

    /// The vector that starts at this row and column, with zeros beyond the last row and the last column.
    #[inline(always)]
    pub fn vector<S: Vectors>(&self, simd: S, row: usize, column: usize) -> Vector<S> {
        if row >= self.rows {
            return Vector::zero(simd);
        }
        Vector::load_partial(simd, &self.values[row * self.step..][column..self.columns])
    }

    /// Matrices side by side, each `width` wide except perhaps the last.
    pub fn split_columns(self, width: usize) -> impl Iterator<Item = MatrixRef<'a>> {
        ranges(self.columns, width).map(move |columns| MatrixRef {
            values: &self.values[columns.start..],
            columns: columns.len(),
            ..self
        })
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
        let rows = values.len() / columns;
        MatrixMut { start: values.as_mut_ptr(), rows, columns, step: columns, borrowed: PhantomData }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// From one row's start to the next.
    pub fn step(&self) -> usize {
        self.step
    }

    /// The first element.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.start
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

    /// Matrices side by side, each `width` wide except perhaps the last. They share no element.
    pub fn split_columns(self, width: usize) -> impl Iterator<Item = MatrixMut<'a, T>> {
        (0..self.columns).step_by(width).map(move |first| MatrixMut {
            start: self.start.wrapping_add(first),
            columns: width.min(self.columns - first),
            ..self
        })
    }
}

/// How far `count` runs of `len` values reach, if they start `step` apart. It saturates, so that no check of a length
/// is passed by wrapping round.
#[inline(always)]
pub fn span(count: usize, step: usize, len: usize) -> usize {
    count.saturating_sub(1).saturating_mul(step).saturating_add(len)
}

/// `N` runs of `len` values that start `step` apart, with one bounds check for them all.
#[inline(always)]
#[allow(unsafe_code)]
pub fn strided<T, const N: usize>(values: &mut [T], step: usize, len: usize) -> impl Iterator<Item = &mut [T]> {
    assert!(len <= step && span(N, step, len) <= values.len());
    let start = values.as_mut_ptr();
    // SAFETY: by the assertion, the runs lie within the values and do not overlap.
    (0..N).map(move |index| unsafe { std::slice::from_raw_parts_mut(start.add(index * step), len) })
}
