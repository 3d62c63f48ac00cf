//! The sky, and the light that it gives.

use super::noise::GradientNoise;
use crate::colour::Colour;
use crate::field::smoothstep;
use pareido_core::seed::Rng;
use rand::RngExt;

/// Zenith, horizon, lit cloud, cloud in shadow, haze and sunlight.
const WEATHERS: [[u32; 6]; 7] = [
    [0x4a7cc4, 0xb4cfea, 0xfafafa, 0xa9b4c8, 0x7f9cc2, 0xfffaee],
    [0x4474b8, 0x93b9e4, 0xffffff, 0xb4bed0, 0x6c8cba, 0xfffcf4],
    [0x86b0e0, 0xe0eaf2, 0xfcfcfc, 0xbcc6d6, 0x93abc6, 0xfffaf0],
    [0x9aa6b8, 0xdfe3e8, 0xe9ebee, 0x858d9c, 0x8696a8, 0xeef0f0],
    [0xd4dce8, 0xf2f3f4, 0xf8f8f8, 0xb8bec8, 0x9eacba, 0xf6f6f2],
    [0x6884b0, 0xf2d2a8, 0xfbe4c4, 0x8f8898, 0x8c8ca4, 0xffe2b8],
    [0x5c94c8, 0xcfe2ec, 0xf6f8fa, 0x9cacc0, 0x7ea0b8, 0xfff6e0],
];

pub struct Sky {
    zenith: Colour,
    horizon: Colour,
    cloud: Colour,
    cloud_shadow: Colour,
    /// The colour of distant land.
    pub haze: Colour,
    pub sunlight: Colour,
    /// Added to the clouds' density everywhere.
    cover: f32,
    noise: GradientNoise,
}

impl Sky {
    pub fn random(rng: &mut Rng) -> Sky {
        let weather = WEATHERS[rng.random_range(0..WEATHERS.len())];
        let [zenith, horizon, cloud, cloud_shadow, haze, sunlight] = weather.map(Colour::hex);
        let cover = rng.random_range(-0.45..0.5);
        let noise = GradientNoise::random(rng);
        Sky { zenith, horizon, cloud, cloud_shadow, haze, sunlight, cover, noise }
    }

    /// `height` is above the horizon, as a share of the picture's side.
    pub fn colour(&self, x: f32, height: f32) -> Colour {
        let clear = self.horizon.toward(self.zenith, smoothstep(-0.08, 0.42, height));

        // A cloud is in shadow where there is more cloud just above it.
        let density = self.cloud_density(x, height);
        let density_above = self.cloud_density(x, height + 0.025);
        let shadow = smoothstep(-0.1, 1.4, density_above + 0.6 * (density_above - density));
        let cloud = self.cloud.toward(self.cloud_shadow, shadow);

        // Clouds fade out at the horizon.
        let opacity = smoothstep(-0.15, 0.6, density) * smoothstep(-0.08, 0.1, height);
        clear.toward(cloud, opacity)
    }

    /// Clouds lie on a plane, so they crowd together toward the horizon.
    fn cloud_density(&self, x: f32, height: f32) -> f32 {
        let distance = 1.0 / (height.max(0.0) + 0.22);
        self.noise.fractal(0.75 * (x - 0.5) * distance, 0.9 * distance, 6, 0.6) + self.cover
    }
}
