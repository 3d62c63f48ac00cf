//! Trains, or resumes, one generator for each preprocessing, λ and seed.

use crate::calibration::Calibrate;
use crate::error::{Error, Result};
use crate::fields::{USUAL_SEED, path_as_text};
use crate::job::{Job, Stage, Watcher};
use indexmap::IndexMap;
use pareido_core::fields::check_range;
use pareido_files::Existing;
use pareido_neural::compute::{Compute, Device, on_pool};
use pareido_neural::gan::{Checkpoint, Recipe, Run, SweepPoint, Training, TrainingSettings};
use pareido_report::picture::AnnotatedPicture;
use pareido_report::training::TrainingPage;
use pareido_stimuli::gan::Set;
use pareido_stimuli::picture;
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub const USUAL_LAMBDA: f32 = 10.0;
pub const MAX_STEPS: usize = 10_000_000;
const PREVIEW: &str = "preview.html";

/// The same request resumes after a stop, and reaches the very same weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrainGenerators {
    /// What [`super::PrepareSet`] wrote.
    pub set: PathBuf,
    #[serde(default = "usual_settings")]
    pub settings: TrainingSettings,
    /// Weights of the cycle loss.
    #[serde(default = "usual_lambdas")]
    pub lambda: Vec<f32>,
    /// Replaces `lambda`.
    pub calibration: Option<Calibrate>,
    #[serde(default = "usual_seeds")]
    pub seed: Vec<u64>,
    /// Trains only this generator of the sweep, counting from 0, as one task of a cluster's job array.
    pub job: Option<usize>,
    /// For each generator. With none, the recipe's.
    pub steps: Option<usize>,
    /// Lists the generators, estimates time and memory, and stops.
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub device: Device,
    /// The folder to make or resume.
    pub output: PathBuf,
    /// Starts again from the first step.
    #[serde(default)]
    pub force: bool,
}

fn usual_settings() -> TrainingSettings {
    TrainingSettings::of(Recipe::Compact)
}

fn usual_lambdas() -> Vec<f32> {
    vec![USUAL_LAMBDA]
}

fn usual_seeds() -> Vec<u64> {
    vec![USUAL_SEED.0]
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum TrainedGenerators {
    DryRun {
        jobs: Vec<SweepPoint>,
        estimate: Forecast,
    },
    Trained {
        #[serde(serialize_with = "path_as_text")]
        run: PathBuf,
        estimate: Forecast,
        jobs: Vec<TrainedGenerator>,
    },
}

#[derive(Serialize)]
pub struct Forecast {
    #[serde(skip)]
    generators: usize,
    #[serde(skip)]
    steps: usize,
    pub seconds_per_step: f64,
    /// For all the generators, from their first step.
    pub seconds: f64,
    pub memory_mb: usize,
}

#[derive(Serialize)]
pub struct TrainedGenerator {
    pub name: String,
    #[serde(flatten)]
    pub point: SweepPoint,
    pub step: usize,
    pub face_contrast: f32,
    /// It swaps light and dark.
    pub inverted: bool,
    /// Means over the last steps.
    pub losses: IndexMap<String, f64>,
    #[serde(serialize_with = "path_as_text")]
    pub preview: PathBuf,
}

impl Job for TrainGenerators {
    type Output = TrainedGenerators;

    fn run(&self, watcher: &dyn Watcher) -> Result<TrainedGenerators> {
        on_pool(|| self.train_all(watcher))
    }
}

impl TrainGenerators {
    fn train_all(&self, watcher: &dyn Watcher) -> Result<TrainedGenerators> {
        let settings = &self.settings;
        let existing = sparing_answers(self.force);
        let steps = self.steps.unwrap_or(settings.recipe.steps());
        settings.check()?;
        check_range("steps", steps, 0..=MAX_STEPS)?;
        let compute = &Compute::new(self.device, settings.precision)?;
        let set = Set::open(&self.set)?;
        let points = self.sweep(&set, watcher)?;

        let mut pictures = settings.recipe.pictures(&set, points[0].preprocess)?;
        let first = Training { point: points[0], settings, pictures: &pictures, steps, compute };
        if self.dry_run {
            return Ok(TrainedGenerators::DryRun { estimate: Forecast::of(&first, points.len()), jobs: points });
        }
        let run = Run::join(&self.output, &set, settings, existing)?;
        let estimate = Forecast::of(&first, points.len());
        watcher.note(&estimate.in_words());

        let mut jobs = Vec::new();
        for point in points {
            if point.preprocess != pictures.preprocess {
                pictures = settings.recipe.pictures(&set, point.preprocess)?;
            }
            let training = Training { point, settings, pictures: &pictures, steps, compute };
            jobs.push(train(&training, &run, existing, watcher)?);
        }
        Ok(TrainedGenerators::Trained { run: self.output.clone(), estimate, jobs })
    }

    /// There is at least one.
    fn sweep(&self, set: &Set, watcher: &dyn Watcher) -> Result<Vec<SweepPoint>> {
        let lambdas = match &self.calibration {
            Some(calibration) => calibration.lambdas(watcher)?,
            None => self.lambda.clone(),
        };
        let points = SweepPoint::sweep(&set.manifest.preprocess, &lambdas, &self.seed)?;
        let Some(number) = self.job else { return Ok(points) };
        match points.get(number) {
            Some(&point) => Ok(vec![point]),
            None => Err(Error::Refused(format!(
                "[[job]] must be from 0 to {}, not {number}; [[dry_run]] lists the jobs",
                points.len() - 1
            ))),
        }
    }
}

fn train(training: &Training, run: &Run, existing: Existing, watcher: &dyn Watcher) -> Result<TrainedGenerator> {
    let name = training.point.name();
    let page = run.folder_of(&training.point).join(PREVIEW);
    watcher.note(&format!("Training {name}; watch it in {}", page.display()));

    let mut latest: Option<TrainedGenerator> = None;
    let progress = watcher.progress(Stage::TrainingGenerator(name.clone()));
    training.train(run, existing, &progress, |checkpoint| -> Result<()> {
        let now = write_preview(training, &checkpoint, &page)?;
        let was_inverted = latest.as_ref().is_some_and(|earlier| earlier.inverted);
        if now.inverted && !was_inverted {
            watcher.note(&format!("Warning: {name} swaps light and dark at step {}; try another [[seed]].", now.step));
        }
        latest = Some(now);
        Ok(())
    })?;
    Ok(latest.expect("training ends with a checkpoint"))
}

/// Writes the page that shows how a generator is getting on, and returns the same in numbers.
fn write_preview(training: &Training, checkpoint: &Checkpoint, page: &Path) -> Result<TrainedGenerator> {
    let Checkpoint { history, preview } = checkpoint;
    let name = training.point.name();
    let (width, height) = preview.sheet.dimensions();
    let contents = TrainingPage {
        name: &name,
        steps: training.steps,
        sheet: AnnotatedPicture {
            png: picture::png(&preview.sheet.clone().into()),
            width,
            height,
            ..AnnotatedPicture::default()
        },
        face_contrast: [preview.input_face_contrast, preview.face_contrast],
        inverted: preview.inverted,
        loss_names: &history.names,
        losses: history.rows().collect(),
    };
    pareido_files::write(page, Existing::Replace, contents.render().as_bytes())?;

    let latest_means = history.rows().last().map(|(_, means)| means).unwrap_or_default();
    Ok(TrainedGenerator {
        name,
        point: training.point,
        step: history.steps,
        face_contrast: preview.face_contrast,
        inverted: preview.inverted,
        losses: history.names.iter().cloned().zip(latest_means).collect(),
        preview: page.into(),
    })
}

impl Forecast {
    /// It times a few steps of the first generator.
    fn of(first: &Training, generators: usize) -> Forecast {
        let seconds_per_step = first.seconds_per_step();
        let seconds = seconds_per_step * (first.steps * generators) as f64;
        Forecast { generators, steps: first.steps, seconds_per_step, seconds, memory_mb: first.memory_mb() }
    }

    pub fn in_words(&self) -> String {
        let Forecast { generators, steps, seconds_per_step, seconds, memory_mb } = self;
        let duration = rough_duration(*seconds);
        format!(
            "Estimate: {duration} in all ({generators} × {steps} steps at {seconds_per_step:.3} s), in {memory_mb} MB of memory."
        )
    }
}

/// In the largest unit of which there are at least two.
fn rough_duration(seconds: f64) -> String {
    let units = [("days", 86_400.0), ("hours", 3600.0), ("minutes", 60.0)];
    let (unit, length) = units.into_iter().find(|(_, length)| seconds >= 2.0 * length).unwrap_or(("seconds", 1.0));
    format!("about {:.0} {unit}", (seconds / length).max(2.0))
}
