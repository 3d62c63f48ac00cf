//! How a generator in training treats held-out faces.

use super::trainer::Trainer;
use super::{Job, Settings};
use pareido_core::seed::Seed;
use pareido_stimuli::gan::statistics::{correlation, feature_contrast};
use pareido_stimuli::gan::{Material, Pair, Portrait, Scene};
use pareido_stimuli::picture::RgbImage;
use pareido_stimuli::sheet;

const FACES: usize = 4;
/// Below this correlation between input and output, light and dark have changed places.
const INVERTED_BELOW: f32 = -0.3;
/// Until then, the sign of the correlation is the chance of the first weights.
const SETTLED_BY_STEP: usize = 100;

pub struct Preview {
    /// Rows of input, output, reconstruction and the control's output.
    pub sheet: RgbImage,
    /// The Weber contrast of the eyes and mouth in the outputs, less that of the same places in the controls'.
    pub face_contrast: f32,
    /// The same measure of the inputs.
    pub input_face_contrast: f32,
    /// The cycle loss is as content with a negative as with a positive, and training seldom recovers from one.
    pub inverted: bool,
}

pub fn inputs(held_out: &Material, settings: &Settings, job: &Job) -> Vec<Pair> {
    let input = |(index, (portrait, scene)): (usize, (&Portrait, &Scene))| {
        let (pair, _) = settings.recipe.input(job.preprocess, portrait, &scene.picture, Seed(0).at(index));
        Pair { kept: pair.at_power(settings.strength(job.lambda)), ..pair }
    };
    held_out.portraits.iter().zip(held_out.scenes.iter().cycle()).take(FACES).enumerate().map(input).collect()
}

impl Preview {
    pub(super) fn of(trainer: &dyn Trainer, inputs: &[Pair], step: usize) -> Preview {
        let generator = trainer.generator();
        let translate = |picture| generator.translate(picture, Seed(0));
        let outputs: Vec<Pair> = (inputs.iter())
            .map(|pair| Pair {
                kept: translate(&pair.kept),
                removed: translate(&pair.removed),
                mask: pair.mask.clone(),
            })
            .collect();
        let contrast = |pairs: &[Pair]| {
            let each =
                |pair: &Pair| feature_contrast(&pair.kept, &pair.mask) - feature_contrast(&pair.removed, &pair.mask);
            pairs.iter().map(each).sum::<f32>() / pairs.len() as f32
        };
        let likeness: f32 =
            inputs.iter().zip(&outputs).map(|(input, output)| correlation(&input.kept, &output.kept)).sum();
        let tiles: Vec<RgbImage> = (inputs.iter().chain(&outputs).map(|pair| pair.kept.clone()))
            .chain(outputs.iter().map(|pair| trainer.reconstruct(&pair.kept)))
            .chain(outputs.iter().map(|pair| pair.removed.clone()))
            .collect();
        Preview {
            sheet: sheet::grid(&tiles, inputs.len()),
            face_contrast: contrast(&outputs),
            input_face_contrast: contrast(inputs),
            inverted: step >= SETTLED_BY_STEP && likeness / (inputs.len() as f32) < INVERTED_BELOW,
        }
    }
}
