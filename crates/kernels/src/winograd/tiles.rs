//! Between pixels and transformed tiles.

use super::transforms::{Input, InputAdjoint, Output, OutputAdjoint, Transform};
use super::{POINTS, TILE};
use crate::maps::{Border, Maps};
use crate::matrix::{Matrix, MatrixMut};
use crate::simd::{Isa, Vector, Vectors, dispatch, prefetch};
use crate::tasks;
use std::ops::Range;

/// The layout `[tile, point, channel]`. Steps are padded, or a tile's points would compete for a few cache sets.
#[derive(Clone, Copy)]
pub struct Layout {
    point_step: usize,
    pub tile_step: usize,
}

/// Where the rows, or the columns, of a square of pixels start. Those that do not exist are zeros.
pub type Offsets<const N: usize> = [Option<usize>; N];

impl Layout {
    /// With room for this many channels.
    pub fn new(channels: usize) -> Layout {
        let point_step = if channels.is_multiple_of(128) { channels + 16 } else { channels };
        Layout { point_step, tile_step: POINTS * point_step + 16 }
    }

    pub fn allocate(self, count: usize) -> Vec<f32> {
        tasks::unfilled(count * self.tile_step)
    }

    /// `[tile, channel]` at one point.
    pub fn point(self, tiles: &[f32], point: usize, channels: usize) -> Matrix<'_> {
        Matrix::new(tiles, self.tile_step).columns(point * self.point_step..point * self.point_step + channels)
    }

    pub fn point_mut(self, tiles: &mut [f32], point: usize, channels: usize) -> MatrixMut<'_> {
        let shape = [tiles.len() / self.tile_step, channels];
        MatrixMut::strided(&mut tiles[point * self.point_step..], shape, self.tile_step)
    }

    /// Fills a tile from a square of pixels of equally long `lines`, and fetches what lies `ahead` of them.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn transform<S: Vectors, T: Transform<I, 6>, const I: usize>(
        self,
        simd: S,
        (lines, columns, ahead): ([&[f32]; I], Offsets<I>, usize),
        (tile, channels): (&mut [f32], usize),
    ) {
        let (lanes, step) = (S::F32_LANES, self.point_step);
        let reach = furthest(&columns) + channels;
        assert!(lines.iter().all(|line| line.len() >= reach) && tile.len() >= (POINTS - 1) * step + channels);
        for first in (0..channels / lanes).map(|vector| vector * lanes) {
            T::square(
                simd,
                #[inline(always)]
                |column| {
                    let mut values = [Vector::zero(simd); I];
                    let Some(at) = columns[column] else { return values };
                    for row in 0..I {
                        let line = lines[row];
                        // SAFETY: checked above. A check for each access would take as long as the arithmetic.
                        values[row] = Vector::load(simd, unsafe { line.get_unchecked(at + first..at + first + lanes) });
                        if column + TILE >= I && ahead > 0 {
                            prefetch(line.as_ptr().wrapping_add(at + first + ahead));
                        }
                    }
                    values
                },
                #[inline(always)]
                |row, values| {
                    for column in 0..6 {
                        let at = (6 * row + column) * step + first;
                        // SAFETY: checked above.
                        values[column].store(unsafe { tile.get_unchecked_mut(at..at + lanes) });
                    }
                },
            );
        }
    }

    /// Writes a tile's pixels to `out`, or adds them if `ADD`.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn transform_back<S: Vectors, T: Transform<6, O>, const O: usize, const ADD: bool>(
        self,
        simd: S,
        (tile, channels): (&[f32], usize),
        [rows, columns]: [Offsets<O>; 2],
        out: &mut [f32],
    ) {
        let (lanes, step) = (S::F32_LANES, self.point_step);
        let reach = furthest(&rows) + furthest(&columns);
        assert!(out.len() >= reach + channels && tile.len() >= (POINTS - 1) * step + channels);
        for first in (0..channels / lanes).map(|vector| vector * lanes) {
            T::square(
                simd,
                #[inline(always)]
                |column| {
                    let mut values = [Vector::zero(simd); 6];
                    for row in 0..6 {
                        let at = (6 * row + column) * step + first;
                        // SAFETY: checked above.
                        values[row] = Vector::load(simd, unsafe { tile.get_unchecked(at..at + lanes) });
                    }
                    values
                },
                #[inline(always)]
                |row, values| {
                    let Some(row) = rows[row] else { return };
                    for column in 0..O {
                        let Some(offset) = columns[column] else { continue };
                        let (at, value) = (row + offset + first, values[column]);
                        // SAFETY: checked above.
                        let to = unsafe { out.get_unchecked_mut(at..at + lanes) };
                        if ADD { value + Vector::load(simd, to) } else { value }.store(to);
                    }
                },
            );
        }
    }
}

#[inline(always)]
fn furthest<const N: usize>(offsets: &Offsets<N>) -> usize {
    offsets.iter().fold(0, |furthest, offset| furthest.max(offset.unwrap_or(0)))
}

/// How a batch is cut into tiles. Rows of tiles are numbered through all the pictures.
#[derive(Clone, Copy)]
pub struct Grid {
    pub isa: Isa,
    pub layout: Layout,
    /// In a picture.
    pub rows: usize,
    pub columns: usize,
}

impl Grid {
    /// The 6×6 windows of the input in these rows of tiles.
    pub fn read_input(self, x: Maps, border: Border, rows: Range<usize>) -> Vec<f32> {
        self.read::<Input, 6>(x, border, rows)
    }

    /// The 4×4 squares of the output's gradient.
    pub fn read_gradient(self, gradient: Maps, rows: Range<usize>) -> Vec<f32> {
        self.read::<OutputAdjoint, 4>(gradient, Border::ZERO, rows)
    }

    fn read<T: Transform<I, 6>, const I: usize>(self, maps: Maps, border: Border, rows: Range<usize>) -> Vec<f32> {
        let ([_, height, width, channels], layout) = (maps.shape, self.layout);
        let (zeros, columns) = (vec![0.0; width * channels], self.column_offsets(border, [width, channels]));
        let mut tiles = layout.allocate(rows.len() * self.columns);
        for (row, tiles) in rows.zip(tiles.chunks_mut(self.columns * layout.tile_step)) {
            let lines = sources::<I>(border, row % self.rows, height);
            let lines = lines.map(|at| at.map_or(&zeros[..], |at| maps.row(row / self.rows, at)));
            dispatch!(self.isa, |simd| for (tile, &columns) in tiles.chunks_mut(layout.tile_step).zip(&columns) {
                layout.transform::<_, T, I>(simd, (lines, columns, TILE * channels), (tile, channels));
            });
        }
        tiles
    }

    fn column_offsets<const N: usize>(self, border: Border, [width, channels]: [usize; 2]) -> Vec<Offsets<N>> {
        (0..self.columns).map(|tile| sources(border, tile, width).map(|at| Some(at? * channels))).collect()
    }

    pub fn by_row(self, tiles: &[f32]) -> impl Iterator<Item = &[f32]> {
        tiles.chunks(self.columns * self.layout.tile_step)
    }

    /// Writes one row of tiles as the up to four lines of `y`.
    pub fn write_output(self, tiles: &[f32], y: &mut [f32], [width, channels]: [usize; 2]) {
        let lines = sources(Border::ZERO, 0, y.len() / (width * channels)).map(|row| Some(row? * width * channels));
        self.write::<Output, 4, false>(tiles, lines, Border::ZERO, y, [width, channels]);
    }

    /// The lines of the input, numbered through all the pictures, that a row of tiles reads.
    pub fn input_lines(self, border: Border, row: usize, height: usize) -> Offsets<6> {
        sources(border, row % self.rows, height).map(|line| Some(row / self.rows * height + line?))
    }

    /// Adds one row of tiles to these `lines` of `sums`.
    pub fn add_to_input(self, tiles: &[f32], lines: Offsets<6>, border: Border, sums: &mut [f32], shape: [usize; 2]) {
        self.write::<InputAdjoint, 6, true>(tiles, lines, border, sums, shape);
    }

    fn write<T: Transform<6, O>, const O: usize, const ADD: bool>(
        self,
        tiles: &[f32],
        lines: Offsets<O>,
        border: Border,
        out: &mut [f32],
        [width, channels]: [usize; 2],
    ) {
        let columns = self.column_offsets(border, [width, channels]);
        dispatch!(self.isa, |simd| for (tile, &columns) in tiles.chunks(self.layout.tile_step).zip(&columns) {
            self.layout.transform_back::<_, T, O, ADD>(simd, (tile, channels), [lines, columns], out);
        });
    }
}

/// The stored pixels under a window of `N` that is centred on a tile, along one axis.
fn sources<const N: usize>(border: Border, tile: usize, size: usize) -> Offsets<N> {
    std::array::from_fn(|index| border.source((tile * TILE + index) as isize - (N - TILE) as isize / 2, size))
}
