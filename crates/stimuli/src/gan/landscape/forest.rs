//! The inside of a wood: a floor, and trunks and leaves painted from far to near.

use super::paint::{Colour, Grain};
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
const RANKS: usize = 7;

struct Trunk {
    x: f32,
    foot: f32,
    half_width: f32,
    lean: f32,
    bark: Colour,
}

/// Row by row.
pub fn paint(side: usize, rng: &mut Rng) -> Vec<Colour> {
    let [shade, sunlit, floor, bark, glow] = SEASONS[rng.random_range(0..SEASONS.len())].map(Colour::hex);
    let (grain, horizon, tilt) = (Grain(rng.random()), rng.random_range(0.45..0.66), rng.random_range(-0.15..0.15));
    let (mist, leafiness) = (rng.random_range(0.3..0.8), rng.random_range(-0.4..0.0));
    let nearness = |rank: usize| ((rank + 1) as f32 / RANKS as f32).powi(2);
    let mut trunk = |rank: usize| Trunk {
        x: rng.random(),
        foot: horizon + nearness(rank) * rng.random_range(0.08..0.3),
        half_width: 0.006 + nearness(rank) * rng.random_range(0.014..0.04),
        lean: rng.random_range(-0.07..0.07),
        bark: bark * rng.random_range(0.6..1.4),
    };
    let ranks: Vec<Vec<Trunk>> = (0..RANKS).map(|rank| (0..RANKS + 1 - rank).map(|_| trunk(rank)).collect()).collect();
    let pixel = |at: usize| {
        let [x, y] = [at % side, at / side].map(|pixel| (pixel as f32 + 0.5) / side as f32);
        let leaves =
            |number: u32, fineness: f32| grain.other(number).fractal(fineness * x, 1.3 * fineness * y, 4, 0.85);
        let level = y + tilt * (x - 0.5) + 0.02 * leaves(0, 5.0);
        let depths = shade.toward(sunlit, smoothstep(-0.8, 0.9, leaves(1, 4.0)));
        let depths = depths.toward(glow, smoothstep(0.0, 1.3, leaves(2, 4.0) + mist - 0.9 * y));
        let distance = 1.0 / ((level - horizon).max(0.0) + 0.3);
        let dapple = |number| grain.other(number).fractal(2.5 * (x - 0.5) * distance, 6.5 * distance, 4, 0.8);
        let ground =
            floor.toward(shade.toward(sunlit, 0.5), smoothstep(0.0, 1.1, dapple(3))) * (1.0 + 0.24 * dapple(4));
        let mut colour = depths.toward(ground, smoothstep(-0.03, 0.03, level - horizon));
        for (rank, trunks) in ranks.iter().enumerate() {
            let (near, number) = (nearness(rank), 10 + 2 * rank as u32);
            let veiled = |colour: Colour| colour.toward(glow, mist * (1.0 - near).powi(2) * 0.45);
            for trunk in trunks {
                let rise = trunk.foot - level;
                let middle = trunk.x + trunk.lean * rise + 0.012 * grain.at(40.0 * trunk.x, 3.0 * y);
                let across = (x - middle) / (trunk.half_width * (1.0 - 0.3 * rise + 0.6 * smoothstep(0.07, 0.0, rise)));
                let cover = smoothstep(1.2, 0.8, across.abs()) * smoothstep(-0.02, 0.02, rise);
                if cover > 0.0 {
                    colour = colour.toward(veiled(trunk.bark * (1.0 + 0.45 * across + 0.25 * leaves(5, 12.0))), cover);
                }
            }
            let bough =
                leaves(number, 9.0 - 5.0 * near) + leafiness - 0.25 - 1.5 * smoothstep(0.0, horizon + 0.3, level);
            let foliage = shade.toward(sunlit, smoothstep(-0.9, 0.6, leaves(number + 1, 7.0)));
            colour = colour.toward(veiled(foliage), smoothstep(-0.15, 0.15, bough));
        }
        colour * (1.0 + 0.33 * grain.speckle(x, y))
    };
    (0..side * side).map(pixel).collect()
}
