//! Tuned CPU convolution on slices.

mod conv;

pub use conv::{Activation, Conv, Kind, NORM_EPSILON, Padding};
