//! Principal components of a few long vectors, by way of their Gram matrix, stored at 8 bits.

use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

const POWER_ITERATIONS: usize = 300;
/// Draws are kept this near the mean, in standard deviations, beyond which faces turn to caricatures.
const WIDEST_DRAW_SD: f32 = 2.0;

#[derive(Clone)]
pub struct Components {
    /// One after another.
    pub axes: Vec<i8>,
    /// What turns each axis into one standard deviation.
    pub scales: Vec<f32>,
}

impl Components {
    /// The `count` directions in which the samples vary most about their mean, each entry counting by its weight.
    pub fn learn(mut samples: Vec<Vec<f32>>, weights: &[f32], count: usize) -> Components {
        let (n, length) = (samples.len(), weights.len());
        let mean = combination(&samples, &vec![1.0 / n as f32; n]);
        samples.iter_mut().for_each(|sample| sample.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean));
        let product = |a: &[f32], b: &[f32]| (0..length).map(|i| a[i] * b[i] * weights[i]).sum();
        let gram: Vec<Vec<f32>> = samples.par_iter().map(|a| samples.iter().map(|b| product(a, b)).collect()).collect();
        let mut components = Components { axes: Vec::new(), scales: Vec::new() };
        for shares in leading_eigenvectors(&gram, count) {
            let axis = combination(&samples, &shares);
            let step = axis.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
            components.axes.extend(axis.iter().map(|value| (value / step).round() as i8));
            components.scales.push(step / (n as f32).sqrt());
        }
        components
    }

    /// A random departure from the mean.
    pub fn draw(&self, rng: &mut Rng) -> Vec<f32> {
        let mut sum = vec![0.0; self.axes.len() / self.scales.len()];
        for (axis, scale) in self.axes.chunks_exact(sum.len()).zip(&self.scales) {
            let amount = scale * rng.sample::<f32, _>(StandardNormal).clamp(-WIDEST_DRAW_SD, WIDEST_DRAW_SD);
            sum.iter_mut().zip(axis).for_each(|(sum, &value)| *sum += amount * f32::from(value));
        }
        sum
    }
}

pub fn combination(vectors: &[Vec<f32>], shares: &[f32]) -> Vec<f32> {
    let mut sum = vec![0.0; vectors[0].len()];
    for (vector, share) in vectors.iter().zip(shares) {
        sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += share * value);
    }
    sum
}

/// Power iteration, each vector kept at right angles to those found before.
fn leading_eigenvectors(symmetric: &[Vec<f32>], count: usize) -> Vec<Vec<f32>> {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let (mut found, mut rng) = (Vec::<Vec<f32>>::new(), Seed(0).rng());
    for _ in 0..count {
        let mut vector: Vec<f32> = symmetric.iter().map(|_| rng.sample(StandardNormal)).collect();
        for _ in 0..POWER_ITERATIONS {
            vector = combination(symmetric, &vector);
            for earlier in &found {
                let overlap = dot(&vector, earlier);
                vector.iter_mut().zip(earlier).for_each(|(value, earlier)| *value -= overlap * earlier);
            }
            let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
            vector.iter_mut().for_each(|value| *value /= length);
        }
        found.push(vector);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_directions_and_deviations_are_recovered() {
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
        let samples = corners.map(|(a, b)| vec![7.0 + 3.0 * a, 3.0 * a, 0.5 * b]).into();
        let Components { axes, scales } = Components::learn(samples, &[1.0; 3], 2);
        assert_eq!(axes.iter().map(|value| value.abs()).collect::<Vec<_>>(), [127, 127, 0, 0, 0, 127]);
        assert!((127.0 * scales[0] - 3.0).abs() < 1e-3 && (127.0 * scales[1] - 0.5).abs() < 1e-3);
    }
}
