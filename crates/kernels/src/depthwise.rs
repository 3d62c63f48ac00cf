//! A 3×3 filter for each channel, with a border of one zero and stride 1 or 2.

use crate::maps::{Border, Finish, Maps};
use crate::simd::{Isa, Vector, Vectors, dispatch, prefetch};
use crate::tasks;

pub fn forward(
    isa: Isa,
    stride: usize,
    weights: &[f32],
    x: Maps,
    (y, shape): (&mut [f32], [usize; 4]),
    finish: Finish,
) {
    let [_, height, width, channels] = shape;
    let (isa, line, zeros) = (isa.dividing(channels), width * channels, vec![0.0; x.row(0, 0).len()]);

    tasks::map(tasks::light_bands(y, shape), |(picture, top, y)| {
        for (row, y) in (top..).zip(y.chunks_exact_mut(line)) {
            let lines = [-1, 0, 1].map(|tap| {
                let source = Border::ZERO.source((row * stride) as isize + tap, x.shape[1]);
                source.map_or(&zeros[..], |source| x.row(picture, source))
            });
            dispatch!(isa, |simd| match stride {
                1 => forward_line::<_, 1>(simd, weights, lines, y),
                _ => forward_line::<_, 2>(simd, weights, lines, y),
            });
        }
        finish((picture * height + top) * line, y);
    });
}

/// Writes the input's gradient and returns the weights', which the same pass gives.
pub fn backward(isa: Isa, stride: usize, weights: &[f32], x: Maps, gradient: Maps, of_input: &mut [f32]) -> Vec<f32> {
    let [_, _, width, channels] = x.shape;
    let (isa, zeros) = (isa.dividing(channels), vec![0.0; gradient.row(0, 0).len()]);

    let parts = tasks::map(tasks::light_bands(of_input, x.shape), |(picture, top, of_input)| {
        let mut of_weights = vec![0.0; weights.len()];
        for (row, of_input) in (top..).zip(of_input.chunks_exact_mut(width * channels)) {
            // For each row of the kernel, the line of the output that it joins to this one.
            let lines = [1, 0, -1].map(|tap| {
                let at = usize::try_from(row as isize + tap).ok().filter(|at| at % stride == 0).map(|at| at / stride);
                at.filter(|&at| at < gradient.shape[1]).map_or(&zeros[..], |at| gradient.row(picture, at))
            });
            let (x, out) = (x.row(picture, row), (of_input, &mut of_weights[..]));
            dispatch!(isa, |simd| match stride {
                1 => backward_line::<_, 1>(simd, weights, lines, x, out),
                _ => backward_line::<_, 2>(simd, weights, lines, x, out),
            });
        }
        of_weights
    });
    tasks::sum_parts(parts)
}

/// Three lines, read a column at a time for one vector of channels.
struct Columns<'a, S: Vectors> {
    simd: S,
    lines: [&'a [S::f32s]; 3],
    /// Vectors in a pixel.
    step: usize,
    at: usize,
}

impl<'a, S: Vectors> Columns<'a, S> {
    #[inline(always)]
    fn new(simd: S, [top, middle, bottom]: [&'a [f32]; 3], step: usize, at: usize) -> Self {
        let top = S::as_simd_f32s(top).0;
        let lines = [top, &S::as_simd_f32s(middle).0[..top.len()], &S::as_simd_f32s(bottom).0[..top.len()]];
        Columns { simd, lines, step, at }
    }

    /// Zeros once past the end.
    #[inline(always)]
    fn next(&mut self) -> [Vector<S>; 3] {
        let Columns { simd, lines: [top, middle, bottom], at, .. } = *self;
        self.at += self.step;
        if at < top.len() {
            // Going by channels hides the order of the reads from the CPU, so the next lines are asked for.
            prefetch(bottom.as_ptr().wrapping_add(at + top.len()));
            prefetch(bottom.as_ptr().wrapping_add(at + 2 * top.len()));

            [Vector(simd, top[at]), Vector(simd, middle[at]), Vector(simd, bottom[at])]
        } else {
            [Vector::zero(simd); 3]
        }
    }
}

/// One vector's filter as `[column][row]`.
#[inline(always)]
fn load_filter<S: Vectors>(simd: S, weights: &[f32], vector: usize) -> [[Vector<S>; 3]; 3] {
    let (weights, mut filter) = (S::as_simd_f32s(weights).0, [[Vector::zero(simd); 3]; 3]);
    for tap in 0..9 {
        filter[tap % 3][tap / 3].1 = weights[tap * (weights.len() / 9) + vector];
    }
    filter
}

#[inline(always)]
fn dot_add<S: Vectors>(a: [Vector<S>; 3], b: [Vector<S>; 3], sum: Vector<S>) -> Vector<S> {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0].mul_add(b[0], sum)))
}

#[inline(always)]
fn forward_line<S: Vectors, const STRIDE: usize>(simd: S, weights: &[f32], lines: [&[f32]; 3], y: &mut [f32]) {
    let (y, step, zero) = (S::as_mut_simd_f32s(y).0, weights.len() / 9 / S::F32_LANES, Vector::zero(simd));
    for vector in 0..step {
        let (filter, mut columns) = (load_filter(simd, weights, vector), Columns::new(simd, lines, step, vector));
        let (mut left, mut middle, mut at) = ([zero; 3], columns.next(), vector);
        while at < y.len() {
            let right = columns.next();
            y[at] = (dot_add(left, filter[0], zero) + dot_add(right, filter[2], dot_add(middle, filter[1], zero))).1;
            (left, middle) = if STRIDE == 1 { (middle, right) } else { (right, columns.next()) };
            at += step;
        }
    }
}

#[inline(always)]
fn backward_line<S: Vectors, const STRIDE: usize>(
    simd: S,
    weights: &[f32],
    lines: [&[f32]; 3],
    x: &[f32],
    (of_input, of_weights): (&mut [f32], &mut [f32]),
) {
    let (x, step, zero) = (S::as_simd_f32s(x).0, weights.len() / 9 / S::F32_LANES, Vector::zero(simd));
    let of_input = &mut S::as_mut_simd_f32s(of_input).0[..x.len()];
    for vector in 0..step {
        let (filter, mut sums) = (load_filter(simd, weights, vector), load_filter(simd, of_weights, vector));
        let mut columns = Columns::new(simd, lines, step, vector);
        let (mut before, mut here, mut at) = ([zero; 3], columns.next(), vector);
        // The share of the pixel at `at` that passes through one column of the filter.
        macro_rules! through {
            ($column:literal, $gradient:expr) => {{
                if $column == 1 || (STRIDE, $column) == (2, 0) {
                    prefetch(x.as_ptr().wrapping_add(at + x.len()));
                }
                for row in 0..3 {
                    sums[$column][row] = $gradient[row].mul_add(Vector(simd, x[at]), sums[$column][row]);
                }
                dot_add($gradient, filter[$column], zero)
            }};
        }
        while at < x.len() {
            let after = columns.next();
            if STRIDE == 1 {
                of_input[at] = (through!(0, after) + through!(1, here) + through!(2, before)).1;
            } else {
                of_input[at] = through!(1, here).1;
                at += step;
                if at < x.len() {
                    of_input[at] = (through!(0, after) + through!(2, here)).1;
                }
            }
            (before, here, at) = (here, after, at + step);
        }
        for tap in 0..9 {
            sums[tap % 3][tap / 3].store(&mut of_weights[(tap * step + vector) * S::F32_LANES..]);
        }
    }
}
