//! What a head looks like, flattened over the frame.

use super::landmarks::{EYES, Landmarks, MOUTH};
use crate::field::Field;

/// Red, green, blue and alpha.
pub const PLANES: usize = 4;

/// The part of a texture that a face model learns. Its fields are square and of one size.
#[derive(Clone)]
pub struct Appearance {
    pub colour: [Field; 3],
    /// 1 on the head, hair and neck.
    pub alpha: Field,
}

impl Appearance {
    /// From the values of its planes, one plane after another.
    pub fn from_values(values: &[f32], size: usize) -> Appearance {
        let [red, green, blue, alpha] = Field::squares(values, size);
        Appearance { colour: [red, green, blue], alpha }
    }

    /// The inverse of [`Appearance::from_values`].
    pub fn to_values(&self) -> Vec<f32> {
        let [red, green, blue] = &self.colour;
        [red, green, blue, &self.alpha].map(|plane| plane.values.as_slice()).concat()
    }

    /// With the same change made to every plane.
    pub fn map_planes(&self, change: impl Fn(&Field) -> Field) -> Appearance {
        Appearance { colour: self.colour.each_ref().map(&change), alpha: change(&self.alpha) }
    }

    pub fn resized(&self, size: usize) -> Appearance {
        self.map_planes(|plane| plane.resized(size, size))
    }
}

/// An appearance, with masks of the same size that are 1 on the eyes and on the mouth.
#[derive(Clone)]
pub struct Texture {
    pub appearance: Appearance,
    pub eyes: Field,
    pub mouth: Field,
}

impl Texture {
    /// With masks that follow the landmarks.
    pub fn new(appearance: Appearance, landmarks: &Landmarks) -> Texture {
        let size = appearance.alpha.width;
        Texture { appearance, eyes: landmarks.mask(&EYES, size), mouth: landmarks.mask(&[MOUTH], size) }
    }

    /// The side of each field, in texels.
    pub fn size(&self) -> usize {
        self.appearance.alpha.width
    }
}
