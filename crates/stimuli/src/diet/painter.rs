//! Paints shapes one over another, as if they stood in low relief under one lamp.

use super::axes::Axes;
use super::dice::Dice;
use super::label::FACE_SIZES_PX;
use super::material::Material;
use super::shape::Shape;
use crate::canvas::Canvas;
use crate::colour::Colour;
use crate::field::{Field, pixels_around, smoothstep};
use crate::picture::RgbImage;
use crate::vector::{Vec2, Vec3};

/// A shape's surface.
#[derive(Clone, Copy)]
pub struct Finish<'a> {
    pub material: Material<'a>,
    /// The slope at its edge. Positive stands out, and negative is a hollow.
    pub relief: f32,
    /// The share of its shorter radius over which that slope levels off. At 1 it is a dome or a bowl.
    pub bevel: f32,
    /// The brightness of its highlights.
    pub gloss: f32,
    /// The share of the light that its shadow takes.
    pub shadow: f32,
    /// The width of its edge.
    pub softness_px: f32,
}

impl<'a> Finish<'a> {
    pub fn flat(material: Material<'a>) -> Finish<'a> {
        Finish { material, relief: 0.0, bevel: 1.0, gloss: 0.0, shadow: 0.0, softness_px: 1.0 }
    }

    pub fn raised(material: Material<'a>, dice: &mut Dice) -> Finish<'a> {
        Finish {
            material,
            relief: dice.size(0.4, 3.0),
            bevel: dice.size(0.12, 1.6).min(1.0),
            gloss: dice.between(-0.8, 1.0).max(0.0),
            shadow: dice.between(-0.1, 0.8).max(0.0),
            softness_px: 1.0,
        }
    }

    pub fn hollow(material: Material<'a>, dice: &mut Dice) -> Finish<'a> {
        let raised = Finish::raised(material, dice);
        Finish { relief: -raised.relief, gloss: raised.gloss / 2.0, ..raised }
    }

    pub fn random(material: Material<'a>, dice: &mut Dice) -> Finish<'a> {
        match dice.count(0, 9) {
            0..2 => Finish { softness_px: dice.size(0.8, 3.0), ..Finish::flat(material) },
            2..5 => Finish::hollow(material, dice),
            _ => Finish::raised(material, dice),
        }
    }
}

pub struct Painter<'a> {
    pub canvas: Canvas,
    pub scenes: &'a [RgbImage],
    pub dice: Dice,
    to_lamp: Vec3,
    /// A surface shines if it faces this way, half way between the lamp and the viewer.
    shining: Vec3,
}

impl<'a> Painter<'a> {
    pub fn new(side_px: usize, scenes: &'a [RgbImage], mut dice: Dice) -> Painter<'a> {
        let to_lamp = Vec3::new(dice.between(-1.0, 1.0), dice.between(-1.2, 0.2), dice.between(0.5, 1.3)).normalised();
        let shining = (to_lamp + Vec3::new(0.0, 0.0, 1.0)).normalised();
        Painter { canvas: Canvas::from_fn(side_px, |_, _| Colour::grey(0.5)), scenes, dice, to_lamp, shining }
    }

    pub fn side_px(&self) -> f32 {
        self.canvas.side as f32
    }

    pub fn random_material(&mut self) -> Material<'a> {
        Material::random(self.scenes, &mut self.dice)
    }

    pub fn material_of(&mut self, colour: Colour) -> Material<'a> {
        Material::of_colour(colour, self.scenes, &mut self.dice)
    }

    /// A place at least `margin_px` from the edges, or the middle if there is none.
    pub fn random_place(&mut self, margin_px: f32) -> Vec2 {
        let middle = self.side_px() / 2.0;
        Vec2::new(middle, middle) + self.dice.offset((middle - margin_px).max(0.0))
    }

    pub fn random_face_size(&mut self) -> f32 {
        // A face may overflow its picture, so long as its features do not.
        self.dice.size(FACE_SIZES_PX.start, FACE_SIZES_PX.end.min(1.4 * self.side_px()))
    }

    /// The centre and size of a face, which is a close-up with this probability. A close-up is too large to be found
    /// at this size, and teaches that a nostril or an ear is no face.
    pub fn frame_a_face(&mut self, close_up_share: f32) -> (Vec2, f32) {
        if self.dice.chance(close_up_share) {
            let size_px = FACE_SIZES_PX.end * self.dice.size(1.45, 3.2);
            return (self.random_place(0.0) + self.dice.offset(0.35 * size_px), size_px);
        }
        let size_px = self.random_face_size();
        (self.random_place(0.45 * size_px), size_px)
    }

    pub fn fill(&mut self, material: Material) {
        self.canvas.change(|place, beneath| material.colour_at(place, beneath));
    }

    /// Paints a shape whose radii are the units of `axes`.
    pub fn paint(&mut self, shape: &Shape, axes: Axes, finish: &Finish) {
        let radii_px = axes.units_px();
        let shorter_px = radii_px.x.min(radii_px.y);
        let height_px = (0.35 * shorter_px).clamp(1.0, 4.0);
        let Some(patch) = Patch::of(shape, axes, 2.0 * height_px + finish.softness_px, self.canvas.side) else {
            return;
        };
        let bevel_px = (finish.bevel * shorter_px).max(1.2);
        let to_shadow_caster = self.to_lamp.xy() * (height_px / self.to_lamp.z.max(0.7));

        for y in 0..patch.depths.height {
            for x in 0..patch.depths.width {
                let depth = patch.depths[(x, y)];
                if depth < -2.0 * height_px - finish.softness_px {
                    continue;
                }
                let pixel = (patch.left + x, patch.top + y);
                let cover = (0.5 + depth / finish.softness_px).clamp(0.0, 1.0);
                let caster_depth = patch.depth_near(x, y, to_shadow_caster);

                let mut colour = self.canvas[pixel];
                let mut surface = colour;
                if cover > 0.0 {
                    surface = finish.material.colour_at(Vec2::centre_of_pixel(pixel.0, pixel.1), colour);
                    let slope = finish.relief * (1.0 - depth / bevel_px).clamp(0.0, 1.0);
                    surface = self.lit(surface, patch.inward(x, y) * -slope, finish.gloss);
                }
                // What stands out shades the ground beside it, and the edge of a hollow shades its floor.
                if finish.relief < 0.0 {
                    surface = surface * (1.0 - finish.shadow * smoothstep(height_px, -height_px, caster_depth));
                } else {
                    colour = colour * (1.0 - finish.shadow * smoothstep(-height_px, height_px, caster_depth));
                }
                self.canvas[pixel] = colour.toward(surface, cover);
            }
        }
    }

    /// Lambert's law and a Blinn-Phong highlight, on a surface whose normal is `(tilt, 1)`. A level one is unchanged.
    #[inline]
    fn lit(&self, colour: Colour, tilt: Vec2, gloss: f32) -> Colour {
        const AMBIENT: f32 = 0.35;
        if tilt.dot(tilt) == 0.0 {
            return colour;
        }
        let normal = Vec3::new(tilt.x, tilt.y, 1.0).normalised();
        let diffuse = (AMBIENT + normal.dot(self.to_lamp).max(0.0)) / (AMBIENT + self.to_lamp.z);
        let highlight = smoothstep(0.965, 1.0, normal.dot(self.shining)) * tilt.dot(tilt).min(0.05) / 0.05;
        (colour * diffuse).toward(Colour::grey(1.0), gloss * highlight)
    }
}

/// How deep inside a shape each pixel near it is.
struct Patch {
    left: usize,
    top: usize,
    depths: Field,
}

impl Patch {
    /// `None` if the shape and its margin lie outside the picture.
    fn of(shape: &Shape, axes: Axes, margin_px: f32, side_px: usize) -> Option<Patch> {
        let reach = shape.reach();
        let half_width = reach.x * axes.across.x.abs() + reach.y * axes.down.x.abs();
        let half_height = reach.x * axes.across.y.abs() + reach.y * axes.down.y.abs();
        let columns = pixels_around(axes.origin.x, half_width + margin_px, side_px);
        let rows = pixels_around(axes.origin.y, half_height + margin_px, side_px);
        if columns.is_empty() || rows.is_empty() {
            return None;
        }

        let from_picture = axes.inverse();
        let radii_px = axes.units_px();
        let depths = Field::from_fn(columns.len(), rows.len(), |x, y| {
            let place = Vec2::centre_of_pixel(columns.start + x, rows.start + y);
            shape.depth_px(from_picture.to_picture(place), radii_px)
        });
        Some(Patch { left: columns.start, top: rows.start, depths })
    }

    /// At the pixel that is `offset` away, or the nearest that the patch has.
    #[inline]
    fn depth_near(&self, x: usize, y: usize, offset: Vec2) -> f32 {
        let place = Vec2::centre_of_pixel(x, y) + offset;
        let within = |place: f32, size: usize| (place as i32).clamp(0, size as i32 - 1) as usize;
        self.depths[(within(place.x, self.depths.width), within(place.y, self.depths.height))]
    }

    /// The gradient of the depth, which points away from the nearest edge and is about 1 long.
    #[inline]
    fn inward(&self, x: usize, y: usize) -> Vec2 {
        let Field { width, height, .. } = self.depths;
        let across = self.depths[((x + 1).min(width - 1), y)] - self.depths[(x.saturating_sub(1), y)];
        let down = self.depths[(x, (y + 1).min(height - 1))] - self.depths[(x, y.saturating_sub(1))];
        Vec2::new(across, down) / 2.0
    }
}
