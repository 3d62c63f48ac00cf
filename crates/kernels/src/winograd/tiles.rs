//! Between pixels and transformed tiles, one row of tiles at a time.

use super::transforms::{Input, InputAdjoint, Output, OutputAdjoint, Transform};
use super::{POINTS, TILE};
use crate::maps::{Border, Maps};
use crate::matrix::{Matrix, MatrixMut};
use crate::simd::{Isa, Vector, Vectors, dispatch};
use crate::tasks;
use std::ops::Range;

/// The layout `[tile, point, channel]`. Steps are padded, or a tile's points would compete for a few cache sets.
#[derive(Clone, Copy)]
pub struct Layout {
    point_step: usize,
    pub tile_step: usize,
}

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

    /// Fills a tile from a square of pixels.
    #[inline(always)]
    pub fn transform<S: Vectors, T: Transform<I, 6>, const I: usize>(
        self,
        simd: S,
        pixels: [[&[f32]; I]; I],
        tile: &mut [f32],
    ) {
        let (tile, step) = (S::as_mut_simd_f32s(tile).0, self.point_step / S::F32_LANES);
        for vector in 0..pixels[0][0].len() / S::F32_LANES {
            T::square(
                simd,
                #[inline(always)]
                |row, column| Vector(simd, S::as_simd_f32s(pixels[row][column]).0[vector]),
                #[inline(always)]
                |row, column, value| tile[(6 * row + column) * step + vector] = value.1,
            );
        }
    }

    /// Puts a tile's pixels into `out`, at those offsets of rows and columns that exist.
    #[inline(always)]
    pub fn transform_back<S: Vectors, T: Transform<6, O>, const O: usize, const ADD: bool>(
        self,
        simd: S,
        (tile, channels): (&[f32], usize),
        [rows, columns]: [[Option<usize>; O]; 2],
        out: &mut [f32],
    ) {
        let (tile, step) = (S::as_simd_f32s(tile).0, self.point_step / S::F32_LANES);
        let out = S::as_mut_simd_f32s(out).0;
        for vector in 0..channels / S::F32_LANES {
            T::square(
                simd,
                #[inline(always)]
                |row, column| Vector(simd, tile[(6 * row + column) * step + vector]),
                #[inline(always)]
                |row, column, value| {
                    if let (Some(row), Some(column)) = (rows[row], columns[column]) {
                        let to = &mut out[(row + column) / S::F32_LANES + vector];
                        *to = if ADD { value + Vector(simd, *to) } else { value }.1;
                    }
                },
            );
        }
    }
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
        let [_, height, width, channels] = maps.shape;
        let (layout, zeros) = (self.layout, vec![0.0; channels]);
        let mut tiles = layout.allocate(rows.len() * self.columns);
        for (row, tiles) in rows.zip(tiles.chunks_mut(self.columns * layout.tile_step)) {
            let lines = sources::<I>(border, row % self.rows, height).map(|at| Some(maps.row(row / self.rows, at?)));
            dispatch!(self.isa, |simd| {
                for (column, tile) in tiles.chunks_exact_mut(layout.tile_step).enumerate() {
                    let (columns, mut pixels) = (sources::<I>(border, column, width), [[&zeros[..]; I]; I]);
                    for (pixels, line) in pixels.iter_mut().zip(lines) {
                        for (pixel, column) in pixels.iter_mut().zip(columns) {
                            if let (Some(line), Some(column)) = (line, column) {
                                *pixel = &line[column * channels..][..channels];
                            }
                        }
                    }
                    layout.transform::<_, T, I>(simd, pixels, tile);
                }
            });
        }
        tiles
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
    pub fn input_lines(self, border: Border, row: usize, height: usize) -> [Option<usize>; 6] {
        sources(border, row % self.rows, height).map(|line| Some(row / self.rows * height + line?))
    }

    /// Adds one row of tiles to the lines of `sums` that start at these offsets.
    pub fn add_to_input(
        self,
        tiles: &[f32],
        lines: [Option<usize>; 6],
        border: Border,
        sums: &mut [f32],
        line_shape: [usize; 2],
    ) {
        self.write::<InputAdjoint, 6, true>(tiles, lines, border, sums, line_shape);
    }

    fn write<T: Transform<6, O>, const O: usize, const ADD: bool>(
        self,
        tiles: &[f32],
        lines: [Option<usize>; O],
        border: Border,
        out: &mut [f32],
        [width, channels]: [usize; 2],
    ) {
        dispatch!(self.isa, |simd| {
            for (column, tile) in tiles.chunks_exact(self.layout.tile_step).enumerate() {
                let columns = sources(border, column, width).map(|column| Some(column? * channels));
                self.layout.transform_back::<_, T, O, ADD>(simd, (tile, channels), [lines, columns], out);
            }
        });
    }
}

/// The stored pixels under a window of `N` that is centred on a tile, along one axis.
#[inline(always)]
fn sources<const N: usize>(border: Border, tile: usize, size: usize) -> [Option<usize>; N] {
    std::array::from_fn(|index| border.source((tile * TILE + index) as isize - (N - TILE) as isize / 2, size))
}
