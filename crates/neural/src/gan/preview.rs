//! How a generator in training treats held-out faces.

use super::generator::Generator;
use super::settings::TrainingSettings;
use super::sweep::SweepPoint;
use super::trainer::RecipeTrainer;
use pareido_core::seed::Seed;
use pareido_stimuli::gan::statistics::{correlation, feature_contrast};
use pareido_stimuli::gan::{Material, Pair};
use pareido_stimuli::picture::RgbImage;
use pareido_stimuli::sheet;

const FACES: usize = 4;
/// Every preview has the same places and texture, so that only the training differs between two of them.
const PREVIEW_SEED: Seed = Seed(0);
/// Below this correlation between input and output, light and dark have changed places.
const INVERTED_BELOW: f32 = -0.3;
/// Before this step, the sign of that correlation is still down to the random first weights.
const SETTLED_BY_STEP: usize = 100;

pub struct Preview {
    /// Rows of input, output, reconstruction and the control's output.
    pub sheet: RgbImage,
    /// The Weber contrast of the eyes and mouth in the outputs, less that of the same places in the controls'.
    pub face_contrast: f32,
    /// The same measure of the inputs.
    pub input_face_contrast: f32,
    /// The generator swaps light and dark. The cycle loss does not penalise that, and training seldom recovers from it.
    pub inverted: bool,
}

/// The first few held-out faces, as the generator is to be given them.
pub fn inputs(held_out: &Material, settings: &TrainingSettings, point: &SweepPoint) -> Vec<Pair> {
    let strength = settings.strength(point.lambda);
    let mut inputs = Vec::new();
    for (index, portrait) in held_out.portraits.iter().take(FACES).enumerate() {
        let scene = &held_out.scenes[index % held_out.scenes.len()];
        let (pair, _) = settings.recipe.input(point.preprocess, portrait, &scene.picture, PREVIEW_SEED.at(index));
        inputs.push(Pair { kept: pair.at_power(strength), ..pair });
    }
    inputs
}

impl Preview {
    /// `generator` is the trainer's own, after `step` steps.
    pub(super) fn of(generator: &Generator, trainer: &dyn RecipeTrainer, inputs: &[Pair], step: usize) -> Preview {
        let outputs: Vec<Pair> = inputs.iter().map(|input| translate_pair(generator, input)).collect();

        let mut tiles = Vec::new();
        tiles.extend(inputs.iter().map(|input| input.kept.clone()));
        tiles.extend(outputs.iter().map(|output| output.kept.clone()));
        tiles.extend(outputs.iter().map(|output| trainer.reconstruct(&output.kept)));
        tiles.extend(outputs.iter().map(|output| output.removed.clone()));

        Preview {
            sheet: sheet::grid(&tiles, inputs.len()),
            face_contrast: mean_face_contrast(&outputs),
            input_face_contrast: mean_face_contrast(inputs),
            inverted: step >= SETTLED_BY_STEP && mean_correlation(inputs, &outputs) < INVERTED_BELOW,
        }
    }
}

fn translate_pair(generator: &Generator, pair: &Pair) -> Pair {
    Pair {
        kept: generator.translate(&pair.kept, PREVIEW_SEED),
        removed: generator.translate(&pair.removed, PREVIEW_SEED),
        mask: pair.mask.clone(),
    }
}

fn mean_face_contrast(pairs: &[Pair]) -> f32 {
    let mut sum = 0.0;
    for Pair { kept, removed, mask } in pairs {
        sum += feature_contrast(kept, mask) - feature_contrast(removed, mask);
    }
    sum / pairs.len() as f32
}

fn mean_correlation(inputs: &[Pair], outputs: &[Pair]) -> f32 {
    let sum: f32 = inputs.iter().zip(outputs).map(|(input, output)| correlation(&input.kept, &output.kept)).sum();
    sum / inputs.len() as f32
}
