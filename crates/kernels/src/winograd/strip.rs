//! The pixels under a row of tiles.

use super::TILE;
use super::operands::integer_unit;
use super::square::{Offsets, Square};
use crate::buffers::{Buffer, Values};
use crate::simd::{Isa, Vector, Vectors, dispatch};
use std::ops::Range;

/// The tiles that are measured together, so that each need not wait for its square root.
pub const GROUP: usize = 4;

pub struct Strip<'a, const N: usize> {
    lines: [Values<'a>; N],
    /// The first and the last square side by side, with their padding.
    ends: Buffer,
    channels: usize,
    last: usize,
}

/// A [`Strip`] as plain slices, for a loop over its tiles.
#[derive(Clone, Copy)]
pub struct View<'a, const N: usize> {
    lines: [&'a [f32]; N],
    ends: [&'a [f32]; N],
    channels: usize,
    last: usize,
}

impl<'a, const N: usize> Strip<'a, N> {
    /// `columns` are those of each tile's square.
    pub fn new(isa: Isa, lines: [Values<'a>; N], columns: &[Offsets<N>], channels: usize) -> Self {
        let (last, mut ends) = (columns.len() - 1, Buffer::private(2 * N * N * channels));
        dispatch!(isa, |simd| for (line, ends) in lines.iter().zip(ends.chunks_exact_mut(2 * N * channels)) {
            for (at, to) in columns[0].iter().chain(&columns[last]).zip(ends.chunks_exact_mut(channels)) {
                copy_pixel(simd, at.map(|at| &line[at..][..channels]), to);
            }
        });
        Strip { lines, ends, channels, last }
    }

    pub fn view(&self) -> View<'_, N> {
        let (lines, len) = (self.lines.each_ref().map(|line| &line[..]), self.ends.len() / N);
        View {
            lines,
            ends: std::array::from_fn(|row| &self.ends[row * len..][..len]),
            channels: self.channels,
            last: self.last,
        }
    }
}

impl<'a, const N: usize> View<'a, N> {
    #[inline(always)]
    pub fn square(&self, tile: usize) -> Square<'a, N> {
        let (lines, column) = match tile {
            0 => (&self.ends, 0),
            _ if tile == self.last => (&self.ends, N),
            _ => (&self.lines, tile * TILE - (N - TILE) / 2),
        };
        Square::new(*lines, [column * self.channels, self.channels], self.channels)
    }

    /// The [`integer_unit`] of each of some neighbouring tiles.
    #[inline(always)]
    pub fn units<S: Vectors>(&self, simd: S, tiles: Range<usize>) -> [f32; GROUP] {
        let (mut units, overlap) = ([0.0; GROUP], N - TILE);
        let mut shared = self.square(tiles.start).squares(simd, 0..overlap);
        for (unit, square) in units.iter_mut().zip(tiles.map(|tile| self.square(tile))) {
            let (own, with_next) = (square.squares(simd, overlap..TILE), square.squares(simd, TILE..N));
            (*unit, shared) = (integer_unit(shared + own + with_next), with_next);
        }
        units
    }
}

/// Zeros if there is no such pixel.
#[inline(always)]
fn copy_pixel<S: Vectors>(simd: S, from: Option<&[f32]>, to: &mut [f32]) {
    let from = S::as_simd_f32s(from.unwrap_or_default()).0;
    for (vector, to) in S::as_mut_simd_f32s(to).0.iter_mut().enumerate() {
        *to = from.get(vector).copied().unwrap_or(Vector::zero(simd).1);
    }
}
