//! The sum, over pixels, of a patch of one map times a pixel of another.

use crate::maps::{Border, Maps};
use crate::matrix::{Matrix, MatrixMut};
use crate::panel::{Format, Panel, to_bf16, word};
use crate::product::{Left, Right, Store, multiply};
use crate::simd::{Isa, dispatch};
use crate::tasks::{self, even_parts};
use std::borrow::Cow;
use std::ops::Range;

/// The pixels of a band hold about this many values of one panel, to stay in the first-level cache.
const BAND_VALUES: usize = 8 << 10;
/// Bands are dealt into at most this many partial sums, and fewer if those would hold over `PART_VALUES` in all.
const PARTS: usize = 16;
const PART_VALUES: usize = 256 << 10;

/// Maps read from `-pad` on, along both axes.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub maps: Maps<'a>,
    pub border: Border,
    pub pad: usize,
}

impl<'a> Window<'a> {
    pub fn whole(maps: Maps<'a>) -> Window<'a> {
        Window { maps, border: Border::ZERO, pad: 0 }
    }

    fn read(&self, isa: Isa, picture: usize, rows: Range<usize>, columns: usize) -> Cow<'a, [f32]> {
        let [_, height, width, channels] = self.maps.shape;
        let len = rows.len() * columns * channels;
        if (self.pad, self.border.repeat, columns) == (0, 1, width) && rows.end <= height {
            return Cow::Borrowed(&self.maps.values[(picture * height + rows.start) * width * channels..][..len]);
        }
        let (pad, mut band) = (self.pad as isize, tasks::unfilled(len));
        let window = (picture, rows.start as isize - pad..rows.end as isize - pad, -pad..columns as isize - pad);
        dispatch!(isa, |_| self.border.fill(self.maps, window, &mut band, |value| value));
        Cow::Owned(band)
    }
}

/// `out[i, j, a, b] = Σ patches[y * stride + i, x * stride + j, a] * pixels[y, x, b]` over the first `size` of `pixels`
/// in every picture. Beyond that size, `pixels` must be zero.
pub fn weight_gradient(
    isa: Isa,
    format: Format,
    (patches, kernel, stride): (Window, usize, usize),
    (pixels, [height, width]): (Window, [usize; 2]),
) -> Vec<f32> {
    let ([pictures, _, _, from], to) = (patches.maps.shape, pixels.maps.shape[3]);
    // A 16-bit word holds two neighbouring pixels.
    let per_word = if format == Format::F32 { 1 } else { 2 };
    let width = width.next_multiple_of(per_word);
    let patch_columns = (width - 1) * stride + kernel;
    let band_rows = even_parts(height, (BAND_VALUES * per_word).div_ceil(width * to.min(isa.panel_columns())));
    let tops = (0..pictures).flat_map(|picture| (0..height).step_by(band_rows).map(move |top| (picture, top)));
    let bands: Vec<_> = tops.collect();
    let len = kernel * kernel * from * to;
    let parts = bands.chunks(even_parts(bands.len(), bands.len().div_ceil((PART_VALUES / len).clamp(2, PARTS))));

    let part = |bands: &[(usize, usize)]| {
        let mut sums = tasks::unfilled(len);
        for (term, &(picture, top)) in bands.iter().enumerate() {
            let rows = band_rows.min(height - top);
            let mut band = patches.read(isa, picture, top * stride..(top + rows - 1) * stride + kernel, patch_columns);
            if format == Format::Bf16 {
                band = pair_up(isa, &band, stride * from).into();
            }
            let pixels = pixels.read(isa, picture, top..top + rows, width);
            let outs = MatrixMut::new(&mut sums, to).split_columns(isa.panel_columns());
            for (matrix, mut out) in Matrix::new(&pixels, to).split_columns(isa.panel_columns()).zip(outs) {
                let is_panel = format == Format::F32 && to == matrix.columns && to.is_multiple_of(isa.lanes());
                let panel = (!is_panel).then(|| Panel::pack(isa, format, &[matrix]));
                let right = panel.as_ref().map_or(Right::new(&pixels, to), |panel| panel.as_right(0));
                for tap_row in 0..kernel {
                    let line = &band[tap_row * patch_columns * from..];
                    let left = Left::new(line, 1, width / per_word, per_word * stride * from);
                    let left = Left { runs: rows, run_step: 4 * stride * patch_columns * from, ..left };
                    let out = out.rows(tap_row * kernel * from..(tap_row + 1) * kernel * from);
                    multiply(isa, format, left, right, out, Store::term(term));
                }
            }
        }
        sums
    };
    tasks::sum_parts(tasks::map(parts, part))
}

/// Words of each value and the one `distance` later.
fn pair_up(isa: Isa, values: &[f32], distance: usize) -> Vec<f32> {
    let mut words = tasks::unfilled(values.len() - distance);
    dispatch!(isa, |_| {
        for ((to, &first), &second) in words.iter_mut().zip(values).zip(&values[distance..]) {
            *to = word(to_bf16(first), to_bf16(second));
        }
    });
    words
}
