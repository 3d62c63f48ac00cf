use super::training::{PortraitOptions, WeightsOptions, describe};
use crate::commands::compute::{DeviceOption, PrecisionOption};
use crate::commands::options::SeedOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::detector::{FacenessSchedule, TrainFaceness};
use std::path::PathBuf;

/// Train the face-likeness network of `score` and `detector run`, on pictures that are drawn as it goes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido detector train-faceness --scenes landscapes -o faceness.safetensors")]
pub struct Args {
    /// Start from these weights [default: from scratch]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    portraits: PortraitOptions,
    /// Photographs with no face in them, for backdrops and textures [default: invented landscapes]
    #[arg(long, value_name = "FOLDER", num_args = 1..)]
    scenes: Vec<PathBuf>,
    #[arg(long, default_value_t = FacenessSchedule::default().steps)]
    steps: usize,
    /// Pictures in a step
    #[arg(long, default_value_t = FacenessSchedule::default().batch)]
    batch: usize,
    /// The highest learning rate
    #[arg(long, default_value_t = FacenessSchedule::default().rate)]
    rate: f32,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    precision: PrecisionOption,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    output: WeightsOptions,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let job = TrainFaceness {
            weights: self.weights,
            faces: self.portraits.faces,
            hold_out: self.portraits.hold_out.map(usize::from),
            scenes: self.scenes,
            schedule: FacenessSchedule { steps: self.steps, batch: self.batch, rate: self.rate },
            device: self.device.device,
            precision: self.precision.precision,
            seed: self.seed.seed(),
            output: self.output.into_request(),
        };
        terminal.run(&job, describe)
    }
}
