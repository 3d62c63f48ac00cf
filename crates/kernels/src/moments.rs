//! A norm's statistics, measured piece by piece.

use crate::elementwise::{Operand, PerChannel};
use crate::simd::{Isa, dispatch};

/// Each channel's mean and sum of squared deviations over some pixels.
pub struct Moments {
    count: f64,
    means: Vec<f64>,
    squares: Vec<f64>,
}

impl Moments {
    pub fn of(isa: Isa, z: &[f32], channels: usize) -> Moments {
        // Deviations from one of the pixels keep their precision when the mean is far from zero.
        let count = z.len() / channels;
        let shift = &z[count / 2 * channels..][..channels];
        let numbers = PerChannel::new([shift.into()]);
        let sums = dispatch!(isa, |simd| numbers.pass(
            simd,
            (z.len(), [Operand::Values(z)]),
            None,
            #[inline(always)]
            |[shift], [z]| (z, [z - shift, (z - shift) * (z - shift)])
        ));
        let ((sums, squares), count) = (sums.split_at(channels), count as f64);
        let means = sums.iter().zip(shift).map(|(&sum, &shift)| f64::from(shift) + f64::from(sum) / count).collect();
        let squares =
            sums.iter().zip(squares).map(|(&sum, &squares)| f64::from(squares) - f64::from(sum).powi(2) / count);
        Moments { count, means, squares: squares.collect() }
    }

    /// The mean and the biased variance of all the parts together.
    pub fn pool(parts: &[Moments]) -> [Vec<f32>; 2] {
        let (count, channels) = (parts.iter().map(|part| part.count).sum::<f64>(), parts[0].means.len());
        let (mut means, mut variances) = (vec![0.0; channels], vec![0.0; channels]);
        for part in parts {
            means.iter_mut().zip(&part.means).for_each(|(mean, own)| *mean += own * (part.count / count));
        }
        for part in parts {
            for ((variance, mean), (own, squares)) in
                variances.iter_mut().zip(&means).zip(part.means.iter().zip(&part.squares))
            {
                *variance += (squares + part.count * (own - mean).powi(2)) * (1.0 / count);
            }
        }
        [means, variances].map(|values| values.into_iter().map(|value| value as f32).collect())
    }
}
