//! The sum, over pixels, of a patch of one map times a pixel of another.
//!
//! As a matrix product, it has a row for each value of a patch, and the sum runs over the pixels of a band.

use crate::bands::{Band, balanced_lines, lines_of};
use crate::border::{Border, Window};
use crate::buffers::{Buffer, CowBuffer};
use crate::maps::Maps;
use crate::matrix::MatrixRef;
use crate::prefetch::Prefetch;
use crate::product::{GridAxis, Left, NumberFormat, WORD_BYTES, accumulate_product, grid_offsets, pair_word, to_bf16};
use crate::shape::Shape;
use crate::simd::{Isa, dispatch};
use crate::sums::{sum_parts, terms_per_part};
use crate::tasks;
use std::ops::Range;

/// The pixels of a band hold about this many words of one panel, to stay in the first-level cache.
const BAND_WORDS: usize = 8 << 10;

/// Maps whose row and column 0 are at `-padding` of the stored ones.
#[derive(Clone, Copy)]
pub struct PaddedMaps<'a> {
    pub maps: Maps<'a>,
    pub border: Border,
    pub padding: usize,
}

impl<'a> PaddedMaps<'a> {
    pub fn with_zeros(maps: Maps<'a>, padding: usize) -> PaddedMaps<'a> {
        PaddedMaps { maps, border: Border::ZERO, padding }
    }

    /// Adds to `prefetch` roughly what lies under a band of maps that are `stride` times smaller.
    fn queue(&self, band: &Band, stride: usize, prefetch: Prefetch) -> Prefetch {
        let rows = band.rows.start * stride..band.rows.end * stride;
        self.maps.queue(lines_of(&band.pictures, &rows, self.maps.shape.height), prefetch)
    }

    /// The first `columns` of these rows of these pictures. They are copied unless they are stored just so.
    fn read(&self, isa: Isa, pictures: Range<usize>, rows: Range<usize>, columns: usize) -> CowBuffer<'a> {
        let Shape { height, width, channels, .. } = self.maps.shape;
        let are_whole_lines = self.padding == 0 && columns == width;
        let are_consecutive = rows == (0..height) || (pictures.len() == 1 && rows.end <= height);
        if are_whole_lines && are_consecutive {
            return self.maps.lines(lines_of(&pictures, &rows, height));
        }

        let padding = self.padding as isize;
        let window = Window {
            pictures,
            rows: rows.start as isize - padding..rows.end as isize - padding,
            columns: -padding..columns as isize - padding,
        };
        let mut copy = Buffer::private(window.pixels() * channels);
        dispatch!(isa, |_| self.border.copy_window(self.maps, &window, &mut copy, |value| value));
        CowBuffer::Owned(copy)
    }
}

/// `out[i, j, a, b] = Σ patches[y * stride + i, x * stride + j, a] * pixels[y, x, b]`, for `i` and `j` below `kernel`.
/// The sum is over every picture, and over all `y` and `x` of `pixels` with its padding.
pub struct Correlation<'a> {
    pub isa: Isa,
    pub format: NumberFormat,
    pub patches: PaddedMaps<'a>,
    pub kernel: usize,
    pub stride: usize,
    pub pixels: PaddedMaps<'a>,
}

impl Correlation<'_> {
    pub fn compute(&self) -> Vec<f32> {
        let bands = self.bands();
        let patch_channels = self.patches.maps.shape.channels;
        let out_len = self.kernel * self.kernel * patch_channels * self.pixels.maps.shape.channels;
        // From a patch's start to each of its values, in bytes.
        let patch_values = grid_offsets([
            GridAxis { count: self.kernel, step: self.patch_line_bytes() },
            GridAxis { count: self.kernel * patch_channels, step: WORD_BYTES },
        ]);

        let parts = tasks::map(bands.chunks(terms_per_part(bands.len(), out_len)), |bands| {
            let mut sums = vec![0.0; out_len];
            for (term, band) in bands.iter().enumerate() {
                let next_band = bands.get(term + 1).unwrap_or(band);
                let prefetch = self.pixels.queue(next_band, 1, Prefetch::default());
                let prefetch = self.patches.queue(next_band, self.stride, prefetch);
                self.add_band(band, &patch_values, &mut sums, term, prefetch);
            }
            sums
        });
        sum_parts(parts)
    }

    /// The columns of `pixels` that are read. A 16-bit word holds two neighbouring pixels, so there may be one beyond
    /// the padding, where every value is zero.
    fn pixel_columns(&self) -> usize {
        let padded_width = self.pixels.maps.shape.width + 2 * self.pixels.padding;
        padded_width.next_multiple_of(self.format.numbers_per_word())
    }

    /// The columns of `patches` that are read.
    fn patch_columns(&self) -> usize {
        (self.pixel_columns() - 1) * self.stride + self.kernel
    }

    fn patch_line_bytes(&self) -> usize {
        WORD_BYTES * self.patch_columns() * self.patches.maps.shape.channels
    }

    /// Of `pixels`, with its padding.
    fn bands(&self) -> Vec<Band> {
        let Shape { pictures, height, channels, .. } = self.pixels.maps.shape;
        let padded_height = height + 2 * self.pixels.padding;
        let panel_numbers_per_line = self.pixel_columns() * channels.min(self.isa.panel_columns());
        let lines = (BAND_WORDS * self.format.numbers_per_word()).div_ceil(panel_numbers_per_line);
        Band::cut(pictures, padded_height, balanced_lines(padded_height, lines)).collect()
    }

    /// Makes the sum over one band term number `term` of `sums`.
    fn add_band(&self, band: &Band, patch_values: &[u32], sums: &mut [f32], term: usize, mut prefetch: Prefetch) {
        let Correlation { isa, format, kernel, stride, .. } = *self;
        let pixels_per_word = format.numbers_per_word();
        let line_bytes = self.patch_line_bytes();
        let patch_step = stride * self.patches.maps.shape.channels;

        let patch_rows = band.rows.start * stride..(band.rows.end - 1) * stride + kernel;
        let patch_starts = grid_offsets([
            GridAxis { count: band.pictures.len(), step: patch_rows.len() * line_bytes },
            GridAxis { count: band.rows.len(), step: stride * line_bytes },
            GridAxis { count: self.pixel_columns() / pixels_per_word, step: WORD_BYTES * pixels_per_word * patch_step },
        ]);
        let mut patches = self.patches.read(isa, band.pictures.clone(), patch_rows, self.patch_columns());
        if format == NumberFormat::Bf16 {
            patches = CowBuffer::Owned(pair_up(isa, &patches, patch_step));
        }
        let left = Left::new(&patches, patch_values, &patch_starts);

        let pixels = self.pixels.read(isa, band.pictures.clone(), band.rows.clone(), self.pixel_columns());
        let right = MatrixRef::new(&pixels, self.pixels.maps.shape.channels);
        accumulate_product(isa, format, left, right, sums, term, &mut prefetch);
    }
}

/// For each value, a word that holds it and the value `distance` later, both in bf16.
fn pair_up(isa: Isa, values: &[f32], distance: usize) -> Buffer {
    let mut words = Buffer::private(values.len() - distance);
    dispatch!(isa, |_| {
        for ((word, &first), &second) in words.iter_mut().zip(values).zip(&values[distance..]) {
            *word = pair_word(to_bf16(first), to_bf16(second));
        }
    });
    words
}
