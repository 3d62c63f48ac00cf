//! What the training loop asks of a recipe.

use super::{Generator, Recipe, Settings, compact, thesis};
use crate::compute::Compute;
use crate::weights::{Error, Weights};
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::gan::{Pair, TrainingPictures};
use pareido_stimuli::picture::RgbImage;
use rand::RngExt;

/// Unweighted, by name.
pub type Losses = Vec<(&'static str, f32)>;

/// One step's inputs. Its random numbers come from the job's seed and the step's number alone, so a checkpoint needs
/// no state for them.
pub struct Step<'a> {
    pub pictures: &'a TrainingPictures,
    pub settings: &'a Settings,
    pub lambda: f32,
    pub rate: f32,
    /// From 0.
    pub number: usize,
    pub seed: Seed,
}

impl Step<'_> {
    pub fn rng(&self) -> Rng {
        self.seed.named("step").at(self.number).rng()
    }

    /// The face at its strength or, for a dial, at any.
    pub fn face(&self, pair: &Pair, rng: &mut Rng) -> RgbImage {
        pair.at_power(if self.settings.dial { rng.random() } else { self.settings.strength(self.lambda) })
    }
}

pub trait Trainer {
    fn step(&mut self, step: &Step) -> Losses;

    /// The face-to-scene generator as it stands.
    fn generator(&self) -> Generator;

    /// A scene translated back to a face.
    fn reconstruct(&self, scene: &RgbImage) -> RgbImage;

    /// Everything that the next step depends on.
    fn export(&self) -> Weights;

    fn restore(&mut self, state: Weights) -> Result<(), Error>;
}

pub fn untrained(settings: &Settings, size_px: u32, seed: Seed, compute: &Compute) -> Box<dyn Trainer> {
    match settings.recipe {
        Recipe::Compact => Box::new(compact::Compact::new(settings, seed, compute)),
        Recipe::Thesis => Box::new(thesis::Thesis::new(settings, size_px, seed, compute)),
    }
}
