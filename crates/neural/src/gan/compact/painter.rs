//! The compact face-to-scene generator: it adds detail to a sketch, from coarse to fine.
//!
//! It has no norm, so what it learns on small crops holds on a picture of any size.

use super::filters::{scaling, smoothing};
use super::folded::{Colours, doubled, fold, halved, sketch_of, to_rgb, unfold};
use crate::compute::Compute;
use crate::gan::planes::{from_tensor, to_tensor};
use crate::gan::players::{through, through_blocks};
use crate::layers::{Layer, Spec};
use burn::tensor::Tensor;
use pareido_core::seed::Rng;
use pareido_stimuli::field::Field;
use pareido_stimuli::picture::RgbImage;
use rand::RngExt;
use rand_distr::StandardNormal;

pub const LAST_WEIGHT: &str = "half.output.weight";
/// Three colours, their three local contrasts, and two of noise.
const GUIDE_CHANNELS: usize = 8;
/// Bring the local contrast of a sketch to about unit size, at an eighth, a quarter and half of the picture's size.
const CONTRAST_GAINS: [f32; 3] = [10.0, 20.0, 50.0];
/// The usual size of the detail in each channel of a folded picture.
const DETAIL: [f32; 6] = [0.2, 0.2, 0.2, 0.2, 0.03, 0.03];
/// The layers before the residual blocks.
const STEM: usize = 8;

/// Each layer with the factor on its first weights. The residual blocks come last, the coarser ones first.
pub fn specs(width: usize, blocks: usize) -> Vec<(Spec, f32)> {
    let (coarse, middle) = (2 * width, 3 * width / 2);
    let mut specs = vec![
        (Spec::conv("eighth.guide", GUIDE_CHANNELS, coarse, 3), 0.7),
        (Spec::conv("quarter.guide", GUIDE_CHANNELS, middle, 3), 0.7),
        (Spec::conv("half.guide", GUIDE_CHANNELS, width, 3), 0.5),
        (Spec::conv("quarter.up", coarse, middle, 1).upsampled(), 0.5),
        (Spec::conv("half.up", middle, width, 1).upsampled(), 0.5),
        (Spec::conv("half.first", width, width, 3).leaky_relu(0.2), 1.0),
        (Spec::conv("half.second", width, width, 3).leaky_relu(0.2), 1.0),
        (Spec::conv("half.output", width, 6, 3), 0.1),
    ];
    for block in 0..blocks {
        let channels = if block < blocks.div_ceil(2) { coarse } else { middle };
        specs.push((Spec::conv(format!("blocks.{block}.first"), channels, channels, 3).leaky_relu(0.2), 1.0));
        specs.push((Spec::conv(format!("blocks.{block}.second"), channels, channels, 3), 0.35));
    }
    specs
}

/// The generator's fixed layers. Its learned ones are passed in, since training keeps two sets of them.
pub struct Painter {
    smoothing: [Layer; 2],
    scaling: Layer,
    compute: Compute,
}

impl Painter {
    pub fn new(width: usize, compute: &Compute) -> Painter {
        let smoothing = [3 * width / 2, width].map(|channels| smoothing(channels, compute));
        Painter { smoothing, scaling: scaling(&DETAIL, compute), compute: compute.clone() }
    }

    /// Folded pictures, from sketches whose sides are even.
    pub fn paint(&self, layers: &[Layer], sketches: &[Colours], rng: &mut Rng) -> Tensor<4> {
        let resized = |resize: fn(&Field) -> Field| -> Vec<Colours> {
            sketches.iter().map(|sketch| sketch.each_ref().map(resize)).collect()
        };
        let halves = resized(doubled);
        let mut guide = |level: usize, sketches: &[Colours]| {
            let guides: Vec<_> = sketches.iter().map(|sketch| guide(sketch, CONTRAST_GAINS[level], rng)).collect();
            layers[level].forward(to_tensor(&guides, &self.compute))
        };
        let up = |level: usize, x, guide| self.smoothing[level].forward_adding(layers[3 + level].forward(x), guide);
        let blocks = &layers[STEM..];
        let (coarse_blocks, middle_blocks) = blocks.split_at(2 * (blocks.len() / 2).div_ceil(2));

        let x = through_blocks(coarse_blocks, guide(0, &resized(halved)));
        let x = through_blocks(middle_blocks, up(0, x, guide(1, sketches)));
        let detail = through(&layers[5..STEM], up(1, x, guide(2, &halves)));
        let enlarged: Vec<_> = halves.into_iter().map(|[luma, blue, red]| fold(&doubled(&luma), [blue, red])).collect();
        self.scaling.forward_adding(detail, to_tensor(&enlarged, &self.compute))
    }

    /// The size comes out rounded up to a multiple of 8.
    pub fn translate(&self, layers: &[Layer], picture: &RgbImage, rng: &mut Rng) -> RgbImage {
        to_rgb(&unfold(&from_tensor(self.paint(layers, &[sketch_of(picture)], rng))))
    }
}

fn guide(sketch: &Colours, gain: f32, rng: &mut Rng) -> [Field; GUIDE_CHANNELS] {
    let Field { width, height, .. } = sketch[0];
    std::array::from_fn(|channel| match (channel / 3, &sketch[channel % 3]) {
        (0, colour) => colour.map(|value| [1.0, 3.0, 3.0][channel] * value),
        (1, colour) => {
            colour.zip(&colour.blurred(1.0), |value, mean| [1.0, 2.0, 2.0][channel - 3] * gain * (value - mean))
        }
        _ => Field::from_fn(width, height, |_, _| 0.7 * rng.sample::<f32, _>(StandardNormal)),
    })
}
