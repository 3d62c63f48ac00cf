//! What a run's generators share, and what tells them apart.

use crate::compute::Precision;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_stimuli::Error;
use pareido_stimuli::gan::{Pair, Portrait, Preprocess, Set, TrainingPictures};
use pareido_stimuli::picture::RgbImage;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(super) const MAX_WIDTH: usize = 128;
pub(super) const MAX_BLOCKS: usize = 18;
/// The greatest that the thesis tries.
const FULL_STRENGTH_LAMBDA: f32 = 20.0;

/// | | `Compact` | `Thesis` |
/// |---|---|---|
/// | Width | 32 | 64 |
/// | Residual blocks | 5 | 9 |
/// | Steps | 30,000 | 100,000 |
/// | Learning rate | 4e-4, falling over the last 40% | 2e-4, falling over the last 10% |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Recipe {
    Compact,
    Thesis,
}

impl Recipe {
    pub fn steps(self) -> usize {
        match self {
            Recipe::Compact => 30_000,
            Recipe::Thesis => 100_000,
        }
    }

    /// Whether the generator is given the preprocessed face on a blurred scene, and not as it is.
    pub(super) fn adds_scene(self, preprocess: Preprocess) -> bool {
        self == Recipe::Compact && preprocess != Preprocess::Shade
    }

    /// What this recipe's generator is given for a face, and where the face is.
    pub(super) fn input(
        self,
        preprocess: Preprocess,
        portrait: &Portrait,
        scene: &RgbImage,
        seed: Seed,
    ) -> (Pair, Ellipse) {
        let (pair, region) = preprocess.apply(portrait, scene, seed);
        (if self.adds_scene(preprocess) { pair.laid_on(scene) } else { pair }, region)
    }

    /// What this recipe learns from.
    pub fn pictures(self, set: &Set, preprocess: Preprocess) -> Result<TrainingPictures, Error> {
        let mut pictures = set.training_pictures(preprocess)?;
        if self.adds_scene(preprocess) {
            let scene = |index: usize| pictures.scenes[index % pictures.scenes.len()].to_rgb8();
            pictures.faces =
                pictures.faces.into_par_iter().enumerate().map(|(index, pair)| pair.laid_on(&scene(index))).collect();
        }
        Ok(pictures)
    }

    /// The learning rate of a step, counted from 0. Fewer steps than the recipe's own stop early on its schedule, so
    /// that a short run can be continued to the very weights of a long one.
    pub(super) fn rate(self, step: usize, steps: usize) -> f32 {
        let (rate, falling_share) = match self {
            Recipe::Compact => (4e-4, 0.4),
            Recipe::Thesis => (2e-4, 0.1),
        };
        let left = 1.0 - step as f64 / steps.max(self.steps()) as f64;
        (rate * (left / falling_share).min(1.0)) as f32
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub recipe: Recipe,
    /// Each step shows the face at a random power.
    pub dial: bool,
    /// Channels of the generator's narrowest layer.
    pub width: usize,
    pub blocks: usize,
    /// The weight of the `Thesis` recipe's identity loss, if it is not to be λ/2.
    pub identity: Option<f32>,
    /// Pictures are moved and flipped at random.
    pub augment: bool,
    pub precision: Precision,
}

impl Settings {
    pub fn of(recipe: Recipe) -> Settings {
        let (width, blocks) = match recipe {
            Recipe::Compact => (32, 5),
            Recipe::Thesis => (64, 9),
        };
        Settings { recipe, dial: false, width, blocks, identity: None, augment: true, precision: Precision::F32 }
    }

    /// The share of its contrast at which a generator is shown the face.
    ///
    /// The thesis means λ to set the face's strength. A compact generator cannot tell a feature from any other dark
    /// patch, and keeps it as well at any λ, so there λ sets the strength directly.
    pub(super) fn strength(&self, lambda: f32) -> f32 {
        if self.recipe == Recipe::Compact && !self.dial {
            (lambda / FULL_STRENGTH_LAMBDA).powf(0.25).min(1.0)
        } else {
            1.0
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        Error::unless_within("--width", self.width, 2..=MAX_WIDTH)?;
        Error::unless_within("--blocks", self.blocks, 1..=MAX_BLOCKS)?;
        Error::unless_within("--identity", self.identity.unwrap_or(0.0), 0.0..=1000.0)?;
        if self.recipe == Recipe::Compact && (self.identity.is_some() || !self.augment) {
            return Err(Error::Setting("--identity and --no-augment belong to --recipe thesis".into()));
        }
        Ok(())
    }
}

/// One generator of a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub preprocess: Preprocess,
    /// The weight of the cycle loss.
    pub lambda: f32,
    pub seed: u64,
}

impl Job {
    /// Each combination once, with the seed changing fastest and the preprocessing slowest.
    pub fn sweep(preprocess: &[Preprocess], lambdas: &[f32], seeds: &[u64]) -> Result<Vec<Job>, Error> {
        Error::unless_within("the number of jobs", preprocess.len() * lambdas.len() * seeds.len(), 1..=1000)?;
        let mut jobs = Vec::new();
        for &preprocess in preprocess {
            for &lambda in lambdas {
                Error::unless_within("--lambda", lambda, 0.0..=1000.0)?;
                for job in seeds.iter().map(|&seed| Job { preprocess, lambda, seed }) {
                    if !jobs.contains(&job) {
                        jobs.push(job);
                    }
                }
            }
        }
        Ok(jobs)
    }

    /// Of its folder in the run.
    pub fn name(&self) -> String {
        format!("{}-lambda{}-seed{}", self.preprocess, self.lambda, self.seed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thesis_rate_holds_for_900_epochs_of_100_and_falls_to_nothing_in_100_more() {
        let rates = [0, 89_999, 95_000, 100_000].map(|step| Recipe::Thesis.rate(step, 100_000));
        assert!(rates.iter().zip([2e-4, 2e-4, 1e-4, 0.0]).all(|(rate, wanted)| (rate - wanted).abs() < 1e-9));
        assert_eq!(Recipe::Thesis.rate(9, 10), 2e-4);
    }
}
