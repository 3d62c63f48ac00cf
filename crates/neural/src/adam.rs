//! Adam (Kingma and Ba 2015) as PyTorch computes it, with the decoupled weight decay of Loshchilov and Hutter (2019).
//! [`AdamStep`] gives the formulas.
//!
//! Unlike PyTorch's, it counts steps once for all parameters.

use crate::layers::Layers;
use crate::layers::cpu_tensor::{contiguous, slice, slice_mut, untracked};
use crate::weights::{Array, Error, Weights};
use burn::tensor::{Gradients, Tensor};
use pareido_kernels::{AdamState, AdamStep, Isa};
use std::collections::BTreeMap;

const EPSILON: f32 = 1e-8;

/// The names in a stored state, which are PyTorch's. A moment's follows its parameter's name and a dot.
const STEP_NAME: &str = "step";
const MEAN_NAME: &str = "exp_avg";
const SQUARE_NAME: &str = "exp_avg_sq";
/// The count of steps is stored as two digits in this base, each of which an f32 holds exactly.
const STEP_BASE: u64 = 1 << 24;

/// The optimiser of one [`Layers`].
#[derive(Debug)]
pub struct Adam {
    beta1: f64,
    beta2: f64,
    weight_decay: f32,
    steps: u64,
    /// By parameter name.
    moments: BTreeMap<String, GradientMoments>,
}

/// The running means of one parameter's gradient, and of its square.
#[derive(Clone, Debug)]
struct GradientMoments {
    mean: Tensor<4>,
    square: Tensor<4>,
}

impl GradientMoments {
    fn zeros_like(value: &Tensor<4>) -> GradientMoments {
        GradientMoments { mean: value.zeros_like(), square: value.zeros_like() }
    }
}

impl Adam {
    pub fn new(beta1: f64, beta2: f64) -> Adam {
        Adam { beta1, beta2, weight_decay: 0.0, steps: 0, moments: BTreeMap::new() }
    }

    /// Shrinks convolutions' weights by `rate * weight_decay` at each step. Biases and norms are left alone.
    pub fn with_weight_decay(self, weight_decay: f32) -> Adam {
        Adam { weight_decay, ..self }
    }

    /// Updates the parameters of `layers` by the sum of their `gradients`, and leaves other networks' there.
    pub fn step(&mut self, layers: &mut Layers, gradients: &mut [Gradients], rate: f32) {
        self.steps += 1;
        let without_decay = AdamStep {
            beta1: self.beta1 as f32,
            beta2: self.beta2 as f32,
            rate: rate * self.bias_correction(self.beta1),
            square_correction: self.bias_correction(self.beta2),
            epsilon: EPSILON,
            decay_factor: 1.0,
        };
        let with_decay = AdamStep { decay_factor: 1.0 - rate * self.weight_decay, ..without_decay };

        for layer in layers.iter_mut() {
            let update = if layer.compute.is_cpu() { update_fused } else { update_in_burn_ops };
            layer.descend(gradients, |name, value, gradient| {
                let is_vector = matches!(value.dims(), [1, 1, 1, _]);
                let step = if is_vector { without_decay } else { with_decay };
                // Taking the moments out of the map leaves one handle on them, so they are changed in place.
                let moments = self.moments.remove(name).unwrap_or_else(|| GradientMoments::zeros_like(&value));
                let (value, moments) = update(step, gradient, value, moments);
                self.moments.insert(name.into(), moments);
                value
            });
        }
    }

    /// `1 / (1 - betaᵗ)` at step `t`, which makes up for a moment's start at zero.
    fn bias_correction(&self, beta: f64) -> f32 {
        (1.0 / (1.0 - beta.powf(self.steps as f64))) as f32
    }

    /// The state, to be written as [`crate::weights::Storage::F32`].
    pub fn export(&self, layers: &Layers) -> Weights {
        let mut state = Weights::default();
        let digits = [self.steps / STEP_BASE, self.steps % STEP_BASE].map(|digit| digit as f32);
        state.tensors.insert(STEP_NAME.into(), Array { shape: vec![2], values: digits.into() });

        for parameter in layers.parameters() {
            let name = &parameter.name;
            let moments = self.moments.get(name).cloned();
            let moments = moments.unwrap_or_else(|| GradientMoments::zeros_like(&parameter.tensor));
            state.tensors.insert(format!("{name}.{MEAN_NAME}"), parameter.to_stored(moments.mean));
            state.tensors.insert(format!("{name}.{SQUARE_NAME}"), parameter.to_stored(moments.square));
        }
        state
    }

    /// Continues exactly from what [`Adam::export`] gave.
    pub fn restore(&mut self, layers: &Layers, state: &Weights) -> Result<(), Error> {
        let digits = state.checked(STEP_NAME, &[2])?;
        self.steps = digits.iter().fold(0, |steps, &digit| steps * STEP_BASE + digit as u64 % STEP_BASE);

        for layer in layers.iter() {
            for parameter in layer.parameters() {
                let load = |moment: &str| -> Result<Tensor<4>, Error> {
                    let stored = state.checked(&format!("{}.{moment}", parameter.name), &parameter.stored_shape())?;
                    Ok(parameter.like_stored(stored.to_vec(), &layer.compute))
                };
                let moments = GradientMoments { mean: load(MEAN_NAME)?, square: load(SQUARE_NAME)? };
                self.moments.insert(parameter.name.clone(), moments);
            }
        }
        Ok(())
    }
}

/// The new value and moments, on the CPU.
fn update_fused(
    step: AdamStep,
    gradient: Tensor<4>,
    value: Tensor<4>,
    moments: GradientMoments,
) -> (Tensor<4>, GradientMoments) {
    let mut value = contiguous(value);
    let mut mean = contiguous(moments.mean);
    let mut square = contiguous(moments.square);
    let state =
        AdamState { values: slice_mut(&mut value), means: slice_mut(&mut mean), squares: slice_mut(&mut square) };
    step.apply(Isa::best(), slice(&contiguous(gradient)), state);
    (untracked(value), GradientMoments { mean: untracked(mean), square: untracked(square) })
}

/// The new value and moments, on any device.
fn update_in_burn_ops(
    step: AdamStep,
    gradient: Tensor<4>,
    value: Tensor<4>,
    moments: GradientMoments,
) -> (Tensor<4>, GradientMoments) {
    let AdamStep { beta1, beta2, rate, square_correction, epsilon, decay_factor } = step;
    let mean = moments.mean * beta1 + gradient.clone() * (1.0 - beta1);
    let square = moments.square * beta2 + gradient.square() * (1.0 - beta2);
    let denominator = (square.clone() * square_correction).sqrt() + epsilon;
    let value = value * decay_factor - mean.clone() * rate / denominator;
    (value, GradientMoments { mean, square })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::{Compute, values};

    fn wave(phase: f32) -> Tensor<4> {
        Compute::default().tensor((0..37).map(|at| (at as f32 + phase).sin()).collect(), [1, 1, 1, 37])
    }

    #[test]
    fn the_fused_update_matches_burns_operations() {
        let step = AdamStep {
            beta1: 0.5,
            beta2: 0.999,
            rate: 0.1,
            square_correction: 3.0,
            epsilon: EPSILON,
            decay_factor: 0.99,
        };
        let [fused, plain] = [update_fused, update_in_burn_ops].map(|update| {
            let moments = GradientMoments { mean: wave(2.0), square: wave(3.0).square() };
            let (value, moments) = update(step, wave(0.1), wave(1.0), moments);
            [value, moments.mean, moments.square].map(values).concat()
        });
        assert!(fused.iter().zip(plain).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
