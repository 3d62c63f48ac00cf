//! Convolutions with random numbers to test on, and running them as a user would.

use crate::activation::Activation;
use crate::chain::{Chain, Wanted};
use crate::conv::{Conv, ConvKind, PaddingMode};
use crate::filter::Filter;
use crate::layer::{FusedLayer, NormKind};
use crate::maps::Maps;
use crate::simd::Isa;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub struct Case {
    pub conv: Conv,
    /// Of `x`.
    pub shape: [usize; 4],
    pub x: Vec<f32>,
    pub weights: Vec<f32>,
    /// Of the output.
    pub gradient: Vec<f32>,
}

/// Of a forward and a backward pass.
#[derive(PartialEq)]
pub struct Outcome {
    pub y: Vec<f32>,
    pub input_gradient: Vec<f32>,
    pub weight_gradient: Vec<f32>,
}

/// The Euclidean length of an error, as a share of that of the right answer.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// For the output and for the input's gradient.
    pub maps: f32,
    pub weights: f32,
}

impl Tolerance {
    pub const fn everywhere(share: f32) -> Tolerance {
        Tolerance { maps: share, weights: share }
    }
}

/// A dense convolution with stride 1, and the zero padding that keeps the size if the kernel is odd.
pub fn dense(inputs: usize, outputs: usize, kernel: usize) -> Conv {
    let padding = (kernel - 1) / 2;
    Conv { kind: ConvKind::Dense, inputs, outputs, kernel, stride: 1, padding, padding_mode: PaddingMode::Zero }
}

pub fn depthwise(channels: usize, stride: usize) -> Conv {
    Conv { kind: ConvKind::Depthwise, stride, ..dense(channels, channels, 3) }
}

pub fn transposed(inputs: usize, outputs: usize) -> Conv {
    Conv { kind: ConvKind::Transposed, stride: 2, ..dense(inputs, outputs, 3) }
}

pub fn reflecting(conv: Conv) -> Conv {
    Conv { padding_mode: PaddingMode::Reflect, ..conv }
}

pub fn with_stride_2(conv: Conv) -> Conv {
    Conv { stride: 2, ..conv }
}

/// A layer with no scale and no bias.
pub fn layer<'a>(filter: &'a Filter, weights: &'a [f32], norm: NormKind<'a>, activation: Activation) -> FusedLayer<'a> {
    FusedLayer { filter, weights, norm, scale: None, bias: None, activation }
}

/// With one thread, two and five.
pub fn thread_pools() -> [ThreadPool; 3] {
    [1, 2, 5].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

fn random_values(shape: [usize; 4], rng: &mut ChaCha8Rng) -> Vec<f32> {
    (0..shape.iter().product()).map(|_| rng.random_range(-1.0..1.0)).collect()
}

fn one_of<T: Copy>(choices: &[T], rng: &mut ChaCha8Rng) -> T {
    *choices.choose(rng).unwrap()
}

fn random_padding_mode(rng: &mut ChaCha8Rng) -> PaddingMode {
    if rng.random() { PaddingMode::Reflect } else { PaddingMode::Zero }
}

impl Case {
    pub fn new(conv: Conv, shape: [usize; 4], rng: &mut ChaCha8Rng) -> Case {
        let x = random_values(shape, rng);
        let weights = random_values(conv.weight_shape(), rng);
        let gradient = random_values(conv.output_shape(shape), rng);
        Case { conv, shape, x, weights, gradient }
    }

    /// Any kind of convolution, on small pictures.
    pub fn random(seed: u64) -> Case {
        const CHANNELS: [usize; 12] = [1, 3, 6, 9, 16, 20, 24, 32, 37, 48, 96, 128];
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let kind = one_of(&[ConvKind::Dense, ConvKind::Dense, ConvKind::Depthwise, ConvKind::Transposed], rng);
        let inputs = one_of(&CHANNELS, rng);
        let outputs = one_of(&CHANNELS, rng);
        let kernel = one_of(&[1, 2, 3, 3, 3, 3, 4, 7], rng);
        let stride = one_of(&[1, 1, 1, 2, 2, 3], rng);
        let padding_mode = random_padding_mode(rng);
        let conv = match kind {
            ConvKind::Dense => Conv { stride, padding_mode, ..dense(inputs, outputs, kernel) },
            ConvKind::Depthwise => depthwise(inputs, stride.min(2)),
            ConvKind::Transposed => Conv { kind, stride, ..dense(inputs, outputs, kernel) },
        };

        // From about the smallest picture that the convolution accepts.
        let is_odd_and_padded = conv.kernel % 2 == 1 && conv.padding > 0;
        let reflects = conv.padding_mode == PaddingMode::Reflect;
        let smallest = conv.kernel - conv.padding - usize::from(is_odd_and_padded) + usize::from(reflects);
        let rows = rng.random_range(smallest..smallest + 13);
        let columns = rng.random_range(smallest..smallest + 13);
        let pictures = rng.random_range(1..4);
        Case::new(conv, [pictures, rows, columns, inputs], rng)
    }

    /// One that Winograd's algorithm does, in 16 bits if it may.
    pub fn winograd(seed: u64) -> Case {
        const CHANNELS: [usize; 4] = [32, 48, 64, 80];
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let inputs = one_of(&CHANNELS, rng);
        let outputs = one_of(&CHANNELS, rng);
        let conv = Conv { padding_mode: random_padding_mode(rng), ..dense(inputs, outputs, 3) };
        let shape = [rng.random_range(1..6), rng.random_range(2..19), rng.random_range(2..19), inputs];
        Case::new(conv, shape, rng)
    }

    pub fn by_kernels(&self, isa: Isa, mixed: bool, norm: NormKind, activation: Activation) -> Outcome {
        let filter = Filter::new(self.conv, isa, mixed);
        let layers = [layer(&filter, &self.weights, norm, activation)];
        let x = Maps::new(&self.x, self.shape);
        let (y, stages) = Chain(&layers).forward(x, None, true);

        let wanted = Wanted { input: true, weights: &[true] };
        let mut gradients = Chain(&layers).backward(x, &y, stages, &self.gradient, wanted);
        let weight_gradient = gradients.layers.remove(0).unwrap().weights;
        Outcome { y, input_gradient: gradients.input.unwrap(), weight_gradient }
    }

    /// The convolution alone.
    pub fn convolved(&self, isa: Isa, mixed: bool) -> Outcome {
        self.by_kernels(isa, mixed, NormKind::None, Activation::None)
    }

    pub fn assert_close(&self, found: &Outcome, wanted: &Outcome, tolerance: Tolerance, isa: Isa) {
        let check = |what: &str, found: &[f32], wanted: &[f32], share: f32| {
            let error = found.iter().zip(wanted).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
            let size = wanted.iter().map(|value| value * value).sum::<f32>().sqrt();
            let is_close = found.len() == wanted.len() && error <= share * size + 1e-5;
            let Case { conv, shape, .. } = self;
            assert!(is_close, "{what} off by {error} in {size} for {conv:?} on {shape:?} with {}", isa.name());
        };
        check("output", &found.y, &wanted.y, tolerance.maps);
        check("input gradient", &found.input_gradient, &wanted.input_gradient, tolerance.maps);
        check("weight gradient", &found.weight_gradient, &wanted.weight_gradient, tolerance.weights);
    }
}

/// Large enough to be cut into several bands, chunks and partial sums.
pub fn large_cases() -> impl Iterator<Item = Case> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let cases = [
        (reflecting(dense(16, 32, 3)), [3, 45, 38]),
        (dense(128, 96, 3), [1, 49, 42]),
        (reflecting(dense(32, 48, 3)), [2, 7, 231]),
        (reflecting(dense(32, 3, 7)), [1, 61, 67]),
        (reflecting(dense(3, 16, 7)), [1, 67, 61]),
        (dense(272, 80, 4), [1, 14, 17]),
        (with_stride_2(dense(32, 32, 3)), [2, 75, 61]),
        (dense(16, 32, 1), [5, 75, 61]),
        (transposed(32, 16), [1, 45, 38]),
        (dense(272, 200, 1), [1, 401, 1]),
        (with_stride_2(dense(48, 96, 4)), [7, 20, 20]),
        (depthwise(32, 2), [2, 75, 61]),
        (depthwise(48, 1), [2, 43, 33]),
    ];
    cases
        .into_iter()
        .map(move |(conv, [pictures, rows, columns])| Case::new(conv, [pictures, rows, columns, conv.inputs], &mut rng))
}
