//! Both gradients in one pass over the rows of the input.
//!
//! Tap `[i, j]` joins output `[r, c]` to input `[stride * r + i - 1, stride * c + j - 1]`. With `g` the output's
//! gradient, each such pair adds `g * weight` to the input's gradient, and `g * input` to the weight's.

#![allow(unsafe_code)]

use super::filters::{DepthwiseFilters, KERNEL, LEFT, MIDDLE, PixelColumn, RIGHT, RowTap, dot, dot_add, row_starts};
use crate::bands::{balanced_lines, light_task_lines};
use crate::blank::Blank;
use crate::formula::{ACTIVATED, Formula, FormulaKind, FormulaReader, NORM_BACKWARD, STORED};
use crate::maps::Maps;
use crate::output::OutputMaps;
use crate::prefetch::prefetch_line;
use crate::shape::Shape;
use crate::simd::{Isa, Vector, Vectors, dispatch};
use crate::sums::sum_parts;

/// Writes the input's gradient to `out`, and returns the weights'.
pub fn backward(isa: Isa, stride: usize, weights: &[f32], x: Maps, gradient: Maps, out: OutputMaps) -> Vec<f32> {
    let input = x.shape;
    let filters = DepthwiseFilters { input, weights };
    let x_formulas = x.formulas();
    let gradient_formulas = gradient.formulas();
    let band_lines = balanced_lines(input.height, light_task_lines(input.line_len()));

    let parts = out.by_bands(band_lines, |band, out| {
        let mut weight_gradient = vec![0.0; weights.len()];
        dispatch!(isa.dividing(input.channels), |simd| for (picture, row) in band.each_row() {
            let x = &x_formulas.picture(picture);
            let gradient = &gradient_formulas.picture(picture);
            let line = BackwardLine { filters, x, gradient, row, out, weight_gradient: &mut weight_gradient };
            if gradient.is_stored() {
                line.push::<_, STORED>(simd, stride);
            } else {
                line.push::<_, NORM_BACKWARD>(simd, stride);
            }
        });
        weight_gradient
    });
    sum_parts(parts)
}

/// The work for one row of the input.
struct BackwardLine<'a, 'out> {
    filters: DepthwiseFilters<'a>,
    /// The picture that the row is in, and the gradient of that picture's output.
    x: &'a Formula<'a>,
    gradient: &'a Formula<'a>,
    row: usize,
    out: &'a mut Blank<'out>,
    weight_gradient: &'a mut [f32],
}

impl BackwardLine<'_, '_> {
    /// Pushes the row's gradient, and adds to the weights'. `KIND` is that of the output's gradient.
    #[inline(always)]
    fn push<S: Vectors, const KIND: FormulaKind>(self, simd: S, stride: usize) {
        let tap = |kernel_row: usize| {
            // The row of the input that the output is centred on.
            let centre = (self.row + 1).checked_sub(kernel_row).filter(|&centre| centre < self.filters.input.height);
            RowTap { kernel_row, row: centre.map(|centre| if stride == 1 { centre } else { centre / 2 }) }
        };
        let [top, middle, bottom] = [tap(0), tap(1), tap(2)];
        // With stride 2, outputs are centred on even rows. So those meet only the kernel's middle row, and odd rows
        // only the other two.
        match (stride, self.row % 2) {
            (1, _) => self.push_with::<S, 1, 3, KIND>(simd, [top, middle, bottom]),
            (_, 0) => self.push_with::<S, 2, 1, KIND>(simd, [middle]),
            _ => self.push_with::<S, 2, 2, KIND>(simd, [top, bottom]),
        }
    }

    /// As [`BackwardLine::push`], given the rows of the kernel that meet this row.
    #[inline(always)]
    fn push_with<S: Vectors, const STRIDE: usize, const ROWS: usize, const KIND: FormulaKind>(
        self,
        simd: S,
        taps: [RowTap; ROWS],
    ) {
        let BackwardLine { filters, x, gradient, row, out, weight_gradient } = self;
        let picture_len = filters.checked_picture_len::<S, STRIDE>();
        let input = filters.input;
        let output = Shape { height: input.height.div_ceil(STRIDE), width: input.width.div_ceil(STRIDE), ..input };
        let gradient_starts = row_starts(taps, output.height, output.line_len());
        assert!(row < input.height);
        let line = &mut out.rest()[..input.line_len()];

        for vector in 0..input.channels / S::F32_LANES {
            let first = vector * S::F32_LANES;
            let weights = filters.load(simd, taps, first);
            let walk = RowWalk::<S, STRIDE, ROWS, KIND> {
                input,
                x: x.reader(simd, first, picture_len),
                x_start: row * input.line_len(),
                gradient: gradient.reader(simd, first, output.picture_len()),
                gradient_starts,
                out: line[first..].as_mut_ptr().cast(),
            };
            // SAFETY: the vector at `first` lies within a pixel, the rows were checked above, and `line` is a whole
            // row.
            let weight_sums = unsafe { walk.run(simd, weights) };

            for row in 0..ROWS {
                if taps[row].row.is_none() {
                    continue;
                }
                for column in 0..KERNEL {
                    let total = &mut weight_gradient[filters.tap_start(taps[row].kernel_row, column) + first..];
                    (weight_sums[column][row] + Vector::load(simd, total)).store(total);
                }
            }
        }
        // SAFETY: the channels are whole vectors, and each walk wrote its vector in every pixel.
        unsafe { out.advance(input.line_len()) };
    }
}

/// One vector of channels in a row of the input, and in the `ROWS` rows of the output's gradient that reach it.
struct RowWalk<'a, S: Vectors, const STRIDE: usize, const ROWS: usize, const KIND: FormulaKind> {
    input: Shape,
    x: FormulaReader<'a, S, ACTIVATED>,
    /// Of the row, within its picture.
    x_start: usize,
    gradient: FormulaReader<'a, S, KIND>,
    gradient_starts: [usize; ROWS],
    /// This vector in the first pixel of the row's gradient.
    out: *mut f32,
}

impl<S: Vectors, const STRIDE: usize, const ROWS: usize, const KIND: FormulaKind> RowWalk<'_, S, STRIDE, ROWS, KIND> {
    /// Writes this vector of every pixel of the row's gradient, and returns what the row adds to the gradient of
    /// `weights`.
    ///
    /// Each step takes one column of the output. It completes the pixel to the left of that column's centre and, with
    /// stride 2, the centre too. If that leaves the last pixel, it is written after the loop.
    ///
    /// # Safety
    /// The readers' vectors must lie within a pixel, and the rows within their pictures, which are at least one pixel
    /// wide. There must be room for a vector at `out` and, a pixel apart, for each further pixel of the row.
    #[inline(always)]
    unsafe fn run(&self, simd: S, weights: [PixelColumn<S, ROWS>; KERNEL]) -> [PixelColumn<S, ROWS>; KERNEL] {
        let Shape { width, channels, .. } = self.input;
        let output_width = width.div_ceil(STRIDE);
        let zero = Vector::zero(simd);

        let mut weight_sums = [[zero; ROWS]; KERNEL];
        // What earlier steps gave to the gradient of this step's left pixel and of its centre.
        let mut left_sum = zero;
        let mut centre_sum = zero;
        // The inputs under the kernel's columns, as they were one pixel before the first.
        // SAFETY: the row has a first pixel.
        let mut inputs = [zero, zero, unsafe { self.read_input(0) }];

        for index in 0..output_width {
            let centre = STRIDE * index;
            // SAFETY: the pixel is read only if it is within the width.
            let right = if centre + 1 < width { unsafe { self.read_input(centre + 1) } } else { zero };
            inputs = if STRIDE == 2 && index > 0 {
                // SAFETY: the centre of every output is within the width.
                [inputs[RIGHT], unsafe { self.read_input(centre) }, right]
            } else {
                [inputs[MIDDLE], inputs[RIGHT], right]
            };

            self.gradient.prefetch(self.gradient_starts[0] + (output_width + index) * channels);
            let mut gradients = [zero; ROWS];
            for row in 0..ROWS {
                // SAFETY: the rows of the gradient have `output_width` pixels.
                gradients[row] = unsafe { self.gradient.read(self.gradient_starts[row] + index * channels) };
                for column in 0..KERNEL {
                    weight_sums[column][row] = gradients[row].mul_add(inputs[column], weight_sums[column][row]);
                }
            }

            if index > 0 {
                // SAFETY: every centre but the first has a pixel to its left.
                unsafe { self.write(centre - 1, dot_add(gradients, weights[LEFT], left_sum)) };
            }
            if STRIDE == 1 {
                left_sum = dot_add(gradients, weights[MIDDLE], centre_sum);
                centre_sum = dot(gradients, weights[RIGHT]);
            } else {
                // SAFETY: the centre is within the width.
                unsafe { self.write(centre, dot(gradients, weights[MIDDLE])) };
                left_sum = dot(gradients, weights[RIGHT]);
            }
        }

        if STRIDE * output_width == width {
            // SAFETY: the row has a last pixel.
            unsafe { self.write(width - 1, left_sum) };
        }
        weight_sums
    }

    /// Reads a pixel of the input, and asks for the memory that the next row will read and write there.
    ///
    /// # Safety
    /// As for [`RowWalk::run`], and the column must be within the width.
    #[inline(always)]
    unsafe fn read_input(&self, column: usize) -> Vector<S> {
        let offset = column * self.input.channels;
        let one_row_below = self.input.line_len() + offset;
        self.x.prefetch(self.x_start + one_row_below);
        prefetch_line(self.out.wrapping_add(one_row_below));
        // SAFETY: the caller guarantees that the pixel is within the picture.
        unsafe { self.x.read(self.x_start + offset) }
    }

    /// # Safety
    /// As for [`RowWalk::read_input`].
    #[inline(always)]
    unsafe fn write(&self, column: usize, gradient: Vector<S>) {
        // SAFETY: the caller guarantees room for each pixel within the width.
        unsafe { gradient.write(self.out.add(column * self.input.channels)) }
    }
}
