//! The field itself, and what is done to it pixel by pixel.

use std::ops::{Index, IndexMut};

/// A plane of numbers, indexed by `(x, y)`.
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

    /// `value` is called with each pixel's `(x, y)`, row by row.
    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> f32) -> Field {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        Field { width, height, values }
    }

    /// The square fields that lie one after another in `values`.
    pub(crate) fn squares<const N: usize>(values: &[f32], side: usize) -> [Field; N] {
        let area = side * side;
        std::array::from_fn(|index| Field { width: side, height: side, values: values[index * area..][..area].into() })
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    /// The `(x, y)` of an index into `values`.
    #[inline]
    pub(crate) fn pixel_of(&self, index: usize) -> (usize, usize) {
        (index % self.width, index / self.width)
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Field {
        let values = self.values.iter().map(|&value| change(value)).collect();
        Field { values, ..*self }
    }

    /// Combines two fields of one size, pixel by pixel.
    pub fn zip(&self, other: &Field, combine: impl Fn(f32, f32) -> f32) -> Field {
        assert_eq!((self.width, self.height), (other.width, other.height));
        let values = self.values.iter().zip(&other.values).map(|(&a, &b)| combine(a, b)).collect();
        Field { values, ..*self }
    }

    /// The sum, pixel by pixel.
    pub(crate) fn plus(&self, other: &Field) -> Field {
        self.zip(other, |a, b| a + b)
    }

    /// The difference, pixel by pixel.
    pub(crate) fn minus(&self, other: &Field) -> Field {
        self.zip(other, |a, b| a - b)
    }

    /// The product, pixel by pixel.
    pub(crate) fn times(&self, other: &Field) -> Field {
        self.zip(other, |a, b| a * b)
    }

    /// The square of each pixel.
    pub(crate) fn squared(&self) -> Field {
        self.map(|value| value * value)
    }

    pub fn cropped(&self, left: usize, top: usize, width: usize, height: usize) -> Field {
        let mut values = Vec::with_capacity(width * height);
        for y in top..top + height {
            values.extend_from_slice(&self.row(y)[left..left + width]);
        }
        Field { width, height, values }
    }

    /// With rows for columns.
    pub fn transposed(&self) -> Field {
        // A few rows at a time, so that each line of the cache is used up before it is evicted.
        const BAND_ROWS: usize = 8;
        let mut transposed = Field::filled(self.height, self.width, 0.0);
        for (band_index, band) in self.values.chunks(BAND_ROWS * self.width).enumerate() {
            for (x, new_row) in transposed.values.chunks_exact_mut(self.height).enumerate() {
                let column = band[x..].iter().step_by(self.width);
                for (to, from) in new_row[BAND_ROWS * band_index..].iter_mut().zip(column) {
                    *to = *from;
                }
            }
        }
        transposed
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_swaps_x_and_y() {
        let numbered = Field::from_fn(40, 20, |x, y| (x + 100 * y) as f32);
        assert_eq!(numbered.transposed(), Field::from_fn(20, 40, |x, y| numbered[(y, x)]));
    }
}
