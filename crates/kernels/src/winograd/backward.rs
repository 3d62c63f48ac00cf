//! The backward pass of a Winograd convolution.
//!
//! With `g` the gradient of a tile of the output, the gradient of its window is `B[(G w Gᵀ) ⊙ (A g Aᵀ)]Bᵀ`, and that of
//! the weights is the sum over tiles of `Gᵀ[(Bᵀ x B) ⊙ (A g Aᵀ)]G`.

use super::convolution::Winograd;
use super::grid::Chunk;
use super::operands::{PointMatrices, TilePanels, TileRows};
use super::tile::WINDOW;
use super::tiling::Tiling;
use super::transforms;
use super::weight_gradient::{TransformedChunk, weight_gradient};
use crate::bands::even_part_len;
use crate::blank::Blank;
use crate::buffers::Buffer;
use crate::maps::Maps;
use crate::output::{InputGradient, OutputLines, OutputMaps};
use crate::product::NumberFormat;
use crate::shape::Shape;
use crate::sums::{add, sum_parts};
use crate::tasks;

/// One chunk of the backward pass.
struct BackwardChunk<'a> {
    chunk: Chunk,
    input_gradient: Option<InputGradient<'a, TilePanels, OutputLines<'a>>>,
    /// Empty until the input's gradient is written.
    overhang: Overhang,
}

/// Windows reach one line beyond their chunk each way. This is what they add to the input's gradient there.
#[derive(Default)]
struct Overhang {
    above: Vec<f32>,
    below: Vec<f32>,
}

impl Winograd {
    /// Writes the input's gradient if asked to, and returns the weights' if it is wanted.
    pub fn backward<'a>(
        &self,
        x: Maps,
        gradient: Maps,
        mut input_gradient: Option<InputGradient<'a, TilePanels, OutputMaps<'a>>>,
        wants_weights: bool,
    ) -> Option<Vec<f32>> {
        let mut chunks = Vec::new();
        for chunk in self.chunks(x.shape) {
            let input_gradient = input_gradient.as_mut().map(|whole| whole.take_lines(chunk.lines.len()));
            chunks.push(BackwardChunk { chunk, input_gradient, overhang: Overhang::default() });
        }

        // Each partial sum of the weights' gradient must be transformed back. To pay for that, it takes about as many
        // tiles as there are channels, and those are kept until it is done.
        let chunks_that_pay = self.inputs.min(self.outputs).div_ceil(self.chunk_tiles());
        let chunks_per_part = even_part_len(chunks.len(), chunks_that_pay);
        let parts = tasks::map(chunks.chunks_mut(chunks_per_part), |chunks| {
            let transformed = tasks::map(chunks, |chunk| self.backward_chunk(x, gradient, chunk, wants_weights));
            let transformed: Option<Vec<_>> = transformed.into_iter().collect();
            transformed.map(|transformed| weight_gradient(self, &transformed))
        });

        if input_gradient.is_some() {
            finish_input_gradient(chunks, x.shape.line_len());
        }
        parts.into_iter().collect::<Option<_>>().map(sum_parts)
    }

    /// Whether both gradients together would be a single task.
    pub fn is_one_task(&self, input: Shape) -> bool {
        self.chunks(input).len() == 1
    }

    /// Writes the chunk's lines of the input's gradient, if asked to. Returns what the weights' needs, if it is wanted.
    fn backward_chunk(
        &self,
        x: Maps,
        gradient: Maps,
        BackwardChunk { chunk, input_gradient, overhang }: &mut BackwardChunk,
        wants_weights: bool,
    ) -> Option<TransformedChunk> {
        let tile_count = chunk.tile_count;
        let windows = self.input_windows(x.shape);
        let tiles = self.output_tiles(x.shape);

        // One transform of the output's gradient serves both.
        let mut gradient_rows =
            input_gradient.is_some().then(|| TileRows::new(self.format, tile_count, self.outputs, self.inputs));
        let mut gradient_panels = wants_weights.then(|| self.panels_for_weights(tile_count, self.outputs));
        tiles.read::<transforms::OutputAdjoint>(
            &tiles.strips(gradient, chunk),
            0..tile_count,
            gradient_rows.as_mut(),
            gradient_panels.as_mut(),
        );

        if let (Some(rows), Some(InputGradient { transposed_weights, out })) = (gradient_rows, input_gradient) {
            let products = rows.multiply(self.isa, transposed_weights, None);
            *overhang = push_input_gradient(&windows, &products, chunk, x.shape.line_len(), &mut out.blank);
        }

        let gradients = gradient_panels?;
        // Transforming the input again is quicker than keeping it from the forward pass.
        let mut inputs = self.panels_for_weights(tile_count, self.inputs);
        windows.read::<transforms::Input>(&windows.strips(x, chunk), 0..tile_count, None, Some(&mut inputs));
        Some(TransformedChunk { inputs, gradients })
    }

    /// Room for one operand of the sum over tiles.
    fn panels_for_weights(&self, tiles: usize, channels: usize) -> TilePanels {
        // Unlike integers, bf16 needs no unit, so it is written in one pass. Its error reaches no other layer.
        let format = if self.format == NumberFormat::I16 { NumberFormat::Bf16 } else { self.format };
        // With more than one panel, the weights' gradient is several tasks, which any thread may take.
        let has_several_panels = self.inputs.max(self.outputs) > self.isa.panel_columns();
        let allocate = if has_several_panels { Buffer::shared } else { Buffer::private };
        TilePanels::new(self.isa, format, tiles, channels, allocate)
    }
}

/// Adds up the gradients of a chunk's windows, which overlap. Pushes the chunk's own lines, and returns the other two.
fn push_input_gradient(
    windows: &Tiling<WINDOW>,
    products: &PointMatrices,
    chunk: &Chunk,
    line_len: usize,
    out: &mut Blank,
) -> Overhang {
    let own_len = chunk.lines.len() * line_len;
    let mut sums = Buffer::private(line_len + own_len + line_len).zeroed();
    windows.write::<transforms::InputAdjoint, true, f32>(
        chunk.tile_rows.start,
        0..chunk.tile_count,
        products,
        &mut sums,
    );

    let (above, rest) = sums.split_at(line_len);
    let (own, below) = rest.split_at(own_len);
    out.push(own);
    Overhang { above: above.to_vec(), below: below.to_vec() }
}

/// Adds its neighbours' overhangs to each chunk, and runs the epilogue.
fn finish_input_gradient(mut chunks: Vec<BackwardChunk>, line_len: usize) {
    let overhangs: Vec<Overhang> = chunks.iter_mut().map(|chunk| std::mem::take(&mut chunk.overhang)).collect();
    tasks::map(chunks.into_iter().enumerate(), |(index, chunk)| {
        let out = chunk.input_gradient.expect("every chunk has its lines of the input's gradient").out;
        out.finish_after(|lines| {
            if index > 0 {
                add(&mut lines[..line_len], &overhangs[index - 1].below);
            }
            if let Some(next) = overhangs.get(index + 1) {
                let last_line_start = lines.len() - line_len;
                add(&mut lines[last_line_start..], &next.above);
            }
        });
    });
}
