//! From grey to two tones, and the height that every picture has.

use crate::field::{Field, lerp};
use crate::picture::GrayImage;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Rng;
use rand::RngExt;
use std::ops::Range;

pub const HEIGHT_PX: usize = 240;

/// A face's shades are sampled at this many points, out to this many radii.
const SAMPLES: usize = 200;
const SAMPLED_REACH: f64 = 0.8;
/// The ranks among those samples, from the darkest, at which the level may lie.
const LEVEL_RANKS: Range<usize> = 40..135;
/// The ranks of the 5th and 95th percentiles.
const DARK_RANK: usize = 10;
const LIGHT_RANK: usize = 190;
/// The level is at least this far from the one to the other.
const LOWEST_LEVEL_SHARE: f32 = 0.2;

/// A random level that leaves from a fifth to two thirds of the face in shadow.
pub fn shadow_level(grey: &Field, face: &Ellipse, rng: &mut Rng) -> f32 {
    let inner = Ellipse { rx: SAMPLED_REACH * face.rx, ry: SAMPLED_REACH * face.ry, ..*face };
    let mut shades: Vec<f32> = inner.spread(SAMPLES).map(|at| grey.sample(at.x as f32, at.y as f32)).collect();
    shades.sort_by(f32::total_cmp);

    // A side that the lamp does not reach is all one shade, and should come out black.
    let lowest_level = lerp(shades[DARK_RANK], shades[LIGHT_RANK], LOWEST_LEVEL_SHARE);
    shades[rng.random_range(LEVEL_RANKS)].max(lowest_level)
}

/// Values within a band of width `softness` about the level come out grey, as edges do in a picture that was shrunk.
pub fn softly_thresholded(field: &Field, level: f32, softness: f32) -> GrayImage {
    const MIN_SOFTNESS: f32 = 1e-6;
    field.map(|value| 0.5 + (value - level) / (softness + MIN_SOFTNESS)).to_grey()
}
