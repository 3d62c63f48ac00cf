//! The backend extension: on the CPU a whole layer is one operation of Burn's graph, run by `pareido-kernels`.

use super::Layer;
use super::spec::{Activation, Norm};
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Tensor, TensorData};
use pareido_kernels::{self as kernels, Filter, Maps, Saved, Wanted, on_pool};
use std::sync::Arc;

/// A CPU tensor's numbers, in order. They are copied only if they were not.
pub fn contiguous(tensor: Tensor<4>) -> FlexTensor {
    in_order(tensor.without_autodiff().try_into_primitive::<Flex>().expect("the tensor is on the CPU"))
}

fn in_order(tensor: FlexTensor) -> FlexTensor {
    if tensor.is_contiguous() { tensor } else { tensor.to_contiguous() }
}

pub fn slice(tensor: &FlexTensor) -> &[f32] {
    tensor.as_slice().expect("the tensor is contiguous f32")
}

/// Changes CPU tensors in place, or copies of those that are shared.
pub fn modify<const N: usize>(tensors: [Tensor<4>; N], change: impl FnOnce([&mut [f32]; N])) -> [Tensor<4>; N] {
    let mut tensors = tensors.map(contiguous);
    change(tensors.each_mut().map(|tensor| {
        let (start, end) = tensor.layout().contiguous_offsets().expect("the tensor is contiguous");
        &mut tensor.storage_mut()[start..end]
    }));
    tensors.map(Tensor::from_primitive::<Flex>)
}

fn wrap(values: Vec<f32>, shape: [usize; 4]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}

/// All that the kernels read, kept from the forward pass to the backward.
#[derive(Clone, Debug)]
struct Operands {
    filter: Arc<Filter>,
    norm: Norm,
    activation: Activation,
    x: FlexTensor,
    weight: FlexTensor,
    scale: Option<FlexTensor>,
    bias: Option<FlexTensor>,
    fixed: Option<[FlexTensor; 2]>,
}

impl Operands {
    fn layer(&self) -> kernels::Layer<'_> {
        let norm = match (&self.norm, &self.fixed) {
            (_, Some([mean, variance])) => kernels::Norm::Fixed { mean: slice(mean), variance: slice(variance) },
            (Norm::None, _) => kernels::Norm::None,
            (Norm::Instance, _) => kernels::Norm::Instance,
            (Norm::Batch(_), _) => kernels::Norm::Batch,
        };
        // The kernels add the bias after the norm. An instance norm would have cancelled it.
        let bias = self.bias.as_ref().filter(|_| self.norm != Norm::Instance).map(slice);
        let (weights, scale) = (slice(&self.weight), self.scale.as_ref().map(slice));
        kernels::Layer { filter: &self.filter, weights, norm, scale, bias, activation: self.activation }
    }

    fn x(&self) -> Maps<'_> {
        Maps::new(slice(&self.x), self.x.layout().shape().dims())
    }
}

pub fn forward(layer: &Layer, x: Tensor<4>, addend: Option<Tensor<4>>) -> Tensor<4> {
    let shape = layer.spec.conv.output_shape(x.dims());
    let addend = addend.map(|addend| if addend.dims() == shape { addend } else { addend.expand(shape) });
    let [scale, bias] = [&layer.scale, &layer.bias].map(|part| part.as_ref().map(|part| &part.tensor));
    let parents = [Some(&x), Some(&layer.weight.tensor), scale, bias, addend.as_ref()];
    let is_tracked = parents.iter().flatten().any(|parent| parent.is_tracked());
    let operands = Operands {
        filter: layer.filter.clone(),
        norm: layer.spec.norm.clone(),
        activation: layer.spec.activation,
        x: contiguous(x.clone()),
        weight: contiguous(layer.weight.tensor.clone()),
        scale: scale.cloned().map(contiguous),
        bias: bias.cloned().map(contiguous),
        fixed: layer.fixed_statistics().map(|both| both.map(contiguous)),
    };
    let summand = addend.clone().map(contiguous);
    let (y, saved) = on_pool(|| operands.layer().forward(operands.x(), summand.as_ref().map(slice), is_tracked));
    if let (Norm::Batch(_), [batch]) = (&layer.spec.norm, &saved.statistics[..]) {
        let batch = batch.clone().map(|values| layer.compute.tensor(values, [1, 1, 1, shape[3]]));
        layer.observe(batch, shape[..3].iter().product());
    }
    let y = wrap(y, shape);
    if !is_tracked {
        return Tensor::from_primitive::<Flex>(y);
    }
    // An operation has a fixed number of parents, so a constant stands in for those that are absent or untracked.
    let parents = parents.map(|parent| {
        let parent = parent.filter(|parent| parent.is_tracked()).cloned();
        let parent = parent.unwrap_or_else(|| layer.compute.tensor(vec![0.0], [1; 4]).autodiff());
        parent.try_into_primitive::<Autodiff<Flex>>().expect("the tensor is on the CPU").node()
    });
    Tensor::from_primitive::<Autodiff<Flex>>(
        match Fused.prepare::<NoCheckpointing>(parents).compute_bound().stateful() {
            OpsKind::Tracked(operation) => operation.finish((operands, y.clone(), Arc::new(saved)), y),
            OpsKind::UnTracked(operation) => operation.finish(y),
        },
    )
}

/// Its parents are the input, weight, scale, bias and addend.
#[derive(Debug)]
struct Fused;

impl Backward<Flex, 5> for Fused {
    type State = (Operands, FlexTensor, Arc<Saved>);

    fn backward(self, operation: Ops<Self::State, 5>, all: &mut Gradients, _: &mut Checkpointer) {
        let Ops { parents, node, state: (operands, y, saved) } = operation;
        let gradient = in_order(all.consume::<Flex>(&node));
        let wanted = Wanted { input: parents[0].is_some(), weights: parents[1].is_some() };
        let mut found =
            on_pool(|| operands.layer().backward(operands.x(), slice(&y), &saved, slice(&gradient), wanted));
        if operands.norm == Norm::Instance {
            found.bias.fill(0.0);
        }
        let like = |values, tensor: Option<&FlexTensor>| Some(wrap(values?, tensor?.layout().shape().dims()));
        let gradients = [
            like(found.input, Some(&operands.x)),
            like(found.weights, Some(&operands.weight)),
            like(Some(found.scale), operands.scale.as_ref()),
            like(Some(found.bias), operands.bias.as_ref()),
            Some(gradient),
        ];
        for (parent, gradient) in parents.into_iter().zip(gradients) {
            if let (Some(parent), Some(gradient)) = (parent, gradient) {
                all.register::<Flex>(parent.id, gradient);
            }
        }
    }
}
