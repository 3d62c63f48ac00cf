//! What is known of a face in a drawn picture.

use crate::vector::Vec2;
use std::ops::Range;

/// The [sizes](FaceLayout::size_px) at which faces are drawn. A larger face is found by shrinking its picture.
pub const FACE_SIZES_PX: Range<f32> = 30.0..68.0;

/// Where a face and its features are, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FaceLayout {
    /// Of an upright box round the face.
    pub centre: Vec2,
    pub width: f32,
    pub height: f32,
    /// The picture's left one first. In a profile they are the same.
    pub eyes: [Vec2; 2],
    pub mouth: Vec2,
}

impl FaceLayout {
    /// The side of a square as large as its box.
    pub fn size_px(&self) -> f32 {
        (self.width * self.height).sqrt()
    }

    /// Left, top, right and bottom.
    pub fn corners(&self) -> [f32; 4] {
        let Vec2 { x, y } = self.centre;
        [x - self.width / 2.0, y - self.height / 2.0, x + self.width / 2.0, y + self.height / 2.0]
    }

    /// In a picture that is stretched by these factors.
    pub fn stretched(&self, across: f32, down: f32) -> FaceLayout {
        let stretch = |point: Vec2| Vec2::new(point.x * across, point.y * down);
        FaceLayout {
            centre: stretch(self.centre),
            width: self.width * across,
            height: self.height * down,
            eyes: self.eyes.map(stretch),
            mouth: stretch(self.mouth),
        }
    }

    /// With its box cut, and its features moved, to lie within a picture of this size.
    pub fn within(&self, size_px: Vec2) -> FaceLayout {
        let inside = |point: Vec2| Vec2::new(point.x.clamp(0.0, size_px.x), point.y.clamp(0.0, size_px.y));
        let [left, top, right, bottom] = self.corners();
        let top_left = inside(Vec2::new(left, top));
        let extent = inside(Vec2::new(right, bottom)) - top_left;
        let mut eyes = self.eyes.map(inside);
        eyes.sort_by(|a, b| a.x.total_cmp(&b.x));
        FaceLayout {
            centre: top_left + extent / 2.0,
            width: extent.x,
            height: extent.y,
            eyes,
            mouth: inside(self.mouth),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    pub layout: FaceLayout,
    /// 1 for a plain face, and less for one that is faint, lopsided or lacks a feature.
    pub faceness: f32,
}

impl Label {
    /// `None` for someone who is upside down, or in close-up.
    pub(super) fn of_person(layout: FaceLayout, is_upright: bool, faceness: f32) -> Option<Label> {
        let is_close_up = layout.size_px() > 1.2 * FACE_SIZES_PX.end;
        (is_upright && !is_close_up).then_some(Label { layout, faceness })
    }
}
