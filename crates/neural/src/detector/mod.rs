//! The face detector: a Single Shot MultiBox Detector, or SSD (Liu et al. 2016).
//!
//! The network scores each of a fixed set of boxes, the *anchors*, and says how to move it onto a face. Zhu, Kastner
//! and Satoh name no backbone. Ours is a small one for which WIDER FACE weights are published.

mod anchors;
mod boxes;
mod model;
mod multibox;
mod network;
mod train;
mod wider;

pub use anchors::{INPUT_HEIGHT, INPUT_WIDTH};
pub use boxes::{Bounds, Detection, suppress};
pub use model::Detector;
pub use train::{DetectorTrainer, Example};
pub use wider::WiderFace;
