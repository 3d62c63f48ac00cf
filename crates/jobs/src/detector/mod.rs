//! Finding faces, and training the networks that find them or match patterns.

mod checkpoints;
mod detect;
mod train;
mod train_faceness;

pub use checkpoints::{MeanLoss, TrainedWeights, WeightsOutput};
pub(crate) use detect::usual_threshold;
pub use detect::{DetectFaces, Detected, DetectedFace, PictureFaces, USUAL_THRESHOLD};
pub use train::{BackboneSchedule, DetectorSchedule, TrainBackbone, TrainDetector, TrainingSource};
pub use train_faceness::{FacenessSchedule, TrainFaceness};
