//! The loop that trains a network and keeps its latest weights on the disk.

use crate::error::{Error, Result};
use crate::fields::path_as_text;
use crate::job::{Stage, Watcher};
use pareido_core::Progress;
use pareido_files::Existing;
use pareido_neural::compute::on_pool;
use pareido_neural::weights::{Storage, Weights};
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::PathBuf;

const CHECKPOINT_STEPS: usize = 500;

/// A network in training.
pub(super) trait Learner: Send {
    /// Returns the step's loss.
    fn step(&mut self) -> Result<f32>;

    fn weights(&self) -> Weights;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WeightsOutput {
    /// A safetensors file. Until training ends, the same name with `.partial` added holds the latest weights.
    pub file: PathBuf,
    /// Stores 16-bit numbers, which halves the file.
    #[serde(default)]
    pub half: bool,
    #[serde(default)]
    pub force: bool,
}

#[derive(Serialize)]
pub struct TrainedWeights {
    #[serde(serialize_with = "path_as_text")]
    pub weights: PathBuf,
    pub steps: usize,
    pub losses: Vec<MeanLoss>,
}

/// Over the steps from the checkpoint before up to `step`.
#[derive(Serialize)]
pub struct MeanLoss {
    pub step: usize,
    pub loss: f64,
}

impl WeightsOutput {
    pub(super) fn train(
        &self,
        mut learner: impl Learner,
        steps: usize,
        watcher: &dyn Watcher,
    ) -> Result<TrainedWeights> {
        let existing = sparing_answers(self.force);
        let partial = self.file.with_added_extension("partial");
        existing.check(&self.file)?;
        existing.check(&partial)?;

        let progress = watcher.progress(Stage::Training);
        let mut losses = Vec::new();
        for start in (0..steps).step_by(CHECKPOINT_STEPS) {
            let end = steps.min(start + CHECKPOINT_STEPS);
            let loss = on_pool(|| mean_loss(&mut learner, start..end, steps, &progress))?;
            losses.push(MeanLoss { step: end, loss: loss.into() });
            learner.weights().write(&partial, Existing::Replace, Storage::F32)?;
        }

        let storage = if self.half { Storage::F16 } else { Storage::F32 };
        learner.weights().write(&self.file, existing, storage)?;
        std::fs::remove_file(&partial).map_err(|cause| pareido_files::Error::Write { path: partial, cause })?;
        Ok(TrainedWeights { weights: self.file.clone(), steps, losses })
    }
}

/// Takes the steps of one stretch, out of `steps` in all.
fn mean_loss(learner: &mut impl Learner, stretch: Range<usize>, steps: usize, progress: Progress) -> Result<f32> {
    let mut sum = 0.0;
    for done in stretch.clone() {
        progress(done, steps)?;
        let loss = learner.step()?;
        if !loss.is_finite() {
            return Err(Error::Refused(format!("training diverged at step {}; lower [[rate]]", done + 1)));
        }
        sum += loss;
    }
    Ok(sum / stretch.len() as f32)
}
