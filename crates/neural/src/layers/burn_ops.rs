//! Layers in Burn's own operations. GPUs run this, and the CPU's kernels are tested against it.

use super::layer::{Layer, MeanAndVariance};
use super::spec::{NormSpec, Spec};
use burn::tensor::ops::{ConvOptions, ConvTransposeOptions, PadMode};
use burn::tensor::{Tensor, activation, module};
use pareido_kernels::{Activation, Conv, ConvKind, NORM_EPSILON, PaddingMode};

/// The axes that each kind of norm averages over.
const WITHIN_PICTURE: [usize; 2] = [1, 2];
const WITHIN_BATCH: [usize; 3] = [0, 1, 2];

/// Burn's convolutions take PyTorch's layouts. These permute ours to those, and the result back.
const TO_CHANNELS_FIRST: [usize; 4] = [0, 3, 1, 2];
const TO_CHANNELS_LAST: [usize; 4] = [0, 2, 3, 1];
const TO_OUTPUTS_FIRST: [usize; 4] = [3, 2, 0, 1];
const TO_INPUTS_FIRST: [usize; 4] = [2, 3, 0, 1];

/// Each layer in turn, plus the addend, which is upsampled if it is smaller.
pub fn forward(layers: &[&Layer], x: Tensor<4>, addend: Option<Tensor<4>>) -> Tensor<4> {
    let y = layers.iter().fold(x, |x, layer| apply(layer, x));
    match addend {
        Some(addend) if addend.dims() == y.dims() => y + addend,
        Some(addend) => y + upsample(addend),
        None => y,
    }
}

/// Bilinear, to twice the size. Repeating each pixel and smoothing by ¼, ½, ¼ gives ¾ of the nearest and ¼ of the next.
fn upsample(x: Tensor<4>) -> Tensor<4> {
    let [pictures, rows, columns, channels] = x.dims();
    let taps = Tensor::<1>::from_floats([0.25, 0.5, 0.25], &x.device());
    let kernel = taps.clone().reshape([3, 1, 1, 1]) * taps.reshape([1, 3, 1, 1]);
    let weight = kernel.expand([3, 3, 1, channels]);

    let repeated = x
        .reshape([pictures, rows, 1, columns, 1, channels])
        .expand([pictures, rows, 2, columns, 2, channels])
        .reshape([pictures, 2 * rows, 2 * columns, channels]);
    convolve(&Spec::depthwise("", channels).conv, repeated, weight)
}

fn apply(layer: &Layer, x: Tensor<4>) -> Tensor<4> {
    let z = convolve(&layer.spec.conv, x, layer.weight.tensor.clone());
    let normed = match layer.spec.norm {
        NormSpec::None => add_bias(layer, z),
        NormSpec::Instance => {
            let biased = add_bias(layer, z);
            standardise(biased.clone(), statistics(biased, &WITHIN_PICTURE))
        }
        NormSpec::Batch(_) => batch_norm(layer, z),
    };
    match layer.spec.activation {
        Activation::None => normed,
        Activation::Relu { slope: 0.0 } => activation::relu(normed),
        Activation::Relu { slope } => activation::leaky_relu(normed, slope.into()),
        Activation::Tanh => normed.tanh(),
    }
}

fn add_bias(layer: &Layer, z: Tensor<4>) -> Tensor<4> {
    match &layer.bias {
        Some(bias) => z + bias.tensor.clone(),
        None => z,
    }
}

fn batch_norm(layer: &Layer, z: Tensor<4>) -> Tensor<4> {
    let used = match layer.fixed_statistics() {
        Some(fixed) => fixed,
        None => {
            let [pictures, rows, columns, _] = z.dims();
            let measured = statistics(z.clone(), &WITHIN_BATCH);
            layer.update_running_statistics(measured.clone(), pictures * rows * columns);
            measured
        }
    };
    let scale = layer.scale.as_ref().expect("a batch norm has a scale");
    add_bias(layer, standardise(z, used) * scale.tensor.clone())
}

fn convolve(conv: &Conv, x: Tensor<4>, weight: Tensor<4>) -> Tensor<4> {
    let mut x = x.permute(TO_CHANNELS_FIRST);
    let mut zeros = conv.padding;
    if conv.padding_mode == PaddingMode::Reflect {
        x = x.pad([(conv.padding, conv.padding); 2], PadMode::Reflect);
        zeros = 0;
    }

    let stride = [conv.stride; 2];
    let dilation = [1; 2];
    let groups = if conv.kind == ConvKind::Depthwise { conv.inputs } else { 1 };
    let z = if conv.kind == ConvKind::Transposed {
        // This makes the output exactly `stride` times the input's size.
        let output_padding = conv.stride + 2 * zeros - conv.kernel;
        let options = ConvTransposeOptions::new(stride, [zeros; 2], [output_padding; 2], dilation, groups);
        module::conv_transpose2d(x, weight.permute(TO_INPUTS_FIRST), None, options)
    } else {
        let options = ConvOptions::new(stride, [zeros; 2], dilation, groups);
        module::conv2d(x, weight.permute(TO_OUTPUTS_FIRST), None, options)
    };
    z.permute(TO_CHANNELS_LAST)
}

/// The mean and the biased variance over these axes.
fn statistics(z: Tensor<4>, axes: &[usize]) -> MeanAndVariance<Tensor<4>> {
    let mean = z.clone().mean_dims(axes);
    let variance = (z - mean.clone()).square().mean_dims(axes);
    MeanAndVariance { mean, variance }
}

fn standardise(z: Tensor<4>, MeanAndVariance { mean, variance }: MeanAndVariance<Tensor<4>>) -> Tensor<4> {
    (z - mean) / (variance + NORM_EPSILON).sqrt()
}
