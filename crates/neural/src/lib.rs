//! The face detector, patient emulation and CycleGAN.

mod adam;
pub mod compute;
pub mod detector;
pub mod emulation;
mod layers;
pub mod schedule;
pub mod weights;
