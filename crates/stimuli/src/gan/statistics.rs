//! Low-level measures of a picture, which could tell conditions apart with no face being seen.

use crate::field::Field;
use crate::picture::{GrayImage, RgbImage};
use rustfft::{FftPlanner, num_complex::Complex32};
use serde::Serialize;
use std::f32::consts::PI;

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
        let luma = Field::luminance_of(&Field::channels(picture));
        let (luminance, contrast) = luma.mean_and_sd();
        Statistics { luminance, contrast, spectral_slope: spectral_slope(&luma.map(|value| value - luminance)) }
    }
}

/// Fitted to the RMS amplitude in rings one cycle wide, from 2 cycles a picture to 1 in 4 pixels, under a Hann window.
fn spectral_slope(field: &Field) -> f32 {
    let size = field.width;
    let fft = FftPlanner::new().plan_fft_forward(size);
    let window: Vec<f32> = (0..size).map(|at| (PI * (at as f32 + 0.5) / size as f32).sin().powi(2)).collect();
    let windowed = Field::from_fn(size, size, |x, y| field[(x, y)] * window[x] * window[y]);
    let mut rows: Vec<Complex32> = windowed.values.iter().map(Complex32::from).collect();
    fft.process(&mut rows);
    let last = size / 4;
    let mut columns: Vec<Complex32> = (0..size * (last + 1)).map(|at| rows[at % size * size + at / size]).collect();
    fft.process(&mut columns);
    let mut rings = vec![(0.0, 0.0); last + 1];
    for (at, value) in columns.iter().enumerate() {
        let (across, down) = (at / size, (at % size).min(size - at % size));
        if let Some((power, count)) = rings.get_mut((across as f32).hypot(down as f32).round() as usize) {
            // Every column but the first stands for its mirror image too.
            let weight = if across == 0 { 1.0 } else { 2.0 };
            (*power, *count) = (*power + weight * value.norm_sqr(), *count + weight);
        }
    }
    let frequency = Field::from_fn(last - 1, 1, |ring, _| (ring as f32 + 2.0).ln());
    let amplitude = Field::from_fn(last - 1, 1, |ring, _| 0.5 * (rings[ring + 2].0 / rings[ring + 2].1 + 1e-12).ln());
    covariance(&frequency, &amplitude) / covariance(&frequency, &frequency)
}

fn covariance(first: &Field, second: &Field) -> f32 {
    let (first_mean, second_mean) = (first.mean_and_sd().0, second.mean_and_sd().0);
    first.zip(second, |a, b| (a - first_mean) * (b - second_mean)).mean_and_sd().0
}

/// Pearson's r between the luma of two pictures of one size, without their finest detail.
pub fn correlation(first: &RgbImage, second: &RgbImage) -> f32 {
    let [first, second] = [first, second].map(|picture| Field::luminance_of(&Field::channels(picture)).blurred(2.0));
    covariance(&first, &second) / (first.mean_and_sd().1 * second.mean_and_sd().1).max(1e-9)
}

/// Weights on the features and on a band around them, each summing to 1.
pub fn features_and_surround(mask: &Field, reach_px: f32) -> [Field; 2] {
    let surround = mask.blurred(reach_px).zip(&mask.blurred(reach_px / 2.0), |wide, narrow| (wide - narrow).max(0.0));
    [mask, &surround].map(|weights| {
        let total = weights.values.iter().sum::<f32>().max(1e-6);
        weights.map(|weight| weight / total)
    })
}

/// How much darker the eyes and mouth are than what surrounds them, as a share of the surround (Weber contrast).
pub fn feature_contrast(picture: &RgbImage, mask: &GrayImage) -> f32 {
    let luma = Field::luminance_of(&Field::channels(picture));
    let weights = features_and_surround(&Field::from_grey(mask), luma.width as f32 / 16.0);
    let [features, surround] = weights.map(|weights| luma.mean_and_sd_under(&weights).0);
    (surround - features) / surround.max(0.01)
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    #[test]
    fn the_slope_of_a_sum_of_gratings_is_their_exponent() {
        for exponent in [0.0, 1.0, 1.5] {
            let (mut rng, mut field) = (Seed(1).rng(), Field::filled(64, 64, 0.0));
            for (u, v) in (0..20).flat_map(|u| (-20..20).map(move |v| (u as f32, v as f32))).filter(|f| *f > (0.0, 0.0))
            {
                let (amplitude, phase) = (u.hypot(v).powf(-exponent), rng.random_range(0.0..2.0 * PI));
                let grating = |x, y| amplitude * (PI * (u * x as f32 + v * y as f32) / 32.0 + phase).cos();
                field = Field::from_fn(64, 64, |x, y| field[(x, y)] + grating(x, y));
            }
            let slope = spectral_slope(&field);
            assert!((slope + exponent).abs() < 0.2, "{slope} for {exponent}");
        }
    }

    #[test]
    fn features_at_half_the_light_have_a_contrast_of_a_half() {
        let mask = Field::from_fn(64, 64, |x, y| f32::from((28..36).contains(&x) && (30..34).contains(&y)));
        let picture = Field::to_rgb(&[(); 3].map(|()| mask.map(|inside| 0.8 - 0.4 * inside)));
        assert!((feature_contrast(&picture, &mask.to_grey()) - 0.5).abs() < 0.01);
    }
}
