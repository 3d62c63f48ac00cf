//! A sketch is a blurred scene, which a face may darken. The compact generator adds the detail back.

use crate::field::Field;
use crate::picture::RgbImage;

/// The blur of a sketch. It is the same at any size of picture, as a convolution's receptive field is.
pub const SKETCH_SIGMA_PX: f32 = 4.0;
/// The share of the light that the eyes and mouth take away.
pub(super) const FEATURE_DEPTH: f32 = 0.74;
/// Added to a luminance that is divided by, so that black is not 0.
pub(super) const LUMINANCE_FLOOR: f32 = 0.02;
/// Real eyes and lips, once blurred, are only a little darker than skin, so their ratio to it is raised to this power.
const CONTRAST_EXPONENT: i32 = 5;
const MAX_GAIN: f32 = 1.3;

/// A blurred scene of the same size, darkened wherever the picture is darker than its surroundings.
///
/// A blurred or noisy portrait suggests no scene, and a small generator cannot invent one.
pub fn laid_on(picture: &RgbImage, scene: &RgbImage) -> RgbImage {
    let luminance = Field::luminance_of(&Field::channels(picture));
    let centre = luminance.blurred(SKETCH_SIGMA_PX);
    let surround = luminance.blurred(luminance.height as f32 / 10.0);
    let gain = centre.zip(&surround, |centre, surround| {
        let ratio = (centre + LUMINANCE_FLOOR) / (surround + LUMINANCE_FLOOR);
        ratio.powi(CONTRAST_EXPONENT).clamp(1.0 - FEATURE_DEPTH, MAX_GAIN)
    });
    sketch(&Field::channels(scene), &gain)
}

/// The scene's red, green and blue, each multiplied by `gain`, clipped at white and blurred.
pub(super) fn sketch(scene: &[Field; 3], gain: &Field) -> RgbImage {
    let channels = scene.each_ref().map(|channel| {
        let lit = channel.zip(gain, |value, gain| (value * gain).min(1.0));
        lit.blurred(SKETCH_SIGMA_PX)
    });
    Field::to_rgb(&channels)
}
