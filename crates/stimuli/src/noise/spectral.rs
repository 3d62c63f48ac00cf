//! Gaussian noise of amplitude `max(f, c)⁻ᵉ · (1 − exp(−2(f/c)²))`, for corner frequency `c` and exponent `e`.

use super::Noise;
use crate::field::Field;
use pareido_core::seed::Rng;
use rand::RngExt;
use rand_distr::StandardNormal;
use realfft::RealFftPlanner;
use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;
use std::cell::RefCell;
use std::f32::consts::PI;

/// The spectrum ends at this many times the corner, whatever the picture's size. At 1/f³ the rest has 0.04% of the variance.
const BANDWIDTH: f32 = 6.5;

thread_local! {
    static PLANNERS: RefCell<(FftPlanner<f32>, RealFftPlanner<f32>)> = RefCell::new((FftPlanner::new(), RealFftPlanner::new()));
}

pub fn field(noise: &Noise, width: usize, height: usize, rng: &mut Rng) -> Field {
    let (down, across) =
        PLANNERS.with_borrow_mut(|(complex, real)| (complex.plan_fft_inverse(height), real.plan_fft_inverse(width)));
    let (mut columns, variance) = spectrum(noise, width, height, rng);
    down.process(&mut columns);
    let scale = variance.max(f32::MIN_POSITIVE).sqrt().recip();
    let mut field = Field::filled(width, height, 0.0);
    let (mut line, mut scratch) = (across.make_input_vec(), across.make_scratch_vec());
    for (y, row) in field.values.chunks_exact_mut(width).enumerate() {
        line.fill(Complex32::ZERO);
        line.iter_mut().zip(columns[y..].iter().step_by(height)).for_each(|(to, from)| *to = from * scale);
        line[0].im = 0.0;
        across.process_with_scratch(&mut line, row, &mut scratch).expect("buffers made by the plan");
    }
    field
}

/// The columns of the half spectrum that are not all zero, and the variance of the field that they make.
fn spectrum(noise: &Noise, width: usize, height: usize, rng: &mut Rng) -> (Vec<Complex32>, f32) {
    let (highest, aspect) = (BANDWIDTH * noise.cycles, width as f32 / height as f32);
    let drawn = (highest * aspect) as usize + 1;
    let mut columns = vec![Complex32::ZERO; drawn.min(width.div_ceil(2)) * height];
    // Samples lie at pixel centres, half a pixel from the origin.
    let half_pixel = |k: usize, size: usize| Complex32::cis(PI * k as f32 / size as f32);
    let shifts: Vec<Complex32> = (0..=highest as usize).map(|ky| half_pixel(ky, height)).collect();
    let mut variance = 0.0;
    for kx in 0..drawn {
        let (fx, shift_x) = (kx as f32 / aspect, half_pixel(kx, width));
        for (ky, shift_y) in shifts.iter().enumerate() {
            let squared = (fx * fx + (ky * ky) as f32) / noise.cycles.powi(2);
            if squared > BANDWIDTH * BANDWIDTH {
                break;
            }
            let amplitude = squared.max(1.0).powf(-0.5 * noise.exponent) * (1.0 - (-2.0 * squared.min(9.0)).exp());
            // Frequencies too fine for the picture are drawn all the same, so that the others do not depend on its size.
            let mut draw = || Complex32::new(rng.sample(StandardNormal), rng.sample(StandardNormal)) * amplitude;
            let (up, down) = (draw() * shift_x * shift_y, draw() * shift_x * shift_y.conj());
            if 2 * kx < width && 2 * ky < height {
                let column = &mut columns[kx * height..][..height];
                column[ky] = up;
                if ky > 0 {
                    column[height - ky] = if kx == 0 { up.conj() } else { down };
                }
                variance += 2.0 * (up.norm_sqr() + if kx > 0 && ky > 0 { down.norm_sqr() } else { 0.0 });
            }
        }
    }
    (columns, variance)
}
