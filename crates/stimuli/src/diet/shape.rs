//! One family of outlines, from discs and boxes to wedges, crescents and blots.

use super::dice::Dice;
use crate::field::lerp;
use crate::vector::Vec2;

/// An outline that fills the square from -1 to 1 of its axes, more or less. The default is an ellipse.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    /// 0 is an ellipse, and 1 a box.
    pub squareness: f32,
    /// At 1 it narrows to a point at the top, and at -1 at the bottom.
    pub taper: f32,
    /// How far its ends curve up, as a smile's do, in its own half-heights.
    pub bend: f32,
    /// How far the outline wanders.
    pub roughness: f32,
    /// Where along its waves that wandering starts.
    pub phase: Vec2,
    /// If above 0, only a rim is drawn, of this share of the shorter radius.
    pub rim: f32,
}

pub const BOX: Shape =
    Shape { squareness: 1.0, taper: 0.0, bend: 0.0, roughness: 0.0, phase: Vec2::new(0.0, 0.0), rim: 0.0 };

impl Shape {
    pub fn random(dice: &mut Dice) -> Shape {
        Shape {
            squareness: if dice.chance(0.55) { 0.0 } else { dice.between(0.2, 1.4).min(1.0) },
            taper: if dice.chance(0.25) { dice.between(-0.9, 0.9) } else { 0.0 },
            bend: if dice.chance(0.2) { dice.stray(1.0) } else { 0.0 },
            roughness: if dice.chance(0.35) { dice.between(0.0, 0.25) } else { 0.0 },
            phase: dice.offset(10.0),
            rim: 0.0,
        }
    }

    /// Along each of its axes, how far it can reach from its centre.
    pub fn reach(&self) -> Vec2 {
        let across = (1.0 + self.taper.abs()) * (1.0 + self.roughness);
        Vec2::new(across, 1.0 + self.roughness + self.bend.abs() * (across * across - 0.4))
    }

    /// Roughly how many pixels inside the outline a point is, when its radii are `radii_px`. Negative is outside.
    #[inline]
    pub fn depth_px(&self, point: Vec2, radii_px: Vec2) -> f32 {
        let rough_u = point.x + self.roughness * wave(0.47 * point.y + 0.21 * point.x + self.phase.x);
        let rough_v = point.y + self.roughness * wave(0.59 * point.x - 0.17 * point.y + self.phase.y);
        let v = rough_v + self.bend * (rough_u * rough_u - 0.4);
        let half_width = (1.0 + self.taper * v).max(0.02);
        let u = rough_u / half_width;
        let radius_across_px = radii_px.x * half_width;

        // For `f = √(u² + v²) − 1`, the distance to `f = 0` is about `−f / |∇f|`.
        let radii = (u * u + v * v).sqrt() + 1e-4;
        let slope = ((u / radius_across_px).powi(2) + (v / radii_px.y).powi(2)).sqrt() / radii + 1e-4;
        let shorter_px = radii_px.x.min(radii_px.y);
        let in_ellipse = ((1.0 - radii) / slope).min(shorter_px);
        let in_box = ((1.0 - u.abs()) * radius_across_px).min((1.0 - v.abs()) * radii_px.y);
        let depth = lerp(in_ellipse, in_box, self.squareness);

        if self.rim > 0.0 { depth.min(self.rim * shorter_px - depth) } else { depth }
    }
}

/// Much like `sin(2π·turns)`, and far quicker.
#[inline]
pub fn wave(turns: f32) -> f32 {
    // Adding and taking away this number rounds to a whole one, without the call that `round` is on older processors.
    const ROUNDER: f32 = 12_582_912.0;
    let within_turn = turns - ((turns + ROUNDER) - ROUNDER);
    8.0 * within_turn * (1.0 - 2.0 * within_turn.abs())
}
