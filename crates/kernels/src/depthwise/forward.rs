//! `y[r, c] = Σ w[i, j] * x[stride * r + i - 1, stride * c + j - 1]`, in each channel.

#![allow(unsafe_code)]

use super::filters::{DepthwiseFilters, KERNEL, LEFT, MIDDLE, PixelColumn, RIGHT, RowTap, dot, dot_add, row_starts};
use crate::bands::{balanced_lines, light_task_lines};
use crate::blank::Blank;
use crate::border::Border;
use crate::formula::{ACTIVATED, Formula, FormulaKind, FormulaReader, STORED};
use crate::maps::Maps;
use crate::output::OutputMaps;
use crate::prefetch::prefetch_line;
use crate::shape::Shape;
use crate::simd::{Isa, Vector, Vectors, dispatch};

pub fn forward(isa: Isa, stride: usize, weights: &[f32], x: Maps, y: OutputMaps) {
    let input = x.shape;
    let filters = DepthwiseFilters { input, weights };
    let band_lines = balanced_lines(y.shape.height, light_task_lines(stride * input.line_len()));
    let formulas = x.formulas();
    y.by_bands(band_lines, |band, y| {
        dispatch!(isa.dividing(input.channels), |simd| for (picture, row) in band.each_row() {
            let tap = |kernel_row| {
                let input_row = (row * stride + kernel_row) as isize - 1;
                RowTap { kernel_row, row: Border::ZERO.source(input_row, input.height) }
            };
            let taps = [tap(0), tap(1), tap(2)];
            let x = &formulas.picture(picture);
            match (stride, x.is_stored()) {
                (1, true) => push_line::<_, 1, STORED>(simd, filters, x, taps, y),
                (1, false) => push_line::<_, 1, ACTIVATED>(simd, filters, x, taps, y),
                (_, true) => push_line::<_, 2, STORED>(simd, filters, x, taps, y),
                (_, false) => push_line::<_, 2, ACTIVATED>(simd, filters, x, taps, y),
            }
        });
    });
}

/// Pushes one row of the output.
#[inline(always)]
fn push_line<S: Vectors, const STRIDE: usize, const KIND: FormulaKind>(
    simd: S,
    filters: DepthwiseFilters,
    x: &Formula,
    taps: [RowTap; KERNEL],
    y: &mut Blank,
) {
    let picture_len = filters.checked_picture_len::<S, STRIDE>();
    let input = filters.input;
    let starts = row_starts(taps, input.height, input.line_len());
    let out_len = input.width.div_ceil(STRIDE) * input.channels;
    let line = &mut y.rest()[..out_len];

    for vector in 0..input.channels / S::F32_LANES {
        let first = vector * S::F32_LANES;
        let weights = filters.load(simd, taps, first);
        let rows = InputRows::<S, STRIDE, KIND> { reader: x.reader(simd, first, picture_len), starts, input };
        // SAFETY: the vector at `first` lies within a pixel, `row_starts` found the rows within the picture, and `line`
        // has a pixel for each output.
        unsafe { rows.convolve(simd, weights, line[first..].as_mut_ptr().cast()) };
    }
    // SAFETY: the channels are whole vectors, and each vector was written in every pixel.
    unsafe { y.advance(out_len) };
}

/// One vector of channels in the three rows of the input that a row of the output reads.
struct InputRows<'a, S: Vectors, const STRIDE: usize, const KIND: FormulaKind> {
    reader: FormulaReader<'a, S, KIND>,
    /// Of each row, within the picture.
    starts: [usize; KERNEL],
    input: Shape,
}

impl<S: Vectors, const STRIDE: usize, const KIND: FormulaKind> InputRows<'_, S, STRIDE, KIND> {
    /// Writes this vector of each pixel of the output's row, the first of them at `out`.
    ///
    /// # Safety
    /// The reader's vector must lie within a pixel, and the rows within its picture, which is at least one pixel wide.
    /// There must be room for a vector at `out` and, a pixel apart, for each further output.
    #[inline(always)]
    unsafe fn convolve(&self, simd: S, weights: [PixelColumn<S, KERNEL>; KERNEL], out: *mut f32) {
        let Shape { width, channels, .. } = self.input;
        let out_width = width.div_ceil(STRIDE);

        // Before step `index`, `this_sum` has the left and middle columns of output `index`, and `next_sum` the left
        // column of the one after. With stride 2 a middle column serves one output only, and is read in its own step.
        // SAFETY: the picture has a first column.
        let first_column = unsafe { self.column(0) };
        let mut this_sum = dot(first_column, weights[MIDDLE]);
        let mut next_sum = dot(first_column, weights[LEFT]);

        for index in 0..out_width {
            let centre = STRIDE * index;
            if STRIDE == 2 && index > 0 {
                // SAFETY: the centre of every output is within the width.
                let middle = unsafe { self.column(centre) };
                this_sum = dot_add(middle, weights[MIDDLE], next_sum);
            }
            let right = if centre + 1 < width {
                // SAFETY: the column was just found to be within the width.
                unsafe { self.column(centre + 1) }
            } else {
                [Vector::zero(simd); KERNEL]
            };

            let output = dot_add(right, weights[RIGHT], this_sum);
            // SAFETY: the caller guarantees room for `out_width` outputs.
            unsafe { output.write(out.add(index * channels)) };
            prefetch_line(out.wrapping_add((out_width + index) * channels));

            this_sum = dot_add(right, weights[MIDDLE], next_sum);
            next_sum = dot(right, weights[LEFT]);
        }
    }

    /// Reads a column, and asks for the pixels below it that the next row of the output will need.
    ///
    /// # Safety
    /// As for [`InputRows::convolve`], and the column must be within the width.
    #[inline(always)]
    unsafe fn column(&self, column: usize) -> PixelColumn<S, KERNEL> {
        let [top, middle, bottom] = self.starts;
        let offset = column * self.input.channels;
        for rows_below in 1..STRIDE + 1 {
            self.reader.prefetch(bottom + rows_below * self.input.line_len() + offset);
        }
        // SAFETY: the caller guarantees that these three pixels are within the picture.
        unsafe {
            [self.reader.read(top + offset), self.reader.read(middle + offset), self.reader.read(bottom + offset)]
        }
    }
}
