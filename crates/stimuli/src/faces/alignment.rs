//! Where the face lies in a portrait.

use crate::vector::Vec2;

/// The shift, turn and scale between face units and a portrait's pixels: a similarity transform.
#[derive(Clone, Copy)]
pub struct Alignment {
    /// Midway between the pupils, in pixels.
    pub origin: Vec2,
    /// From the pupil on the picture's left to the other, in pixels.
    pub x_axis: Vec2,
}

impl Alignment {
    pub fn of_pupils(left: Vec2, right: Vec2) -> Alignment {
        Alignment { origin: (left + right) / 2.0, x_axis: right - left }
    }

    pub fn px_per_unit(&self) -> f32 {
        self.x_axis.length()
    }

    /// For the same portrait, resized by a factor.
    #[inline]
    pub fn scaled(self, factor: f32) -> Alignment {
        Alignment { origin: self.origin * factor, x_axis: self.x_axis * factor }
    }

    #[inline]
    pub fn to_pixels(self, point: Vec2) -> Vec2 {
        self.origin + self.x_axis * point.x + self.y_axis() * point.y
    }

    #[inline]
    pub fn to_face_units(self, pixel: Vec2) -> Vec2 {
        let offset = pixel - self.origin;
        let squared_px_per_unit = self.x_axis.dot(self.x_axis);
        Vec2::new(offset.dot(self.x_axis), offset.dot(self.y_axis())) / squared_px_per_unit
    }

    /// One face unit down the face: the x axis, turned a quarter clockwise.
    #[inline]
    fn y_axis(self) -> Vec2 {
        Vec2::new(-self.x_axis.y, self.x_axis.x)
    }
}
