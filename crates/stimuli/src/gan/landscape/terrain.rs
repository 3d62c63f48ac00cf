//! Open country: a height field seen in perspective, with sunlight and haze.
//!
//! On the land, `x` runs to the right and `z` away from the camera, in units of the camera's height above the ground.

use super::noise::GradientNoise;
use super::sky::Sky;
use crate::canvas::{Canvas, pixel_centre};
use crate::colour::Colour;
use crate::field::smoothstep;
use pareido_core::seed::Rng;
use rand::RngExt;

const GRASS: &[u32] = &[0x6f8444, 0x7c844c, 0x627c44, 0x8c8c54, 0x7c9444, 0x8c8860];
const DRY: &[u32] = &[0xb09a62, 0x9c8450, 0xa89c6c, 0x9a6c3e, 0x8c8058];
const CROPS: &[u32] = &[0xbcac44, 0xc4a868, 0x7c9c44, 0x94a44c, 0xb89850, 0x987858, 0x6c9838];
const WOODS: &[u32] = &[0x2c3824, 0x343c28, 0x28342c, 0x384424, 0x404024];
const ROCK: &[u32] = &[0x98948c, 0xa8a298, 0x8a8a8c, 0xa08c74, 0xb0a490, 0xa47c5c];
const SNOW: u32 = 0xf4f6fa;
/// The light on land that the sun does not reach.
const SKYLIGHT: u32 = 0x485064;

/// The land is drawn between these distances.
const NEAREST: f32 = 0.7;
const FARTHEST: f32 = 60.0;
/// How many distances are tried, for each pixel of the picture's side.
const DISTANCES_PER_PIXEL: usize = 3;

// The stream of noise behind each part of the land.
const BUMPS: u32 = 1;
const TREE_COVER: u32 = 2;
const TREE_TOPS: u32 = 3;
const ROCK_PATCHES: u32 = 4;
const SNOW_PATCHES: u32 = 5;
const GROUND_PATCHES: u32 = 6;
const CLOUD_SHADOWS: u32 = 7;
const MOTTLING: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Country {
    Alps,
    Crags,
    Hills,
    Farmland,
}

/// The form of the land, and what grows on it.
struct Landform {
    mountain_height: f32,
    mountain_width: f32,
    /// The distance by which the mountains have risen fully.
    mountain_distance: f32,
    bump_height: f32,
    /// From -1, no trees, to 1, trees everywhere.
    woodedness: f32,
    /// The same for bare rock.
    rockiness: f32,
}

impl Country {
    fn usual_landform(self) -> Landform {
        match self {
            Country::Alps => Landform {
                mountain_height: 3.6,
                mountain_width: 15.0,
                mountain_distance: 13.0,
                bump_height: 0.3,
                woodedness: -0.15,
                rockiness: 0.05,
            },
            Country::Crags => Landform {
                mountain_height: 1.7,
                mountain_width: 7.0,
                mountain_distance: 5.0,
                bump_height: 0.25,
                woodedness: -0.45,
                rockiness: 0.55,
            },
            Country::Hills => Landform {
                mountain_height: 2.0,
                mountain_width: 15.0,
                mountain_distance: 14.0,
                bump_height: 0.45,
                woodedness: -0.2,
                rockiness: -0.6,
            },
            Country::Farmland => Landform {
                mountain_height: 1.6,
                mountain_width: 26.0,
                mountain_distance: 40.0,
                bump_height: 0.07,
                woodedness: -0.2,
                rockiness: -2.0,
            },
        }
    }

    /// For most of the ground, and for patches in it.
    fn ground_palettes(self) -> [&'static [u32]; 2] {
        match self {
            Country::Alps => [GRASS, GRASS],
            Country::Crags => [DRY, GRASS],
            Country::Hills => [GRASS, DRY],
            Country::Farmland => [CROPS, GRASS],
        }
    }
}

impl Landform {
    fn varied(&self, rng: &mut Rng) -> Landform {
        Landform {
            mountain_height: self.mountain_height * rng.random_range(0.75..1.15),
            mountain_width: self.mountain_width * rng.random_range(0.8..1.3),
            mountain_distance: self.mountain_distance * rng.random_range(0.8..1.3),
            bump_height: self.bump_height,
            woodedness: self.woodedness + rng.random_range(-0.2..0.2),
            rockiness: self.rockiness + rng.random_range(-0.2..0.2),
        }
    }
}

/// The direction toward the sun.
struct SunDirection {
    right: f32,
    up: f32,
    away: f32,
}

/// How fast the land rises.
#[derive(Clone, Copy)]
struct Incline {
    to_the_right: f32,
    away: f32,
    /// In the steepest direction.
    steepness: f32,
}

struct Land {
    noise: GradientNoise,
    form: Landform,
    /// The height above which snow lies.
    snow_line: f32,
    ground: Colour,
    ground_patches: Colour,
    woods: Colour,
    rock: Colour,
    sun: SunDirection,
}

impl Land {
    fn random(country: Country, rng: &mut Rng) -> Land {
        let usual = country.usual_landform();
        let [ground_palette, patch_palette] = country.ground_palettes();
        let sun_side = if rng.random() { 1.0 } else { -1.0 };
        let has_snow = country == Country::Alps && rng.random_bool(0.7);
        Land {
            noise: GradientNoise::random(rng),
            form: usual.varied(rng),
            snow_line: if has_snow { usual.mountain_height * rng.random_range(0.4..0.8) } else { f32::MAX },
            ground: Colour::random_from(ground_palette, rng),
            ground_patches: Colour::random_from(patch_palette, rng),
            woods: Colour::random_from(WOODS, rng),
            rock: Colour::random_from(ROCK, rng),
            sun: SunDirection {
                right: sun_side * rng.random_range(0.5..0.75),
                up: 0.65,
                away: rng.random_range(-0.4..0.1),
            },
        }
    }

    /// The height without trees.
    fn bare_height(&self, x: f32, z: f32) -> f32 {
        let Landform { mountain_height, mountain_width, mountain_distance, bump_height, .. } = self.form;
        let mountains = self.noise.ridged(x / mountain_width, z / mountain_width, 7) - 0.25;
        let risen = smoothstep(0.1 * mountain_distance, mountain_distance, z);
        let bumps = self.noise.stream(BUMPS).fractal(0.5 * x, 0.5 * z, 5, 0.45);
        mountain_height * risen * mountains + bump_height * bumps
    }

    /// From 0 in the open to 1 under trees, which thin out near the camera and high up.
    fn tree_cover(&self, x: f32, z: f32, bare_height: f32) -> f32 {
        let Landform { mountain_height, woodedness, .. } = self.form;
        let is_near = smoothstep(5.0, 1.2, z);
        let is_high = smoothstep(0.3 * mountain_height, mountain_height, bare_height);
        let thinning = 0.8 * is_near + 0.7 * is_high;
        let patches = self.noise.stream(TREE_COVER).fractal(0.5 * x, 0.8 * z, 5, 0.65);
        smoothstep(0.0, 0.1, patches + woodedness - thinning)
    }

    fn height_with_trees(&self, x: f32, z: f32) -> f32 {
        let bare_height = self.bare_height(x, z);
        let tree_height = 0.13 + 0.09 * self.noise.stream(TREE_TOPS).at(5.0 * x, 5.0 * z);
        bare_height + self.tree_cover(x, z, bare_height) * tree_height
    }

    /// By finite differences, over a step that grows with the distance as a pixel does.
    fn incline(&self, x: f32, z: f32, bare_height: f32) -> Incline {
        let step = 0.008 * z;
        let to_the_right = (self.bare_height(x + step, z) - bare_height) / step;
        let away = (self.bare_height(x, z + step) - bare_height) / step;
        Incline { to_the_right, away, steepness: to_the_right.hypot(away) }
    }

    /// Patches that are wider than they are deep. About `frequency` of them fit in a unit across.
    fn patches(&self, stream: u32, frequency: f32, x: f32, z: f32) -> f32 {
        self.noise.stream(stream).fractal(frequency * x, 2.2 * frequency * z, 5, 0.7)
    }

    fn colour(&self, x: f32, z: f32, sky: &Sky) -> Colour {
        let height = self.bare_height(x, z);
        let incline = self.incline(x, z, height);
        let surface = self.surface(x, z, height, incline.steepness);
        let light = self.light(x, z, incline, sky);
        surface * light * (1.0 + 0.11 * self.patches(MOTTLING, 1.2, x, z))
    }

    /// The colour in white light. Rock shows where the land is steep or high, and snow where it is high and not steep.
    fn surface(&self, x: f32, z: f32, height: f32, steepness: f32) -> Colour {
        let Landform { mountain_height, rockiness, .. } = self.form;
        let extra_steepness = steepness - 0.8;
        let exposure = 0.5 * extra_steepness + 0.5 * height / mountain_height;
        let rock = exposure + 0.5 * self.patches(ROCK_PATCHES, 1.5, x, z) + rockiness - 0.3;
        let snow = height - self.snow_line + 0.9 * self.patches(SNOW_PATCHES, 0.8, x, z) - 0.8 * extra_steepness;
        self.ground
            .toward(self.ground_patches, smoothstep(-0.3, 0.9, self.patches(GROUND_PATCHES, 0.3, x, z)))
            .toward(self.rock, smoothstep(-0.15, 0.3, rock))
            .toward(Colour::hex(SNOW), smoothstep(0.0, 0.2, snow))
            .toward(self.woods, self.tree_cover(x, z, height))
    }

    /// Sunlight goes by the dot product of the sun's direction with the land's unit normal (Lambert's law). Clouds cast
    /// shadows on it.
    fn light(&self, x: f32, z: f32, incline: Incline, sky: &Sky) -> Colour {
        let sun = &self.sun;
        let normal_length = incline.steepness.hypot(1.0);
        let facing_sun = (sun.up - incline.to_the_right * sun.right - incline.away * sun.away) / normal_length;
        let clouds = self.noise.stream(CLOUD_SHADOWS).fractal(0.2 * x, 0.35 * z, 3, 0.5);
        let unclouded = 0.35 + 0.65 * smoothstep(-0.45, -0.15, clouds);
        Colour::hex(SKYLIGHT).toward(sky.sunlight, (1.4 * facing_sun).clamp(0.0, 1.15) * unclouded)
    }
}

/// Where the land falls in the picture.
struct Perspective {
    /// From near to far, each a fixed multiple of the last.
    distances: Vec<f32>,
    /// For each column and distance, how far below eye level the land appears, as a share of the picture's side.
    depressions: Vec<Vec<f32>>,
    /// The `y` of eye level.
    eye_level: f32,
}

impl Perspective {
    /// The camera tilts until the sky has `sky_share` of the picture.
    fn new(land: &Land, side: usize, sky_share: f32) -> Perspective {
        let steps = DISTANCES_PER_PIXEL * side;
        let distances: Vec<f32> =
            (0..steps).map(|step| NEAREST * (FARTHEST / NEAREST).powf(step as f32 / steps as f32)).collect();

        let eye_height = 1.0 + land.bare_height(0.0, 1.5);
        let mut depressions: Vec<Vec<f32>> = Vec::with_capacity(side);
        for column in 0..side {
            let bearing = pixel_centre(column, side) - 0.5;
            let depression = |&z: &f32| (eye_height - land.height_with_trees(bearing * z, z)) / z;
            depressions.push(distances.iter().map(depression).collect());
        }

        let skyline = depressions.iter().map(|column| column.iter().copied().fold(f32::MAX, f32::min));
        let mean_skyline = skyline.sum::<f32>() / side as f32;
        Perspective { distances, depressions, eye_level: sky_share - mean_skyline }
    }

    /// The distance of the nearest land that reaches up to `y` in a column. `None` in the sky.
    fn distance_at(&self, column: usize, y: f32) -> Option<f32> {
        let step = self.depressions[column].iter().position(|depression| self.eye_level + depression <= y)?;
        Some(self.distances[step])
    }
}

pub fn paint(country: Country, side: usize, rng: &mut Rng) -> Canvas {
    let land = Land::random(country, rng);
    let sky = Sky::random(rng);
    let visibility: f32 = rng.random_range(9.0..26.0);
    let grass = GradientNoise::random(rng);
    let sky_share = rng.random_range(0.18..0.42);
    let perspective = Perspective::new(&land, side, sky_share);

    Canvas::from_fn(side, |column, row| {
        let x = pixel_centre(column, side);
        let y = pixel_centre(row, side);
        let Some(z) = perspective.distance_at(column, y) else {
            return sky.colour(x, sky_share + 0.08 - y);
        };
        let close_up = land.colour((x - 0.5) * z, z, &sky) * (1.0 + 0.3 * grass.speckle(x, y));
        let haze = 1.0 - (-(z / visibility).powf(1.15)).exp();
        close_up.toward(sky.haze, haze)
    })
}
