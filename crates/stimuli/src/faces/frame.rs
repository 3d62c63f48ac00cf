//! Face units, and the square *frame* that a head fills.
//!
//! The origin lies between the pupils, which are 1 apart. x runs to the picture's right, y down, and z toward the
//! viewer from the plane of the ears.

use crate::vector::{Vec2, Vec3};

/// The side of the frame.
pub const FRAME: f32 = 4.6;
/// The middle of the face, and of the frame.
pub const CENTRE: Vec2 = Vec2::new(0.0, 0.35);
/// The side of a head's mesh, in vertices. They lie at the pixel centres of a field of this size over the frame.
pub const MESH: usize = 80;

/// Where a pixel's centre lies, in face units, in a field of `size` over the frame.
#[inline]
pub fn to_face_units(x: usize, y: usize, size: usize) -> Vec2 {
    let from_centre = |pixel: usize| FRAME * ((pixel as f32 + 0.5) / size as f32 - 0.5);
    CENTRE + Vec2::new(from_centre(x), from_centre(y))
}

/// Where a point lies, in pixels from the corner of a field of `size` over the frame.
pub fn to_pixels(point: Vec2, size: usize) -> Vec2 {
    let from_centre = point - CENTRE;
    Vec2::new(offset_to_pixels(from_centre.x, size), offset_to_pixels(from_centre.y, size))
}

/// Orthographic projection of a point measured from the frame's middle: x and y become pixels, and z stays as it is.
#[inline]
pub fn project(point: Vec3, size: usize) -> Vec3 {
    Vec3::new(offset_to_pixels(point.x, size), offset_to_pixels(point.y, size), point.z)
}

#[inline]
fn offset_to_pixels(from_centre: f32, size: usize) -> f32 {
    (from_centre / FRAME + 0.5) * size as f32
}

/// The centres of all the pixels of a field of `size` over the frame, row by row, in face units.
pub fn grid(size: usize) -> Vec<Vec2> {
    (0..size * size).map(|index| to_face_units(index % size, index / size, size)).collect()
}

/// The corners of the mesh's square whose top left vertex is given: top left, top right, bottom left, bottom right.
#[inline]
pub fn cell_corners(top_left: usize) -> [usize; 4] {
    [top_left, top_left + 1, top_left + MESH, top_left + MESH + 1]
}
