//! Our own recipe: a CycleGAN that gives good pictures in minutes on a CPU.
//!
//! It keeps the two generators, the two discriminators and the two cycles at weight λ. It departs from the thesis thus:
//!
//! - It learns on small crops, with small networks that never work at full size, and its generator draws on noise.
//! - It cannot invent a scene, so a face that is not on one already is first laid on a blurred one.
//! - In place of the identity loss, the generator restores blurred scenes, which come in pairs for free.
//! - The cycle loss alone does not keep a face visible, so λ also weighs a loss on the features' contrast, and
//!   sets that contrast in the input (see `TrainingSettings::strength`).
//! - The face discriminator sees pictures without features. Otherwise the reverse generator would learn to paint faces,
//!   and the scene cycle would teach the forward one to erase them. That cycle trains the forward generator alone.
//! - The generator that is used is a running average of the one that is trained.
//!
//! `folded.rs` defines the two forms in which pictures are held, and `trainer.rs` has the step.

mod batch;
mod discriminators;
mod filters;
mod folded;
pub mod generator;
mod init;
mod resample;
mod reverse;
mod strips;
mod trainer;

pub use trainer::CompactTrainer;
