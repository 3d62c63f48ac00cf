//! How maps are cut into tiles, and the loops over them.

use super::operands::{Columns, Points, Rows};
use super::square::{Offsets, as_tile, transform_back};
use super::strip::{GROUP, Strip};
use super::transforms::{Bounded, Output, Transform};
use super::{POINTS, TILE};
use crate::blank::{Blank, Place};
use crate::border::Border;
use crate::buffers::Buffer;
use crate::maps::{Maps, value_count};
use crate::simd::{Isa, dispatch};
use crate::tasks::{even_parts, ranges};
use std::ops::Range;

/// How a batch is cut into tiles. Rows of tiles are numbered through all the pictures.
#[derive(Clone, Copy)]
pub struct Grid {
    /// Its vectors divide the channels.
    pub isa: Isa,
    /// In pixels.
    pub height: usize,
    pub width: usize,
}

/// Rows of tiles, and the lines of maps that lie under them.
pub struct Chunk {
    pub rows: Range<usize>,
    pub lines: Range<usize>,
    pub tiles: usize,
}

/// The squares of `N`×`N` pixels that are centred on the tiles, in maps with these channels and this border.
pub struct Squares<const N: usize> {
    grid: Grid,
    border: Border,
    channels: usize,
    columns: Vec<Offsets<N>>,
}

impl Grid {
    fn rows(self) -> usize {
        self.height.div_ceil(TILE)
    }

    fn columns(self) -> usize {
        self.width.div_ceil(TILE)
    }

    fn first_line(self, row: usize) -> usize {
        row / self.rows() * self.height + row % self.rows() * TILE
    }

    /// Chunks of about this many tiles.
    pub fn chunks(self, pictures: usize, tiles: usize) -> Vec<Chunk> {
        let total = pictures * self.rows();
        let chunk = |rows: Range<usize>| {
            let lines = self.first_line(rows.start)..self.first_line(rows.end);
            Chunk { tiles: rows.len() * self.columns(), rows, lines }
        };
        ranges(total, even_parts(total, tiles / self.columns())).map(chunk).collect()
    }

    pub fn squares<const N: usize>(self, border: Border, channels: usize) -> Squares<N> {
        let offsets = |tile| sources(border, tile, self.width).map(|at| Some(at? * channels));
        Squares { grid: self, border, channels, columns: (0..self.columns()).map(offsets).collect() }
    }
}

impl<const N: usize> Squares<N> {
    /// The picture that a row of tiles is in, and its rows there.
    fn rows(&self, row: usize) -> (usize, Offsets<N>) {
        (row / self.grid.rows(), sources(self.border, row % self.grid.rows(), self.grid.height))
    }

    /// For each of a chunk's rows of tiles.
    pub fn strips<'a>(&self, maps: Maps<'a>, chunk: &Chunk) -> Vec<Strip<'a, N>> {
        let strip = |(picture, rows): (usize, Offsets<N>)| {
            Strip::new(self.grid.isa, rows.map(|row| maps.row(picture, row)), &self.columns, self.channels)
        };
        chunk.rows.clone().map(|row| strip(self.rows(row))).collect()
    }

    /// Transforms some of a chunk's tiles into either operand, or both.
    pub fn read<T: Bounded<N>>(
        &self,
        (strips, tiles): (&[Strip<N>], Range<usize>),
        mut rows: Option<&mut Rows>,
        mut columns: Option<&mut Columns>,
    ) {
        let mut room = Buffer::private(POINTS * self.channels);
        dispatch!(self.grid.isa, |simd| for (row, own) in by_row(&tiles, self.columns.len()) {
            let (strip, tile) = (strips[row].view(), as_tile(simd, &mut room));
            let has_integers = rows.as_ref().is_some_and(|rows| rows.has_integers());
            let mut units = [0.0; GROUP];
            for column in own.clone() {
                let (index, place) = (row * self.columns.len() + column - tiles.start, (column - own.start) % GROUP);
                if has_integers && place == 0 {
                    units = strip.units(simd, column..own.end.min(column + GROUP));
                }
                let square = strip.square(column);
                if let Some(rows) = rows.as_mut().filter(|_| has_integers) {
                    let mut put = rows.integers(simd, index, units[place], &T::LENGTHS);
                    if columns.is_none() {
                        square.transform_with::<_, T>(simd, put);
                        continue;
                    }
                    square.transform_with::<_, T>(
                        simd,
                        #[inline(always)]
                        |vector, point, value| {
                            put(vector, point, value);
                            tile[vector][point] = value.1;
                        },
                    );
                } else {
                    square.transform::<_, T>(simd, tile);
                    if let Some(rows) = &mut rows {
                        rows.put(simd, index, tile);
                    }
                }
                if let Some(columns) = &mut columns {
                    columns.put(simd, index, tile);
                }
            }
        });
    }

    /// Transforms some of the tiles back that start with this row of them. `out` starts with that row's top line, or
    /// as far above it as the squares overlap.
    pub fn write<T: Transform<6, N>, const ADD: bool, P: Place>(
        &self,
        (first_row, tiles): (usize, Range<usize>),
        points: &Points,
        out: &mut [P],
    ) {
        let Squares { grid, channels, .. } = *self;
        dispatch!(grid.isa, |simd| for (row, own) in by_row(&tiles, self.columns.len()) {
            let (picture, rows) = self.rows(first_row + row);
            let line = |row| picture * grid.height + row + (N - TILE) / 2 - grid.first_line(first_row);
            let lines = rows.map(|row| Some(line(row?) * grid.width * channels));
            for column in own {
                let index = row * self.columns.len() + column - tiles.start;
                transform_back::<_, T, N, ADD, P>(simd, (points, index, channels), [lines, self.columns[column]], out);
            }
        });
    }
}

impl Squares<TILE> {
    /// Pushes the lines under these rows of tiles. It asks for the `products` of about `together` tiles at a time.
    #[allow(unsafe_code)]
    pub fn push_rows(
        &self,
        rows: Range<usize>,
        together: usize,
        out: &mut Blank,
        mut products: impl FnMut(Range<usize>) -> Points,
    ) {
        let Squares { grid, channels, .. } = *self;
        assert!(channels.is_multiple_of(grid.isa.lanes()));
        let lines = grid.first_line(rows.start)..grid.first_line(rows.end);
        let len = value_count([lines.len(), grid.width, channels]);
        let count = rows.len() * grid.columns();
        for tiles in ranges(count, even_parts(count, together)) {
            let products = products(tiles.clone());
            self.write::<Output, false, _>((rows.start, tiles), &products, &mut out.rest()[..len]);
        }
        // SAFETY: the ranges cover every tile of the rows, and the tiles cover every pixel of the lines. The channels
        // are whole vectors, so each tile wrote the whole of its pixels.
        unsafe { out.advance(len) };
    }
}

/// Each row that has some of these tiles, and their columns.
#[inline(always)]
fn by_row(&Range { start, end }: &Range<usize>, columns: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    (start / columns..end.div_ceil(columns))
        .map(move |row| (row, start.saturating_sub(row * columns)..columns.min(end - row * columns)))
}

/// The stored pixels under a window of `N` that is centred on a tile, along one axis.
fn sources<const N: usize>(border: Border, tile: usize, size: usize) -> Offsets<N> {
    std::array::from_fn(|index| border.source((tile * TILE + index) as isize - (N - TILE) as isize / 2, size))
}
