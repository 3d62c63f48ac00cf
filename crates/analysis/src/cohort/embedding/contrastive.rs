//! Minimises the contrastive loss plus `λ‖W‖₂,₁` by accelerated proximal gradient descent (FISTA).

use super::{Loss, Sparsity};
use pareido_core::seed::Seed;
use rand::RngExt;

const STEPS: usize = 300;
/// Each row is paired with this many of the rows after it: all pairs in a small set, and a fair sample in a large one.
const PARTNERS: usize = 128;
const LANES: usize = 8;

/// The two coordinates of many things.
pub type Plane = [Vec<f32>; 2];

/// Sets of answers in random order.
pub struct Problem {
    /// For each item, every row's count less the item's mean.
    pub columns: Vec<Vec<f32>>,
    pub positive: Vec<u32>,
    pub person: Vec<u32>,
    pub loss: Loss,
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let sums = a.iter().zip(b).fold([0.0; LANES], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

impl Problem {
    /// The weights, and the λ that they answer to.
    pub fn solve(&self, sparsity: Sparsity, seed: Seed) -> (Plane, f32) {
        let (items, mut rng) = (self.columns.len(), seed.rng());
        let mut weights: Plane = [(); 2].map(|()| (0..items).map(|_| rng.random_range(-0.01..0.01)).collect());
        // Over pairs, the mean squared distance is twice the variance, and its curvature twice that again.
        let step = 1.0 / (4.0 * (1.0 + self.patient_weight()) * self.largest_variance(&weights[0]).max(1e-6));
        let (mut ahead, mut threshold) = (weights.clone(), 0.0);
        for done in 0..STEPS {
            let pull = self.pull(&self.project_both(&ahead));
            for (weights, pull) in ahead.iter_mut().zip(&pull) {
                weights.iter_mut().zip(&self.columns).for_each(|(weight, column)| *weight -= step * dot(column, pull));
            }
            let norms: Vec<f32> = ahead[0].iter().zip(&ahead[1]).map(|(x, y)| (x * x + y * y).sqrt()).collect();
            threshold = match sparsity {
                Sparsity::Penalty(lambda) => step * lambda as f32,
                Sparsity::Keep(keep) => threshold_that_keeps(norms.clone(), keep, done),
            };
            let momentum = done as f32 / (done as f32 + 3.0);
            for (weights, ahead) in weights.iter_mut().zip(&mut ahead) {
                for ((weight, ahead), &norm) in weights.iter_mut().zip(ahead).zip(&norms) {
                    let shrunk = if norm > threshold { *ahead * (1.0 - threshold / norm) } else { 0.0 };
                    (*weight, *ahead) = (shrunk, shrunk + momentum * (shrunk - *weight));
                }
            }
        }
        (weights, threshold / step)
    }

    fn patient_weight(&self) -> f32 {
        f32::from(self.loss == Loss::TwoWay)
    }

    fn project(&self, weights: &[f32]) -> Vec<f32> {
        let mut places = vec![0.0; self.person.len()];
        for (column, &weight) in self.columns.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            places.iter_mut().zip(column).for_each(|(place, count)| *place += weight * count);
        }
        places
    }

    fn project_both(&self, weights: &Plane) -> Plane {
        weights.each_ref().map(|weights| self.project(weights))
    }

    /// The variance along the first principal component, by power iteration.
    fn largest_variance(&self, start: &[f32]) -> f32 {
        let mut direction = start.to_vec();
        for _ in 0..20 {
            let length = dot(&direction, &direction).sqrt().max(1e-20) * self.person.len() as f32;
            let places = self.project(&direction);
            direction = self.columns.iter().map(|column| dot(column, &places) / length).collect();
        }
        dot(&direction, &direction).sqrt()
    }

    /// The gradient of the mean loss by each row's place. A pair costs `d²` if alike, else `max(0, 1 − d)²`.
    fn pull(&self, [x, y]: &Plane) -> Plane {
        let (rows, patient_weight) = (x.len(), self.patient_weight());
        let partners = |row: usize| row + 1..rows.min(row + 1 + PARTNERS);
        let scale = 2.0 / (0..rows).map(|row| partners(row).len()).sum::<usize>() as f32;
        let (mut pull, mut forces) = ([vec![0.0; rows], vec![0.0; rows]], [[0.0; PARTNERS]; 2]);
        for row in 0..rows {
            let (others, count) = (partners(row), partners(row).len());
            let (xs, ys) = (&x[others.clone()][..count], &y[others.clone()][..count]);
            let (types, people) = (&self.positive[others.clone()][..count], &self.person[others.clone()][..count]);
            let [force_x, force_y] = forces.each_mut().map(|forces| &mut forces[..count]);
            let (own_x, own_y, own_type, own_person) = (x[row], y[row], self.positive[row], self.person[row]);
            for other in 0..count {
                let (dx, dy) = (own_x - xs[other], own_y - ys[other]);
                let push = (1.0 - 1.0 / (dx * dx + dy * dy + 1e-12).sqrt()).min(0.0);
                let by_type = if types[other] == own_type { 1.0 } else { push };
                let by_patient = if people[other] == own_person { 1.0 } else { push };
                let force = scale * (by_type + patient_weight * by_patient);
                (force_x[other], force_y[other]) = (force * dx, force * dy);
            }
            for (pull, forces) in pull.iter_mut().zip(&forces) {
                pull[row] += dot(&forces[..count], &[1.0; PARTNERS][..count]);
                pull[others.clone()].iter_mut().zip(forces).for_each(|(pull, force)| *pull -= force);
            }
        }
        pull
    }
}

/// The proximal threshold that leaves so many columns. It closes in from all of them over the first third of the steps.
fn threshold_that_keeps(mut norms: Vec<f32>, keep: usize, done: usize) -> f32 {
    let ahead = (1.0 - 3.0 * done as f64 / STEPS as f64).max(0.0);
    let keep = (keep as f64 * (norms.len() as f64 / keep as f64).powf(ahead)).round() as usize;
    if keep >= norms.len() { 0.0 } else { *norms.select_nth_unstable_by(keep, |a, b| b.total_cmp(a)).1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The loss as the paper defines it, over all pairs.
    fn loss(problem: &Problem, weights: &Plane) -> f64 {
        let [x, y] = problem.project_both(weights);
        let pairs = (0..x.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let costs = pairs.map(|(a, b)| {
            let distance = f64::from((x[a] - x[b]).hypot(y[a] - y[b]));
            let cost = |alike: bool| if alike { distance.powi(2) } else { (1.0 - distance).max(0.0).powi(2) };
            cost(problem.positive[a] == problem.positive[b])
                + f64::from(problem.patient_weight()) * cost(problem.person[a] == problem.person[b])
        });
        costs.sum::<f64>() / (x.len() * (x.len() - 1) / 2) as f64
    }

    #[test]
    fn the_solution_is_a_stationary_point_of_the_penalised_loss() {
        for (kind, sparsity) in [(Loss::OneWay, Sparsity::Penalty(0.05)), (Loss::TwoWay, Sparsity::Keep(6))] {
            let mut rng = Seed(1).rng();
            let mut column = |item: u32| {
                let rate = |row: u32| if item % 6 == row % 6 { 0.8 } else { 0.2 };
                (0..60).map(|row| f32::from(rng.random_bool(rate(row))) - 0.3).collect()
            };
            let (positive, person) = ((0..60).map(|row| row % 2).collect(), (0..60).map(|row| row % 6).collect());
            let problem = Problem { columns: (0..24).map(&mut column).collect(), positive, person, loss: kind };
            let (weights, lambda) = problem.solve(sparsity, Seed(2));
            let mut kept = 0;
            for item in 0..24 {
                let slope = [0, 1].map(|axis| {
                    let nudged = |by: f32| {
                        let mut weights = weights.clone();
                        weights[axis][item] += by;
                        loss(&problem, &weights)
                    };
                    ((nudged(1e-4) - nudged(-1e-4)) / 2e-4) as f32
                });
                let norm = weights[0][item].hypot(weights[1][item]);
                let rest = |axis: usize| slope[axis] + lambda * weights[axis][item] / norm;
                let excess = if norm == 0.0 { slope[0].hypot(slope[1]) - lambda } else { rest(0).hypot(rest(1)) };
                assert!(excess < 0.1 * lambda, "{kind:?}, item {item}: {excess} against {lambda}");
                kept += usize::from(norm > 0.0);
            }
            assert!(if kind == Loss::TwoWay { kept == 6 } else { (1..24).contains(&kept) }, "{kept}");
        }
    }
}
