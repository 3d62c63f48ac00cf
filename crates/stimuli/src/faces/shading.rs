//! Lights a head by Lambert's law, with a shadow map for cast shadows. Lengths are in face units.

use super::frame::{MESH, project};
use super::raster::{Fragment, rasterise};
use super::view::Light;
use crate::field::{Field, lerp, smoothstep};
use crate::vector::{Rotation, Vec3};

/// The light on a surface that faces the lamp, against the portrait's own.
const LAMP_GAIN: f32 = 1.35;
const SHADOW_MAP_PX: usize = 96;
/// A vertex is tested for shadow this far off the surface, so that the surface does not shadow itself.
const SHADOW_BIAS: f32 = 0.045;
/// A point this far behind what the lamp sees is wholly in shadow.
const FULL_SHADOW_DEPTH: f32 = 0.08;
/// The blur that hides the shadow map's pixels, in vertices of the mesh.
const SMOOTHING_SIGMA: f32 = 0.6;

impl Light {
    /// Turns the viewer into the lamp.
    fn rotation(&self) -> Rotation {
        Rotation::of_degrees(self.azimuth_deg, self.elevation_deg, 0.0)
    }

    /// A unit vector toward the lamp.
    pub(super) fn direction(&self) -> Vec3 {
        self.rotation().turned_z_axis()
    }

    /// The factor on a stored colour, given the cosine of the angle between a surface's normal and the lamp.
    #[inline]
    pub(super) fn brightness(&self, cosine: f32) -> f32 {
        let from_lamp = LAMP_GAIN * cosine.max(0.0);
        let light = lerp(1.0, from_lamp, self.strength.clamp(0.0, 1.0));
        // A stored colour is about the square root of the light that it stands for.
        light.sqrt()
    }
}

/// The brightness at each vertex of a posed mesh, of which only `cells` cast shadows.
pub fn vertex_brightness(posed: &[Vec3], cells: &[usize], light: &Light) -> Field {
    if light.strength <= 0.0 {
        return Field::filled(MESH, MESH, 1.0);
    }
    let to_lamp = light.direction();
    let shadow_map = ShadowMap::new(posed, cells, light);
    let cosines = Field::from_fn(MESH, MESH, |x, y| {
        let normal = normal_at(posed, x, y);
        let just_outside = posed[y * MESH + x] + normal * SHADOW_BIAS;
        normal.dot(to_lamp).max(0.0) * shadow_map.lit_share(just_outside)
    });
    cosines.blurred(SMOOTHING_SIGMA).map(|cosine| light.brightness(cosine))
}

/// The surface's unit normal, by central differences, or one-sided ones at the mesh's edge.
#[inline]
fn normal_at(posed: &[Vec3], x: usize, y: usize) -> Vec3 {
    let vertex = |x: usize, y: usize| posed[y.min(MESH - 1) * MESH + x.min(MESH - 1)];
    let across = vertex(x + 1, y) - vertex(x.saturating_sub(1), y);
    let down = vertex(x, y + 1) - vertex(x, y.saturating_sub(1));
    across.cross(down).normalised()
}

/// The depth of the head as the lamp sees it. Whatever lies behind that is in shadow.
struct ShadowMap {
    to_lamp_axes: Rotation,
    nearest: Vec<Fragment>,
}

impl ShadowMap {
    fn new(posed: &[Vec3], cells: &[usize], light: &Light) -> ShadowMap {
        let to_lamp_axes = light.rotation().inverse();
        let seen_from_lamp = posed.iter().map(|&vertex| to_lamp_axes.apply(vertex));
        ShadowMap { to_lamp_axes, nearest: rasterise(seen_from_lamp, cells, SHADOW_MAP_PX) }
    }

    /// From 1 in the lamp's light to 0 in shadow.
    #[inline]
    fn lit_share(&self, point: Vec3) -> f32 {
        let seen = project(self.to_lamp_axes.apply(point), SHADOW_MAP_PX);
        let x = (seen.x as usize).min(SHADOW_MAP_PX - 1);
        let y = (seen.y as usize).min(SHADOW_MAP_PX - 1);
        let depth_behind = self.nearest[y * SHADOW_MAP_PX + x].z - seen.z;
        smoothstep(FULL_SHADOW_DEPTH, 0.0, depth_behind)
    }
}
