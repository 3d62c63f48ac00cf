//! Principal components of a few long vectors, stored at 8 bits.
//!
//! Let the rows of `X` be the `n` samples less their mean, and `W` be a diagonal matrix of weights. If `u` is a unit
//! eigenvector of the Gram matrix `X W Xᵀ`, then `Xᵀu / √n` is one standard deviation along a principal component. The
//! Gram matrix is only `n × n`, however long the samples are.

use nalgebra::{DMatrix, DVector};
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

/// Draws are kept this near the mean, in standard deviations, beyond which faces turn to caricatures.
const WIDEST_DRAW_SD: f32 = 2.0;
/// Fixes the sign of each component, and so which face each seed draws from a learned model.
const ORIENTATION_SEED: Seed = Seed(0);

#[derive(Clone)]
pub struct Components {
    /// The direction of each component, one after another.
    pub axes: Vec<i8>,
    /// What turns each axis into one standard deviation.
    pub scales: Vec<f32>,
}

impl Components {
    /// The `count` directions in which the samples vary most about their mean, each entry counting by its weight.
    pub fn learn(mut samples: Vec<Vec<f32>>, weights: &[f32], count: usize) -> Components {
        subtract_mean(&mut samples);
        let root_n = (samples.len() as f32).sqrt();

        let mut components = Components { axes: Vec::new(), scales: Vec::new() };
        for eigenvector in leading_eigenvectors(gram_matrix(&samples, weights), count) {
            let axis = linear_combination(&samples, &eigenvector);
            let largest = axis.iter().map(|value| value.abs()).fold(f32::MIN_POSITIVE, f32::max);
            let step = largest / f32::from(i8::MAX);
            components.axes.extend(axis.iter().map(|value| (value / step).round() as i8));
            components.scales.push(step / root_n);
        }
        components
    }

    pub fn count(&self) -> usize {
        self.scales.len()
    }

    /// A random departure from the mean: the sum of the components, each times a clipped standard normal score.
    pub fn draw(&self, rng: &mut Rng) -> Vec<f32> {
        let length = self.axes.len() / self.count();
        let mut departure = vec![0.0; length];
        for (axis, scale) in self.axes.chunks_exact(length).zip(&self.scales) {
            let score: f32 = rng.sample(StandardNormal);
            let amount = scale * score.clamp(-WIDEST_DRAW_SD, WIDEST_DRAW_SD);
            for (sum, &value) in departure.iter_mut().zip(axis) {
                *sum += amount * f32::from(value);
            }
        }
        departure
    }
}

/// Entry by entry.
pub fn mean(vectors: &[Vec<f32>]) -> Vec<f32> {
    let equal_shares = vec![1.0 / vectors.len() as f32; vectors.len()];
    linear_combination(vectors, &equal_shares)
}

/// `Σ coefficients[k] · vectors[k]`.
pub fn linear_combination(vectors: &[Vec<f32>], coefficients: &[f32]) -> Vec<f32> {
    let mut sums = vec![0.0; vectors[0].len()];
    for (vector, coefficient) in vectors.iter().zip(coefficients) {
        for (sum, value) in sums.iter_mut().zip(vector) {
            *sum += coefficient * value;
        }
    }
    sums
}

fn subtract_mean(samples: &mut [Vec<f32>]) {
    let mean = mean(samples);
    for sample in samples {
        for (value, mean) in sample.iter_mut().zip(&mean) {
            *value -= mean;
        }
    }
}

/// `X W Xᵀ`. This is most of the work, so each product is taken once, for the lower triangle, and in parallel.
fn gram_matrix(samples: &[Vec<f32>], weights: &[f32]) -> DMatrix<f64> {
    let row_to_diagonal = |row: usize| -> Vec<f32> {
        samples[..=row].iter().map(|other| weighted_dot(&samples[row], other, weights)).collect()
    };
    let n = samples.len();
    let lower_triangle: Vec<Vec<f32>> = (0..n).into_par_iter().map(row_to_diagonal).collect();
    DMatrix::from_fn(n, n, |row, column| f64::from(lower_triangle[row.max(column)][row.min(column)]))
}

fn weighted_dot(a: &[f32], b: &[f32], weights: &[f32]) -> f32 {
    a.iter().zip(b).zip(weights).map(|((a, b), weight)| a * b * weight).sum()
}

/// The unit eigenvectors of the `count` largest eigenvalues, largest first.
///
/// An eigenvector's sign is arbitrary, so each is made to point the same way as a fixed random vector.
fn leading_eigenvectors(symmetric: DMatrix<f64>, count: usize) -> Vec<Vec<f32>> {
    let n = symmetric.nrows();
    let decomposition = symmetric.symmetric_eigen();
    let mut largest_first: Vec<usize> = (0..n).collect();
    largest_first.sort_by(|&a, &b| decomposition.eigenvalues[b].total_cmp(&decomposition.eigenvalues[a]));

    let mut rng = ORIENTATION_SEED.rng();
    let mut eigenvectors = Vec::new();
    for &column in &largest_first[..count] {
        let eigenvector = decomposition.eigenvectors.column(column);
        let reference = DVector::from_fn(n, |_, _| f64::from(rng.sample::<f32, _>(StandardNormal)));
        let sign = eigenvector.dot(&reference).signum();
        eigenvectors.push(eigenvector.iter().map(|value| (sign * value) as f32).collect());
    }
    eigenvectors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_directions_and_deviations_are_recovered() {
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
        let samples = corners.map(|(a, b)| vec![7.0 + 3.0 * a, 3.0 * a, 0.5 * b]).into();
        let Components { axes, scales } = Components::learn(samples, &[1.0; 3], 2);

        let magnitudes: Vec<i8> = axes.iter().map(|value| value.abs()).collect();
        assert_eq!(magnitudes, [127, 127, 0, 0, 0, 127]);
        assert!((127.0 * scales[0] - 3.0).abs() < 1e-3);
        assert!((127.0 * scales[1] - 0.5).abs() < 1e-3);
    }

    #[test]
    fn copies_of_a_few_samples_give_no_more_components_than_they_have() {
        for distinct in 1..=3 {
            let sample = |index: usize| (0..5).map(|entry| f32::from(entry == index % distinct)).collect();
            let components = Components::learn((0..120).map(sample).collect(), &[1.0; 5], 19);
            let (real, spare) = components.scales.split_at(distinct - 1);
            assert!(real.iter().all(|scale| 127.0 * scale > 0.1), "{real:?}");
            assert!(spare.iter().all(|scale| 127.0 * scale < 1e-4), "{spare:?}");
        }
    }
}
