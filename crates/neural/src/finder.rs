//! Finds faces with either network, whichever its weights are for.

use crate::compute::Compute;
use crate::detector::{Bounds, Detection, Detector};
use crate::faceness::{Faceness, SeenFace};
use crate::weights::{Error, Weights};
use pareido_stimuli::picture::Picture;
use std::path::Path;

/// Cheap to clone, and safe to share between threads.
#[derive(Clone, Debug)]
pub enum FaceFinder {
    Faceness(Faceness),
    Ssd(Detector),
}

impl FaceFinder {
    /// With no file, the built-in face-likeness network. That network runs in mixed precision, as it learned.
    pub fn open(file: Option<&Path>, compute: &Compute) -> Result<FaceFinder, Error> {
        let Some(file) = file else { return Faceness::open(None, &compute.mixed()).map(FaceFinder::Faceness) };
        let weights = Weights::read(file)?;
        if Faceness::owns(&weights) {
            Faceness::from_weights(&weights, &compute.mixed()).map(FaceFinder::Faceness)
        } else {
            Detector::from_weights(&weights, compute).map(FaceFinder::Ssd)
        }
    }

    /// The faces that score above `threshold`, strongest first.
    pub fn faces(&self, picture: &Picture, threshold: f32) -> Vec<Detection> {
        match self {
            FaceFinder::Faceness(network) => detections(network.look(picture).faces(threshold.into()), picture),
            FaceFinder::Ssd(detector) => detector.faces(picture, threshold),
        }
    }

    /// The raw output, at each anchor of the SSD or each cell of the face-likeness network.
    pub fn anchors(&self, picture: &Picture) -> Vec<Detection> {
        match self {
            FaceFinder::Faceness(network) => detections(network.look(picture).cells(), picture),
            FaceFinder::Ssd(detector) => detector.anchors(picture),
        }
    }
}

fn detections(faces: Vec<SeenFace>, picture: &Picture) -> Vec<Detection> {
    let detection = |SeenFace { score, layout }: SeenFace| {
        let in_shares = layout.stretched(1.0 / picture.width() as f32, 1.0 / picture.height() as f32);
        Detection { score: score as f32, bounds: Bounds::of(&in_shares) }
    };
    faces.into_iter().map(detection).collect()
}
