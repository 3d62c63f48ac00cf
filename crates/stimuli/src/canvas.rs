//! A square of colours.

use crate::colour::Colour;
use crate::field::Field;
use crate::picture::RgbImage;
use crate::vector::Vec2;
use std::ops::{Index, IndexMut};

#[derive(Clone)]
pub struct Canvas {
    pub side: usize,
    /// Row by row.
    pub colours: Vec<Colour>,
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

    /// `field` is square.
    pub fn from_grey(field: &Field) -> Canvas {
        Canvas { side: field.width, colours: field.values.iter().map(|&shade| Colour::grey(shade)).collect() }
    }

    /// Each pixel is replaced with `change(its centre, its colour)`.
    #[inline]
    pub fn change(&mut self, mut change: impl FnMut(Vec2, Colour) -> Colour) {
        for (y, row) in self.colours.chunks_mut(self.side).enumerate() {
            for (x, colour) in row.iter_mut().enumerate() {
                *colour = change(Vec2::centre_of_pixel(x, y), *colour);
            }
        }
    }

    /// The colour of the pixel nearest to a place.
    pub fn nearest(&self, place: Vec2) -> Colour {
        let [x, y] = [place.x, place.y].map(|px| (px as usize).min(self.side - 1));
        self[(x, y)]
    }

    pub fn channels(&self) -> [Field; 3] {
        [0, 1, 2].map(|channel| self.field_of(|colour| colour.0[channel]))
    }

    pub fn luminance(&self) -> Field {
        self.field_of(Colour::luminance)
    }

    fn field_of(&self, value: impl Fn(Colour) -> f32) -> Field {
        Field { width: self.side, height: self.side, values: self.colours.iter().copied().map(value).collect() }
    }

    pub fn to_picture(&self, size_px: u32) -> RgbImage {
        Field::to_rgb(&self.channels().map(|channel| channel.resized(size_px as usize, size_px as usize)))
    }
}

impl Index<(usize, usize)> for Canvas {
    type Output = Colour;

    #[inline]
    fn index(&self, (x, y): (usize, usize)) -> &Colour {
        &self.colours[y * self.side + x]
    }
}

impl IndexMut<(usize, usize)> for Canvas {
    #[inline]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut Colour {
        &mut self.colours[y * self.side + x]
    }
}

/// Where the centre of a column or row lies, from 0 to 1.
pub fn pixel_centre(pixel: usize, side: usize) -> f32 {
    (pixel as f32 + 0.5) / side as f32
}
