//! A generator's input with its control.

use super::sketch::laid_on;
use crate::field::lerp;
use crate::picture::{GrayImage, RgbImage};

/// A generator's input and its matched control, which differ only by the face.
#[derive(Clone)]
pub struct Pair {
    /// With the eyes and mouth.
    pub kept: RgbImage,
    /// The control: the same picture without them.
    pub removed: RgbImage,
    /// White on the eyes and mouth.
    pub mask: GrayImage,
}

impl Pair {
    /// `removed + power × (kept − removed)`: the control at 0, the whole face at 1, and between them the face at that
    /// share of its contrast.
    pub fn at_power(&self, power: f32) -> RgbImage {
        let mut faded = self.removed.clone();
        for (value, &kept) in faded.iter_mut().zip(self.kept.iter()) {
            let blended = lerp(f32::from(*value), f32::from(kept), power);
            *value = (blended + 0.5) as u8;
        }
        faded
    }

    /// Both pictures' light and dark, on a blurred scene. See [`laid_on`].
    pub fn laid_on(self, scene: &RgbImage) -> Pair {
        Pair { kept: laid_on(&self.kept, scene), removed: laid_on(&self.removed, scene), mask: self.mask }
    }
}
