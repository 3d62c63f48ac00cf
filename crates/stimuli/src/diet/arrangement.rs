//! Two eyes and a mouth, and the ways in which they can lie.
//!
//! Lengths are in distances between the eyes, from the point half way between them.

use super::axes::Axes;
use super::clutter::paint_detail;
use super::dice::Dice;
use super::painter::Painter;
use super::parts::Part;
use crate::field::{lerp, smoothstep};
use crate::vector::Vec2;
use std::f32::consts::{FRAC_PI_2, PI};

/// A feature that is any smaller cannot be seen.
const LEAST_EYE_RADIUS_PX: f32 = 1.3;
const LEAST_MOUTH_RADIUS_PX: f32 = 0.7;

#[derive(Clone, Copy, PartialEq)]
pub enum Arrangement {
    Face,
    NoMouth,
    OneEye,
    UnlikeEyes,
    /// A face that is lost among more things like its eyes.
    Crowded,
    Inverted,
    Sideways,
    Scattered,
    /// More of the eyes, in a row or a grid.
    Repeated,
    /// Symmetric, as many things are, but with no pair of eyes above a mouth.
    Symmetric,
    /// Unlike parts, anywhere.
    Jumbled,
}

impl Arrangement {
    pub fn random(dice: &mut Dice) -> Arrangement {
        dice.weighted(&[
            (Arrangement::Face, 42),
            (Arrangement::NoMouth, 4),
            (Arrangement::OneEye, 7),
            (Arrangement::UnlikeEyes, 13),
            (Arrangement::Crowded, 6),
            (Arrangement::Inverted, 5),
            (Arrangement::Sideways, 3),
            (Arrangement::Scattered, 6),
            (Arrangement::Repeated, 4),
            (Arrangement::Symmetric, 3),
            (Arrangement::Jumbled, 7),
        ])
    }

    /// At best. These are guesses at how readily people see a face in each, and were not fitted to any ratings.
    pub fn faceness(self) -> f32 {
        match self {
            Arrangement::Face => 1.0,
            Arrangement::NoMouth => 0.3,
            Arrangement::UnlikeEyes => 0.03,
            _ => 0.0,
        }
    }

    /// Of the whole thing, in radians.
    pub fn turn(self, dice: &mut Dice) -> f32 {
        match self {
            Arrangement::Inverted => PI,
            Arrangement::Sideways => dice.sign() * (FRAC_PI_2 + 0.2),
            _ => 0.0,
        }
    }
}

/// The sizes and places of the features, when they lie as a face.
pub struct Proportions {
    pub eye_radii: Vec2,
    /// The right eye's size over the left one's.
    eye_ratio: f32,
    /// Of the right eye, in radians. The left one mirrors it.
    eye_slant: f32,
    pub mouth_centre: Vec2,
    pub mouth_radii: Vec2,
    mouth_slant: f32,
}

impl Proportions {
    pub fn random(dice: &mut Dice) -> Proportions {
        let eye_radius = dice.size(0.06, 0.42);
        let eye_roundness = if dice.chance(0.45) { 1.0 } else { dice.size(0.3, 1.7) };
        let eye_radii = Vec2::new(eye_radius, eye_radius * eye_roundness);
        let mouth_radius = (dice.size(0.14, 1.1) * dice.size(0.3, 1.2)).sqrt();
        let mouth_radii = Vec2::new(mouth_radius, (mouth_radius * dice.size(0.07, 1.1)).min(0.8));
        let gap = (dice.size(0.06, 1.5) * dice.size(0.12, 1.3)).sqrt();
        let drop = (eye_radii.y + gap + mouth_radii.y).max(0.3);
        Proportions {
            eye_radii,
            eye_ratio: dice.stray(0.35).exp(),
            eye_slant: dice.stray(1.0),
            mouth_centre: Vec2::new(dice.stray(0.35), drop),
            mouth_radii,
            mouth_slant: dice.stray(0.3),
        }
    }

    /// Of a box that holds the features with a little to spare.
    pub fn box_centre(&self) -> Vec2 {
        let top = -self.eye_radii.y;
        let bottom = self.mouth_centre.y + self.mouth_radii.y;
        Vec2::new(self.mouth_centre.x / 4.0, (top + bottom) / 2.0)
    }

    pub fn box_radii(&self) -> Vec2 {
        const SPARE: f32 = 0.25;
        let half_width = (0.5 + self.eye_radii.x).max(self.mouth_radii.x);
        Vec2::new(half_width + SPARE, self.box_centre().y + self.eye_radii.y + SPARE)
    }

    /// 1 unless the face is very long, flat or lopsided.
    pub fn aptness(&self) -> f32 {
        let Vec2 { x: shift, y: drop } = self.mouth_centre;
        let in_proportion = smoothstep(0.2, 0.4, drop) * smoothstep(2.6, 1.6, drop);
        lerp(0.6, 1.0, in_proportion * smoothstep(0.45, 0.15, shift.abs()))
    }

    /// `side` is -1 for the left eye, and 1 for the right.
    pub fn eye_axes(&self, face: Axes, side: f32) -> Axes {
        let axes = face.stretched(side, 1.0).at(0.5, 0.0).turned(self.eye_slant);
        with_radii(axes, self.eye_radii * self.eye_ratio.powf(side / 2.0), LEAST_EYE_RADIUS_PX)
    }

    pub fn mouth_axes(&self, face: Axes) -> Axes {
        let axes = face.at(self.mouth_centre.x, self.mouth_centre.y).turned(self.mouth_slant);
        with_radii(axes, self.mouth_radii, LEAST_MOUTH_RADIUS_PX)
    }
}

fn with_radii(axes: Axes, radii: Vec2, least_px: f32) -> Axes {
    let units_px = axes.units_px();
    axes.stretched(radii.x.max(least_px / units_px.x), radii.y.max(least_px / units_px.y))
}

/// Paints the features, and returns how well its parts serve as such.
pub fn paint_features(painter: &mut Painter, arrangement: Arrangement, proportions: &Proportions, face: Axes) -> f32 {
    let eye = Part::eye(painter);
    let mouth = Part::mouth(painter, proportions.mouth_radii.x / proportions.mouth_radii.y);
    let mut eyes = [-1.0, 1.0].map(|side| proportions.eye_axes(face, side)).to_vec();
    let mut mouths = vec![proportions.mouth_axes(face)];
    let dice = &mut painter.dice;
    dice.shuffle(&mut eyes);

    match arrangement {
        Arrangement::Face | Arrangement::Inverted | Arrangement::Sideways => {}
        Arrangement::NoMouth => mouths.clear(),
        Arrangement::OneEye => eyes.truncate(1),
        Arrangement::UnlikeEyes => {
            let growth = dice.size(1.2, 2.2).powf(dice.sign());
            let elongation = dice.size(1.0, 1.9);
            let other = Axes { origin: eyes[0].origin + face.down * dice.stray(0.3), ..eyes.remove(0) };
            let other = other.scaled(growth).turned(dice.angle()).stretched(elongation, 1.0 / elongation);
            Part::eye(painter).paint(painter, other);
        }
        Arrangement::Crowded => {
            for _ in 0..dice.count(4, 9) {
                let origin = face.to_picture(proportions.box_centre() + dice.offset(1.0));
                eyes.push(Axes { origin, ..eyes[0] }.turned(dice.angle()).scaled(dice.size(0.7, 1.3)));
            }
        }
        Arrangement::Scattered => scatter(&mut eyes, &mut mouths[0], face, dice),
        Arrangement::Jumbled => {
            eyes.clear();
            mouths.clear();
            for _ in 0..dice.count(0, 6) {
                let place = face.to_picture(proportions.box_centre() + painter.dice.offset(0.9));
                let radius_px = face.units_px().x * painter.dice.size(0.06, 0.6);
                paint_detail(painter, place, radius_px);
            }
        }
        Arrangement::Repeated => repeat(&mut eyes, &mut mouths, proportions, face, dice),
        Arrangement::Symmetric => rearrange_symmetrically(&mut eyes, &mut mouths, proportions, face, dice),
    }

    paint_nose_and_brows(painter, proportions, face, &eyes);
    for axes in mouths {
        mouth.paint(painter, axes);
    }
    for axes in eyes {
        // No two things are quite alike.
        let axes = axes.turned(painter.dice.stray(0.3)).stretched(painter.dice.size(0.9, 1.1), 1.0);
        eye.paint(painter, axes);
    }
    // A pair of eyes that look back hardly needs a mouth.
    let gaze = if arrangement == Arrangement::NoMouth && eye.has_pupil { 2.2 } else { 1.0 };
    gaze * eye.aptness * mouth.aptness
}

fn paint_nose_and_brows(painter: &mut Painter, proportions: &Proportions, face: Axes, eyes: &[Axes]) {
    let above_mouth = proportions.mouth_centre.y - proportions.mouth_radii.y;
    if above_mouth > 0.35 && painter.dice.chance(0.35) {
        let dice = &mut painter.dice;
        let centre = face.at(proportions.mouth_centre.x / 2.0 + dice.stray(0.1), above_mouth * dice.between(0.35, 0.7));
        let axes = centre.stretched(dice.size(0.06, 0.26), above_mouth * dice.size(0.12, 0.42));
        Part::lump(painter).paint(painter, axes);
    }
    if painter.dice.chance(0.15) {
        let brow = Part::mouth(painter, 4.0);
        let rise = painter.dice.between(1.3, 2.2);
        for eye in eyes {
            brow.paint(painter, eye.at(0.0, -rise).stretched(1.3, -0.3));
        }
    }
}

/// Anywhere but side by side above the mouth.
fn scatter(eyes: &mut [Axes], mouth: &mut Axes, face: Axes, dice: &mut Dice) {
    loop {
        let places = [(); 3].map(|()| Vec2::new(0.0, 0.4) + dice.offset(0.85));
        let [first, second, third] = places;
        let apart = second - first;
        let to_mouth = third - (first + second) / 2.0;
        let is_like_a_face = apart.y.abs() < 1.1 * apart.x.abs() && to_mouth.y > 0.5 * to_mouth.x.abs();
        if !is_like_a_face {
            eyes[0].origin = face.to_picture(first);
            eyes[1].origin = face.to_picture(second);
            let turn = if dice.chance(0.5) { 0.0 } else { dice.angle() };
            let radii_px = mouth.units_px();
            *mouth = Axes::upright(face.to_picture(third), 1.0).turned(turn).stretched(radii_px.x, radii_px.y);
            return;
        }
    }
}

fn repeat(eyes: &mut Vec<Axes>, mouths: &mut Vec<Axes>, proportions: &Proportions, face: Axes, dice: &mut Dice) {
    let eye = eyes[0];
    let rows = dice.count(1, 4);
    let columns = dice.count(if rows < 3 { 4 } else { 2 }, 5);
    let stagger = *dice.one_of(&[0.0, 0.5]);
    let row_spacing = dice.between(0.6, 1.2).max(2.2 * proportions.eye_radii.y);
    let untidiness = dice.between(-0.3, 0.3).max(0.0);
    eyes.clear();
    for row in 0..rows {
        for column in 0..columns {
            let across = column as f32 - (columns - 1) as f32 / 2.0 + stagger * (row % 2) as f32;
            let down = row_spacing * (row as f32 - (rows / 3) as f32);
            eyes.push(Axes { origin: face.to_picture(Vec2::new(across, down) + dice.offset(untidiness)), ..eye });
        }
    }
    if rows > 1 {
        mouths.clear();
    } else {
        mouths[0] = mouths[0].stretched(2.2 / proportions.mouth_radii.x, 1.0);
    }
}

fn rearrange_symmetrically(
    eyes: &mut [Axes],
    mouths: &mut Vec<Axes>,
    proportions: &Proportions,
    face: Axes,
    dice: &mut Dice,
) {
    let drop = proportions.mouth_centre.y;
    match dice.count(0, 2) {
        // All on the midline.
        0 => {
            eyes[0].origin = face.origin;
            eyes[1].origin = face.to_picture(Vec2::new(0.0, dice.sign() * 2.0 * drop));
        }
        // All in one row.
        1 => {
            let spread = proportions.mouth_radii.x + 1.5 * proportions.eye_radii.x;
            eyes[0].origin = face.to_picture(Vec2::new(-spread, drop));
            eyes[1].origin = face.to_picture(Vec2::new(spread, drop));
        }
        // Two long uprights, like straps or legs.
        _ => {
            for eye in eyes {
                let origin = eye.origin + face.down * drop / 2.0;
                *eye = Axes { origin, ..face }.stretched(proportions.eye_radii.x.min(0.2), 0.6 + drop);
            }
            mouths.truncate(dice.count(0, 1));
        }
    }
}
