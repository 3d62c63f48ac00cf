//! Finding faces with the detector, and training it and the network that matches patterns.

mod checkpoints;
mod detect;
mod train;

pub use checkpoints::{MeanLoss, TrainedWeights, WeightsOutput};
pub use detect::{DetectFaces, Detected, DetectedFace, PictureFaces, USUAL_THRESHOLD};
pub use train::{BackboneSchedule, DetectorSchedule, TrainBackbone, TrainDetector, TrainingSource};
