//! Takes the head away from a face and leaves its eyes and mouth, at a random place (Endo, section 4.2.1).
//!
//! The thesis gives no strengths for its blur and noise. Ours leave no outline of the head: the blur spreads the face's
//! own colours over the hair and backdrop, and the noise is added to that blur, since a generator would average noise
//! away and find a sharp head under it.

use super::material::Portrait;
use super::pair::Pair;
use super::shade::{radial_distance, shaded};
use crate::field::{Field, lerp};
use crate::picture::RgbImage;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use std::fmt;

/// As a share of the picture's side.
const BLUR_SIGMA: f32 = 0.3;
/// As a share of the picture's side.
const MAX_SHIFT: f32 = 0.16;
/// Where black is 0 and white is 1.
const NOISE_SD: f32 = 0.25;
/// The weight of hair and backdrop in the blur, where the face's is 1. It is not 0, as the weights are divided by.
const BACKDROP_WEIGHT: f32 = 1e-4;

/// How the head is taken away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preprocess {
    /// The features darken a blurred scene.
    Shade,
    /// The rest of the portrait is blurred.
    Blur,
    /// The rest of the portrait is drowned in noise.
    Noise,
}

/// The name that it is stored under.
impl fmt::Display for Preprocess {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

impl Preprocess {
    /// The pair, of the scene's size, and where its face is. Only [`Preprocess::Shade`] shows the scene.
    pub fn apply(self, portrait: &Portrait, scene: &RgbImage, seed: Seed) -> (Pair, Ellipse) {
        let size_px = scene.width();
        let rng = &mut seed.rng();
        match self {
            Preprocess::Shade => shaded(portrait, scene, rng),
            Preprocess::Blur => blurred_around_features(&portrait.resized(size_px), 0.0, rng),
            Preprocess::Noise => blurred_around_features(&portrait.resized(size_px), NOISE_SD, rng),
        }
    }
}

/// Shifts the portrait at random, blurs it and adds noise. That is the control, and the input has the sharp eyes and
/// mouth put back.
fn blurred_around_features(portrait: &Portrait, noise_sd: f32, rng: &mut Rng) -> (Pair, Ellipse) {
    let size = portrait.picture.width() as usize;
    let dx = random_shift_px(size, rng);
    let dy = random_shift_px(size, rng);
    let sharp = Field::channels(&portrait.picture).map(|channel| shifted(&channel, dx, dy));
    let mask = shifted(&Field::from_grey(&portrait.mask), dx, dy);
    let Ellipse { cx, cy, .. } = portrait.region;
    let region = Ellipse { cx: cx + f64::from(dx), cy: cy + f64::from(dy), ..portrait.region };

    let weights = radial_distance(&region, size).map(|distance| if distance < 1.0 { 1.0 } else { BACKDROP_WEIGHT });
    let mut removed = sharp.each_ref().map(|channel| weighted_blur(channel, &weights, BLUR_SIGMA * size as f32));
    for channel in &mut removed {
        for value in &mut channel.values {
            *value += noise_sd * rng.sample::<f32, _>(StandardNormal);
        }
    }

    let kept = std::array::from_fn(|channel| {
        Field::from_fn(size, size, |x, y| lerp(removed[channel][(x, y)], sharp[channel][(x, y)], mask[(x, y)]))
    });
    (Pair { kept: Field::to_rgb(&kept), removed: Field::to_rgb(&removed), mask: mask.threshold(0.5) }, region)
}

/// A whole number of pixels, so that the shift blurs nothing.
fn random_shift_px(size: usize, rng: &mut Rng) -> f32 {
    (size as f32 * rng.random_range(-MAX_SHIFT..MAX_SHIFT)).round()
}

fn shifted(field: &Field, dx: f32, dy: f32) -> Field {
    Field::from_fn(field.width, field.height, |x, y| field.sample(x as f32 + 0.5 - dx, y as f32 + 0.5 - dy))
}

/// `blur(field × weights) / blur(weights)`.
fn weighted_blur(field: &Field, weights: &Field, sigma_px: f32) -> Field {
    let weighted_sums = field.zip(weights, |value, weight| value * weight).blurred(sigma_px);
    weighted_sums.zip(&weights.blurred(sigma_px), |sum, total_weight| sum / total_weight)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faces::Faces;
    use crate::gan::landscape::landscape;
    use crate::gan::statistics::feature_contrast;
    use pareido_core::geometry::Point;

    fn example(faces: &Faces, preprocess: Preprocess, size_px: u32, index: usize) -> (Pair, Ellipse) {
        let seed = Seed(index as u64);
        let portrait = Portrait::of(&faces.head(0, seed).unwrap(), size_px, seed);
        preprocess.apply(&portrait, &landscape(size_px, index, seed), seed)
    }

    #[test]
    fn the_mask_and_region_follow_the_face_and_the_control_differs_nowhere_else() {
        let faces = Faces::open(None).unwrap();
        let cases = [Preprocess::Shade, Preprocess::Blur, Preprocess::Noise].repeat(3);
        for (index, preprocess) in cases.into_iter().enumerate() {
            let (pair, region) = example(&faces, preprocess, 128, index);
            assert!(pair.mask.iter().filter(|&&value| value == 255).count() > 50);

            for (x, y, kept) in pair.kept.enumerate_pixels() {
                let distance = region.reach(Point { x: x.into(), y: y.into() });
                assert!(distance < 1.0 || pair.mask[(x, y)][0] == 0, "{preprocess}: mask outside the region");
                // The blur's running sums may round a value the other way.
                let unchanged = kept.0.iter().zip(pair.removed[(x, y)].0).all(|(a, b)| a.abs_diff(b) <= 1);
                assert!(distance < 2.1 || unchanged, "{preprocess}: change far from the face");
            }
        }
    }

    #[test]
    fn shaded_features_gain_contrast_with_power() {
        let faces = Faces::open(None).unwrap();
        for index in 0..6 {
            let (pair, _) = example(&faces, Preprocess::Shade, 256, index);
            let [none, half, full] = [0.0, 0.5, 1.0].map(|power| feature_contrast(&pair.at_power(power), &pair.mask));
            assert!(none + 0.08 < half && half + 0.08 < full, "{none} {half} {full}");
            assert_eq!(pair.at_power(0.0), pair.removed);
            assert_eq!(pair.at_power(1.0), pair.kept);
        }
    }
}
