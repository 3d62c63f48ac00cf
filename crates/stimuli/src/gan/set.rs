//! A training set on disk. Each preprocessing has a folder that the reference implementation can train on too.

use super::pair::Pair;
use super::preprocess::Preprocess;
use super::size::{check_size, most_pictures};
use crate::Error;
use crate::picture::{self, Picture};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};

pub(super) const FORMAT: u32 = 1;
pub(super) const MANIFEST: &str = "set.json";
/// The folder of a set, and of a run, with the portraits and scenes that were not trained on.
pub const HELD_OUT: &str = "held-out";
pub(super) const MAX_SIZE_PX: u32 = 1024;

/// What was put in a set. Faces and scenes are listed by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetManifest {
    pub format: u32,
    pub product_version: String,
    pub seed: u64,
    pub size_px: u32,
    pub preprocess: Vec<Preprocess>,
    pub train_faces: Vec<String>,
    pub train_scenes: Vec<String>,
    pub test_faces: Vec<String>,
    pub test_scenes: Vec<String>,
    /// A sentence for each file left out, with the reason.
    pub skipped: Vec<String>,
}

/// The pictures that are trained on, or those that are held out.
#[derive(Clone, Copy)]
pub(super) enum SetSplit {
    Train,
    Test,
}

impl SetSplit {
    pub fn name(self) -> &'static str {
        match self {
            SetSplit::Train => "train",
            SetSplit::Test => "test",
        }
    }
}

/// Where one split of one preprocessing lies. A face's control and mask have the same file name as the face.
pub(super) struct SplitFolders {
    pub faces: PathBuf,
    pub controls: PathBuf,
    pub masks: PathBuf,
    pub scenes: PathBuf,
}

impl SplitFolders {
    /// The reference implementation calls the faces domain A, and the scenes domain B.
    pub fn new(set_folder: &Path, preprocess: Preprocess, split: SetSplit) -> SplitFolders {
        let folder = set_folder.join(preprocess.to_string());
        let domain_a = format!("{}A", split.name());
        let domain_b = format!("{}B", split.name());
        SplitFolders {
            faces: folder.join(&domain_a),
            controls: folder.join("controls").join(&domain_a),
            masks: folder.join("masks").join(&domain_a),
            scenes: folder.join(domain_b),
        }
    }
}

pub struct Set {
    pub folder: PathBuf,
    pub manifest: SetManifest,
}

impl Set {
    pub fn open(folder: &Path) -> Result<Set, Error> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            let problem = format!("is not a training set: it has no {MANIFEST}; make one with [[job: gan prepare]]");
            return Err(Error::unusable(folder, problem));
        }
        let manifest: SetManifest = pareido_files::read_json(&path, "training set", FORMAT)?;
        if manifest.preprocess.is_empty() || check_size(manifest.size_px, MAX_SIZE_PX).is_err() {
            return Err(Error::unusable(&path, "has no preprocessing or an impossible size; prepare the set again"));
        }
        Ok(Set { folder: folder.into(), manifest })
    }

    /// Whatever `trainA` and `trainB` hold now, so a user may weed them.
    pub fn training_pictures(&self, preprocess: Preprocess) -> Result<TrainingPictures, Error> {
        let folders = SplitFolders::new(&self.folder, preprocess, SetSplit::Train);

        let face_paths = self.list_pictures(&folders.faces)?;
        let faces = face_paths.par_iter().map(|path| self.read_pair(path, &folders)).collect::<Result<_, _>>()?;

        let scene_paths = self.list_pictures(&folders.scenes)?;
        let scenes = scene_paths.par_iter().map(|path| self.read_scene(path)).collect::<Result<_, _>>()?;

        Ok(TrainingPictures { preprocess, faces, scenes })
    }

    fn list_pictures(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let paths = picture::list(folder)?;
        let most = most_pictures(self.manifest.size_px);
        if paths.len() > most {
            let problem = format!("holds more than {most} pictures, the limit at this size; remove some");
            return Err(Error::unusable(folder, problem));
        }
        Ok(paths)
    }

    fn read_pair(&self, face_path: &Path, folders: &SplitFolders) -> Result<Pair, Error> {
        let file_name = face_path.file_name().unwrap_or_default();
        Ok(Pair {
            kept: self.read_picture(face_path)?.into_rgb8(),
            removed: self.read_picture(&folders.controls.join(file_name))?.into_rgb8(),
            mask: self.read_picture(&folders.masks.join(file_name))?.into_luma8(),
        })
    }

    /// In colour, even if the file is grey.
    fn read_scene(&self, path: &Path) -> Result<Picture, Error> {
        Ok(self.read_picture(path)?.into_rgb8().into())
    }

    fn read_picture(&self, path: &Path) -> Result<Picture, Error> {
        let picture = picture::read(path)?;
        let size_px = self.manifest.size_px;
        if picture.width() != size_px || picture.height() != size_px {
            let problem = format!("is not {size_px}×{size_px} pixels, as the rest of its set is; remove it");
            return Err(Error::unusable(path, problem));
        }
        Ok(picture)
    }
}

/// The two domains of one preprocessing. Neither is empty.
pub struct TrainingPictures {
    pub preprocess: Preprocess,
    pub faces: Vec<Pair>,
    pub scenes: Vec<Picture>,
}

impl TrainingPictures {
    pub fn size_px(&self) -> u32 {
        self.scenes[0].width()
    }

    /// Of every pixel, so that a run is never resumed on other pictures.
    pub fn sha256(&self) -> String {
        let mut hash = Sha256::new();
        for pair in &self.faces {
            hash.update(pair.kept.as_raw());
            hash.update(pair.removed.as_raw());
            hash.update(pair.mask.as_raw());
        }
        for scene in &self.scenes {
            hash.update(scene.as_bytes());
        }
        hex::encode(hash.finalize())
    }
}
