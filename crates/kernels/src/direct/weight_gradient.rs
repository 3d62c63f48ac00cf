//! The sum, over pixels, of a patch of one map times a pixel of another.

use crate::ahead::Ahead;
use crate::border::{Border, Window};
use crate::buffers::{Buffer, Values};
use crate::maps::Maps;
use crate::matrix::{Matrix, MatrixMut};
use crate::panel::{Format, Panel, to_bf16, word};
use crate::product::{Left, Right, Target, multiply, offsets};
use crate::simd::{Isa, dispatch};
use crate::tasks::{self, Band, even_parts};
use std::ops::Range;

/// The pixels of a band hold about this many words of one panel, to stay in the first-level cache.
const BAND_WORDS: usize = 8 << 10;
/// A band's sums are shared out in blocks of about this many.
const BLOCK_VALUES: usize = 48 << 10;

/// Maps read from `-pad` on, along both axes.
#[derive(Clone, Copy)]
pub struct Padded<'a> {
    pub maps: Maps<'a>,
    pub border: Border,
    pub pad: usize,
}

impl<'a> Padded<'a> {
    pub fn whole(maps: Maps<'a>) -> Padded<'a> {
        Padded { maps, border: Border::ZERO, pad: 0 }
    }

    /// Adds roughly what lies under a band of maps that are `stride` times smaller.
    fn expect(&self, Band { pictures, rows, .. }: &Band, stride: usize, ahead: Ahead) -> Ahead {
        let height = self.maps.shape[1];
        self.maps.expect(
            pictures.start * height + rows.start * stride..(pictures.end - 1) * height + rows.end * stride,
            ahead,
        )
    }

    fn read(&self, isa: Isa, pictures: Range<usize>, rows: Range<usize>, columns: usize) -> Values<'a> {
        let ([_, height, width, channels], pad) = (self.maps.shape, self.pad as isize);
        if (pad, columns) == (0, width) && (rows == (0..height) || pictures.len() == 1 && rows.end <= height) {
            return self.maps.lines(pictures.start * height + rows.start..(pictures.end - 1) * height + rows.end);
        }
        let rows = rows.start as isize - pad..rows.end as isize - pad;
        let window = Window { pictures, rows, columns: -pad..columns as isize - pad };
        let mut copy = Buffer::private(window.pixels() * channels);
        dispatch!(isa, |_| self.border.fill(self.maps, &window, &mut copy, |value| value));
        Values::Own(copy)
    }
}

/// `out[i, j, a, b] = Σ patches[y * stride + i, x * stride + j, a] * pixels[y, x, b]` over the first `size` of `pixels`
/// in every picture. Beyond that size, `pixels` must be zero.
pub fn weight_gradient(
    isa: Isa,
    format: Format,
    (patches, kernel, stride): (Padded, usize, usize),
    (pixels, [height, width]): (Padded, [usize; 2]),
) -> Vec<f32> {
    let ([pictures, _, _, from], to) = (patches.maps.shape, pixels.maps.shape[3]);
    // A 16-bit word holds two neighbouring pixels.
    let per_word = if format == Format::F32 { 1 } else { 2 };
    let width = width.next_multiple_of(per_word);
    let patch_columns = (width - 1) * stride + kernel;
    let (line_bytes, len) = (4 * patch_columns * from, kernel * kernel * from * to);
    let lines = (BAND_WORDS * per_word).div_ceil(width * to.min(isa.panel_columns()));
    let bands: Vec<_> = Band::cut([pictures, height], tasks::band_lines(height, lines)).collect();
    let taps = offsets([(kernel, line_bytes), (kernel * from, 4)]);

    let part = |bands: &[Band]| {
        let mut sums = vec![0.0; len];
        for (term, Band { pictures, rows, .. }) in bands.iter().enumerate() {
            let next = bands.get(term + 1).unwrap_or(&bands[term]);
            let ahead = &mut patches.expect(next, stride, pixels.expect(next, 1, Ahead::default()));
            let patch_rows = rows.start * stride..(rows.end - 1) * stride + kernel;
            let words = offsets([
                (pictures.len(), patch_rows.len() * line_bytes),
                (rows.len(), stride * line_bytes),
                (width / per_word, 4 * per_word * stride * from),
            ]);
            let mut patches = patches.read(isa, pictures.clone(), patch_rows, patch_columns);
            if format == Format::Bf16 {
                patches = Values::Own(pair_up(isa, &patches, stride * from));
            }
            let pixels = pixels.read(isa, pictures.clone(), rows.clone(), width);
            add_products(
                isa,
                format,
                Left::new(&patches, &taps, &words),
                Matrix::new(&pixels, to),
                (&mut sums, term),
                ahead,
            );
        }
        sums
    };
    tasks::sum_parts(tasks::map(bands.chunks(tasks::terms_per_part(bands.len(), len)), part))
}

/// Makes `left × pixels` that `term` of `sums`.
pub fn add_products(
    isa: Isa,
    format: Format,
    left: Left,
    pixels: Matrix,
    (sums, term): (&mut [f32], usize),
    ahead: &mut Ahead,
) {
    let (to, width) = (pixels.columns, isa.panel_columns());
    let is_panel = format == Format::F32 && to.is_multiple_of(isa.lanes()) && to <= 2 * width;
    let panels = if is_panel { Vec::new() } else { Panel::pack_all(isa, format, pixels, Buffer::private) };
    let rows = even_parts(left.rows.len(), BLOCK_VALUES / to);
    let aheads = std::iter::once(Some(ahead)).chain(std::iter::repeat_with(|| None));
    tasks::map(left.rows.chunks(rows).zip(sums.chunks_mut(rows * to)).zip(aheads), |((rows, sums), ahead)| {
        let mut nothing = Ahead::default();
        let ahead = ahead.unwrap_or(&mut nothing);
        for (index, out) in MatrixMut::new(sums, to).split_columns(width).enumerate() {
            let right = panels
                .get(index)
                .map_or_else(|| Right::new(&pixels.values[index * width..], to), |panel| panel.as_right(0));
            multiply(isa, format, Left { rows, ..left }, right, Target::term(out, term), ahead);
        }
    });
}

/// Words of each value and the one `distance` later.
fn pair_up(isa: Isa, values: &[f32], distance: usize) -> Buffer {
    let mut words = Buffer::private(values.len() - distance);
    dispatch!(isa, |_| {
        for ((to, &first), &second) in words.iter_mut().zip(values).zip(&values[distance..]) {
            *to = word(to_bf16(first), to_bf16(second));
        }
    });
    words
}
