use super::training::Output;
use crate::commands::options::SeedOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_neural::emulation::BackboneTrainer;
use pareido_neural::schedule::Schedule;

const PICTURES_PER_STEP: usize = 32;

/// Train the pattern-matching network of `emulate`, on fresh noise; this rebuilds the built-in one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido detector train-backbone --steps 2000 -o backbone.safetensors")]
pub struct Args {
    #[arg(long, default_value_t = 4000)]
    steps: usize,
    /// The highest learning rate
    #[arg(long, default_value_t = 0.003)]
    rate: f32,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let schedule = Schedule { steps: self.steps, batch: PICTURES_PER_STEP, rate: self.rate }.checked()?;
        let trainer = BackboneTrainer::new(schedule, self.seed.seed());
        self.output.train(terminal, self.steps, trainer, |run| Ok(run.step()), |run| run.backbone().weights())
    }
}
