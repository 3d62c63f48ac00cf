//! CycleGAN: preparing a training set, training generators, and putting pictures through one.
//!
//! A form of generated stimuli is made as any other is, by [`crate::forms::MakeForm`].

mod prepare;
mod train;
mod translate;

pub use prepare::{PrepareSet, PreparedSet};
pub use train::{Forecast, MAX_STEPS, TrainGenerators, TrainedGenerator, TrainedGenerators, USUAL_LAMBDA};
pub use translate::{Translate, Translated};
