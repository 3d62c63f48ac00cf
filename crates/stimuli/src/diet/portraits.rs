//! People as snapshots show them. The heads were all photographed in one studio, so everything else is varied.
//!
//! Lengths are in radii of the face, from its centre.

use super::axes::Axes;
use super::clutter::{paint_backdrop, paint_detail, paint_photograph};
use super::dice::Dice;
use super::label::{FaceLayout, Label};
use super::material::Material;
use super::painter::{Finish, Painter};
use super::parts::stain;
use super::shape::{BOX, Shape, wave};
use crate::colour::Colour;
use crate::faces::{Face, FaceView, Head};
use crate::field::{lerp, smoothstep};
use crate::two_tone::any_view;
use crate::vector::Vec2;
use std::f32::consts::PI;

const HAIR_COLOURS: [u32; 8] = [0x0c0a0a, 0x0c0a0a, 0x241a14, 0x4a3020, 0x7a5230, 0xc8a468, 0x9a9692, 0xe0dcd4];
/// A face's width over its height.
const ASPECT: f32 = 0.77;
/// A head has little more detail than this.
const MAX_HEAD_PX: usize = 180;

/// A head in a pose, and its place in a picture.
pub struct Sitter {
    pub face: Face,
    pub view: FaceView,
    /// Its units are the face's radii.
    pub axes: Axes,
    pub is_upright: bool,
}

/// How often a sitter is shown in each way.
#[derive(Clone, Copy)]
pub struct Shares {
    pub upright: f32,
    pub close_up: f32,
}

impl Sitter {
    pub fn new(painter: &mut Painter, heads: &[Head], view: FaceView, shares: Shares) -> Sitter {
        let (centre, size_px) = painter.frame_a_face(shares.close_up);
        let dice = &mut painter.dice;
        let aspect = ASPECT * dice.size(0.86, 1.22);
        let radius_px = size_px / 2.0 / aspect.sqrt();
        let is_upright = dice.chance(shares.upright);
        let turn = view.roll_deg.to_radians() + if is_upright { 0.0 } else { PI };
        let axes = Axes::upright(centre, radius_px).turned(turn).stretched(aspect, 1.0);

        // A head's picture is about three radii high. It is drawn a little larger than it will be shown.
        let head_px = ((4.0 * radius_px) as usize).min(MAX_HEAD_PX);
        let face = dice.one_of(heads).render(&FaceView { roll_deg: 0.0, ..view }, head_px);
        Sitter { face, view, axes, is_upright }
    }

    /// From the pixels of the head's own picture to radii.
    fn in_radii(&self, point: Vec2) -> Vec2 {
        let region = self.face.region;
        Vec2::new((point.x - region.cx as f32) / region.rx as f32, (point.y - region.cy as f32) / region.ry as f32)
    }

    fn axes_at(&self, point: Vec2) -> Axes {
        let Vec2 { x, y } = self.in_radii(point);
        self.axes.at(x, y)
    }

    pub fn labels(&self) -> Vec<Label> {
        self.labels_of(1.0)
    }

    pub fn labels_of(&self, faceness: f32) -> Vec<Label> {
        let radii_px = self.axes.units_px();
        let layout = FaceLayout {
            centre: self.axes.origin,
            width: 2.0 * radii_px.x,
            height: 2.0 * radii_px.y,
            eyes: self.face.pupils.map(|pupil| self.axes_at(pupil).origin),
            mouth: self.axes_at(self.face.lips).origin,
        };
        Vec::from_iter(Label::of_person(layout, self.is_upright, faceness))
    }

    /// With clothes and hair.
    pub fn paint(&self, painter: &mut Painter) {
        // The skull is behind the face, and so to one side of it when the head is turned.
        let skull = self.axes.at(-0.75 * self.view.yaw_deg.to_radians().sin(), -0.3);
        let hair_colour = Colour::random_from(&HAIR_COLOURS, &mut painter.dice.rng);
        let hair = if painter.dice.chance(0.8) { painter.material_of(hair_colour) } else { painter.random_material() };

        if painter.dice.chance(0.85) {
            let clothes = painter.random_material();
            let shoulders = skull.at(painter.dice.stray(1.0), painter.dice.between(2.9, 3.4));
            paint_mass(painter, shoulders.stretched(2.4, 1.9), clothes);
        }
        if painter.dice.chance(0.55) {
            let length = painter.dice.between(0.0, 0.9);
            let width = painter.dice.between(1.1, 1.6);
            paint_mass(painter, skull.at(0.0, 0.7 * length).stretched(width, 1.05 + length), hair);
        }
        self.paint_head(painter);
        if painter.dice.chance(0.45) {
            let dice = &mut painter.dice;
            let fringe = skull.at(dice.stray(0.5), dice.between(-0.8, -0.55)).turned(dice.stray(0.7));
            let fringe = fringe.stretched(dice.between(0.9, 1.3), dice.between(0.3, 0.5));
            paint_mass(painter, fringe, hair);
        }
    }

    fn paint_head(&self, painter: &mut Painter) {
        let dice = &mut painter.dice;
        let complexion = Colour([1.0, dice.size(0.9, 1.08), dice.size(0.82, 1.12)]) * dice.size(0.5, 1.35);
        // Bending the head makes a child's, an old person's or a stranger's of it.
        let bend = dice.between(0.0, 0.09);
        let phase = dice.offset(9.0);

        let from_picture = self.axes.inverse();
        let colour_at = self.face.colour.each_ref().map(|channel| self.face.in_region(channel));
        let alpha_at = self.face.in_region(&self.face.alpha);
        painter.canvas.change(|place, beneath| {
            let point = from_picture.to_picture(place);
            if point.x.abs() > 1.9 || point.y.abs() > 1.5 {
                return beneath;
            }
            let u = point.x + bend * wave(0.3 * point.x + 0.2 * point.y + phase.x);
            let v = point.y + bend * wave(0.4 * point.y - 0.1 * point.x + phase.y);
            let skin = Colour(colour_at.each_ref().map(|channel| channel(u, v))) * complexion;
            // The neck fades out, since the head's picture ends.
            beneath.toward(skin, alpha_at(u, v) * smoothstep(1.5, 1.25, point.y))
        });
    }

    /// Teeth, a beard, deep-set or closed eyes, and glasses.
    pub fn paint_extras(&self, painter: &mut Painter) {
        let narrowing = self.view.yaw_deg.to_radians().cos().max(0.3);
        let mouth = self.axes_at(self.face.lips).stretched(narrowing, 1.0);
        let both_eyes = self.face.pupils.map(|pupil| self.axes_at(pupil).stretched(narrowing, 1.0));
        let eyes = match self.view.yaw_deg {
            ..-55.0 => &both_eyes[1..],
            55.0.. => &both_eyes[..1],
            _ => &both_eyes[..],
        };
        let shade = |gain: f32, softness_px: f32| Finish { softness_px, ..Finish::flat(Material::Ground(gain)) };

        if painter.dice.chance(0.15) {
            let beard = shade(painter.dice.between(0.2, 0.7), 3.0);
            let shape = Shape { bend: 0.4, rim: painter.dice.between(0.5, 1.5), ..Shape::default() };
            painter.paint(&shape, mouth.at(0.0, 0.08).stretched(0.65, 0.33), &beard);
        }
        if self.view.gape > 0.0 && painter.dice.chance(0.6) {
            let smile = Shape { bend: 1.5 * self.view.smile, ..Shape::default() };
            let radii = Vec2::new(painter.dice.between(0.28, 0.42), painter.dice.between(0.04, 0.08));
            let teeth = stain(Colour([1.0, 0.95, 0.88]) * painter.dice.between(0.55, 0.95), 1.0);
            painter.paint(&smile, mouth.stretched(1.2 * radii.x, 1.5 * radii.y), &shade(0.5, 1.5));
            painter.paint(&smile, mouth.stretched(radii.x, radii.y), &teeth);
        }

        let (shape, radii, finish) = match painter.dice.count(0, 9) {
            0..3 => (Shape::default(), Vec2::new(0.27, 0.13), shade(painter.dice.between(0.45, 0.85), 3.0)),
            3 => (Shape { rim: 0.25, squareness: 0.5, ..BOX }, Vec2::new(0.34, 0.17), shade(0.35, 1.0)),
            _ => return,
        };
        for eye in eyes {
            painter.paint(&shape, eye.stretched(radii.x, radii.y), &finish);
        }
    }
}

pub fn draw(painter: &mut Painter, heads: &[Head]) -> Vec<Label> {
    paint_backdrop(painter);
    let mut view = wide_view(&mut painter.dice);
    view.light.strength *= painter.dice.between(0.3, 0.9);
    let sitter = Sitter::new(painter, heads, view, Shares { upright: 0.88, close_up: 0.12 });
    sitter.paint(painter);

    // Skin and hair alone must not pass for a face.
    if painter.dice.chance(0.17) {
        let skin = painter.canvas.nearest(sitter.axes.origin);
        let blank = Finish { softness_px: 4.0, ..Finish::flat(painter.material_of(skin)) };
        painter.paint(&Shape::default(), sitter.axes, &blank);
        return Vec::new();
    }
    sitter.paint_extras(painter);
    if painter.dice.chance(0.2) {
        let beside = sitter.axes.to_picture(Vec2::at_angle(painter.dice.angle()) * 1.2);
        paint_detail(painter, beside, 0.4 * sitter.axes.units_px().x);
    }
    sitter.labels()
}

/// A face that shows through a scene as light and shade.
pub fn draw_double_exposure(painter: &mut Painter, heads: &[Head]) -> Vec<Label> {
    paint_photograph(painter);
    let view = FaceView::mild(&mut painter.dice.rng);
    let sitter = Sitter::new(painter, heads, view, Shares { upright: 0.75, close_up: 0.0 });
    let (mean, grain) = painter.canvas.luminance().mean_and_sd();
    let strength = painter.dice.between(0.2, 1.2);
    let contrast = strength * (grain / mean.max(0.1)).clamp(0.12, 0.4);

    let pattern = sitter.face.pattern();
    let pattern_at = sitter.face.in_region(&pattern);
    let from_picture = sitter.axes.inverse();
    painter.canvas.change(|place, colour| {
        let point = from_picture.to_picture(place);
        let within_face = smoothstep(1.15, 0.75, point.dot(point).sqrt());
        colour * (1.0 + contrast * within_face * pattern_at(point.x, point.y)).max(0.1)
    });
    sitter.labels_of(smoothstep(0.1, 0.8, strength))
}

/// Any view, out to a full profile.
pub fn wide_view(dice: &mut Dice) -> FaceView {
    let view = any_view(&mut dice.rng);
    let turn = if dice.chance(0.3) { dice.sign() * dice.between(45.0, 92.0) } else { view.yaw_deg };
    FaceView { yaw_deg: turn, pitch_deg: 1.3 * view.pitch_deg, smile: lerp(view.smile, 1.3, 0.15), ..view }
}

fn paint_mass(painter: &mut Painter, axes: Axes, material: Material) {
    let dice = &mut painter.dice;
    let shape = Shape { roughness: dice.between(0.0, 0.2), phase: dice.offset(9.0), ..Shape::default() };
    let finish = Finish { softness_px: dice.size(1.0, 4.0), gloss: 0.0, ..Finish::raised(material, dice) };
    painter.paint(&shape, axes, &finish);
}
