//! The training loop: estimates, checkpoints and resuming.

use super::preview::{self, Preview};
use super::run::{FORMAT, GENERATOR, STATUS, Status};
use super::trainer::{Losses, Step, Trainer, untrained};
use super::{Error, History, Job, Recipe, Run, Settings};
use crate::compute::Compute;
use crate::weights::{Storage, Weights};
use pareido_core::Progress;
use pareido_core::seed::Seed;
use pareido_files::{self as files, Existing};
use pareido_stimuli::gan::{Pair, TrainingPictures};
use serde::{Deserialize, Serialize};
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

const CHECKPOINT: &str = "checkpoint.safetensors";
const LOSSES: &str = "losses.csv";
/// No healthy loss comes near it.
const DIVERGED_ABOVE: f32 = 1e4;
const LEAST_CHECKPOINT_GAP: Duration = Duration::from_secs(5);
const GREATEST_CHECKPOINT_GAP: Duration = Duration::from_secs(120);
/// Within those limits, the training between two checkpoints takes this many times as long as writing one.
const WORK_PER_CHECKPOINT: u32 = 50;
/// A first step is slow, as it takes fresh memory. For a run this long, it is worth leaving out of the estimate.
const WARMED_UP_FROM_STEPS: usize = 100;

/// A checkpoint's metadata, under the key `state`.
#[derive(Serialize, Deserialize)]
struct State {
    job: Job,
    settings: Settings,
    pictures_sha256: String,
    history: History,
}

/// What has just been saved.
pub struct Checkpoint<'a> {
    pub history: &'a History,
    pub preview: &'a Preview,
}

/// One job, ready to be timed or trained.
pub struct Training<'a> {
    pub job: Job,
    pub settings: &'a Settings,
    pub pictures: &'a TrainingPictures,
    pub steps: usize,
    pub compute: &'a Compute,
}

impl Training<'_> {
    /// Megabytes at the peak, from the sizes of the networks and pictures.
    pub fn memory_mb(&self) -> usize {
        let (&Settings { width, blocks, .. }, pixels) = (self.settings, self.pictures.size_px().pow(2) as usize);
        let (parameters, activations) = match self.settings.recipe {
            Recipe::Compact => ((60 * blocks + 400) * width * width, 25_000 * width * (blocks + 8)),
            Recipe::Thesis => ((576 * blocks + 1700) * width * width, pixels * (width * (6 * blocks + 66) + 300)),
        };
        let pictures = pixels * (7 * self.pictures.faces.len() + 3 * self.pictures.scenes.len());
        // Each parameter has a gradient and two moments, and copies of itself and its moments while it is saved.
        50 + (4 * (7 * parameters + activations) + pictures) / 1_000_000
    }

    /// Measured on throwaway networks, for up to two seconds or one step.
    pub fn seconds_per_step(&self) -> f64 {
        let mut step = self.rehearsal();
        if self.steps >= WARMED_UP_FROM_STEPS {
            step();
        }
        let (start, mut taken) = (Instant::now(), 0);
        while taken == 0 || (start.elapsed().as_secs_f64() < 2.0 && taken < self.steps / 20) {
            step();
            taken += 1;
        }
        start.elapsed().as_secs_f64() / taken as f64
    }

    /// Each call takes one more step with throwaway networks.
    pub fn rehearsal(&self) -> impl FnMut() {
        let (mut trainer, mut number) = (self.untrained(), 0);
        move || {
            self.step(trainer.as_mut(), number);
            number += 1;
        }
    }

    fn untrained(&self) -> Box<dyn Trainer> {
        untrained(self.settings, self.pictures.size_px(), Seed(self.job.seed), self.compute)
    }

    fn step(&self, trainer: &mut dyn Trainer, number: usize) -> Losses {
        let Training { job: Job { lambda, seed, .. }, settings, pictures, steps, .. } = *self;
        trainer.step(&Step {
            pictures,
            settings,
            lambda,
            rate: settings.recipe.rate(number, steps),
            number,
            seed: Seed(seed),
        })
    }

    /// Trains from the job's checkpoint, or from the start if there is none or `existing` says to replace it.
    pub fn train<E: From<Error>>(
        &self,
        run: &Run,
        existing: Existing,
        progress: Progress,
        mut saved: impl FnMut(Checkpoint) -> Result<(), E>,
    ) -> Result<(), E> {
        let folder = run.folder_of(&self.job);
        let _claim = claim(&folder)?;
        let (mut trainer, mut state) = self.resume(&folder, existing)?;
        let inputs = preview::inputs(&run.held_out(run.size_px)?, self.settings, &self.job);
        let mut due = Instant::now() + LEAST_CHECKPOINT_GAP;
        loop {
            let step = state.history.steps;
            if step >= self.steps || Instant::now() >= due {
                let start = Instant::now();
                let preview = self.save(&folder, trainer.as_ref(), &state, &inputs)?;
                saved(Checkpoint { history: &state.history, preview: &preview })?;
                due = Instant::now()
                    + (start.elapsed() * WORK_PER_CHECKPOINT).clamp(LEAST_CHECKPOINT_GAP, GREATEST_CHECKPOINT_GAP);
            }
            if step >= self.steps {
                return Ok(());
            }
            let losses = self.step(trainer.as_mut(), step);
            if !losses.iter().all(|(_, loss)| *loss < DIVERGED_ABOVE) {
                return Err(Error::Diverged { folder, step: step + 1 }.into());
            }
            state.history.record(&losses);
            progress(step + 1, self.steps).map_err(Error::from)?;
        }
    }

    fn resume(&self, folder: &Path, existing: Existing) -> Result<(Box<dyn Trainer>, State), Error> {
        let (mut trainer, path, pictures_sha256) = (self.untrained(), folder.join(CHECKPOINT), self.pictures.sha256());
        if existing.replaces() {
            // If this start is interrupted, the next one must not resume the old training.
            [CHECKPOINT, STATUS].iter().for_each(|name| drop(fs::remove_file(folder.join(name))));
        }
        if !path.exists() {
            return Ok((
                trainer,
                State { job: self.job, settings: self.settings.clone(), pictures_sha256, history: History::default() },
            ));
        }
        let weights = Weights::read(&path)?;
        let state = weights.metadata.get("state").and_then(|text| serde_json::from_str::<State>(text).ok());
        let Some(state) = state.filter(|state| state.history.is_whole()) else {
            return Err(Error::unusable(&path, "is not a whole checkpoint; give --force to start the job again"));
        };
        if (&state.job, &state.settings, &state.pictures_sha256) != (&self.job, self.settings, &pictures_sha256) {
            let problem = "was trained on other pictures or settings; restore the set, or give --force to start again";
            return Err(Error::unusable(&path, problem));
        }
        trainer.restore(weights)?;
        Ok((trainer, state))
    }

    /// The checkpoint alone is needed to resume, and the other files are made again from it.
    fn save(&self, folder: &Path, trainer: &dyn Trainer, state: &State, inputs: &[Pair]) -> Result<Preview, Error> {
        let (mut weights, step) = (trainer.export(), state.history.steps);
        if !weights.tensors.values().all(|array| array.values.iter().all(|value| value.is_finite())) {
            return Err(Error::Diverged { folder: folder.into(), step });
        }
        weights.metadata.insert("state".into(), serde_json::to_string(state).expect("a plain state"));
        weights.write(&folder.join(CHECKPOINT), Existing::Replace, Storage::F32)?;
        drop(weights);
        let preview = Preview::of(trainer, inputs, step);
        let Preview { face_contrast, inverted, .. } = preview;
        let status = Status { format: FORMAT, job: self.job, step, steps: self.steps, face_contrast, inverted };
        let origin = serde_json::json!({ "job": self.job, "settings": self.settings, "step": step });
        let write = |name: &str, bytes: &[u8]| files::write(&folder.join(name), Existing::Replace, bytes);
        write(
            GENERATOR,
            &trainer.generator().to_bytes(origin.to_string(), self.settings.recipe.adds_scene(self.job.preprocess)),
        )?;
        write(LOSSES, state.history.csv().as_bytes())?;
        files::write_json(&folder.join(STATUS), Existing::Replace, &status)?;
        Ok(preview)
    }
}

/// Keeps other processes out of a job's folder until the file is dropped, and clears what a killed one left half written.
fn claim(folder: &Path) -> Result<File, Error> {
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock")));
    let lock = lock.map_err(|cause| files::Error::Write { path: folder.into(), cause })?;
    // Some clusters' disks have no locks at all, which is no reason to refuse.
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        return Err(Error::unusable(
            folder,
            "is being trained by another process; wait for it, or choose another --job",
        ));
    }
    files::remove_unfinished(folder)?;
    Ok(lock)
}
