//! What all the generators of a run share.

use super::recipe::Recipe;
use crate::compute::Precision;
use pareido_core::fields::check_range;
use pareido_stimuli::Error;
use serde::{Deserialize, Serialize};

pub(super) const MAX_WIDTH: usize = 128;
pub(super) const MAX_BLOCKS: usize = 18;
pub(super) const MAX_LOSS_WEIGHT: f32 = 1000.0;
/// The greatest λ that the thesis tries.
const FULL_STRENGTH_LAMBDA: f32 = 20.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainingSettings {
    pub recipe: Recipe,
    /// Each step shows the face at a random power, so that one generator serves every power.
    pub dial: bool,
    /// Channels of the generator's narrowest layer.
    pub width: usize,
    /// The generator's residual blocks.
    pub blocks: usize,
    /// The weight of the `Thesis` recipe's identity loss, if it is not to be λ/2.
    pub identity: Option<f32>,
    /// Pictures are moved and flipped at random. Only the `Thesis` recipe can do without.
    pub augment: bool,
    pub precision: Precision,
}

impl TrainingSettings {
    /// The recipe's defaults.
    pub fn of(recipe: Recipe) -> TrainingSettings {
        let (width, blocks) = match recipe {
            Recipe::Compact => (32, 5),
            Recipe::Thesis => (64, 9),
        };
        TrainingSettings {
            recipe,
            dial: false,
            width,
            blocks,
            identity: None,
            augment: true,
            precision: Precision::F32,
        }
    }

    /// The share of its contrast at which a generator is shown the face.
    ///
    /// The thesis means λ to set the face's strength. A compact generator cannot tell a feature from any other dark
    /// patch, and keeps it as well at any λ. So there λ sets the strength directly, to `min((λ / 20)^¼, 1)`.
    pub(super) fn strength(&self, lambda: f32) -> f32 {
        if self.recipe == Recipe::Compact && !self.dial {
            (lambda / FULL_STRENGTH_LAMBDA).powf(0.25).min(1.0)
        } else {
            1.0
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        check_range("width", self.width, 2..=MAX_WIDTH)?;
        check_range("blocks", self.blocks, 1..=MAX_BLOCKS)?;
        if let Some(identity) = self.identity {
            check_range("identity", identity, 0.0..=MAX_LOSS_WEIGHT)?;
        }
        let has_thesis_settings = self.identity.is_some() || !self.augment;
        if self.recipe == Recipe::Compact && has_thesis_settings {
            return Err(Error::Setting("[[identity]] and [[no_augment]] belong to [[recipe: thesis]]".into()));
        }
        Ok(())
    }
}
