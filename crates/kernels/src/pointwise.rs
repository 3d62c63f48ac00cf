//! A 1×1 convolution, which is a plain matrix product with a row for each pixel.
//!
//! With `x` the input, `w` the weights and `g` the output's gradient, the output is `x w`, the input's gradient `g wᵀ`
//! and the weights' `xᵀ g`. One pass over the pixels gives both gradients.

use crate::bands::{balanced_lines, following, ranges};
use crate::blank::Blank;
use crate::maps::Maps;
use crate::matrix::MatrixRef;
use crate::output::{InputGradient, OutputLines, OutputMaps};
use crate::prefetch::Prefetch;
use crate::product::{Left, NumberFormat, Panel, accumulate_product, push_product, word_offsets};
use crate::shape::Shape;
use crate::simd::Isa;
use crate::sums::{sum_parts, terms_per_part};
use crate::tasks;
use std::ops::Range;

/// A band's input and output together hold about this many values.
const BAND_VALUES: usize = 24 << 10;
/// But it has at least this many pixels, so that reading the weights is worth it.
const MIN_BAND_PIXELS: usize = 96;

pub fn forward(isa: Isa, weights: &[Panel], x: Maps, y: OutputMaps) {
    let outputs = y.shape.channels;
    y.by_bands(band_lines(x.shape, outputs), |band, y| {
        let mut prefetch = x.queue(following(&band.lines), Prefetch::default()).with_following(y.rest());
        let pixels = x.lines(band.lines.clone());
        push_pixels(isa, MatrixRef::new(&pixels, x.shape.channels), weights, outputs, y, &mut prefetch);
    });
}

/// One band of the backward pass.
struct BackwardBand<'a> {
    lines: Range<usize>,
    input_gradient: Option<InputGradient<'a, [Panel], OutputLines<'a>>>,
}

/// Writes the input's gradient if asked to, and returns the weights' if it is wanted.
pub fn backward<'a>(
    isa: Isa,
    x: Maps,
    gradient: Maps,
    mut input_gradient: Option<InputGradient<'a, [Panel], OutputMaps<'a>>>,
    wants_weights: bool,
) -> Option<Vec<f32>> {
    let inputs = x.shape.channels;
    let outputs = gradient.shape.channels;
    let mut bands = Vec::new();
    for lines in ranges(x.shape.lines(), band_lines(x.shape, outputs)) {
        let input_gradient = input_gradient.as_mut().map(|whole| whole.take_lines(lines.len()));
        bands.push(BackwardBand { lines, input_gradient });
    }

    let channel_offsets = word_offsets(inputs, 1);
    let bands_per_part = terms_per_part(bands.len(), inputs * outputs);
    let parts = tasks::map(bands.chunks_mut(bands_per_part), |bands| {
        let mut weight_sums = wants_weights.then(|| vec![0.0; inputs * outputs]);
        for (term, band) in bands.iter_mut().enumerate() {
            let mut prefetch = band.next_reads_and_writes(x, gradient);
            let band_gradient = gradient.lines(band.lines.clone());
            let band_gradient = MatrixRef::new(&band_gradient, outputs);

            if let Some(sums) = &mut weight_sums {
                let band_x = x.lines(band.lines.clone());
                let pixel_offsets = word_offsets(band_gradient.rows, inputs);
                let transposed_x = Left::new(&band_x, &channel_offsets, &pixel_offsets);
                accumulate_product(isa, NumberFormat::F32, transposed_x, band_gradient, sums, term, &mut prefetch);
            }
            if let Some(InputGradient { transposed_weights, mut out }) = band.input_gradient.take() {
                push_pixels(isa, band_gradient, transposed_weights, inputs, &mut out.blank, &mut prefetch);
                out.finish();
            }
        }
        weight_sums
    });
    parts.into_iter().collect::<Option<_>>().map(sum_parts)
}

impl BackwardBand<'_> {
    /// The memory of the band after this one.
    fn next_reads_and_writes(&mut self, x: Maps, gradient: Maps) -> Prefetch {
        let prefetch = gradient.queue(following(&self.lines), Prefetch::default());
        let prefetch = x.queue(following(&self.lines), prefetch);
        match &mut self.input_gradient {
            Some(input_gradient) => prefetch.with_following(input_gradient.out.blank.rest()),
            None => prefetch,
        }
    }
}

fn band_lines(input: Shape, outputs: usize) -> usize {
    let pixels = (BAND_VALUES / (input.channels + outputs)).max(MIN_BAND_PIXELS);
    balanced_lines(input.height, pixels.div_ceil(input.width))
}

/// Pushes `pixels × weights`, which has `channels` columns.
fn push_pixels(
    isa: Isa,
    pixels: MatrixRef,
    weights: &[Panel],
    channels: usize,
    out: &mut Blank,
    prefetch: &mut Prefetch,
) {
    let pixel_offsets = word_offsets(pixels.rows, pixels.step);
    let channel_offsets = word_offsets(pixels.columns, 1);
    let left = Left::new(pixels.values, &pixel_offsets, &channel_offsets);
    push_product(isa, left, weights, channels, out, prefetch);
}
