//! 3×3 convolution by Winograd's F(4×4, 3×3) (Lavin and Gray 2016): 36 multiplications for 16 outputs, not 144.
//!
//! `y = Aᵀ[(G w Gᵀ) ⊙ (Bᵀ x B)]A`, and the sum over channels makes each of the 36 points a matrix product. Both
//! gradients are the exact adjoints of that, so they share one transform of the output's gradient, and padding and
//! upsampling are only a matter of which pixels a tile reads.
//!
//! Transformed tiles are 2.25 times the size of their pixels, so a task takes a few through every stage in cache.

mod backward;
mod tiles;
mod transforms;

use crate::maps::{Border, Finish, Maps};
use crate::panel::{Format, Panel, Rows};
use crate::product::{Store, multiply};
use crate::simd::{Isa, dispatch};
use crate::tasks::{self, even_parts};
use std::ops::Range;
use tiles::{Grid, Layout};
use transforms::Kernel;

const TILE: usize = 4;
const POINTS: usize = 36;
/// The tiles that a task does together: enough to pay for reading the weights.
const CHUNK_TILES: usize = 32;

/// A 3×3 convolution with stride 1 and a padding of 1. Both counts of channels are multiples of four.
#[derive(Clone, Copy)]
pub struct Winograd {
    pub isa: Isa,
    pub format: Format,
    pub border: Border,
    pub inputs: usize,
    pub outputs: usize,
}

/// Panels side by side, each with a matrix for every point.
pub type Transformed = Vec<Panel>;

impl Winograd {
    /// `weights` are `[3, 3, from, to]`.
    pub fn transform_weights(&self, weights: &[f32], [from, to]: [usize; 2]) -> Transformed {
        tasks::map((0..to).step_by(self.isa.panel_columns()), |first| {
            let columns = self.isa.panel_columns().min(to - first);
            let (layout, taps) = (Layout::new(columns), [0, 1, 2].map(|column| Some(column * from * to)));
            let mut tiles = layout.allocate(from);
            dispatch!(
                self.transform_isa(),
                |simd| for (input, tile) in tiles.chunks_mut(layout.tile_step).enumerate() {
                    let lines = [0, 1, 2].map(|row| &weights[(3 * row * from + input) * to + first..]);
                    layout.transform::<_, Kernel, 3>(simd, (lines, taps, 2 * to), (tile, columns));
                }
            );
            self.pack(layout, &tiles, 0..columns)
        })
    }

    pub fn forward(&self, weights: &Transformed, x: Maps, (y, shape): (&mut [f32], [usize; 4]), finish: Finish) {
        let [pictures, height, width, outputs] = shape;
        let (grid, line) = (self.grid(shape), width * outputs);

        let mut strips = tasks::bands(y, shape, TILE);
        let chunks = grid
            .chunks(pictures, CHUNK_TILES)
            .map(|rows| (rows.clone(), strips.by_ref().take(rows.len()).collect::<Vec<_>>()));
        tasks::map(chunks, |(rows, strips)| {
            let mut tiles = grid.read_input(x, self.border, rows);
            self.multiply_points(weights, &mut tiles, [self.inputs, outputs]);
            for ((picture, top, y), tiles) in strips.into_iter().zip(grid.by_row(&tiles)) {
                grid.write_output(tiles, y, [width, outputs]);
                finish((picture * height + top) * line, y);
            }
        });
    }

    fn transform_isa(&self) -> Isa {
        self.isa.dividing(self.inputs).dividing(self.outputs)
    }

    fn grid(&self, [_, height, width, _]: [usize; 4]) -> Grid {
        let (rows, columns) = (height.div_ceil(TILE), width.div_ceil(TILE));
        Grid { isa: self.transform_isa(), layout: Layout::new(self.inputs.max(self.outputs)), rows, columns }
    }

    fn pack(&self, layout: Layout, tiles: &[f32], channels: Range<usize>) -> Panel {
        let matrix = |point| layout.point(tiles, point, channels.end).columns(channels.clone());
        Panel::pack(self.isa, self.format, &std::array::from_fn::<_, POINTS, _>(matrix))
    }

    /// Replaces each point's channels with their product by the weights.
    fn multiply_points(&self, weights: &[Panel], tiles: &mut [f32], [from, to]: [usize; 2]) {
        let layout = Layout::new(from.max(to));
        let mut rows = Rows::new(self.format, [tiles.len() / layout.tile_step, from]);
        for point in 0..POINTS {
            rows.pack(self.isa, layout.point(tiles, point, from));
            let outs = layout.point_mut(tiles, point, to).split_columns(self.isa.panel_columns());
            for (panel, out) in weights.iter().zip(outs) {
                multiply(self.isa, self.format, rows.as_left(), panel.as_right(point), out, Store::Replace);
            }
        }
    }
}

impl Grid {
    /// Ranges of rows that hold about this many tiles.
    fn chunks(self, pictures: usize, tiles: usize) -> impl Iterator<Item = Range<usize>> {
        let total = pictures * self.rows;
        let rows = even_parts(total, tiles.div_ceil(self.columns));
        (0..total).step_by(rows).map(move |first| first..total.min(first + rows))
    }
}
