//! The pictures that go into CycleGAN (Endo, section 4.2.1): faces reduced to their eyes and mouth, and natural scenes.

pub mod confounds;
mod landscape;
mod material;
mod prepare;
mod preprocess;
mod set;
mod shade;
pub mod statistics;

pub use landscape::landscape;
pub use material::{Material, Portrait, Scene, Sources};
pub use prepare::{Preparation, prepare};
pub use preprocess::{Pair, Preprocess};
pub use set::{HELD_OUT, Set, SetManifest, TrainingPictures, most_pictures};
pub use shade::{SKETCH_SIGMA_PX, laid_on};

use crate::Error;

const MIN_SIZE_PX: u32 = 32;

/// Generators halve a picture twice and double it twice.
pub fn check_size(size_px: u32, most_px: u32) -> Result<(), Error> {
    Error::unless_within("--size", size_px, MIN_SIZE_PX..=most_px)?;
    if !size_px.is_multiple_of(4) {
        return Err(Error::Setting(format!("--size must be divisible by 4; try {}", size_px.next_multiple_of(4))));
    }
    Ok(())
}
