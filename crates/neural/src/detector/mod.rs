//! The face detector: a Single Shot MultiBox Detector (Liu et al. 2016).
//!
//! Zhu, Kastner and Satoh name no backbone. Ours is a small one for which WIDER FACE weights are published.

mod boxes;
mod multibox;
mod network;
mod train;
mod wider;

use crate::compute::Compute;
use crate::layers::{Init, Layers, Mode};
use crate::weights::{Error, Weights};
use boxes::ANCHORS;
pub use boxes::{Bounds, Detection, INPUT_HEIGHT, INPUT_WIDTH, suppress};
use network::{Heads, Prediction};
use pareido_core::seed::Seed;
use pareido_stimuli::picture::Picture;
use std::path::Path;
use std::sync::Arc;
pub use train::{Example, Trainer};
pub use wider::WiderFace;

/// Trained from scratch on two-tone faces; docs/detector.md has the command.
const BUILT_IN: &[u8] = include_bytes!("../../assets/detector.safetensors");

/// Cheap to clone, and safe to share between threads.
#[derive(Clone, Debug)]
pub struct Detector {
    layers: Arc<Layers>,
    compute: Compute,
}

impl Detector {
    /// The weights in a `.pth` or safetensors file, or with no file the built-in ones.
    pub fn open(file: Option<&Path>, compute: &Compute) -> Result<Detector, Error> {
        let weights = Weights::read_or(file, BUILT_IN)?;
        Ok(Detector::from_layers(&Layers::load(network::specs(), &weights, compute)?, compute))
    }

    pub fn untrained(seed: Seed, compute: &Compute) -> Detector {
        // Batch norms make the trunk indifferent to scale, and small heads start out undecided.
        Detector::from_layers(&Layers::random(network::specs(), Init::Normal(0.05), seed, compute), compute)
    }

    fn from_layers(layers: &Layers, compute: &Compute) -> Detector {
        Detector { layers: Arc::new(layers.in_mode(Mode::Frozen)), compute: compute.clone() }
    }

    pub fn weights(&self) -> Weights {
        self.layers.export()
    }

    /// The faces that score above `threshold`, strongest first.
    pub fn faces(&self, picture: &Picture, threshold: f32) -> Vec<Detection> {
        let (prediction, least_margin) = (self.predict(picture), (threshold / (1.0 - threshold)).ln());
        let strong = (0..ANCHORS.len()).filter(|&anchor| prediction.margin(anchor) > least_margin);
        suppress(strong.map(|anchor| prediction.detection(anchor)).collect())
    }

    /// The raw output, by level, row, column and size.
    pub fn anchors(&self, picture: &Picture) -> Vec<Detection> {
        let prediction = self.predict(picture);
        (0..ANCHORS.len()).map(|anchor| prediction.detection(anchor)).collect()
    }

    fn predict(&self, picture: &Picture) -> Prediction {
        Heads::of(&self.layers, network::input(&[picture], &self.compute)).predictions().remove(0)
    }
}
