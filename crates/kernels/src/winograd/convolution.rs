//! The settings of a Winograd convolution, the transform of its weights, and the forward pass.

use super::grid::{Chunk, TileGrid};
use super::operands::{TilePanels, TileRows, new_tile_panel, put_tile};
use super::square::Square;
use super::tile::{KERNEL, POINTS, TILE, WINDOW, as_tile};
use super::tiling::Tiling;
use super::transforms;
use crate::bands::{following, ranges};
use crate::border::Border;
use crate::buffers::Buffer;
use crate::maps::Maps;
use crate::output::OutputMaps;
use crate::prefetch::Prefetch;
use crate::product::NumberFormat;
use crate::shape::Shape;
use crate::simd::{Isa, dispatch};
use crate::tasks;

/// A core's second-level cache holds about this many values, besides the tiles.
const CACHED_VALUES: usize = 128 << 10;
/// A chunk has enough tiles to pay for reading the weights and for starting 36 products. With more than
/// `MANY_CHANNELS`, fewer tiles do that, and fewer fit in the cache.
const CHUNK_TILES: usize = 64;
const CHUNK_TILES_WITH_MANY_CHANNELS: usize = 32;
const MANY_CHANNELS: usize = 64;

/// A 3×3 convolution with stride 1 and a padding of 1. Both counts of channels are multiples of four.
#[derive(Clone, Copy)]
pub struct Winograd {
    pub isa: Isa,
    /// Of the sums over channels.
    pub format: NumberFormat,
    pub border: Border,
    pub inputs: usize,
    pub outputs: usize,
}

impl Winograd {
    /// `G w Gᵀ`, for `weights` that are `[3, 3, rows, columns]`. Each point gets a matrix of that many rows and
    /// columns.
    pub fn transform_weights(&self, weights: &[f32], rows: usize, columns: usize) -> TilePanels {
        let tap_len = rows * columns;
        let is_rounded = self.format == NumberFormat::I16;
        let panels = tasks::map(ranges(columns, self.isa.panel_columns()), |panel_columns| {
            let width = panel_columns.len();
            // Floats that are about to be rounded are seen by no other thread.
            let allocate = if is_rounded { Buffer::private } else { Buffer::shared };
            let mut scratch = Buffer::private(POINTS * width);
            let mut panel = new_tile_panel(self.isa, NumberFormat::F32, rows, width, allocate);

            dispatch!(self.transform_isa(), |simd| for row in 0..rows {
                let start = row * columns + panel_columns.start;
                let kernel_rows = [0, 1, 2].map(|kernel_row| &weights[kernel_row * KERNEL * tap_len + start..]);
                let tile = as_tile(simd, &mut scratch);
                Square::new(kernel_rows, 0, tap_len, width).transform::<_, transforms::Kernel>(simd, tile);
                put_tile(simd, &mut panel, row, tile);
            });
            if is_rounded { panel.to_integers(self.isa) } else { panel }
        });
        TilePanels { panels }
    }

    pub fn forward(&self, weights: &TilePanels, x: Maps, mut y: OutputMaps) {
        let prefetches_pixels = self.waits_for_pixels(y.shape);
        let epilogue_reads = y.epilogue.reads;
        let windows = self.input_windows(x.shape);
        let tiles = self.output_tiles(x.shape);

        let mut chunks = Vec::new();
        for chunk in self.chunks(x.shape) {
            let out = y.take_lines(chunk.lines.len());
            chunks.push((chunk, out));
        }
        tasks::map(chunks, |(chunk, mut out)| {
            let strips = windows.strips(x, &chunk);
            let mut prefetch =
                prefetches_pixels.then(|| self.reads_after(&chunk, x, epilogue_reads).with_following(out.blank.rest()));

            tiles.push_lines(chunk.tile_rows, self.chunk_tiles(), &mut out.blank, |some_tiles| {
                let mut rows = TileRows::new(self.format, some_tiles.len(), self.inputs, self.outputs);
                windows.read::<transforms::Input>(&strips, some_tiles, Some(&mut rows), None);
                rows.multiply(self.isa, weights, prefetch.as_mut())
            });
            out.finish();
        });
    }

    /// Whether the weights stay in the cache and the maps do not, so that the maps are the ones to prefetch.
    fn waits_for_pixels(&self, output: Shape) -> bool {
        let weight_words = POINTS * self.format.words(self.inputs) * self.outputs;
        output.len() > CACHED_VALUES && weight_words < CACHED_VALUES
    }

    /// What is read after a chunk's products: by its epilogue, and then by the next chunk.
    fn reads_after(&self, chunk: &Chunk, x: Maps, epilogue_reads: &[f32]) -> Prefetch {
        let line_len = x.shape.width * self.outputs;
        let own_offsets = chunk.lines.start * line_len..epilogue_reads.len().min(chunk.lines.end * line_len);
        let prefetch = Prefetch::default().with(epilogue_reads, own_offsets);
        // Windows reach one line below their tiles.
        let next = following(&chunk.lines);
        x.queue(next.start + 1..next.end + 1, prefetch)
    }

    /// The tiles that go through the steps together.
    pub(super) fn chunk_tiles(&self) -> usize {
        if self.inputs.max(self.outputs) > MANY_CHANNELS { CHUNK_TILES_WITH_MANY_CHANNELS } else { CHUNK_TILES }
    }

    pub(super) fn chunks(&self, input: Shape) -> Vec<Chunk> {
        TileGrid::of(input).chunks(self.chunk_tiles())
    }

    /// The transforms need vectors that divide both counts of channels.
    pub(super) fn transform_isa(&self) -> Isa {
        self.isa.dividing(self.inputs).dividing(self.outputs)
    }

    pub(super) fn input_windows(&self, input: Shape) -> Tiling<WINDOW> {
        Tiling::new(self.transform_isa(), TileGrid::of(input), self.border, self.inputs)
    }

    pub(super) fn output_tiles(&self, input: Shape) -> Tiling<TILE> {
        Tiling::new(self.transform_isa(), TileGrid::of(input), Border::ZERO, self.outputs)
    }
}
