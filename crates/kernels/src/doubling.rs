//! Bilinear doubling with zeros beyond the edges: along each axis, a new pixel is ¾ of the nearest and ¼ of the next.

use crate::blank::{Blank, write_vector};
use crate::border::Border;
use crate::maps::{Maps, Output};
use crate::simd::{Isa, Vector, Vectors, dispatch};
use crate::tasks::{self, Band};

const NEAR: f32 = 0.75;
const FAR: f32 = 0.25;
const PIXELS: usize = 16;

/// Adds the double of `small`, and a number for each channel, to the whole lines of `y` that start at this offset.
pub fn add(isa: Isa, small: Maps, levels: &[f32], (at, y): (usize, &mut [f32])) {
    let ([_, height, _, channels], len) = (small.shape, 2 * small.line_len());
    for (index, line) in (at / len..).zip(y.chunks_exact_mut(len)) {
        let (picture, row) = (index / 2 / height, index / 2 % height);
        let other = Border::ZERO.source(row as isize + if index % 2 == 0 { -1 } else { 1 }, height);
        let (near, far) = (small.row(picture, Some(row)), small.row(picture, other));
        dispatch!(isa.dividing(channels), |simd| add_to_line(simd, [&near, &far], levels, line));
    }
}

#[inline(always)]
fn add_to_line<S: Vectors>(simd: S, [near, far]: [&[f32]; 2], levels: &[f32], line: &mut [f32]) {
    let (near, levels, line) = (S::as_simd_f32s(near).0, S::as_simd_f32s(levels).0, S::as_mut_simd_f32s(line).0);
    let (far, step) = (&S::as_simd_f32s(far).0[..near.len()], levels.len());
    // A few pixels at a time, so that going by channels stays within the first-level cache.
    for pixels in tasks::ranges(near.len(), PIXELS * step) {
        for (vector, &level) in levels.iter().enumerate() {
            macro_rules! blended {
                ($at:expr) => {
                    match (near.get($at), far.get($at)) {
                        (Some(&near), Some(&far)) => Vector(simd, near).scale_add(NEAR, Vector(simd, far).scale(FAR)),
                        _ => Vector::zero(simd),
                    }
                };
            }
            let mut at = pixels.start + vector;
            let (mut before, mut here) = (blended!(at.wrapping_sub(step)), blended!(at));
            while at < pixels.end {
                let (after, both) = (blended!(at + step), here.scale_add(NEAR, Vector(simd, level)));
                for (to, neighbour) in [(2 * at - vector, before), (2 * at - vector + step, after)] {
                    line[to] = (neighbour.scale_add(FAR, both) + Vector(simd, line[to])).1;
                }
                (before, here, at) = (here, after, at + step);
            }
        }
    }
}

/// The gradient of maps, from that of their double.
pub fn adjoint(isa: Isa, gradient: Maps) -> Vec<f32> {
    let [pictures, height, width, channels] = gradient.shape;
    assert!(height.is_multiple_of(2) && width.is_multiple_of(2), "the shape of doubled maps");
    let shape = [pictures, height / 2, width / 2, channels];
    let lines = tasks::light_lines(2 * gradient.line_len());
    let (halved, _) = write_vector(shape.iter().product(), |blank| {
        Output::plain(blank, shape).by_bands(lines, |band, blank| adjoint_band(isa, gradient, band, blank))
    });
    halved
}

fn adjoint_band(isa: Isa, gradient: Maps, band: &Band, halved: &mut Blank) {
    let [_, height, _, channels] = gradient.shape;
    let len = gradient.line_len();
    let mut down = vec![0.0; len + 2 * channels];
    for (picture, row) in band.each_row() {
        let rows = [-1, 0, 1, 2].map(|tap| gradient.row(picture, Border::ZERO.source(2 * row as isize + tap, height)));
        let line = halved.push_zeros(len / 2);
        dispatch!(isa, |_| {
            blend([&rows[0], &rows[1], &rows[2], &rows[3]], &mut down[channels..][..len]);
            for (column, pixel) in line.chunks_exact_mut(channels).enumerate() {
                let from = |tap: usize| &down[(2 * column + tap) * channels..];
                blend([from(0), from(1), from(2), from(3)], pixel);
            }
        });
    }
}

#[inline(always)]
fn blend([a, b, c, d]: [&[f32]; 4], out: &mut [f32]) {
    for (out, ((a, b), (c, d))) in out.iter_mut().zip(a.iter().zip(b).zip(c.iter().zip(d))) {
        *out = NEAR * (b + c) + FAR * (a + d);
    }
}
