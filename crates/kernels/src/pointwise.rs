//! A 1×1 convolution: a product of the pixels where they lie. One pass over them gives both gradients.

use crate::ahead::Ahead;
use crate::blank::Blank;
use crate::direct::add_products;
use crate::maps::{Maps, Output};
use crate::matrix::Matrix;
use crate::panel::{Format, Panel};
use crate::product::{Left, every, push_product};
use crate::simd::Isa;
use crate::tasks::{self, following};

/// A band's input and output together hold about this many values.
const BAND_VALUES: usize = 24 << 10;
/// But it has at least this many pixels, over which to spread the reading of the weights.
const BAND_PIXELS: usize = 96;

pub fn forward(isa: Isa, weights: &[Panel], x: Maps, y: Output) {
    let (from, to) = (x.shape[3], y.shape[3]);
    y.by_bands(band_lines(x.shape, to), |band, y| {
        let ahead = &mut x.expect(following(&band.lines), Ahead::default()).and_after(y.rest());
        multiply_pixels(isa, weights, Matrix::new(&x.lines(band.lines.clone()), from), to, y, ahead);
    });
}

/// Writes the input's gradient, if given the transposed weights and its place, and returns the weights' if wanted.
pub fn backward(
    isa: Isa,
    of_input: Option<(&[Panel], Output)>,
    wants_weights: bool,
    x: Maps,
    gradient: Maps,
) -> Option<Vec<f32>> {
    let ([pictures, height, _, from], to) = (x.shape, gradient.shape[3]);
    let (transposed, mut of_input) = of_input.unzip();
    let finish = of_input.as_ref().map(|out| out.finish);
    let mut bands = Vec::new();
    for lines in tasks::ranges(pictures * height, band_lines(x.shape, to)) {
        let blank = of_input.as_mut().map(|out| out.values.split_off(lines.len() * x.line_len()));
        bands.push((blank, lines));
    }
    let (per_part, channels) = (tasks::terms_per_part(bands.len(), from * to), every(from, 1));
    let parts = tasks::map(bands.chunks_mut(per_part), |bands| {
        let mut sums = wants_weights.then(|| vec![0.0; from * to]);
        for (term, (of_input, lines)) in bands.iter_mut().enumerate() {
            let ahead = x.expect(following(lines), gradient.expect(following(lines), Ahead::default()));
            let ahead = &mut ahead.and_after(of_input.as_mut().map(Blank::rest).unwrap_or_default());
            let gradient = gradient.lines(lines.clone());
            let gradient = Matrix::new(&gradient, to);
            if let Some(sums) = &mut sums {
                let (x, pixels) = (x.lines(lines.clone()), every(gradient.rows, from));
                add_products(isa, Format::F32, Left::new(&x, &channels, &pixels), gradient, (sums, term), ahead);
            }
            if let (Some(weights), Some(mut blank), Some(finish)) = (transposed, of_input.take(), finish) {
                multiply_pixels(isa, weights, gradient, from, &mut blank, ahead);
                finish(lines.start * x.line_len(), blank.finish());
            }
        }
        sums
    });
    parts.into_iter().collect::<Option<_>>().map(tasks::sum_parts)
}

fn band_lines([_, height, width, from]: [usize; 4], to: usize) -> usize {
    tasks::band_lines(height, (BAND_VALUES / (from + to)).max(BAND_PIXELS).div_ceil(width))
}

/// Pushes a pixel of `to` channels for each of `pixels`.
fn multiply_pixels(isa: Isa, weights: &[Panel], pixels: Matrix, to: usize, out: &mut Blank, ahead: &mut Ahead) {
    let rows = every(pixels.rows, pixels.step);
    let words = every(pixels.columns, 1);
    push_product(isa, Left::new(pixels.values, &rows, &words), weights, to, out, ahead);
}
