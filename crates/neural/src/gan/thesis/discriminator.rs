//! The 70×70 PatchGAN (Isola et al. 2017): a score for each patch of a picture, under the reference implementation's
//! names for the weights.

use crate::layers::Spec;

const KERNEL: usize = 4;
const LEAKY_SLOPE: f32 = 0.2;

/// The layers, to be run in turn.
pub fn specs(width: usize) -> Vec<Spec> {
    // `module` is the convolution's place in PyTorch's list, which holds the norms and activations too.
    let conv = |module: usize, inputs, outputs| Spec::conv(format!("model.{module}"), inputs, outputs, KERNEL);
    vec![
        conv(0, 3, width).stride(2).leaky_relu(LEAKY_SLOPE),
        conv(2, width, 2 * width).stride(2).instance_norm().leaky_relu(LEAKY_SLOPE),
        conv(5, 2 * width, 4 * width).stride(2).instance_norm().leaky_relu(LEAKY_SLOPE),
        conv(8, 4 * width, 8 * width).instance_norm().leaky_relu(LEAKY_SLOPE),
        conv(11, 8 * width, 1),
    ]
}
