//! Small runs through every `unsafe` loop, for Miri and valgrind to watch. `.ci/memory` runs them under those.
//!
//! They are a program of their own for two reasons. They use only the public API, so they take the paths that users
//! take. And the unit tests' allocator fills new memory, which would hide a read of uninitialised memory from a
//! checker.
//!
//! Under Miri the pictures are tiny, and only the portable instruction sets exist. Neither checker can run AVX-512.

use pareido_kernels::{
    Activation, AdamState, AdamStep, Chain, Conv, ConvKind, Filter, FusedLayer, Isa, LayerGradients, Maps, NormKind,
    PaddingMode, Queries, Wanted,
};
use std::io::Write;

/// `[pictures, rows, columns]`. Odd and even sides end loops differently, and the largest are cut into several tasks.
const SIZES: &[[usize; 3]] = if cfg!(miri) { &[[1, 5, 6]] } else { &[[1, 4, 4], [2, 5, 6], [3, 14, 9], [1, 62, 57]] };

const RELU: Activation = Activation::Relu { slope: 0.0 };
const LEAKY_RELU: Activation = Activation::Relu { slope: 0.2 };

#[derive(Clone, Copy, Debug)]
struct LayerSpec {
    conv: Conv,
    norm: NormKind<'static>,
    activation: Activation,
}

fn plain(conv: Conv) -> LayerSpec {
    LayerSpec { conv, norm: NormKind::None, activation: Activation::None }
}

fn dense(inputs: usize, outputs: usize, kernel: usize) -> Conv {
    let padding = (kernel - 1) / 2;
    Conv { kind: ConvKind::Dense, inputs, outputs, kernel, stride: 1, padding, padding_mode: PaddingMode::Zero }
}

fn depthwise(channels: usize, stride: usize) -> Conv {
    Conv { kind: ConvKind::Depthwise, stride, ..dense(channels, channels, 3) }
}

fn reflecting(conv: Conv) -> Conv {
    Conv { padding_mode: PaddingMode::Reflect, ..conv }
}

/// Values from -1 to 1 that vary irregularly. The allocation has no spare room, so a checker sees any overrun.
fn values(len: usize) -> Vec<f32> {
    (0..len).map(|index| (index * 7919 % 211) as f32 / 105.0 - 1.0).collect()
}

/// Valgrind reports an uninitialised value only when a branch depends on it, as this one does.
fn assert_finite(values: &[f32], what: &str) {
    assert!(values.iter().all(|value| value.is_finite()), "{what}");
}

/// Runs a chain on every size and with every instruction set.
fn check(specs: &[LayerSpec]) {
    for &isa in Isa::supported() {
        for &[pictures, rows, columns] in SIZES {
            run_chain(specs, isa, [pictures, rows, columns, specs[0].conv.inputs]);
        }
    }
}

/// Forward with each kind of addend, and backward for each choice of gradients.
fn run_chain(specs: &[LayerSpec], isa: Isa, shape: [usize; 4]) {
    let what = format!("{specs:?} on {shape:?} with {}", isa.name());
    let filters: Vec<_> = specs.iter().map(|spec| Filter::new(spec.conv, isa, true)).collect();
    let weights: Vec<_> = specs.iter().map(|spec| values(spec.conv.weight_shape().iter().product())).collect();
    let mut layers = Vec::new();
    for ((spec, filter), weights) in specs.iter().zip(&filters).zip(&weights) {
        layers.push(FusedLayer {
            filter,
            weights,
            norm: spec.norm,
            scale: None,
            bias: None,
            activation: spec.activation,
        });
    }
    let chain = Chain(&layers);

    let x = values(shape.iter().product());
    let x = Maps::new(&x, shape);
    let out_shape = specs.iter().fold(shape, |shape, spec| spec.conv.output_shape(shape));
    let gradient = values(out_shape.iter().product());

    let (y, _) = chain.forward(x, Some(Maps::new(&gradient, out_shape)), false);
    assert_finite(&y, &what);

    let [pictures, rows, columns, channels] = out_shape;
    if rows.is_multiple_of(2) && columns.is_multiple_of(2) {
        let small = chain.upsample_backward(Maps::new(&gradient, out_shape));
        let (y, _) = chain.forward(x, Some(Maps::new(&small, [pictures, rows / 2, columns / 2, channels])), false);
        assert_finite(&y, &what);
    }

    let both = (true, true);
    let choices: &[_] = if cfg!(miri) { &[both] } else { &[both, (true, false), (false, true)] };
    for &(wants_input, wants_weights) in choices {
        let (y, stages) = chain.forward(x, None, true);
        assert_finite(&y, &what);
        let wanted = Wanted { input: wants_input, weights: &vec![wants_weights; specs.len()] };
        let gradients = chain.backward(x, &y, stages, &gradient, wanted);
        assert_finite(&gradients.input.unwrap_or_default(), &what);
        for LayerGradients { weights, scale, bias } in gradients.layers.into_iter().flatten() {
            assert_finite(&[weights, scale, bias].concat(), &what);
        }
    }
}

#[test]
fn the_instruction_sets_are_named() {
    let names: Vec<_> = Isa::supported().iter().map(|isa| isa.name()).collect();
    assert!(names.contains(&"portable"));
    // The harness hides what a passing test gives to `eprintln!`.
    writeln!(std::io::stderr(), "memory: running {}, and no other instruction set", names.join(", ")).unwrap();
}

#[test]
fn direct() {
    check(&[plain(Conv { stride: 2, ..dense(3, 9, 3) })]);
    // Few outputs, which are spread.
    check(&[plain(reflecting(dense(4, 1, 3)))]);
    check(&[plain(Conv { kind: ConvKind::Transposed, stride: 2, ..dense(2, 5, 3) })]);
    if !cfg!(miri) {
        check(&[plain(reflecting(dense(3, 16, 7))), plain(dense(16, 3, 4))]);
    }
}

#[test]
fn winograd() {
    check(&[plain(reflecting(dense(16, 16, 3)))]);
    if !cfg!(miri) {
        check(&[LayerSpec { conv: dense(20, 24, 3), norm: NormKind::Instance, activation: RELU }]);
    }
}

#[test]
fn pointwise() {
    check(&[plain(dense(5, 8, 1)), plain(dense(8, 19, 1))]);
}

#[test]
fn depthwise_between_norms() {
    let normed = |conv| LayerSpec { conv, norm: NormKind::Batch, activation: RELU };
    check(&[plain(depthwise(8, 1)), plain(depthwise(8, 2))]);
    check(&[normed(depthwise(8, 2)), normed(depthwise(8, 1)), normed(depthwise(8, 2))]);
}

#[test]
fn norms_and_activations() {
    let fixed = NormKind::Fixed { mean: &[0.1, -0.2, 0.3], variance: &[1.0, 0.5, 2.0] };
    check(&[
        LayerSpec { conv: dense(2, 8, 1), norm: NormKind::Instance, activation: LEAKY_RELU },
        LayerSpec { conv: dense(8, 5, 1), norm: NormKind::Batch, activation: Activation::Tanh },
        LayerSpec { conv: dense(5, 3, 1), norm: fixed, activation: RELU },
    ]);
}

#[test]
fn upsampled_addend() {
    // The output's sides are even at every size.
    check(&[plain(Conv { kind: ConvKind::Transposed, stride: 2, ..dense(1, 8, 2) })]);
}

#[test]
fn adam_and_nearest() {
    let step = AdamStep { beta1: 0.5, beta2: 0.9, rate: 0.1, square_correction: 2.0, epsilon: 1e-8, decay_factor: 1.0 };
    for &isa in Isa::supported() {
        let mut parameters = values(37);
        let state = AdamState { values: &mut parameters, means: &mut [0.0; 37], squares: &mut [0.0; 37] };
        step.apply(isa, &values(37), state);
        assert_finite(&parameters, isa.name());
    }

    let dimensions = 3;
    for best in Queries::new(&values(11 * dimensions), dimensions).best(&values(53 * dimensions)) {
        assert!(best.row < 53 && best.score.is_finite());
    }
}
