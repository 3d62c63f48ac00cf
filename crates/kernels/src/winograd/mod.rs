//! 3×3 convolution by Winograd's F(4×4, 3×3) (Lavin and Gray 2016): 36 multiplications for 16 outputs, not 144.
//!
//! `y = Aᵀ[(G w Gᵀ) ⊙ (Bᵀ x B)]A`, and the sum over channels makes each of the 36 points a matrix product. Both
//! gradients are the exact adjoints of that, so they share one transform of the output's gradient, and padding is only
//! a matter of which pixels a tile reads.
//!
//! Transformed tiles are 2.25 times the size of their pixels, so a task takes a few through every stage in cache.

mod backward;
mod operands;
mod square;
mod strip;
mod tiles;
mod transforms;

pub use operands::Columns;

use crate::ahead::Ahead;
use crate::border::Border;
use crate::buffers::Buffer;
use crate::maps::{Maps, Output};
use crate::panel::Format;
use crate::simd::{Isa, dispatch};
use crate::tasks::{self, following, ranges};
use operands::Rows;
use square::{Square, as_tile};
use tiles::Grid;

const TILE: usize = 4;
const POINTS: usize = 36;
/// A core's second-level cache holds about this many values, besides the tiles.
const CACHED_VALUES: usize = 128 << 10;

/// A 3×3 convolution with stride 1 and a padding of 1. Both counts of channels are multiples of four.
#[derive(Clone, Copy)]
pub struct Winograd {
    pub isa: Isa,
    /// Of the sums over channels.
    pub format: Format,
    pub border: Border,
    pub inputs: usize,
    pub outputs: usize,
}

impl Winograd {
    /// `weights` are `[3, 3, from, to]`.
    pub fn transform_weights(&self, weights: &[f32], [from, to]: [usize; 2]) -> Columns {
        Columns(tasks::map(ranges(to, self.isa.panel_columns()), |columns| {
            let memory = if self.format == Format::I16 { Buffer::private } else { Buffer::shared };
            let mut room = Buffer::private(POINTS * columns.len());
            let mut panels = Columns::new(self.isa, Format::F32, [from, columns.len()], memory);
            dispatch!(self.transform_isa(), |simd| for input in 0..from {
                let lines = [0, 1, 2].map(|row| &weights[(3 * row * from + input) * to + columns.start..]);
                let tile = as_tile(simd, &mut room);
                Square::new(lines, [0, from * to], columns.len()).transform::<_, transforms::Kernel>(simd, tile);
                panels.put(simd, input, tile);
            });
            let panel = panels.0.remove(0);
            if self.format == Format::I16 { panel.to_integers(self.isa) } else { panel }
        }))
    }

    pub fn forward(&self, weights: &Columns, x: Maps, mut y: Output) {
        let grid = self.grid(x);
        let [pictures, height, width, outputs] = y.shape;
        let line_len = width * outputs;
        let weights_len = POINTS * self.format.words(self.inputs) * outputs;
        let waits_for_pixels = pictures * height * line_len > CACHED_VALUES && weights_len < CACHED_VALUES;
        let (windows, squares) = (grid.squares(self.border, self.inputs), grid.squares(Border::ZERO, outputs));
        let mut chunks = Vec::new();
        for chunk in grid.chunks(pictures, self.chunk_tiles()) {
            let blank = y.values.split_off(chunk.lines.len() * line_len);
            chunks.push((chunk, blank));
        }
        tasks::map(chunks, |(chunk, mut blank)| {
            let (strips, next) = (windows.strips(x, &chunk), following(&chunk.lines));
            let at = chunk.lines.start * line_len;
            let end = chunk.lines.end * line_len;
            let ahead = Ahead::default().and(y.finish_reads, at..y.finish_reads.len().min(end));
            let ahead = x.expect(next.start + 1..next.end + 1, ahead).and_after(blank.rest());
            let mut ahead = waits_for_pixels.then_some(ahead);
            squares.push_rows(chunk.rows, self.chunk_tiles(), &mut blank, |tiles| {
                let mut rows = Rows::new(self.format, tiles.len(), [self.inputs, outputs]);
                windows.read::<transforms::Input>((&strips, tiles), Some(&mut rows), None);
                rows.times(self.isa, weights, outputs, &mut ahead)
            });
            (y.finish)(at, blank.finish());
        });
    }

    /// Whether the weights are several panels.
    fn is_wide(&self) -> bool {
        self.inputs.max(self.outputs) > self.isa.panel_columns()
    }

    /// The tiles that go through the stages together: enough to pay for reading the weights, or for starting 36 short
    /// products.
    fn chunk_tiles(&self) -> usize {
        if self.inputs.max(self.outputs) > 64 { 32 } else { 64 }
    }

    fn transform_isa(&self) -> Isa {
        self.isa.dividing(self.inputs).dividing(self.outputs)
    }

    fn grid(&self, x: Maps) -> Grid {
        Grid { isa: self.transform_isa(), height: x.shape[1], width: x.shape[2] }
    }
}
