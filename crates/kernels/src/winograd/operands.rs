//! Transformed tiles, arranged for the 36 matrix products.

use super::tile::{POINTS, TransformedTile};
use crate::bands::ranges;
use crate::buffers::{Allocate, Buffer};
use crate::matrix::{MatrixMut, span, strided};
use crate::prefetch::{Prefetch, staggered_step};
use crate::product::{
    I16_ROW_LENGTH, Left, MAX_BLOCK_ROWS, NumberFormat, Panel, PanelSize, SQUARES_MARGIN, Target, UNITS_STEP, multiply,
    to_i16_lanes, word_offsets,
};
use crate::simd::{Isa, Vector, Vectors};

/// Just below the largest i16, to leave room for rounding.
const I16_LIMIT: f32 = 32_700.0;

/// What one step of an i16 is worth in a tile, at a point whose coefficients have length 1. Each lane of `squares` has
/// the sum of the squared pixels in some of the tile's channels.
///
/// By the Cauchy-Schwarz inequality, such a point is at most the root of its channel's sum. So with this unit no value
/// passes [`I16_LIMIT`], and no row [`I16_ROW_LENGTH`]. It is known before the points are, so they can be rounded
/// straight away.
#[inline(always)]
pub fn integer_unit<S: Vectors>(squares: Vector<S>) -> f32 {
    let for_channel = squares.largest() * I16_LIMIT.powi(-2);
    let for_row = squares.sum() * I16_ROW_LENGTH.powi(-2);
    let larger = if for_channel > for_row { for_channel } else { for_row };
    (larger + SQUARES_MARGIN).sqrt()
}

/// A matrix for each point, such as `[point, tile, channel]`.
pub struct PointMatrices {
    pub values: Buffer,
    /// From one point's matrix to the next.
    pub step: usize,
}

impl PointMatrices {
    /// With room for `count` matrices of `len` values.
    pub fn new(count: usize, len: usize) -> PointMatrices {
        let step = staggered_step(len);
        PointMatrices { values: Buffer::private(count * step), step }
    }
}

/// The left operands of sums over channels: at each point, a matrix with a row for each tile.
///
/// The matrix of point `p` is stored in place `p + 1`. Its product goes to place `p`, which the point before it has
/// finished with and which is still in the cache.
pub struct TileRows {
    format: NumberFormat,
    tiles: usize,
    row_words: usize,
    /// The channels of the product.
    outputs: usize,
    matrices: PointMatrices,
    /// For [`NumberFormat::I16`], `[tile, point]`.
    units: Vec<f32>,
}

impl TileRows {
    /// For tiles of `inputs` channels, which will be multiplied to give `outputs`.
    pub fn new(format: NumberFormat, tiles: usize, inputs: usize, outputs: usize) -> TileRows {
        let unit_count = if format == NumberFormat::I16 { (tiles + MAX_BLOCK_ROWS) * UNITS_STEP } else { 0 };
        let units = vec![0.0; unit_count];
        let row_words = format.words(inputs);
        let matrices = PointMatrices::new(POINTS + 1, tiles * row_words.max(outputs));
        TileRows { format, tiles, row_words, outputs, matrices, units }
    }

    pub fn has_integers(&self) -> bool {
        self.format == NumberFormat::I16
    }

    /// Sets tile `index`, in f32.
    #[inline(always)]
    pub fn put<S: Vectors>(&mut self, simd: S, index: usize, tile: &TransformedTile<S>) {
        let step = self.matrices.step;
        let from_first_row = &mut self.matrices.values[step + index * self.row_words..];
        for (vector, points) in tile.iter().enumerate() {
            let places = strided::<_, POINTS>(&mut from_first_row[vector * S::F32_LANES..], step, S::F32_LANES);
            for (&point, place) in points.iter().zip(places) {
                Vector::new(simd, point).store(place);
            }
        }
    }

    /// Returns a function that sets `(vector of channels, point, value)` of tile `index`, in integers. A point's unit
    /// is the tile's [`integer_unit`] times the length of that point's coefficients in the transform.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn integer_writer<S: Vectors>(
        &mut self,
        simd: S,
        index: usize,
        tile_unit: f32,
        lengths: &[f32; POINTS],
    ) -> impl FnMut(usize, usize, Vector<S>) {
        for (unit, length) in self.units[index * UNITS_STEP..][..POINTS].iter_mut().zip(lengths) {
            *unit = tile_unit * length;
        }
        let tile_factor = Vector::splat(simd, 1.0 / tile_unit);

        // From here on, offsets count 16-bit numbers.
        let step = 2 * self.matrices.step;
        let row_len = 2 * self.row_words;
        let numbers = bytemuck::cast_slice_mut::<f32, u16>(&mut self.matrices.values);
        let from_first_row = &mut numbers[step + index * row_len..];
        assert!(span(POINTS, step, row_len) <= from_first_row.len());

        #[inline(always)]
        move |vector, point, value| {
            let integers = to_i16_lanes(value, tile_factor.scale(1.0 / lengths[point]));
            // The compiler makes this check once for all the points.
            assert!(point < POINTS && vector < row_len / S::F32_LANES);
            let start = point * step + vector * S::F32_LANES;
            // SAFETY: the vector lies within `row_len`, and the slice was found to hold that much at every point.
            let place = unsafe { from_first_row.get_unchecked_mut(start..start + S::F32_LANES) };
            simd.store_low_halves(integers, place);
        }
    }

    /// Multiplies each point's matrix by that point's weights. Given nothing else to prefetch, it fetches the next
    /// point's weights meanwhile.
    pub fn multiply(mut self, isa: Isa, weights: &TilePanels, mut prefetch: Option<&mut Prefetch>) -> PointMatrices {
        let tile_offsets = word_offsets(self.tiles, self.row_words);
        let channel_offsets = word_offsets(self.row_words, 1);
        let step = self.matrices.step;
        for point in 0..POINTS {
            let (product, operand) = self.matrices.values[point * step..].split_at_mut(step);
            let units = self.units.get(point..).unwrap_or_default();
            let left = Left { units, ..Left::new(operand, &tile_offsets, &channel_offsets) };

            let parts = MatrixMut::new(product, self.outputs).split_columns(isa.panel_columns());
            for (panel, part) in weights.panels.iter().zip(parts) {
                let right = panel.as_right(point);
                let mut next_weights = Prefetch::default().with_following(right.words);
                let prefetch = prefetch.as_deref_mut().unwrap_or(&mut next_weights);
                multiply(isa, self.format, left, right, Target::replacing(part), prefetch);
            }
        }
        self.matrices
    }
}

/// Panels side by side, each with a matrix for every point. A row of those is a tile, for sums over tiles, or else the
/// transformed kernels of one input channel.
pub struct TilePanels {
    pub panels: Vec<Panel>,
}

impl TilePanels {
    pub fn new(isa: Isa, format: NumberFormat, tiles: usize, channels: usize, allocate: Allocate) -> TilePanels {
        let panel_columns = ranges(channels, isa.panel_columns());
        let panels = panel_columns.map(|columns| new_tile_panel(isa, format, tiles, columns.len(), allocate)).collect();
        TilePanels { panels }
    }

    /// Sets tile `index`. Tiles must come in order.
    #[inline(always)]
    pub fn put<S: Vectors>(&mut self, simd: S, index: usize, tile: &TransformedTile<S>) {
        let mut rest = tile;
        for panel in &mut self.panels {
            let (own, others) = rest.split_at(rest.len().min(panel.step / S::F32_LANES));
            put_tile(simd, panel, index, own);
            rest = others;
        }
    }
}

/// One of [`TilePanels`].
pub fn new_tile_panel(isa: Isa, format: NumberFormat, rows: usize, columns: usize, allocate: Allocate) -> Panel {
    Panel::new(isa, format, PanelSize { matrices: POINTS, rows, columns }, allocate)
}

/// Sets one row of every point's matrix, from the panel's channels of a tile.
#[inline(always)]
pub fn put_tile<S: Vectors>(simd: S, panel: &mut Panel, row: usize, tile: &TransformedTile<S>) {
    for (vector, points) in tile.iter().enumerate() {
        panel.put(simd, row, vector * S::F32_LANES, points);
    }
}
