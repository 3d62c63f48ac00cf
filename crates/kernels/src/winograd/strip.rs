//! The pixels under a row of tiles.
//!
//! Squares are read from the maps' own lines. Only the first and the last can reach into the padding, so only they are
//! copied.

use super::operands::integer_unit;
use super::square::{Square, SquareOffsets};
use super::tile::{TILE, margin};
use crate::buffers::{Buffer, CowBuffer};
use crate::simd::{Isa, Vector, Vectors, as_vectors, as_vectors_mut, dispatch};
use std::ops::Range;

/// The tiles whose integer units are found together, so that each need not wait for its own square root.
pub const UNIT_GROUP: usize = 4;

/// For squares of side `N`.
pub struct Strip<'a, const N: usize> {
    lines: [CowBuffer<'a>; N],
    /// The first and the last square side by side, with their padding.
    ends: Buffer,
    channels: usize,
    last_tile: usize,
}

/// A [`Strip`] as plain slices, for a loop over its tiles.
#[derive(Clone, Copy)]
pub struct StripView<'a, const N: usize> {
    lines: [&'a [f32]; N],
    ends: [&'a [f32]; N],
    channels: usize,
    last_tile: usize,
}

impl<'a, const N: usize> Strip<'a, N> {
    /// `columns` has the offsets, within a line, of the columns of each tile's square.
    pub fn new(isa: Isa, lines: [CowBuffer<'a>; N], columns: &[SquareOffsets<N>], channels: usize) -> Self {
        let last_tile = columns.len() - 1;
        let end_line_len = 2 * N * channels;
        let mut ends = Buffer::private(N * end_line_len);
        dispatch!(isa, |simd| for (line, end_line) in lines.iter().zip(ends.chunks_exact_mut(end_line_len)) {
            let offsets = columns[0].iter().chain(&columns[last_tile]);
            for (offset, copy) in offsets.zip(end_line.chunks_exact_mut(channels)) {
                copy_pixel(simd, offset.map(|offset| &line[offset..][..channels]), copy);
            }
        });
        Strip { lines, ends, channels, last_tile }
    }

    pub fn view(&self) -> StripView<'_, N> {
        let end_line_len = self.ends.len() / N;
        StripView {
            lines: self.lines.each_ref().map(|line| &line[..]),
            ends: std::array::from_fn(|row| &self.ends[row * end_line_len..][..end_line_len]),
            channels: self.channels,
            last_tile: self.last_tile,
        }
    }
}

impl<'a, const N: usize> StripView<'a, N> {
    /// The square that is centred on this tile.
    #[inline(always)]
    pub fn square(&self, tile: usize) -> Square<'a, N> {
        let (lines, first_column) = match tile {
            0 => (&self.ends, 0),
            _ if tile == self.last_tile => (&self.ends, N),
            _ => (&self.lines, tile * TILE - margin(N)),
        };
        Square::new(*lines, first_column * self.channels, self.channels, self.channels)
    }

    /// The [`integer_unit`] of each of some neighbouring tiles. The columns that two squares share are summed once.
    #[inline(always)]
    pub fn integer_units<S: Vectors>(&self, simd: S, tiles: Range<usize>) -> [f32; UNIT_GROUP] {
        let overlap = N - TILE;
        let mut units = [0.0; UNIT_GROUP];
        let mut shared_with_previous = self.square(tiles.start).sum_of_squares(simd, 0..overlap);
        for (unit, square) in units.iter_mut().zip(tiles.map(|tile| self.square(tile))) {
            let own = square.sum_of_squares(simd, overlap..TILE);
            let shared_with_next = square.sum_of_squares(simd, TILE..N);
            *unit = integer_unit(shared_with_previous + own + shared_with_next);
            shared_with_previous = shared_with_next;
        }
        units
    }
}

/// Zeros if there is no such pixel.
#[inline(always)]
fn copy_pixel<S: Vectors>(simd: S, pixel: Option<&[f32]>, copy: &mut [f32]) {
    let vectors = as_vectors::<S>(pixel.unwrap_or_default());
    for (index, place) in as_vectors_mut::<S>(copy).iter_mut().enumerate() {
        *place = vectors.get(index).copied().unwrap_or(Vector::zero(simd).raw);
    }
}
