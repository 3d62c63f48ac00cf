//! Trains the detector, or the network that matches patterns in an emulation.

use super::checkpoints::{Learner, TrainedWeights, WeightsOutput};
use crate::error::Result;
use crate::faces::portraits_to_learn_from;
use crate::fields::usual_seed;
use crate::job::{Job, Watcher};
use pareido_core::seed::Seed;
use pareido_neural::compute::Compute;
use pareido_neural::detector::{Detector, DetectorTrainer, Example, WiderFace};
use pareido_neural::emulation::BackboneTrainer;
use pareido_neural::schedule::Schedule;
use pareido_neural::weights::Weights;
use pareido_stimuli::two_tone::TwoTone;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const RATE_FROM_SCRATCH: f32 = 0.004;
const RATE_FROM_WEIGHTS: f32 = 0.001;
const BACKBONE_BATCH: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrainDetector {
    /// The weights to start from. With none, it starts from scratch.
    pub weights: Option<PathBuf>,
    #[serde(default)]
    pub source: TrainingSource,
    #[serde(default)]
    pub schedule: DetectorSchedule,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    pub output: WeightsOutput,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum TrainingSource {
    /// Two-tone pictures of the built-in model's faces, and of any portraits less every `hold_out`th.
    Generated { faces: Option<PathBuf>, hold_out: Option<usize> },
    /// Labelled in WIDER FACE's format. Their paths start at `images`, or else at the annotations' folder.
    Photographs { annotations: PathBuf, images: Option<PathBuf> },
}

impl Default for TrainingSource {
    fn default() -> TrainingSource {
        TrainingSource::Generated { faces: None, hold_out: None }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DetectorSchedule {
    pub steps: usize,
    /// Pictures in a step.
    pub batch: usize,
    /// The highest learning rate. By default 0.004 from scratch, and 0.001 from weights.
    pub rate: Option<f32>,
}

impl Default for DetectorSchedule {
    fn default() -> DetectorSchedule {
        DetectorSchedule { steps: 7000, batch: 16, rate: None }
    }
}

impl Job for TrainDetector {
    type Output = TrainedWeights;

    fn run(&self, watcher: &dyn Watcher) -> Result<TrainedWeights> {
        let compute = Compute::default();
        let (start, usual_rate) = match &self.weights {
            Some(file) => (Detector::open(Some(file), &compute)?, RATE_FROM_WEIGHTS),
            None => (Detector::untrained(self.seed.named("weights"), &compute), RATE_FROM_SCRATCH),
        };
        let DetectorSchedule { steps, batch, rate } = self.schedule;
        let schedule = Schedule { steps, batch, rate: rate.unwrap_or(usual_rate) }.checked()?;
        let examples = self.source.open(self.seed)?;
        let learner = DetectorLearner { trainer: DetectorTrainer::new(&start, schedule, self.seed), examples };
        self.output.train(learner, steps, watcher)
    }
}

enum Examples {
    Generated(TwoTone),
    Photographs(WiderFace),
}

impl TrainingSource {
    fn open(&self, seed: Seed) -> Result<Examples> {
        Ok(match self {
            TrainingSource::Generated { faces, hold_out } => {
                let portraits =
                    faces.as_deref().map(|folder| portraits_to_learn_from(folder, *hold_out)).transpose()?;
                Examples::Generated(TwoTone::new(portraits.as_ref(), seed.named("pictures"))?)
            }
            TrainingSource::Photographs { annotations, images } => {
                let images = images.as_deref().or(annotations.parent()).unwrap_or(Path::new(""));
                Examples::Photographs(WiderFace::open(annotations, images)?)
            }
        })
    }
}

struct DetectorLearner {
    trainer: DetectorTrainer,
    examples: Examples,
}

impl Learner for DetectorLearner {
    fn step(&mut self) -> Result<f32> {
        let loss = self.trainer.step(|seed| match &self.examples {
            Examples::Photographs(photographs) => photographs.example(seed),
            Examples::Generated(generator) => {
                let (picture, faces) = generator.draw(seed);
                Ok(Example::new(picture, &faces))
            }
        });
        Ok(loss?)
    }

    fn weights(&self) -> Weights {
        self.trainer.detector().weights()
    }
}

/// It learns from fresh noise. With the usual schedule and seed, this rebuilds the built-in backbone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrainBackbone {
    #[serde(default)]
    pub schedule: BackboneSchedule,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    pub output: WeightsOutput,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BackboneSchedule {
    pub steps: usize,
    /// The highest learning rate.
    pub rate: f32,
}

impl Default for BackboneSchedule {
    fn default() -> BackboneSchedule {
        BackboneSchedule { steps: 4000, rate: 0.003 }
    }
}

impl Job for TrainBackbone {
    type Output = TrainedWeights;

    fn run(&self, watcher: &dyn Watcher) -> Result<TrainedWeights> {
        let BackboneSchedule { steps, rate } = self.schedule;
        let schedule = Schedule { steps, batch: BACKBONE_BATCH, rate }.checked()?;
        self.output.train(BackboneTrainer::new(schedule, self.seed), steps, watcher)
    }
}

impl Learner for BackboneTrainer {
    fn step(&mut self) -> Result<f32> {
        Ok(BackboneTrainer::step(self))
    }

    fn weights(&self) -> Weights {
        self.backbone().weights()
    }
}
