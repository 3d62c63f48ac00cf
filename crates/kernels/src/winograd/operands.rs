//! Transformed tiles, arranged for the 36 matrix products.

use super::POINTS;
use crate::ahead::Ahead;
use crate::buffers::{Buffer, Memory};
use crate::matrix::{MatrixMut, span, strided};
use crate::panel::{Format, I16_ROW_LENGTH, LEAST_SQUARES, Panel, to_i16s};
use crate::product::{Left, TALLEST, Target, UNITS_STEP, every, multiply};
use crate::simd::{CACHE_LINE_WORDS, Isa, Vector, Vectors};
use crate::tasks::ranges;

/// One transformed tile: the points of each vector of channels.
pub type Tile<S> = [[<S as pulp::Simd>::f32s; POINTS]];

/// What one step of an i16 is worth in a tile whose pixels have these sums of squares, at a point whose coefficients
/// have length 1. By Cauchy and Schwarz, no channel then passes an i16, and no row [`I16_ROW_LENGTH`].
///
/// This is known before the points are, so they can be rounded straight away.
#[inline(always)]
pub fn integer_unit<S: Vectors>(squares: Vector<S>) -> f32 {
    let (of_channel, of_row) = (squares.largest() * 32_700.0_f32.powi(-2), squares.sum() * I16_ROW_LENGTH.powi(-2));
    (if of_channel > of_row { of_channel } else { of_row } + LEAST_SQUARES).sqrt()
}

/// `[point, tile, channel]`.
pub struct Points {
    pub values: Buffer,
    /// Padded, or a tile's points would compete for a few sets of the cache.
    pub step: usize,
}

impl Points {
    /// With room for `count` matrices of `len` values.
    pub fn new(count: usize, len: usize) -> Points {
        let step = len.next_multiple_of(2 * CACHE_LINE_WORDS) + CACHE_LINE_WORDS;
        Points { values: Buffer::private(count * step), step }
    }
}

/// For sums over channels: each tile is a row of the left operand.
///
/// A point's products take the place of the point before it, which is still in the cache.
pub struct Rows {
    format: Format,
    tiles: usize,
    /// In a row.
    words: usize,
    points: Points,
    /// For [`Format::I16`], `[tile, point]`.
    units: Vec<f32>,
}

impl Rows {
    pub fn new(format: Format, tiles: usize, [from, to]: [usize; 2]) -> Rows {
        let units = vec![0.0; if format == Format::I16 { (tiles + TALLEST) * UNITS_STEP } else { 0 }];
        let words = format.words(from);
        Rows { format, tiles, words, points: Points::new(POINTS + 1, tiles * words.max(to)), units }
    }

    pub fn has_integers(&self) -> bool {
        self.format == Format::I16
    }

    /// In f32.
    #[inline(always)]
    pub fn put<S: Vectors>(&mut self, simd: S, index: usize, tile: &Tile<S>) {
        let (lanes, step) = (S::F32_LANES, self.points.step);
        let rows = &mut self.points.values[step + index * self.words..];
        for (vector, points) in tile.iter().enumerate() {
            for (&point, to) in points.iter().zip(strided::<_, POINTS>(&mut rows[vector * lanes..], step, lanes)) {
                Vector(simd, point).store(to);
            }
        }
    }

    /// Returns a function that puts `(vector of channels, point, value)` of a tile in integers, given its
    /// [`integer_unit`] and the transform's [`super::transforms::Bounded::LENGTHS`].
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn integers<S: Vectors>(
        &mut self,
        simd: S,
        index: usize,
        unit: f32,
        lengths: &[f32; POINTS],
    ) -> impl FnMut(usize, usize, Vector<S>) {
        for (own, length) in self.units[index * UNITS_STEP..][..POINTS].iter_mut().zip(lengths) {
            *own = unit * length;
        }
        let factor = Vector::splat(simd, 1.0 / unit);
        let (step, len) = (2 * self.points.step, 2 * self.words);
        let rows = &mut bytemuck::cast_slice_mut::<f32, u16>(&mut self.points.values)[step + index * len..];
        assert!(span(POINTS, step, len) <= rows.len());
        #[inline(always)]
        move |vector, point, value| {
            let (at, integers) = (vector * S::F32_LANES, to_i16s(value, factor.scale(1.0 / lengths[point])));
            assert!(point < POINTS && vector < len / S::F32_LANES);
            // SAFETY: the vector lies within `len`, and `rows` holds that much at every point. The compiler checks
            // once for all the points.
            simd.store_low_halves(integers, unsafe {
                rows.get_unchecked_mut(point * step + at..point * step + at + S::F32_LANES)
            });
        }
    }

    /// Multiplies each point by its weights, which have `to` columns. With nothing else to fetch meanwhile, it fetches
    /// the next point's weights.
    pub fn times(mut self, isa: Isa, weights: &Columns, to: usize, ahead: &mut Option<Ahead>) -> Points {
        let (rows, words, step) = (every(self.tiles, self.words), every(self.words, 1), self.points.step);
        for point in 0..POINTS {
            let (out, left) = self.points.values[point * step..].split_at_mut(step);
            let units = self.units.get(point..).unwrap_or_default();
            let left = Left { units, ..Left::new(left, &rows, &words) };
            for (panel, out) in weights.0.iter().zip(MatrixMut::new(out, to).split_columns(isa.panel_columns())) {
                let right = panel.as_right(point);
                let mut next_weights = Ahead::default().and_after(right.words);
                let ahead = ahead.as_mut().unwrap_or(&mut next_weights);
                multiply(isa, self.format, left, right, Target::new(out), ahead);
            }
        }
        self.points
    }
}

/// For sums over tiles: panels side by side, each with a matrix for every point and a row for every tile.
pub struct Columns(pub Vec<Panel>);

impl Columns {
    pub fn new(isa: Isa, format: Format, [tiles, channels]: [usize; 2], memory: Memory) -> Columns {
        let panel = |columns: std::ops::Range<usize>| Panel::new(isa, format, [POINTS, tiles, columns.len()], memory);
        Columns(ranges(channels, isa.panel_columns()).map(panel).collect())
    }

    /// Tiles come in order.
    #[inline(always)]
    pub fn put<S: Vectors>(&mut self, simd: S, index: usize, tile: &Tile<S>) {
        let mut vectors = tile.iter();
        for panel in &mut self.0 {
            for (vector, points) in vectors.by_ref().take(panel.step / S::F32_LANES).enumerate() {
                panel.put(simd, [index, vector * S::F32_LANES], points);
            }
        }
    }
}
