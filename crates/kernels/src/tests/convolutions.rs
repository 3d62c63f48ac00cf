//! Single layers.

use super::case::{Case, Tolerance, dense, large_cases, thread_pools};
use super::cpu::{instruction_sets, precisions, widest_instruction_sets};
use super::definition::by_definition;
use crate::activation::Activation;
use crate::layer::NormKind;
use crate::simd::Isa;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

const IN_F32: Tolerance = Tolerance::everywhere(1e-5);
/// Winograd's weight gradient magnifies the rounding to bf16 about five times.
const IN_16_BITS: Tolerance = Tolerance { maps: 5e-3, weights: 2e-2 };

fn assert_matches_the_definition(case: &Case, isas: &[Isa]) {
    let wanted = by_definition(case);
    for &isa in isas {
        for &mixed in precisions(isa) {
            let tolerance = if mixed { IN_16_BITS } else { IN_F32 };
            case.assert_close(&case.convolved(isa, mixed), &wanted, tolerance, isa);
        }
    }
}

#[test]
fn random_convolutions_and_their_gradients_match_the_definition() {
    for seed in 0..200 {
        assert_matches_the_definition(&Case::random(seed), instruction_sets());
    }
    for seed in 0..12 {
        assert_matches_the_definition(&Case::winograd(seed), widest_instruction_sets());
    }
}

#[test]
fn large_convolutions_and_their_gradients_match_the_definition() {
    for case in large_cases() {
        assert_matches_the_definition(&case, widest_instruction_sets());
    }
}

/// A picture that repeats `pattern` along both axes, times `amplitude`, in its first `loud_channels`. The others are
/// zero, and every weight is `1 / amplitude`.
fn extreme_case(inputs: usize, loud_channels: usize, amplitude: f32, pattern: [f32; 6], rng: &mut ChaCha8Rng) -> Case {
    const SIDE: usize = 12;
    let mut case = Case::new(dense(inputs, 32, 3), [1, SIDE, SIDE, inputs], rng);
    // The shift lines the pattern up with the second tile's window, which starts at pixel 3.
    let along_axis = |position: usize| pattern[(position + 3) % 6];
    for (offset, value) in case.x.iter_mut().enumerate() {
        let pixel = offset / inputs;
        let is_loud = offset % inputs < loud_channels;
        *value = amplitude * f32::from(is_loud) * along_axis(pixel % SIDE) * along_axis(pixel / SIDE);
    }
    case.weights.fill(1.0 / amplitude);
    case
}

/// Equal pixels and equal weights bring every bound on the integers to its limit, as does a single loud channel.
#[test]
fn integer_products_do_not_overflow() {
    // A flat picture, and two rows of the input's transform, each of which makes one point as large as it can be.
    const PATTERNS: [[f32; 6]; 3] = [[1.0; 6], [1.0, 0.0, -2.7, 0.0, 1.0, 0.0], [0.0, -1.5, -2.25, 0.67, 1.0, 0.0]];
    let isa = instruction_sets()[0];
    // Without 16-bit products, the same extremes go through floats.
    let mixed = precisions(isa).contains(&true);
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for (inputs, loud_channels, amplitude) in [(32, 32, 1.0), (256, 256, 1e6), (32, 1, 1.0), (256, 1, 1e-9)] {
        for pattern in PATTERNS {
            let case = extreme_case(inputs, loud_channels, amplitude, pattern, rng);
            let found = case.convolved(isa, mixed).y;
            let wanted = by_definition(&case).y;
            let flat_output = 9.0 * loud_channels as f32;
            let is_close = found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 0.02 * flat_output);
            assert!(is_close, "{inputs}, {loud_channels}, {pattern:?}");
        }
    }
}

#[test]
fn norms_and_activations_agree_across_instruction_sets() {
    for seed in 0..30 {
        let case = Case::random(seed);
        let norm = [NormKind::None, NormKind::Instance, NormKind::Batch][seed as usize % 3];
        let activation = [Activation::Tanh, Activation::Relu { slope: 0.2 }][seed as usize % 2];
        let wanted = case.by_kernels(Isa::Scalar, false, norm, activation);
        for &isa in instruction_sets() {
            let found = case.by_kernels(isa, false, norm, activation);
            case.assert_close(&found, &wanted, Tolerance::everywhere(1e-3), isa);
        }
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let pools = thread_pools();
    for case in large_cases() {
        for &mixed in precisions(Isa::best()) {
            let run = || case.by_kernels(Isa::best(), mixed, NormKind::Batch, Activation::Tanh);
            let [one, two, five] = pools.each_ref().map(|pool| pool.install(run));
            assert!(one == two && one == five, "{:?}", case.conv);
        }
    }
}

#[test]
fn tanh_is_within_a_few_roundings_everywhere() {
    let x: Vec<_> = (-3000..3000).map(|step| (step as f32 / 300.0).powi(3)).collect();
    let case = Case { conv: dense(1, 1, 1), shape: [1, 1, x.len(), 1], weights: vec![1.0], gradient: x.clone(), x };
    let y = case.by_kernels(Isa::best(), false, NormKind::None, Activation::Tanh).y;
    for (x, y) in case.x.iter().zip(y) {
        assert!((y - x.tanh()).abs() <= 1e-6 * x.tanh().abs(), "tanh({x}) = {y}");
    }
}
