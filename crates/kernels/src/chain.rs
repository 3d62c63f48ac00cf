//! Layers in a row and a sum, with as few passes over memory as their norms allow.

use crate::buffers::CowBuffer;
use crate::layer::FusedLayer;
use crate::maps::Maps;
use crate::norm::{Addend, PieceResults};
use crate::output::Epilogue;
use crate::shape::Shape;
use crate::stage::{Stage, StageGradient, ZGradient};
use crate::upsample;
use std::borrow::Cow;

/// Each layer in turn, of which there is at least one.
#[derive(Clone, Copy, Debug)]
pub struct Chain<'a>(pub &'a [FusedLayer<'a>]);

/// Which of the costly gradients to compute.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'a> {
    pub input: bool,
    /// For each layer, whether its [`LayerGradients`] are wanted.
    pub weights: &'a [bool],
}

/// Each is there if it was [`Wanted`].
#[derive(Debug)]
pub struct ChainGradients {
    pub input: Option<Vec<f32>>,
    pub layers: Vec<Option<LayerGradients>>,
}

/// Those of the scale and of the bias are there even if the layer has none.
#[derive(Debug)]
pub struct LayerGradients {
    pub weights: Vec<f32>,
    pub scale: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Chain<'_> {
    /// Returns the last layer's output plus `addend`, and each layer's stage. An addend with sides half as long is
    /// first upsampled bilinearly. Give `for_backward` if [`Chain::backward`] is to follow.
    ///
    /// # Panics
    /// If a slice has the wrong length, or the addend the wrong shape.
    pub fn forward(&self, x: Maps, addend: Option<Maps>, for_backward: bool) -> (Vec<f32>, Vec<Stage>) {
        let Chain(layers) = *self;
        let shape = layers.iter().fold(x.shape, |shape, layer| layer.filter.conv.shape_after(shape));

        let same_size_values: CowBuffer;
        let addend = match addend {
            None => Addend::None,
            Some(addend) if addend.shape == shape => {
                same_size_values = addend.all_lines();
                Addend::SameSize(&same_size_values)
            }
            Some(small) => {
                let upsampled = Shape { height: 2 * small.shape.height, width: 2 * small.shape.width, ..small.shape };
                assert_eq!(shape, upsampled, "the shape of the upsampled addend");
                Addend::HalfSize(small)
            }
        };

        let mut stages: Vec<Stage> = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            let input = stages.last().map_or(x, Stage::output);
            let is_last = index + 1 == layers.len();
            let stage = layer.forward(input, if is_last { addend } else { Addend::None }, for_backward);
            if !for_backward && let Some(previous) = stages.last_mut() {
                // Nothing will read them again.
                previous.values = Vec::new();
            }
            stages.push(stage);
        }

        let y = stages.last_mut().expect("a chain has a layer").take_output(addend, for_backward);
        (y, stages)
    }

    /// From the `gradient` of the output `y`, and the stages that came with `y`. The addend's gradient is `gradient`
    /// itself, or [`Chain::upsample_backward`] of it.
    ///
    /// # Panics
    /// If a slice has the wrong length.
    pub fn backward(
        &self,
        x: Maps,
        y: &[f32],
        mut stages: Vec<Stage>,
        gradient: &[f32],
        wanted: Wanted,
    ) -> ChainGradients {
        let Chain(layers) = *self;
        assert!(stages.len() == layers.len() && wanted.weights.len() == layers.len(), "one for each layer");
        let last = layers.len() - 1;
        let mut gradient = stages[last].backward_last(y, gradient, wanted.weights[last]);

        let mut layer_gradients = Vec::new();
        for (layer, &wants_weights) in layers.iter().zip(wanted.weights).rev() {
            // Dropping each stage when it is done with lets the next gradient have its memory.
            let stage = stages.pop().expect("a stage for each layer");
            let previous = stages.last();
            let input = previous.map_or(x, Stage::output);
            assert_eq!(layer.checked_output_shape(input), stage.shape, "the input of the forward pass");
            let z_gradient = ZGradient::new(&stage, gradient);

            // Each piece of the input's gradient goes back through the previous stage as soon as it is written.
            let previous_sums = PieceResults::new();
            let through_previous = |start, piece: &mut [f32]| {
                if let Some(previous) = previous {
                    previous.backward_in_place(start, piece, &previous_sums);
                }
            };
            let wants_input = previous.is_some() || wanted.input;
            let epilogue = wants_input.then_some(Epilogue { run: &through_previous, reads: &[] });
            let found = layer.filter.backward(layer.weights, input, z_gradient.maps(), epilogue, wants_weights);

            let ZGradient { scale_gradient: scale, bias_gradient: bias, .. } = z_gradient;
            layer_gradients.push(found.weights.map(|weights| LayerGradients { weights, scale, bias }));
            gradient = StageGradient { values: Cow::Owned(found.input.unwrap_or_default()), sums: previous_sums };
        }
        layer_gradients.reverse();
        ChainGradients { input: wanted.input.then(|| gradient.values.into_owned()), layers: layer_gradients }
    }

    /// The gradient of an addend that was upsampled, from the output's.
    ///
    /// # Panics
    /// If a side is odd.
    pub fn upsample_backward(&self, gradient: Maps) -> Vec<f32> {
        let Chain(layers) = *self;
        upsample::backward(layers[0].filter.isa, gradient)
    }
}
