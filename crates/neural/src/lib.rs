//! The face detector, patient emulation and CycleGAN.

mod adam;
pub mod compute;
mod layers;
pub mod weights;
