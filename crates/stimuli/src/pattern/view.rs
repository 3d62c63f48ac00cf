//! The ways in which a pattern may be turned, mirrored and resized.

use pareido_core::seed::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// Resizing runs from the inverse of this up to it.
pub const MAX_SCALE: f64 = 1.25;

/// Which changes a pattern may undergo when it is pasted. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Augmentation {
    /// By any angle.
    pub rotate: bool,
    pub flip: bool,
    pub resize: bool,
}

impl Default for Augmentation {
    fn default() -> Augmentation {
        Augmentation { rotate: true, flip: true, resize: true }
    }
}

impl Augmentation {
    pub fn draw(&self, rng: &mut Rng) -> PatternView {
        PatternView {
            angle: if self.rotate { rng.random_range(0.0..TAU) } else { 0.0 },
            flipped: self.flip && rng.random(),
            scale: if self.resize { MAX_SCALE.powf(rng.random_range(-1.0..1.0)) } else { 1.0 },
        }
    }
}

/// One way to show a pattern.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatternView {
    /// Radians, clockwise.
    pub angle: f64,
    pub flipped: bool,
    pub scale: f64,
}
