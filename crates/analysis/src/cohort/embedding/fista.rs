//! Minimises the contrastive loss plus `λ‖W‖₂,₁` by accelerated proximal gradient descent (FISTA).
//!
//! `‖W‖₂,₁ = Σ ‖wᵢ‖` over the items, where `wᵢ` is an item's pair of weights. Step `k` does three things:
//!
//! 1. Descends the loss from the look-ahead point: `V ← V − step × ∇loss(V)`.
//! 2. Soft-thresholds each item, which gives exact zeros: `wᵢ′ = vᵢ × max(0, 1 − step × λ / ‖vᵢ‖)`.
//! 3. Looks ahead with momentum: `V ← W′ + k / (k + 3) × (W′ − W)`.

use super::contrastive::{ContrastiveLoss, Coordinates};
use pareido_core::seed::Seed;
use rand::RngExt;

const STEPS: usize = 300;
/// The first weights are uniform within this of zero.
const INITIAL_SPREAD: f32 = 0.01;

/// How λ is set.
#[derive(Clone, Copy, Debug)]
pub enum Sparsity {
    /// To whatever leaves so many items.
    Keep(usize),
    /// To this value.
    Penalty(f64),
}

pub struct SparseWeights {
    pub weights: Coordinates,
    /// The λ for which they minimise the penalised loss.
    pub lambda: f32,
}

pub fn minimise(loss: &ContrastiveLoss, sparsity: Sparsity, seed: Seed) -> SparseWeights {
    let mut weights = initial_weights(loss.items(), seed);
    let step = 1.0 / loss.curvature(&weights.x);
    let mut ahead = weights.clone();
    let mut threshold = 0.0;
    for steps_done in 0..STEPS {
        loss.descend(&mut ahead, step);

        let norms: Vec<f32> = ahead.x.iter().zip(&ahead.y).map(|(x, y)| (x * x + y * y).sqrt()).collect();
        threshold = match sparsity {
            Sparsity::Penalty(lambda) => step * lambda as f32,
            Sparsity::Keep(wanted) => threshold_that_keeps(&norms, scheduled_length(norms.len(), wanted, steps_done)),
        };

        let momentum = steps_done as f32 / (steps_done as f32 + 3.0);
        let update = ProximalStep { norms: &norms, threshold, momentum };
        update.apply(&mut weights.x, &mut ahead.x);
        update.apply(&mut weights.y, &mut ahead.y);
    }
    SparseWeights { weights, lambda: threshold / step }
}

fn initial_weights(items: usize, seed: Seed) -> Coordinates {
    let mut rng = seed.rng();
    let mut draw = || (0..items).map(|_| rng.random_range(-INITIAL_SPREAD..INITIAL_SPREAD)).collect();
    Coordinates { x: draw(), y: draw() }
}

/// Parts 2 and 3 of a step.
struct ProximalStep<'a> {
    /// `‖vᵢ‖` for each item.
    norms: &'a [f32],
    /// `step × λ`.
    threshold: f32,
    momentum: f32,
}

impl ProximalStep<'_> {
    /// Along one axis.
    fn apply(&self, weights: &mut [f32], ahead: &mut [f32]) {
        for ((weight, ahead), &norm) in weights.iter_mut().zip(ahead).zip(self.norms) {
            let thresholded = if norm > self.threshold { *ahead * (1.0 - self.threshold / norm) } else { 0.0 };
            *ahead = thresholded + self.momentum * (thresholded - *weight);
            *weight = thresholded;
        }
    }
}

/// How many items to keep at this step. It falls geometrically from all to those wanted, over a third of the steps.
fn scheduled_length(all: usize, wanted: usize, steps_done: usize) -> usize {
    let share_to_go = (1.0 - 3.0 * steps_done as f64 / STEPS as f64).max(0.0);
    (wanted as f64 * (all as f64 / wanted as f64).powf(share_to_go)).round() as usize
}

/// The largest norm outside the `keep` largest, or zero if all are kept.
fn threshold_that_keeps(norms: &[f32], keep: usize) -> f32 {
    if keep >= norms.len() {
        return 0.0;
    }
    let mut norms = norms.to_vec();
    let (_, first_dropped, _) = norms.select_nth_unstable_by(keep, |a, b| b.total_cmp(a));
    *first_dropped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cohort::embedding::contrastive::Loss;

    const ITEMS: usize = 24;
    const SHEETS: u32 = 60;
    const PEOPLE: u32 = 6;

    /// Each person often says yes to one item in six, and seldom to the others.
    fn example(kind: Loss) -> ContrastiveLoss {
        let mut rng = Seed(1).rng();
        let people: Vec<u32> = (0..SHEETS).map(|sheet| sheet % PEOPLE).collect();
        let mut centred_counts = Vec::new();
        for item in 0..ITEMS as u32 {
            let rates = people.iter().map(|&person| if item % PEOPLE == person { 0.8 } else { 0.2 });
            centred_counts.push(rates.map(|rate| f32::from(rng.random_bool(rate)) - 0.3).collect());
        }
        ContrastiveLoss { centred_counts, types: people.iter().map(|person| person % 2).collect(), people, kind }
    }

    /// The loss as the paper defines it, over all pairs.
    fn value(loss: &ContrastiveLoss, weights: &Coordinates) -> f64 {
        let Coordinates { x, y } = loss.places(weights);
        let mut total = 0.0;
        for a in 0..x.len() {
            for b in 0..a {
                let distance = f64::from((x[a] - x[b]).hypot(y[a] - y[b]));
                let cost = |alike: bool| if alike { distance.powi(2) } else { (1.0 - distance).max(0.0).powi(2) };
                total += cost(loss.types[a] == loss.types[b]);
                if loss.kind == Loss::TwoWay {
                    total += cost(loss.people[a] == loss.people[b]);
                }
            }
        }
        total / (x.len() * (x.len() - 1) / 2) as f64
    }

    /// By central differences, along the weight that `pick` gives.
    fn slope(loss: &ContrastiveLoss, weights: &Coordinates, pick: impl Fn(&mut Coordinates) -> &mut f32) -> f32 {
        let [above, below] = [1e-4, -1e-4].map(|nudge| {
            let mut nudged = weights.clone();
            *pick(&mut nudged) += nudge;
            value(loss, &nudged)
        });
        ((above - below) / 2e-4) as f32
    }

    /// Checks that the solution is a stationary point, and returns how many items it keeps.
    fn check_stationary(kind: Loss, sparsity: Sparsity) -> usize {
        let loss = example(kind);
        let SparseWeights { weights, lambda } = minimise(&loss, sparsity, Seed(2));
        let mut kept = 0;
        for item in 0..ITEMS {
            let slope_x = slope(&loss, &weights, |weights| &mut weights.x[item]);
            let slope_y = slope(&loss, &weights, |weights| &mut weights.y[item]);
            let norm = weights.x[item].hypot(weights.y[item]);
            // At zero the penalty can balance any slope up to λ. Elsewhere its slope is `λ w / ‖w‖`.
            let unbalanced = if norm == 0.0 {
                slope_x.hypot(slope_y) - lambda
            } else {
                (slope_x + lambda * weights.x[item] / norm).hypot(slope_y + lambda * weights.y[item] / norm)
            };
            assert!(unbalanced < 0.1 * lambda, "{kind:?}, item {item}: {unbalanced} against {lambda}");
            kept += usize::from(norm > 0.0);
        }
        kept
    }

    #[test]
    fn the_solution_is_a_stationary_point_of_the_penalised_loss() {
        let kept = check_stationary(Loss::OneWay, Sparsity::Penalty(0.05));
        assert!((1..ITEMS).contains(&kept), "{kept}");
        assert_eq!(check_stationary(Loss::TwoWay, Sparsity::Keep(6)), 6);
    }
}
