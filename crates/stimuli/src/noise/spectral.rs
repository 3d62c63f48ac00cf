//! Gaussian noise of amplitude `max(f, c)⁻ᵉ · (1 − exp(−2(f/c)²))`, for corner frequency `c` and exponent `e`.
//!
//! A random coefficient is drawn for each frequency, and an inverse Fourier transform turns them into pixels.

use super::power_law::PowerLaw;
use crate::field::Field;
use pareido_core::seed::Rng;
use rand::RngExt;
use rand_distr::StandardNormal;
use realfft::RealFftPlanner;
use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;
use std::cell::RefCell;
use std::f32::consts::PI;

/// The spectrum ends at this many times the corner, whatever the picture's size. At 1/f³ the rest has 0.04% of the
/// variance.
const BANDWIDTH: f32 = 6.5;
/// From this `(f/c)²` up, the roll-off rounds to 1.
const END_OF_ROLL_OFF: f32 = 9.0;

// A planner remembers its plans, which cost more to make than to use.
thread_local! {
    static COMPLEX_PLANNER: RefCell<FftPlanner<f32>> = RefCell::new(FftPlanner::new());
    static REAL_PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}

/// A field of mean 0 and standard deviation 1.
pub fn field(law: PowerLaw, width: usize, height: usize, rng: &mut Rng) -> Field {
    let HalfSpectrum { mut columns, variance } = HalfSpectrum::draw(law, width, height, rng);
    let scale = variance.max(f32::MIN_POSITIVE).sqrt().recip();

    let column_transform = COMPLEX_PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(height));
    column_transform.process(&mut columns);

    let row_transform = REAL_PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(width));
    let mut row_spectrum = row_transform.make_input_vec();
    let mut scratch = row_transform.make_scratch_vec();
    let mut field = Field::filled(width, height, 0.0);
    for (y, row) in field.values.chunks_exact_mut(width).enumerate() {
        row_spectrum.fill(Complex32::ZERO);
        for (to, from) in row_spectrum.iter_mut().zip(columns[y..].iter().step_by(height)) {
            *to = from * scale;
        }
        // The constant term of a real row is real. The transform refuses even a rounding error in it.
        row_spectrum[0].im = 0.0;
        row_transform.process_with_scratch(&mut row_spectrum, row, &mut scratch).expect("buffers made by the plan");
    }
    field
}

/// The coefficients at `kx ≥ 0` cycles across and `ky` cycles down. In a real field, the coefficient at `(−kx, −ky)` is
/// the conjugate of that at `(kx, ky)`, so the other half is implied.
struct HalfSpectrum {
    /// A column of `height` coefficients for each `kx` until the rest are zero. That for `−ky` is at `height − ky`.
    columns: Vec<Complex32>,
    /// Of the field that the coefficients make: `Σ|coefficient|²` over both halves, by Parseval's theorem.
    variance: f32,
}

impl HalfSpectrum {
    fn draw(law: PowerLaw, width: usize, height: usize, rng: &mut Rng) -> HalfSpectrum {
        let highest = BANDWIDTH * law.corner;
        let aspect = width as f32 / height as f32;
        let columns_drawn = (highest * aspect) as usize + 1;
        let columns_kept = columns_drawn.min(width.div_ceil(2));
        let shifts_y: Vec<Complex32> = (0..=highest as usize).map(|ky| half_pixel_shift(ky, height)).collect();

        let mut spectrum = HalfSpectrum { columns: vec![Complex32::ZERO; columns_kept * height], variance: 0.0 };
        for kx in 0..columns_drawn {
            // In cycles per picture height, as `ky` is.
            let fx = kx as f32 / aspect;
            let shift_x = half_pixel_shift(kx, width);
            for (ky, shift_y) in shifts_y.iter().enumerate() {
                let squared_ratio = (fx * fx + (ky * ky) as f32) / law.corner.powi(2);
                if squared_ratio > BANDWIDTH * BANDWIDTH {
                    break;
                }
                let amplitude = amplitude(squared_ratio, law.exponent);
                // Frequencies too fine for the picture are drawn all the same, so that the others do not depend on its
                // size.
                let positive = complex_normal(rng) * amplitude * shift_x * shift_y;
                let negative = complex_normal(rng) * amplitude * shift_x * shift_y.conj();
                let is_below_nyquist = 2 * kx < width && 2 * ky < height;
                if is_below_nyquist {
                    spectrum.set_pair((kx, ky), height, positive, negative);
                }
            }
        }
        spectrum
    }

    /// Sets the coefficients at `(kx, ky)` and `(kx, −ky)`. On an axis, the first decides both.
    fn set_pair(&mut self, (kx, ky): (usize, usize), height: usize, positive: Complex32, negative: Complex32) {
        let column = &mut self.columns[kx * height..][..height];
        column[ky] = positive;
        if ky > 0 {
            column[height - ky] = if kx == 0 { positive.conj() } else { negative };
        }

        let is_on_axis = kx == 0 || ky == 0;
        let negative_power = if is_on_axis { 0.0 } else { negative.norm_sqr() };
        // Twice, for their conjugates.
        self.variance += 2.0 * (positive.norm_sqr() + negative_power);
    }
}

/// The module's formula, up to a constant factor, given `(f/c)²`.
fn amplitude(squared_ratio: f32, exponent: f32) -> f32 {
    let power_law = squared_ratio.max(1.0).powf(-0.5 * exponent);
    let roll_off = 1.0 - (-2.0 * squared_ratio.min(END_OF_ROLL_OFF)).exp();
    power_law * roll_off
}

/// The phase that moves a wave of `cycles` over `size` pixels by half a pixel, so that it is sampled at pixel centres.
fn half_pixel_shift(cycles: usize, size: usize) -> Complex32 {
    Complex32::cis(PI * cycles as f32 / size as f32)
}

fn complex_normal(rng: &mut Rng) -> Complex32 {
    let real = rng.sample(StandardNormal);
    let imaginary = rng.sample(StandardNormal);
    Complex32::new(real, imaginary)
}
