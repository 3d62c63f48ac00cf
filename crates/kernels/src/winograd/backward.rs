//! Both gradients of a Winograd convolution.

use super::operands::{Columns, Points, Rows};
use super::square::transform_back;
use super::tiles::{Chunk, Squares};
use super::transforms::{Input, InputAdjoint, KernelAdjoint, OutputAdjoint};
use super::{POINTS, Winograd};
use crate::ahead::Ahead;
use crate::blank::{Blank, write_vector};
use crate::border::Border;
use crate::buffers::Buffer;
use crate::maps::{Maps, Output, add, value_count};
use crate::matrix::MatrixMut;
use crate::panel::Format;
use crate::product::{Left, Target, every, multiply};
use crate::simd::dispatch;
use crate::tasks::{self, even_parts};
use std::mem::MaybeUninit;

/// What a chunk adds to the line above its own, and to the one below.
type Spills = [Vec<f32>; 2];
/// The same inputs and outputs of each of the nine taps.
type Block<'a> = Vec<MatrixMut<'a, MaybeUninit<f32>>>;

impl Winograd {
    /// Writes the input's gradient, if given the transposed weights and its place, and returns the weights' if wanted.
    pub fn backward(
        &self,
        of_input: Option<(&Columns, Output)>,
        wants_weights: bool,
        x: Maps,
        gradient: Maps,
    ) -> Option<Vec<f32>> {
        let (transposed, mut of_input) = of_input.unzip();
        let finish = of_input.as_ref().map(|out| out.finish);
        let mut chunks = Vec::new();
        for chunk in self.grid(x).chunks(x.shape[0], self.chunk_tiles()) {
            let blank = of_input.as_mut().map(|out| out.values.split_off(chunk.lines.len() * x.line_len()));
            chunks.push((chunk, blank));
        }
        // A part's tiles are kept until its share of the weights' gradient is done. Wide layers need more to pay for it.
        let per_part = even_parts(chunks.len(), self.inputs.min(self.outputs).div_ceil(self.chunk_tiles()));
        let parts = tasks::map(chunks.chunks_mut(per_part), |chunks| {
            let done = tasks::map(chunks, |(chunk, blank)| {
                self.backward_chunk(transposed.zip(blank.as_mut()), wants_weights, [x, gradient], chunk)
            });
            let (spills, operands): (Vec<_>, Vec<_>) = done.into_iter().unzip();
            let operands: Option<Vec<_>> = operands.into_iter().collect();
            (spills, operands.map(|operands| self.weight_gradient(&operands)))
        });
        let (spills, of_weights): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        if let Some(finish) = finish {
            let spills: Vec<Spills> = spills.into_iter().flatten().flatten().collect();
            tasks::map(chunks.into_iter().enumerate(), |(index, (chunk, blank))| {
                let values = blank.expect("the input's gradient has a place").finish();
                let (above, below) = (index.checked_sub(1).map(|index| &spills[index]), spills.get(index + 1));
                let last_line = values.len() - x.line_len();
                above.iter().for_each(|[_, spill]| add(values, spill));
                below.iter().for_each(|[spill, _]| add(&mut values[last_line..], spill));
                finish(chunk.lines.start * x.line_len(), values);
            });
        }
        of_weights.into_iter().collect::<Option<_>>().map(tasks::sum_parts)
    }

    /// Whether both gradients together would be a single task.
    pub fn is_one_task(&self, x: Maps) -> bool {
        self.grid(x).chunks(x.shape[0], self.chunk_tiles()).len() == 1
    }

    /// Also returns the transformed input and gradient, if the weights' gradient is wanted.
    fn backward_chunk(
        &self,
        of_input: Option<(&Columns, &mut Blank)>,
        wants_weights: bool,
        [x, gradient]: [Maps; 2],
        chunk: &Chunk,
    ) -> (Option<Spills>, Option<[Columns; 2]>) {
        let (Winograd { isa, format, inputs, outputs, .. }, grid, tiles) = (*self, self.grid(x), chunk.tiles);
        // Unlike integers, bf16 needs no scale, so it is written in one pass. Its error spreads to no other layer.
        let over_tiles = if format == Format::I16 { Format::Bf16 } else { format };
        // Any thread may take a block of a wide layer's gradient.
        let memory = if self.is_wide() { Buffer::shared } else { Buffer::private };
        let columns = |channels| Columns::new(isa, over_tiles, [tiles, channels], memory);
        let mut rows = of_input.is_some().then(|| Rows::new(format, tiles, [outputs, inputs]));
        let mut of_outputs = wants_weights.then(|| columns(outputs));
        let (windows, squares) = (grid.squares(self.border, inputs), grid.squares(Border::ZERO, outputs));
        squares.read::<OutputAdjoint>((&squares.strips(gradient, chunk), 0..tiles), rows.as_mut(), of_outputs.as_mut());
        let spills = rows.zip(of_input).map(|(rows, (transposed, blank))| {
            let products = rows.times(isa, transposed, inputs, &mut None);
            push_input_gradient(&windows, &products, chunk, x.line_len(), blank)
        });
        // Transforming the input again is quicker than keeping it from the forward pass.
        let operands = of_outputs.map(|of_outputs| {
            let mut of_inputs = columns(inputs);
            windows.read::<Input>((&windows.strips(x, chunk), 0..tiles), None, Some(&mut of_inputs));
            [of_inputs, of_outputs]
        });
        (spills, operands)
    }

    /// From chunks' transformed inputs and output gradients to `[3, 3, input, output]`, a block of channels at a time.
    #[allow(unsafe_code)]
    fn weight_gradient(&self, chunks: &[[Columns; 2]]) -> Vec<f32> {
        let Winograd { isa, inputs, outputs, .. } = *self;
        let width = isa.panel_columns();
        let across = outputs.div_ceil(width);
        let len = value_count([9, inputs, outputs]);
        let (taps, ()) = write_vector(len, |mut blank| {
            let mut blocks: Vec<Block> = Vec::new();
            blocks.resize_with(inputs.div_ceil(width) * across, Vec::new);
            for tap in blank.rest().chunks_mut(inputs * outputs) {
                for (down, rows) in tap.chunks_mut(width * outputs).enumerate() {
                    for (index, part) in MatrixMut::new(rows, outputs).split_columns(width).enumerate() {
                        blocks[down * across + index].push(part);
                    }
                }
            }
            tasks::map(blocks.into_iter().enumerate(), |(index, block)| {
                let sums = self.sum_over_tiles(chunks, [index / across, index % across], block[0].shape());
                self.write_block(&sums, block);
            });
            // SAFETY: every place is in a part of some block, and `write_block` writes every row of every part.
            unsafe { blank.advance(len) };
            blank.finish();
        });
        taps
    }

    /// The points of the block that joins panel `left` of the inputs to panel `right` of the outputs.
    fn sum_over_tiles(
        &self,
        chunks: &[[Columns; 2]],
        [left, right]: [usize; 2],
        [rows, columns]: [usize; 2],
    ) -> Points {
        let mut sums = Points::new(POINTS, rows * columns);
        let channels = every(rows, 1);
        let depth = chunks.iter().map(|[inputs, _]| inputs.0[left].depth).max().unwrap_or(0);
        let tiles = every(depth, chunks[0][0].0[left].step);
        for (point, sums) in sums.values.chunks_mut(sums.step).enumerate() {
            for (term, [inputs, outputs]) in chunks.iter().enumerate() {
                let panel = &outputs.0[right];
                let transposed = inputs.0[left].as_right(point);
                let left = Left::new(transposed.words, &channels, &tiles[..panel.depth]);
                let right = panel.as_right(point);
                let target = Target::term(MatrixMut::new(sums, columns), term);
                let ahead = &mut Ahead::default().and_after(right.words).and_after(transposed.words);
                multiply(self.isa, panel.format, left, right, target, ahead);
            }
        }
        sums
    }

    /// Transforms a block's points back into all the rows of its taps.
    fn write_block(&self, sums: &Points, mut block: Block) {
        let [rows, columns] = block[0].shape();
        assert!(block.iter().all(|tap| tap.shape() == [rows, columns]));
        let offsets = [[0, 3, 6], [0, 1, 2]].map(|taps| taps.map(|tap| Some(tap * columns)));
        let mut square = Buffer::private(9 * columns);
        dispatch!(self.transform_isa(), |simd| for row in 0..rows {
            transform_back::<_, KernelAdjoint, 3, false, f32>(simd, (sums, row, columns), offsets, &mut square);
            for (index, tap) in block.iter_mut().enumerate() {
                tap.row(row).write_copy_of_slice(&square[index * columns..][..columns]);
            }
        });
    }
}

fn push_input_gradient(
    windows: &Squares<6>,
    products: &Points,
    chunk: &Chunk,
    line_len: usize,
    out: &mut Blank,
) -> Spills {
    let len = chunk.lines.len() * line_len;
    // Tiles reach one line further each way.
    let mut sums = Buffer::private(len + 2 * line_len).zeroed();
    windows.write::<InputAdjoint, true, f32>((chunk.rows.start, 0..chunk.tiles), products, &mut sums);
    let (above, rest) = sums.split_at(line_len);
    let (own, below) = rest.split_at(len);
    out.push(own);
    [above, below].map(Vec::from)
}
