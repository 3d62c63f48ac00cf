//! Colours, and noise that can be read at any place.

use crate::field::lerp;
use pareido_core::seed::Rng;
use rand::RngExt;
use std::ops::Mul;

/// Red, green and blue, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Colour(pub [f32; 3]);

impl Colour {
    /// From `0xRRGGBB`.
    pub fn hex(code: u32) -> Colour {
        Colour([16, 8, 0].map(|shift| f32::from((code >> shift) as u8) / 255.0))
    }

    /// One colour of a palette, with a little of another in it.
    pub fn from(palette: &[u32], rng: &mut Rng) -> Colour {
        let [first, second] = [(); 2].map(|()| Colour::hex(palette[rng.random_range(0..palette.len())]));
        first.toward(second, rng.random_range(0.0..0.35))
    }

    pub fn toward(self, other: Colour, share: f32) -> Colour {
        Colour(std::array::from_fn(|channel| lerp(self.0[channel], other.0[channel], share)))
    }
}

impl Mul<f32> for Colour {
    type Output = Colour;

    fn mul(self, gain: f32) -> Colour {
        Colour(self.0.map(|value| value * gain))
    }
}

impl Mul for Colour {
    type Output = Colour;

    fn mul(self, light: Colour) -> Colour {
        Colour(std::array::from_fn(|channel| self.0[channel] * light.0[channel]))
    }
}

/// Gradient noise with no edge, in blobs about 1 across and values of about -1 to 1.
#[derive(Clone, Copy)]
pub struct Grain(pub u32);

impl Grain {
    /// An unrelated grain.
    pub fn other(self, number: u32) -> Grain {
        Grain(self.hash(number as i32, -1))
    }

    fn hash(self, column: i32, row: i32) -> u32 {
        let mixed = self.0 ^ (column as u32).wrapping_mul(0x9e37_79b1) ^ (row as u32).wrapping_mul(0x85eb_ca77);
        let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d);
        (mixed ^ (mixed >> 13)).wrapping_mul(0x297a_2d39)
    }

    pub fn at(self, x: f32, y: f32) -> f32 {
        let (column, row) = (x.floor(), y.floor());
        let (dx, dy) = (x - column, y - row);
        let corner = |right: i32, below: i32| {
            let hash = self.hash(column as i32 + right, row as i32 + below);
            (f32::from((hash >> 24) as i8) * (dx - right as f32) + f32::from((hash >> 16) as i8) * (dy - below as f32))
                / 64.0
        };
        let [across, down] = [dx, dy].map(|t| t * t * (3.0 - 2.0 * t));
        lerp(lerp(corner(0, 0), corner(1, 0), across), lerp(corner(0, 1), corner(1, 1), across), down)
    }

    /// Each octave is twice as fine as the last, and turned so that no lattice shows.
    fn octaves(self, x: f32, y: f32) -> impl Iterator<Item = f32> {
        let finer = |&(x, y): &(f32, f32)| Some((1.6 * x - 1.2 * y + 3.7, 1.2 * x + 1.6 * y + 9.2));
        std::iter::successors(Some((x + 0.37, y + 0.61)), finer).map(move |(x, y)| self.at(x, y))
    }

    /// Clouds and patches. Each octave has `roughness` times the amplitude of the last.
    pub fn fractal(self, x: f32, y: f32, octaves: usize, roughness: f32) -> f32 {
        let add = |(sum, amplitude): (f32, f32), value: f32| (sum + amplitude * value, amplitude * roughness);
        self.octaves(x, y).take(octaves).fold((0.0, 1.0), add).0
    }

    /// Grass and leaves too small to draw. The little that a blur leaves of it tells the generator that a place is rough.
    pub fn speckle(self, x: f32, y: f32) -> f32 {
        self.fractal(31.0 * x, 37.0 * y, 2, 1.6)
    }

    /// Sharp crests and smooth valleys, from 0 to about 1.5 (Musgrave's ridged multifractal).
    pub fn ridged(self, x: f32, y: f32, octaves: usize) -> f32 {
        let add = |(sum, amplitude): (f32, f32), value: f32| {
            let crest = (1.0 - value.abs()).powi(2);
            (sum + amplitude * crest, amplitude * 0.5 * (0.45 + 0.75 * crest).min(1.0))
        };
        self.octaves(x, y).take(octaves).fold((0.0, 1.0), add).0
    }
}
