//! The gradient of the weights, from transformed tiles of the input and of the output's gradient.
//!
//! At each point it is `inputsᵀ × gradients`, a sum over tiles. A task does one *block*: a panel of the input channels
//! by a panel of the output channels.

use super::convolution::Winograd;
use super::operands::{PointMatrices, TilePanels};
use super::square::SquareMut;
use super::tile::{KERNEL, POINTS};
use super::transforms::KernelAdjoint;
use crate::blank::write_vec;
use crate::buffers::Buffer;
use crate::matrix::MatrixMut;
use crate::prefetch::Prefetch;
use crate::product::{Left, Target, multiply, word_offsets};
use crate::shape::checked_product;
use crate::simd::{Isa, dispatch};
use crate::tasks;
use std::mem::MaybeUninit;

const TAPS: usize = KERNEL * KERNEL;

/// The tiles of one chunk.
pub struct TransformedChunk {
    pub inputs: TilePanels,
    pub gradients: TilePanels,
}

/// The same input and output channels of each tap.
struct WeightBlock<'a> {
    input_panel: usize,
    output_panel: usize,
    /// Each has a row for each input channel, and a column for each output channel.
    taps: Vec<MatrixMut<'a, MaybeUninit<f32>>>,
}

/// The sum over these chunks, as `[3, 3, input, output]`.
#[allow(unsafe_code)]
pub fn weight_gradient(winograd: &Winograd, chunks: &[TransformedChunk]) -> Vec<f32> {
    let len = checked_product([TAPS, winograd.inputs, winograd.outputs]);
    write_vec(len, |mut blank| {
        tasks::map(cut_into_blocks(winograd, blank.rest()), |block| {
            let sums = block.sum_over_tiles(winograd.isa, chunks);
            block.write(winograd.transform_isa(), &sums);
        });
        // SAFETY: every place is in a tap of some block, and `WeightBlock::write` writes every row of every tap.
        unsafe { blank.advance(len) };
        blank.finish();
    })
}

/// Blocks that together hold every place of `weights`.
fn cut_into_blocks<'a>(winograd: &Winograd, weights: &'a mut [MaybeUninit<f32>]) -> Vec<WeightBlock<'a>> {
    let Winograd { isa, inputs, outputs, .. } = *winograd;
    let side = isa.panel_columns();
    let output_panels = outputs.div_ceil(side);

    let mut blocks = Vec::new();
    for input_panel in 0..inputs.div_ceil(side) {
        for output_panel in 0..output_panels {
            blocks.push(WeightBlock { input_panel, output_panel, taps: Vec::with_capacity(TAPS) });
        }
    }
    for tap in weights.chunks_mut(inputs * outputs) {
        for (input_panel, rows) in tap.chunks_mut(side * outputs).enumerate() {
            for (output_panel, part) in MatrixMut::new(rows, outputs).split_columns(side).enumerate() {
                blocks[input_panel * output_panels + output_panel].taps.push(part);
            }
        }
    }
    blocks
}

impl WeightBlock<'_> {
    fn rows(&self) -> usize {
        self.taps[0].rows()
    }

    fn columns(&self) -> usize {
        self.taps[0].columns()
    }

    /// The block's matrix at each point.
    fn sum_over_tiles(&self, isa: Isa, chunks: &[TransformedChunk]) -> PointMatrices {
        let mut sums = PointMatrices::new(POINTS, self.rows() * self.columns());

        // The inputs are read transposed: each channel is a row of the left operand, and each tile a word.
        let channel_offsets = word_offsets(self.rows(), 1);
        let deepest = chunks.iter().map(|chunk| chunk.inputs.panels[self.input_panel].depth).max().unwrap_or(0);
        let tile_offsets = word_offsets(deepest, chunks[0].inputs.panels[self.input_panel].step);

        for (point, matrix) in sums.values.chunks_mut(sums.step).enumerate() {
            for (term, chunk) in chunks.iter().enumerate() {
                let inputs = chunk.inputs.panels[self.input_panel].as_right(point).words;
                let gradients = &chunk.gradients.panels[self.output_panel];

                let left = Left::new(inputs, &channel_offsets, &tile_offsets[..gradients.depth]);
                let right = gradients.as_right(point);
                let target = Target::term(MatrixMut::new(matrix, self.columns()), term);
                let mut next_point = Prefetch::default().with_following(right.words).with_following(inputs);
                multiply(isa, gradients.format, left, right, target, &mut next_point);
            }
        }
        sums
    }

    /// Transforms the points back into every row of every tap.
    fn write(mut self, isa: Isa, sums: &PointMatrices) {
        let row_count = self.rows();
        let channels = self.columns();
        assert!(self.taps.iter().all(|tap| tap.rows() == row_count && tap.columns() == channels));

        // The kernels of one input channel, as `[kernel row, kernel column, output]`.
        let mut kernels = Buffer::private(TAPS * channels);
        let rows = [0, 1, 2].map(|row| Some(row * KERNEL * channels));
        let columns = [0, 1, 2].map(|column| Some(column * channels));
        dispatch!(isa, |simd| for input in 0..row_count {
            let square = SquareMut { values: &mut kernels[..], rows, columns, channels };
            square.transform_back::<_, KernelAdjoint, false>(simd, sums, input);
            for (index, tap) in self.taps.iter_mut().enumerate() {
                tap.row(input).write_copy_of_slice(&kernels[index * channels..][..channels]);
            }
        });
    }
}
