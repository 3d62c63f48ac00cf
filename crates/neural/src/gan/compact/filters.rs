//! Layers that are set by hand and never learn.

use crate::compute::Compute;
use crate::layers::{Layer, Layers, Mode, Spec};
use crate::weights::{Array, Weights};

/// A tap of a 3×3 blur.
fn binomial(row: usize, column: usize) -> f32 {
    [0.25, 0.5, 0.25][row] * [0.25, 0.5, 0.25][column]
}

/// `tap` is asked for the weight at `[output, input, row, column]`.
fn fixed(spec: Spec, compute: &Compute, tap: impl Fn([usize; 4]) -> f32) -> Layer {
    let [side, _, inputs, outputs] = spec.conv.weight_shape();
    let place = |at: usize| [at / (side * side * inputs), at / (side * side) % inputs, at / side % side, at % side];
    let values = (0..outputs * inputs * side * side).map(place).map(tap).collect();
    let mut weights = Weights::default();
    weights.tensors.insert(format!("{}.weight", spec.name), Array { shape: vec![outputs, inputs, side, side], values });
    let layers = Layers::load([Spec { bias: false, ..spec }], &weights, compute).expect("weights made to fit");
    layers[0].in_mode(Mode::Frozen)
}

/// The channel of a sketch that a folded picture's channel belongs to, and its share there.
fn colour_of(folded: usize) -> (usize, f32) {
    if folded < 4 { (0, 0.25) } else { (folded - 3, 1.0) }
}

/// From a folded picture to its colours at a quarter of the size.
pub fn quartering(compute: &Compute) -> Layer {
    fixed(Spec::conv("quartering", 6, 3, 2).stride(2), compute, |[output, input, ..]| {
        let (colour, share) = colour_of(input);
        if colour == output { share / 4.0 } else { 0.0 }
    })
}

/// A Gaussian of one pixel, which at a quarter of the size is a sketch's blur.
pub fn blurring(compute: &Compute) -> Layer {
    const TAPS: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
    fixed(Spec::conv("blurring", 3, 3, 5).reflect(), compute, |[output, input, row, column]| {
        if output == input { TAPS[row] * TAPS[column] } else { 0.0 }
    })
}

pub const CRITIC_INPUTS: usize = 9;

/// From a folded picture to its fine detail, amplified, and its three local colours. Texture is far weaker than
/// colour, and a critic given raw pixels spends much of its training learning to see it.
pub fn sharpening(compute: &Compute) -> Layer {
    fixed(Spec::conv("sharpening", 6, CRITIC_INPUTS, 3).reflect(), compute, |[output, input, row, column]| {
        let (colour, share) = colour_of(input);
        let mean_of = |wanted: usize| if colour == wanted { share * binomial(row, column) } else { 0.0 };
        let itself = f32::from([input, row, column] == [output, 1, 1]);
        match output {
            0..4 => 6.0 * (itself - mean_of(0)),
            4..6 => 24.0 * (itself - mean_of(output - 3)),
            6 => mean_of(0),
            _ => 2.0 * mean_of(output - 6),
        }
    })
}
