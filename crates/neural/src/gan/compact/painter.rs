//! The compact face-to-scene generator: it adds detail to a sketch, from coarse to fine.
//!
//! It has no norm, so what it learns on small crops holds on a picture of any size.

use super::folded::{Colours, Folded, doubled, fold, halved, sketch_of, unfold};
use super::strips::in_strips;
use crate::gan::planes::{Interleaved, batch};
use crate::gan::players::through_blocks;
use crate::layers::{Layer, Spec, through_adding};
use burn::tensor::Tensor;
use pareido_core::seed::Rng;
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
        (Spec::conv("quarter.up", coarse, middle, 1), 0.5),
        (Spec::conv("half.up", middle, width, 1), 0.5),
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

/// Folded pictures.
pub fn paint(layers: &[Layer], inputs: Vec<Input>) -> Tensor<4> {
    let compute = &layers[0].compute;
    let (mut guides, enlarged): (Vec<_>, Vec<_>) =
        inputs.into_iter().map(|input| (input.guides.into_iter(), input.enlarged)).unzip();
    let [eighth, quarter, half] = [(); 3].map(|()| batch(guides.iter_mut().filter_map(Iterator::next), compute));
    let (stem, blocks) = layers.split_first_chunk::<STEM>().expect("the generator has its stem");
    let [eighth_guide, quarter_guide, half_guide, quarter_up, half_up, first, second, output] = stem;
    let (coarse_blocks, middle_blocks) = blocks.split_at(2 * (blocks.len() / 2).div_ceil(2));

    // The coarser maps are doubled and added to a guide's. That reaches one row, as does each later 3×3 layer.
    let x = quarter_up.forward(through_blocks(coarse_blocks, eighth_guide.forward(eighth)));
    let x = in_strips([quarter, x], 1 + middle_blocks.len(), |[guide, coarser]| {
        half_up.forward(through_blocks(middle_blocks, through_adding([quarter_guide], guide, coarser)))
    });
    let last = [first, second, &output.scaled(&DETAIL)];
    in_strips([half, x, batch(enlarged, compute)], 1 + last.len(), |[guide, coarser, enlarged]| {
        through_adding(last, through_adding([half_guide], guide, coarser), enlarged)
    })
}

/// The size comes out rounded up to a multiple of 8.
pub fn translate(layers: &[Layer], picture: &RgbImage, rng: &mut Rng) -> RgbImage {
    unfold(&Interleaved::from_tensor(paint(layers, vec![Input::new(&sketch_of(picture), rng)])))
}

/// What the generator is given for one picture.
pub struct Input {
    /// At an eighth, a quarter and half of the picture's size.
    guides: [Interleaved<GUIDE_CHANNELS>; 3],
    /// The sketch, to which the detail is added.
    enlarged: Folded,
}

impl Input {
    /// The sketch's sides are even.
    pub fn new(sketch: &Colours, rng: &mut Rng) -> Input {
        let (eighth, half) = (sketch.each_ref().map(halved), sketch.each_ref().map(doubled));
        let guides = [0, 1, 2].map(|level| guide([&eighth, sketch, &half][level], CONTRAST_GAINS[level], rng));
        Input { guides, enlarged: fold(&doubled(&half[0]), [&half[1], &half[2]]) }
    }
}

fn guide(sketch: &Colours, gain: f32, rng: &mut Rng) -> Interleaved<GUIDE_CHANNELS> {
    let means = sketch.each_ref().map(|colour| colour.blurred(1.0));
    let [luma, blue, red] = [0, 1, 2].map(|colour| sketch[colour].values.iter().zip(&means[colour].values));
    let contrast = |(value, mean): (&f32, &f32), weight: f32| weight * gain * (value - mean);
    let mut noise = || 0.7 * rng.sample::<f32, _>(StandardNormal);
    let mut pixels = Vec::from_iter(luma.zip(blue).zip(red).map(|((luma, blue), red)| {
        [*luma.0, 3.0 * blue.0, 3.0 * red.0, contrast(luma, 1.0), contrast(blue, 2.0), contrast(red, 2.0), noise(), 0.0]
    }));
    // The order of the draws, channel by channel, is part of what a seed means.
    pixels.iter_mut().for_each(|pixel| pixel[GUIDE_CHANNELS - 1] = noise());
    Interleaved::like(&sketch[0], pixels)
}
