//! Colours, and how they mix.

use crate::field::{LUMA, lerp};
use pareido_core::seed::Rng;
use rand::RngExt;
use std::ops::Mul;

/// The most of a second colour that is mixed into one from a palette.
const MAX_TINT: f32 = 0.35;

/// Red, green and blue, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Colour(pub [f32; 3]);

impl Colour {
    /// From `0xRRGGBB`.
    pub fn hex(code: u32) -> Colour {
        let [_, red, green, blue] = code.to_be_bytes();
        Colour([red, green, blue].map(|byte| f32::from(byte) / 255.0))
    }

    pub const fn grey(shade: f32) -> Colour {
        Colour([shade; 3])
    }

    #[inline]
    pub fn luminance(self) -> f32 {
        let [red, green, blue] = self.0;
        LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue
    }

    /// The mean difference in a channel.
    #[inline]
    pub fn distance(self, other: Colour) -> f32 {
        let differences = [0, 1, 2].map(|channel| (self.0[channel] - other.0[channel]).abs());
        differences.iter().sum::<f32>() / 3.0
    }

    /// One colour of a palette, with a little of another in it.
    pub fn random_from(palette: &[u32], rng: &mut Rng) -> Colour {
        let base = Colour::hex(palette[rng.random_range(0..palette.len())]);
        let tint = Colour::hex(palette[rng.random_range(0..palette.len())]);
        base.toward(tint, rng.random_range(0.0..MAX_TINT))
    }

    /// This colour at a share of 0, and the other at 1.
    #[inline]
    pub fn toward(self, other: Colour, share: f32) -> Colour {
        Colour(std::array::from_fn(|channel| lerp(self.0[channel], other.0[channel], share)))
    }
}

/// Brighter or darker.
impl Mul<f32> for Colour {
    type Output = Colour;

    #[inline]
    fn mul(self, gain: f32) -> Colour {
        Colour(self.0.map(|value| value * gain))
    }
}

/// As it looks under a coloured light.
impl Mul for Colour {
    type Output = Colour;

    #[inline]
    fn mul(self, light: Colour) -> Colour {
        Colour(std::array::from_fn(|channel| self.0[channel] * light.0[channel]))
    }
}
