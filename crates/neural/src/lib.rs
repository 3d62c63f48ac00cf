//! The face-likeness network, the SSD, patient emulation and CycleGAN.

mod adam;
pub mod compute;
pub mod detector;
pub mod emulation;
pub mod faceness;
pub mod finder;
pub mod gan;
mod layers;
pub mod schedule;
pub mod weights;
