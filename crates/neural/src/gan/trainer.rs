//! What the training loop asks of a recipe.

use super::loss::LossValue;
use super::settings::TrainingSettings;
use crate::layers::Layers;
use crate::weights::{Error, Weights};
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::gan::{Pair, TrainingPictures};
use pareido_stimuli::picture::RgbImage;
use rand::RngExt;

/// What one step is given.
pub struct TrainingStep<'a> {
    pub pictures: &'a TrainingPictures,
    pub settings: &'a TrainingSettings,
    /// The weight of the cycle loss.
    pub lambda: f32,
    pub learning_rate: f32,
    /// From 0.
    pub number: usize,
    /// Of the whole training.
    pub seed: Seed,
}

impl TrainingStep<'_> {
    /// It depends on the seed and the step's number alone, so a checkpoint needs no state for it.
    pub fn rng(&self) -> Rng {
        self.seed.named("step").at(self.number).rng()
    }

    /// The face as the generator is to see it: for a dial at a random power, and otherwise at the strength that λ sets.
    pub fn shown_face(&self, pair: &Pair, rng: &mut Rng) -> RgbImage {
        let power = if self.settings.dial { rng.random() } else { self.settings.strength(self.lambda) };
        pair.at_power(power)
    }
}

/// A recipe's networks in training.
pub trait RecipeTrainer {
    /// Updates the generators and the discriminators once each, and returns every loss.
    fn step(&mut self, step: &TrainingStep) -> Vec<LossValue>;

    /// The face-to-scene generator as it stands.
    fn generator_layers(&self) -> &Layers;

    /// A scene translated back to a face.
    fn reconstruct(&self, scene: &RgbImage) -> RgbImage;

    /// Everything that the next step depends on.
    fn export(&self) -> Weights;

    /// Continues from what [`RecipeTrainer::export`] gave.
    fn restore(&mut self, state: Weights) -> Result<(), Error>;
}
