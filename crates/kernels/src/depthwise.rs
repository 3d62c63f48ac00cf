//! A 3×3 filter for each channel, with a border of one zero and stride 1 or 2.
//!
//! There is so little arithmetic that any further pass would double the time, so the norm before it and the one after
//! it are worked out in the same loop. That walks along a row for one vector of channels, and adds what each column
//! of three pixels gives to the sums that it reaches.

#![allow(unsafe_code)]

use crate::blank::Blank;
use crate::border::Border;
use crate::formula::{ACTIVATED, CORRECTED, Formula, STORED};
use crate::maps::{Maps, Output, value_count};
use crate::simd::{Isa, Vector, Vectors, dispatch, prefetch};
use crate::tasks;

/// A row of the kernel, and the row of a picture that it joins to the line being written.
#[derive(Clone, Copy)]
struct Tap {
    kernel_row: usize,
    row: Option<usize>,
}

/// The size of the input, and the filters.
#[derive(Clone, Copy)]
struct Shape<'a> {
    height: usize,
    width: usize,
    channels: usize,
    weights: &'a [f32],
}

pub fn forward(isa: Isa, stride: usize, weights: &[f32], x: Maps, y: Output) {
    let [_, height, width, channels] = x.shape;
    let (shape, lines) = (Shape { height, width, channels, weights }, tasks::light_lines(stride * x.line_len()));
    let (x, lines) = (x.formulas(), tasks::band_lines(y.shape[1], lines));
    y.by_bands(lines, |band, y| {
        dispatch!(isa.dividing(channels), |simd| for (picture, row) in band.each_row() {
            let tap = |kernel_row| Tap {
                kernel_row,
                row: Border::ZERO.source((row * stride + kernel_row) as isize - 1, height),
            };
            let (x, taps) = (&x.picture(picture), [tap(0), tap(1), tap(2)]);
            match (stride, x.is_stored()) {
                (1, true) => shape.forward_line::<_, 1, STORED>(simd, x, taps, y),
                (1, false) => shape.forward_line::<_, 1, ACTIVATED>(simd, x, taps, y),
                (_, true) => shape.forward_line::<_, 2, STORED>(simd, x, taps, y),
                (_, false) => shape.forward_line::<_, 2, ACTIVATED>(simd, x, taps, y),
            }
        });
    });
}

/// Writes the input's gradient and returns the weights', which the same pass gives.
pub fn backward(isa: Isa, stride: usize, weights: &[f32], x: Maps, gradient: Maps, of_input: Output) -> Vec<f32> {
    let ([_, height, width, channels], line_len) = (x.shape, x.line_len());
    let (shape, x, gradient) = (Shape { height, width, channels, weights }, x.formulas(), gradient.formulas());
    tasks::sum_parts(of_input.by_bands(tasks::band_lines(height, tasks::light_lines(line_len)), |band, of_input| {
        let mut of_weights = vec![0.0; weights.len()];
        dispatch!(isa.dividing(channels), |simd| for (picture, row) in band.each_row() {
            let tap = |kernel_row: usize| {
                let joined = (row + 1).checked_sub(kernel_row).filter(|&joined| joined < height);
                Tap { kernel_row, row: joined.map(|joined| joined >> (stride - 1)) }
            };
            let (maps, out) =
                ([&x.picture(picture), &gradient.picture(picture)], (row, &mut *of_input, &mut of_weights[..]));
            macro_rules! line {
                ($kind:ident) => {
                    match (stride, row % 2) {
                        (1, _) => shape.backward_line::<_, 1, 3, $kind>(simd, maps, [tap(0), tap(1), tap(2)], out),
                        (_, 0) => shape.backward_line::<_, 2, 1, $kind>(simd, maps, [tap(1)], out),
                        _ => shape.backward_line::<_, 2, 2, $kind>(simd, maps, [tap(0), tap(2)], out),
                    }
                };
            }
            if maps[1].is_stored() { line!(STORED) } else { line!(CORRECTED) }
        });
        of_weights
    }))
}

/// Where the taps' rows start. One that does not exist is weighted by zero, so any other stands in for it.
#[inline(always)]
fn starts<const ROWS: usize>(taps: [Tap; ROWS], [height, line_len]: [usize; 2]) -> [usize; ROWS] {
    let (any, mut starts) = (taps.iter().find_map(|tap| tap.row).unwrap_or(0), [0; ROWS]);
    for (start, tap) in starts.iter_mut().zip(taps) {
        assert!(tap.row.unwrap_or(any) < height);
        *start = tap.row.unwrap_or(any) * line_len;
    }
    starts
}

#[inline(always)]
fn dot_add<S: Vectors, const ROWS: usize>(
    a: [Vector<S>; ROWS],
    b: [Vector<S>; ROWS],
    sum: Option<Vector<S>>,
) -> Vector<S> {
    let mut sum = match sum {
        Some(sum) => a[0].mul_add(b[0], sum),
        None => a[0] * b[0],
    };
    for row in 1..ROWS {
        sum = a[row].mul_add(b[row], sum);
    }
    sum
}

impl Shape<'_> {
    /// The taps' filters for the channels from `first` on, as `[column][row]`.
    #[inline(always)]
    fn filter<S: Vectors, const ROWS: usize>(self, simd: S, taps: [Tap; ROWS], first: usize) -> [[Vector<S>; ROWS]; 3] {
        let mut filter = [[Vector::zero(simd); ROWS]; 3];
        for row in 0..ROWS {
            for column in 0..if taps[row].row.is_some() { 3 } else { 0 } {
                filter[column][row] =
                    Vector::load(simd, &self.weights[(3 * taps[row].kernel_row + column) * self.channels + first..]);
            }
        }
        filter
    }

    /// What the unchecked loops rely on. Returns the values in a picture of the input, so no offset in one overflows.
    #[inline(always)]
    fn check<S: Vectors, const STRIDE: usize>(self) -> usize {
        const { assert!(STRIDE == 1 || STRIDE == 2) };
        assert!(self.width > 0 && self.channels.is_multiple_of(S::F32_LANES));
        value_count([self.width, self.channels, self.height])
    }

    /// Pushes one row of the output.
    #[inline(always)]
    fn forward_line<S: Vectors, const STRIDE: usize, const KIND: u8>(
        self,
        simd: S,
        x: &Formula,
        taps: [Tap; 3],
        y: &mut Blank,
    ) {
        let picture_len = self.check::<S, STRIDE>();
        let Shape { height, width, channels, .. } = self;
        let (line_len, count) = (width * channels, width.div_ceil(STRIDE));
        let starts = starts(taps, [height, line_len]);
        let line = &mut y.rest()[..count * channels];
        for first in (0..channels / S::F32_LANES).map(|vector| vector * S::F32_LANES) {
            let (filter, x) = (self.filter(simd, taps, first), x.reader::<S, KIND>(simd, first, picture_len));
            let (out, zero) = (line[first..].as_mut_ptr().cast::<f32>(), Vector::zero(simd));
            macro_rules! column {
                ($index:expr) => {{
                    let at = $index * channels;
                    (1..=STRIDE).for_each(|below| x.prefetch(starts[2] + below * line_len + at));
                    [x.read(starts[0] + at), x.read(starts[1] + at), x.read(starts[2] + at)]
                }};
            }
            // SAFETY: the vector at `first` lies within a pixel. Only the first `width` pixels are read, of rows that
            // `starts` found within the picture, and only the `count` pixels of `line` are written.
            unsafe {
                let mut middle = column!(0);
                let (mut here, mut next) = (dot_add(middle, filter[1], None), dot_add(middle, filter[0], None));
                for index in 0..count {
                    if STRIDE == 2 && index > 0 {
                        middle = column!(2 * index);
                        here = dot_add(middle, filter[1], Some(next));
                    }
                    let right = if STRIDE * index + 1 < width { column!(STRIDE * index + 1) } else { [zero; 3] };
                    dot_add(right, filter[2], Some(here)).write(out.add(index * channels));
                    prefetch(out.wrapping_add((count + index) * channels));
                    (here, next) = (dot_add(right, filter[1], Some(next)), dot_add(right, filter[0], None));
                }
            }
        }
        // SAFETY: the channels are whole vectors, and each vector was written in all `count` pixels.
        unsafe { y.advance(count * channels) };
    }

    /// Pushes the gradient of one row of the input, and adds to the weights'.
    #[inline(always)]
    fn backward_line<S: Vectors, const STRIDE: usize, const ROWS: usize, const KIND: u8>(
        self,
        simd: S,
        [x, gradient]: [&Formula; 2],
        taps: [Tap; ROWS],
        (row, of_input, of_weights): (usize, &mut Blank, &mut [f32]),
    ) {
        let picture_len = self.check::<S, STRIDE>();
        let Shape { height, width, channels, .. } = self;
        let (line_len, count, rows) = (width * channels, width.div_ceil(STRIDE), height.div_ceil(STRIDE));
        let starts = starts(taps, [rows, count * channels]);
        assert!(row < height);
        let line = &mut of_input.rest()[..line_len];
        for first in (0..channels / S::F32_LANES).map(|vector| vector * S::F32_LANES) {
            let (filter, x) = (self.filter(simd, taps, first), x.reader::<S, ACTIVATED>(simd, first, picture_len));
            let gradient = gradient.reader::<S, KIND>(simd, first, rows * count * channels);
            let (out, zero) = (line[first..].as_mut_ptr().cast::<f32>(), Vector::zero(simd));
            let (mut sums, mut left, mut middle) = ([[zero; ROWS]; 3], zero, zero);
            macro_rules! input {
                ($index:expr) => {{
                    x.prefetch((row + 1) * line_len + $index * channels);
                    prefetch(out.wrapping_add(line_len + $index * channels));
                    x.read(row * line_len + $index * channels)
                }};
            }
            // SAFETY: the vector at `first` lies within a pixel, and the rows were checked above. Only the first
            // `count` pixels of the gradient are read, and the first `width` of the input and of `line` touched.
            unsafe {
                let mut inputs = [zero, zero, input!(0)];
                for index in 0..count {
                    let (at, mut column) = (STRIDE * index, [zero; ROWS]);
                    let right = if at + 1 < width { input!(at + 1) } else { zero };
                    inputs = match (STRIDE, index) {
                        (2, 1..) => [inputs[2], input!(at), right],
                        _ => [inputs[1], inputs[2], right],
                    };
                    gradient.prefetch(starts[0] + (count + index) * channels);
                    for row in 0..ROWS {
                        column[row] = gradient.read(starts[row] + index * channels);
                        for tap in 0..3 {
                            sums[tap][row] = column[row].mul_add(inputs[tap], sums[tap][row]);
                        }
                    }
                    if index > 0 {
                        dot_add(column, filter[0], Some(left)).write(out.add((at - 1) * channels));
                    }
                    if STRIDE == 1 {
                        (left, middle) = (dot_add(column, filter[1], Some(middle)), dot_add(column, filter[2], None));
                    } else {
                        dot_add(column, filter[1], None).write(out.add(at * channels));
                        left = dot_add(column, filter[2], None);
                    }
                }
                if STRIDE * count == width {
                    left.write(out.add(line_len - channels));
                }
            }
            for row in 0..ROWS {
                for column in 0..if taps[row].row.is_some() { 3 } else { 0 } {
                    let to = &mut of_weights[(3 * taps[row].kernel_row + column) * channels + first..];
                    (sums[column][row] + Vector::load(simd, to)).store(to);
                }
            }
        }
        // SAFETY: the channels are whole vectors, and each vector was written in every pixel. Each step writes the
        // pixel before `at`, and with stride 2 that at `at` too. If that leaves the last, it is written after the loop.
        unsafe { of_input.advance(line_len) };
    }
}
