//! A detector that is ready to use.

use super::anchors::ANCHORS;
use super::boxes::{Detection, suppress};
use super::network::{self, Prediction};
use crate::compute::Compute;
use crate::layers::{Init, Layers, Mode};
use crate::weights::{Error, Weights};
use pareido_core::seed::Seed;
use pareido_stimuli::picture::Picture;
use std::path::Path;
use std::sync::Arc;

/// Trained from scratch on two-tone faces; `docs/emulation.md` says how.
const BUILT_IN: &[u8] = include_bytes!("../../assets/detector.safetensors");
/// Batch norms make the trunk indifferent to scale, and heads with small weights start out undecided.
const INITIAL_WEIGHT_SD: f32 = 0.05;

/// Cheap to clone, and safe to share between threads.
#[derive(Clone, Debug)]
pub struct Detector {
    pub(super) layers: Arc<Layers>,
    pub(super) compute: Compute,
}

impl Detector {
    /// The weights in a `.pth` or safetensors file, or with no file the built-in ones.
    pub fn open(file: Option<&Path>, compute: &Compute) -> Result<Detector, Error> {
        Detector::from_weights(&Weights::read_or(file, BUILT_IN)?, compute)
    }

    pub(crate) fn from_weights(weights: &Weights, compute: &Compute) -> Result<Detector, Error> {
        Ok(Detector::from_layers(&Layers::load(network::specs(), weights, compute)?, compute))
    }

    pub fn untrained(seed: Seed, compute: &Compute) -> Detector {
        let layers = Layers::random(network::specs(), Init::Normal(INITIAL_WEIGHT_SD), seed, compute);
        Detector::from_layers(&layers, compute)
    }

    /// With a frozen copy of the layers.
    pub(super) fn from_layers(layers: &Layers, compute: &Compute) -> Detector {
        Detector { layers: Arc::new(layers.in_mode(Mode::Frozen)), compute: compute.clone() }
    }

    pub fn weights(&self) -> Weights {
        self.layers.export()
    }

    /// The faces that score above `threshold`, strongest first.
    pub fn faces(&self, picture: &Picture, threshold: f32) -> Vec<Detection> {
        let prediction = self.predict(picture);
        // Comparing log odds saves working out every anchor's score.
        let threshold_log_odds = (threshold / (1.0 - threshold)).ln();
        let strong_anchors = (0..ANCHORS.len()).filter(|&anchor| prediction.log_odds(anchor) > threshold_log_odds);
        suppress(strong_anchors.map(|anchor| prediction.detection(anchor)).collect())
    }

    /// The raw output, by level, row, column and size.
    pub fn anchors(&self, picture: &Picture) -> Vec<Detection> {
        let prediction = self.predict(picture);
        (0..ANCHORS.len()).map(|anchor| prediction.detection(anchor)).collect()
    }

    fn predict(&self, picture: &Picture) -> Prediction {
        let outputs = network::forward(&self.layers, network::input(&[picture], &self.compute));
        outputs.predictions().remove(0)
    }
}
