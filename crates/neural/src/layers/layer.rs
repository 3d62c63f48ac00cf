//! One fused layer and its numbers.

use super::parameter::{Mode, Parameter, StoredLayout};
use super::spec::{NormSpec, Spec};
use crate::compute::{Compute, Precision};
use crate::weights::Array;
use burn::tensor::{Gradients, Tensor};
use pareido_kernels::{Activation, ConvKind, Filter, Isa};
use std::sync::{Arc, Mutex, MutexGuard};

/// The share of a batch in a batch norm's running statistics, as in PyTorch.
const MOMENTUM: f32 = 0.1;

/// What a tensor is to its layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Weight,
    Bias,
    Scale,
    Mean,
    Variance,
}

/// What a norm knows of each channel.
#[derive(Clone, Debug)]
pub(super) struct MeanAndVariance<T> {
    pub mean: T,
    pub variance: T,
}

impl<T> MeanAndVariance<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> MeanAndVariance<U> {
        MeanAndVariance { mean: convert(&self.mean), variance: convert(&self.variance) }
    }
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
    /// A batch norm's running statistics, which a forward pass in training updates.
    running: Option<Mutex<MeanAndVariance<Parameter>>>,
}

impl Layer {
    /// A layer in [`Mode::Train`]. `source` gives the values of each tensor, by its name and shape in PyTorch.
    pub(super) fn new<E>(
        spec: Spec,
        compute: &Compute,
        source: impl Fn(Role, &str, &[usize]) -> Result<Vec<f32>, E>,
    ) -> Result<Layer, E> {
        let conv = spec.conv;
        let parameter = |role, name: String| {
            let dims = if role == Role::Weight { conv.weight_shape() } else { [1, 1, 1, conv.outputs] };
            let layout = match (role, conv.kind) {
                (Role::Weight, ConvKind::Transposed) => StoredLayout::TransposedConv,
                (Role::Weight, _) => StoredLayout::Conv,
                _ => StoredLayout::Vector,
            };
            let stored = source(role, &name, &layout.shape(dims))?;
            Ok(Parameter { name, tensor: layout.load(stored, dims, compute), layout })
        };

        let weight = parameter(Role::Weight, format!("{}.weight", spec.name))?;
        let mut scale = None;
        let mut bias = None;
        let mut running = None;
        if let NormSpec::Batch(norm) = &spec.norm {
            scale = Some(parameter(Role::Scale, format!("{norm}.weight"))?);
            bias = Some(parameter(Role::Bias, format!("{norm}.bias"))?);
            let mean = parameter(Role::Mean, format!("{norm}.running_mean"))?;
            let variance = parameter(Role::Variance, format!("{norm}.running_var"))?;
            running = Some(Mutex::new(MeanAndVariance { mean, variance }));
        } else if spec.bias {
            bias = Some(parameter(Role::Bias, format!("{}.bias", spec.name))?);
        }

        let filter = new_filter(&spec, compute);
        let frozen = Layer { spec, mode: Mode::Frozen, compute: compute.clone(), weight, filter, scale, bias, running };
        Ok(frozen.in_mode(Mode::Train))
    }

    /// An independent copy, which costs next to nothing until one of the two is trained.
    pub fn in_mode(&self, mode: Mode) -> Layer {
        let running = self.running().map(|running| running.map(|statistic| statistic.in_mode(Mode::Frozen)));
        Layer {
            spec: self.spec.clone(),
            mode,
            compute: self.compute.clone(),
            weight: self.weight.in_mode(mode),
            filter: self.filter.clone(),
            scale: self.scale.as_ref().map(|scale| scale.in_mode(mode)),
            bias: self.bias.as_ref().map(|bias| bias.in_mode(mode)),
            running: running.map(Mutex::new),
        }
    }

    /// This layer with each output channel multiplied by its gain. It scales the weights, which costs less than scaling
    /// the maps, and their gradients flow back to this layer's.
    ///
    /// # Panics
    /// If the layer has a norm or an activation.
    pub fn scaled(&self, gains: &[f32]) -> Layer {
        let is_linear = self.spec.norm == NormSpec::None && self.spec.activation == Activation::None;
        assert!(is_linear, "{} is linear", self.spec.name);
        let gains = self.compute.tensor(gains.into(), [1, 1, 1, gains.len()]);
        let scaled = |parameter: &Parameter| parameter.with_tensor(parameter.tensor.clone() * gains.clone());
        Layer {
            spec: self.spec.clone(),
            mode: self.mode,
            compute: self.compute.clone(),
            weight: scaled(&self.weight),
            filter: new_filter(&self.spec, &self.compute),
            scale: None,
            bias: self.bias.as_ref().map(scaled),
            running: None,
        }
    }

    /// The weight, and then the scale and the bias if it has them.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        [&self.weight].into_iter().chain(&self.scale).chain(&self.bias)
    }

    /// Also drops the rearranged weights, which are about to be out of date.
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

    /// Moves each parameter and running statistic `share` of the way to the target's.
    pub(super) fn move_toward(&mut self, target: &Layer, share: f32) {
        for (ours, theirs) in self.parameters_mut().zip(target.parameters()) {
            ours.move_toward(theirs, share);
        }
        if let (Some(mut ours), Some(theirs)) = (self.running(), target.running()) {
            ours.mean.move_toward(&theirs.mean, share);
            ours.variance.move_toward(&theirs.variance, share);
        }
    }

    /// Each parameter and running statistic, by name, in PyTorch's layout.
    pub(super) fn export(&self) -> Vec<(String, Array)> {
        let stored = |parameter: &Parameter| (parameter.name.clone(), parameter.to_stored(parameter.tensor.clone()));
        let mut tensors: Vec<_> = self.parameters().map(stored).collect();
        if let Some(running) = self.running() {
            tensors.push(stored(&running.mean));
            tensors.push(stored(&running.variance));
        }
        tensors
    }

    fn running(&self) -> Option<MutexGuard<'_, MeanAndVariance<Parameter>>> {
        self.running.as_ref().map(|running| running.lock().expect("no thread panicked in a layer"))
    }

    /// The running statistics of a frozen batch norm, which it uses in place of the batch's.
    pub(super) fn fixed_statistics(&self) -> Option<MeanAndVariance<Tensor<4>>> {
        if self.mode == Mode::Train {
            return None;
        }
        Some(self.running()?.map(|statistic| statistic.tensor.clone()))
    }

    /// Moves the running statistics toward those of a batch of this many pixels. The batch's variance is the biased
    /// one, and as in PyTorch the running one is unbiased: `n / (n - 1)` times as large.
    pub(super) fn update_running_statistics(&self, batch: MeanAndVariance<Tensor<4>>, pixels: usize) {
        let Some(mut running) = self.running() else { return };
        let unbias = pixels as f32 / (pixels - 1).max(1) as f32;
        let kept = running.map(|statistic| statistic.tensor.clone() * (1.0 - MOMENTUM));
        running.mean.tensor = kept.mean + batch.mean.without_autodiff() * MOMENTUM;
        running.variance.tensor = kept.variance + batch.variance.without_autodiff() * (MOMENTUM * unbias);
    }
}

fn new_filter(spec: &Spec, compute: &Compute) -> Arc<Filter> {
    Arc::new(Filter::new(spec.conv, Isa::best(), compute.precision == Precision::Mixed))
}
