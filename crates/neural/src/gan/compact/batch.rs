//! The crops that one step of the compact recipe learns from.
//!
//! The generator makes a batch of five scenes, and each place in the batch has a real scene too:
//!
//! | Place | The generator's input | What its output should be |
//! |---|---|---|
//! | 0 | A face | Any scene that keeps the face. The real scene is only an example for the discriminator. |
//! | 1 | The real scene, through the reverse generator | The real scene |
//! | 2 to 4 | The real scene, blurred | The real scene |

use super::folded::{Colours, Folded, colours, fold};
use super::generator::GeneratorInput;
use super::resample::{halved, quartered};
use crate::gan::trainer::TrainingStep;
use pareido_core::seed::Rng;
use pareido_stimuli::field::Field;
use pareido_stimuli::gan::statistics::FeatureWeights;
use pareido_stimuli::gan::{Pair, SKETCH_SIGMA_PX};
use pareido_stimuli::picture::{self, GrayImage, Picture};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use std::ops::Range;

pub const BATCH_SIZE: usize = 5;
// The places of the batch, by what the generator is given there.
pub const FACE: Range<usize> = 0..1;
pub const CYCLED_SCENE: Range<usize> = 1..2;
pub const BLURRED_SCENES: Range<usize> = 2..BATCH_SIZE;

const CROP_PX: u32 = 80;
/// A crop of a scene is shrunk from this many times its size, which varies the scale of its texture.
const ZOOM: Range<f32> = 1.1..1.6;
/// About the rounding in a sketch that has been stored in 8 bits, which the generator must not amplify.
const SKETCH_NOISE_SD: f32 = 0.001;
/// The width of the band around the features, in pixels of a sketch.
const SURROUND_SIGMA_PX: f32 = 4.0;
/// Looking at every third pixel is enough to find a mask's features.
const MASK_STRIDE: usize = 3;

pub struct Batch {
    pub face: FaceCrop,
    /// One for each place.
    pub real_scenes: Vec<Folded>,
    /// One for each place but [`CYCLED_SCENE`], whose input the reverse generator is still to make.
    pub inputs: Vec<GeneratorInput>,
}

impl Batch {
    pub fn random(step: &TrainingStep, rng: &mut Rng) -> Batch {
        // The crops are cut side by side, so each draws from a stream of its own.
        let face_rng = Rng::from_rng(rng);
        let scene_rngs: Vec<Rng> = (0..BATCH_SIZE).map(|_| Rng::from_rng(rng)).collect();
        let cut_face = || random_face(step, face_rng);
        let cut_scenes = || scene_rngs.into_par_iter().enumerate().map(|(place, rng)| random_scene(step, place, rng));
        let ((face, face_input), scenes): (_, Vec<_>) = rayon::join(cut_face, || cut_scenes().collect());

        let mut batch = Batch { face, real_scenes: Vec::new(), inputs: vec![face_input] };
        for (scene, input) in scenes {
            batch.real_scenes.push(scene);
            if let Some(input) = input {
                batch.inputs.push(input);
            }
        }
        batch
    }
}

fn random_face(step: &TrainingStep, mut rng: Rng) -> (FaceCrop, GeneratorInput) {
    let face = FaceCrop::random(step, &mut rng);
    let input = GeneratorInput::new(&face.kept, &mut rng);
    (face, input)
}

/// The real scene for a place and, if the generator is to restore it there, its blurred input.
fn random_scene(step: &TrainingStep, place: usize, mut rng: Rng) -> (Folded, Option<GeneratorInput>) {
    let scene = random_scene_crop(step, &mut rng);
    let [luma, blue, red] = &scene;
    let folded = fold(luma, &halved(blue), &halved(red));
    if !BLURRED_SCENES.contains(&place) {
        return (folded, None);
    }
    let sketch = blurred_sketch(&scene, &mut rng);
    (folded, Some(GeneratorInput::new(&sketch, &mut rng)))
}

/// The side of a crop from pictures of this size. The generator needs a multiple of 8.
fn crop_side(size_px: u32) -> u32 {
    CROP_PX.min(size_px / 8 * 8)
}

/// Sketches of a square around an eye or the mouth.
pub struct FaceCrop {
    pub kept: Colours,
    pub removed: Colours,
    /// `Σ weights × colours` is the mean luma around the features, less the mean luma on them.
    pub contrast_weights: Colours,
}

impl FaceCrop {
    fn random(step: &TrainingStep, rng: &mut Rng) -> FaceCrop {
        let whole = step.pictures.faces.choose(rng).expect("a set has faces");
        let pair = crop_around_feature(whole, rng);
        let kept = colours(&step.shown_face(&pair, rng));
        let removed = colours(&pair.removed);
        FaceCrop {
            kept: kept.each_ref().map(quartered),
            removed: removed.each_ref().map(quartered),
            contrast_weights: contrast_weights(&pair.mask),
        }
    }
}

/// A square with a random pixel of the features in its middle half, flipped half the time.
fn crop_around_feature(pair: &Pair, rng: &mut Rng) -> Pair {
    let size = pair.mask.width();
    let side = crop_side(size);
    let flip = rng.random();
    let (x, y) = random_feature_pixel(&pair.mask, rng);
    let middle_half = side / 4..3 * side / 4;
    let left = x.saturating_sub(rng.random_range(middle_half.clone())).min(size - side);
    let top = y.saturating_sub(rng.random_range(middle_half)).min(size - side);

    let crop = |picture: Picture| flipped_if(flip, picture.crop_imm(left, top, side, side));
    Pair {
        kept: crop(pair.kept.clone().into()).into_rgb8(),
        removed: crop(pair.removed.clone().into()).into_rgb8(),
        mask: crop(pair.mask.clone().into()).into_luma8(),
    }
}

/// The `(x, y)` of a random white pixel, or the corner of an empty mask.
fn random_feature_pixel(mask: &GrayImage, rng: &mut Rng) -> (u32, u32) {
    let mut white_pixels = Vec::new();
    for (index, &value) in mask.iter().enumerate().step_by(MASK_STRIDE) {
        if value > u8::MAX / 2 {
            white_pixels.push(index as u32);
        }
    }
    let index = white_pixels.choose(rng).copied().unwrap_or(0);
    (index % mask.width(), index / mask.width())
}

/// See [`FaceCrop::contrast_weights`].
fn contrast_weights(mask: &GrayImage) -> Colours {
    let mask = quartered(&Field::from_grey(mask));
    let FeatureWeights { features, surround } = FeatureWeights::new(&mask, SURROUND_SIGMA_PX);
    let on_luma = surround.zip(&features, |surround, features| surround - features);
    let on_chroma = Field::filled(mask.width, mask.height, 0.0);
    [on_luma, on_chroma.clone(), on_chroma]
}

fn flipped_if(flip: bool, picture: Picture) -> Picture {
    if flip { picture.fliph() } else { picture }
}

/// A random square of a random scene, shrunk a little and flipped half the time.
fn random_scene_crop(step: &TrainingStep, rng: &mut Rng) -> Colours {
    let scene = step.pictures.scenes.choose(rng).expect("a set has scenes");
    let size = scene.width();
    let side = crop_side(size);
    let side_taken = ((side as f32 * rng.random_range(ZOOM)) as u32).min(size);
    let left = rng.random_range(0..=size - side_taken);
    let top = rng.random_range(0..=size - side_taken);
    let crop = picture::resized(&scene.crop_imm(left, top, side_taken, side_taken), side, side);
    colours(&flipped_if(rng.random(), crop).into_rgb8())
}

/// The scene as the `shade` preprocessing would leave it.
fn blurred_sketch(scene: &Colours, rng: &mut Rng) -> Colours {
    let mut sketch = scene.each_ref().map(|colour| quartered(&colour.blurred(SKETCH_SIGMA_PX)));
    for colour in &mut sketch {
        for value in &mut colour.values {
            *value += SKETCH_NOISE_SD * rng.sample::<f32, _>(StandardNormal);
        }
    }
    sketch
}
