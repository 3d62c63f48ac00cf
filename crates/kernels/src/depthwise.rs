//! A 3×3 filter for each channel, with a border of one zero and stride 1 or 2.

#![allow(unsafe_code)]

use crate::ahead::Ahead;
use crate::buffers::Values;
use crate::maps::{Maps, Output};
use crate::simd::{Isa, Vector, Vectors, dispatch};
use crate::tasks::{self, Band, following};
use std::ops::Range;

/// A band has at least this many lines of the input, since it also reads those on either side.
const BAND_LINES: usize = 12;
/// The columns between one request for the next band's memory and another.
const BLOCK_COLUMNS: usize = 8;

pub fn forward(isa: Isa, stride: usize, weights: &[f32], x: Maps, y: Output) {
    let (isa, [_, height, width, channels]) = (isa.dividing(x.shape[3]), y.shape);
    y.by_bands(tasks::band_lines(height, band_lines(x).div_ceil(stride)), |band, y| {
        let read = Rows::read(x, band, (band.rows.start * stride).saturating_sub(1)..(band.rows.end - 1) * stride + 2);
        let ahead = &mut x.expect(following(&read.lines), Ahead::default()).and_after(y);
        dispatch!(isa, |simd| for ((picture, row), y) in band.each_row().zip(y.chunks_exact_mut(width * channels)) {
            let lines =
                read.three(picture, [(row * stride).checked_sub(1), Some(row * stride), Some(row * stride + 1)]);
            match stride {
                1 => forward_line::<_, 1>(simd, weights, lines, y, ahead),
                _ => forward_line::<_, 2>(simd, weights, lines, y, ahead),
            }
        });
    });
}

/// Writes the input's gradient and returns the weights', which the same pass gives.
pub fn backward(isa: Isa, stride: usize, weights: &[f32], x: Maps, gradient: Maps, of_input: Output) -> Vec<f32> {
    let (isa, line_len) = (isa.dividing(x.shape[3]), x.line_len());
    tasks::sum_parts(of_input.by_bands(tasks::band_lines(x.shape[1], band_lines(x)), |band, of_input| {
        let read =
            Rows::read(gradient, band, band.rows.start.saturating_sub(1).div_ceil(stride)..band.rows.end / stride + 1);
        let ahead = x.expect(following(&band.lines), gradient.expect(following(&read.lines), Ahead::default()));
        let (ahead, mut of_weights) = (&mut ahead.and_after(of_input), vec![0.0; weights.len()]);
        dispatch!(
            isa,
            |simd| for ((picture, row), of_input) in band.each_row().zip(of_input.chunks_exact_mut(line_len)) {
                // For each row of the kernel, the row of the output that it joins to this one.
                let joined =
                    |at: Option<usize>| at.filter(|at| stride == 1 || at % 2 == 0).map(|at| at >> (stride - 1));
                let lines = read.three(picture, [joined(Some(row + 1)), joined(Some(row)), joined(row.checked_sub(1))]);
                let (x, out) = (&x.row(picture, Some(row)), (of_input, &mut of_weights[..]));
                match stride {
                    1 => backward_line::<_, 1>(simd, weights, (lines, x), out, ahead),
                    _ => backward_line::<_, 2>(simd, weights, (lines, x), out, ahead),
                }
            }
        );
        of_weights
    }))
}

fn band_lines(x: Maps) -> usize {
    tasks::light_lines(x.line_len()).max(BAND_LINES)
}

/// Some rows of a band's pictures.
struct Rows<'a> {
    lines: Range<usize>,
    values: Values<'a>,
    zeros: Values<'a>,
    height: usize,
}

impl<'a> Rows<'a> {
    fn read(maps: Maps<'a>, Band { pictures, .. }: &Band, rows: Range<usize>) -> Rows<'a> {
        let height = maps.shape[1];
        let lines = pictures.start * height + rows.start..(pictures.end - 1) * height + rows.end.min(height);
        Rows { values: maps.lines(lines.clone()), lines, zeros: maps.row(0, None), height }
    }

    /// Zeros for a row that does not exist.
    #[inline(always)]
    fn three(&self, picture: usize, rows: [Option<usize>; 3]) -> [&[f32]; 3] {
        let (len, mut lines) = (self.zeros.len(), [&self.zeros[..]; 3]);
        for (line, row) in lines.iter_mut().zip(rows) {
            if let Some(row) = row.filter(|&row| row < self.height) {
                *line = &self.values[(picture * self.height + row - self.lines.start) * len..][..len];
            }
        }
        lines
    }
}

/// Three values, one above the other.
type Column<S> = [Vector<S>; 3];

/// # Safety
/// A vector from `at` must lie within each line.
#[inline(always)]
unsafe fn column<S: Vectors>(simd: S, [top, middle, bottom]: [&[f32]; 3], at: usize) -> Column<S> {
    unsafe {
        [
            Vector::read(simd, top.as_ptr().add(at)),
            Vector::read(simd, middle.as_ptr().add(at)),
            Vector::read(simd, bottom.as_ptr().add(at)),
        ]
    }
}

/// The filter of the channels from `first` on, by columns.
#[inline(always)]
fn load_filter<S: Vectors>(simd: S, weights: &[f32], first: usize) -> [Column<S>; 3] {
    let (channels, mut filter) = (weights.len() / 9, [[Vector::zero(simd); 3]; 3]);
    assert!(first + S::F32_LANES <= channels);
    for tap in 0..9 {
        // SAFETY: checked above.
        filter[tap % 3][tap / 3] = unsafe { Vector::read(simd, weights.as_ptr().add(tap * channels + first)) };
    }
    filter
}

#[inline(always)]
fn dot<S: Vectors>(a: Column<S>, b: Column<S>) -> Vector<S> {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

/// Calls `turn(index, is_last)` for each index, asking for this many cache lines with each.
#[inline(always)]
fn walk(count: usize, (ahead, lines): (&mut Ahead, usize), mut turn: impl FnMut(usize, bool)) {
    let mut start = 0;
    while start + BLOCK_COLUMNS < count {
        ahead.fetch(lines * BLOCK_COLUMNS);
        // Written out, so that the columns need not be moved from register to register.
        macro_rules! unrolled {
            ($($index:literal)*) => { $(turn(start + $index, false);)* };
        }
        unrolled!(0 1 2 3 4 5 6 7);
        start += BLOCK_COLUMNS;
    }
    ahead.fetch(lines * BLOCK_COLUMNS);
    for index in start..count - 1 {
        turn(index, false);
    }
    turn(count - 1, true);
}

#[inline(always)]
fn forward_line<S: Vectors, const STRIDE: usize>(
    simd: S,
    weights: &[f32],
    lines: [&[f32]; 3],
    y: &mut [f32],
    ahead: &mut Ahead,
) {
    let (channels, zeros) = (weights.len() / 9, [Vector::zero(simd); 3]);
    let width = lines[0].len() / channels;
    let count = width.div_ceil(STRIDE);
    assert!(lines.iter().all(|line| line.len() == width * channels) && y.len() == count * channels && width > 0);
    for first in (0..channels / S::F32_LANES).map(|vector| vector * S::F32_LANES) {
        let filter = load_filter(simd, weights, first);
        // SAFETY: the lines have `width` pixels and `y` has `count`, and no column past those is touched.
        let (mut left, mut middle) = (zeros, unsafe { column(simd, lines, first) });
        walk(
            count,
            (ahead, if STRIDE == 1 { 2 } else { 5 }),
            #[inline(always)]
            |index: usize, is_last: bool| unsafe {
                let at = STRIDE * index * channels + first;
                if STRIDE == 2 {
                    middle = column(simd, lines, at);
                }
                let right = if is_last && STRIDE * count - STRIDE + 1 == width {
                    zeros
                } else {
                    column(simd, lines, at + channels)
                };
                (dot(left, filter[0]) + dot(middle, filter[1]) + dot(right, filter[2]))
                    .write(y.as_mut_ptr().add(index * channels + first));
                (left, middle) = (if STRIDE == 1 { middle } else { right }, right);
            },
        );
    }
}

#[inline(always)]
fn backward_line<S: Vectors, const STRIDE: usize>(
    simd: S,
    weights: &[f32],
    (lines, x): ([&[f32]; 3], &[f32]),
    (of_input, of_weights): (&mut [f32], &mut [f32]),
    ahead: &mut Ahead,
) {
    let (channels, zeros) = (weights.len() / 9, [Vector::zero(simd); 3]);
    let width = x.len() / channels;
    let count = width.div_ceil(STRIDE);
    assert!(lines.iter().all(|line| line.len() == count * channels) && of_input.len() == x.len() && width > 0);
    for first in (0..channels / S::F32_LANES).map(|vector| vector * S::F32_LANES) {
        let (filter, mut sums) = (load_filter(simd, weights, first), load_filter(simd, of_weights, first));
        // The share of the pixel at `$at` that passes through one column of the filter.
        macro_rules! through {
            ($column:literal, $gradient:expr, $at:expr) => {{
                for row in 0..3 {
                    sums[$column][row] =
                        $gradient[row].mul_add(Vector::read(simd, x.as_ptr().add($at)), sums[$column][row]);
                }
                dot($gradient, filter[$column])
            }};
        }
        // SAFETY: the lines have `count` pixels and the input has `width`, and no column past those is touched.
        let (mut before, mut here) = (zeros, unsafe { column(simd, lines, first) });
        walk(
            count,
            (ahead, if STRIDE == 1 { 4 } else { 5 }),
            #[inline(always)]
            |index: usize, is_last: bool| unsafe {
                let after = if is_last { zeros } else { column(simd, lines, (index + 1) * channels + first) };
                let (at, out) = (STRIDE * index * channels + first, of_input.as_mut_ptr());
                if STRIDE == 1 {
                    (through!(0, after, at) + through!(1, here, at) + through!(2, before, at)).write(out.add(at));
                } else {
                    through!(1, here, at).write(out.add(at));
                    if !is_last || width == 2 * count {
                        (through!(0, after, at + channels) + through!(2, here, at + channels))
                            .write(out.add(at + channels));
                    }
                }
                (before, here) = (here, after);
            },
        );
        for tap in 0..9 {
            sums[tap % 3][tap / 3].store(&mut of_weights[tap * channels + first..]);
        }
    }
}
