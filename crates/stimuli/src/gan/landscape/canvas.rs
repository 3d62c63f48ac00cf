//! A square of colours.

use super::colour::Colour;
use crate::field::Field;
use crate::picture::RgbImage;

pub struct Canvas {
    side: usize,
    /// Row by row.
    colours: Vec<Colour>,
}

impl Canvas {
    /// `colour_at` is given each pixel's column and row.
    pub fn from_fn(side: usize, colour_at: impl Fn(usize, usize) -> Colour) -> Canvas {
        let mut colours = Vec::with_capacity(side * side);
        for row in 0..side {
            for column in 0..side {
                colours.push(colour_at(column, row));
            }
        }
        Canvas { side, colours }
    }

    pub fn to_picture(&self, size_px: u32) -> RgbImage {
        let channels = std::array::from_fn(|channel| {
            let values = self.colours.iter().map(|colour| colour.0[channel]).collect();
            Field { width: self.side, height: self.side, values }.resized(size_px as usize, size_px as usize)
        });
        Field::to_rgb(&channels)
    }
}

/// Where the centre of a column or row lies, from 0 to 1.
pub fn pixel_centre(pixel: usize, side: usize) -> f32 {
    (pixel as f32 + 0.5) / side as f32
}
