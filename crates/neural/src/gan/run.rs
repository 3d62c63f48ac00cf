//! A run on disk: `run.json`, the held-out pictures, and a folder for each generator.
//!
//! Several processes may start at once on a shared disk, so every shared file is written whole and is the same whoever
//! writes it.

use super::error::Error;
use super::generator::MAX_SIDE_PX;
use super::settings::TrainingSettings;
use super::sweep::SweepPoint;
use pareido_core::NO_PROGRESS;
use pareido_files::{self as files, Existing};
use pareido_stimuli::gan::{HELD_OUT, Material, Set, SetManifest, check_size};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

pub(super) const FORMAT: u32 = 1;
const MANIFEST: &str = "run.json";
pub(super) const STATUS: &str = "job.json";
pub(super) const GENERATOR: &str = "generator.safetensors";

#[derive(PartialEq, Serialize, Deserialize)]
struct RunManifest {
    format: u32,
    settings: TrainingSettings,
    set: SetManifest,
}

impl RunManifest {
    fn read(path: &Path) -> Result<RunManifest, files::Error> {
        files::read_json(path, "training run", FORMAT)
    }
}

/// How far one generator's training had come at its last checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainingStatus {
    pub format: u32,
    #[serde(flatten)]
    pub point: SweepPoint,
    /// The steps that were taken.
    pub step: usize,
    /// The steps that were asked for.
    pub steps: usize,
    /// The contrast of the eyes and mouth in its preview.
    pub face_contrast: f32,
    /// It swaps light and dark.
    pub inverted: bool,
}

/// A folder of generators that were trained on one set with the same settings.
pub struct Run {
    pub folder: PathBuf,
    pub settings: TrainingSettings,
    /// The side of the pictures that were trained on.
    pub size_px: u32,
}

impl Run {
    /// Makes the run, or joins it if it has the same set and settings. One with others is replaced only if `existing`
    /// allows.
    pub fn join(folder: &Path, set: &Set, settings: &TrainingSettings, existing: Existing) -> Result<Run, Error> {
        // This is read first, so that a damaged set replaces nothing.
        let size_px = set.manifest.size_px;
        let held_out = Material::read(&set.folder.join(HELD_OUT), size_px)?;

        let manifest = RunManifest { format: FORMAT, settings: settings.clone(), set: set.manifest.clone() };
        make_way_for(&manifest, folder, existing)?;

        let manifest_path = folder.join(MANIFEST);
        if !manifest_path.exists() {
            files::write_json(&manifest_path, Existing::Replace, &manifest)?;
        }
        let held_out_folder = folder.join(HELD_OUT);
        if !Material::is_in(&held_out_folder) {
            held_out.write(&held_out_folder, NO_PROGRESS)?;
        }
        Ok(Run { folder: folder.into(), settings: manifest.settings, size_px })
    }

    pub fn open(folder: &Path) -> Result<Run, Error> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            let problem = format!("is not a training run: it has no {MANIFEST}; make one with [[job: gan train]]");
            return Err(Error::unusable(folder, problem));
        }
        let RunManifest { settings, set, .. } = RunManifest::read(&path)?;
        if check_size(set.size_px, MAX_SIDE_PX).is_err() {
            return Err(Error::unusable(&path, "has an impossible size; restore it"));
        }
        Ok(Run { folder: folder.into(), settings, size_px: set.size_px })
    }

    pub fn folder_of(&self, point: &SweepPoint) -> PathBuf {
        self.folder.join(point.name())
    }

    /// The portraits and scenes that were not trained on, at the size given.
    pub(super) fn held_out(&self, size_px: u32) -> Result<Material, Error> {
        Ok(Material::read(&self.folder.join(HELD_OUT), size_px)?)
    }

    /// The generators that have been saved at least once, by preprocessing, λ and seed.
    pub(super) fn trained(&self) -> Result<Vec<TrainingStatus>, Error> {
        let cannot_read = |cause| files::Error::Read { path: self.folder.clone(), cause };
        let mut statuses: Vec<TrainingStatus> = Vec::new();
        for entry in fs::read_dir(&self.folder).map_err(cannot_read)?.flatten() {
            let path = entry.path().join(STATUS);
            if path.is_file() {
                statuses.push(files::read_json(&path, "job's status", FORMAT)?);
            }
        }
        if statuses.is_empty() {
            let problem = "has no trained generator yet; run [[job: gan train]] for longer";
            return Err(Error::unusable(&self.folder, problem));
        }

        statuses.sort_by(|a, b| a.point.total_cmp(&b.point));
        // A user's copy of a generator's folder names the same generator.
        statuses.dedup_by_key(|status| status.point);
        Ok(statuses)
    }
}

/// Leaves the folder absent, empty, or holding the run that is wanted. Anything else is refused, or is removed if it is
/// another run and `existing` allows.
fn make_way_for(wanted: &RunManifest, folder: &Path, existing: Existing) -> Result<(), Error> {
    // Listed before the manifest is looked for, since another process may write that at any moment.
    let has_files = files::visible_in(folder).is_ok_and(|paths| !paths.is_empty());
    let path = folder.join(MANIFEST);
    if !path.exists() {
        return if has_files { Err(files::Error::Foreign(folder.into()).into()) } else { Ok(()) };
    }

    let found = RunManifest::read(&path);
    if found.as_ref().is_ok_and(|found| found == wanted) {
        return Ok(());
    }
    if !existing.replaces() {
        return Err(refusal_of_other_run(folder, &found?, wanted));
    }
    existing.check(folder)?;
    fs::remove_dir_all(folder).map_err(|cause| files::Error::Write { path: folder.into(), cause })?;
    Ok(())
}

fn refusal_of_other_run(folder: &Path, found: &RunManifest, wanted: &RunManifest) -> Error {
    let difference = if found.set == wanted.set {
        format!("other settings, {}", serde_json::to_string(&found.settings).expect("plain settings"))
    } else {
        "another set".into()
    };
    let remedy = "repeat its command to resume it, choose another name, or give [[force]] to start again";
    Error::unusable(folder, format!("was trained with {difference}; {remedy}"))
}
