//! Views of rows that lie a fixed step apart.

use std::marker::PhantomData;
use std::ops::Range;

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

    #[inline(always)]
    pub fn row(&self, index: usize) -> &'a [f32] {
        &self.values[index * self.step..][..self.columns]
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
pub struct MatrixMut<'a> {
    start: *mut f32,
    rows: usize,
    columns: usize,
    step: usize,
    borrowed: PhantomData<&'a mut [f32]>,
}

// SAFETY: it is an exclusive borrow of its elements, as `&mut [f32]` is.
#[allow(unsafe_code)]
unsafe impl Send for MatrixMut<'_> {}

impl<'a> MatrixMut<'a> {
    /// Rows with no gaps between them.
    pub fn new(values: &'a mut [f32], columns: usize) -> MatrixMut<'a> {
        let rows = values.len() / columns;
        MatrixMut::strided(values, [rows, columns], columns)
    }

    pub fn strided(values: &'a mut [f32], [rows, columns]: [usize; 2], step: usize) -> MatrixMut<'a> {
        assert!(columns <= step && (rows == 0 || (rows - 1) * step + columns <= values.len()));
        MatrixMut { start: values.as_mut_ptr(), rows, columns, step, borrowed: PhantomData }
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// The first element, and the step between rows.
    pub fn as_raw(&mut self) -> (*mut f32, usize) {
        (self.start, self.step)
    }

    #[allow(unsafe_code)]
    pub fn row(&mut self, index: usize) -> &mut [f32] {
        assert!(index < self.rows);
        // SAFETY: the row is among the elements that this view borrows.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(index * self.step), self.columns) }
    }

    pub fn rows(&mut self, range: Range<usize>) -> MatrixMut<'_> {
        assert!(range.start <= range.end && range.end <= self.rows);
        MatrixMut { start: self.start.wrapping_add(range.start * self.step), rows: range.len(), ..*self }
    }

    /// Side by side, each `width` wide except perhaps the last.
    pub fn split_columns(self, width: usize) -> impl Iterator<Item = MatrixMut<'a>> {
        (0..self.columns).step_by(width).map(move |first| MatrixMut {
            start: self.start.wrapping_add(first),
            columns: width.min(self.columns - first),
            ..self
        })
    }
}

/// Transposes each `[rows, columns]` matrix of a stack.
pub fn transpose_each(stack: &[f32], [rows, columns]: [usize; 2]) -> Vec<f32> {
    let mut transposed = crate::tasks::unfilled(stack.len());
    let size = rows * columns;
    crate::tasks::map(stack.chunks(size).zip(transposed.chunks_mut(size)), |(from, to)| {
        // Eight rows at a time, so that each write is half a cache line.
        let bands = from.chunks_exact(8 * columns);
        let rest = bands.remainder();
        for (band, from) in bands.enumerate() {
            let lines: [&[f32]; 8] = std::array::from_fn(|row| &from[row * columns..][..columns]);
            for column in 0..columns {
                let to = &mut to[column * rows + 8 * band..][..8];
                for row in 0..8 {
                    to[row] = lines[row][column];
                }
            }
        }
        for (at, &value) in rest.iter().enumerate() {
            to[at % columns * rows + rows / 8 * 8 + at / columns] = value;
        }
    });
    transposed
}
