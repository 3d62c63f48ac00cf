//! The compact face-to-scene generator: it adds detail to a sketch, from coarse to fine.
//!
//! It works at an eighth, a quarter and half of the picture's size. At each size it is given a *guide*: the sketch, its
//! local contrast, and noise. It has no norm, so what it learns on small crops holds on a picture of any size.

use super::folded::{Colours, FOLDED_CHANNELS, Folded, fold, sketch_of, unfold};
use super::init::{LEAKY_SLOPE, LayerInit};
use super::resample::{doubled, halved};
use super::strips::in_strips;
use crate::compute::Compute;
use crate::gan::networks::{LAYERS_PER_BLOCK, through_blocks};
use crate::gan::settings::{MAX_BLOCKS, MAX_WIDTH};
use crate::gan::tensors::{Interleaved, stack};
use crate::layers::{Layer, Spec, through_adding};
use crate::weights::Weights;
use burn::tensor::Tensor;
use pareido_core::seed::Rng;
use pareido_stimuli::picture::RgbImage;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Three colours, their three local contrasts, and two of noise.
const GUIDE_CHANNELS: usize = 8;
// These bring the local contrast of a sketch to about unit size.
const EIGHTH_CONTRAST_GAIN: f32 = 10.0;
const QUARTER_CONTRAST_GAIN: f32 = 20.0;
const HALF_CONTRAST_GAIN: f32 = 50.0;
// Chroma varies less than luma, and so does its local contrast.
const CHROMA_GAIN: f32 = 3.0;
const CHROMA_CONTRAST_GAIN: f32 = 2.0;
/// Local contrast is a colour less its blur at this width.
const LOCAL_MEAN_SIGMA_PX: f32 = 1.0;
const GUIDE_NOISE_SD: f32 = 0.7;

/// The usual size of the detail in each channel of a folded picture.
const DETAIL_GAINS: [f32; FOLDED_CHANNELS] = [0.2, 0.2, 0.2, 0.2, 0.03, 0.03];
/// The layers that are in no residual block.
const PLAIN_LAYERS: usize = 8;

/// The plain layers, and then the residual blocks: those at an eighth of the size, and those at a quarter.
pub fn inits(width: usize, blocks: usize) -> Vec<LayerInit> {
    let eighth_width = 2 * width;
    let quarter_width = 3 * width / 2;
    let mut inits = vec![
        LayerInit::new(Spec::conv("eighth.guide", GUIDE_CHANNELS, eighth_width, 3), 0.7),
        LayerInit::new(Spec::conv("quarter.guide", GUIDE_CHANNELS, quarter_width, 3), 0.7),
        LayerInit::new(Spec::conv("half.guide", GUIDE_CHANNELS, width, 3), 0.5),
        LayerInit::new(Spec::conv("quarter.up", eighth_width, quarter_width, 1), 0.5),
        LayerInit::new(Spec::conv("half.up", quarter_width, width, 1), 0.5),
        LayerInit::new(Spec::conv("half.first", width, width, 3).leaky_relu(LEAKY_SLOPE), 1.0),
        LayerInit::new(Spec::conv("half.second", width, width, 3).leaky_relu(LEAKY_SLOPE), 1.0),
        LayerInit::new(Spec::conv("half.output", width, FOLDED_CHANNELS, 3), 0.1),
    ];
    for block in 0..blocks {
        let channels = if block < blocks_at_an_eighth(blocks) { eighth_width } else { quarter_width };
        let conv = |name: &str| Spec::conv(format!("blocks.{block}.{name}"), channels, channels, 3);
        inits.push(LayerInit::new(conv("first").leaky_relu(LEAKY_SLOPE), 1.0));
        inits.push(LayerInit::new(conv("second"), 0.35));
    }
    inits
}

fn blocks_at_an_eighth(blocks: usize) -> usize {
    blocks.div_ceil(2)
}

/// The layers of the generator that these weights belong to, or `None` if it is not of this kind.
pub fn specs_of(weights: &Weights) -> Option<Vec<Spec>> {
    let &[_, width, ..] = weights.tensors.get("half.output.weight")?.shape.as_slice() else { return None };
    if !(1..=2 * MAX_WIDTH).contains(&width) {
        return None;
    }
    let has_block = |block: &usize| weights.tensors.contains_key(&format!("blocks.{block}.first.weight"));
    let blocks = (0..MAX_BLOCKS).take_while(has_block).count();
    Some(inits(width, blocks).into_iter().map(|init| init.spec).collect())
}

/// A batch of folded scenes, one for each input.
pub fn forward(layers: &[Layer], inputs: Vec<GeneratorInput>) -> Tensor<4> {
    let (plain, blocks) = layers.split_first_chunk::<PLAIN_LAYERS>().expect("the generator has its plain layers");
    let [eighth_guide, quarter_guide, half_guide, quarter_up, half_up, first, second, output] = plain;
    let block_count = blocks.len() / LAYERS_PER_BLOCK;
    let (eighth_blocks, quarter_blocks) = blocks.split_at(LAYERS_PER_BLOCK * blocks_at_an_eighth(block_count));
    let inputs = InputTensors::of(inputs, &layers[0].compute);

    let x = eighth_guide.forward(inputs.eighth);
    let x = through_blocks(eighth_blocks, x);
    let x = quarter_up.forward(x);

    // At each finer size, the coarser maps are doubled and added to the guide's. That step looks one row up and down,
    // and so does each 3×3 layer after it.
    let radius = 1 + quarter_blocks.len();
    let x = in_strips([inputs.quarter, x], radius, |[guide, coarser]| {
        let x = through_adding([quarter_guide], guide, coarser);
        let x = through_blocks(quarter_blocks, x);
        half_up.forward(x)
    });

    let detail_layers = [first, second, &output.scaled(&DETAIL_GAINS)];
    let radius = 1 + detail_layers.len();
    in_strips([inputs.half, x, inputs.enlarged], radius, |[guide, coarser, enlarged]| {
        let x = through_adding([half_guide], guide, coarser);
        through_adding(detail_layers, x, enlarged)
    })
}

/// The size comes out rounded up to a multiple of 8.
pub fn translate(layers: &[Layer], picture: &RgbImage, rng: &mut Rng) -> RgbImage {
    let input = GeneratorInput::new(&sketch_of(picture), rng);
    unfold(&Folded::from_tensor(forward(layers, vec![input])))
}

type Guide = Interleaved<GUIDE_CHANNELS>;

/// What the generator is given for one picture.
pub struct GeneratorInput {
    eighth: Guide,
    quarter: Guide,
    half: Guide,
    /// The sketch as a folded picture, to which the detail is added.
    enlarged: Folded,
}

impl GeneratorInput {
    /// The sketch's sides are even.
    pub fn new(sketch: &Colours, rng: &mut Rng) -> GeneratorInput {
        let at_an_eighth = sketch.each_ref().map(halved);
        let at_a_half = sketch.each_ref().map(doubled);
        let [luma, blue, red] = &at_a_half;
        GeneratorInput {
            eighth: guide(&at_an_eighth, EIGHTH_CONTRAST_GAIN, rng),
            quarter: guide(sketch, QUARTER_CONTRAST_GAIN, rng),
            half: guide(&at_a_half, HALF_CONTRAST_GAIN, rng),
            enlarged: fold(&doubled(luma), blue, red),
        }
    }
}

/// The parts of several [`GeneratorInput`]s, each as a batch.
struct InputTensors {
    eighth: Tensor<4>,
    quarter: Tensor<4>,
    half: Tensor<4>,
    enlarged: Tensor<4>,
}

impl InputTensors {
    fn of(inputs: Vec<GeneratorInput>, compute: &Compute) -> InputTensors {
        let mut eighths = Vec::new();
        let mut quarters = Vec::new();
        let mut halves = Vec::new();
        let mut enlarged = Vec::new();
        for input in inputs {
            eighths.push(input.eighth);
            quarters.push(input.quarter);
            halves.push(input.half);
            enlarged.push(input.enlarged);
        }
        InputTensors {
            eighth: stack(eighths, compute),
            quarter: stack(quarters, compute),
            half: stack(halves, compute),
            enlarged: stack(enlarged, compute),
        }
    }
}

fn guide(colours: &Colours, contrast_gain: f32, rng: &mut Rng) -> Guide {
    let [luma, blue, red] = colours;
    let [luma_mean, blue_mean, red_mean] = colours.each_ref().map(|colour| colour.blurred(LOCAL_MEAN_SIGMA_PX));
    let values = luma.values.iter().zip(&blue.values).zip(&red.values);
    let local_means = luma_mean.values.iter().zip(&blue_mean.values).zip(&red_mean.values);
    let chroma_contrast_gain = CHROMA_CONTRAST_GAIN * contrast_gain;
    let mut noise = || GUIDE_NOISE_SD * rng.sample::<f32, _>(StandardNormal);

    let pixels = values.zip(local_means).map(|(((luma, blue), red), ((luma_mean, blue_mean), red_mean))| {
        [
            *luma,
            CHROMA_GAIN * blue,
            CHROMA_GAIN * red,
            contrast_gain * (luma - luma_mean),
            chroma_contrast_gain * (blue - blue_mean),
            chroma_contrast_gain * (red - red_mean),
            noise(),
            0.0,
        ]
    });
    let mut pixels: Vec<[f32; GUIDE_CHANNELS]> = pixels.collect();
    // The second channel of noise is drawn after all of the first. That order is part of what a seed means.
    for [.., second_noise] in &mut pixels {
        *second_noise = noise();
    }
    Guide::new(luma.width, luma.height, pixels)
}
