//! Finds the faces in pictures.

use crate::error::Result;
use crate::fields::path_as_text;
use crate::job::{Job, Stage, Watcher};
use pareido_core::fields::check_range;
use pareido_core::ticker;
use pareido_neural::compute::Compute;
use pareido_neural::finder::FaceFinder;
use pareido_stimuli::picture;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub const USUAL_THRESHOLD: f32 = 0.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DetectFaces {
    /// Pictures, and folders of them.
    pub pictures: Vec<PathBuf>,
    /// Of the SSD or of the face-likeness network. With none, the built-in face-likeness network.
    pub weights: Option<PathBuf>,
    /// Faces that score above this are reported.
    #[serde(default = "usual_threshold")]
    pub threshold: f32,
    /// Adds the network's raw output.
    #[serde(default)]
    pub anchors: bool,
}

pub(crate) fn usual_threshold() -> f32 {
    USUAL_THRESHOLD
}

#[derive(Serialize)]
pub struct Detected {
    pub images: Vec<PictureFaces>,
}

#[derive(Serialize)]
pub struct PictureFaces {
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
    /// The strongest first, with corners in pixels.
    pub faces: Vec<DetectedFace>,
    /// Every anchor box or cell, with corners as fractions of the picture.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<DetectedFace>,
}

#[derive(Serialize)]
pub struct DetectedFace {
    pub score: f32,
    /// Left, top, right and bottom.
    #[serde(rename = "box")]
    pub corners: [f32; 4],
}

impl Job for DetectFaces {
    type Output = Detected;

    fn run(&self, watcher: &dyn Watcher) -> Result<Detected> {
        check_range("threshold", self.threshold, 0.0..=1.0)?;
        let detector = FaceFinder::open(self.weights.as_deref(), &Compute::default())?;
        let progress = watcher.progress(Stage::Detecting);
        let files = picture::picture_files(&self.pictures)?;
        let tick = ticker(&progress, files.len());
        let images = files.par_iter().map(|path| {
            let found = self.detect(&detector, path)?;
            tick()?;
            Ok(found)
        });
        Ok(Detected { images: images.collect::<Result<_>>()? })
    }
}

impl DetectFaces {
    fn detect(&self, detector: &FaceFinder, path: &Path) -> Result<PictureFaces> {
        let picture = picture::read(path)?;
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let mut found = PictureFaces { file: path.into(), faces: Vec::new(), anchors: Vec::new() };
        for face in detector.faces(&picture, self.threshold) {
            let [left, top, right, bottom] = face.bounds.corners().map(|fraction| fraction.clamp(0.0, 1.0));
            let corners = [left * width, top * height, right * width, bottom * height];
            found.faces.push(DetectedFace { score: face.score, corners });
        }
        if self.anchors {
            for anchor in detector.anchors(&picture) {
                found.anchors.push(DetectedFace { score: anchor.score, corners: anchor.bounds.corners() });
            }
        }
        Ok(found)
    }
}
