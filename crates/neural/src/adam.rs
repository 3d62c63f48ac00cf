//! Adam (Kingma and Ba 2015) as PyTorch computes it, with the decoupled weight decay of Loshchilov and Hutter (2019).
//!
//! Unlike PyTorch's, it counts steps once for all parameters.

use crate::layers::Layers;
use crate::layers::extension::{contiguous, modify, slice};
use crate::weights::{Array, Error, Weights};
use burn::tensor::{Gradients, Tensor};
use pareido_kernels::{AdamStep, Isa};
use std::collections::BTreeMap;

const EPSILON: f32 = 1e-8;
const MOMENT_NAMES: [&str; 2] = ["exp_avg", "exp_avg_sq"];
/// The count of steps is stored as two digits in this base, each of which an f32 holds exactly.
const STEP_BASE: u64 = 1 << 24;

/// The optimiser of one [`Layers`].
#[derive(Debug)]
pub struct Adam {
    betas: [f64; 2],
    weight_decay: f32,
    steps: u64,
    /// By parameter name.
    moments: BTreeMap<String, [Tensor<4>; 2]>,
}

impl Adam {
    pub fn new(beta1: f64, beta2: f64) -> Adam {
        Adam { betas: [beta1, beta2], weight_decay: 0.0, steps: 0, moments: BTreeMap::new() }
    }

    /// Shrinks convolutions' weights by `rate * weight_decay` at each step. Biases and norms are left alone.
    pub fn with_weight_decay(self, weight_decay: f32) -> Adam {
        Adam { weight_decay, ..self }
    }

    /// Updates the parameters of `layers` by the sum of their `gradients`, and leaves other networks' there.
    pub fn step(&mut self, layers: &mut Layers, gradients: &mut [Gradients], rate: f32) {
        self.steps += 1;
        let betas = self.betas.map(|beta| beta as f32);
        let [debias1, debias2] = self.betas.map(|beta| (1.0 / (1.0 - beta.powf(self.steps as f64))) as f32);
        let step = AdamStep { betas, rate: rate * debias1, square_factor: debias2, epsilon: EPSILON, keep: 1.0 };
        for layer in layers.iter_mut() {
            let update = if layer.compute.is_cpu() { update_fused } else { update_in_burn_ops };
            layer.descend(gradients, |name, value, gradient| {
                let is_vector = value.dims()[..3] == [1; 3];
                let keep = if is_vector { 1.0 } else { 1.0 - rate * self.weight_decay };
                let [mean, square] = self.moments.remove(name).unwrap_or_else(|| [(); 2].map(|()| value.zeros_like()));
                let [value, mean, square] = update(AdamStep { keep, ..step }, gradient, [value, mean, square]);
                self.moments.insert(name.into(), [mean, square]);
                value
            });
        }
    }

    /// The state, to be written as [`crate::weights::Storage::F32`].
    pub fn export(&self, layers: &Layers) -> Weights {
        let mut state = Weights::default();
        let digits = [self.steps / STEP_BASE, self.steps % STEP_BASE].map(|digit| digit as f32);
        state.tensors.insert("step".into(), Array { shape: vec![2], values: digits.into() });
        for parameter in layers.parameters() {
            for (index, part) in MOMENT_NAMES.iter().enumerate() {
                let moments = self.moments.get(&parameter.name);
                let moment = moments.map_or_else(|| parameter.tensor.zeros_like(), |both| both[index].clone());
                state.tensors.insert(format!("{}.{part}", parameter.name), parameter.to_stored(moment));
            }
        }
        state
    }

    /// Continues exactly from what [`Adam::export`] gave.
    pub fn restore(&mut self, layers: &Layers, state: &Weights) -> Result<(), Error> {
        let digits = state.checked("step", &[2])?;
        self.steps = digits.iter().fold(0, |steps, &digit| steps * STEP_BASE + digit as u64 % STEP_BASE);
        for layer in layers.iter() {
            for parameter in layer.parameters() {
                let [mean, square] = MOMENT_NAMES.map(|part| {
                    let stored = state.checked(&format!("{}.{part}", parameter.name), &parameter.stored_shape())?;
                    Ok::<_, Error>(parameter.like_stored(stored.to_vec(), &layer.compute))
                });
                self.moments.insert(parameter.name.clone(), [mean?, square?]);
            }
        }
        Ok(())
    }
}

fn update_fused(step: AdamStep, gradient: Tensor<4>, state: [Tensor<4>; 3]) -> [Tensor<4>; 3] {
    modify(state, |state| step.apply(Isa::best(), slice(&contiguous(gradient)), state))
}

fn update_in_burn_ops(step: AdamStep, gradient: Tensor<4>, [value, mean, square]: [Tensor<4>; 3]) -> [Tensor<4>; 3] {
    let AdamStep { betas: [beta1, beta2], rate, square_factor, epsilon, keep } = step;
    let mean = mean * beta1 + gradient.clone() * (1.0 - beta1);
    let square = square * beta2 + gradient.square() * (1.0 - beta2);
    [value * keep - mean.clone() * rate / ((square.clone() * square_factor).sqrt() + epsilon), mean, square]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::{Compute, values};

    #[test]
    fn the_fused_update_matches_burns_operations() {
        let wave = |phase: f32| (0..37).map(|at| (at as f32 + phase).sin()).collect();
        let tensor = |phase| Compute::default().tensor(wave(phase), [1, 1, 1, 37]);
        let step = AdamStep { betas: [0.5, 0.999], rate: 0.1, square_factor: 3.0, epsilon: EPSILON, keep: 0.99 };
        let [fused, plain] = [update_fused, update_in_burn_ops].map(|update| {
            update(step, tensor(0.1), [tensor(1.0), tensor(2.0), tensor(3.0).square()]).map(values).concat()
        });
        assert!(fused.iter().zip(plain).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
