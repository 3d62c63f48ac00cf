//! The crops that one step of the compact recipe learns from.

use super::folded::{Colours, Folded, colours, fold, halved, quartered};
use super::painter::Input;
use crate::gan::trainer::Step;
use pareido_core::seed::Rng;
use pareido_stimuli::field::Field;
use pareido_stimuli::gan::statistics::features_and_surround;
use pareido_stimuli::gan::{Pair, SKETCH_SIGMA_PX};
use pareido_stimuli::picture::{self, GrayImage, Picture};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

const CROP_PX: u32 = 80;
/// A crop of a scene is shrunk from up to this many times its size, which varies the scale of its texture.
const ZOOM: std::ops::Range<f32> = 1.1..1.6;
/// About the rounding in a sketch that has been stored in 8 bits, which the generator must not amplify.
const SKETCH_NOISE_SD: f32 = 0.001;

fn crop_px(size_px: u32) -> u32 {
    CROP_PX.min(size_px / 8 * 8)
}

/// The first picture is a face. The second is a scene that goes round the cycle, and the rest are blurred scenes.
pub const BATCH: usize = 5;

pub struct Batch {
    pub face: FaceCrop,
    /// A real scene for each picture.
    pub scenes: Vec<Folded>,
    /// Without the second picture's, which the reverse generator is to make.
    pub inputs: Vec<Input>,
}

impl Batch {
    pub fn random(step: &Step, rng: &mut Rng) -> Batch {
        let [mut face_rng, scene_rngs @ ..] = [(); 1 + BATCH].map(|()| Rng::from_rng(rng));
        let face = || {
            let face = FaceCrop::random(step, &mut face_rng);
            (Input::new(&face.kept, &mut face_rng), face)
        };
        let scene = |(picture, mut rng)| {
            let scene = SceneCrop::random(step, &mut rng);
            (scene.folded(), (picture >= 2).then(|| Input::new(&scene.sketch(&mut rng), &mut rng)))
        };
        let ((first, face), (scenes, rest)): (_, (_, Vec<_>)) =
            rayon::join(face, || scene_rngs.into_par_iter().enumerate().map(scene).unzip());
        Batch { face, scenes, inputs: [first].into_iter().chain(rest.into_iter().flatten()).collect() }
    }
}

/// At a quarter of the size, around an eye or the mouth.
pub struct FaceCrop {
    pub kept: Colours,
    pub removed: Colours,
    /// Summed with a picture's colours, these give how much darker the features are than their surround.
    pub contrast_weights: Colours,
}

impl FaceCrop {
    fn random(step: &Step, rng: &mut Rng) -> FaceCrop {
        let pair = step.pictures.faces.choose(rng).expect("a set has faces");
        let (size, side, flip) = (pair.mask.width(), crop_px(pair.mask.width()), rng.random());
        let [left, top] = on_features(&pair.mask, rng)
            .map(|at| at.saturating_sub(rng.random_range(side / 4..3 * side / 4)).min(size - side));
        let crop = |picture: Picture| flipped(picture.crop_imm(left, top, side, side), flip);
        let [kept, removed] = [&pair.kept, &pair.removed].map(|picture| crop(picture.clone().into()).into_rgb8());
        let pair = Pair { kept, removed, mask: crop(pair.mask.clone().into()).into_luma8() };
        let [features, surround] = features_and_surround(&quartered(&Field::from_grey(&pair.mask)), 4.0);
        let nothing = || features.map(|_| 0.0);
        let [kept, removed] =
            [&step.face(&pair, rng), &pair.removed].map(|crop| colours(crop).each_ref().map(quartered));
        FaceCrop { kept, removed, contrast_weights: [surround.zip(&features, |a, b| a - b), nothing(), nothing()] }
    }
}

/// A random white pixel, or the corner of an empty mask.
fn on_features(mask: &GrayImage, rng: &mut Rng) -> [u32; 2] {
    let white: Vec<u32> =
        (0..).zip(mask.iter()).step_by(3).filter(|(_, value)| **value > 127).map(|(at, _)| at).collect();
    let at = white.choose(rng).copied().unwrap_or(0);
    [at % mask.width(), at / mask.width()]
}

fn flipped(picture: Picture, flip: bool) -> Picture {
    if flip { picture.fliph() } else { picture }
}

struct SceneCrop(Colours);

impl SceneCrop {
    fn random(step: &Step, rng: &mut Rng) -> SceneCrop {
        let scene = step.pictures.scenes.choose(rng).expect("a set has scenes");
        let side = crop_px(scene.width());
        let taken = ((side as f32 * rng.random_range(ZOOM)) as u32).min(scene.width());
        let [left, top] = [(); 2].map(|()| rng.random_range(0..=scene.width() - taken));
        let crop = picture::resized(&scene.crop_imm(left, top, taken, taken), side, side);
        SceneCrop(colours(&flipped(crop, rng.random()).into_rgb8()))
    }

    fn folded(&self) -> Folded {
        let [luma, blue, red] = &self.0;
        fold(luma, [&halved(blue), &halved(red)])
    }

    /// As `shade` would leave it.
    fn sketch(&self, rng: &mut Rng) -> Colours {
        self.0.each_ref().map(|channel| {
            let mut sketch = quartered(&channel.blurred(SKETCH_SIGMA_PX));
            sketch.values.iter_mut().for_each(|value| *value += SKETCH_NOISE_SD * rng.sample::<f32, _>(StandardNormal));
            sketch
        })
    }
}
