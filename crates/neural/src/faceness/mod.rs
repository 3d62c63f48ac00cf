//! The face-likeness network, which predicts how readily a person would see a face in a picture, and where.
//!
//! It is one small convolutional network, run on the picture at several sizes. At every eighth pixel it gives the log
//! odds of a face there, and where that face's box, eyes and mouth are. It learns from drawn pictures alone.

mod cell;
mod level;
mod loss;
mod model;
mod network;
mod sight;
mod train;

pub use model::Faceness;
pub use sight::{SeenFace, Sight};
pub use train::FacenessTrainer;
