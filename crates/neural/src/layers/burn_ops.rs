//! Layers in Burn's own operations. GPUs run this, and the CPU's kernels are tested against it.

use super::Layer;
use super::spec::{Activation, Conv, Kind, Norm, Padding, Spec};
use burn::tensor::ops::{ConvOptions, ConvTransposeOptions, PadMode};
use burn::tensor::{Tensor, activation, module};
use pareido_kernels::NORM_EPSILON;

pub fn forward(layers: &[&Layer], x: Tensor<4>, addend: Option<Tensor<4>>) -> Tensor<4> {
    let y = layers.iter().fold(x, |x, layer| apply(layer, x));
    match addend {
        Some(addend) if addend.dims() == y.dims() => y + addend,
        Some(addend) => y + doubled(addend),
        None => y,
    }
}

/// Repeats each pixel and smooths the result.
fn doubled(x: Tensor<4>) -> Tensor<4> {
    let ([n, h, w, c], taps) = (x.dims(), Tensor::<1>::from_floats([0.25, 0.5, 0.25], &x.device()));
    let weight = (taps.clone().reshape([3, 1, 1, 1]) * taps.reshape([1, 3, 1, 1])).expand([3, 3, 1, c]);
    let repeated = x.reshape([n, h, 1, w, 1, c]).expand([n, h, 2, w, 2, c]).reshape([n, 2 * h, 2 * w, c]);
    convolve(&Spec::depthwise("", c).conv, repeated, weight)
}

fn apply(layer: &Layer, x: Tensor<4>) -> Tensor<4> {
    let mut y = convolve(&layer.spec.conv, x, layer.weight.tensor.clone());
    let add_bias = |y: Tensor<4>| layer.bias.iter().fold(y, |y, bias| y + bias.tensor.clone());
    y = match layer.spec.norm {
        Norm::None => add_bias(y),
        Norm::Instance => {
            y = add_bias(y);
            standardise(y.clone(), statistics(y, &[1, 2]))
        }
        Norm::Batch(_) => {
            let moments = layer.fixed_statistics().unwrap_or_else(|| {
                let moments = statistics(y.clone(), &[0, 1, 2]);
                layer.observe(moments.clone(), y.dims()[..3].iter().product());
                moments
            });
            add_bias(layer.scale.iter().fold(standardise(y, moments), |y, scale| y * scale.tensor.clone()))
        }
    };
    match layer.spec.activation {
        Activation::None => y,
        Activation::Relu { slope: 0.0 } => activation::relu(y),
        Activation::Relu { slope } => activation::leaky_relu(y, slope.into()),
        Activation::Tanh => y.tanh(),
    }
}

fn convolve(conv: &Conv, x: Tensor<4>, weight: Tensor<4>) -> Tensor<4> {
    let (mut x, mut pad) = (x.permute([0, 3, 1, 2]), conv.pad);
    if conv.padding == Padding::Reflect {
        (x, pad) = (x.pad([(pad, pad); 2], PadMode::Reflect), 0);
    }
    let y = if conv.kind == Kind::Transposed {
        let extra = conv.stride + 2 * pad - conv.kernel;
        let options = ConvTransposeOptions::new([conv.stride; 2], [pad; 2], [extra; 2], [1; 2], 1);
        module::conv_transpose2d(x, weight.permute([2, 3, 0, 1]), None, options)
    } else {
        let groups = if conv.kind == Kind::Depthwise { conv.inputs } else { 1 };
        let options = ConvOptions::new([conv.stride; 2], [pad; 2], [1; 2], groups);
        module::conv2d(x, weight.permute([3, 2, 0, 1]), None, options)
    };
    y.permute([0, 2, 3, 1])
}

/// The mean and the biased variance.
fn statistics(y: Tensor<4>, axes: &[usize]) -> [Tensor<4>; 2] {
    let mean = y.clone().mean_dims(axes);
    [mean.clone(), (y - mean).square().mean_dims(axes)]
}

fn standardise(y: Tensor<4>, [mean, variance]: [Tensor<4>; 2]) -> Tensor<4> {
    (y - mean) / (variance + NORM_EPSILON).sqrt()
}
