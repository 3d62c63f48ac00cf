//! The file from which training resumes: a trainer's tensors, with its state in the metadata.

use super::error::Error;
use super::history::History;
use super::settings::TrainingSettings;
use super::sweep::SweepPoint;
use super::trainer::RecipeTrainer;
use crate::weights::{Storage, Weights};
use pareido_files::Existing;
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const CHECKPOINT: &str = "checkpoint.safetensors";
const STATE_KEY: &str = "state";

/// What is being trained, on which pictures, and how far it has come.
#[derive(Serialize, Deserialize)]
pub struct TrainingState {
    #[serde(rename = "job")]
    pub point: SweepPoint,
    pub settings: TrainingSettings,
    pub pictures_sha256: String,
    pub history: History,
}

impl TrainingState {
    /// Whether the two differ in nothing but how far they have come.
    fn is_same_training(&self, other: &TrainingState) -> bool {
        self.point == other.point && self.settings == other.settings && self.pictures_sha256 == other.pictures_sha256
    }
}

/// Replaces the folder's checkpoint, unless a weight is no longer finite.
pub fn write(folder: &Path, trainer: &dyn RecipeTrainer, state: &TrainingState) -> Result<(), Error> {
    let mut weights = trainer.export();
    if !weights.tensors.values().all(|array| array.is_finite()) {
        return Err(Error::Diverged { folder: folder.into(), step: state.history.steps });
    }
    weights.metadata.insert(STATE_KEY.into(), serde_json::to_string(state).expect("a plain state"));
    Ok(weights.write(&folder.join(CHECKPOINT), Existing::Replace, Storage::F32)?)
}

/// Brings a new trainer and its state up to the folder's checkpoint, if there is one. It must be of the same training.
pub fn resume(folder: &Path, trainer: &mut dyn RecipeTrainer, state: &mut TrainingState) -> Result<(), Error> {
    let path = folder.join(CHECKPOINT);
    if !path.exists() {
        return Ok(());
    }

    let weights = Weights::read(&path)?;
    let Some(stored) = stored_state(&weights) else {
        return Err(Error::unusable(&path, "is not a whole checkpoint; give [[force]] to start the job again"));
    };
    if !stored.is_same_training(state) {
        let problem = "was trained on other pictures or settings; restore the set, or give [[force]] to start again";
        return Err(Error::unusable(&path, problem));
    }

    trainer.restore(weights)?;
    *state = stored;
    Ok(())
}

/// `None` if it is missing or damaged.
fn stored_state(weights: &Weights) -> Option<TrainingState> {
    let state: TrainingState = serde_json::from_str(weights.metadata.get(STATE_KEY)?).ok()?;
    state.history.is_whole().then_some(state)
}
