//! Noise that can be read at any place.

use crate::field::lerp;
use pareido_core::seed::Rng;
use rand::RngExt;

/// Each corner of a unit lattice has a random gradient, and the value between corners blends their slopes.
///
/// It has no edge. Its blobs are about 1 across, and its values run from about -1 to 1.
#[derive(Clone, Copy)]
pub struct GradientNoise {
    seed: u32,
}

impl GradientNoise {
    pub fn random(rng: &mut Rng) -> GradientNoise {
        GradientNoise { seed: rng.random() }
    }

    /// An unrelated noise for each number.
    pub fn stream(self, number: u32) -> GradientNoise {
        GradientNoise { seed: self.hash(number as i32, -1) }
    }

    /// Random bits for a corner of the lattice. Multiplying by large odd numbers and shifting mixes the bits.
    fn hash(self, column: i32, row: i32) -> u32 {
        let mixed = self.seed ^ (column as u32).wrapping_mul(0x9e37_79b1) ^ (row as u32).wrapping_mul(0x85eb_ca77);
        let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d);
        (mixed ^ (mixed >> 13)).wrapping_mul(0x297a_2d39)
    }

    /// The dot product of a corner's gradient with the offset `(dx, dy)` from that corner.
    #[inline]
    fn slope_from_corner(self, column: i32, row: i32, dx: f32, dy: f32) -> f32 {
        // The hash's two highest bytes, as 64ths from -2 to 2.
        let hash = self.hash(column, row);
        let gradient_x = f32::from((hash >> 24) as i8);
        let gradient_y = f32::from((hash >> 16) as i8);
        (gradient_x * dx + gradient_y * dy) / 64.0
    }

    pub fn at(self, x: f32, y: f32) -> f32 {
        let column = x.floor() as i32;
        let row = y.floor() as i32;
        let dx = x - x.floor();
        let dy = y - y.floor();

        let top_left = self.slope_from_corner(column, row, dx, dy);
        let top_right = self.slope_from_corner(column + 1, row, dx - 1.0, dy);
        let bottom_left = self.slope_from_corner(column, row + 1, dx, dy - 1.0);
        let bottom_right = self.slope_from_corner(column + 1, row + 1, dx - 1.0, dy - 1.0);

        let top = lerp(top_left, top_right, eased(dx));
        let bottom = lerp(bottom_left, bottom_right, eased(dx));
        lerp(top, bottom, eased(dy))
    }

    /// The values at a place, from coarse to fine, without end.
    ///
    /// Each octave is twice as fine as the last, as `√(1.6² + 1.2²) = 2`. It is also turned and moved, so that no
    /// lattice shows.
    fn octaves(self, x: f32, y: f32) -> impl Iterator<Item = f32> {
        let first_place = (x + 0.37, y + 0.61);
        let next_place = |&(x, y): &(f32, f32)| Some((1.6 * x - 1.2 * y + 3.7, 1.2 * x + 1.6 * y + 9.2));
        std::iter::successors(Some(first_place), next_place).map(move |(x, y)| self.at(x, y))
    }

    /// Clouds and patches: `Σ roughnessᵏ × octave k`.
    pub fn fractal(self, x: f32, y: f32, octaves: usize, roughness: f32) -> f32 {
        let mut sum = 0.0;
        let mut amplitude = 1.0;
        for value in self.octaves(x, y).take(octaves) {
            sum += amplitude * value;
            amplitude *= roughness;
        }
        sum
    }

    /// Grass and leaves too small to draw. The little that a blur leaves of it tells the generator that a place is
    /// rough.
    pub fn speckle(self, x: f32, y: f32) -> f32 {
        self.fractal(31.0 * x, 37.0 * y, 2, 1.6)
    }

    /// Sharp crests and smooth valleys, from 0 to about 1.5 (Musgrave's ridged multifractal).
    pub fn ridged(self, x: f32, y: f32, octaves: usize) -> f32 {
        let mut sum = 0.0;
        let mut amplitude = 1.0;
        for value in self.octaves(x, y).take(octaves) {
            let crest = (1.0 - value.abs()).powi(2);
            sum += amplitude * crest;
            // Finer octaves are weaker in a valley than on a crest.
            amplitude = amplitude * 0.5 * (0.45 + 0.75 * crest).min(1.0);
        }
        sum
    }
}

/// `3t² − 2t³`, which goes from 0 to 1 and is flat at both ends.
#[inline]
fn eased(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}
