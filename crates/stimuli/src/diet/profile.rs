//! Faces in profile, cut out in black and white. The heads' relief is too shallow to give a good one.
//!
//! Lengths are in half-heights of the face, from its centre, and it looks to the right.

use super::axes::Axes;
use super::dice::Dice;
use super::label::{FaceLayout, Label};
use super::painter::Painter;
use crate::canvas::Canvas;
use crate::field::{Field, lerp, smoothstep};
use crate::noise::{Noise, NoiseKind};
use crate::vector::Vec2;
use std::f32::consts::PI;

/// The outline from the crown to the chest, and how far each of its points may stray.
#[rustfmt::skip]
const OUTLINE: [(Vec2, f32); 16] = [
    (Vec2::new(-0.90, -1.45), 0.10),
    (Vec2::new(-0.05, -1.20), 0.12),
    (Vec2::new(0.24, -0.80), 0.07),  // forehead
    (Vec2::new(0.34, -0.38), 0.05),  // brow
    (Vec2::new(0.27, -0.21), 0.05),
    (Vec2::new(0.44, 0.02), 0.05),
    (Vec2::new(0.58, 0.20), 0.08),   // tip of the nose
    (Vec2::new(0.34, 0.31), 0.03),
    (Vec2::new(0.41, 0.47), 0.04),   // upper lip
    (Vec2::new(0.26, 0.54), 0.08),
    (Vec2::new(0.38, 0.61), 0.04),   // lower lip
    (Vec2::new(0.27, 0.73), 0.04),
    (Vec2::new(0.31, 0.93), 0.08),   // chin
    (Vec2::new(0.10, 1.05), 0.06),
    (Vec2::new(-0.35, 1.13), 0.12),
    (Vec2::new(-0.45, 1.90), 0.25),
];
const EYE: Vec2 = Vec2::new(0.06, -0.19);
const MOUTH: Vec2 = Vec2::new(0.24, 0.54);

/// Shadows on a lit face: the eye, the nostril, the mouth, and under the jaw. Each has its centre and radii.
const SHADOWS: [(Vec2, Vec2); 4] = [
    (EYE, Vec2::new(0.2, 0.11)),
    (Vec2::new(0.28, 0.27), Vec2::new(0.12, 0.05)),
    (MOUTH, Vec2::new(0.2, 0.04)),
    (Vec2::new(-0.35, 1.05), Vec2::new(0.55, 0.16)),
];

pub fn draw(painter: &mut Painter) -> Vec<Label> {
    let (centre, size_px) = painter.frame_a_face(0.15);
    let side_px = painter.canvas.side;
    let dice = &mut painter.dice;
    let is_upright = dice.chance(0.55);
    let turn = dice.stray(0.6) + if is_upright { 0.0 } else { PI };
    let axes = Axes::upright(centre, 0.57 * size_px).turned(turn).stretched(dice.sign() * dice.size(0.85, 1.3), 1.0);

    let is_lit = dice.chance(0.7);
    let profile = Profile::random(is_lit, dice);
    let noise = Noise { kind: NoiseKind::Perlin, cycles: (side_px as f32 / size_px * 1.5).max(1.0), exponent: 2.4 };
    let raggedness = noise.field(side_px, side_px, &mut dice.rng);
    let is_white = is_lit || dice.chance(0.3);

    let from_picture = axes.inverse();
    let picture = Field::from_fn(side_px, side_px, |x, y| {
        let depth = profile.depth(from_picture.to_picture(Vec2::centre_of_pixel(x, y)), raggedness[(x, y)]);
        let cover = (0.5 + depth * 0.57 * size_px).clamp(0.0, 1.0);
        if is_white { cover } else { 1.0 - cover }
    });
    painter.canvas = Canvas::from_grey(&picture);

    let layout = FaceLayout {
        centre,
        width: 0.88 * size_px,
        height: 1.14 * size_px,
        eyes: [axes.to_picture(EYE); 2],
        mouth: axes.to_picture(MOUTH),
    };
    Vec::from_iter(Label::of_person(layout, is_upright, if is_lit { 1.0 } else { 0.85 }))
}

struct Profile {
    outline: Vec<Vec2>,
    shadows: Vec<(Vec2, Vec2)>,
    /// How far back from the outline the face shows.
    breadth: f32,
    /// Where the hair starts.
    hairline: f32,
    /// How much the outline itself wanders.
    roughness: f32,
}

impl Profile {
    fn random(is_lit: bool, dice: &mut Dice) -> Profile {
        let outline = OUTLINE.map(|(point, stray)| point + Vec2::new(dice.between(-stray, stray), dice.stray(0.03)));
        let mut shadows = Vec::new();
        for (centre, radii) in SHADOWS {
            if is_lit && dice.chance(0.8) {
                shadows.push((centre + dice.offset(0.04), radii * dice.size(0.7, 1.5)));
            }
        }
        Profile {
            outline: outline.to_vec(),
            shadows,
            breadth: if is_lit { dice.size(0.35, 1.5) } else { dice.size(1.3, 4.0) },
            hairline: if is_lit { dice.between(-1.3, -0.6) } else { -2.0 },
            roughness: dice.between(0.0, 0.035),
        }
    }

    /// Roughly how far inside the figure a point is. `raggedness` is noise, with a variance of 1.
    fn depth(&self, point: Vec2, raggedness: f32) -> f32 {
        let behind_outline = self.outline_at(point.y) - point.x;
        let before_back = self.breadth + point.x - 0.2 + 0.2 * raggedness;
        let below_hair = point.y - self.hairline + 0.12 * raggedness;
        let above_collar = 1.7 - point.y + 0.3 * raggedness;
        let mut depth =
            (behind_outline + self.roughness * raggedness).min(before_back).min(below_hair).min(above_collar);
        for &(centre, radii) in &self.shadows {
            let offset = point - centre;
            let reach = Vec2::new(offset.x / radii.x, offset.y / radii.y).length();
            depth = depth.min((reach - 1.0 + 0.3 * raggedness) * radii.y);
        }
        depth
    }

    fn outline_at(&self, y: f32) -> f32 {
        let Some(pair) = self.outline.windows(2).find(|pair| y < pair[1].y) else { return OUTLINE[15].0.x };
        let evenly = (y - pair[0].y) / (pair[1].y - pair[0].y);
        lerp(pair[0].x, pair[1].x, lerp(evenly, smoothstep(0.0, 1.0, evenly), 0.5))
    }
}
