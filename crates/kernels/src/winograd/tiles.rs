//! Between pixels and transformed tiles.

use super::operands::{Columns, Points, Rows, Tile};
use super::transforms::Transform;
use super::{POINTS, TILE};
use crate::border::Border;
use crate::buffers::{Buffer, Values};
use crate::maps::Maps;
use crate::simd::{Isa, Vector, Vectors, dispatch};
use crate::tasks::{even_parts, ranges};
use std::ops::Range;

/// Where the rows, or the columns, of a square of pixels start. Those that do not exist are zeros.
pub type Offsets<const N: usize> = [Option<usize>; N];

/// Room for one tile, which stays in the first-level cache.
#[inline(always)]
pub fn as_tile<S: Vectors>(_: S, room: &mut [f32]) -> &mut Tile<S> {
    S::as_mut_simd_f32s(room).0.as_chunks_mut().0
}

/// Fills a tile from a square of pixels of equally long `lines`.
#[inline(always)]
#[allow(unsafe_code)]
pub fn transform<S: Vectors, T: Transform<I, 6>, const I: usize>(
    simd: S,
    (lines, columns): ([&[f32]; I], Offsets<I>),
    tile: &mut Tile<S>,
) {
    let reach = furthest(&columns) + tile.len() * S::F32_LANES;
    assert!(lines.iter().all(|line| line.len() >= reach));
    for (vector, points) in tile.iter_mut().enumerate() {
        T::square(
            simd,
            #[inline(always)]
            |column| {
                let mut values = [Vector::zero(simd); I];
                let Some(at) = columns[column] else { return values };
                for row in 0..I {
                    let from = lines[row].as_ptr().wrapping_add(at + vector * S::F32_LANES);
                    // SAFETY: checked above. A check for each access would take as long as the arithmetic.
                    values[row] = unsafe { Vector::read(simd, from) };
                }
                values
            },
            #[inline(always)]
            |row, values| {
                for column in 0..6 {
                    points[6 * row + column] = values[column].1;
                }
            },
        );
    }
}

/// Writes the pixels of tile `index` to `out`, or adds them if `ADD`.
#[inline(always)]
#[allow(unsafe_code)]
pub fn transform_back<S: Vectors, T: Transform<6, O>, const O: usize, const ADD: bool>(
    simd: S,
    (points, index, channels): (&Points, usize, usize),
    [rows, columns]: [Offsets<O>; 2],
    out: &mut [f32],
) {
    let (tile, step) = (&points.values[index * channels..], points.step);
    assert!(
        out.len() >= furthest(&rows) + furthest(&columns) + channels && tile.len() >= (POINTS - 1) * step + channels
    );
    for first in (0..channels / S::F32_LANES).map(|vector| vector * S::F32_LANES) {
        T::square(
            simd,
            #[inline(always)]
            |column| {
                let mut values = [Vector::zero(simd); 6];
                for row in 0..6 {
                    // SAFETY: checked above.
                    values[row] = unsafe { Vector::read(simd, tile.as_ptr().add((6 * row + column) * step + first)) };
                }
                values
            },
            #[inline(always)]
            |row, values| {
                let Some(row) = rows[row] else { return };
                for column in 0..O {
                    let Some(offset) = columns[column] else { continue };
                    // SAFETY: checked above.
                    unsafe {
                        let to = out.as_mut_ptr().add(row + offset + first);
                        if ADD { values[column] + Vector::read(simd, to) } else { values[column] }.write(to);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn furthest<const N: usize>(offsets: &Offsets<N>) -> usize {
    offsets.iter().fold(0, |furthest, offset| furthest.max(offset.unwrap_or(0)))
}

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
pub struct Chunk<'a> {
    pub rows: Range<usize>,
    pub lines: Range<usize>,
    pub tiles: usize,
    pub values: &'a mut [f32],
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

    /// Chunks of about this many tiles, each with its part of `values` if there are any.
    pub fn chunks(self, pictures: usize, tiles: usize, mut values: &mut [f32]) -> Vec<Chunk<'_>> {
        let (total, line_len) = (pictures * self.rows(), values.len() / (pictures * self.height));
        let chunk = |rows: Range<usize>| {
            let lines = self.first_line(rows.start)..self.first_line(rows.end);
            let values = values.split_off_mut(..lines.len() * line_len).unwrap_or_default();
            Chunk { tiles: rows.len() * self.columns(), rows, lines, values }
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
    pub fn lines<'a>(&self, maps: Maps<'a>, chunk: &Chunk) -> Vec<[Values<'a>; N]> {
        chunk
            .rows
            .clone()
            .map(|row| self.rows(row))
            .map(|(picture, rows)| rows.map(|row| maps.row(picture, row)))
            .collect()
    }

    /// Transforms some of a chunk's tiles into either operand, or both.
    pub fn read<T: Transform<N, 6>>(
        &self,
        (lines, tiles): (&[[Values; N]], Range<usize>),
        mut rows: Option<&mut Rows>,
        mut columns: Option<&mut Columns>,
    ) {
        let mut room = Buffer::private(POINTS * self.channels);
        dispatch!(self.grid.isa, |simd| for (row, own) in by_row(&tiles, self.columns.len()) {
            let (lines, tile) = (lines[row].each_ref().map(|line| &line[..]), as_tile(simd, &mut room));
            for column in own {
                let index = row * self.columns.len() + column - tiles.start;
                transform::<_, T, N>(simd, (lines, self.columns[column]), tile);
                if let Some(rows) = &mut rows {
                    rows.put(simd, index, tile);
                }
                if let Some(columns) = &mut columns {
                    columns.put(simd, index, tile);
                }
            }
        });
    }

    /// Transforms some of the tiles back that start with this row of them. `out` starts with that row's top line, or
    /// as far above it as the squares overlap.
    pub fn write<T: Transform<6, N>, const ADD: bool>(
        &self,
        (first_row, tiles): (usize, Range<usize>),
        points: &Points,
        out: &mut [f32],
    ) {
        let Squares { grid, channels, .. } = *self;
        dispatch!(grid.isa, |simd| for (row, own) in by_row(&tiles, self.columns.len()) {
            let (picture, rows) = self.rows(first_row + row);
            let line = |row| picture * grid.height + row + (N - TILE) / 2 - grid.first_line(first_row);
            let lines = rows.map(|row| Some(line(row?) * grid.width * channels));
            for column in own {
                let index = row * self.columns.len() + column - tiles.start;
                transform_back::<_, T, N, ADD>(simd, (points, index, channels), [lines, self.columns[column]], out);
            }
        });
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
