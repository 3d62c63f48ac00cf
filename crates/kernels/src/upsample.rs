//! Bilinear upsampling to twice the size, with zeros beyond the edges.
//!
//! Along each axis, a new pixel is ¾ of the nearest old one and ¼ of the next nearest.

use crate::bands::{Band, light_task_lines, ranges};
use crate::blank::Blank;
use crate::border::Border;
use crate::maps::Maps;
use crate::output::{Epilogue, write_maps};
use crate::shape::Shape;
use crate::simd::{Isa, Vector, Vectors, as_vectors, as_vectors_mut, dispatch};

const NEAR: f32 = 0.75;
const FAR: f32 = 0.25;
/// A line is done this many pixels at a time, so that going channel by channel stays within the first-level cache.
const RUN_PIXELS: usize = 16;

/// Adds `small`, upsampled, and a bias for each channel to `y`: the whole lines from offset `start` of the large maps.
pub fn add(isa: Isa, small: Maps, bias: &[f32], start: usize, y: &mut [f32]) {
    let Shape { height, channels, .. } = small.shape;
    let line_len = 2 * small.shape.line_len();
    for (line_number, line) in (start / line_len..).zip(y.chunks_exact_mut(line_len)) {
        let small_line = line_number / 2;
        let picture = small_line / height;
        let near_row = small_line % height;
        let far_row = if line_number % 2 == 0 { near_row as isize - 1 } else { near_row as isize + 1 };

        let near = small.row(picture, Some(near_row));
        let far = small.row(picture, Border::ZERO.source(far_row, height));
        dispatch!(isa.dividing(channels), |simd| add_to_line(simd, &near, &far, bias, line));
    }
}

/// Blends two rows of the small maps, and adds the blend at twice its width to `line`.
#[inline(always)]
fn add_to_line<S: Vectors>(simd: S, near: &[f32], far: &[f32], bias: &[f32], line: &mut [f32]) {
    // From here on, offsets count vectors.
    let near = as_vectors::<S>(near);
    let far = &as_vectors::<S>(far)[..near.len()];
    let bias = as_vectors::<S>(bias);
    let line = as_vectors_mut::<S>(line);
    let pixel_len = bias.len();

    for run in ranges(near.len(), RUN_PIXELS * pixel_len) {
        for (vector, &bias) in bias.iter().enumerate() {
            let mut at = run.start + vector;
            // Before the first pixel the offset wraps round, to beyond the end.
            let mut before = blend_rows(simd, near, far, at.wrapping_sub(pixel_len));
            let mut here = blend_rows(simd, near, far, at);
            while at < run.end {
                let after = blend_rows(simd, near, far, at + pixel_len);
                let common = here.scale_add(NEAR, Vector::new(simd, bias));

                // This pixel becomes two, each of which leans toward one neighbour.
                let left = 2 * at - vector;
                let right = left + pixel_len;
                line[left] = (before.scale_add(FAR, common) + Vector::new(simd, line[left])).raw;
                line[right] = (after.scale_add(FAR, common) + Vector::new(simd, line[right])).raw;

                before = here;
                here = after;
                at += pixel_len;
            }
        }
    }
}

/// `NEAR * near[at] + FAR * far[at]`, or zero beyond the rows' end.
#[inline(always)]
fn blend_rows<S: Vectors>(simd: S, near: &[S::f32s], far: &[S::f32s], at: usize) -> Vector<S> {
    match (near.get(at), far.get(at)) {
        (Some(&near), Some(&far)) => Vector::new(simd, near).scale_add(NEAR, Vector::new(simd, far).scale(FAR)),
        _ => Vector::zero(simd),
    }
}

/// The gradient of the small maps, from that of the large. Along each axis, old pixel `i` went into the new ones from
/// `2i - 1` to `2i + 2`, with weights ¼, ¾, ¾ and ¼.
pub fn backward(isa: Isa, gradient: Maps) -> Vec<f32> {
    let large = gradient.shape;
    assert!(large.height.is_multiple_of(2) && large.width.is_multiple_of(2), "the shape of upsampled maps");
    let small = Shape { height: large.height / 2, width: large.width / 2, ..large };
    let band_lines = light_task_lines(2 * large.line_len());
    write_maps(small, Epilogue::NONE, |out| {
        out.by_bands(band_lines, |band, blank| push_backward_band(isa, gradient, band, blank));
    })
}

fn push_backward_band(isa: Isa, gradient: Maps, band: &Band, out: &mut Blank) {
    let Shape { height, channels, .. } = gradient.shape;
    let large_line_len = gradient.shape.line_len();
    // Four rows blended into one, with a pixel of zeros at each end.
    let mut blended = vec![0.0; large_line_len + 2 * channels];
    for (picture, row) in band.each_row() {
        let large_row = |offset: isize| gradient.row(picture, Border::ZERO.source(2 * row as isize + offset, height));
        let [above, upper, lower, below] = [-1, 0, 1, 2].map(large_row);
        let line = out.push_zeros(large_line_len / 2);
        dispatch!(isa, |_| {
            blend_four([&above, &upper, &lower, &below], &mut blended[channels..][..large_line_len]);
            for (column, pixel) in line.chunks_exact_mut(channels).enumerate() {
                let large_pixel = |tap: usize| &blended[(2 * column + tap) * channels..];
                blend_four([large_pixel(0), large_pixel(1), large_pixel(2), large_pixel(3)], pixel);
            }
        });
    }
}

/// Weights four neighbours by ¼, ¾, ¾ and ¼.
#[inline(always)]
fn blend_four([a, b, c, d]: [&[f32]; 4], out: &mut [f32]) {
    for (out, ((a, b), (c, d))) in out.iter_mut().zip(a.iter().zip(b).zip(c.iter().zip(d))) {
        *out = NEAR * (b + c) + FAR * (a + d);
    }
}
