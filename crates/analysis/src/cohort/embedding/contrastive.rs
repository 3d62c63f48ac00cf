//! The contrastive loss of an embedding, its gradient, and a bound on its curvature.
//!
//! A pair of sheets at a distance `d` costs `d²` if they are alike, and `max(0, 1 − d)²` if not. The one-way loss is
//! the mean cost where alike means of the same type. The two-way loss adds that where it means of the same person.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Each sheet is paired with this many of those after it: all pairs in a small set, and a fair sample in a large one.
const PARTNERS: usize = 128;
/// A dot product keeps this many separate sums, so that the compiler can use vector instructions.
const LANES: usize = 8;
const POWER_ITERATIONS: usize = 20;

/// Each keeps a division finite.
const MIN_SQUARED_DISTANCE: f32 = 1e-12;
const MIN_VARIANCE: f32 = 1e-6;
const MIN_NORM: f32 = 1e-20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// On type alone: positive or not.
    #[default]
    OneWay,
    /// On type and on person.
    TwoWay,
}

impl Loss {
    pub(in crate::cohort) const ALL: [Loss; 2] = [Loss::OneWay, Loss::TwoWay];

    /// Of the costs by person, beside those by type.
    fn person_weight(self) -> f32 {
        match self {
            Loss::OneWay => 0.0,
            Loss::TwoWay => 1.0,
        }
    }
}

/// Two values for each of many things: the weights of items, or the places of sheets.
#[derive(Clone)]
pub struct Coordinates {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
}

impl Coordinates {
    fn zeros(length: usize) -> Coordinates {
        Coordinates { x: vec![0.0; length], y: vec![0.0; length] }
    }
}

/// The loss on some sheets, which are in random order.
pub struct ContrastiveLoss {
    /// For each item, every sheet's count of faces less the item's mean. As a matrix, these are the columns of `X`.
    pub centred_counts: Vec<Vec<f32>>,
    /// Each sheet's type, as wide as a coordinate so that the loop over pairs vectorises.
    pub types: Vec<u32>,
    /// Each sheet's person.
    pub people: Vec<u32>,
    pub kind: Loss,
}

impl ContrastiveLoss {
    pub fn items(&self) -> usize {
        self.centred_counts.len()
    }

    fn sheets(&self) -> usize {
        self.people.len()
    }

    /// Each sheet's place, `Z = X Wᵀ`.
    pub fn places(&self, weights: &Coordinates) -> Coordinates {
        let mut places = Coordinates::zeros(self.sheets());
        for (item, counts) in self.centred_counts.iter().enumerate() {
            add_scaled(&mut places.x, counts, weights.x[item]);
            add_scaled(&mut places.y, counts, weights.y[item]);
        }
        places
    }

    /// One step of gradient descent: `Wᵀ ← Wᵀ − step × Xᵀ ∂loss/∂Z`.
    pub fn descend(&self, weights: &mut Coordinates, step: f32) {
        let by_place = self.gradient_by_place(&self.places(weights));
        for (item, counts) in self.centred_counts.iter().enumerate() {
            weights.x[item] -= step * dot(counts, &by_place.x);
            weights.y[item] -= step * dot(counts, &by_place.y);
        }
    }

    /// `∂loss/∂Z`.
    ///
    /// The gradient of a pair's cost by one of its places is `2 c Δ`, where `Δ` points from the other place to it.
    /// For a pair that is alike `c = 1`, and otherwise `c = min(0, 1 − 1/d)`. By the other place it is `−2 c Δ`.
    fn gradient_by_place(&self, places: &Coordinates) -> Coordinates {
        let pairs: usize = (0..self.sheets()).map(|sheet| self.partners(sheet).len()).sum();
        let scale = 2.0 / pairs as f32;
        let person_weight = self.kind.person_weight();

        let mut gradient = Coordinates::zeros(self.sheets());
        let mut by_pair_x = [0.0; PARTNERS];
        let mut by_pair_y = [0.0; PARTNERS];
        for sheet in 0..self.sheets() {
            let own_x = places.x[sheet];
            let own_y = places.y[sheet];
            let own_type = self.types[sheet];
            let own_person = self.people[sheet];

            // With every slice cut to the same length, the loop has no bounds checks, and vectorises.
            let partners = self.partners(sheet);
            let count = partners.len();
            let xs = &places.x[partners.start..][..count];
            let ys = &places.y[partners.start..][..count];
            let types = &self.types[partners.start..][..count];
            let people = &self.people[partners.start..][..count];
            let by_pair_x = &mut by_pair_x[..count];
            let by_pair_y = &mut by_pair_y[..count];
            for other in 0..count {
                let dx = own_x - xs[other];
                let dy = own_y - ys[other];
                let if_unlike = (1.0 - 1.0 / (dx * dx + dy * dy + MIN_SQUARED_DISTANCE).sqrt()).min(0.0);
                let by_type = if types[other] == own_type { 1.0 } else { if_unlike };
                let by_person = if people[other] == own_person { 1.0 } else { if_unlike };
                let coefficient = scale * (by_type + person_weight * by_person);
                by_pair_x[other] = coefficient * dx;
                by_pair_y[other] = coefficient * dy;
            }

            add_pair_gradients(&mut gradient.x, sheet, by_pair_x);
            add_pair_gradients(&mut gradient.y, sheet, by_pair_y);
        }
        gradient
    }

    fn partners(&self, sheet: usize) -> Range<usize> {
        sheet + 1..self.sheets().min(sheet + 1 + PARTNERS)
    }

    /// A bound on the loss's curvature, whose reciprocal is a safe step. `start` is any random vector of weights.
    ///
    /// Along a direction, the mean squared distance of a pair is twice the variance, and its curvature twice that.
    pub fn curvature(&self, start: &[f32]) -> f32 {
        4.0 * (1.0 + self.kind.person_weight()) * self.largest_variance(start).max(MIN_VARIANCE)
    }

    /// The largest eigenvalue of the counts' covariance `XᵀX / n`, by power iteration: `v ← XᵀX v / (n ‖v‖)`.
    ///
    /// Decomposing the covariance would take longer than all the training, and a matrix would be a second copy of `X`.
    fn largest_variance(&self, start: &[f32]) -> f32 {
        let mut direction = start.to_vec();
        for _ in 0..POWER_ITERATIONS {
            let divisor = norm(&direction).max(MIN_NORM) * self.sheets() as f32;
            let mut projections = vec![0.0; self.sheets()];
            for (counts, &weight) in self.centred_counts.iter().zip(&direction) {
                add_scaled(&mut projections, counts, weight);
            }
            direction = self.centred_counts.iter().map(|counts| dot(counts, &projections) / divisor).collect();
        }
        norm(&direction)
    }
}

/// Along one axis, adds each pair's gradient to `sheet`, and takes it from the partner. The partners follow `sheet`.
#[inline]
fn add_pair_gradients(gradient: &mut [f32], sheet: usize, by_pair: &[f32]) {
    // A dot product with ones is a sum that vectorises.
    gradient[sheet] += dot(by_pair, &[1.0; PARTNERS][..by_pair.len()]);
    for (of_partner, of_pair) in gradient[sheet + 1..].iter_mut().zip(by_pair) {
        *of_partner -= of_pair;
    }
}

/// `sums += weight × values`. Most weights soon become zero, and then cost nothing.
#[inline]
fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    if weight == 0.0 {
        return;
    }
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

fn norm(vector: &[f32]) -> f32 {
    dot(vector, vector).sqrt()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let of_rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    sums.iter().sum::<f32>() + of_rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_four_sheets(centred_counts: Vec<Vec<f32>>) -> ContrastiveLoss {
        ContrastiveLoss { centred_counts, types: vec![0, 0, 1, 1], people: vec![0, 1, 2, 3], kind: Loss::OneWay }
    }

    #[test]
    fn the_largest_variance_is_that_of_the_first_principal_component() {
        // The covariance is [[5, 3], [3, 5]], whose eigenvalues are 8 and 2.
        let loss = on_four_sheets(vec![vec![3.0, 1.0, -1.0, -3.0], vec![1.0, 3.0, -3.0, -1.0]]);
        assert!((loss.largest_variance(&[0.01, -0.003]) - 8.0).abs() < 1e-5);
    }

    #[test]
    fn no_items_have_no_variance() {
        assert_eq!(on_four_sheets(Vec::new()).largest_variance(&[]), 0.0);
    }
}
