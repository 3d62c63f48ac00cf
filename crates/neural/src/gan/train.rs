//! The training loop, which saves as it goes and can be resumed.

use super::checkpoint::{self, CHECKPOINT, TrainingState};
use super::compact::CompactTrainer;
use super::error::Error;
use super::generator::Generator;
use super::history::History;
use super::loss::LossValue;
use super::preview::{self, Preview};
use super::recipe::Recipe;
use super::run::{FORMAT, GENERATOR, Run, STATUS, TrainingStatus};
use super::settings::TrainingSettings;
use super::sweep::SweepPoint;
use super::thesis::ThesisTrainer;
use super::trainer::{RecipeTrainer, TrainingStep};
use crate::compute::Compute;
use pareido_core::Progress;
use pareido_core::seed::Seed;
use pareido_files::{self as files, Existing};
use pareido_stimuli::gan::{Pair, TrainingPictures};
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

const LOSSES: &str = "losses.csv";
/// No healthy loss comes near it.
const DIVERGED_ABOVE: f32 = 1e4;
const MIN_CHECKPOINT_GAP: Duration = Duration::from_secs(5);
const MAX_CHECKPOINT_GAP: Duration = Duration::from_secs(120);
/// Within those limits, the training between two checkpoints takes this many times as long as writing one.
const WORK_PER_CHECKPOINT: u32 = 50;

/// What has just been saved.
pub struct Checkpoint<'a> {
    pub history: &'a History,
    pub preview: &'a Preview,
}

/// One generator of a run, ready to be timed or trained.
pub struct Training<'a> {
    pub point: SweepPoint,
    pub settings: &'a TrainingSettings,
    /// What [`Recipe::pictures`] gives for the generator's preprocessing.
    pub pictures: &'a TrainingPictures,
    /// The step to stop at, counting those that were taken before a checkpoint.
    pub steps: usize,
    pub compute: &'a Compute,
}

impl Training<'_> {
    /// Trains from the generator's checkpoint, or from the start if there is none or `existing` says to replace it.
    ///
    /// `on_checkpoint` is called after each checkpoint. The last is at the end, even if no steps were left to take.
    pub fn train<E: From<Error>>(
        &self,
        run: &Run,
        existing: Existing,
        progress: Progress,
        mut on_checkpoint: impl FnMut(Checkpoint) -> Result<(), E>,
    ) -> Result<(), E> {
        let folder = run.folder_of(&self.point);
        let _lock = lock_folder(&folder)?;
        if existing.replaces() {
            discard_earlier_training(&folder);
        }

        let mut trainer = self.new_trainer();
        let mut state = self.new_state();
        checkpoint::resume(&folder, trainer.as_mut(), &mut state)?;
        let preview_inputs = preview::inputs(&run.held_out(run.size_px)?, self.settings, &self.point);

        let mut checkpoint_due = Instant::now() + MIN_CHECKPOINT_GAP;
        loop {
            let steps_taken = state.history.steps;
            let is_finished = steps_taken >= self.steps;
            if is_finished || Instant::now() >= checkpoint_due {
                let started = Instant::now();
                let preview = self.save(&folder, trainer.as_ref(), &state, &preview_inputs)?;
                on_checkpoint(Checkpoint { history: &state.history, preview: &preview })?;
                checkpoint_due = Instant::now() + gap_after_checkpoint(started.elapsed());
            }
            if is_finished {
                return Ok(());
            }

            let losses = trainer.step(&self.step(steps_taken));
            if losses.iter().any(has_diverged) {
                return Err(Error::Diverged { folder, step: steps_taken + 1 }.into());
            }
            state.history.record(&losses);
            progress(steps_taken + 1, self.steps).map_err(Error::from)?;
        }
    }

    /// The recipe's networks with their first, random weights.
    pub(super) fn new_trainer(&self) -> Box<dyn RecipeTrainer> {
        let seed = Seed(self.point.seed);
        match self.settings.recipe {
            Recipe::Compact => Box::new(CompactTrainer::new(self.settings, seed, self.compute)),
            Recipe::Thesis => Box::new(ThesisTrainer::new(self.settings, self.pictures.size_px(), seed, self.compute)),
        }
    }

    fn new_state(&self) -> TrainingState {
        TrainingState {
            point: self.point,
            settings: self.settings.clone(),
            pictures_sha256: self.pictures.sha256(),
            history: History::default(),
        }
    }

    /// What the step of this number, counted from 0, is given.
    pub(super) fn step(&self, number: usize) -> TrainingStep<'_> {
        TrainingStep {
            pictures: self.pictures,
            settings: self.settings,
            lambda: self.point.lambda,
            learning_rate: self.settings.recipe.learning_rate(number, self.steps),
            number,
            seed: Seed(self.point.seed),
        }
    }

    /// The checkpoint goes first. It alone is needed to resume, and the other files are made again from it.
    fn save(
        &self,
        folder: &Path,
        trainer: &dyn RecipeTrainer,
        state: &TrainingState,
        preview_inputs: &[Pair],
    ) -> Result<Preview, Error> {
        checkpoint::write(folder, trainer, state)?;

        let step = state.history.steps;
        let recipe = self.settings.recipe;
        let generator = Generator::new(trainer.generator_layers(), recipe, recipe.adds_scene(self.point.preprocess));
        let preview = Preview::of(&generator, trainer, preview_inputs, step);

        let origin = serde_json::json!({ "job": self.point, "settings": self.settings, "step": step });
        files::write(&folder.join(GENERATOR), Existing::Replace, &generator.to_bytes(origin.to_string()))?;
        files::write(&folder.join(LOSSES), Existing::Replace, state.history.csv().as_bytes())?;
        let status = TrainingStatus {
            format: FORMAT,
            point: self.point,
            step,
            steps: self.steps,
            face_contrast: preview.face_contrast,
            inverted: preview.inverted,
        };
        files::write_json(&folder.join(STATUS), Existing::Replace, &status)?;
        Ok(preview)
    }
}

fn has_diverged(loss: &LossValue) -> bool {
    loss.value.is_nan() || loss.value >= DIVERGED_ABOVE
}

fn gap_after_checkpoint(time_to_write: Duration) -> Duration {
    (time_to_write * WORK_PER_CHECKPOINT).clamp(MIN_CHECKPOINT_GAP, MAX_CHECKPOINT_GAP)
}

/// If a fresh start is interrupted before its first checkpoint, the next start must not resume the old training.
fn discard_earlier_training(folder: &Path) {
    for name in [CHECKPOINT, STATUS] {
        // There may be no such file.
        fs::remove_file(folder.join(name)).ok();
    }
}

/// Keeps other processes out of a generator's folder until the file is dropped, and clears what a killed one left half
/// written.
fn lock_folder(folder: &Path) -> Result<File, Error> {
    let cannot_write = |cause| files::Error::Write { path: folder.into(), cause };
    fs::create_dir_all(folder).map_err(cannot_write)?;
    let lock = File::create(folder.join(".lock")).map_err(cannot_write)?;

    // Some clusters' disks have no locks at all, which is no reason to refuse.
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        let problem = "is being trained by another process; wait for it, or choose another [[job]]";
        return Err(Error::unusable(folder, problem));
    }
    files::remove_unfinished(folder)?;
    Ok(lock)
}
