//! A plane of numbers: a grey picture before it is thresholded or rounded.
//!
//! Places are in pixels from the top left corner, so pixel `(0, 0)` has its centre at `(0.5, 0.5)`.
//! The type is in `plane.rs`, and most other files add one family of methods to it.

mod blur;
mod convert;
mod correlate;
mod distance;
mod ellipse;
mod interpolate;
mod moments;
mod plane;
mod sample;

pub use convert::LUMA;
pub(crate) use convert::byte;
pub(crate) use ellipse::{EllipseAxes, for_each_within, pixels_around};
pub(crate) use interpolate::{lerp, smoothstep};
pub use plane::Field;
