//! The gradients of a direct convolution.

use super::convolution::Direct;
use super::correlation::{Correlation, PaddedMaps};
use crate::border::Border;
use crate::conv::{Conv, ConvKind};
use crate::maps::Maps;
use crate::matrix::transpose_each;
use crate::output::{Epilogue, OutputMaps, write_maps};
use crate::product::NumberFormat;
use crate::simd::Isa;

/// Writes the input's gradient. `adjoint` has the convolution's backward layout and its transposed weights.
pub fn input_gradient(isa: Isa, conv: Conv, adjoint: &Direct, gradient: Maps, out: OutputMaps) {
    if conv.border() == Border::ZERO {
        return adjoint.apply(gradient, Border::ZERO, out);
    }
    // A reflected pixel appears more than once, so the padded input's gradient comes first.
    let padded_shape = conv.padded_shape(out.shape);
    let padded = write_maps(padded_shape, Epilogue::NONE, |padded| adjoint.apply(gradient, Border::ZERO, padded));
    conv.border().backward(isa, Maps::stored(&padded, padded_shape), conv.padding, out);
}

/// The gradient of a tap's weight is the sum of `input * output's gradient` over the pairs of pixels that it joins.
pub fn weight_gradient(isa: Isa, format: NumberFormat, conv: Conv, x: Maps, gradient: Maps) -> Vec<f32> {
    let Conv { inputs, outputs, kernel, stride, padding, .. } = conv;
    let correlate = |patches, pixels| Correlation { isa, format, patches, kernel, stride, pixels }.compute();
    let swap_channels = |taps: &[f32]| transpose_each(isa, taps, outputs, inputs).to_vec();

    if conv.kind == ConvKind::Transposed {
        // Each pixel of the input reaches a patch of the output.
        let taps = correlate(PaddedMaps::with_zeros(gradient, padding), PaddedMaps::with_zeros(x, 0));
        return swap_channels(&taps);
    }

    let padded_x = PaddedMaps { maps: x, border: conv.border(), padding };
    let has_few_outputs = 2 * outputs <= isa.lanes().min(inputs);
    if stride == 1 && has_few_outputs {
        // The outputs would leave vectors half empty, so the patches are taken from the gradient instead. That gives
        // the taps in reverse order.
        let reversed = correlate(PaddedMaps::with_zeros(gradient, kernel - 1), padded_x);
        let taps: Vec<&[f32]> = reversed.rchunks(inputs * outputs).collect();
        return swap_channels(&taps.concat());
    }
    correlate(padded_x, PaddedMaps::with_zeros(gradient, 0))
}
