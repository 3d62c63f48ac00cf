//! A convolution's algorithm, and its weights as that algorithm wants them.

use crate::buffers::Buffer;
use crate::conv::{Conv, ConvKind, PaddingMode};
use crate::depthwise;
use crate::direct::{self, Direct, DirectLayout};
use crate::maps::Maps;
use crate::matrix::{MatrixRef, transpose_each};
use crate::output::{Epilogue, InputGradient, OutputMaps, write_maps};
use crate::pointwise;
use crate::product::{NumberFormat, Panel};
use crate::simd::Isa;
use crate::tasks;
use crate::winograd::{TilePanels, Winograd};
use std::sync::OnceLock;

/// With fewer channels in or out, Winograd's transforms cost more than they save.
const MIN_WINOGRAD_CHANNELS: usize = 16;
/// Its transforms take whole vectors of channels, and the narrowest vector has this many lanes.
const WINOGRAD_CHANNEL_MULTIPLE: usize = 4;
/// Rounding its tiles to integers pays from this many channels, which must be whole AVX-512 vectors.
const MIN_I16_CHANNELS: usize = 32;
const I16_CHANNEL_MULTIPLE: usize = 16;
/// Rounding a direct convolution's input to bf16 pays if each value is then multiplied this many times.
const MIN_BF16_PRODUCTS: usize = 48;

/// Serves one value of the weights: they are rearranged on first use and kept. Make a new one when they change.
pub struct Filter {
    pub(crate) conv: Conv,
    pub(crate) isa: Isa,
    algorithm: Algorithm,
}

enum Algorithm {
    Depthwise,
    Pointwise(KeptWeights<Vec<Panel>>),
    Winograd(Winograd, KeptWeights<TilePanels>),
    Direct(NumberFormat, Box<KeptWeights<Direct>>),
}

/// The rearranged weights, each made when it is first needed.
struct KeptWeights<T> {
    forward: OnceLock<T>,
    /// For the input's gradient.
    transposed: OnceLock<T>,
}

/// Each is there if it was asked for.
pub(crate) struct ConvGradients {
    pub input: Option<Vec<f32>>,
    pub weights: Option<Vec<f32>>,
}

impl Algorithm {
    fn choose(conv: Conv, isa: Isa, may_use_16_bits: bool) -> Algorithm {
        let Conv { kind, inputs, outputs, kernel, stride, padding, padding_mode } = conv;
        assert!(padding_mode == PaddingMode::Zero || kind == ConvKind::Dense, "{conv:?} cannot reflect");
        if kind == ConvKind::Depthwise {
            let is_supported = kernel == 3 && padding == 1 && inputs == outputs && matches!(stride, 1 | 2);
            assert!(is_supported, "{conv:?} is not supported");
            return Algorithm::Depthwise;
        }

        let is_dense_with_stride_1 = kind == ConvKind::Dense && stride == 1;
        if is_dense_with_stride_1 && kernel == 1 && padding == 0 {
            return Algorithm::Pointwise(KeptWeights::new());
        }

        let fewest_channels = inputs.min(outputs);
        let channels_divide_by = |multiple| inputs.is_multiple_of(multiple) && outputs.is_multiple_of(multiple);
        let suits_winograd = fewest_channels >= MIN_WINOGRAD_CHANNELS && channels_divide_by(WINOGRAD_CHANNEL_MULTIPLE);
        if is_dense_with_stride_1 && kernel == 3 && padding == 1 && suits_winograd {
            let suits_integers = fewest_channels >= MIN_I16_CHANNELS && channels_divide_by(I16_CHANNEL_MULTIPLE);
            let format = if may_use_16_bits && suits_integers { NumberFormat::I16 } else { NumberFormat::F32 };
            let winograd = Winograd { isa, format, border: conv.border(), inputs, outputs };
            return Algorithm::Winograd(winograd, KeptWeights::new());
        }

        let suits_bf16 = kernel > 1 && kernel * kernel * fewest_channels >= MIN_BF16_PRODUCTS;
        let format = if may_use_16_bits && suits_bf16 { NumberFormat::Bf16 } else { NumberFormat::F32 };
        Algorithm::Direct(format, Box::new(KeptWeights::new()))
    }
}

impl Filter {
    /// With `mixed`, products are of 16-bit numbers where `isa` makes that quicker.
    ///
    /// # Panics
    /// If a depthwise convolution is not 3×3 with stride 1 or 2 and a padding of one zero, or a transposed one
    /// reflects.
    pub fn new(conv: Conv, isa: Isa, mixed: bool) -> Filter {
        Filter { conv, isa, algorithm: Algorithm::choose(conv, isa, mixed && isa.has_16_bit_products()) }
    }

    /// The convolution of `x`, after the epilogue.
    pub(crate) fn forward(&self, weights: &[f32], x: Maps, epilogue: Epilogue) -> Vec<f32> {
        let Filter { conv, isa, .. } = *self;
        write_maps(conv.shape_after(x.shape), epilogue, |out| match &self.algorithm {
            Algorithm::Depthwise => depthwise::forward(isa, conv.stride, weights, x, out),
            Algorithm::Pointwise(kept) => {
                let panels = get_or_make(&kept.forward, || self.pointwise_panels(weights, conv.outputs));
                pointwise::forward(isa, panels, x, out);
            }
            Algorithm::Winograd(winograd, kept) => {
                let transform = || winograd.transform_weights(weights, conv.inputs, conv.outputs);
                winograd.forward(get_or_make(&kept.forward, transform), x, out);
            }
            Algorithm::Direct(format, kept) => {
                let arrange = || Direct::new(DirectLayout::forward(isa, *format, conv), weights);
                get_or_make(&kept.forward, arrange).apply(x, conv.border(), out);
            }
        })
    }

    /// From the `gradient` of the convolution's result. The input's gradient is computed if it has an epilogue.
    pub(crate) fn backward(
        &self,
        weights: &[f32],
        x: Maps,
        gradient: Maps,
        input_epilogue: Option<Epilogue>,
        wants_weights: bool,
    ) -> ConvGradients {
        let mut found = ConvGradients { input: None, weights: None };
        // The depthwise pass writes the input's gradient even if nobody wants it.
        let needs_a_place = wants_weights && matches!(self.algorithm, Algorithm::Depthwise);
        if input_epilogue.is_some() || needs_a_place {
            let input = write_maps(x.shape, input_epilogue.unwrap_or(Epilogue::NONE), |out| {
                found.weights = self.backward_into(weights, x, gradient, Some(out), wants_weights);
            });
            found.input = input_epilogue.is_some().then_some(input);
        } else if wants_weights {
            found.weights = self.backward_into(weights, x, gradient, None, true);
        }
        found
    }

    /// Writes the input's gradient if given a place for it, and returns the weights' if it is wanted.
    fn backward_into(
        &self,
        weights: &[f32],
        x: Maps,
        gradient: Maps,
        out: Option<OutputMaps>,
        wants_weights: bool,
    ) -> Option<Vec<f32>> {
        let Filter { conv, isa, .. } = *self;
        let transposed = || transpose_each(isa, weights, conv.inputs, conv.outputs);
        match &self.algorithm {
            Algorithm::Depthwise => {
                let out = out.expect("a depthwise convolution is given a place");
                let weight_gradient = depthwise::backward(isa, conv.stride, weights, x, gradient, out);
                wants_weights.then_some(weight_gradient)
            }
            Algorithm::Pointwise(kept) => {
                let pack = || self.pointwise_panels(&transposed(), conv.inputs);
                let input =
                    out.map(|out| InputGradient { transposed_weights: &get_or_make(&kept.transposed, pack)[..], out });
                pointwise::backward(isa, x, gradient, input, wants_weights)
            }
            Algorithm::Winograd(winograd, kept) => {
                let transform = || winograd.transform_weights(&transposed(), conv.outputs, conv.inputs);
                let backward = |out: Option<OutputMaps>, wants_weights| {
                    let input = out
                        .map(|out| InputGradient { transposed_weights: get_or_make(&kept.transposed, transform), out });
                    winograd.backward(x, gradient, input, wants_weights)
                };
                // The two gradients share some work, but are better apart than leaving all threads but one idle.
                if wants_weights && out.is_some() && winograd.is_one_task(x.shape) {
                    let (_, weight_gradient) = tasks::join(|| backward(out, false), || backward(None, true));
                    return weight_gradient;
                }
                backward(out, wants_weights)
            }
            Algorithm::Direct(format, kept) => {
                let arrange = || Direct::new(DirectLayout::backward(isa, *format, conv), &transposed());
                let write_input_gradient = || {
                    if let Some(out) = out {
                        direct::input_gradient(isa, conv, get_or_make(&kept.transposed, arrange), gradient, out);
                    }
                };
                let weight_gradient =
                    || wants_weights.then(|| direct::weight_gradient(isa, *format, conv, x, gradient));
                let ((), weight_gradient) = tasks::join(write_input_gradient, weight_gradient);
                weight_gradient
            }
        }
    }

    fn pointwise_panels(&self, matrix: &[f32], columns: usize) -> Vec<Panel> {
        Panel::pack_all(self.isa, NumberFormat::F32, MatrixRef::new(matrix, columns), Buffer::shared)
    }
}

impl std::fmt::Debug for Filter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.conv.fmt(formatter)
    }
}

impl<T> KeptWeights<T> {
    fn new() -> KeptWeights<T> {
        KeptWeights { forward: OnceLock::new(), transposed: OnceLock::new() }
    }
}

/// Unlike [`OnceLock::get_or_init`], it holds no lock while it makes the value. A thread that waits for its subtasks
/// may take up another task that needs the same value, and would deadlock.
fn get_or_make<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    if let Some(value) = cell.get() {
        return value;
    }
    let value = make();
    cell.get_or_init(|| value)
}
