//! Bilinear doubling with zeros beyond the edges: along each axis, a new pixel is ¾ of the nearest and ¼ of the next.

use crate::border::Border;
use crate::buffers::unfilled;
use crate::maps::{Computed, Maps, Output};
use crate::simd::{Isa, Vector, Vectors, dispatch};
use crate::tasks;

const NEAR: f32 = 0.75;
const FAR: f32 = 0.25;

pub struct Doubled<'a> {
    isa: Isa,
    small: Maps<'a>,
}

impl<'a> Doubled<'a> {
    /// # Panics
    /// If doubling does not give this shape.
    pub fn to(shape: [usize; 4], isa: Isa, small: Maps<'a>) -> Doubled<'a> {
        let [pictures, height, width, channels] = small.shape;
        assert_eq!(shape, [pictures, 2 * height, 2 * width, channels], "the shape of doubled maps");
        Doubled { isa: isa.dividing(channels), small }
    }
}

impl Computed for Doubled<'_> {
    fn fill(&self, at: usize, lines: &mut [f32]) {
        let (small, [_, height, _, channels], len) = (self.small, self.small.shape, 2 * self.small.line_len());
        for (index, line) in (at / len..).zip(lines.chunks_exact_mut(len)) {
            let (picture, row) = (index / 2 / height, index / 2 % height);
            let other = Border::ZERO.source(row as isize + if index % 2 == 0 { -1 } else { 1 }, height);
            let (near, far) = (small.row(picture, Some(row)), small.row(picture, other));
            dispatch!(self.isa, |simd| double_line(simd, [&near, &far], channels, line));
        }
    }
}

#[inline(always)]
fn double_line<S: Vectors>(simd: S, [near, far]: [&[f32]; 2], channels: usize, line: &mut [f32]) {
    let (near, step, line) = (S::as_simd_f32s(near).0, channels / S::F32_LANES, S::as_mut_simd_f32s(line).0);
    let far = &S::as_simd_f32s(far).0[..near.len()];
    for vector in 0..step {
        let (mut before, mut at) = (Vector::zero(simd), vector);
        while at < near.len() {
            let here = Vector(simd, near[at]).scale_add(NEAR, Vector(simd, far[at]).scale(FAR));
            if at > vector {
                line[2 * at - vector - step] = before.scale_add(NEAR, here.scale(FAR)).1;
            }
            line[2 * at - vector] = here.scale_add(NEAR, before.scale(FAR)).1;
            (before, at) = (here, at + step);
        }
        line[2 * at - vector - step] = before.scale(NEAR).1;
    }
}

/// The gradient of maps, from that of their double.
pub fn adjoint(isa: Isa, gradient: Maps) -> Vec<f32> {
    let ([pictures, height, width, channels], len) = (gradient.shape, gradient.line_len());
    assert!(height.is_multiple_of(2) && width.is_multiple_of(2), "the shape of doubled maps");
    let (shape, mut halved) = ([pictures, height / 2, width / 2, channels], unfilled(pictures * height * len / 4));
    Output::plain(&mut halved, shape).by_bands(tasks::light_lines(2 * len), |band, lines| {
        let mut down = vec![0.0; len + 2 * channels];
        for ((picture, row), line) in band.each_row().zip(lines.chunks_exact_mut(len / 2)) {
            let rows =
                [-1, 0, 1, 2].map(|tap| gradient.row(picture, Border::ZERO.source(2 * row as isize + tap, height)));
            dispatch!(isa, |_| {
                blend([&rows[0], &rows[1], &rows[2], &rows[3]], &mut down[channels..][..len]);
                for (column, pixel) in line.chunks_exact_mut(channels).enumerate() {
                    let from = |tap: usize| &down[(2 * column + tap) * channels..];
                    blend([from(0), from(1), from(2), from(3)], pixel);
                }
            });
        }
    });
    halved
}

#[inline(always)]
fn blend([a, b, c, d]: [&[f32]; 4], out: &mut [f32]) {
    for (out, ((a, b), (c, d))) in out.iter_mut().zip(a.iter().zip(b).zip(c.iter().zip(d))) {
        *out = NEAR * (b + c) + FAR * (a + d);
    }
}
