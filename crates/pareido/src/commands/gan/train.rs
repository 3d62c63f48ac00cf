use super::{DeviceOption, one_of};
use crate::commands::calibration::CalibrationOption;
use crate::commands::options::ForceOption;
use crate::terminal::{Terminal, columns};
use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use pareido_analysis::calibration::Dial;
use pareido_core::manifest::form_kind;
use pareido_files::Existing;
use pareido_neural::compute::on_pool;
use pareido_neural::gan::{Checkpoint, Job, Recipe, Run, Settings, Training};
use pareido_report::picture::Picture;
use pareido_report::training::TrainingPage;
use pareido_stimuli::gan::Set;
use pareido_stimuli::picture;
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::path::PathBuf;

const PREVIEW: &str = "preview.html";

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
        default_value = "10",
        allow_negative_numbers = true,
        conflicts_with = "calibration"
    )]
    lambda: Vec<f32>,
    #[command(flatten)]
    calibration: CalibrationOption,
    /// The same seed gives the same weights
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "1")]
    seed: Vec<u64>,
    /// Train on faces at every power, so that one generator serves them all
    #[arg(long)]
    dial: bool,
    /// Train only this generator, counting from 0, as one task of a job array
    #[arg(long, value_name = "N")]
    job: Option<usize>,
    /// For each generator [default: 30000 for compact, 100000 for thesis]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(0..=10_000_000))]
    steps: Option<usize>,
    /// List the jobs, estimate time and memory, and stop
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    precision: super::PrecisionOption,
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

#[derive(Serialize)]
struct Estimate {
    seconds_per_step: f64,
    /// For all the jobs, from their first step.
    seconds: f64,
    memory_mb: usize,
}

#[derive(Serialize)]
struct Trained {
    name: String,
    #[serde(flatten)]
    job: Job,
    step: usize,
    face_contrast: f32,
    inverted: bool,
    /// Means over the last steps.
    losses: Map<String, Value>,
    preview: String,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        on_pool(|| self.train_all(terminal))
    }

    fn train_all(&self, terminal: &Terminal) -> Result<()> {
        let (settings, compute, set) =
            (self.settings()?, self.device.compute(self.precision.precision)?, Set::open(&self.set)?);
        let (jobs, steps) = (self.jobs(&set, terminal)?, self.steps.unwrap_or(self.recipe.steps()));
        let mut pictures = self.recipe.pictures(&set, jobs[0].preprocess)?;
        let first = Training { job: jobs[0], settings: &settings, pictures: &pictures, steps, compute: &compute };
        let run =
            (!self.dry_run).then(|| Run::join(&self.output, &set, &settings, self.force.existing())).transpose()?;
        let seconds_per_step = first.seconds_per_step();
        let seconds = seconds_per_step * (steps * jobs.len()) as f64;
        let estimate = Estimate { seconds_per_step, seconds, memory_mb: first.memory_mb() };
        let forecast = format!(
            "Estimate: {} in all ({} × {steps} steps at {seconds_per_step:.3} s), in {} MB of memory.",
            duration(seconds),
            jobs.len(),
            estimate.memory_mb
        );
        let Some(run) = run else {
            let rows =
                jobs.iter().enumerate().map(|(number, job)| vec![self.job.unwrap_or(number).to_string(), job.name()]);
            let summary = columns(&["Job", "Generator"], rows) + &forecast;
            return terminal.finish(&json!({ "jobs": jobs, "estimate": estimate }), || summary);
        };
        terminal.note(&forecast);
        let mut trained = Vec::new();
        for job in jobs {
            if job.preprocess != pictures.preprocess {
                pictures = self.recipe.pictures(&set, job.preprocess)?;
            }
            let training = Training { job, settings: &settings, pictures: &pictures, steps, compute: &compute };
            trained.push(train(&training, &run, self.force.existing(), terminal)?);
        }
        let result = json!({ "run": self.output.display().to_string(), "estimate": estimate, "jobs": trained });
        terminal.finish(&result, || summary(&trained))
    }

    fn settings(&self) -> Result<Settings> {
        let usual = Settings::of(self.recipe);
        let settings = Settings {
            recipe: self.recipe,
            dial: self.dial,
            width: self.width.unwrap_or(usual.width),
            blocks: self.blocks.unwrap_or(usual.blocks),
            identity: self.identity,
            augment: !self.no_augment,
            precision: self.precision.precision,
        };
        settings.check()?;
        Ok(settings)
    }

    fn jobs(&self, set: &Set, terminal: &Terminal) -> Result<Vec<Job>> {
        let calibrated = self.calibration.levels(Dial::Lambda, form_kind::GAN, terminal)?;
        let lambdas =
            calibrated.map_or(self.lambda.clone(), |found| found.levels.iter().map(|&level| level as f32).collect());
        let jobs = Job::sweep(&set.manifest.preprocess, &lambdas, &self.seed)?;
        let Some(number) = self.job else { return Ok(jobs) };
        let job = jobs.get(number).with_context(|| {
            format!("--job must be from 0 to {}, not {number}; --dry-run lists the jobs", jobs.len() - 1)
        })?;
        Ok(vec![*job])
    }
}

fn train(training: &Training, run: &Run, existing: Existing, terminal: &Terminal) -> Result<Trained> {
    let (job, name, page) = (training.job, training.job.name(), run.folder_of(&training.job).join(PREVIEW));
    terminal.note(&format!("Training {name}; watch it in {}", page.display()));
    let mut latest: Option<Trained> = None;
    training.train(run, existing, &terminal.progress(&name), |Checkpoint { history, preview }| {
        let (width, height) = preview.sheet.dimensions();
        let html = TrainingPage {
            job: &name,
            steps: training.steps,
            sheet: Picture { png: picture::png(&preview.sheet.clone().into()), width, height, ..Picture::default() },
            face_contrast: [preview.input_face_contrast, preview.face_contrast],
            inverted: preview.inverted,
            loss_names: &history.names,
            losses: history.rows().collect(),
        };
        pareido_files::write(&page, Existing::Replace, html.render().as_bytes())?;
        if preview.inverted && !latest.as_ref().is_some_and(|earlier| earlier.inverted) {
            terminal
                .note(&format!("Warning: {name} swaps light and dark at step {}; try another --seed.", history.steps));
        }
        let means = html.losses.last().into_iter().flat_map(|(_, means)| means.iter().map(|&mean| mean.into()));
        latest = Some(Trained {
            name: name.clone(),
            job,
            step: history.steps,
            face_contrast: preview.face_contrast,
            inverted: preview.inverted,
            losses: history.names.iter().cloned().zip(means).collect(),
            preview: page.display().to_string(),
        });
        anyhow::Ok(())
    })?;
    Ok(latest.expect("training ends with a checkpoint"))
}

fn summary(trained: &[Trained]) -> String {
    let block = |job: &Trained| {
        let rows = job
            .losses
            .iter()
            .map(|(name, loss)| vec![format!("  {name}"), format!("{:.4}", loss.as_f64().unwrap_or_default())]);
        let inverted = if job.inverted { " It swaps light and dark." } else { "" };
        let losses = columns(&["  Loss", "Latest mean"], rows);
        format!(
            "{} is at step {}. Its faces have a contrast of {:.2}.{inverted}\n{losses}\n",
            job.name, job.step, job.face_contrast
        )
    };
    trained.iter().map(block).collect()
}

fn duration(seconds: f64) -> String {
    let units = [("days", 86_400.0), ("hours", 3600.0), ("minutes", 60.0)];
    let (unit, length) = units.into_iter().find(|(_, length)| seconds >= 2.0 * length).unwrap_or(("seconds", 1.0));
    format!("about {:.0} {unit}", (seconds / length).max(2.0))
}
