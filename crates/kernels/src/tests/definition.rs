//! A convolution and its gradients in plain loops, sharing no code with the kernels.

use super::case::{Case, Outcome};
use crate::conv::{Conv, ConvKind, PaddingMode};

pub fn by_definition(case: &Case) -> Outcome {
    let conv = case.conv;
    let [pictures, height, width, _] = case.shape;
    let [_, out_height, out_width, _] = conv.output_shape(case.shape);
    let mut outcome = Outcome {
        y: vec![0.0; case.gradient.len()],
        input_gradient: vec![0.0; case.x.len()],
        weight_gradient: vec![0.0; case.weights.len()],
    };

    for out_pixel in 0..pictures * out_height * out_width {
        let picture = out_pixel / (out_height * out_width);
        let out_row = out_pixel / out_width % out_height;
        let out_column = out_pixel % out_width;
        for tap in 0..conv.kernel * conv.kernel {
            let row = input_at(conv, out_row, tap / conv.kernel, height);
            let column = input_at(conv, out_column, tap % conv.kernel, width);
            if let (Some(row), Some(column)) = (row, column) {
                let in_pixel = (picture * height + row) * width + column;
                join_pixels(case, in_pixel, tap, out_pixel, &mut outcome);
            }
        }
    }
    outcome
}

/// Adds the terms of one tap that joins one pixel of the input to one of the output.
fn join_pixels(case: &Case, in_pixel: usize, tap: usize, out_pixel: usize, outcome: &mut Outcome) {
    let Conv { kind, inputs, outputs, .. } = case.conv;
    let [_, _, inputs_per_output, _] = case.conv.weight_shape();
    for from in 0..inputs_per_output {
        for to in 0..outputs {
            let input = in_pixel * inputs + if kind == ConvKind::Depthwise { to } else { from };
            let weight = (tap * inputs_per_output + from) * outputs + to;
            let output = out_pixel * outputs + to;
            outcome.y[output] += case.x[input] * case.weights[weight];
            outcome.input_gradient[input] += case.gradient[output] * case.weights[weight];
            outcome.weight_gradient[weight] += case.gradient[output] * case.x[input];
        }
    }
}

/// Along an axis of `size` inputs, the one that a tap joins to an output.
fn input_at(conv: Conv, output: usize, tap: usize, size: usize) -> Option<usize> {
    let Conv { kind, stride, padding, padding_mode, .. } = conv;
    if kind == ConvKind::Transposed {
        return (0..size).find(|input| input * stride + tap == output + padding);
    }
    let mirrored = |input: usize| (padding_mode == PaddingMode::Reflect).then_some(input);
    let before = (1..=padding).rev().map(mirrored);
    let stored = (0..size).map(Some);
    let after = (1..=padding).map(|distance| mirrored((size - 1).saturating_sub(distance)));
    before.chain(stored).chain(after).nth(output * stride + tap).unwrap()
}
