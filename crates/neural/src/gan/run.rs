//! A run on disk: `run.json`, the held-out pictures, and a folder for each job.
//!
//! Several jobs may start at once on a shared disk, so every shared file is written whole and is the same whoever
//! writes it.

use super::{Error, Job, Settings};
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
    settings: Settings,
    set: SetManifest,
}

/// How far a job has come.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    pub format: u32,
    #[serde(flatten)]
    pub job: Job,
    pub step: usize,
    /// The steps that were asked for.
    pub steps: usize,
    pub face_contrast: f32,
    pub inverted: bool,
}

pub struct Run {
    pub folder: PathBuf,
    pub settings: Settings,
    pub size_px: u32,
}

impl Run {
    /// Makes the run, or joins it if it has the same set and settings. One with others is replaced only if `existing` allows.
    pub fn join(folder: &Path, set: &Set, settings: &Settings, existing: Existing) -> Result<Run, Error> {
        let size_px = set.manifest.size_px;
        let held_out = Material::read(&set.folder.join(HELD_OUT), size_px)?;
        let (path, wanted) = (
            folder.join(MANIFEST),
            RunManifest { format: FORMAT, settings: settings.clone(), set: set.manifest.clone() },
        );
        if files::visible_in(folder).is_ok_and(|paths| !paths.is_empty()) && !path.exists() {
            return Err(files::Error::Foreign(folder.into()).into());
        }
        if path.exists() {
            match files::read_json::<RunManifest>(&path, "training run", FORMAT) {
                Ok(found) if found == wanted => {}
                _ if existing.replaces() => {
                    existing.check(folder)?;
                    remove(folder)?;
                }
                Ok(found) => {
                    let settings = serde_json::to_string(&found.settings).expect("plain settings");
                    let other = if found.set == wanted.set {
                        format!("other settings, {settings}")
                    } else {
                        "another set".into()
                    };
                    let remedy = "repeat its command to resume it, choose another name, or give --force to start again";
                    return Err(Error::unusable(folder, format!("was trained with {other}; {remedy}")));
                }
                Err(error) => return Err(error.into()),
            }
        }
        if !path.exists() {
            files::write_json(&path, Existing::Replace, &wanted)?;
        }
        if !Material::is_in(&folder.join(HELD_OUT)) {
            held_out.write(&folder.join(HELD_OUT))?;
        }
        Ok(Run { folder: folder.into(), settings: wanted.settings, size_px })
    }

    pub fn open(folder: &Path) -> Result<Run, Error> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            let problem = format!("is not a training run: it has no {MANIFEST}; make one with `pareido gan train`");
            return Err(Error::unusable(folder, problem));
        }
        let RunManifest { settings, set, .. } = files::read_json(&path, "training run", FORMAT)?;
        check_size(set.size_px, super::generator::MAX_SIDE_PX)
            .map_err(|_| Error::unusable(&path, "has an impossible size; restore it"))?;
        Ok(Run { folder: folder.into(), settings, size_px: set.size_px })
    }

    pub fn folder_of(&self, job: &Job) -> PathBuf {
        self.folder.join(job.name())
    }

    pub(super) fn held_out(&self, size_px: u32) -> Result<Material, Error> {
        Ok(Material::read(&self.folder.join(HELD_OUT), size_px)?)
    }

    /// The jobs that have a generator, by preprocessing, λ and seed.
    pub(super) fn trained(&self) -> Result<Vec<Status>, Error> {
        let entries =
            fs::read_dir(&self.folder).map_err(|cause| files::Error::Read { path: self.folder.clone(), cause })?;
        let paths = entries.flatten().map(|entry| entry.path().join(STATUS)).filter(|path| path.is_file());
        let mut jobs: Vec<Status> =
            paths.map(|path| files::read_json(&path, "job's status", FORMAT)).collect::<Result<_, _>>()?;
        jobs.sort_by(|Status { job: a, .. }, Status { job: b, .. }| {
            a.preprocess.cmp(&b.preprocess).then(a.lambda.total_cmp(&b.lambda)).then(a.seed.cmp(&b.seed))
        });
        // A user's copy of a job's folder names the same job.
        jobs.dedup_by_key(|status| status.job);
        if jobs.is_empty() {
            return Err(Error::unusable(
                &self.folder,
                "has no trained generator yet; run `pareido gan train` for longer",
            ));
        }
        Ok(jobs)
    }
}

fn remove(folder: &Path) -> Result<(), Error> {
    Ok(fs::remove_dir_all(folder).map_err(|cause| files::Error::Write { path: folder.into(), cause })?)
}
