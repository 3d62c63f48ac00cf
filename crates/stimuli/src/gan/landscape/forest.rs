//! The inside of a wood: a floor, and rows of trunks and leaves painted from far to near.

use super::noise::GradientNoise;
use crate::canvas::{Canvas, pixel_centre};
use crate::colour::Colour;
use crate::field::smoothstep;
use pareido_core::seed::Rng;
use rand::RngExt;

/// Leaves in shade, leaves in the sun, the floor, bark and the light between the trees.
const SEASONS: [[u32; 5]; 6] = [
    [0x1c2c14, 0x8ca848, 0x84684c, 0x302820, 0xd4e0b4],
    [0x1c2814, 0x749048, 0x6c7c3c, 0x343028, 0xd0dcc0],
    [0x3c2810, 0xd09c38, 0xa06838, 0x2c2018, 0xe8d498],
    [0x242c14, 0xa0a048, 0x9c7040, 0x3c3024, 0xdcdcb0],
    [0x20281c, 0x6c7c54, 0x807460, 0x38342c, 0xc8d0d0],
    [0x202c18, 0x849c54, 0x8c7450, 0x403830, 0xe0e4d4],
];
const TREE_ROWS: usize = 7;

// The stream of noise behind each part of the picture.
const GROUND_LEVEL: u32 = 0;
const FAR_LEAVES: u32 = 1;
const FAR_GLOW: u32 = 2;
const UNDERGROWTH: u32 = 3;
const DAPPLED_LIGHT: u32 = 4;
const BARK: u32 = 5;
/// Each row of trees takes two streams from here on.
const FIRST_TREE_ROW: u32 = 10;

pub fn paint(side: usize, rng: &mut Rng) -> Canvas {
    let forest = Forest::random(rng);
    Canvas::from_fn(side, |column, row| forest.colour(pixel_centre(column, side), pixel_centre(row, side)))
}

struct Forest {
    shaded_leaves: Colour,
    sunlit_leaves: Colour,
    floor: Colour,
    glow: Colour,
    noise: GradientNoise,
    /// The level at which the floor ends.
    horizon: f32,
    /// The slope of the ground across the picture.
    tilt: f32,
    mist: f32,
    /// Added to the density of every row's leaves.
    leafiness: f32,
    /// From far to near.
    rows: Vec<TreeRow>,
}

struct TreeRow {
    /// Near 0 for the farthest row, and 1 for the nearest.
    nearness: f32,
    /// The streams of noise for where its leaves are, and for which of them are in the sun.
    density_stream: u32,
    sunlight_stream: u32,
    trunks: Vec<Trunk>,
}

struct Trunk {
    x: f32,
    /// The level at which it meets the floor.
    foot: f32,
    half_width: f32,
    /// How far it moves across for each unit up.
    lean: f32,
    bark: Colour,
}

/// A point of the picture.
#[derive(Clone, Copy)]
struct ForestPoint {
    x: f32,
    y: f32,
    /// `y` as it would be if the ground were flat and even.
    level: f32,
}

impl TreeRow {
    /// Row 0 is the farthest, and has the most trunks.
    fn random(index: usize, horizon: f32, bark: Colour, rng: &mut Rng) -> TreeRow {
        let nearness = ((index + 1) as f32 / TREE_ROWS as f32).powi(2);
        let mut trunks = Vec::new();
        for _ in 0..TREE_ROWS + 1 - index {
            trunks.push(Trunk {
                x: rng.random(),
                foot: horizon + nearness * rng.random_range(0.08..0.3),
                half_width: 0.006 + nearness * rng.random_range(0.014..0.04),
                lean: rng.random_range(-0.07..0.07),
                bark: bark * rng.random_range(0.6..1.4),
            });
        }
        let density_stream = FIRST_TREE_ROW + 2 * index as u32;
        TreeRow { nearness, density_stream, sunlight_stream: density_stream + 1, trunks }
    }
}

impl Forest {
    fn random(rng: &mut Rng) -> Forest {
        let season = SEASONS[rng.random_range(0..SEASONS.len())];
        let [shaded_leaves, sunlit_leaves, floor, bark, glow] = season.map(Colour::hex);
        let noise = GradientNoise::random(rng);
        let horizon = rng.random_range(0.45..0.66);
        let tilt = rng.random_range(-0.15..0.15);
        let mist = rng.random_range(0.3..0.8);
        let leafiness = rng.random_range(-0.4..0.0);
        let rows = (0..TREE_ROWS).map(|index| TreeRow::random(index, horizon, bark, rng)).collect();
        Forest { shaded_leaves, sunlit_leaves, floor, glow, noise, horizon, tilt, mist, leafiness, rows }
    }

    fn colour(&self, x: f32, y: f32) -> Colour {
        let level = y + self.tilt * (x - 0.5) + 0.02 * self.leaf_noise(GROUND_LEVEL, 5.0, x, y);
        let point = ForestPoint { x, y, level };

        let is_floor = smoothstep(-0.03, 0.03, level - self.horizon);
        let mut colour = self.far_leaves(point).toward(self.ground(point), is_floor);
        for row in &self.rows {
            for trunk in &row.trunks {
                colour = self.paint_trunk(colour, trunk, row, point);
            }
            colour = self.paint_leaves(colour, row, point);
        }
        colour * (1.0 + 0.33 * self.noise.speckle(x, y))
    }

    /// Patches that are a little wider than they are tall. About `frequency` of them fit across the picture.
    fn leaf_noise(&self, stream: u32, frequency: f32, x: f32, y: f32) -> f32 {
        self.noise.stream(stream).fractal(frequency * x, 1.3 * frequency * y, 4, 0.85)
    }

    /// What shows behind every row: leaves, with light coming through them toward the top.
    fn far_leaves(&self, ForestPoint { x, y, .. }: ForestPoint) -> Colour {
        let sunlight = smoothstep(-0.8, 0.9, self.leaf_noise(FAR_LEAVES, 4.0, x, y));
        let glow = smoothstep(0.0, 1.3, self.leaf_noise(FAR_GLOW, 4.0, x, y) + self.mist - 0.9 * y);
        self.shaded_leaves.toward(self.sunlit_leaves, sunlight).toward(self.glow, glow)
    }

    /// The floor with its undergrowth. In perspective, their patches shrink toward the horizon.
    fn ground(&self, ForestPoint { x, level, .. }: ForestPoint) -> Colour {
        let distance = 1.0 / ((level - self.horizon).max(0.0) + 0.3);
        let patches = |stream| self.noise.stream(stream).fractal(2.5 * (x - 0.5) * distance, 6.5 * distance, 4, 0.8);
        let undergrowth = self.shaded_leaves.toward(self.sunlit_leaves, 0.5);
        let surface = self.floor.toward(undergrowth, smoothstep(0.0, 1.1, patches(UNDERGROWTH)));
        surface * (1.0 + 0.24 * patches(DAPPLED_LIGHT))
    }

    /// The colour `behind`, with the trunk over it if it covers the point.
    fn paint_trunk(&self, behind: Colour, trunk: &Trunk, row: &TreeRow, point: ForestPoint) -> Colour {
        let ForestPoint { x, y, level } = point;
        let height = trunk.foot - level;
        let middle = trunk.x + trunk.lean * height + 0.012 * self.noise.at(40.0 * trunk.x, 3.0 * y);
        // It narrows as it rises, and flares at the roots.
        let half_width = trunk.half_width * (1.0 - 0.3 * height + 0.6 * smoothstep(0.07, 0.0, height));
        // From -1 at its left edge to 1 at its right, which is the lit side.
        let across = (x - middle) / half_width;

        let cover = smoothstep(1.2, 0.8, across.abs()) * smoothstep(-0.02, 0.02, height);
        if cover > 0.0 {
            let bark = trunk.bark * (1.0 + 0.45 * across + 0.25 * self.leaf_noise(BARK, 12.0, x, y));
            behind.toward(self.through_mist(bark, row), cover)
        } else {
            behind
        }
    }

    /// The colour `behind`, with the row's leaves over it. They thin out toward the floor.
    fn paint_leaves(&self, behind: Colour, row: &TreeRow, ForestPoint { x, y, level }: ForestPoint) -> Colour {
        let clumps = self.leaf_noise(row.density_stream, 9.0 - 5.0 * row.nearness, x, y);
        let density = clumps + self.leafiness - 0.25 - 1.5 * smoothstep(0.0, self.horizon + 0.3, level);
        let sunlight = smoothstep(-0.9, 0.6, self.leaf_noise(row.sunlight_stream, 7.0, x, y));
        let leaves = self.shaded_leaves.toward(self.sunlit_leaves, sunlight);
        behind.toward(self.through_mist(leaves, row), smoothstep(-0.15, 0.15, density))
    }

    /// The farther the row, the more its colours fade into the glow.
    fn through_mist(&self, colour: Colour, row: &TreeRow) -> Colour {
        colour.toward(self.glow, self.mist * (1.0 - row.nearness).powi(2) * 0.45)
    }
}
