//! The pictures that go into CycleGAN (Endo, section 4.2.1): faces reduced to their eyes and mouth, and natural scenes.
//!
//! [`Sources`] reads a user's folders into [`Material`]. A [`Preprocess`] turns each portrait into a [`Pair`]: the
//! generator's input and its control. [`prepare`] writes these as a [`Set`], which training reads back.

pub mod confounds;
mod landscape;
mod material;
mod pair;
mod prepare;
mod preprocess;
mod set;
mod shade;
mod size;
mod sketch;
mod sources;
pub mod statistics;

pub use landscape::landscape;
pub use material::{Material, Portrait, Scene};
pub use pair::Pair;
pub use prepare::{Preparation, prepare};
pub use preprocess::Preprocess;
pub use set::{HELD_OUT, Set, SetManifest, TrainingPictures};
pub use size::{check_size, most_pictures};
pub use sketch::{SKETCH_SIGMA_PX, laid_on};
pub use sources::Sources;
