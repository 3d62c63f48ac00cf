//! Low-level measures of a picture, which could tell conditions apart with no face being seen.

use crate::field::Field;
use crate::picture::{GrayImage, RgbImage};
use rustfft::{FftPlanner, num_complex::Complex32};
use serde::Serialize;
use std::f32::consts::PI;

/// The spectral slope is fitted from this many cycles a picture.
const LOWEST_FREQUENCY: usize = 2;
/// The spectral slope is fitted up to one cycle in this many pixels.
const SHORTEST_PERIOD_PX: usize = 4;
/// Keeps the logarithm of an empty ring finite.
const POWER_FLOOR: f32 = 1e-12;
/// Detail finer than this is left out of a correlation.
const CORRELATION_SIGMA_PX: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Statistics {
    /// The mean of the luma, from 0 to 1.
    pub luminance: f32,
    /// Its standard deviation: RMS contrast.
    pub contrast: f32,
    /// Of log amplitude against log frequency. Natural scenes have about -1.2.
    pub spectral_slope: f32,
}

impl Statistics {
    /// For a square picture.
    pub fn of(picture: &RgbImage) -> Statistics {
        let luma = luma(picture);
        let (luminance, contrast) = luma.mean_and_sd();
        let centred = luma.map(|value| value - luminance);
        Statistics { luminance, contrast, spectral_slope: spectral_slope(&centred) }
    }
}

fn luma(picture: &RgbImage) -> Field {
    Field::luminance_of(&Field::channels(picture))
}

/// The least-squares slope of `y = ln(RMS amplitude)` on `x = ln(frequency)`, which is `cov(x, y) / var(x)`. Each point
/// is a ring of the spectrum, one cycle wide.
fn spectral_slope(field: &Field) -> f32 {
    let highest_frequency = field.width / SHORTEST_PERIOD_PX;
    let rings = power_by_ring(field, highest_frequency);

    let points = highest_frequency + 1 - LOWEST_FREQUENCY;
    let log_frequency = Field::from_fn(points, 1, |point, _| ((LOWEST_FREQUENCY + point) as f32).ln());
    let log_amplitude = Field::from_fn(points, 1, |point, _| rings[LOWEST_FREQUENCY + point].log_amplitude());
    covariance(&log_frequency, &log_amplitude) / covariance(&log_frequency, &log_frequency)
}

/// The Fourier coefficients whose frequency rounds to one whole number of cycles.
#[derive(Clone, Copy, Default)]
struct Ring {
    total_power: f32,
    coefficients: f32,
}

impl Ring {
    /// `ln √(mean power)`.
    fn log_amplitude(self) -> f32 {
        0.5 * (self.total_power / self.coefficients + POWER_FLOOR).ln()
    }
}

/// The rings from 0 to `highest_frequency` cycles a picture.
fn power_by_ring(field: &Field, highest_frequency: usize) -> Vec<Ring> {
    let size = field.width;
    let spectrum = spectrum_columns(&hann_windowed(field), highest_frequency + 1);

    let mut rings = vec![Ring::default(); highest_frequency + 1];
    for (horizontal, column) in spectrum.chunks_exact(size).enumerate() {
        // Every column but the first stands for its mirror image too.
        let copies = if horizontal == 0 { 1.0 } else { 2.0 };
        for (row, coefficient) in column.iter().enumerate() {
            // The second half of a column holds the negative frequencies.
            let vertical = row.min(size - row);
            let frequency = (horizontal as f32).hypot(vertical as f32).round() as usize;
            if let Some(ring) = rings.get_mut(frequency) {
                ring.total_power += copies * coefficient.norm_sqr();
                ring.coefficients += copies;
            }
        }
    }
    rings
}

/// A square field times `sin²(π x / size) sin²(π y / size)`, so that its edges add nothing to the spectrum.
fn hann_windowed(field: &Field) -> Field {
    let size = field.width;
    let window: Vec<f32> = (0..size).map(|pixel| (PI * (pixel as f32 + 0.5) / size as f32).sin().powi(2)).collect();
    Field::from_fn(size, size, |x, y| field[(x, y)] * window[x] * window[y])
}

/// The first `count` columns of a square field's Fourier transform, one after another.
fn spectrum_columns(field: &Field, count: usize) -> Vec<Complex32> {
    let size = field.width;
    let fft = FftPlanner::new().plan_fft_forward(size);
    let mut rows: Vec<Complex32> = field.values.iter().map(Complex32::from).collect();
    fft.process(&mut rows);

    let mut columns = Vec::with_capacity(size * count);
    for column in 0..count {
        columns.extend(rows.chunks_exact(size).map(|row| row[column]));
    }
    fft.process(&mut columns);
    columns
}

pub(super) fn mean(field: &Field) -> f32 {
    let (mean, _) = field.mean_and_sd();
    mean
}

/// `mean((a − mean a)(b − mean b))`.
fn covariance(first: &Field, second: &Field) -> f32 {
    let first_mean = mean(first);
    let second_mean = mean(second);
    mean(&first.zip(second, |a, b| (a - first_mean) * (b - second_mean)))
}

/// Pearson's `r = cov(a, b) / (sd a × sd b)` between the luma of two pictures of one size, without their finest detail.
pub fn correlation(first: &RgbImage, second: &RgbImage) -> f32 {
    let first = luma(first).blurred(CORRELATION_SIGMA_PX);
    let second = luma(second).blurred(CORRELATION_SIGMA_PX);
    let (_, first_sd) = first.mean_and_sd();
    let (_, second_sd) = second.mean_and_sd();
    covariance(&first, &second) / (first_sd * second_sd).max(1e-9)
}

/// Weights for the mean of the eyes and mouth, and for the mean of a band around them. Each field sums to 1.
pub struct FeatureWeights {
    pub features: Field,
    pub surround: Field,
}

impl FeatureWeights {
    /// The band is the positive part of a difference of Gaussians of the mask, at `sigma_px` and at half of it.
    pub fn new(mask: &Field, sigma_px: f32) -> FeatureWeights {
        let wide = mask.blurred(sigma_px);
        let narrow = mask.blurred(sigma_px / 2.0);
        let band = wide.zip(&narrow, |wide, narrow| (wide - narrow).max(0.0));
        FeatureWeights { features: summing_to_one(mask), surround: summing_to_one(&band) }
    }
}

fn summing_to_one(weights: &Field) -> Field {
    let total = weights.values.iter().sum::<f32>().max(1e-6);
    weights.map(|weight| weight / total)
}

/// How much darker the eyes and mouth are than what surrounds them: the Weber contrast
/// `(surround − features) / surround` of their mean lumas.
pub fn feature_contrast(picture: &RgbImage, mask: &GrayImage) -> f32 {
    let luma = luma(picture);
    let weights = FeatureWeights::new(&Field::from_grey(mask), luma.width as f32 / 16.0);
    let (features, _) = luma.mean_and_sd_under(&weights.features);
    let (surround, _) = luma.mean_and_sd_under(&weights.surround);
    (surround - features) / surround.max(0.01)
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    /// Gratings of random phase, whose amplitude is `frequency^-exponent`.
    fn sum_of_gratings(exponent: f32) -> Field {
        let mut rng = Seed(1).rng();
        let mut field = Field::filled(64, 64, 0.0);
        for horizontal in 0..20 {
            // Half of the plane holds each grating once.
            let lowest_vertical = if horizontal == 0 { 1 } else { -20 };
            for vertical in lowest_vertical..20 {
                let [u, v] = [horizontal, vertical].map(|cycles| cycles as f32);
                let amplitude = u.hypot(v).powf(-exponent);
                let phase = rng.random_range(0.0..2.0 * PI);
                let grating = |x, y| amplitude * (PI * (u * x as f32 + v * y as f32) / 32.0 + phase).cos();
                field = Field::from_fn(64, 64, |x, y| field[(x, y)] + grating(x, y));
            }
        }
        field
    }

    #[test]
    fn the_slope_of_a_sum_of_gratings_is_their_exponent() {
        for exponent in [0.0, 1.0, 1.5] {
            let slope = spectral_slope(&sum_of_gratings(exponent));
            assert!((slope + exponent).abs() < 0.2, "{slope} for {exponent}");
        }
    }

    #[test]
    fn features_at_half_the_light_have_a_contrast_of_a_half() {
        let mask = Field::from_fn(64, 64, |x, y| f32::from((28..36).contains(&x) && (30..34).contains(&y)));
        let grey = mask.map(|inside| 0.8 - 0.4 * inside);
        let picture = Field::to_rgb(&[grey.clone(), grey.clone(), grey]);
        assert!((feature_contrast(&picture, &mask.to_grey()) - 0.5).abs() < 0.01);
    }
}
