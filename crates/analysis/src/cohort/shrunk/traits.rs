//! What describes each person: their counts of errors, and three traits.
//!
//! Over the sample, the traits have a mean of zero and a variance of one, and are uncorrelated.

use super::items::{ByTruth, ItemStatistics, NEGLIGIBLE};
use nalgebra::DMatrix;
use pareido_core::manifest::Truth;

/// A value for each trait.
#[derive(Clone, Copy, Default)]
pub struct ByTrait<T> {
    /// Errors in all.
    pub total: T,
    /// Illusions against misses: the part of the errors on noise that `total` leaves unexplained.
    pub balance: T,
    /// The part of a person's group that the other two leave unexplained.
    pub group: T,
}

impl<T> ByTrait<T> {
    #[inline]
    pub fn map<U>(&self, value: impl Fn(&T) -> U) -> ByTrait<U> {
        ByTrait { total: value(&self.total), balance: value(&self.balance), group: value(&self.group) }
    }
}

/// Each person's errors beyond the average, on noise and on signal items, centred over the people.
///
/// A count is `Σ (error − mean) / Σ share` over the items answered. The shares of all the items of a kind add up to 1,
/// so the division only makes up for missing answers.
pub fn excess_counts(errors: &[&[f32]], items: &[ItemStatistics]) -> ByTruth<Vec<f64>> {
    let mut counts = ByTruth::<Vec<f64>>::default();
    for own_errors in errors {
        let mut excess = ByTruth::<f64>::default();
        let mut share_answered = ByTruth::<f64>::default();
        for item in items {
            if let Some(error) = item.error_in(own_errors) {
                excess[item.truth] += error - item.mean;
                share_answered[item.truth] += item.share;
            }
        }
        for truth in [Truth::Noise, Truth::Signal] {
            counts[truth].push(excess[truth] / share_answered[truth].max(NEGLIGIBLE));
        }
    }
    ByTruth::from_fn(|truth| centred(&counts[truth]))
}

/// Each person's traits, from their centred counts and their centred group.
pub fn traits(counts: &ByTruth<Vec<f64>>, group: &[f64]) -> ByTrait<Vec<f64>> {
    let on_noise = &counts[Truth::Noise];
    let in_all: Vec<f64> = on_noise.iter().zip(&counts[Truth::Signal]).map(|(noise, signal)| noise + signal).collect();
    let [total, balance, group] = orthonormal([&in_all, on_noise, group]);
    ByTrait { total, balance, group }
}

/// The part of each centred vector that the earlier ones leave unexplained, scaled to a variance of one. A vector
/// with no such part becomes zero.
///
/// In the QR decomposition of the vectors so far, that part of the last is `Q[.., last] R[last, last]`. A dependent
/// vector is left out of the later decompositions, where its arbitrary column of `Q` would take a part of the next.
fn orthonormal(vectors: [&[f64]; 3]) -> [Vec<f64>; 3] {
    let people = vectors[0].len();
    let mut independent: Vec<&[f64]> = Vec::new();
    vectors.map(|vector| {
        let last = independent.len();
        independent.push(vector);
        let qr = DMatrix::from_vec(people, last + 1, independent.concat()).qr();

        // `R` has no such row if there are more vectors than people. Its diagonal is never negative.
        let residual_norm = qr.r().get((last, last)).copied().unwrap_or(0.0);
        if residual_norm.powi(2) / people as f64 <= NEGLIGIBLE {
            independent.pop();
            return vec![0.0; people];
        }
        // A column of `Q` has a length of 1, and so a variance of 1 / n.
        let scale = (people as f64).sqrt();
        qr.q().column(last).iter().map(|value| value * scale).collect()
    })
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `Σ a b / n`, of centred values.
pub fn covariance(a: &[f64], b: &[f64]) -> f64 {
    dot(a, b) / a.len() as f64
}

/// Less their mean.
pub fn centred(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| value - mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(actual: &[f64], expected: &[f64]) {
        assert_eq!(actual.len(), expected.len());
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{actual:?}");
    }

    #[test]
    fn a_dependent_vector_becomes_zero_and_takes_nothing_from_the_next() {
        let halves = [1.0, 1.0, -1.0, -1.0];
        let alternating = [-1.0, 1.0, -1.0, 1.0];
        let sum = [0.0, 2.0, -2.0, 0.0];
        let [first, second, third] = orthonormal([&halves.map(|value| 3.0 * value), &halves, &sum]);
        assert_close(&first, &halves);
        assert_eq!(second, [0.0; 4]);
        assert_close(&third, &alternating);
    }

    #[test]
    fn two_people_have_room_for_one_trait() {
        let [first, second, third] = orthonormal([&[0.0, 0.0], &[-2.0, 2.0], &[0.5, -0.5]]);
        assert_eq!(first, [0.0; 2]);
        assert_close(&second, &[-1.0, 1.0]);
        assert_eq!(third, [0.0; 2]);
    }
}
