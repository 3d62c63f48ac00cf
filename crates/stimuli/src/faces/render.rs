//! Turns and lights a head, and draws it in orthographic projection. Lengths are in face units.

use super::expression::Expression;
use super::face::Face;
use super::frame::{self, CENTRE, FRAME, MESH, cell_corners};
use super::head::Head;
use super::landmarks::{LEFT_PUPIL, LIP_LINE, RIGHT_PUPIL};
use super::raster::{Fragment, rasterise};
use super::shading::vertex_brightness;
use super::view::{FaceView, Light};
use crate::field::{Field, lerp, pixels_around};
use crate::vector::{Rotation, Vec2, Vec3};
use pareido_core::geometry::Ellipse;

const BACKDROP: f32 = 0.8;
/// The half-width and half-height of a face's region, which takes in the forehead, cheeks and chin.
const REGION_RADII: Vec2 = Vec2::new(1.15, 1.5);
/// The head turns about this point, just under the skin, so that the face stays in the middle of the picture.
const PIVOT: Vec3 = Vec3::new(CENTRE.x, CENTRE.y, 0.85);
/// A portrait does not show the back of the head. A ball in the colour of the hair stands in for it.
const BALL_CENTRE: Vec3 = Vec3::new(0.0, -0.38, -0.05);
const BALL_RADIUS: f32 = 1.17;
/// Where the colour of the hair is read.
const HAIR: Vec2 = Vec2::new(0.0, -1.4);
/// A square of the mesh is drawn if a corner has more alpha than this.
const TRANSPARENT_UP_TO: f32 = 0.05;

impl Head {
    /// A picture of `size` pixels a side.
    pub fn render(&self, view: &FaceView, size: usize) -> Face {
        let expression = Expression::new(view, &self.landmarks);
        let rotation = Rotation::of_degrees(view.yaw_deg, view.pitch_deg, view.roll_deg);
        let pose = |point: Vec3| rotation.apply(point - PIVOT);
        let posed: Vec<Vec3> = self.vertices.iter().map(|&vertex| pose(expression.moved(vertex))).collect();
        let cells = self.visible_cells();

        let mut brightness = vertex_brightness(&posed, &cells, &view.light);
        for (brightness, &vertex) in brightness.values.iter_mut().zip(&self.vertices) {
            *brightness *= expression.light_reaching(vertex);
        }

        let fragments = rasterise(posed.iter().copied(), &cells, size);
        let mut face = self.empty_picture(view, &posed, size);
        self.paint_back(&mut face, pose(BALL_CENTRE), &view.light);
        self.paint_front(&mut face, &fragments, &brightness);
        face
    }

    fn texels_per_vertex(&self) -> f32 {
        self.texture.size() as f32 / MESH as f32
    }

    /// The top left vertex of each square of the mesh that is not wholly transparent.
    fn visible_cells(&self) -> Vec<usize> {
        let texels_per_vertex = self.texels_per_vertex();
        let texel = |vertex: usize| ((vertex as f32 + 0.5) * texels_per_vertex) as usize;
        let vertex_alpha = Field::from_fn(MESH, MESH, |x, y| self.texture.appearance.alpha[(texel(x), texel(y))]);

        let mut cells = Vec::new();
        for y in 0..MESH - 1 {
            for x in 0..MESH - 1 {
                let cell = y * MESH + x;
                if cell_corners(cell).iter().any(|&corner| vertex_alpha.values[corner] > TRANSPARENT_UP_TO) {
                    cells.push(cell);
                }
            }
        }
        cells
    }

    /// Where a landmark is in the picture, to the nearest vertex of the mesh.
    fn landmark_in_picture(&self, landmark: usize, posed: &[Vec3], size: usize) -> Vec2 {
        let squared_distance = |vertex: &Vec3| {
            let offset = vertex.xy() - self.landmarks[landmark];
            offset.dot(offset)
        };
        let distances = self.vertices.iter().map(squared_distance).enumerate();
        let (nearest, _) = distances.min_by(|(_, a), (_, b)| a.total_cmp(b)).expect("a mesh has vertices");
        frame::project(posed[nearest], size).xy()
    }

    /// The backdrop alone, and where the face will be.
    fn empty_picture(&self, view: &FaceView, posed: &[Vec3], size: usize) -> Face {
        let middle = f64::from(size as f32 / 2.0);
        let radii = REGION_RADII * (size as f32 / FRAME);
        let theta = f64::from(view.roll_deg.to_radians());
        Face {
            colour: std::array::from_fn(|_| Field::filled(size, size, BACKDROP)),
            alpha: Field::filled(size, size, 0.0),
            eyes: Field::filled(size, size, 0.0),
            mouth: Field::filled(size, size, 0.0),
            region: Ellipse { cx: middle, cy: middle, rx: radii.x.into(), ry: radii.y.into(), theta },
            pupils: [LEFT_PUPIL, RIGHT_PUPIL].map(|pupil| self.landmark_in_picture(pupil, posed, size)),
            lips: self.landmark_in_picture(LIP_LINE, posed, size),
            source: self.source.clone(),
        }
    }

    /// Paints the ball that stands in for the back of the head.
    fn paint_back(&self, face: &mut Face, posed_centre: Vec3, light: &Light) {
        let size = face.alpha.width;
        let centre = frame::project(posed_centre, size).xy();
        let radius_px = BALL_RADIUS * (size as f32 / FRAME);
        let to_lamp = light.direction();
        let hair_texel = frame::to_pixels(HAIR, self.texture.size());
        let hair = self.texture.appearance.colour.each_ref().map(|channel| channel.sample(hair_texel.x, hair_texel.y));

        for y in pixels_around(centre.y, radius_px, size) {
            for x in pixels_around(centre.x, radius_px, size) {
                let Vec2 { x: u, y: v } = (Vec2::new(x as f32 + 0.5, y as f32 + 0.5) - centre) / radius_px;
                let px_inside_edge = (1.0 - (u * u + v * v).sqrt()) * radius_px;
                let alpha = px_inside_edge.clamp(0.0, 1.0);
                let normal = Vec3::new(u, v, (1.0 - u * u - v * v).max(0.0).sqrt());
                let brightness = light.brightness(normal.dot(to_lamp));

                face.alpha[(x, y)] = alpha;
                for (channel, hair) in face.colour.iter_mut().zip(hair) {
                    channel[(x, y)] = lerp(BACKDROP, (hair * brightness).min(1.0), alpha);
                }
            }
        }
    }

    /// Lays the lit texture over what is already painted, wherever the mesh covers a pixel.
    fn paint_front(&self, face: &mut Face, fragments: &[Fragment], vertex_brightness: &Field) {
        let appearance = &self.texture.appearance;
        let texels_per_vertex = self.texels_per_vertex();
        for (index, fragment) in fragments.iter().enumerate() {
            if !fragment.z.is_finite() {
                continue;
            }
            let on_texture = fragment.on_mesh * texels_per_vertex;
            let texel = appearance.alpha.bilinear_at(on_texture.x, on_texture.y);
            let alpha = texel.sample(&appearance.alpha);
            let brightness = vertex_brightness.sample(fragment.on_mesh.x, fragment.on_mesh.y);

            for (painted, channel) in face.colour.iter_mut().zip(&appearance.colour) {
                let lit = (texel.sample(channel) * brightness).min(1.0);
                painted.values[index] = lerp(painted.values[index], lit, alpha);
            }
            face.alpha.values[index] = lerp(face.alpha.values[index], 1.0, alpha);
            face.eyes.values[index] = texel.sample(&self.texture.eyes);
            face.mouth.values[index] = texel.sample(&self.texture.mouth);
        }
    }
}
