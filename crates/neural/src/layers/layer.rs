//! One fused layer and its numbers.

use super::spec::{Activation, Kind, Norm, Spec};
use super::through;
use crate::compute::{Compute, Precision, values};
use crate::weights::Array;
use burn::tensor::{Gradients, Tensor};
use pareido_kernels::{Filter, Isa};
use std::sync::{Arc, Mutex, MutexGuard};

/// The share of a batch in a batch norm's running statistics, as in PyTorch.
const MOMENTUM: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Parameters get gradients. A batch norm uses the batch's statistics and updates its running ones.
    Train,
    /// Nothing changes or gets a gradient, and a batch norm uses its running statistics. Gradients still pass through
    /// to an input that is tracked.
    Frozen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Weight,
    Bias,
    Scale,
    Mean,
    Variance,
}

/// A named tensor: weights as `[row, column, input, output]`, and vectors as `[1, 1, 1, channel]`.
#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub tensor: Tensor<4>,
    /// For each axis of PyTorch's layout, ours. `None` for a vector.
    stored_axes: Option<[usize; 4]>,
}

impl Parameter {
    /// A tensor shaped like this one (itself, its gradient or a moment) in PyTorch's layout.
    pub fn to_stored(&self, tensor: Tensor<4>) -> Array {
        let tensor = tensor.without_autodiff().permute(self.stored_axes.unwrap_or([0, 1, 2, 3]));
        Array { shape: self.stored_shape(), values: values(tensor) }
    }

    pub fn stored_shape(&self) -> Vec<usize> {
        stored_shape(self.tensor.dims(), self.stored_axes)
    }

    /// The inverse of [`Parameter::to_stored`].
    pub fn like_stored(&self, stored: Vec<f32>, compute: &Compute) -> Tensor<4> {
        from_stored(stored, self.tensor.dims(), self.stored_axes, compute)
    }

    /// The gradient in PyTorch's layout, if there is one.
    #[cfg(test)]
    pub fn gradient(&self, gradients: &Gradients) -> Option<Array> {
        self.tensor.grad(gradients).map(|gradient| self.to_stored(gradient))
    }

    fn in_mode(&self, mode: Mode) -> Parameter {
        let tensor = self.tensor.clone().without_autodiff();
        let tensor = if mode == Mode::Frozen { tensor } else { tensor.autodiff().require_grad() };
        Parameter { name: self.name.clone(), tensor, stored_axes: self.stored_axes }
    }

    /// `change` gets the only handle on the numbers, unless the layer was copied, so it can work in place.
    fn replace(&mut self, change: impl FnOnce(&str, Tensor<4>) -> Tensor<4>) {
        let (trains, placeholder) = (self.tensor.is_require_grad(), Tensor::empty([1; 4], &self.tensor.device()));
        let tensor = change(&self.name, std::mem::replace(&mut self.tensor, placeholder).without_autodiff());
        self.tensor = if trains { tensor.autodiff().require_grad() } else { tensor };
    }
}

fn stored_shape(dims: [usize; 4], axes: Option<[usize; 4]>) -> Vec<usize> {
    axes.map_or(vec![dims[3]], |axes| axes.map(|axis| dims[axis]).into())
}

fn from_stored(stored: Vec<f32>, dims: [usize; 4], axes: Option<[usize; 4]>, compute: &Compute) -> Tensor<4> {
    let Some(axes) = axes else { return compute.tensor(stored, dims) };
    let inverse: [usize; 4] = std::array::from_fn(|ours| axes.iter().take_while(|&&axis| axis != ours).count());
    // Going through the values leaves them contiguous in our order, which the kernels need.
    let permuted = Compute::default().tensor(stored, axes.map(|axis| dims[axis])).permute(inverse);
    compute.tensor(values(permuted), dims)
}

fn new_filter(spec: &Spec, compute: &Compute) -> Arc<Filter> {
    Arc::new(Filter::new(spec.conv, Isa::best(), compute.precision == Precision::Mixed))
}

#[derive(Debug)]
pub struct Layer {
    pub(super) spec: Spec,
    pub(super) mode: Mode,
    pub(crate) compute: Compute,
    pub(super) weight: Parameter,
    /// The CPU's rearranged weights, which copies of the layer share until the weight changes.
    pub(super) filter: Arc<Filter>,
    /// A batch norm's weight.
    pub(super) scale: Option<Parameter>,
    /// The batch norm's bias if there is one, and otherwise the convolution's.
    pub(super) bias: Option<Parameter>,
    /// A batch norm's running mean and variance.
    running: Option<Mutex<[Parameter; 2]>>,
}

impl Layer {
    /// `source` gives the values of each tensor, by its name and shape in PyTorch.
    pub(super) fn new<E>(
        spec: Spec,
        compute: &Compute,
        source: impl Fn(Role, &str, &[usize]) -> Result<Vec<f32>, E>,
    ) -> Result<Layer, E> {
        let parameter = |role, owner: &str, part: &str| {
            let (dims, stored_axes) = match (role, spec.conv.kind) {
                (Role::Weight, Kind::Transposed) => (spec.conv.weight_shape(), Some([2, 3, 0, 1])),
                (Role::Weight, _) => (spec.conv.weight_shape(), Some([3, 2, 0, 1])),
                _ => ([1, 1, 1, spec.conv.outputs], None),
            };
            let name = format!("{owner}.{part}");
            let stored = source(role, &name, &stored_shape(dims, stored_axes))?;
            Ok(Parameter { name, tensor: from_stored(stored, dims, stored_axes, compute), stored_axes })
        };
        let weight = parameter(Role::Weight, &spec.name, "weight")?;
        let (mut scale, mut bias, mut running) = (None, None, None);
        if let Norm::Batch(norm) = &spec.norm {
            scale = Some(parameter(Role::Scale, norm, "weight")?);
            bias = Some(parameter(Role::Bias, norm, "bias")?);
            let mean = parameter(Role::Mean, norm, "running_mean")?;
            running = Some(Mutex::new([mean, parameter(Role::Variance, norm, "running_var")?]));
        } else if spec.bias {
            bias = Some(parameter(Role::Bias, &spec.name, "bias")?);
        }
        let filter = new_filter(&spec, compute);
        let layer = Layer { spec, mode: Mode::Frozen, compute: compute.clone(), weight, filter, scale, bias, running };
        Ok(layer.in_mode(Mode::Train))
    }

    pub fn forward(&self, x: Tensor<4>) -> Tensor<4> {
        through([self], x)
    }

    /// See [`super::Layers::in_mode`].
    pub fn in_mode(&self, mode: Mode) -> Layer {
        Layer {
            spec: self.spec.clone(),
            mode,
            compute: self.compute.clone(),
            weight: self.weight.in_mode(mode),
            filter: self.filter.clone(),
            scale: self.scale.as_ref().map(|scale| scale.in_mode(mode)),
            bias: self.bias.as_ref().map(|bias| bias.in_mode(mode)),
            running: self.running().map(|both| Mutex::new(both.each_ref().map(|one| one.in_mode(Mode::Frozen)))),
        }
    }

    /// A layer with no norm and no activation, with each output multiplied by its gain. It scales the weights, which
    /// costs less than scaling the maps, and their gradients flow back to this layer's.
    pub fn scaled(&self, gains: &[f32]) -> Layer {
        assert!(
            self.spec.norm == Norm::None && self.spec.activation == Activation::None,
            "{} is linear",
            self.spec.name
        );
        let gains = self.compute.tensor(gains.into(), [1, 1, 1, gains.len()]);
        let scaled =
            |own: &Parameter| Parameter { name: own.name.clone(), tensor: own.tensor.clone() * gains.clone(), ..*own };
        let (weight, bias) = (scaled(&self.weight), self.bias.as_ref().map(scaled));
        let (spec, compute, filter) = (self.spec.clone(), self.compute.clone(), new_filter(&self.spec, &self.compute));
        Layer { spec, mode: self.mode, compute, weight, filter, scale: None, bias, running: None }
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        [&self.weight].into_iter().chain(&self.scale).chain(&self.bias)
    }

    fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        self.filter = new_filter(&self.spec, &self.compute);
        [&mut self.weight].into_iter().chain(&mut self.scale).chain(&mut self.bias)
    }

    /// Replaces each parameter that has a gradient with `rule(name, value, sum of its gradients)`.
    pub fn descend(
        &mut self,
        gradients: &mut [Gradients],
        mut rule: impl FnMut(&str, Tensor<4>, Tensor<4>) -> Tensor<4>,
    ) {
        if self.mode == Mode::Frozen {
            return;
        }
        for parameter in self.parameters_mut() {
            let terms = gradients.iter_mut().filter_map(|gradients| parameter.tensor.grad_remove(gradients));
            if let Some(gradient) = terms.reduce(|sum, term| sum + term) {
                parameter.replace(|name, value| rule(name, value, gradient));
            }
        }
    }

    pub(super) fn move_toward(&mut self, other: &Layer, share: f32) {
        let blend = |(ours, theirs): (&mut Parameter, &Parameter)| {
            ours.replace(|_, value| value * (1.0 - share) + theirs.tensor.clone().without_autodiff() * share);
        };
        self.parameters_mut().zip(other.parameters()).for_each(blend);
        if let (Some(mut ours), Some(theirs)) = (self.running(), other.running()) {
            ours.iter_mut().zip(theirs.iter()).for_each(blend);
        }
    }

    pub(super) fn export(&self) -> Vec<(String, Array)> {
        let running = self.running();
        let all = self.parameters().chain(running.iter().flat_map(|both| both.iter()));
        all.map(|parameter| (parameter.name.clone(), parameter.to_stored(parameter.tensor.clone()))).collect()
    }

    fn running(&self) -> Option<MutexGuard<'_, [Parameter; 2]>> {
        self.running.as_ref().map(|running| running.lock().expect("no thread panicked in a layer"))
    }

    /// The mean and variance that a batch norm is to use in place of the batch's.
    pub(super) fn fixed_statistics(&self) -> Option<[Tensor<4>; 2]> {
        self.running().filter(|_| self.mode != Mode::Train).map(|both| both.each_ref().map(|one| one.tensor.clone()))
    }

    /// Takes the mean and the biased variance of a batch of `count` pixels into the running statistics.
    pub(super) fn observe(&self, [mean, variance]: [Tensor<4>; 2], count: usize) {
        let unbiased = count as f32 / (count - 1).max(1) as f32;
        let Some(mut running) = self.running() else { return };
        for (running, (batch, factor)) in running.iter_mut().zip([(mean, 1.0), (variance, unbiased)]) {
            running.tensor = running.tensor.clone() * (1.0 - MOMENTUM) + batch.without_autodiff() * (MOMENTUM * factor);
        }
    }
}
