//! Both gradients of a Winograd convolution.

use super::tiles::{Grid, Layout};
use super::transforms::KernelAdjoint;
use super::{CHUNK_TILES, POINTS, TILE, Transformed, Winograd};
use crate::maps::Maps;
use crate::matrix::MatrixMut;
use crate::product::{Store, multiply};
use crate::simd::dispatch;
use crate::tasks::{self, even_parts};
use std::ops::Range;

/// Rows of tiles, and the lines of the input's gradient that lie under them.
struct Chunk<'a> {
    rows: Range<usize>,
    lines: Range<usize>,
    of_input: &'a mut [f32],
}

/// What a chunk adds to a line of its neighbour's.
type Spill = (usize, Vec<f32>);

impl Winograd {
    /// Writes the input's gradient, if given the transposed weights and its place, and returns the weights' if wanted.
    pub fn backward(
        &self,
        of_input: Option<(&Transformed, &mut [f32])>,
        wants_weights: bool,
        x: Maps,
        gradient: Maps,
    ) -> Option<Vec<f32>> {
        let (grid, [pictures, height, width, inputs]) = (self.grid(gradient.shape), x.shape);
        let line = width * inputs;
        let (transposed, mut of_input) = of_input.unzip();
        let mut rest = of_input.as_deref_mut().unwrap_or_default();
        let first_line = |row: usize| row / grid.rows * height + row % grid.rows * TILE / self.border.repeat;
        let mut chunks: Vec<_> = grid
            .chunks(pictures, if wants_weights { 2 * CHUNK_TILES } else { CHUNK_TILES })
            .map(|rows| {
                let lines = first_line(rows.start)..first_line(rows.end);
                Chunk { of_input: rest.split_off_mut(..lines.len() * line).unwrap_or_default(), rows, lines }
            })
            .collect();
        // A part's tiles are kept until its share of the weights' gradient is done. Wide layers need more to pay for it.
        let per_part = even_parts(chunks.len(), inputs.min(self.outputs).div_ceil(2 * CHUNK_TILES));
        let parts = tasks::map(chunks.chunks_mut(per_part), |chunks| {
            let done = tasks::map(chunks, |chunk| {
                let mut tiles = grid.read_gradient(gradient, chunk.rows.clone());
                let outputs = wants_weights.then(|| self.pack_all(grid, &tiles, self.outputs));
                let spills = transposed.map_or_else(Vec::new, |weights| {
                    self.multiply_points(weights, &mut tiles, [self.outputs, inputs]);
                    self.write_input_gradient(grid, &tiles, x.shape, chunk)
                });
                drop(tiles);
                // Transforming the input again is quicker than keeping it from the forward pass.
                let read_input = || self.pack_all(grid, &grid.read_input(x, self.border, chunk.rows.clone()), inputs);
                (spills, outputs.map(|outputs| [read_input(), outputs]))
            });
            let (spills, operands): (Vec<_>, Vec<_>) = done.into_iter().unzip();
            let operands: Option<Vec<_>> = operands.into_iter().collect();
            (spills, operands.map(|operands| self.weight_gradient(&operands)))
        });
        let (spills, of_weights): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        if let Some(of_input) = &mut of_input {
            for (at, spill) in spills.into_iter().flatten().flatten() {
                of_input[at * line..].iter_mut().zip(spill).for_each(|(sum, value)| *sum += value);
            }
        }
        of_weights.into_iter().collect::<Option<_>>().map(tasks::sum_parts)
    }

    fn pack_all(&self, grid: Grid, tiles: &[f32], channels: usize) -> Transformed {
        let width = self.isa.panel_columns();
        (0..channels)
            .step_by(width)
            .map(|first| self.pack(grid.layout, tiles, first..channels.min(first + width)))
            .collect()
    }

    fn write_input_gradient(&self, grid: Grid, tiles: &[f32], shape: [usize; 4], chunk: &mut Chunk) -> Vec<Spill> {
        let ([pictures, height, width, inputs], Range { start, end }) = (shape, chunk.lines.clone());
        let line = width * inputs;
        // Tiles reach one line further each way.
        let mut sums = vec![0.0; (chunk.lines.len() + 2) * line];
        for (row, tiles) in chunk.rows.clone().zip(grid.by_row(tiles)) {
            let lines = grid.input_lines(self.border, row, height).map(|at| Some((at? + 1 - start) * line));
            grid.add_to_input(tiles, lines, self.border, &mut sums, [width, inputs]);
        }
        let (above, rest) = sums.split_at(line);
        let (own, below) = rest.split_at(chunk.of_input.len());
        chunk.of_input.copy_from_slice(own);
        let spills = [(start.wrapping_sub(1), above), (end, below)].into_iter();
        spills.filter(|&(at, _)| at < pictures * height).map(|(at, values)| (at, values.into())).collect()
    }

    /// From chunks' transformed inputs and output gradients to `[3, 3, input, output]`, a block of channels at a time.
    fn weight_gradient(&self, chunks: &[[Transformed; 2]]) -> Vec<f32> {
        let (Winograd { isa, format, inputs, outputs, .. }, width) = (*self, self.isa.panel_columns());
        let mut taps = tasks::unfilled(9 * inputs * outputs);
        let mut blocks: Vec<Vec<MatrixMut>> =
            (0..inputs.div_ceil(width) * outputs.div_ceil(width)).map(|_| Vec::new()).collect();
        for tap in taps.chunks_mut(inputs * outputs) {
            let parts =
                tap.chunks_mut(width * outputs).flat_map(|rows| MatrixMut::new(rows, outputs).split_columns(width));
            blocks.iter_mut().zip(parts).for_each(|(block, part)| block.push(part));
        }
        tasks::map(blocks.into_iter().enumerate(), |(index, mut taps)| {
            let (left, right) = (index / outputs.div_ceil(width), index % outputs.div_ceil(width));
            let [rows, columns] = taps[0].shape();
            let layout = Layout::new(columns);
            let mut sums = layout.allocate(rows);
            for point in 0..POINTS {
                for (term, [inputs, outputs]) in chunks.iter().enumerate() {
                    let (left, right) = (inputs[left].as_left(point), outputs[right].as_right(point));
                    multiply(isa, format, left, right, layout.point_mut(&mut sums, point, columns), Store::term(term));
                }
            }
            let offsets = [[0, 3, 6], [0, 1, 2]].map(|taps| taps.map(|tap| Some(tap * columns)));
            let mut square = tasks::unfilled(9 * columns);
            dispatch!(
                self.transform_isa(),
                |simd| for (row, tile) in sums.chunks_exact(layout.tile_step).enumerate() {
                    layout.transform_back::<_, KernelAdjoint, 3, false>(simd, (tile, columns), offsets, &mut square);
                    taps.iter_mut()
                        .zip(square.chunks(columns))
                        .for_each(|(tap, values)| tap.row(row).copy_from_slice(values));
                }
            );
        });
        taps
    }
}
