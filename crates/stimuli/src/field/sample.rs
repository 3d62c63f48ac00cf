//! Reads a field between its pixels, at one place or at another size.

use super::interpolate::lerp;
use super::plane::Field;
use crate::picture::resample;
use fast_image_resize::pixels::F32;

impl Field {
    /// The value at a place, by bilinear interpolation. Beyond an edge, the edge's value goes on.
    #[inline]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        self.bilinear_at(x, y).sample(self)
    }

    /// Works out a place once, so that several fields of this size can be sampled there.
    #[inline]
    pub(crate) fn bilinear_at(&self, x: f32, y: f32) -> Bilinear {
        Bilinear { columns: Neighbours::of(x, self.width), rows: Neighbours::of(y, self.height), width: self.width }
    }

    /// Stretched to the size given, with a filter that does not alias.
    pub fn resized(&self, width: usize, height: usize) -> Field {
        let mut resized = Field::filled(width, height, 0.0);
        let source = bytemuck::cast_slice(&self.values);
        let target = bytemuck::cast_slice_mut(&mut resized.values);
        resample::<F32>(source, (self.width as u32, self.height as u32), target, (width as u32, height as u32));
        resized
    }
}

/// The four pixels around a place, and where it lies among them.
#[derive(Clone, Copy)]
pub(crate) struct Bilinear {
    columns: Neighbours,
    rows: Neighbours,
    width: usize,
}

impl Bilinear {
    #[inline]
    pub fn sample(&self, field: &Field) -> f32 {
        let above = self.along_row(field, self.rows.before);
        let below = self.along_row(field, self.rows.after);
        lerp(above, below, self.rows.share)
    }

    #[inline]
    fn along_row(&self, field: &Field, y: usize) -> f32 {
        let start = y * self.width;
        lerp(field.values[start + self.columns.before], field.values[start + self.columns.after], self.columns.share)
    }
}

/// Along one axis, the pixels whose centres are either side of a place.
#[derive(Clone, Copy)]
struct Neighbours {
    before: usize,
    after: usize,
    /// How far the place lies from the one to the other, from 0 to 1.
    share: f32,
}

impl Neighbours {
    #[inline]
    fn of(place: f32, size: usize) -> Neighbours {
        // Casts go by way of `i32`, which converts to and from a float in one instruction.
        let from_first_centre = (place - 0.5).clamp(0.0, (size as i32 - 1) as f32);
        let whole = from_first_centre as i32;
        let before = whole as usize;
        Neighbours { before, after: (before + 1).min(size - 1), share: from_first_centre - whole as f32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampling_and_resizing_keep_pixel_centres_in_place() {
        let ramp = Field::from_fn(40, 20, |x, y| x as f32 + 0.5 + 100.0 * (y as f32 + 0.5));
        assert_eq!(ramp.sample(3.25, 2.0), 203.25);
        assert_eq!(ramp.sample(-9.0, 0.5), 50.5);
        assert!((ramp.resized(10, 5)[(4, 2)] - 1018.0).abs() < 0.01);
        assert!((ramp.resized(80, 40)[(20, 10)] - 535.25).abs() < 0.01);
    }
}
