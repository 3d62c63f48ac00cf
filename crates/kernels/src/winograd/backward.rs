//! Both gradients of a Winograd convolution.

use super::operands::{Columns, Points, Rows};
use super::square::transform_back;
use super::tiles::{Chunk, Squares};
use super::transforms::{Input, InputAdjoint, KernelAdjoint, OutputAdjoint};
use super::{POINTS, Winograd};
use crate::ahead::Ahead;
use crate::border::Border;
use crate::buffers::{Buffer, unfilled};
use crate::maps::{Maps, Output, add};
use crate::matrix::MatrixMut;
use crate::panel::Format;
use crate::product::{Left, Target, every, multiply};
use crate::simd::dispatch;
use crate::tasks::{self, even_parts};

/// What a chunk adds to the line above its own, and to the one below.
type Spills = [Vec<f32>; 2];

impl Winograd {
    /// Writes the input's gradient, if given the transposed weights and its place, and returns the weights' if wanted.
    pub fn backward(
        &self,
        of_input: Option<(&Columns, Output)>,
        wants_weights: bool,
        x: Maps,
        gradient: Maps,
    ) -> Option<Vec<f32>> {
        let (transposed, of_input) = of_input.unzip();
        let (values, finish) = of_input.map(|out| (out.values, out.finish)).unzip();
        let mut chunks = self.grid(x).chunks(x.shape[0], self.chunk_tiles(), values.unwrap_or_default());
        // A part's tiles are kept until its share of the weights' gradient is done. Wide layers need more to pay for it.
        let per_part = even_parts(chunks.len(), self.inputs.min(self.outputs).div_ceil(self.chunk_tiles()));
        let parts = tasks::map(chunks.chunks_mut(per_part), |chunks| {
            let done = tasks::map(chunks, |chunk| self.backward_chunk(transposed, wants_weights, [x, gradient], chunk));
            let (spills, operands): (Vec<_>, Vec<_>) = done.into_iter().unzip();
            let operands: Option<Vec<_>> = operands.into_iter().collect();
            (spills, operands.map(|operands| self.weight_gradient(&operands)))
        });
        let (spills, of_weights): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        if let Some(finish) = finish {
            let spills: Vec<Spills> = spills.into_iter().flatten().flatten().collect();
            tasks::map(chunks.into_iter().enumerate(), |(index, Chunk { lines, values, .. })| {
                let (above, below) = (index.checked_sub(1).map(|index| &spills[index]), spills.get(index + 1));
                let last_line = values.len() - x.line_len();
                above.iter().for_each(|[_, spill]| add(values, spill));
                below.iter().for_each(|[spill, _]| add(&mut values[last_line..], spill));
                finish(lines.start * x.line_len(), values);
            });
        }
        of_weights.into_iter().collect::<Option<_>>().map(tasks::sum_parts)
    }

    /// Whether both gradients together would be a single task.
    pub fn is_one_task(&self, x: Maps) -> bool {
        self.grid(x).chunks(x.shape[0], self.chunk_tiles(), &mut []).len() == 1
    }

    /// Also returns the transformed input and gradient, if the weights' gradient is wanted.
    fn backward_chunk(
        &self,
        transposed: Option<&Columns>,
        wants_weights: bool,
        [x, gradient]: [Maps; 2],
        chunk: &mut Chunk,
    ) -> (Option<Spills>, Option<[Columns; 2]>) {
        let (Winograd { isa, format, inputs, outputs, .. }, grid, tiles) = (*self, self.grid(x), chunk.tiles);
        // Unlike integers, bf16 needs no scale, so it is written in one pass. Its error spreads to no other layer.
        let over_tiles = if format == Format::I16 { Format::Bf16 } else { format };
        // Any thread may take a block of a wide layer's gradient.
        let memory = if self.is_wide() { Buffer::shared } else { Buffer::private };
        let columns = |channels| Columns::new(isa, over_tiles, [tiles, channels], memory);
        let mut rows = transposed.map(|_| Rows::new(format, tiles, [outputs, inputs]));
        let mut of_outputs = wants_weights.then(|| columns(outputs));
        let (windows, squares) = (grid.squares(self.border, inputs), grid.squares(Border::ZERO, outputs));
        squares.read::<OutputAdjoint>((&squares.strips(gradient, chunk), 0..tiles), rows.as_mut(), of_outputs.as_mut());
        let products = rows.zip(transposed).map(|(rows, weights)| rows.times(isa, weights, inputs, &mut None));
        let spills = products.map(|products| write_input_gradient(&windows, &products, chunk, x.line_len()));
        // Transforming the input again is quicker than keeping it from the forward pass.
        let operands = of_outputs.map(|of_outputs| {
            let mut of_inputs = columns(inputs);
            windows.read::<Input>((&windows.strips(x, chunk), 0..tiles), None, Some(&mut of_inputs));
            [of_inputs, of_outputs]
        });
        (spills, operands)
    }

    /// From chunks' transformed inputs and output gradients to `[3, 3, input, output]`, a block of channels at a time.
    fn weight_gradient(&self, chunks: &[[Columns; 2]]) -> Vec<f32> {
        let (Winograd { isa, inputs, outputs, .. }, width) = (*self, self.isa.panel_columns());
        let mut taps = unfilled(9 * inputs * outputs);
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
            let (mut sums, channels) = (Points::new(POINTS, rows * columns), every(rows, 1));
            let depth = chunks.iter().map(|[inputs, _]| inputs.0[left].depth).max().unwrap_or(0);
            let tiles = every(depth, chunks[0][0].0[left].step);
            for (point, sums) in sums.values.chunks_mut(sums.step).enumerate() {
                for (term, [inputs, outputs]) in chunks.iter().enumerate() {
                    let (panel, transposed) = (&outputs.0[right], inputs.0[left].as_right(point));
                    let (left, right) =
                        (Left::new(transposed.words, &channels, &tiles[..panel.depth]), panel.as_right(point));
                    let ahead = &mut Ahead::default().and_after(right.words).and_after(transposed.words);
                    multiply(isa, panel.format, left, right, Target::term(MatrixMut::new(sums, columns), term), ahead);
                }
            }
            let offsets = [[0, 3, 6], [0, 1, 2]].map(|taps| taps.map(|tap| Some(tap * columns)));
            let mut square = Buffer::private(9 * columns);
            dispatch!(self.transform_isa(), |simd| for row in 0..rows {
                transform_back::<_, KernelAdjoint, 3, false>(simd, (&sums, row, columns), offsets, &mut square);
                taps.iter_mut()
                    .zip(square.chunks(columns))
                    .for_each(|(tap, values)| tap.row(row).copy_from_slice(values));
            });
        });
        taps
    }
}

fn write_input_gradient(windows: &Squares<6>, products: &Points, chunk: &mut Chunk, line_len: usize) -> Spills {
    // Tiles reach one line further each way.
    let mut sums = Buffer::private(chunk.values.len() + 2 * line_len).zeroed();
    windows.write::<InputAdjoint, true>((chunk.rows.start, 0..chunk.tiles), products, &mut sums);
    let (above, rest) = sums.split_at(line_len);
    let (own, below) = rest.split_at(chunk.values.len());
    chunk.values.copy_from_slice(own);
    [above, below].map(Vec::from)
}
