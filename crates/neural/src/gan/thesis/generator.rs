//! The ResNet generator (Johnson, Alahi and Fei-Fei 2016): two halvings, residual blocks and two doublings.
//!
//! The weights have the reference implementation's names. Each is numbered by its place in PyTorch's list of modules,
//! which holds the paddings, norms and activations too.

use crate::compute::Compute;
use crate::gan::networks::through_blocks;
use crate::gan::settings::MAX_WIDTH;
use crate::gan::tensors::{from_tensor, to_tensor};
use crate::layers::{Layers, Spec, through};
use crate::weights::Weights;
use burn::tensor::Tensor;
use pareido_stimuli::field::Field;
use pareido_stimuli::picture::RgbImage;

/// The layers before the residual blocks.
const ENCODER_LAYERS: usize = 3;
/// The layers after them.
const DECODER_LAYERS: usize = 3;
const FIRST_BLOCK_MODULE: usize = 10;

pub fn specs(width: usize, blocks: usize) -> Vec<Spec> {
    let conv = |module: usize, inputs, outputs, kernel| Spec::conv(format!("model.{module}"), inputs, outputs, kernel);
    let mut specs = vec![
        conv(1, 3, width, 7).reflect().instance_norm().relu(),
        conv(4, width, 2 * width, 3).stride(2).instance_norm().relu(),
        conv(7, 2 * width, 4 * width, 3).stride(2).instance_norm().relu(),
    ];

    let decoder_module = FIRST_BLOCK_MODULE + blocks;
    for block in FIRST_BLOCK_MODULE..decoder_module {
        let block_conv = |module| Spec::conv(format!("model.{block}.conv_block.{module}"), 4 * width, 4 * width, 3);
        specs.push(block_conv(1).reflect().instance_norm().relu());
        specs.push(block_conv(5).reflect().instance_norm());
    }

    specs.push(conv(decoder_module, 4 * width, 2 * width, 3).transposed().instance_norm().relu());
    specs.push(conv(decoder_module + 3, 2 * width, width, 3).transposed().instance_norm().relu());
    specs.push(conv(decoder_module + 7, width, 3, 7).reflect().tanh());
    specs
}

/// The layers of the generator that these weights belong to, or `None` if it is not of this kind.
pub fn specs_of(weights: &Weights) -> Option<Vec<Spec>> {
    let has = |name: &str| weights.tensors.contains_key(name);
    // A norm with weights is a batch norm, which would load and give wrong pictures.
    if has("model.2.weight") {
        return None;
    }
    let &[width, ..] = weights.tensors.get("model.1.weight")?.shape.as_slice() else { return None };
    if !(1..=2 * MAX_WIDTH).contains(&width) {
        return None;
    }
    let blocks = (FIRST_BLOCK_MODULE..).take_while(|block| has(&format!("model.{block}.conv_block.1.weight"))).count();
    Some(specs(width, blocks))
}

/// From pictures of one domain to pictures of the other, both with values from -1 to 1.
pub fn forward(layers: &Layers, pictures: Tensor<4>) -> Tensor<4> {
    let (encoder, rest) = layers.split_at(ENCODER_LAYERS);
    let (blocks, decoder) = rest.split_at(rest.len() - DECODER_LAYERS);
    let features = through(encoder, pictures);
    let features = through_blocks(blocks, features);
    through(decoder, features)
}

/// A size that is not divisible by 4 comes out rounded up, as in PyTorch.
pub fn translate(layers: &Layers, picture: &RgbImage) -> RgbImage {
    let output = forward(layers, input_tensor(picture, &layers[0].compute));
    let channels = from_tensor(output).map(|channel| channel.map(|value| (value + 1.0) / 2.0));
    Field::to_rgb(&channels)
}

/// A batch of one picture, with values from -1 to 1.
pub fn input_tensor(picture: &RgbImage, compute: &Compute) -> Tensor<4> {
    let channels = Field::channels(picture).map(|channel| channel.map(|value| 2.0 * value - 1.0));
    to_tensor(&channels, compute)
}
