use super::training::{WeightsOptions, describe};
use crate::commands::options::SeedOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::detector::{BackboneSchedule, TrainBackbone};

/// Train the pattern-matching network of `emulate`, on fresh noise; this rebuilds the built-in one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido detector train-backbone --steps 2000 -o backbone.safetensors")]
pub struct Args {
    #[arg(long, default_value_t = BackboneSchedule::default().steps)]
    steps: usize,
    /// The highest learning rate
    #[arg(long, default_value_t = BackboneSchedule::default().rate)]
    rate: f32,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    output: WeightsOptions,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let schedule = BackboneSchedule { steps: self.steps, rate: self.rate };
        let job = TrainBackbone { schedule, seed: self.seed.seed(), output: self.output.into_request() };
        terminal.run(&job, describe)
    }
}
