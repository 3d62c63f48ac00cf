//! Layers that are set by hand and never learn.

use super::folded::{COLOUR_CHANNELS, FOLDED_CHANNELS, FOLDED_LUMAS, LUMA_CHANNEL};
use crate::compute::Compute;
use crate::layers::{Layer, Layers, Mode, Spec};
use crate::weights::{Array, Weights};

/// Binomial blurs along one axis, with standard deviations of 0.7 and 1 pixel.
const BLUR_3: [f32; 3] = [0.25, 0.5, 0.25];
const BLUR_5: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];

/// The detail in each channel of a folded picture, and then its three local colours.
pub const SHARPENED_CHANNELS: usize = FOLDED_CHANNELS + COLOUR_CHANNELS;
const LUMA_DETAIL_GAIN: f32 = 6.0;
const CHROMA_DETAIL_GAIN: f32 = 24.0;
const LOCAL_CHROMA_GAIN: f32 = 2.0;

/// Which weight of a convolution.
#[derive(Clone, Copy)]
struct WeightIndex {
    output: usize,
    input: usize,
    row: usize,
    column: usize,
}

/// A frozen layer with no bias.
fn fixed_layer(spec: Spec, compute: &Compute, weight_at: impl Fn(WeightIndex) -> f32) -> Layer {
    let [rows, columns, inputs, outputs] = spec.conv.weight_shape();
    let mut values = Vec::new();
    for output in 0..outputs {
        for input in 0..inputs {
            for row in 0..rows {
                for column in 0..columns {
                    values.push(weight_at(WeightIndex { output, input, row, column }));
                }
            }
        }
    }

    let mut weights = Weights::default();
    let in_pytorch_layout = Array { shape: vec![outputs, inputs, rows, columns], values };
    weights.tensors.insert(format!("{}.weight", spec.name), in_pytorch_layout);
    let layers = Layers::load([Spec { bias: false, ..spec }], &weights, compute).expect("weights made to fit");
    layers[0].in_mode(Mode::Frozen)
}

/// The colour that a channel of a folded picture belongs to.
fn colour_of(folded_channel: usize) -> usize {
    if folded_channel < FOLDED_LUMAS { LUMA_CHANNEL } else { 1 + (folded_channel - FOLDED_LUMAS) }
}

/// The weight of a folded picture's channel in the mean of a colour. Luma is the mean of four channels.
fn share_in_colour(folded_channel: usize, colour: usize) -> f32 {
    if colour_of(folded_channel) != colour {
        0.0
    } else if colour == LUMA_CHANNEL {
        1.0 / FOLDED_LUMAS as f32
    } else {
        1.0
    }
}

/// From a folded picture to its colours at a quarter of the size: the mean of each 2×2 block.
pub fn quartering(compute: &Compute) -> Layer {
    let spec = Spec::conv("quartering", FOLDED_CHANNELS, COLOUR_CHANNELS, 2).stride(2);
    fixed_layer(spec, compute, |WeightIndex { output, input, .. }| share_in_colour(input, output) / 4.0)
}

/// Blurs each colour by one pixel, which at a quarter of the size is a sketch's blur.
pub fn blurring(compute: &Compute) -> Layer {
    let spec = Spec::conv("blurring", COLOUR_CHANNELS, COLOUR_CHANNELS, BLUR_5.len()).reflect();
    fixed_layer(spec, compute, blurring_weight)
}

fn blurring_weight(WeightIndex { output, input, row, column }: WeightIndex) -> f32 {
    if output == input { BLUR_5[row] * BLUR_5[column] } else { 0.0 }
}

/// From a folded picture to its fine detail, amplified, and its three local colours. Texture is far weaker than
/// colour, and a discriminator given raw pixels spends much of its training learning to see it.
pub fn sharpening(compute: &Compute) -> Layer {
    let spec = Spec::conv("sharpening", FOLDED_CHANNELS, SHARPENED_CHANNELS, BLUR_3.len()).reflect();
    fixed_layer(spec, compute, sharpening_weight)
}

/// A local colour is a 3×3 blur of that colour. A channel's detail is the channel less its local colour.
fn sharpening_weight(WeightIndex { output, input, row, column }: WeightIndex) -> f32 {
    let in_local_colour = |colour| share_in_colour(input, colour) * (BLUR_3[row] * BLUR_3[column]);
    if output < FOLDED_CHANNELS {
        let colour = colour_of(output);
        let is_own_pixel = input == output && row == 1 && column == 1;
        let gain = if colour == LUMA_CHANNEL { LUMA_DETAIL_GAIN } else { CHROMA_DETAIL_GAIN };
        gain * (f32::from(is_own_pixel) - in_local_colour(colour))
    } else {
        let colour = output - FOLDED_CHANNELS;
        let gain = if colour == LUMA_CHANNEL { 1.0 } else { LOCAL_CHROMA_GAIN };
        gain * in_local_colour(colour)
    }
}
