//! The face detector, patient emulation and CycleGAN.
