//! Between fields, which run from 0 to 1, and 8-bit pictures.

use super::plane::Field;
use crate::picture::{GrayImage, Picture, Rgb, RgbImage};

/// The share of red, green and blue in luminance (ITU-R BT.601).
pub const LUMA: [f32; 3] = [0.299, 0.587, 0.114];

impl Field {
    pub fn from_grey(grey: &GrayImage) -> Field {
        let values = grey.iter().map(|&value| f32::from(value) / 255.0).collect();
        Field { width: grey.width() as usize, height: grey.height() as usize, values }
    }

    /// Red, green and blue.
    pub fn channels(colour: &RgbImage) -> [Field; 3] {
        let (pixels, _) = colour.as_chunks::<3>();
        std::array::from_fn(|channel| {
            let values = pixels.iter().map(|pixel| f32::from(pixel[channel]) / 255.0).collect();
            Field { width: colour.width() as usize, height: colour.height() as usize, values }
        })
    }

    pub fn luminance(picture: &Picture) -> Field {
        match picture.as_luma8() {
            Some(grey) => Field::from_grey(grey),
            None => Field::luminance_of(&Field::channels(&picture.to_rgb8())),
        }
    }

    /// The sum of the channels, each weighted by its share in [`LUMA`].
    pub fn luminance_of([red, green, blue]: &[Field; 3]) -> Field {
        let [red_share, green_share, blue_share] = LUMA;
        let red_and_green = red.zip(green, |red, green| red_share * red + green_share * green);
        red_and_green.zip(blue, |sum, blue| sum + blue_share * blue)
    }

    pub fn to_grey(&self) -> GrayImage {
        self.to_grey_by(byte)
    }

    pub fn to_rgb([red, green, blue]: &[Field; 3]) -> RgbImage {
        RgbImage::from_fn(red.width as u32, red.height as u32, |x, y| {
            let at = (x as usize, y as usize);
            Rgb([byte(red[at]), byte(green[at]), byte(blue[at])])
        })
    }

    /// White above `level` and black elsewhere.
    pub fn threshold(&self, level: f32) -> GrayImage {
        self.to_grey_by(|value| if value > level { 255 } else { 0 })
    }

    fn to_grey_by(&self, shade: impl Fn(f32) -> u8) -> GrayImage {
        let bytes = self.values.iter().map(|&value| shade(value)).collect();
        GrayImage::from_raw(self.width as u32, self.height as u32, bytes).expect("one value per pixel")
    }
}

/// A value from 0 to 1, rounded to 8 bits. The cast clips one that is out of range.
#[inline]
pub(crate) fn byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
