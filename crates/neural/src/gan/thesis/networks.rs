//! The reference implementation's networks, with its names for the weights.

use crate::compute::Compute;
use crate::gan::planes::{from_tensor, to_tensor};
use crate::gan::players::through_blocks;
use crate::layers::{Layers, Spec, through};
use crate::weights::Weights;
use burn::tensor::Tensor;
use pareido_stimuli::field::Field;
use pareido_stimuli::picture::RgbImage;

pub const FIRST_WEIGHT: &str = "model.1.weight";
/// The place of the first residual block in PyTorch's list of modules.
const FIRST_BLOCK: usize = 10;

/// Two halvings, residual blocks and two doublings (Johnson, Alahi and Fei-Fei 2016).
pub fn generator_specs(width: usize, blocks: usize) -> Vec<Spec> {
    let conv = |place: usize, inputs, outputs, kernel| Spec::conv(format!("model.{place}"), inputs, outputs, kernel);
    let inner = |block: usize, place: usize| {
        let name = format!("model.{}.conv_block.{place}", FIRST_BLOCK + block);
        Spec::conv(name, 4 * width, 4 * width, 3).reflect().instance_norm()
    };
    let after = FIRST_BLOCK + blocks;
    let mut specs = vec![
        conv(1, 3, width, 7).reflect().instance_norm().relu(),
        conv(4, width, 2 * width, 3).stride(2).instance_norm().relu(),
        conv(7, 2 * width, 4 * width, 3).stride(2).instance_norm().relu(),
    ];
    specs.extend((0..blocks).flat_map(|block| [inner(block, 1).relu(), inner(block, 5)]));
    specs.extend([
        conv(after, 4 * width, 2 * width, 3).transposed().instance_norm().relu(),
        conv(after + 3, 2 * width, width, 3).transposed().instance_norm().relu(),
        conv(after + 7, width, 3, 7).reflect().tanh(),
    ]);
    specs
}

pub fn count_blocks(weights: &Weights) -> usize {
    let is_block = |place: &usize| weights.tensors.contains_key(&format!("model.{place}.conv_block.1.weight"));
    (FIRST_BLOCK..).take_while(is_block).count()
}

pub fn translate(generator: &Layers, x: Tensor<4>) -> Tensor<4> {
    let (down, rest) = generator.split_at(3);
    let (blocks, up) = rest.split_at(rest.len() - 3);
    through(up, through_blocks(blocks, through(down, x)))
}

/// A size that is not divisible by 4 comes out rounded up, as in PyTorch.
pub fn translate_picture(generator: &Layers, picture: &RgbImage) -> RgbImage {
    let output = translate(generator, signed(picture, &generator[0].compute));
    Field::to_rgb(&from_tensor(output).map(|channel| channel.map(|value| (value + 1.0) / 2.0)))
}

/// From -1 to 1.
pub fn signed(picture: &RgbImage, compute: &Compute) -> Tensor<4> {
    to_tensor(&Field::channels(picture).map(|channel| channel.map(|value| 2.0 * value - 1.0)), compute)
}

/// The 70×70 PatchGAN (Isola et al. 2017).
pub fn critic_specs(width: usize) -> Vec<Spec> {
    let conv = |place: usize, inputs, outputs| Spec::conv(format!("model.{place}"), inputs, outputs, 4);
    vec![
        conv(0, 3, width).stride(2).leaky_relu(0.2),
        conv(2, width, 2 * width).stride(2).instance_norm().leaky_relu(0.2),
        conv(5, 2 * width, 4 * width).stride(2).instance_norm().leaky_relu(0.2),
        conv(8, 4 * width, 8 * width).instance_norm().leaky_relu(0.2),
        conv(11, 8 * width, 1),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_networks_have_the_published_numbers_of_parameters() {
        let count = |specs: Vec<Spec>| -> usize {
            specs.iter().map(|spec| spec.conv.weight_shape().iter().product::<usize>() + spec.conv.outputs).sum()
        };
        assert_eq!((count(generator_specs(64, 9)), count(critic_specs(64))), (11_378_179, 2_764_737));
    }
}
