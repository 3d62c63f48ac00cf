//! The compact scene-to-face generator: a blur and a small correction, at a quarter of the size.
//!
//! It cannot see fine detail, so the other generator cannot satisfy the cycle loss by hiding the face there (Chu,
//! Zhmoginov and Sandler 2017).

use super::filters;
use super::init::{LEAKY_SLOPE, LayerInit};
use crate::compute::Compute;
use crate::layers::{Layer, Spec, through_adding};
use burn::tensor::Tensor;

const WIDTH: usize = 16;
/// The factor on each colour of the correction.
const CORRECTION_GAINS: [f32; 3] = [0.1; 3];

/// The part of the generator that does not learn.
pub struct ReverseGenerator {
    blurring: Layer,
}

impl ReverseGenerator {
    pub fn new(compute: &Compute) -> ReverseGenerator {
        ReverseGenerator { blurring: filters::blurring(compute) }
    }

    /// The layers that learn.
    pub fn inits() -> Vec<LayerInit> {
        const USUAL_GAIN: f32 = 1.0;
        // The last layer starts near zero, so that training starts from the blur alone.
        const OUTPUT_GAIN: f32 = 0.01;
        vec![
            LayerInit::new(Spec::conv("first", 3, WIDTH, 3).reflect().leaky_relu(LEAKY_SLOPE), USUAL_GAIN),
            LayerInit::new(Spec::conv("second", WIDTH, WIDTH, 3).reflect().leaky_relu(LEAKY_SLOPE), USUAL_GAIN),
            LayerInit::new(Spec::conv("output", WIDTH, 3, 1), OUTPUT_GAIN),
        ]
    }

    /// From the colours of scenes at a quarter of the size, to sketches: `blurred + 0.1 × layers(blurred)`.
    pub fn forward(&self, layers: &[Layer], quartered: Tensor<4>) -> Tensor<4> {
        let [first, second, output] = layers else { unreachable!("the reverse generator has three layers") };
        let blurred = self.blurring.forward(quartered);
        through_adding([first, second, &output.scaled(&CORRECTION_GAINS)], blurred.clone(), blurred)
    }
}
