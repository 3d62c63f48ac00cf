//! The sizes of F(4×4, 3×3), and one transformed tile.

use crate::simd::{Vectors, as_vectors_mut};

/// The side of the kernel.
pub const KERNEL: usize = 3;
/// The side of a tile of the output.
pub const TILE: usize = 4;
/// The side of the window of inputs that a tile reads, and of a transformed tile.
pub const WINDOW: usize = TILE + KERNEL - 1;
/// The values of a transformed tile, in each channel.
pub const POINTS: usize = WINDOW * WINDOW;

/// One transformed tile, as `[vector of channels][point]`.
pub type TransformedTile<S> = [[<S as pulp::Simd>::f32s; POINTS]];

/// Uses scratch memory of `POINTS * channels` values for one tile, which stays in the first-level cache.
#[inline(always)]
pub fn as_tile<S: Vectors>(_: S, scratch: &mut [f32]) -> &mut TransformedTile<S> {
    let (tile, _rest) = as_vectors_mut::<S>(scratch).as_chunks_mut();
    tile
}

/// How far a square of this side reaches beyond the tile that it is centred on.
#[inline(always)]
pub const fn margin(side: usize) -> usize {
    (side - TILE) / 2
}
