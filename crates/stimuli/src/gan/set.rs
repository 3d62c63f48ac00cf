//! A training set on disk. Each preprocessing has a folder that the reference implementation can train on too.

use super::{Pair, Preprocess, check_size};
use crate::Error;
use crate::picture::{self, Picture, RgbImage};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};

pub(super) const FORMAT: u32 = 1;
pub(super) const MANIFEST: &str = "set.json";
/// Beside `trainA` and `testA`, these hold a folder of each name with files of the same names.
pub(super) const MASKS: &str = "masks";
pub(super) const CONTROLS: &str = "controls";
/// The folder of a set, and of a run, with the portraits and scenes that were not trained on.
pub const HELD_OUT: &str = "held-out";
pub(super) const MAX_SIZE_PX: u32 = 1024;

/// Training holds its pictures in memory: at most 2,000 of each kind at 256 px.
pub fn most_pictures(size_px: u32) -> usize {
    2000 * 256 * 256 / size_px.max(128).pow(2) as usize
}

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

pub struct Set {
    pub folder: PathBuf,
    pub manifest: SetManifest,
}

/// The two domains of one preprocessing.
pub struct TrainingPictures {
    pub preprocess: Preprocess,
    pub faces: Vec<Pair>,
    pub scenes: Vec<Picture>,
}

impl Set {
    pub fn open(folder: &Path) -> Result<Set, Error> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            let problem = format!("is not a training set: it has no {MANIFEST}; make one with `pareido gan prepare`");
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
        let (folder, size_px) = (self.folder.join(preprocess.to_string()), self.manifest.size_px);
        let list = |domain: &str| {
            let (paths, most) = (picture::list(&folder.join(domain))?, most_pictures(size_px));
            let problem = format!("holds more than {most} pictures, the limit at this size; remove some");
            if paths.len() <= most { Ok(paths) } else { Err(Error::unusable(&folder.join(domain), problem)) }
        };
        let read = |path: &Path| {
            let picture = picture::read(path)?;
            let problem = format!("is not {size_px}×{size_px} pixels, as the rest of its set is; remove it");
            if [picture.width(), picture.height()] == [size_px; 2] {
                Ok(picture)
            } else {
                Err(Error::unusable(path, problem))
            }
        };
        let pair = |path: &PathBuf| {
            let beside = |kind| read(&folder.join(kind).join("trainA").join(path.file_name().unwrap_or_default()));
            Ok(Pair {
                kept: read(path)?.into_rgb8(),
                removed: beside(CONTROLS)?.into_rgb8(),
                mask: beside(MASKS)?.into_luma8(),
            })
        };
        let scene = |path: &PathBuf| Ok(read(path)?.into_rgb8().into());
        let faces = list("trainA")?.par_iter().map(pair).collect::<Result<_, Error>>()?;
        let scenes = list("trainB")?.par_iter().map(scene).collect::<Result<_, Error>>()?;
        Ok(TrainingPictures { preprocess, faces, scenes })
    }
}

impl TrainingPictures {
    pub fn size_px(&self) -> u32 {
        self.scenes[0].width()
    }

    /// Of every pixel, so that a run is never resumed on other pictures.
    pub fn sha256(&self) -> String {
        let faces = self
            .faces
            .iter()
            .flat_map(|pair| [&pair.kept, &pair.removed].map(RgbImage::as_raw).into_iter().chain([pair.mask.as_raw()]));
        let planes = faces.map(Vec::as_slice).chain(self.scenes.iter().map(Picture::as_bytes));
        hex::encode(planes.fold(Sha256::new(), Sha256::chain_update).finalize())
    }
}
