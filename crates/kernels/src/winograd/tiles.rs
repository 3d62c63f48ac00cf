//! Between pixels and transformed tiles.

use super::operands::{Columns, Points, Rows, Tile, integer_unit};
use super::transforms::{Bounded, Transform};
use super::{POINTS, TILE};
use crate::border::Border;
use crate::buffers::{Buffer, Values};
use crate::maps::Maps;
use crate::simd::{Isa, Vector, Vectors, dispatch};
use crate::tasks::{even_parts, ranges};
use std::ops::Range;

/// The tiles that are measured together, so that each need not wait for its square root.
const GROUP: usize = 4;

/// Where the rows, or the columns, of a square of pixels start. Those that do not exist are zeros.
pub type Offsets<const N: usize> = [Option<usize>; N];

/// Room for one tile, which stays in the first-level cache.
#[inline(always)]
pub fn as_tile<S: Vectors>(_: S, room: &mut [f32]) -> &mut Tile<S> {
    S::as_mut_simd_f32s(room).0.as_chunks_mut().0
}

/// A square of pixels, which its lines are known to hold.
#[derive(Clone, Copy)]
pub struct Square<'a, const N: usize> {
    lines: [&'a [f32]; N],
    /// Of the first column, and from one to the next.
    start: usize,
    step: usize,
    channels: usize,
}

impl<'a, const N: usize> Square<'a, N> {
    #[inline(always)]
    pub fn new(lines: [&'a [f32]; N], [start, step]: [usize; 2], channels: usize) -> Self {
        assert!(lines.iter().all(|line| line.len() >= start + (N - 1) * step + channels));
        Square { lines, start, step, channels }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    fn column<S: Vectors>(&self, simd: S, column: usize, vector: usize) -> [Vector<S>; N] {
        assert!(column < N && vector < self.channels / S::F32_LANES);
        let (at, mut values) = (self.start + column * self.step + vector * S::F32_LANES, [Vector::zero(simd); N]);
        for row in 0..N {
            // SAFETY: checked here and in `new`. A check for each access would take as long as the arithmetic.
            values[row] = unsafe { Vector::read(simd, self.lines[row].as_ptr().add(at)) };
        }
        values
    }

    /// The sum of the squares in some columns. Each lane adds up some of the channels.
    #[inline(always)]
    fn squares<S: Vectors>(&self, simd: S, columns: Range<usize>) -> Vector<S> {
        let mut sums = [Vector::zero(simd); N];
        for vector in 0..self.channels / S::F32_LANES {
            for column in columns.clone() {
                let values = self.column(simd, column, vector);
                for row in 0..N {
                    sums[row] = values[row].mul_add(values[row], sums[row]);
                }
            }
        }
        for row in 1..N {
            sums[0] = sums[0] + sums[row];
        }
        sums[0]
    }

    /// Calls `put(vector of channels, point, value)` with the transformed tile.
    #[inline(always)]
    fn transform_with<S: Vectors, T: Transform<N, 6>>(&self, simd: S, mut put: impl FnMut(usize, usize, Vector<S>)) {
        for vector in 0..self.channels / S::F32_LANES {
            T::square(
                simd,
                #[inline(always)]
                |column| self.column(simd, column, vector),
                #[inline(always)]
                |row, values| {
                    for column in 0..6 {
                        put(vector, 6 * row + column, values[column]);
                    }
                },
            );
        }
    }

    #[inline(always)]
    pub fn transform<S: Vectors, T: Transform<N, 6>>(&self, simd: S, tile: &mut Tile<S>) {
        self.transform_with::<S, T>(
            simd,
            #[inline(always)]
            |vector, point, value| tile[vector][point] = value.1,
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
    pub fn strips<'a>(&self, maps: Maps<'a>, chunk: &Chunk) -> Vec<Strip<'a, N>> {
        let (channels, last) = (self.channels, self.columns.len() - 1);
        let strip = |(picture, rows): (usize, Offsets<N>)| {
            let (lines, mut ends) = (rows.map(|row| maps.row(picture, row)), Buffer::private(2 * N * N * channels));
            dispatch!(self.grid.isa, |simd| for (line, ends) in
                lines.iter().zip(ends.chunks_exact_mut(2 * N * channels))
            {
                for (at, to) in self.columns[0].iter().chain(&self.columns[last]).zip(ends.chunks_exact_mut(channels)) {
                    copy_pixel(simd, at.map(|at| &line[at..][..channels]), to);
                }
            });
            Strip { lines, ends, channels, last }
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

/// The pixels under a row of tiles.
pub struct Strip<'a, const N: usize> {
    lines: [Values<'a>; N],
    /// The first and the last square side by side, with their padding.
    ends: Buffer,
    channels: usize,
    last: usize,
}

#[derive(Clone, Copy)]
struct View<'a, const N: usize> {
    lines: [&'a [f32]; N],
    ends: [&'a [f32]; N],
    channels: usize,
    last: usize,
}

impl<const N: usize> Strip<'_, N> {
    fn view(&self) -> View<'_, N> {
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
    fn square(&self, tile: usize) -> Square<'a, N> {
        let (lines, column) = match tile {
            0 => (&self.ends, 0),
            _ if tile == self.last => (&self.ends, N),
            _ => (&self.lines, tile * TILE - (N - TILE) / 2),
        };
        Square::new(*lines, [column * self.channels, self.channels], self.channels)
    }

    /// The [`integer_unit`] of each of some neighbouring tiles.
    #[inline(always)]
    fn units<S: Vectors>(&self, simd: S, tiles: Range<usize>) -> [f32; GROUP] {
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
