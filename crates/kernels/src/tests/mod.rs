//! Every instruction set that this CPU has, against the definition of a convolution, on random odd shapes.
//!
//! The norms' gradients are checked in `pareido-neural`, against Burn's automatic differentiation.

mod chains;
mod cpu;
mod memory;

pub use cpu::instruction_sets;

use crate::*;
use cpu::precisions;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

struct Case {
    conv: Conv,
    shape: [usize; 4],
    x: Vec<f32>,
    weights: Vec<f32>,
    gradient: Vec<f32>,
}

impl Case {
    fn new(conv: Conv, shape: [usize; 4], rng: &mut ChaCha8Rng) -> Case {
        let [x, weights, gradient] = [shape, conv.weight_shape(), conv.output_shape(shape)]
            .map(|shape| (0..shape.iter().product()).map(|_| rng.random_range(-1.0..1.0)).collect());
        Case { conv, shape, x, weights, gradient }
    }

    fn random(seed: u64) -> Case {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let kind = *[Kind::Dense, Kind::Dense, Kind::Depthwise, Kind::Transposed].choose(rng).unwrap();
        let [inputs, outputs] = [(); 2].map(|()| *[1, 3, 6, 9, 16, 20, 24, 32, 37, 48, 96, 128].choose(rng).unwrap());
        let kernel = *[1, 2, 3, 3, 3, 3, 4, 7].choose(rng).unwrap();
        let (stride, pad) = (*[1, 1, 1, 2, 2, 3].choose(rng).unwrap(), (kernel - 1) / 2);
        let padding = if rng.random() { Padding::Reflect } else { Padding::Zero };
        let conv = Conv { kind, inputs, outputs, kernel, stride, pad, padding };
        let conv = match kind {
            Kind::Depthwise => {
                Conv { outputs: inputs, kernel: 3, pad: 1, stride: stride.min(2), padding: Padding::Zero, ..conv }
            }
            Kind::Transposed => Conv { padding: Padding::Zero, ..conv },
            _ => conv,
        };
        let smallest =
            conv.kernel - conv.pad - conv.kernel % 2 * conv.pad.min(1) + usize::from(conv.padding == Padding::Reflect);
        let [rows, columns] = [(); 2].map(|()| rng.random_range(smallest..smallest + 13));
        Case::new(conv, [rng.random_range(1..4), rows, columns, inputs], rng)
    }

    /// One that Winograd's algorithm does, in 16 bits if it may.
    fn winograd(seed: u64) -> Case {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let [inputs, outputs] = [(); 2].map(|()| *[32, 48, 64, 80].choose(rng).unwrap());
        let padding = if rng.random() { Padding::Reflect } else { Padding::Zero };
        let conv = Conv { kind: Kind::Dense, inputs, outputs, kernel: 3, stride: 1, pad: 1, padding };
        Case::new(conv, [rng.random_range(1..6), rng.random_range(2..19), rng.random_range(2..19), inputs], rng)
    }

    /// The stored input that a tap joins to an output, along one axis.
    fn input_at(&self, output: usize, tap: usize, size: usize) -> Option<usize> {
        let Conv { kind, stride, pad, padding, .. } = self.conv;
        if kind == Kind::Transposed {
            return (0..size).find(|input| input * stride + tap == output + pad);
        }
        let pixels: Vec<_> = (0..size).map(Some).collect();
        let mirror = |at: usize| if padding == Padding::Reflect { pixels[at] } else { None };
        let (before, after) =
            ((1..=pad).rev().map(mirror), (1..=pad).map(|at| mirror((pixels.len() - 1).saturating_sub(at))));
        before.chain(pixels.iter().copied()).chain(after).nth(output * stride + tap).unwrap()
    }

    /// The output, and the gradients of the input and the weights.
    fn by_definition(&self) -> [Vec<f32>; 3] {
        let (Conv { kind, inputs, outputs, kernel, .. }, [_, height, width, _]) = (self.conv, self.shape);
        let ([_, rows, columns, _], depth) = (self.conv.output_shape(self.shape), self.conv.weight_shape()[2]);
        let [mut y, mut of_x, mut of_weights] =
            [&self.gradient, &self.x, &self.weights].map(|like| vec![0.0; like.len()]);
        for (pixel, tap) in (0..y.len() / outputs).flat_map(|pixel| (0..kernel * kernel).map(move |tap| (pixel, tap))) {
            let row = self.input_at(pixel / columns % rows, tap / kernel, height);
            let (Some(row), Some(column)) = (row, self.input_at(pixel % columns, tap % kernel, width)) else {
                continue;
            };
            let source = ((pixel / columns / rows * height + row) * width + column) * inputs;
            for from in 0..depth {
                for to in 0..outputs {
                    let i = source + if kind == Kind::Depthwise { to } else { from };
                    let (w, o) = ((tap * depth + from) * outputs + to, pixel * outputs + to);
                    y[o] += self.x[i] * self.weights[w];
                    of_x[i] += self.gradient[o] * self.weights[w];
                    of_weights[w] += self.gradient[o] * self.x[i];
                }
            }
        }
        [y, of_x, of_weights]
    }

    fn by_kernels(&self, isa: Isa, mixed: bool, norm: Norm, activation: Activation) -> [Vec<f32>; 3] {
        let filter = &Filter::new(self.conv, isa, mixed);
        let layer = Layer { filter, weights: &self.weights, norm, scale: None, bias: None, activation };
        let x = Maps::new(&self.x, self.shape);
        let (y, stages) = Chain(&[layer]).forward(x, None, true);
        let mut found =
            Chain(&[layer]).backward(x, &y, stages, &self.gradient, Wanted { input: true, weights: &[true] });
        let [of_weights, ..] = found.layers.remove(0).unwrap();
        [y, found.input.unwrap(), of_weights]
    }

    fn assert_close(&self, found: [Vec<f32>; 3], wanted: &[Vec<f32>; 3], tolerances: [f32; 3], isa: Isa) {
        let parts = ["output", "input gradient", "weight gradient"].into_iter().zip(tolerances);
        for ((found, wanted), (what, tolerance)) in found.iter().zip(wanted).zip(parts) {
            let error = found.iter().zip(wanted).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
            let size = wanted.iter().map(|value| value * value).sum::<f32>().sqrt();
            let is_close = found.len() == wanted.len() && error <= tolerance * size + 1e-5;
            assert!(
                is_close,
                "{what} off by {error} in {size} for {:?} on {:?} with {}",
                self.conv,
                self.shape,
                isa.name()
            );
        }
    }

    fn check(&self, isas: &[Isa]) {
        let wanted = self.by_definition();
        for &isa in isas {
            self.assert_close(self.by_kernels(isa, false, Norm::None, Activation::None), &wanted, [1e-5; 3], isa);
            if precisions(isa).contains(&true) {
                // Winograd's weight gradient magnifies the rounding to bf16 about five times.
                self.assert_close(
                    self.by_kernels(isa, true, Norm::None, Activation::None),
                    &wanted,
                    [5e-3, 5e-3, 2e-2],
                    isa,
                );
            }
        }
    }
}

/// Large enough to be cut into several bands, chunks and partial sums.
fn large_cases() -> impl Iterator<Item = Case> {
    let (mut rng, zero, reflect) = (ChaCha8Rng::seed_from_u64(0), Padding::Zero, Padding::Reflect);
    let cases = [
        (Kind::Dense, [16, 32], [3, 1], reflect, [3, 45, 38]),
        (Kind::Dense, [128, 96], [3, 1], zero, [1, 49, 42]),
        (Kind::Dense, [32, 48], [3, 1], reflect, [2, 7, 231]),
        (Kind::Dense, [32, 3], [7, 1], reflect, [1, 61, 67]),
        (Kind::Dense, [3, 16], [7, 1], reflect, [1, 67, 61]),
        (Kind::Dense, [272, 80], [4, 1], zero, [1, 14, 17]),
        (Kind::Dense, [32, 32], [3, 2], zero, [2, 75, 61]),
        (Kind::Dense, [16, 32], [1, 1], zero, [5, 75, 61]),
        (Kind::Transposed, [32, 16], [3, 2], zero, [1, 45, 38]),
        (Kind::Dense, [272, 200], [1, 1], zero, [1, 401, 1]),
        (Kind::Dense, [48, 96], [4, 2], zero, [7, 20, 20]),
        (Kind::Depthwise, [32, 32], [3, 2], zero, [2, 75, 61]),
        (Kind::Depthwise, [48, 48], [3, 1], zero, [2, 43, 33]),
    ];
    cases.into_iter().map(move |(kind, [inputs, outputs], [kernel, stride], padding, [pictures, rows, columns])| {
        let conv = Conv { kind, inputs, outputs, kernel, stride, pad: (kernel - 1) / 2, padding };
        Case::new(conv, [pictures, rows, columns, inputs], &mut rng)
    })
}

#[test]
fn random_convolutions_and_their_gradients_match_the_definition() {
    (0..200).for_each(|seed| Case::random(seed).check(instruction_sets()));
    (0..12).for_each(|seed| Case::winograd(seed).check(&instruction_sets()[..2]));
}

/// Equal pixels and equal weights bring every bound on the integers to its limit, as does a single loud channel.
#[test]
fn integer_products_do_not_overflow() {
    let isa = instruction_sets()[0];
    // Without 16-bit products, the same extremes go through floats.
    let mixed = precisions(isa).contains(&true);
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for (inputs, loud, size) in [(32, 32, 1.0), (256, 256, 1e6), (32, 1, 1.0), (256, 1, 1e-9)] {
        let conv =
            Conv { kind: Kind::Dense, inputs, outputs: 32, kernel: 3, stride: 1, pad: 1, padding: Padding::Zero };
        for pattern in [[1.0; 6], [1.0, 0.0, -2.7, 0.0, 1.0, 0.0], [0.0, -1.5, -2.25, 0.67, 1.0, 0.0]] {
            let mut case = Case::new(conv, [1, 12, 12, inputs], rng);
            let along = |at: usize| pattern[(at + 3) % 6];
            for (at, value) in case.x.iter_mut().enumerate() {
                *value = size * f32::from(at % inputs < loud) * along(at / inputs % 12) * along(at / inputs / 12);
            }
            case.weights.fill(1.0 / size);
            let ([found, ..], [wanted, ..]) =
                (case.by_kernels(isa, mixed, Norm::None, Activation::None), case.by_definition());
            assert!(
                found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 0.02 * 9.0 * loud as f32),
                "{inputs}, {loud}, {pattern:?}"
            );
        }
    }
}

#[test]
fn large_convolutions_and_their_gradients_match_the_definition() {
    large_cases().for_each(|case| case.check(&instruction_sets()[..2]));
}

#[test]
fn norms_and_activations_agree_across_instruction_sets() {
    for seed in 0..30 {
        let case = Case::random(seed);
        let norm = [Norm::None, Norm::Instance, Norm::Batch][seed as usize % 3];
        let activation = [Activation::Tanh, Activation::Relu { slope: 0.2 }][seed as usize % 2];
        let wanted = case.by_kernels(Isa::Scalar, false, norm, activation);
        for &isa in instruction_sets() {
            case.assert_close(case.by_kernels(isa, false, norm, activation), &wanted, [1e-3; 3], isa);
        }
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let pools = [1, 2, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for case in large_cases() {
        for &mixed in precisions(Isa::best()) {
            let run = || case.by_kernels(Isa::best(), mixed, Norm::Batch, Activation::Tanh);
            let [one, two, five] = pools.each_ref().map(|pool| pool.install(run));
            assert!(one == two && one == five, "{:?}", case.conv);
        }
    }
}

#[test]
fn tanh_is_within_a_few_roundings_everywhere() {
    let conv = Conv { kind: Kind::Dense, inputs: 1, outputs: 1, kernel: 1, stride: 1, pad: 0, padding: Padding::Zero };
    let x: Vec<_> = (-3000..3000).map(|step| (step as f32 / 300.0).powi(3)).collect();
    let case = Case { conv, shape: [1, 1, x.len(), 1], weights: vec![1.0], gradient: x.clone(), x };
    let [y, ..] = case.by_kernels(Isa::best(), false, Norm::None, Activation::Tanh);
    for (x, y) in case.x.iter().zip(y) {
        assert!((y - x.tanh()).abs() <= 1e-6 * x.tanh().abs(), "tanh({x}) = {y}");
    }
}
