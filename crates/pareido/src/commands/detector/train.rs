use super::training::{PortraitOptions, WeightsOptions, describe};
use crate::commands::options::SeedOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::detector::{DetectorSchedule, TrainDetector, TrainingSource};
use std::path::PathBuf;

/// Train or fine-tune the SSD, on generated two-tone pictures or on WIDER FACE annotations
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  pareido detector train --steps 2000 -o two-tone.safetensors\n  \
    pareido detector train --annotations wider_face_train_bbx_gt.txt --images WIDER_train/images -o wider.safetensors")]
pub struct Args {
    /// Start from these weights (.pth or safetensors) [default: from scratch]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Learn from photographs labelled in WIDER FACE's format, and not from generated pictures
    #[arg(long, value_name = "FILE", conflicts_with = "faces")]
    annotations: Option<PathBuf>,
    /// Where the annotations' paths start [default: the annotations' folder]
    #[arg(long, value_name = "FOLDER", requires = "annotations")]
    images: Option<PathBuf>,
    #[command(flatten)]
    portraits: PortraitOptions,
    #[arg(long, default_value_t = DetectorSchedule::default().steps)]
    steps: usize,
    /// Pictures in a step
    #[arg(long, default_value_t = DetectorSchedule::default().batch)]
    batch: usize,
    /// The highest learning rate [default: 0.004 from scratch, 0.001 from weights]
    #[arg(long)]
    rate: Option<f32>,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    output: WeightsOptions,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let PortraitOptions { faces, hold_out } = self.portraits;
        let source = match self.annotations {
            Some(annotations) => TrainingSource::Photographs { annotations, images: self.images },
            None => TrainingSource::Generated { faces, hold_out: hold_out.map(usize::from) },
        };
        let job = TrainDetector {
            weights: self.weights,
            source,
            schedule: DetectorSchedule { steps: self.steps, batch: self.batch, rate: self.rate },
            seed: self.seed.seed(),
            output: self.output.into_request(),
        };
        terminal.run(&job, describe)
    }
}
