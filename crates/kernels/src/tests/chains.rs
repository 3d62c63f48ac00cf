//! Layers in a row against the same layers one by one.

use super::case::{Case, Outcome, Tolerance, dense, depthwise, layer, reflecting, thread_pools, transposed};
use super::cpu::instruction_sets;
use super::stale_memory::assert_ignores_stale_values;
use crate::activation::Activation;
use crate::chain::{Chain, LayerGradients, Wanted};
use crate::filter::Filter;
use crate::layer::{FusedLayer, NormKind};
use crate::maps::Maps;
use crate::simd::Isa;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

struct LayerCase {
    case: Case,
    norm: NormKind<'static>,
    activation: Activation,
}

/// Layers in which each algorithm reads a pending result, with maps of several bands.
fn network() -> Vec<LayerCase> {
    let relu = Activation::Relu { slope: 0.0 };
    let leaky = Activation::Relu { slope: 0.2 };
    let layers = [
        (dense(3, 16, 3), NormKind::Batch, relu),
        (depthwise(16, 1), NormKind::Instance, relu),
        (dense(16, 40, 1), NormKind::Batch, Activation::None),
        (depthwise(40, 2), NormKind::Batch, leaky),
        (depthwise(40, 1), NormKind::Instance, Activation::Tanh),
        (dense(40, 32, 3), NormKind::Instance, relu),
        (dense(32, 32, 3), NormKind::None, leaky),
        (transposed(32, 5), NormKind::Batch, relu),
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut shape = [3, 71, 59, 3];
    let mut network = Vec::new();
    for (conv, norm, activation) in layers {
        network.push(LayerCase { case: Case::new(conv, shape, &mut rng), norm, activation });
        shape = conv.output_shape(shape);
    }
    network
}

/// Runs the network as chains of this length, with an upsampled addend at the end. The outcome's weight gradient has
/// those of every parameter.
fn by_chains(network: &[LayerCase], isa: Isa, length: usize) -> Outcome {
    let filters: Vec<_> = network.iter().map(|each| Filter::new(each.case.conv, isa, false)).collect();
    let mut layers = Vec::new();
    for (LayerCase { case, norm, activation }, filter) in network.iter().zip(&filters) {
        layers.push(layer(filter, &case.weights, *norm, *activation));
    }
    let chains: Vec<&[FusedLayer]> = layers.chunks(length).collect();
    let input_shape = |chain: usize| network[chain * length].case.shape;

    // Any numbers will do for the addend.
    let last = &network[network.len() - 1].case;
    let [pictures, rows, columns, channels] = last.conv.output_shape(last.shape);
    let addend = Maps::new(&last.gradient[..last.gradient.len() / 4], [pictures, rows / 2, columns / 2, channels]);

    // The input, and then each chain's output.
    let mut maps = vec![network[0].case.x.clone()];
    let mut stages_by_chain = Vec::new();
    for (index, chain) in chains.iter().enumerate() {
        let is_last = index + 1 == chains.len();
        let x = Maps::new(&maps[index], input_shape(index));
        let (y, stages) = Chain(chain).forward(x, is_last.then_some(addend), true);
        maps.push(y);
        stages_by_chain.push(stages);
    }

    let mut gradient = last.gradient.clone();
    let mut parameter_gradients = Vec::new();
    for (index, stages) in stages_by_chain.into_iter().enumerate().rev() {
        let x = Maps::new(&maps[index], input_shape(index));
        let wanted = Wanted { input: true, weights: &vec![true; chains[index].len()] };
        let found = Chain(chains[index]).backward(x, &maps[index + 1], stages, &gradient, wanted);
        for gradients in found.layers.into_iter().rev() {
            let LayerGradients { weights, scale, bias } = gradients.unwrap();
            parameter_gradients.extend([weights, scale, bias].concat());
        }
        gradient = found.input.unwrap();
    }
    Outcome { y: maps.pop().unwrap(), input_gradient: gradient, weight_gradient: parameter_gradients }
}

#[test]
fn a_chain_gives_what_its_layers_give_one_by_one() {
    let network = network();
    let scalar_y = by_chains(&network, Isa::Scalar, 1).y;
    for &isa in instruction_sets() {
        // Another instruction set could round a value to the other side of a ReLU, so its gradients are no measure.
        let wanted = Outcome { y: scalar_y.clone(), ..by_chains(&network, isa, 1) };
        let found = by_chains(&network, isa, network.len());
        network[0].case.assert_close(&found, &wanted, Tolerance::everywhere(1e-4), isa);
    }
}

#[test]
fn a_chain_does_not_depend_on_what_scratch_held() {
    let network = network();
    for &isa in instruction_sets() {
        assert_ignores_stale_values(isa.name(), || by_chains(&network, isa, network.len()));
    }
}

#[test]
fn a_chain_does_not_depend_on_the_number_of_threads() {
    let network = network();
    let run = || by_chains(&network, Isa::best(), network.len());
    let [one, two, five] = thread_pools().map(|pool| pool.install(run));
    assert!(one == two && one == five);
}

/// For any `a` and `b`, `upsample(a) · b = a · backward(b)`.
#[test]
fn the_gradient_of_upsampling_is_its_adjoint() {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for &isa in instruction_sets() {
        for channels in [3, 8, 48] {
            let conv = dense(1, channels, 1);
            let rows = rng.random_range(1..9);
            let columns = rng.random_range(1..9);
            let small = Case::new(conv, [2, rows, columns, 1], &mut rng);
            let large = Case::new(conv, [2, 2 * rows, 2 * columns, 1], &mut rng);

            // With weights of zero, the output is the addend alone.
            let filter = Filter::new(conv, isa, false);
            let zeros = vec![0.0; channels];
            let layers = [layer(&filter, &zeros, NormKind::None, Activation::None)];
            let a = Maps::new(&small.gradient, conv.output_shape(small.shape));
            let b = Maps::new(&large.gradient, conv.output_shape(large.shape));
            let (upsampled_a, _) = Chain(&layers).forward(Maps::new(&large.x, large.shape), Some(a), false);
            let backward_b = Chain(&layers).upsample_backward(b);

            let difference = dot(&upsampled_a, &large.gradient) - dot(&small.gradient, &backward_b);
            assert!(difference.abs() < 1e-3, "{}", isa.name());
        }
    }
}

#[test]
fn a_flat_picture_stays_flat_through_instance_norms() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let convs = [reflecting(dense(3, 16, 7)), dense(16, 16, 3), dense(16, 16, 3)];
    let cases = convs.map(|conv| Case::new(conv, [1, 9, 9, conv.inputs], &mut rng));
    let flat = Maps::new(&[0.37; 9 * 9 * 3], [1, 9, 9, 3]);
    for &isa in instruction_sets() {
        let filters = convs.map(|conv| Filter::new(conv, isa, false));
        let layers = [0, 1, 2].map(|at| layer(&filters[at], &cases[at].weights, NormKind::Instance, Activation::None));
        let (y, _) = Chain(&layers).forward(flat, None, false);
        assert!(y.iter().all(|&value| value == 0.0), "{}", isa.name());
    }
}
