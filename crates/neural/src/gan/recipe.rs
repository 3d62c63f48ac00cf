//! The two ways to train a generator, and what each is given.

use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_stimuli::Error;
use pareido_stimuli::gan::{Pair, Portrait, Preprocess, Set, TrainingPictures};
use pareido_stimuli::picture::RgbImage;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// | | `Compact` | `Thesis` |
/// |---|---|---|
/// | Width | 32 | 64 |
/// | Residual blocks | 5 | 9 |
/// | Steps | 30,000 | 100,000 |
/// | Learning rate | 4e-4, falling over the last 40% | 2e-4, falling over the last 10% |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Recipe {
    /// Our own, which takes minutes on a CPU.
    Compact,
    /// The published one, which takes days.
    Thesis,
}

impl Recipe {
    /// The usual length of training.
    pub fn steps(self) -> usize {
        match self {
            Recipe::Compact => 30_000,
            Recipe::Thesis => 100_000,
        }
    }

    /// The learning rate of a step, counted from 0: constant at first, and then falling in a straight line to zero.
    ///
    /// Fewer `steps` than the recipe's own stop early on its schedule, so that a short run can be continued to the very
    /// weights of a long one.
    pub(super) fn learning_rate(self, step: usize, steps: usize) -> f32 {
        let (initial_rate, falling_share) = match self {
            Recipe::Compact => (4e-4, 0.4),
            Recipe::Thesis => (2e-4, 0.1),
        };
        let scheduled_steps = steps.max(self.steps());
        let share_left = 1.0 - step as f64 / scheduled_steps as f64;
        (initial_rate * (share_left / falling_share).min(1.0)) as f32
    }

    /// Whether the preprocessed face must be laid on a blurred scene before the generator is given it. A compact
    /// generator cannot invent a scene, and only `Shade` leaves one.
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
        let (mut pair, region) = preprocess.apply(portrait, scene, seed);
        if self.adds_scene(preprocess) {
            pair = pair.laid_on(scene);
        }
        (pair, region)
    }

    /// What this recipe learns from.
    pub fn pictures(self, set: &Set, preprocess: Preprocess) -> Result<TrainingPictures, Error> {
        let mut pictures = set.training_pictures(preprocess)?;
        if self.adds_scene(preprocess) {
            let scenes = &pictures.scenes;
            let faces = pictures.faces.into_par_iter().enumerate();
            pictures.faces = faces.map(|(index, pair)| pair.laid_on(&scenes[index % scenes.len()].to_rgb8())).collect();
        }
        Ok(pictures)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thesis_rate_holds_for_900_epochs_of_100_and_falls_to_nothing_in_100_more() {
        for (step, wanted) in [(0, 2e-4), (89_999, 2e-4), (95_000, 1e-4), (100_000, 0.0)] {
            assert!((Recipe::Thesis.learning_rate(step, 100_000) - wanted).abs() < 1e-9, "step {step}");
        }
        assert_eq!(Recipe::Thesis.learning_rate(9, 10), 2e-4);
    }
}
