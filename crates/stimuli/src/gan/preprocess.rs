//! Takes the head away from a face and leaves its eyes and mouth, at a random place (Endo, section 4.2.1).
//!
//! The thesis gives no strengths for its blur and noise. Ours leave no outline of the head: the blur spreads the face's
//! own colours over the hair and backdrop, and the noise is added to that blur, since a generator would average noise
//! away and find a sharp head under it.

use super::Portrait;
use super::shade::{laid_on, reach, shaded};
use crate::field::{Field, lerp};
use crate::picture::{GrayImage, RgbImage};
use pareido_core::geometry::Ellipse;
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use std::fmt;

/// As shares of the picture's side.
const BLUR_SIGMA: f32 = 0.3;
const GREATEST_SHIFT: f32 = 0.16;
/// Where black is 0 and white is 1.
const NOISE_SD: f32 = 0.25;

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

impl fmt::Display for Preprocess {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

/// A generator's input and its matched control, which differ only by the face.
#[derive(Clone)]
pub struct Pair {
    pub kept: RgbImage,
    pub removed: RgbImage,
    /// White on the eyes and mouth.
    pub mask: GrayImage,
}

impl Pair {
    /// The control at 0, the whole face at 1, and between them the face at that share of its contrast.
    pub fn at_power(&self, power: f32) -> RgbImage {
        let mut faded = self.removed.clone();
        for (value, &kept) in faded.iter_mut().zip(self.kept.iter()) {
            *value = (lerp(f32::from(*value), f32::from(kept), power) + 0.5) as u8;
        }
        faded
    }

    /// Both pictures' light and dark, on a blurred scene.
    pub fn laid_on(self, scene: &RgbImage) -> Pair {
        Pair { kept: laid_on(&self.kept, scene), removed: laid_on(&self.removed, scene), mask: self.mask }
    }
}

impl Preprocess {
    /// The pair, of the scene's size, and where its face is. Only [`Preprocess::Shade`] shows the scene.
    pub fn apply(self, portrait: &Portrait, scene: &RgbImage, seed: Seed) -> (Pair, Ellipse) {
        let (size_px, rng) = (scene.width(), &mut seed.rng());
        match self {
            Preprocess::Shade => shaded(portrait, scene, rng),
            Preprocess::Blur => veiled(&portrait.resized(size_px), 0.0, rng),
            Preprocess::Noise => veiled(&portrait.resized(size_px), NOISE_SD, rng),
        }
    }
}

fn veiled(portrait: &Portrait, noise_sd: f32, rng: &mut Rng) -> (Pair, Ellipse) {
    let size = portrait.picture.width() as usize;
    let [dx, dy] = [(); 2].map(|()| (size as f32 * rng.random_range(-GREATEST_SHIFT..GREATEST_SHIFT)).round());
    let shifted =
        |field: &Field| Field::from_fn(size, size, |x, y| field.sample(x as f32 + 0.5 - dx, y as f32 + 0.5 - dy));
    let sharp = Field::channels(&portrait.picture).map(|channel| shifted(&channel));
    let mask = shifted(&Field::from_grey(&portrait.mask));
    let Ellipse { cx, cy, .. } = portrait.region;
    let region = Ellipse { cx: cx + f64::from(dx), cy: cy + f64::from(dy), ..portrait.region };
    let skin = reach(&region, size).map(|reach| if reach < 1.0 { 1.0 } else { 1e-4 });
    let spread = |field: &Field| field.blurred(BLUR_SIGMA * size as f32);
    let removed = sharp.each_ref().map(|channel| {
        let mut veil =
            spread(&channel.zip(&skin, |value, skin| value * skin)).zip(&spread(&skin), |sum, total| sum / total);
        veil.values.iter_mut().for_each(|value| *value += noise_sd * rng.sample::<f32, _>(StandardNormal));
        veil
    });
    let kept = std::array::from_fn(|channel| {
        Field::from_fn(size, size, |x, y| lerp(removed[channel][(x, y)], sharp[channel][(x, y)], mask[(x, y)]))
    });
    (Pair { kept: Field::to_rgb(&kept), removed: Field::to_rgb(&removed), mask: mask.threshold(0.5) }, region)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faces::Faces;
    use crate::gan::{landscape, statistics::feature_contrast};
    use pareido_core::geometry::Point;

    #[test]
    fn the_mask_and_region_follow_the_face_and_the_control_differs_nowhere_else() {
        let faces = Faces::open(None).unwrap();
        for (index, preprocess) in [Preprocess::Shade, Preprocess::Blur, Preprocess::Noise].repeat(3).iter().enumerate()
        {
            let seed = Seed(index as u64);
            let portrait = Portrait::of(&faces.head(0, seed).unwrap(), 128, seed);
            let (pair, region) = preprocess.apply(&portrait, &landscape(128, index, seed), seed);
            assert!(pair.mask.iter().filter(|&&value| value == 255).count() > 50);
            for (x, y, kept) in pair.kept.enumerate_pixels() {
                let reach = region.reach(Point { x: x.into(), y: y.into() });
                assert!(reach < 1.0 || pair.mask[(x, y)][0] == 0, "{preprocess}: mask outside the region");
                // The blur's running sums may round a value the other way.
                let unchanged = kept.0.iter().zip(pair.removed[(x, y)].0).all(|(a, b)| a.abs_diff(b) <= 1);
                assert!(reach < 2.1 || unchanged, "{preprocess}: change far from the face");
            }
        }
    }

    #[test]
    fn shaded_features_gain_contrast_with_power() {
        let faces = Faces::open(None).unwrap();
        for index in 0..6 {
            let seed = Seed(index as u64);
            let portrait = Portrait::of(&faces.head(0, seed).unwrap(), 256, seed);
            let (pair, _) = Preprocess::Shade.apply(&portrait, &landscape(256, index, seed), seed);
            let [none, half, full] = [0.0, 0.5, 1.0].map(|power| feature_contrast(&pair.at_power(power), &pair.mask));
            assert!(none + 0.08 < half && half + 0.08 < full, "{none} {half} {full}");
            assert_eq!((pair.at_power(0.0), pair.at_power(1.0)), (pair.removed, pair.kept));
        }
    }
}
