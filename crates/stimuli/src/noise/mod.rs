//! The noise of the noise pareidolia test (Mamiya et al. 2016), and how anything is planted in it without a seam.
//!
//! The test's pictures are described only as 1/f³ noise. Pure 1/f³ has blobs so large that a face pops out at once, so
//! ours flattens and rolls off below a corner frequency, which makes the blobs the size of eyes and mouths.

mod perlin;
mod spectral;

use crate::field::{Field, for_each_within, smoothstep};
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Rng;
use serde::{Deserialize, Serialize};

/// Noise is white above this many standard deviations.
pub const THRESHOLD_SD: f32 = -0.15;
/// A planted patch has full weight out to the first share of its ellipse, and none beyond the second.
pub(crate) const FEATHER: [f32; 2] = [0.8, 1.2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// 1/f noise, as in the clinical test.
    Spectral,
    /// Perlin noise, as in Zhu, Kastner and Satoh.
    Perlin,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    pub kind: Kind,
    /// The corner frequency, in cycles per picture height. More gives smaller blobs.
    pub cycles: f32,
    /// Above the corner, amplitude falls as frequency to minus this power. Less gives rougher edges.
    pub exponent: f32,
}

impl Default for Noise {
    fn default() -> Noise {
        Noise { kind: Kind::Spectral, cycles: 7.0, exponent: 3.0 }
    }
}

impl Noise {
    /// A field of mean 0 and standard deviation 1. One stream draws the same picture at any size of the same shape.
    pub fn field(&self, width: usize, height: usize, rng: &mut Rng) -> Field {
        match self.kind {
            Kind::Spectral => spectral::field(self, width, height, rng),
            Kind::Perlin => perlin::field(self, width, height, rng),
        }
    }
}

/// Mixes a patch of unit variance into noise as `(w·patch + (1−w)·noise) / √(w² + (1−w)²)`, which keeps the variance.
///
/// `w` is `power` times a soft ellipse (see [`FEATHER`]). `patch` is asked for its value at `(u, v)`, measured along the
/// ellipse's own axes from its centre, in radii: it spans -1 to 1 across the ellipse and turns with it.
pub(crate) fn mix(noise: &mut Field, region: &Ellipse, power: f32, patch: impl Fn(f32, f32) -> f32) {
    for_each_within(region, FEATHER[1], [noise.width, noise.height], |x, y, u, v| {
        let w = power * smoothstep(FEATHER[1], FEATHER[0], (u * u + v * v).sqrt());
        let value = &mut noise[(x, y)];
        *value = (w * patch(u, v) + (1.0 - w) * *value) / (w * w + (1.0 - w) * (1.0 - w)).sqrt();
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::geometry::Point;
    use pareido_core::seed::Seed;

    #[test]
    fn one_stream_draws_one_standard_picture_at_any_size() {
        for kind in [Kind::Spectral, Kind::Perlin] {
            let draw = |width, height| Noise { kind, ..Noise::default() }.field(width, height, &mut Seed(4).rng());
            let (small, large) = (draw(160, 120), draw(480, 360));
            let (mean, sd) = small.mean_and_sd();
            assert!(mean.abs() < 0.05 && (sd - 1.0).abs() < 0.08, "{kind:?}: {mean} {sd}");
            let apart = Field::from_fn(160, 120, |x, y| small[(x, y)] - large[(3 * x + 1, 3 * y + 1)]);
            assert!(apart.mean_and_sd().1 < 0.01, "{kind:?}");
            assert!(draw(17, 9).values.iter().all(|value| value.is_finite()));
        }
    }

    #[test]
    fn mixing_replaces_the_centre_and_leaves_the_outside() {
        let region = Ellipse { cx: 8.5, cy: 30.5, rx: 10.0, ry: 20.0, theta: 0.7 };
        let mut field = Field::filled(60, 60, -1.0);
        mix(&mut field, &region, 1.0, |u, v| 2.0 + u + v);
        assert_eq!(field[(8, 30)], 2.0);
        for (i, &value) in field.values.iter().enumerate() {
            let reach = region.reach(Point { x: (i % 60) as f64 + 0.5, y: (i / 60) as f64 + 0.5 });
            assert!((reach < 1.201 || value == -1.0) && (reach > 1.15 || value != -1.0));
        }
    }
}
