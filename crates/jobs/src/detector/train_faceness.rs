//! Trains the face-likeness network.

use super::checkpoints::{Learner, TrainedWeights, WeightsOutput};
use crate::error::Result;
use crate::faces::portraits_to_learn_from;
use crate::fields::usual_seed;
use crate::job::{Job, Watcher};
use pareido_core::seed::Seed;
use pareido_neural::compute::{Compute, Device, Precision};
use pareido_neural::faceness::{Faceness, FacenessTrainer};
use pareido_neural::schedule::Schedule;
use pareido_neural::weights::Weights;
use pareido_stimuli::diet::Diet;
use pareido_stimuli::picture::picture_files;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrainFaceness {
    /// The weights to start from. With none, it starts from scratch.
    pub weights: Option<PathBuf>,
    /// Portraits, beside the built-in model's faces. Every `hold_out`th is left out.
    pub faces: Option<PathBuf>,
    pub hold_out: Option<usize>,
    /// Photographs with no face in them, or folders of those. With none, landscapes are invented.
    #[serde(default)]
    pub scenes: Vec<PathBuf>,
    #[serde(default)]
    pub schedule: FacenessSchedule,
    #[serde(default)]
    pub device: Device,
    #[serde(default)]
    pub precision: Precision,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    pub output: WeightsOutput,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FacenessSchedule {
    pub steps: usize,
    /// Pictures in a step.
    pub batch: usize,
    /// The highest learning rate.
    pub rate: f32,
}

impl Default for FacenessSchedule {
    fn default() -> FacenessSchedule {
        FacenessSchedule { steps: 60_000, batch: 24, rate: 0.003 }
    }
}

impl Job for TrainFaceness {
    type Output = TrainedWeights;

    fn run(&self, watcher: &dyn Watcher) -> Result<TrainedWeights> {
        let FacenessSchedule { steps, batch, rate } = self.schedule;
        let schedule = Schedule { steps, batch, rate }.checked()?;
        let compute = Compute::new(self.device, self.precision)?;
        let start = match &self.weights {
            Some(file) => Faceness::open(Some(file), &compute)?,
            None => Faceness::untrained(self.seed.named("weights"), &compute),
        };
        let portraits =
            self.faces.as_deref().map(|folder| portraits_to_learn_from(folder, self.hold_out)).transpose()?;
        let diet = Diet::new(portraits.as_ref(), &picture_files(&self.scenes)?, self.seed.named("diet"))?;
        self.output.train(FacenessTrainer::new(&start, diet, schedule, self.seed), steps, watcher)
    }
}

impl Learner for FacenessTrainer {
    fn step(&mut self) -> Result<f32> {
        Ok(FacenessTrainer::step(self))
    }

    fn weights(&self) -> Weights {
        self.faceness().weights()
    }
}
