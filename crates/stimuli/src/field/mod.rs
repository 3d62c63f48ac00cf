//! A plane of numbers: a grey picture before it is thresholded or rounded.
//!
//! Places are in pixels from the top left corner, so pixel `(0, 0)` has its centre at `(0.5, 0.5)`.

mod blur;
mod distance;
mod slide;

use crate::picture::{GrayImage, Picture, Rgb, RgbImage, resample};
use fast_image_resize::pixels::F32;
use pareido_core::geometry::Ellipse;
use std::ops::{Index, IndexMut};

/// The share of red, green and blue in luminance (ITU-R BT.601).
pub const LUMA: [f32; 3] = [0.299, 0.587, 0.114];

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub width: usize,
    pub height: usize,
    /// Row by row. Pictures run from 0 (black) to 1 (white).
    pub values: Vec<f32>,
}

impl Field {
    pub fn filled(width: usize, height: usize, value: f32) -> Field {
        Field { width, height, values: vec![value; width * height] }
    }

    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> f32) -> Field {
        let mut values = Vec::with_capacity(width * height);
        (0..height).for_each(|y| values.extend((0..width).map(|x| value(x, y))));
        Field { width, height, values }
    }

    pub fn from_grey(grey: &GrayImage) -> Field {
        let values = grey.iter().map(|&value| f32::from(value) / 255.0).collect();
        Field { width: grey.width() as usize, height: grey.height() as usize, values }
    }

    /// Red, green and blue.
    pub fn channels(colour: &RgbImage) -> [Field; 3] {
        std::array::from_fn(|channel| {
            let values = colour.as_chunks::<3>().0.iter().map(|pixel| f32::from(pixel[channel]) / 255.0).collect();
            Field { width: colour.width() as usize, height: colour.height() as usize, values }
        })
    }

    pub fn luminance(picture: &Picture) -> Field {
        match picture.as_luma8() {
            Some(grey) => Field::from_grey(grey),
            None => Field::luminance_of(&Field::channels(&picture.to_rgb8())),
        }
    }

    pub fn luminance_of([red, green, blue]: &[Field; 3]) -> Field {
        red.zip(green, |r, g| LUMA[0] * r + LUMA[1] * g).zip(blue, |rest, b| rest + LUMA[2] * b)
    }

    pub fn to_grey(&self) -> GrayImage {
        self.picture_by(byte)
    }

    pub fn to_rgb(channels: &[Field; 3]) -> RgbImage {
        RgbImage::from_fn(channels[0].width as u32, channels[0].height as u32, |x, y| {
            Rgb(channels.each_ref().map(|channel| byte(channel[(x as usize, y as usize)])))
        })
    }

    /// White above `level` and black elsewhere.
    pub fn threshold(&self, level: f32) -> GrayImage {
        self.picture_by(|value| if value > level { 255 } else { 0 })
    }

    fn picture_by(&self, shade: impl Fn(f32) -> u8) -> GrayImage {
        let bytes = self.values.iter().map(|&value| shade(value)).collect();
        GrayImage::from_raw(self.width as u32, self.height as u32, bytes).expect("one value per pixel")
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Field {
        Field { values: self.values.iter().map(|&value| change(value)).collect(), ..*self }
    }

    /// Combines two fields of one size, pixel by pixel.
    pub fn zip(&self, other: &Field, combine: impl Fn(f32, f32) -> f32) -> Field {
        assert_eq!((self.width, self.height), (other.width, other.height));
        Field { values: self.values.iter().zip(&other.values).map(|(&a, &b)| combine(a, b)).collect(), ..*self }
    }

    pub fn cropped(&self, left: usize, top: usize, width: usize, height: usize) -> Field {
        Field {
            width,
            height,
            values: (top..top + height).flat_map(|y| &self.row(y)[left..left + width]).copied().collect(),
        }
    }

    /// With mean 0 and standard deviation 1 under the weights.
    pub(crate) fn standardised_under(&self, weights: &Field) -> Field {
        let (mean, sd) = self.mean_and_sd_under(weights);
        self.map(|value| (value - mean) / sd.max(1e-6))
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    /// Bilinear. Beyond an edge, the edge's value goes on.
    #[inline]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        self.spot(x, y).of(self)
    }

    /// A place, worked out once, at which to sample several fields of this size.
    #[inline]
    pub(crate) fn spot(&self, x: f32, y: f32) -> Spot {
        let (left, right, across) = neighbours(x, self.width);
        let (top, bottom, down) = neighbours(y, self.height);
        Spot { columns: [left, right], rows: [top * self.width, bottom * self.width], across, down }
    }

    /// Stretched to the size given, with a filter that does not alias.
    pub fn resized(&self, width: usize, height: usize) -> Field {
        let mut resized = Field::filled(width, height, 0.0);
        let [from, to] = [self, &resized].map(|field| [field.width as u32, field.height as u32]);
        resample::<F32>(bytemuck::cast_slice(&self.values), from, bytemuck::cast_slice_mut(&mut resized.values), to);
        resized
    }

    pub fn mean_and_sd(&self) -> (f32, f32) {
        let sums =
            |(sum, squares): (f64, f64), &value: &f32| (sum + f64::from(value), squares + f64::from(value).powi(2));
        let (sum, squares) = self.values.iter().fold((0.0, 0.0), sums);
        let count = self.values.len() as f64;
        ((sum / count) as f32, (squares / count - (sum / count).powi(2)).max(0.0).sqrt() as f32)
    }

    /// The mean and standard deviation, with each pixel counted by its weight.
    pub(crate) fn mean_and_sd_under(&self, weights: &Field) -> (f32, f32) {
        let (mut total, mut sum, mut squares) = (f64::MIN_POSITIVE, 0.0, 0.0);
        for (&value, &weight) in self.values.iter().zip(&weights.values) {
            total += f64::from(weight);
            sum += f64::from(weight * value);
            squares += f64::from(weight * value) * f64::from(value);
        }
        ((sum / total) as f32, (squares / total - (sum / total).powi(2)).max(0.0).sqrt() as f32)
    }

    /// The detail between two scales: a difference of Gaussians.
    pub(crate) fn band_passed(&self, fine_sigma_px: f32, coarse_sigma_px: f32) -> Field {
        self.blurred(fine_sigma_px).zip(&self.blurred(coarse_sigma_px), |fine, coarse| fine - coarse)
    }

    pub fn transposed(&self) -> Field {
        let mut turned = Field::filled(self.height, self.width, 0.0);
        // A few rows at a time, so that each line of the cache is filled before it is evicted.
        for (band, rows) in self.values.chunks(8 * self.width).enumerate() {
            for (x, column) in turned.values.chunks_exact_mut(self.height).enumerate() {
                column[8 * band..]
                    .iter_mut()
                    .zip(rows[x..].iter().step_by(self.width))
                    .for_each(|(to, from)| *to = *from);
            }
        }
        turned
    }
}

impl Index<(usize, usize)> for Field {
    type Output = f32;

    #[inline]
    fn index(&self, (x, y): (usize, usize)) -> &f32 {
        &self.values[y * self.width + x]
    }
}

impl IndexMut<(usize, usize)> for Field {
    #[inline]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut f32 {
        &mut self.values[y * self.width + x]
    }
}

#[derive(Clone, Copy)]
pub struct Spot {
    columns: [usize; 2],
    rows: [usize; 2],
    across: f32,
    down: f32,
}

impl Spot {
    #[inline]
    pub fn of(&self, field: &Field) -> f32 {
        let along =
            |row: usize| lerp(field.values[row + self.columns[0]], field.values[row + self.columns[1]], self.across);
        lerp(along(self.rows[0]), along(self.rows[1]), self.down)
    }
}

/// Visits each pixel within `reach` radii of an ellipse's centre, with its place `(u, v)` along the axes, in radii.
#[inline]
pub(crate) fn for_each_within(
    region: &Ellipse,
    reach: f32,
    [width, height]: [usize; 2],
    mut visit: impl FnMut(usize, usize, f32, f32),
) {
    let [cx, cy, rx, ry, theta] = [region.cx, region.cy, region.rx, region.ry, region.theta].map(|value| value as f32);
    let (sin, cos) = theta.sin_cos();
    let span = |centre: f32, radius: f32, size: usize| {
        (centre - reach * radius) as usize..((centre + reach * radius + 1.0) as usize).min(size)
    };
    let columns = span(cx, (rx * cos).hypot(ry * sin), width);
    for y in span(cy, (rx * sin).hypot(ry * cos), height) {
        for x in columns.clone() {
            let (dx, dy) = (x as f32 + 0.5 - cx, y as f32 + 0.5 - cy);
            let (u, v) = ((dx * cos + dy * sin) / rx, (dy * cos - dx * sin) / ry);
            if u * u + v * v < reach * reach {
                visit(x, y, u, v);
            }
        }
    }
}

/// The two pixels either side of a place, and how far it lies from the first to the second.
#[inline]
fn neighbours(place: f32, size: usize) -> (usize, usize, f32) {
    let place = (place - 0.5).clamp(0.0, (size as i32 - 1) as f32);
    let first = place as i32;
    (first as usize, (first as usize + 1).min(size - 1), place - first as f32)
}

/// From 0 to 1, as 8 bits.
#[inline]
pub(crate) fn byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

#[inline]
pub(crate) fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Goes smoothly from 0 at `from` to 1 at `to`, which may be the smaller.
#[inline]
pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampling_and_resizing_keep_pixel_centres_in_place() {
        let ramp = Field::from_fn(40, 20, |x, y| x as f32 + 0.5 + 100.0 * (y as f32 + 0.5));
        assert_eq!([ramp.sample(3.25, 2.0), ramp.sample(-9.0, 0.5)], [203.25, 50.5]);
        assert!((ramp.resized(10, 5)[(4, 2)] - 1018.0).abs() < 0.01);
        assert!((ramp.resized(80, 40)[(20, 10)] - 535.25).abs() < 0.01);
        assert_eq!(ramp.transposed()[(17, 33)], ramp[(33, 17)]);
    }
}
