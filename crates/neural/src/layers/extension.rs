//! The backend extension: on the CPU a whole row of layers is one operation of Burn's graph, run by `pareido-kernels`.
//!
//! The operation's *parents* in the graph are whichever are tracked of the input, each layer's parameters and the
//! addend, in that order. The backward pass gives them their gradients in the same order.

use super::cpu_tensor::{contiguous, dims, from_values, in_order, maps, slice, untracked};
use super::layer::{Layer, MeanAndVariance};
use super::parameter::{Mode, Parameter};
use super::spec::NormSpec;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::{Autodiff, Flex};
use burn::tensor::Tensor;
use pareido_kernels::{Activation, Chain, Filter, FusedLayer, LayerGradients, NormKind, Stage, Wanted, on_pool};
use std::sync::Arc;

/// A longer row is cut into several operations.
const MAX_LAYERS: usize = 15;
/// Burn fixes an operation's number of parents at compile time. This is room for an input, an addend, and three
/// parameters of each layer.
const MAX_PARENTS: usize = 2 + 3 * MAX_LAYERS;
/// Each place for a parent costs time, and most operations need no more than these.
const FEW_PARENTS: usize = 6;

/// Each layer in turn, plus the addend, which is upsampled if it is smaller.
pub fn forward(layers: &[&Layer], x: Tensor<4>, addend: Option<Tensor<4>>) -> Tensor<4> {
    if layers.len() > MAX_LAYERS {
        let (first, rest) = layers.split_at(MAX_LAYERS);
        return forward(rest, forward(first, x, None), addend);
    }

    let parents = tracked_parents(layers, &x, addend.as_ref());
    let for_backward = !parents.is_empty();
    let snapshots: Vec<_> = layers.iter().map(|layer| LayerSnapshot::of(layer)).collect();
    let fused_layers: Vec<_> = snapshots.iter().map(LayerSnapshot::as_fused).collect();
    let x_values = contiguous(x.clone());
    let addend_values = addend.clone().map(contiguous);

    let (y, stages) =
        on_pool(|| Chain(&fused_layers).forward(maps(&x_values), addend_values.as_ref().map(maps), for_backward));

    let mut shape = x.dims();
    for (layer, stage) in layers.iter().zip(&stages) {
        shape = layer.spec.conv.output_shape(shape);
        update_batch_norm(layer, stage, shape);
    }
    let y = from_values(y, shape);
    if !for_backward {
        return untracked(y);
    }

    let tracked_addend_shape = addend.as_ref().filter(|addend| addend.is_tracked()).map(Tensor::dims);
    let saved =
        SavedForBackward { snapshots, stages, x: x_values, y, is_x_tracked: x.is_tracked(), tracked_addend_shape };
    if parents.len() <= FEW_PARENTS {
        add_to_graph::<FEW_PARENTS>(&parents, saved)
    } else {
        add_to_graph::<MAX_PARENTS>(&parents, saved)
    }
}

fn tracked_parents<'a>(layers: &[&'a Layer], x: &'a Tensor<4>, addend: Option<&'a Tensor<4>>) -> Vec<&'a Tensor<4>> {
    let parameters = layers.iter().flat_map(|layer| layer.parameters()).map(|parameter| &parameter.tensor);
    let candidates = [x].into_iter().chain(parameters).chain(addend);
    candidates.filter(|tensor| tensor.is_tracked()).collect()
}

/// Takes what a batch norm in training has measured, on an output of this shape, into its running statistics.
fn update_batch_norm(layer: &Layer, stage: &Stage, [pictures, rows, columns, channels]: [usize; 4]) {
    let (NormSpec::Batch(_), [measured]) = (&layer.spec.norm, &stage.statistics[..]) else { return };
    let tensor = |values: &[f32]| layer.compute.tensor(values.to_vec(), [1, 1, 1, channels]);
    let batch = MeanAndVariance { mean: tensor(&measured.mean), variance: tensor(&measured.variance) };
    layer.update_running_statistics(batch, pictures * rows * columns);
}

/// Records the operation, with places for `N` parents, and returns its output. Spare places repeat the last parent,
/// and give it no gradient.
fn add_to_graph<const N: usize>(parents: &[&Tensor<4>], saved: SavedForBackward) -> Tensor<4> {
    let primitive =
        |&parent: &&Tensor<4>| parent.clone().try_into_primitive::<Autodiff<Flex>>().expect("the tensor is on the CPU");
    let parents: Vec<_> = parents.iter().map(primitive).collect();
    let nodes: [_; N] = std::array::from_fn(|place| parents[place.min(parents.len() - 1)].node());

    let y = saved.y.clone();
    let output = match FusedChain.prepare::<NoCheckpointing>(nodes).compute_bound().stateful() {
        OpsKind::Tracked(operation) => operation.finish(Arc::new(saved), y),
        OpsKind::UnTracked(operation) => operation.finish(y),
    };
    Tensor::from_primitive::<Autodiff<Flex>>(output)
}

/// All that the kernels read of a layer, as it was in the forward pass.
struct LayerSnapshot {
    filter: Arc<Filter>,
    norm: NormSpec,
    activation: Activation,
    weight: FlexTensor,
    scale: Option<FlexTensor>,
    bias: Option<FlexTensor>,
    fixed_statistics: Option<MeanAndVariance<FlexTensor>>,
    trains: bool,
}

impl LayerSnapshot {
    fn of(layer: &Layer) -> LayerSnapshot {
        let numbers = |parameter: &Parameter| contiguous(parameter.tensor.clone());
        LayerSnapshot {
            filter: layer.filter.clone(),
            norm: layer.spec.norm.clone(),
            activation: layer.spec.activation,
            weight: numbers(&layer.weight),
            scale: layer.scale.as_ref().map(numbers),
            bias: layer.bias.as_ref().map(numbers),
            fixed_statistics: layer.fixed_statistics().map(|fixed| fixed.map(|tensor| contiguous(tensor.clone()))),
            trains: layer.mode == Mode::Train,
        }
    }

    fn as_fused(&self) -> FusedLayer<'_> {
        let norm = match (&self.norm, &self.fixed_statistics) {
            (_, Some(fixed)) => NormKind::Fixed { mean: slice(&fixed.mean), variance: slice(&fixed.variance) },
            (NormSpec::None, None) => NormKind::None,
            (NormSpec::Instance, None) => NormKind::Instance,
            (NormSpec::Batch(_), None) => NormKind::Batch,
        };
        // The kernels add the bias after the norm. One that comes before an instance norm is cancelled by it.
        let bias = self.bias.as_ref().filter(|_| self.norm != NormSpec::Instance);
        FusedLayer {
            filter: &self.filter,
            weights: slice(&self.weight),
            norm,
            scale: self.scale.as_ref().map(slice),
            bias: bias.map(slice),
            activation: self.activation,
        }
    }

    /// Pushes the gradients of the parameters that the layer has, in the order of [`Layer::parameters`].
    fn push_gradients(&self, mut found: LayerGradients, gradients: &mut Vec<FlexTensor>) {
        gradients.push(from_values(found.weights, dims(&self.weight)));
        if let Some(scale) = &self.scale {
            gradients.push(from_values(found.scale, dims(scale)));
        }
        if let Some(bias) = &self.bias {
            if self.norm == NormSpec::Instance {
                found.bias.fill(0.0);
            }
            gradients.push(from_values(found.bias, dims(bias)));
        }
    }
}

struct SavedForBackward {
    snapshots: Vec<LayerSnapshot>,
    stages: Vec<Stage>,
    x: FlexTensor,
    y: FlexTensor,
    is_x_tracked: bool,
    /// If there is an addend, and it is tracked.
    tracked_addend_shape: Option<[usize; 4]>,
}

impl SavedForBackward {
    /// One for each parent, from the `gradient` of the output.
    fn parent_gradients(self, gradient: FlexTensor) -> Vec<FlexTensor> {
        let SavedForBackward { snapshots, stages, x, y, is_x_tracked, tracked_addend_shape } = self;
        let layers: Vec<_> = snapshots.iter().map(LayerSnapshot::as_fused).collect();
        let trains: Vec<_> = snapshots.iter().map(|snapshot| snapshot.trains).collect();
        let chain = Chain(&layers);
        let wanted = Wanted { input: is_x_tracked, weights: &trains };
        let found = on_pool(|| chain.backward(maps(&x), slice(&y), stages, slice(&gradient), wanted));

        let mut gradients = Vec::new();
        if let Some(values) = found.input {
            gradients.push(from_values(values, dims(&x)));
        }
        for (snapshot, layer_gradients) in snapshots.iter().zip(found.layers) {
            if let Some(layer_gradients) = layer_gradients {
                snapshot.push_gradients(layer_gradients, &mut gradients);
            }
        }
        match tracked_addend_shape {
            Some(shape) if shape == dims(&y) => gradients.push(gradient),
            Some(shape) => gradients.push(from_values(chain.upsample_backward(maps(&gradient)), shape)),
            None => {}
        }
        gradients
    }
}

impl std::fmt::Debug for SavedForBackward {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.snapshots.iter().map(|snapshot| &snapshot.filter)).finish()
    }
}

/// The operation in Burn's graph.
#[derive(Debug)]
struct FusedChain;

impl<const N: usize> Backward<Flex, N> for FusedChain {
    /// Burn wants a state that can be cloned, and stages cannot be.
    type State = Arc<SavedForBackward>;

    fn backward(self, operation: Ops<Self::State, N>, all_gradients: &mut Gradients, _: &mut Checkpointer) {
        let Ops { parents, node, state } = operation;
        let saved = Arc::into_inner(state).expect("Burn keeps no copy");
        let output_gradient = in_order(all_gradients.consume::<Flex>(&node));
        for (parent, gradient) in parents.into_iter().flatten().zip(saved.parent_gradients(output_gradient)) {
            all_gradients.register::<Flex>(parent.id, gradient);
        }
    }
}
