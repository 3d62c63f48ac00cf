//! The loops that transform the tiles of a chunk, and transform them back. A chunk's tiles are numbered row by row.

use super::grid::{Chunk, TileGrid};
use super::operands::{PointMatrices, TilePanels, TileRows};
use super::square::{SquareMut, SquareOffsets};
use super::strip::{Strip, UNIT_GROUP};
use super::tile::{POINTS, TILE, WINDOW, as_tile, margin};
use super::transforms::{self, Bounded, Transform};
use crate::bands::{even_part_len, ranges};
use crate::blank::{Blank, FloatSlot};
use crate::border::Border;
use crate::buffers::Buffer;
use crate::maps::Maps;
use crate::shape::checked_product;
use crate::simd::{Isa, dispatch};
use std::ops::Range;

/// The squares of `N`×`N` pixels that are centred on the tiles, in maps with these channels and this border.
pub struct Tiling<const N: usize> {
    /// Its vectors divide the channels.
    isa: Isa,
    grid: TileGrid,
    border: Border,
    channels: usize,
    /// For each column of tiles, where its square's columns are within a line.
    columns: Vec<SquareOffsets<N>>,
}

impl<const N: usize> Tiling<N> {
    pub fn new(isa: Isa, grid: TileGrid, border: Border, channels: usize) -> Tiling<N> {
        let offsets = |tile| stored_pixels(border, tile, grid.width).map(|column| Some(column? * channels));
        Tiling { isa, grid, border, channels, columns: (0..grid.columns()).map(offsets).collect() }
    }

    /// The picture that a row of tiles is in, and the rows of that picture that its squares cover.
    fn picture_and_rows(&self, tile_row: usize) -> (usize, SquareOffsets<N>) {
        let picture = tile_row / self.grid.rows_per_picture();
        let rows = stored_pixels(self.border, tile_row % self.grid.rows_per_picture(), self.grid.height);
        (picture, rows)
    }

    /// One for each of a chunk's rows of tiles.
    pub fn strips<'a>(&self, maps: Maps<'a>, chunk: &Chunk) -> Vec<Strip<'a, N>> {
        let mut strips = Vec::with_capacity(chunk.tile_rows.len());
        for tile_row in chunk.tile_rows.clone() {
            let (picture, rows) = self.picture_and_rows(tile_row);
            let lines = rows.map(|row| maps.row(picture, row));
            strips.push(Strip::new(self.isa, lines, &self.columns, self.channels));
        }
        strips
    }

    /// Transforms some of a chunk's tiles into either kind of operand, or both.
    pub fn read<T: Bounded<N>>(
        &self,
        strips: &[Strip<N>],
        tiles: Range<usize>,
        mut rows: Option<&mut TileRows>,
        mut panels: Option<&mut TilePanels>,
    ) {
        let mut scratch = Buffer::private(POINTS * self.channels);
        dispatch!(self.isa, |simd| for (tile_row, columns) in row_by_row(&tiles, self.columns.len()) {
            let strip = strips[tile_row].view();
            let tile = as_tile(simd, &mut scratch);
            let has_integers = rows.as_ref().is_some_and(|rows| rows.has_integers());
            let mut units = [0.0; UNIT_GROUP];

            for column in columns.clone() {
                let index = tile_row * self.columns.len() + column - tiles.start;
                let place_in_group = (column - columns.start) % UNIT_GROUP;
                if has_integers && place_in_group == 0 {
                    units = strip.integer_units(simd, column..columns.end.min(column + UNIT_GROUP));
                }

                let square = strip.square(column);
                if let Some(rows) = rows.as_mut().filter(|_| has_integers) {
                    // Integers are rounded as they leave the transform. Floats are kept only if the panels need them.
                    let mut put_integers = rows.integer_writer(simd, index, units[place_in_group], &T::LENGTHS);
                    if panels.is_none() {
                        square.transform_with::<_, T>(simd, put_integers);
                        continue;
                    }
                    square.transform_with::<_, T>(
                        simd,
                        #[inline(always)]
                        |vector, point, value| {
                            put_integers(vector, point, value);
                            tile[vector][point] = value.raw;
                        },
                    );
                } else {
                    square.transform::<_, T>(simd, tile);
                    if let Some(rows) = &mut rows {
                        rows.put(simd, index, tile);
                    }
                }

                if let Some(panels) = &mut panels {
                    panels.put(simd, index, tile);
                }
            }
        });
    }

    /// Transforms `points` back into some tiles of the chunk that starts at `first_tile_row`, and writes them or adds
    /// them to `out`. That starts with the top line of the chunk's squares.
    pub fn write<T: Transform<WINDOW, N>, const ADD: bool, Slot: FloatSlot>(
        &self,
        first_tile_row: usize,
        tiles: Range<usize>,
        points: &PointMatrices,
        out: &mut [Slot],
    ) {
        let Tiling { grid, channels, .. } = *self;
        let first_line = grid.first_line(first_tile_row);
        let line_len = grid.width * channels;
        dispatch!(self.isa, |simd| for (tile_row, columns) in row_by_row(&tiles, self.columns.len()) {
            let (picture, rows) = self.picture_and_rows(first_tile_row + tile_row);
            let line_in_out = |row| picture * grid.height + row + margin(N) - first_line;
            let rows = rows.map(|row| Some(line_in_out(row?) * line_len));
            for column in columns {
                let index = tile_row * self.columns.len() + column - tiles.start;
                let square = SquareMut { values: &mut *out, rows, columns: self.columns[column], channels };
                square.transform_back::<_, T, ADD>(simd, points, index);
            }
        });
    }
}

impl Tiling<TILE> {
    /// Pushes the output's lines under these rows of tiles. It asks for the `products` of at most `tiles_at_once`
    /// tiles at a time, since one row of a wide picture may be more than the cache holds.
    #[allow(unsafe_code)]
    pub fn push_lines(
        &self,
        tile_rows: Range<usize>,
        tiles_at_once: usize,
        out: &mut Blank,
        mut products: impl FnMut(Range<usize>) -> PointMatrices,
    ) {
        assert!(self.channels.is_multiple_of(self.isa.lanes()));
        let Chunk { tile_rows, lines, tile_count } = self.grid.chunk(tile_rows);
        let len = checked_product([lines.len(), self.grid.width, self.channels]);
        for tiles in ranges(tile_count, even_part_len(tile_count, tiles_at_once)) {
            let points = products(tiles.clone());
            self.write::<transforms::Output, false, _>(tile_rows.start, tiles, &points, &mut out.rest()[..len]);
        }
        // SAFETY: the ranges cover every tile of the rows, and the tiles cover every pixel of the lines. The channels
        // are whole vectors, so each tile wrote the whole of its pixels.
        unsafe { out.advance(len) };
    }
}

/// Each row of `per_row` tiles that has some of `tiles`, and the columns of those.
#[inline(always)]
fn row_by_row(tiles: &Range<usize>, per_row: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let Range { start, end } = *tiles;
    (start / per_row..end.div_ceil(per_row)).map(move |row| {
        let row_start = row * per_row;
        (row, start.saturating_sub(row_start)..per_row.min(end - row_start))
    })
}

/// Along an axis of `size` pixels, the stored ones under a square of side `N` that is centred on this tile.
fn stored_pixels<const N: usize>(border: Border, tile: usize, size: usize) -> SquareOffsets<N> {
    let first = (tile * TILE) as isize - margin(N) as isize;
    std::array::from_fn(|index| border.source(first + index as isize, size))
}
