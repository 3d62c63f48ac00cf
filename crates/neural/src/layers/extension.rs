//! The backend extension: on the CPU a whole row of layers is one operation of Burn's graph, run by `pareido-kernels`.

use super::spec::{Activation, Norm};
use super::{Layer, Mode, Parameter};
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, NodeGuard, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Tensor, TensorData};
use pareido_kernels::{self as kernels, Chain, Filter, Maps, Stage, Wanted, on_pool};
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

fn dims(tensor: &FlexTensor) -> [usize; 4] {
    tensor.layout().shape().dims()
}

fn maps(tensor: &FlexTensor) -> Maps<'_> {
    Maps::new(slice(tensor), dims(tensor))
}

fn wrap(values: Vec<f32>, shape: [usize; 4]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}

/// All that the kernels read of a layer, kept from the forward pass to the backward.
struct Operands {
    filter: Arc<Filter>,
    norm: Norm,
    activation: Activation,
    weight: FlexTensor,
    scale: Option<FlexTensor>,
    bias: Option<FlexTensor>,
    fixed: Option<[FlexTensor; 2]>,
    trains: bool,
}

impl Operands {
    fn of(layer: &Layer) -> Operands {
        let numbers = |parameter: &Parameter| contiguous(parameter.tensor.clone());
        Operands {
            filter: layer.filter.clone(),
            norm: layer.spec.norm.clone(),
            activation: layer.spec.activation,
            weight: numbers(&layer.weight),
            scale: layer.scale.as_ref().map(numbers),
            bias: layer.bias.as_ref().map(numbers),
            fixed: layer.fixed_statistics().map(|both| both.map(contiguous)),
            trains: layer.mode == Mode::Train,
        }
    }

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

    /// In the order of [`Layer::parameters`].
    fn gradients(&self, [of_weight, of_scale, mut of_bias]: [Vec<f32>; 3]) -> impl Iterator<Item = FlexTensor> {
        if self.norm == Norm::Instance {
            of_bias.fill(0.0);
        }
        let parameters = [Some(&self.weight), self.scale.as_ref(), self.bias.as_ref()];
        parameters
            .into_iter()
            .zip([of_weight, of_scale, of_bias])
            .filter_map(|(like, values)| Some(wrap(values, dims(like?))))
    }
}

/// An operation has a fixed number of parents: here an input, an addend, and up to three parameters of each layer.
const PARENTS: usize = 2 + 3 * MAX_LAYERS;
const MAX_LAYERS: usize = 15;
/// Each place costs time, and most operations need no more than these.
const FEW_PARENTS: usize = 6;

pub fn forward(layers: &[&Layer], x: Tensor<4>, addend: Option<Tensor<4>>) -> Tensor<4> {
    if let Some((first, rest @ [_, ..])) = layers.split_at_checked(MAX_LAYERS) {
        return forward(rest, forward(first, x, None), addend);
    }
    let parameters = layers.iter().flat_map(|layer| layer.parameters()).map(|parameter| &parameter.tensor);
    let parents: Vec<_> =
        [&x].into_iter().chain(parameters).chain(&addend).filter(|parent| parent.is_tracked()).collect();
    let operands: Vec<_> = layers.iter().map(|layer| Operands::of(layer)).collect();
    let (input, summand) = (contiguous(x.clone()), addend.clone().map(contiguous));
    let chain: Vec<_> = operands.iter().map(Operands::layer).collect();
    let (y, stages) = on_pool(|| Chain(&chain).forward(maps(&input), summand.as_ref().map(maps), !parents.is_empty()));

    let mut shape = x.dims();
    for (layer, stage) in layers.iter().zip(&stages) {
        shape = layer.spec.conv.output_shape(shape);
        if let (Norm::Batch(_), [batch]) = (&layer.spec.norm, &stage.statistics[..]) {
            let batch = batch.clone().map(|values| layer.compute.tensor(values, [1, 1, 1, shape[3]]));
            layer.observe(batch, shape[..3].iter().product());
        }
    }
    let y = wrap(y, shape);
    if parents.is_empty() {
        return Tensor::from_primitive::<Flex>(y);
    }
    let addend_shape = addend.as_ref().filter(|addend| addend.is_tracked()).map(Tensor::dims);
    let kept = Kept { operands, stages, x: input, y, is_input_tracked: x.is_tracked(), addend_shape };
    let primitive =
        |parent: &Tensor<4>| parent.clone().try_into_primitive::<Autodiff<Flex>>().expect("the tensor is on the CPU");
    let parents: Vec<_> = parents.into_iter().map(primitive).collect();
    let node = |place: usize| parents[place.min(parents.len() - 1)].node();
    if parents.len() <= FEW_PARENTS { record::<FEW_PARENTS>(node, kept) } else { record::<PARENTS>(node, kept) }
}

/// Spare places repeat the last parent, and give it nothing.
fn record<const N: usize>(node: impl Fn(usize) -> NodeGuard, kept: Kept) -> Tensor<4> {
    let (nodes, y) = (std::array::from_fn::<_, N, _>(node), kept.y.clone());
    Tensor::from_primitive::<Autodiff<Flex>>(match Fused.prepare::<NoCheckpointing>(nodes).compute_bound().stateful() {
        OpsKind::Tracked(operation) => operation.finish(Arc::new(kept), y),
        OpsKind::UnTracked(operation) => operation.finish(y),
    })
}

struct Kept {
    operands: Vec<Operands>,
    stages: Vec<Stage>,
    x: FlexTensor,
    y: FlexTensor,
    is_input_tracked: bool,
    /// If there is one, and it is tracked.
    addend_shape: Option<[usize; 4]>,
}

impl std::fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.operands.iter().map(|operands| &operands.filter)).finish()
    }
}

/// Its parents are whichever are tracked of the input, the parameters and the addend.
#[derive(Debug)]
struct Fused;

impl<const N: usize> Backward<Flex, N> for Fused {
    type State = Arc<Kept>;

    fn backward(self, operation: Ops<Self::State, N>, all: &mut Gradients, _: &mut Checkpointer) {
        let Ops { parents, node, state } = operation;
        let Kept { operands, stages, x, y, is_input_tracked, addend_shape } =
            Arc::into_inner(state).expect("Burn keeps no copy");
        let gradient = in_order(all.consume::<Flex>(&node));
        let (layers, trains): (Vec<_>, Vec<_>) =
            operands.iter().map(|operands| (operands.layer(), operands.trains)).unzip();
        let (chain, wanted) = (Chain(&layers), Wanted { input: is_input_tracked, weights: &trains });
        let found = on_pool(|| chain.backward(maps(&x), slice(&y), stages, slice(&gradient), wanted));

        let of_input = found.input.map(|values| wrap(values, dims(&x)));
        let of_layers =
            operands.iter().zip(found.layers).filter_map(|(operands, found)| Some(operands.gradients(found?)));
        let of_addend = addend_shape
            .map(|shape| if shape == dims(&y) { gradient } else { wrap(chain.undoubled(maps(&gradient)), shape) });
        let gradients = of_input.into_iter().chain(of_layers.flatten()).chain(of_addend);
        for (parent, gradient) in parents.into_iter().flatten().zip(gradients) {
            all.register::<Flex>(parent.id, gradient);
        }
    }
}
