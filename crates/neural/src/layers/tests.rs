//! The CPU's fused layer against the same layer in Burn's own operations and automatic differentiation.

use super::*;
use crate::adam::Adam;
use crate::compute::values;
use crate::weights::Storage;
use burn::tensor::Tensor;

type Forward = fn(&Layer, Tensor<4>, Option<Tensor<4>>) -> Tensor<4>;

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
        Spec::conv("upsampled", 16, 16, 3).upsampled().leaky_relu(0.2),
        Spec::conv("resized", 8, 5, 1).upsampled(),
        Spec::conv("last", 8, 3, 7).reflect().tanh(),
    ]
}

/// With biases, norms and running statistics that are not the identity.
fn unsettled(spec: Spec) -> Layers {
    let mut weights = Layers::random([spec.clone()], Init::He, Seed(1), &Compute::default()).export();
    for (name, array) in &mut weights.tensors {
        let mut rng = Seed(2).named(name).rng();
        array.values.iter_mut().for_each(|value| *value += rng.random_range(-0.2..0.2));
    }
    Layers::load([spec], &weights, &Compute::default()).unwrap()
}

/// The output, every gradient, and the stored numbers afterwards.
fn outcome(layer: Layer, forward: Forward, adds: bool) -> Vec<Vec<f32>> {
    let x = random([2, 9, 11, layer.spec.conv.inputs], 3).autodiff().require_grad();
    let shape = layer.spec.conv.output_shape(x.dims());
    let addend = adds.then(|| random(shape, 4).autodiff().require_grad());
    let y = forward(&layer, x.clone(), addend.clone());
    let gradients = (y.clone() * random(shape, 5)).sum().backward();
    let mut all = vec![values(y)];
    all.extend([x].into_iter().chain(addend).map(|input| values(input.grad(&gradients).unwrap())));
    all.extend(layer.parameters().filter_map(|parameter| parameter.gradient(&gradients)).map(|array| array.values));
    all.extend(layer.export().into_iter().map(|(_, array)| array.values));
    all
}

#[test]
fn the_fused_layer_matches_burns_operations_in_every_mode() {
    for layers in specs().into_iter().map(unsettled) {
        for (mode, adds) in [Mode::Train, Mode::Frozen].into_iter().flat_map(|m| [(m, false), (m, true)]) {
            let [fused, plain] =
                [extension::forward, burn_ops::forward].map(|f| outcome(layers[0].in_mode(mode), f, adds));
            assert_eq!(fused.len(), plain.len());
            for (index, (fused, plain)) in fused.iter().zip(&plain).enumerate() {
                let tolerance = 2e-4 * plain.iter().fold(1.0_f32, |largest, value| largest.max(value.abs()));
                let is_close =
                    fused.len() == plain.len() && fused.iter().zip(plain).all(|(a, b)| (a - b).abs() < tolerance);
                assert!(is_close, "part {index} of {} in {mode:?}, adding: {adds}", layers[0].spec.name);
            }
        }
    }
}

fn train(layers: &mut Layers, adam: &mut Adam, steps: std::ops::Range<u64>) {
    for step in steps {
        let y = layers.iter().fold(random([2, 8, 8, 3], step), |x, layer| layer.forward(x));
        adam.step(layers, &mut y.square().mean().backward(), 1e-2);
    }
}

#[test]
fn training_resumes_from_stored_state_to_the_same_bytes() {
    let (compute, specs) = (Compute::default(), || specs().into_iter().take(2));
    let stored =
        |weights: Weights| Weights::from_safetensors(&weights.to_safetensors(Storage::F32), "x".as_ref()).unwrap();
    let (mut layers, mut adam) = (Layers::random(specs(), Init::He, Seed(1), &compute), Adam::new(0.9, 0.999));
    train(&mut layers, &mut adam, 0..3);
    let (copy, before) = (layers.in_mode(Mode::Frozen), layers.export());
    let (mut resumed, mut resumed_adam) =
        (Layers::load(specs(), &stored(layers.export()), &compute).unwrap(), Adam::new(0.9, 0.999));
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
    let (mut average, target) = (random_layers(1).in_mode(Mode::Frozen), random_layers(2));
    assert_ne!(answer(&average), answer(&target));
    average.move_toward(&target, 1.0);
    assert_eq!(answer(&average), answer(&target));
}

/// `reference/layers_torch.py` makes the files.
#[test]
fn five_steps_with_batch_norm_and_weight_decay_end_where_pytorchs_do() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let [before, after] =
        ["layers_before.pth", "layers_after.pth"].map(|name| Weights::read(&fixtures.join(name)).unwrap());
    let specs = [Spec::conv("0", 3, 4, 3).stride(2).batch_norm("1").relu(), Spec::depthwise("3", 4)];
    let mut layers = Layers::load(specs, &before, &Compute::default()).unwrap();
    let pictures = Compute::default().tensor(before.tensors["pictures"].values.clone(), [2, 5, 6, 3]);
    let mut adam = Adam::new(0.9, 0.99).with_weight_decay(0.5);
    for _ in 0..5 {
        let y = layers[1].forward(layers[0].forward(pictures.clone()));
        adam.step(&mut layers, &mut y.square().mean().backward(), 0.01);
    }
    let found = layers.export().tensors;
    assert!(found.keys().eq(after.tensors.keys()));
    for (name, found) in found {
        let wanted = after.checked(&name, &found.shape).unwrap();
        assert!(found.values.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-5), "{name}");
    }
}
