//! Turns and lights a head: orthographic projection, Lambert's law, and a shadow map for cast shadows.

use super::landmarks::{LIP_LINE, MOUTH_CORNERS};
use super::raster::rasterise;
use super::{CENTRE, FRAME, Face, Head, MESH, REGION, pixel};
use crate::field::{Field, lerp, smoothstep};
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Rng;
use rand::RngExt;

const BACKDROP: f32 = 0.8;
/// The head turns about this point, just under the skin, so that the face stays in the middle of the picture.
const PIVOT: [f32; 3] = [CENTRE[0], CENTRE[1], 0.85];
const SHADOW_MAP_PX: usize = 96;
/// A portrait does not show the back of the head. A ball in the colour of the hair stands in for it.
const OCCIPUT: [f32; 3] = [0.0, -0.38, -0.05];
const OCCIPUT_RADIUS: f32 = 1.17;
const HAIR: [f32; 2] = [0.0, -1.4];

type Vector = [f32; 3];

/// A distant lamp, placed relative to the viewer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Light {
    /// Positive is from the picture's right; 90 is from the side.
    pub azimuth_deg: f32,
    /// Positive is from above.
    pub elevation_deg: f32,
    /// 0 keeps the portrait's own flat light; at 1 the lamp is the only light, and shadows are black.
    pub strength: f32,
}

/// The default is the portrait as it was taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    /// Positive looks to the picture's right. The relief holds to about 60.
    pub yaw_deg: f32,
    /// Positive looks up.
    pub pitch_deg: f32,
    /// Positive is clockwise.
    pub roll_deg: f32,
    /// From -1, a frown, to 1, a broad smile.
    pub smile: f32,
    /// From 0, lips closed, to 1, wide apart.
    pub gape: f32,
    pub light: Light,
}

impl View {
    /// The range that forms use, in which both eyes and the mouth always show.
    pub fn mild(rng: &mut Rng) -> View {
        let mut within = |least: f32, most: f32| rng.random_range(least..most);
        View {
            yaw_deg: within(-16.0, 16.0),
            pitch_deg: within(-7.0, 7.0),
            roll_deg: within(-10.0, 10.0),
            smile: within(-0.1, 0.6),
            gape: within(0.0, 0.2),
            light: Light {
                azimuth_deg: within(-35.0, 35.0),
                elevation_deg: within(10.0, 40.0),
                strength: within(0.35, 0.65),
            },
        }
    }
}

impl Head {
    pub fn render(&self, view: &View, size: usize) -> Face {
        let turn = rotation(view.yaw_deg, view.pitch_deg, view.roll_deg);
        let pose = |point: Vector| turned(&turn, difference(point, PIVOT));
        let posed: Vec<Vector> = self.vertices.iter().map(|&vertex| pose(self.expressing(view, vertex))).collect();
        let cells = self.solid_cells();
        let mut shading = shading(&posed, &cells, &view.light);
        shading
            .values
            .iter_mut()
            .zip(&self.vertices)
            .for_each(|(light, &vertex)| *light *= self.open_mouth(view, vertex));
        let hits = rasterise(&posed.iter().map(|&point| projected(point, size)).collect::<Vec<_>>(), &cells, size);

        let mut face = self.back_of_head(pose(OCCIPUT), view, size);
        let texels = self.texture.alpha.width as f32 / MESH as f32;
        for (index, hit) in hits.iter().enumerate().filter(|(_, hit)| hit.z.is_finite()) {
            let [u, v] = hit.on_mesh;
            let texel = self.texture.alpha.spot(u * texels, v * texels);
            let (alpha, light) = (texel.of(&self.texture.alpha), shading.sample(u, v));
            for (to, from) in face.colour.iter_mut().zip(&self.texture.colour) {
                to.values[index] = lerp(to.values[index], (texel.of(from) * light).min(1.0), alpha);
            }
            face.alpha.values[index] = lerp(face.alpha.values[index], 1.0, alpha);
            face.eyes.values[index] = texel.of(&self.texture.eyes);
            face.mouth.values[index] = texel.of(&self.texture.mouth);
        }
        face
    }

    /// Draws the corners of the mouth up and out, and lowers the jaw.
    fn expressing(&self, view: &View, [x, y, z]: Vector) -> Vector {
        let (across, lips) = (self.across_mouth(x), self.landmarks.0[LIP_LINE][1]);
        let corner = smoothstep(0.0, 1.1, across.abs()) * smoothstep(2.6, 1.1, across.abs());
        let pull = view.smile * corner * smoothstep(0.75, 0.0, (y - lips).abs());
        // Between the corners the lips part at once; beside them the cheek stretches gradually.
        let give = lerp(0.02, 0.45, smoothstep(0.5, 1.5, across.abs()));
        let jaw =
            smoothstep(-give, give, y - lips) * smoothstep(3.2, 0.0, across.abs()) * smoothstep(1.4, 0.6, y - lips);
        [x + 0.09 * pull * across.signum(), y - 0.13 * pull + 0.22 * view.gape * jaw, z]
    }

    /// The share of light that reaches a vertex between parted lips.
    fn open_mouth(&self, view: &View, [x, y, _]: Vector) -> f32 {
        let between = smoothstep(0.09, 0.04, (y - self.landmarks.0[LIP_LINE][1]).abs());
        1.0 - 0.85 * smoothstep(0.0, 0.5, view.gape) * between * smoothstep(1.05, 0.6, self.across_mouth(x).abs())
    }

    /// From -1 at one corner of the mouth to 1 at the other.
    fn across_mouth(&self, x: f32) -> f32 {
        let [left, right] = MOUTH_CORNERS.map(|corner| self.landmarks.0[corner][0]);
        (2.0 * x - left - right) / (right - left).max(0.2)
    }

    /// The squares of the mesh that are not wholly transparent.
    fn solid_cells(&self) -> Vec<usize> {
        let texels = self.texture.alpha.width as f32 / MESH as f32;
        let texel = |vertex: usize| ((vertex as f32 + 0.5) * texels) as usize;
        let alpha = Field::from_fn(MESH, MESH, |x, y| self.texture.alpha[(texel(x), texel(y))]).values;
        let is_solid = |cell: usize| [0, 1, MESH, MESH + 1].iter().any(|step| alpha[cell + step] > 0.05);
        (0..MESH * (MESH - 1)).filter(|&cell| cell % MESH < MESH - 1 && is_solid(cell)).collect()
    }

    fn back_of_head(&self, centre: Vector, view: &View, size: usize) -> Face {
        let px_per_unit = size as f32 / FRAME;
        let ([cx, cy, _], radius, lamp) =
            (projected(centre, size), OCCIPUT_RADIUS * px_per_unit, view.light.frame()[2]);
        let [hair_x, hair_y] = pixel(HAIR, self.texture.alpha.width);
        let hair = self.texture.colour.each_ref().map(|channel| channel.sample(hair_x, hair_y));
        let [middle, rx, ry] = [size as f32 / 2.0, REGION[0] * px_per_unit, REGION[1] * px_per_unit].map(f64::from);
        let region = Ellipse { cx: middle, cy: middle, rx, ry, theta: f64::from(view.roll_deg.to_radians()) };
        let [alpha, eyes, mouth] = [0.0; 3].map(|value| Field::filled(size, size, value));
        let colour = [BACKDROP; 3].map(|value| Field::filled(size, size, value));
        let mut face = Face { colour, alpha, eyes, mouth, region, source: self.source.clone() };
        let span = |centre: f32| (centre - radius) as usize..((centre + radius + 1.0) as usize).min(size);
        for (x, y) in span(cy).flat_map(|y| span(cx).map(move |x| (x, y))) {
            let (u, v) = ((x as f32 + 0.5 - cx) / radius, (y as f32 + 0.5 - cy) / radius);
            let alpha = ((1.0 - (u * u + v * v).sqrt()) * radius).clamp(0.0, 1.0);
            let light = view.light.brightness(dot([u, v, (1.0 - u * u - v * v).max(0.0).sqrt()], lamp));
            face.alpha[(x, y)] = alpha;
            for (channel, hair) in face.colour.iter_mut().zip(hair) {
                channel[(x, y)] = lerp(BACKDROP, (hair * light).min(1.0), alpha);
            }
        }
        face
    }
}

impl Light {
    /// Axes in which the lamp is the viewer: the last points at it.
    fn frame(&self) -> [Vector; 3] {
        let turn = rotation(self.azimuth_deg, self.elevation_deg, 0.0);
        [0, 1, 2].map(|axis| turn.map(|row| row[axis]))
    }

    /// The factor on a stored colour, which is about the square root of the light that it stands for.
    fn brightness(&self, cosine: f32) -> f32 {
        lerp(1.0, 1.35 * cosine.max(0.0), self.strength.clamp(0.0, 1.0)).sqrt()
    }
}

/// The brightness at each vertex.
fn shading(posed: &[Vector], cells: &[usize], light: &Light) -> Field {
    if light.strength <= 0.0 {
        return Field::filled(MESH, MESH, 1.0);
    }
    let frame = light.frame();
    let from_lamp = |point: Vector| projected(turned(&frame, point), SHADOW_MAP_PX);
    let nearest = rasterise(&posed.iter().map(|&point| from_lamp(point)).collect::<Vec<_>>(), cells, SHADOW_MAP_PX);
    let cosines = Field::from_fn(MESH, MESH, |x, y| {
        let at = |x: usize, y: usize| posed[y.min(MESH - 1) * MESH + x.min(MESH - 1)];
        let across = difference(at(x + 1, y), at(x.saturating_sub(1), y));
        let normal = unit_normal(across, difference(at(x, y + 1), at(x, y.saturating_sub(1))));
        // Tested a little off the surface, so that it does not shadow itself.
        let [u, v, z] = from_lamp(difference(at(x, y), normal.map(|value| -0.045 * value)));
        let [u, v] = [u, v].map(|place| (place as usize).min(SHADOW_MAP_PX - 1));
        dot(normal, frame[2]).max(0.0) * smoothstep(0.08, 0.0, nearest[v * SHADOW_MAP_PX + u].z - z)
    });
    cosines.blurred(0.6).map(|cosine| light.brightness(cosine))
}

/// Pitch, then yaw, then roll.
fn rotation(yaw_deg: f32, pitch_deg: f32, roll_deg: f32) -> [Vector; 3] {
    let [(sy, cy), (sp, cp), (sr, cr)] = [yaw_deg, pitch_deg, roll_deg].map(|angle| angle.to_radians().sin_cos());
    let (x, y, z) = ([cy, sy * sp, sy * cp], [0.0, cp, -sp], [-sy, cy * sp, cy * cp]);
    [[0, 1, 2].map(|i| cr * x[i] - sr * y[i]), [0, 1, 2].map(|i| sr * x[i] + cr * y[i]), z]
}

#[inline]
fn turned(rows: &[Vector; 3], point: Vector) -> Vector {
    [dot(rows[0], point), dot(rows[1], point), dot(rows[2], point)]
}

#[inline]
fn projected([x, y, z]: Vector, size: usize) -> Vector {
    [(x / FRAME + 0.5) * size as f32, (y / FRAME + 0.5) * size as f32, z]
}

#[inline]
fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
fn difference(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline]
fn unit_normal(a: Vector, b: Vector) -> Vector {
    let cross = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
    let length = dot(cross, cross).sqrt().max(1e-9);
    [cross[0] / length, cross[1] / length, cross[2] / length]
}
