//! A norm's statistics, measured piece by piece and then pooled.

use super::per_channel::{Operand, PerChannel};
use crate::simd::{Isa, dispatch};

/// Of each channel, over one group of pixels.
#[derive(Clone, Debug)]
pub struct NormStatistics {
    pub mean: Vec<f32>,
    /// Biased: divided by the count of pixels.
    pub variance: Vec<f32>,
}

/// Of each channel, over one piece.
pub struct Moments {
    pixels: f64,
    means: Vec<f64>,
    /// The sum of the squared deviations from the piece's own mean.
    squares: Vec<f64>,
}

impl Moments {
    /// With `d = z - shift` over `n` pixels, the mean is `shift + Σd / n` and the sum of squares `Σd² - (Σd)² / n`. The
    /// shift is one of the pixels, which keeps the precision when the mean is far from zero.
    pub fn of(isa: Isa, z: &[f32], channels: usize) -> Moments {
        let pixels = z.len() / channels;
        let shifts = &z[pixels / 2 * channels..][..channels];
        let numbers = PerChannel::new([shifts.to_vec()]);
        let sums = dispatch!(isa, |simd| numbers.pass(
            simd,
            z.len(),
            [Operand::Values(z)],
            None,
            #[inline(always)]
            |[shift], [z]| {
                let deviation = z - shift;
                (z, [deviation, deviation * deviation])
            }
        ));
        let (sums, square_sums) = sums.split_at(channels);

        let pixels = pixels as f64;
        let means = sums.iter().zip(shifts).map(|(&sum, &shift)| f64::from(shift) + f64::from(sum) / pixels);
        let squares =
            sums.iter().zip(square_sums).map(|(&sum, &squares)| f64::from(squares) - f64::from(sum).powi(2) / pixels);
        Moments { pixels, means: means.collect(), squares: squares.collect() }
    }

    /// Of all the pieces together. If piece `i` has `nᵢ` of the `n` pixels, the mean is `Σ meanᵢ nᵢ / n` and the
    /// variance `Σ (squaresᵢ + nᵢ (meanᵢ - mean)²) / n`.
    pub fn pool(pieces: &[Moments]) -> NormStatistics {
        let pixels: f64 = pieces.iter().map(|piece| piece.pixels).sum();
        let channels = pieces[0].means.len();

        let mut means = vec![0.0; channels];
        for piece in pieces {
            let share = piece.pixels / pixels;
            for (mean, piece_mean) in means.iter_mut().zip(&piece.means) {
                *mean += piece_mean * share;
            }
        }

        let mut variances = vec![0.0; channels];
        for piece in pieces {
            let piece_channels = piece.means.iter().zip(&piece.squares);
            for ((variance, mean), (piece_mean, within)) in variances.iter_mut().zip(&means).zip(piece_channels) {
                let between = piece.pixels * (piece_mean - mean).powi(2);
                *variance += (within + between) * (1.0 / pixels);
            }
        }

        let narrowed = |values: Vec<f64>| values.into_iter().map(|value| value as f32).collect();
        NormStatistics { mean: narrowed(means), variance: narrowed(variances) }
    }
}
