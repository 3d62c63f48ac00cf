//! The CPU's fused layers against the same in Burn's own operations and automatic differentiation.

use super::forward::through;
use super::layer::Layer;
use super::list::{Init, Layers};
use super::parameter::Mode;
use super::spec::Spec;
use super::{burn_ops, extension};
use crate::adam::Adam;
use crate::compute::{Compute, values};
use crate::weights::{Storage, Weights};
use burn::tensor::Tensor;
use pareido_core::seed::Seed;
use rand::RngExt;

type Forward = fn(&[&Layer], Tensor<4>, Option<Tensor<4>>) -> Tensor<4>;

fn random(shape: [usize; 4], seed: u64) -> Tensor<4> {
    let mut rng = Seed(seed).rng();
    Compute::default().tensor((0..shape.iter().product()).map(|_| rng.random_range(-1.0..1.0)).collect(), shape)
}

fn specs() -> Vec<Spec> {
    vec![
        Spec::conv("stem", 3, 16, 3).stride(2).batch_norm("stem_norm").relu(),
        Spec::depthwise("depthwise", 16).batch_norm("depthwise_norm").relu(),
        Spec::depthwise("shrink", 9).stride(2).relu(),
        Spec::conv("head", 16, 6, 1),
        Spec::conv("wide", 3, 8, 7).reflect().instance_norm().relu(),
        Spec::conv("residual", 16, 32, 3).reflect().instance_norm(),
        Spec::conv("critic", 5, 20, 4).stride(2).leaky_relu(0.2),
        Spec::conv("transposed", 16, 8, 3).transposed().instance_norm().relu(),
        Spec::conv("leaky", 16, 16, 3).leaky_relu(0.2),
        Spec::conv("last", 8, 3, 7).reflect().tanh(),
    ]
}

/// Rows in which each algorithm reads a norm's result, and hands a gradient back to one.
fn chains() -> Vec<Vec<Spec>> {
    vec![
        vec![
            Spec::conv("a", 3, 16, 3).stride(2).batch_norm("a_norm").relu(),
            Spec::depthwise("b", 16).batch_norm("b_norm").relu(),
            Spec::conv("c", 16, 20, 1).batch_norm("c_norm").relu(),
            Spec::depthwise("d", 20).stride(2).relu(),
            Spec::conv("e", 20, 6, 1),
        ],
        vec![
            Spec::conv("a", 3, 16, 3).reflect().instance_norm().relu(),
            Spec::conv("b", 16, 32, 3).reflect().instance_norm().leaky_relu(0.2),
            // Among this many values, one is likely to round to either side of a ReLU's corner.
            Spec::conv("c", 32, 8, 3).transposed().instance_norm().tanh(),
            Spec::conv("d", 8, 3, 7).reflect().tanh(),
            Spec::conv("e", 3, 5, 4).stride(2).leaky_relu(0.2),
        ],
        // Longer than one operation holds.
        (0..17).map(|at| Spec::conv(format!("layer{at}"), 16, 16, 3).leaky_relu(0.5)).collect(),
    ]
}

/// With biases, norms and running statistics that are not the identity.
fn perturbed(specs: Vec<Spec>) -> Layers {
    let mut weights = Layers::random(specs.clone(), Init::He, Seed(1), &Compute::default()).export();
    for (name, array) in &mut weights.tensors {
        let mut rng = Seed(2).named(name).rng();
        let reach = if array.shape.len() == 1 { 0.2 } else { 0.02 };
        for value in &mut array.values {
            *value += rng.random_range(-reach..reach);
        }
    }
    Layers::load(specs, &weights, &Compute::default()).unwrap()
}

#[derive(Clone, Copy, Debug)]
enum AddendSize {
    None,
    Same,
    Half,
}

/// The output, every gradient, and the stored numbers afterwards.
fn outcome(layers: Layers, forward: Forward, addend_size: AddendSize) -> Vec<Vec<f32>> {
    let x = random([2, 8, 24, layers[0].spec.conv.inputs], 3).autodiff().require_grad();
    let shape = layers.iter().fold(x.dims(), |shape, layer| layer.spec.conv.output_shape(shape));
    let [pictures, rows, columns, channels] = shape;
    let addend_shape = match addend_size {
        AddendSize::None => None,
        AddendSize::Same => Some(shape),
        AddendSize::Half => Some([pictures, rows / 2, columns / 2, channels]),
    };
    let addend = addend_shape.map(|shape| random(shape, 4).autodiff().require_grad());

    let y = forward(&Vec::from_iter(&layers), x.clone(), addend.clone());
    let gradients = (y.clone() * random(shape, 5)).sum().backward();

    let mut parts = vec![values(y), values(x.grad(&gradients).unwrap())];
    if let Some(addend) = addend {
        parts.push(values(addend.grad(&gradients).unwrap()));
    }
    for parameter in layers.parameters() {
        if let Some(gradient) = parameter.gradient(&gradients) {
            parts.push(gradient.values);
        }
    }
    parts.extend(layers.export().tensors.into_values().map(|array| array.values));
    parts
}

/// The layers take the two `modes` by turns.
fn assert_fused_matches_burn(layers: &Layers, modes: [Mode; 2], addend_size: AddendSize) {
    let in_modes = || layers.iter().zip(modes.iter().cycle()).map(|(layer, &mode)| layer.in_mode(mode)).collect();
    let fused = outcome(in_modes(), extension::forward, addend_size);
    let plain = outcome(in_modes(), burn_ops::forward, addend_size);
    assert_eq!(fused.len(), plain.len());
    for (index, (fused, plain)) in fused.iter().zip(&plain).enumerate() {
        let tolerance = 2e-4 * plain.iter().fold(1.0_f32, |largest, value| largest.max(value.abs()));
        let is_close = fused.len() == plain.len() && fused.iter().zip(plain).all(|(a, b)| (a - b).abs() < tolerance);
        assert!(is_close, "part {index} of {:?} in {modes:?}, addend {addend_size:?}", layers[0].spec);
    }
}

#[test]
fn fused_layers_match_burns_operations_in_every_mode() {
    let single_layers = specs().into_iter().map(|spec| vec![spec]);
    for layers in single_layers.chain(chains()).map(perturbed) {
        for modes in [[Mode::Train; 2], [Mode::Frozen; 2], [Mode::Frozen, Mode::Train]] {
            for addend_size in [AddendSize::None, AddendSize::Same, AddendSize::Half] {
                assert_fused_matches_burn(&layers, modes, addend_size);
            }
        }
    }
}

fn train(layers: &mut Layers, adam: &mut Adam, steps: std::ops::Range<u64>) {
    for step in steps {
        let y = through(&*layers, random([2, 8, 8, 3], step));
        adam.step(layers, &mut [y.square().mean().backward()], 1e-2);
    }
}

#[test]
fn training_resumes_from_stored_state_to_the_same_bytes() {
    let compute = Compute::default();
    let specs = || specs().into_iter().take(2);
    let stored =
        |weights: Weights| Weights::from_safetensors(&weights.to_safetensors(Storage::F32), "x".as_ref()).unwrap();

    let mut layers = Layers::random(specs(), Init::He, Seed(1), &compute);
    let mut adam = Adam::new(0.9, 0.999);
    train(&mut layers, &mut adam, 0..3);
    let copy = layers.in_mode(Mode::Frozen);
    let before = layers.export();

    let mut resumed = Layers::load(specs(), &stored(layers.export()), &compute).unwrap();
    let mut resumed_adam = Adam::new(0.9, 0.999);
    resumed_adam.restore(&resumed, &stored(adam.export(&layers))).unwrap();

    train(&mut layers, &mut adam, 3..6);
    train(&mut resumed, &mut resumed_adam, 3..6);
    assert_eq!(layers.export().tensors, resumed.export().tensors);
    assert_ne!(layers.export().tensors, before.tensors);
    assert_eq!(copy.export().tensors, before.tensors, "a copy does not follow its original");
}

#[test]
fn an_average_that_moves_all_the_way_answers_as_its_target() {
    let random_layers = |seed| Layers::random([Spec::conv("a", 16, 16, 3)], Init::He, Seed(seed), &Compute::default());
    let answer = |layers: &Layers| values(layers[0].forward(random([1, 5, 5, 16], 0)));
    let mut average = random_layers(1).in_mode(Mode::Frozen);
    let target = random_layers(2);
    assert_ne!(answer(&average), answer(&target));
    average.move_toward(&target, 1.0);
    assert_eq!(answer(&average), answer(&target));
}

/// `reference/layers_torch.py` makes the files.
#[test]
fn five_steps_with_batch_norm_and_weight_decay_end_where_pytorchs_do() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let before = Weights::read(&fixtures.join("layers_before.pth")).unwrap();
    let after = Weights::read(&fixtures.join("layers_after.pth")).unwrap();

    let specs = [Spec::conv("0", 3, 4, 3).stride(2).batch_norm("1").relu(), Spec::depthwise("3", 4)];
    let mut layers = Layers::load(specs, &before, &Compute::default()).unwrap();
    let pictures = Compute::default().tensor(before.tensors["pictures"].values.clone(), [2, 5, 6, 3]);
    let mut adam = Adam::new(0.9, 0.99).with_weight_decay(0.5);
    for _ in 0..5 {
        let y = through(&layers, pictures.clone());
        adam.step(&mut layers, &mut [y.square().mean().backward()], 0.01);
    }

    let found = layers.export().tensors;
    assert!(found.keys().eq(after.tensors.keys()));
    for (name, found) in found {
        let wanted = after.checked(&name, &found.shape).unwrap();
        assert!(found.values.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-5), "{name}");
    }
}
