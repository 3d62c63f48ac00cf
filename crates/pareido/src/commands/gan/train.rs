use crate::commands::calibration::CalibrationOption;
use crate::commands::compute::{DeviceOption, PrecisionOption};
use crate::commands::options::{ForceOption, one_of};
use crate::terminal::{Terminal, columns};
use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use pareido_jobs::USUAL_SEED;
use pareido_jobs::gan::{MAX_STEPS, TrainGenerators, TrainedGenerator, TrainedGenerators, USUAL_LAMBDA};
use pareido_neural::gan::{Recipe, TrainingSettings};
use serde_json::json;
use std::path::PathBuf;

/// Train, or resume, one generator for each preprocessing, λ and seed
///
/// Stop it whenever you like: the same command resumes, and reaches the very same weights.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido gan train set -o run
  pareido gan train set -o run --dial
  pareido gan train thesis-set -o thesis-run --recipe thesis --lambda 2,10,20 --job 0")]
pub struct Args {
    /// A folder from `gan prepare`
    set: PathBuf,
    /// The folder to make or resume
    #[arg(short, long, value_name = "RUN")]
    output: PathBuf,
    /// compact takes minutes on a CPU; thesis, the published recipe, takes days
    #[arg(long, default_value = "compact", value_parser = one_of::<Recipe>(&["compact", "thesis"]))]
    recipe: Recipe,
    /// Weights of the cycle loss; the thesis has 2,10,20. In compact, it also scales the face's contrast by (λ/20)^¼
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_values_t = [USUAL_LAMBDA],
        allow_negative_numbers = true,
        conflicts_with = "calibration"
    )]
    lambda: Vec<f32>,
    #[command(flatten)]
    calibration: CalibrationOption,
    /// The same seed gives the same weights
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_values_t = [USUAL_SEED.0])]
    seed: Vec<u64>,
    /// Train on faces at every power, so that one generator serves them all
    #[arg(long)]
    dial: bool,
    /// Train only this generator, counting from 0, as one task of a job array
    #[arg(long, value_name = "N")]
    job: Option<usize>,
    /// For each generator [default: 30000 for compact, 100000 for thesis]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(0..=MAX_STEPS as u64))]
    steps: Option<usize>,
    /// List the jobs, estimate time and memory, and stop
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    precision: PrecisionOption,
    #[command(flatten)]
    device: DeviceOption,
    /// Channels of the generator's narrowest layer [default: 32 for compact, 64 for thesis]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// Residual blocks [default: 5 for compact, 9 for thesis]
    #[arg(long, value_name = "N")]
    blocks: Option<usize>,
    /// Fix the weight of the thesis recipe's identity loss; 0 turns it off [default: λ/2]
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true)]
    identity: Option<f32>,
    /// Do not crop or flip the thesis recipe's pictures
    #[arg(long)]
    no_augment: bool,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let usual = TrainingSettings::of(self.recipe);
        let settings = TrainingSettings {
            recipe: self.recipe,
            dial: self.dial,
            width: self.width.unwrap_or(usual.width),
            blocks: self.blocks.unwrap_or(usual.blocks),
            identity: self.identity,
            augment: !self.no_augment,
            precision: self.precision.precision,
        };
        let job = TrainGenerators {
            set: self.set,
            settings,
            lambda: self.lambda,
            calibration: self.calibration.into_request(),
            seed: self.seed,
            job: self.job,
            steps: self.steps,
            dry_run: self.dry_run,
            device: self.device.device,
            output: self.output,
            force: self.force.force,
        };
        let trained = terminal.watch(&job)?;
        terminal.print(&json!(trained), || describe(&trained, self.job))
    }
}

/// `only` is the one job that was asked for, if any.
fn describe(trained: &TrainedGenerators, only: Option<usize>) -> String {
    match trained {
        TrainedGenerators::DryRun { jobs, estimate } => {
            let numbered = jobs.iter().zip(only.unwrap_or(0)..);
            let rows = numbered.map(|(point, number)| vec![number.to_string(), point.name()]);
            columns(&["Job", "Generator"], rows) + &estimate.in_words()
        }
        TrainedGenerators::Trained { jobs, .. } => jobs.iter().map(describe_generator).collect(),
    }
}

fn describe_generator(generator: &TrainedGenerator) -> String {
    let TrainedGenerator { name, step, face_contrast, .. } = generator;
    let inverted = if generator.inverted { " It swaps light and dark." } else { "" };
    let rows = generator.losses.iter().map(|(term, mean)| vec![format!("  {term}"), format!("{mean:.4}")]);
    let losses = columns(&["  Loss", "Latest mean"], rows);
    format!("{name} is at step {step}. Its faces have a contrast of {face_contrast:.2}.{inverted}\n{losses}\n")
}
