//! The noise of the noise pareidolia test (Mamiya et al. 2016), and how anything is planted in it without a seam.
//!
//! The test's pictures are described only as 1/f³ noise. Pure 1/f³ has blobs so large that a face pops out at once, so
//! ours flattens and rolls off below a corner frequency, which makes the blobs the size of eyes and mouths.

mod mix;
mod perlin;
mod power_law;
mod spectral;

pub(crate) use mix::{FEATHER_OUTER, mix};

use crate::field::Field;
use pareido_core::seed::Rng;
use power_law::PowerLaw;
use serde::{Deserialize, Serialize};

/// Noise is white above this many standard deviations.
pub const THRESHOLD_SD: f32 = -0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoiseKind {
    /// 1/f noise, as in the clinical test.
    Spectral,
    /// Perlin noise, as in Zhu, Kastner and Satoh.
    Perlin,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    pub kind: NoiseKind,
    /// The corner frequency, in cycles per picture height. More gives smaller blobs.
    pub cycles: f32,
    /// Above the corner, amplitude falls as frequency to minus this power. Less gives rougher edges.
    pub exponent: f32,
}

impl Default for Noise {
    fn default() -> Noise {
        Noise { kind: NoiseKind::Spectral, cycles: 7.0, exponent: 3.0 }
    }
}

impl Noise {
    /// A field of mean 0 and standard deviation 1. One stream draws the same picture at any size of the same shape.
    pub fn field(&self, width: usize, height: usize, rng: &mut Rng) -> Field {
        let law = PowerLaw { corner: self.cycles, exponent: self.exponent };
        match self.kind {
            NoiseKind::Spectral => spectral::field(law, width, height, rng),
            NoiseKind::Perlin => perlin::field(law, width, height, rng),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;

    #[test]
    fn one_stream_draws_one_standard_picture_at_any_size() {
        for kind in [NoiseKind::Spectral, NoiseKind::Perlin] {
            let draw = |width, height| Noise { kind, ..Noise::default() }.field(width, height, &mut Seed(4).rng());
            let small = draw(160, 120);
            let (mean, sd) = small.mean_and_sd();
            assert!(mean.abs() < 0.05, "{kind:?}: {mean}");
            assert!((sd - 1.0).abs() < 0.08, "{kind:?}: {sd}");

            let large = draw(480, 360);
            let difference = Field::from_fn(160, 120, |x, y| small[(x, y)] - large[(3 * x + 1, 3 * y + 1)]);
            let (_, sd_of_difference) = difference.mean_and_sd();
            assert!(sd_of_difference < 0.01, "{kind:?}");

            assert!(draw(17, 9).values.iter().all(|value| value.is_finite()));
        }
    }
}
