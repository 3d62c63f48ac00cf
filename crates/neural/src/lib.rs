//! The face detector, patient emulation and CycleGAN.

mod adam;
pub mod compute;
pub mod detector;
pub mod emulation;
pub mod gan;
mod layers;
pub mod schedule;
pub mod weights;
