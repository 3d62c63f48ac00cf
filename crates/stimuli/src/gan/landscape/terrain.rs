//! Open country: a height field, drawn column by column from near to far, with sunlight and haze.

use super::paint::{Colour, Grain};
use super::sky::Sky;
use crate::field::smoothstep;
use pareido_core::seed::Rng;
use rand::RngExt;

const GRASS: &[u32] = &[0x6f8444, 0x7c844c, 0x627c44, 0x8c8c54, 0x7c9444, 0x8c8860];
const DRY: &[u32] = &[0xb09a62, 0x9c8450, 0xa89c6c, 0x9a6c3e, 0x8c8058];
const CROPS: &[u32] = &[0xbcac44, 0xc4a868, 0x7c9c44, 0x94a44c, 0xb89850, 0x987858, 0x6c9838];
const WOODS: &[u32] = &[0x2c3824, 0x343c28, 0x28342c, 0x384424, 0x404024];
const ROCK: &[u32] = &[0x98948c, 0xa8a298, 0x8a8a8c, 0xa08c74, 0xb0a490, 0xa47c5c];
const SNOW: u32 = 0xf4f6fa;
const SKYLIGHT: u32 = 0x485064;
/// The land is drawn between these distances, in units of the camera's height above it.
const NEAREST: f32 = 0.7;
const FARTHEST: f32 = 60.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Country {
    Alps,
    Crags,
    Hills,
    Farmland,
}

struct Land {
    grain: Grain,
    /// The height and width of the mountains, and the distance by which they have risen.
    peak: f32,
    spacing: f32,
    foot: f32,
    /// The height of the nearer bumps.
    roll: f32,
    /// From -1, none, to 1, everywhere.
    wooded: f32,
    rocky: f32,
    snow_line: f32,
    ground: [Colour; 2],
    woods: Colour,
    rock: Colour,
    /// Toward the sun: right, up and away.
    sun: [f32; 3],
}

impl Land {
    fn random(country: Country, rng: &mut Rng) -> Land {
        let (peak, spacing, foot, roll, wooded, rocky, palettes) = match country {
            Country::Alps => (3.6, 15.0, 13.0, 0.3, -0.15, 0.05, [GRASS, GRASS]),
            Country::Crags => (1.7, 7.0, 5.0, 0.25, -0.45, 0.55, [DRY, GRASS]),
            Country::Hills => (2.0, 15.0, 14.0, 0.45, -0.2, -0.6, [GRASS, DRY]),
            Country::Farmland => (1.6, 26.0, 40.0, 0.07, -0.2, -2.0, [CROPS, GRASS]),
        };
        let side = if rng.random() { 1.0 } else { -1.0 };
        let snowy = country == Country::Alps && rng.random_bool(0.7);
        Land {
            grain: Grain(rng.random()),
            peak: peak * rng.random_range(0.75..1.15),
            spacing: spacing * rng.random_range(0.8..1.3),
            foot: foot * rng.random_range(0.8..1.3),
            roll,
            wooded: wooded + rng.random_range(-0.2..0.2),
            rocky: rocky + rng.random_range(-0.2..0.2),
            snow_line: if snowy { peak * rng.random_range(0.4..0.8) } else { f32::MAX },
            ground: palettes.map(|palette| Colour::from(palette, rng)),
            woods: Colour::from(WOODS, rng),
            rock: Colour::from(ROCK, rng),
            sun: [side * rng.random_range(0.5..0.75), 0.65, rng.random_range(-0.4..0.1)],
        }
    }

    fn bare_height(&self, x: f32, z: f32) -> f32 {
        let mountains = self.grain.ridged(x / self.spacing, z / self.spacing, 7) - 0.25;
        let bumps = self.grain.other(1).fractal(0.5 * x, 0.5 * z, 5, 0.45);
        self.peak * smoothstep(0.1 * self.foot, self.foot, z) * mountains + self.roll * bumps
    }

    /// From 0 in the open to 1 under trees, which thin out near the camera and high up.
    fn canopy(&self, x: f32, z: f32, height: f32) -> f32 {
        let thinning = 0.8 * smoothstep(5.0, 1.2, z) + 0.7 * smoothstep(0.3 * self.peak, self.peak, height);
        smoothstep(0.0, 0.1, self.grain.other(2).fractal(0.5 * x, 0.8 * z, 5, 0.65) + self.wooded - thinning)
    }

    fn height(&self, x: f32, z: f32) -> f32 {
        let bare = self.bare_height(x, z);
        bare + self.canopy(x, z, bare) * (0.13 + 0.09 * self.grain.other(3).at(5.0 * x, 5.0 * z))
    }

    fn colour(&self, x: f32, z: f32, sky: &Sky) -> Colour {
        let (step, height) = (0.008 * z, self.bare_height(x, z));
        let [across, away] =
            [(step, 0.0), (0.0, step)].map(|(dx, dz)| (self.bare_height(x + dx, z + dz) - height) / step);
        let slope = across.hypot(away);
        let facing = (self.sun[1] - across * self.sun[0] - away * self.sun[2]) / slope.hypot(1.0);
        let patches =
            |number, fineness: f32| self.grain.other(number).fractal(fineness * x, 2.2 * fineness * z, 5, 0.7);
        let stony = 0.5 * (slope - 0.8) + 0.5 * height / self.peak + 0.5 * patches(4, 1.5) + self.rocky - 0.3;
        let snowy = height - self.snow_line + 0.9 * patches(5, 0.8) - 0.8 * (slope - 0.8);
        let surface = self.ground[0]
            .toward(self.ground[1], smoothstep(-0.3, 0.9, patches(6, 0.3)))
            .toward(self.rock, smoothstep(-0.15, 0.3, stony))
            .toward(Colour::hex(SNOW), smoothstep(0.0, 0.2, snowy))
            .toward(self.woods, self.canopy(x, z, height));
        let unclouded = 0.35 + 0.65 * smoothstep(-0.45, -0.15, self.grain.other(7).fractal(0.2 * x, 0.35 * z, 3, 0.5));
        let light = Colour::hex(SKYLIGHT).toward(sky.sunlight, (1.4 * facing).clamp(0.0, 1.15) * unclouded);
        surface * light * (1.0 + 0.11 * patches(8, 1.2))
    }
}

/// Row by row.
pub fn paint(country: Country, side: usize, rng: &mut Rng) -> Vec<Colour> {
    let (land, sky) = (Land::random(country, rng), Sky::random(rng));
    let (clear_for, tufts) = (rng.random_range(9.0..26.0), Grain(rng.random()));
    let (eye, sky_share) = (1.0 + land.bare_height(0.0, 1.5), rng.random_range(0.18..0.42));
    let distances: Vec<f32> =
        (0..3 * side).map(|step| NEAREST * (FARTHEST / NEAREST).powf(step as f32 / (3 * side) as f32)).collect();
    let place = |pixel: usize| (pixel as f32 + 0.5) / side as f32;
    let drop = |column: usize, z: f32| (eye - land.height((place(column) - 0.5) * z, z)) / z;
    let drops: Vec<Vec<f32>> = (0..side).map(|column| distances.iter().map(|&z| drop(column, z)).collect()).collect();
    // The camera tilts until the sky has its share of the picture.
    let skyline: f32 = drops.iter().map(|column| column.iter().copied().fold(f32::MAX, f32::min)).sum();
    let horizon = sky_share - skyline / side as f32;
    let pixel = |at: usize| {
        let (x, y, drops) = (place(at % side), place(at / side), &drops[at % side]);
        let Some(step) = drops.iter().position(|drop| horizon + drop <= y) else {
            return sky.colour(x, sky_share + 0.08 - y);
        };
        let z = distances[step];
        let near = land.colour((x - 0.5) * z, z, &sky) * (1.0 + 0.3 * tufts.speckle(x, y));
        near.toward(sky.haze, 1.0 - (-(z / clear_for).powf(1.15)).exp())
    };
    (0..side * side).map(pixel).collect()
}
