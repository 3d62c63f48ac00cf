//! Objects whose parts may lie as a face.

use super::arrangement::{Arrangement, Proportions, paint_features};
use super::axes::Axes;
use super::clutter::{paint_backdrop, paint_detail, paint_line, paint_specks};
use super::label::{FaceLayout, Label};
use super::material::Material;
use super::painter::{Finish, Painter};
use super::shape::Shape;
use crate::canvas::Canvas;
use crate::field::{lerp, smoothstep};
use crate::vector::Vec2;

/// One place is tried for each this many pixels of the picture's side.
const PX_PER_THING: usize = 24;

struct Thing {
    arrangement: Arrangement,
    proportions: Proportions,
    /// From between the eyes, in distances between them.
    axes: Axes,
    /// How far its face is turned from upright, in radians.
    tilt: f32,
    layout: FaceLayout,
}

pub fn draw(painter: &mut Painter) -> Vec<Label> {
    paint_backdrop(painter);
    let mut things: Vec<Thing> = Vec::new();
    for _ in 0..painter.canvas.side.div_ceil(PX_PER_THING) {
        let thing = Thing::random(painter);
        if things.iter().all(|other| thing.is_clear_of(other)) {
            things.push(thing);
        }
    }

    // No body may hide another thing's features, so all the bodies come first.
    for thing in &things {
        thing.paint_body(painter);
    }
    let mut labels = Vec::new();
    for thing in &things {
        let bare = painter.canvas.clone();
        let aptness = paint_features(painter, thing.arrangement, &thing.proportions, thing.axes);
        let faceness = aptness * thing.faceness(&bare, &painter.canvas);
        if faceness > 0.0 {
            labels.push(Label { layout: thing.layout, faceness });
        }
    }

    if painter.dice.chance(0.15) {
        let place = painter.random_place(0.0);
        paint_line(painter, place);
    }
    labels
}

impl Thing {
    fn random(painter: &mut Painter) -> Thing {
        let size_px = painter.random_face_size();
        let centre = painter.random_place(0.45 * size_px);
        let dice = &mut painter.dice;
        let arrangement = Arrangement::random(dice);
        let proportions = Proportions::random(dice);

        let narrowing = if dice.chance(0.3) { dice.between(0.6, 1.0) } else { 1.0 };
        let box_radii = proportions.box_radii();
        let unit_px = size_px / (4.0 * narrowing * box_radii.x * box_radii.y).sqrt();
        let tilt = dice.stray(0.7);
        let turned = Axes::upright(centre, unit_px).turned(tilt + arrangement.turn(dice));
        let about_centre = turned.stretched(narrowing, 1.0).sloped(dice.stray(0.1 + 1.0 - narrowing));
        let box_centre = proportions.box_centre();
        let axes = about_centre.at(-box_centre.x, -box_centre.y);

        let layout = FaceLayout {
            centre,
            width: 2.0 * box_radii.x * unit_px * narrowing,
            height: 2.0 * box_radii.y * unit_px,
            eyes: [-0.5, 0.5].map(|across| axes.to_picture(Vec2::new(across, 0.0))),
            mouth: axes.to_picture(proportions.mouth_centre),
        };
        Thing { arrangement, proportions, axes, tilt, layout }
    }

    fn is_clear_of(&self, other: &Thing) -> bool {
        (self.layout.centre - other.layout.centre).length() > 0.56 * (self.layout.size_px() + other.layout.size_px())
    }

    /// The box round its features, as the units of some axes.
    fn box_axes(&self) -> Axes {
        let centre = self.proportions.box_centre();
        let radii = self.proportions.box_radii();
        self.axes.at(centre.x, centre.y).stretched(radii.x, radii.y)
    }

    /// What the features lie on, and whatever else is on it. Some lie straight on the backdrop.
    fn paint_body(&self, painter: &mut Painter) {
        let features = self.box_axes();
        if painter.dice.chance(0.8) {
            let dice = &mut painter.dice;
            let shape = Shape::random(dice);
            let shape = Shape { taper: shape.taper / 2.0, bend: shape.bend / 3.0, ..shape };
            let growth = Vec2::new(dice.size(0.85, 2.2), dice.size(0.95, 2.8));
            let centre = features.at((growth.x - 0.8) * dice.stray(1.1), (growth.y - 0.9) * dice.between(-0.7, 0.95));
            let body = centre.stretched(growth.x, growth.y);

            // A rim, a plate beneath it, or the side of a box.
            if dice.chance(0.4) {
                let shift = Vec2::new(dice.stray(0.5), dice.stray(0.5));
                let behind = body.at(shift.x, shift.y).scaled(dice.between(1.03, 1.35));
                paint_solid(painter, &shape, behind);
            }
            paint_solid(painter, &shape, body);
        }

        let dice = &mut painter.dice;
        let clutter = *dice.one_of(&[0, 1, 3, 7]);
        for _ in 0..clutter {
            let place = features.to_picture(Vec2::at_angle(painter.dice.angle()) * painter.dice.between(1.15, 2.0));
            let radius_px = self.layout.size_px() * painter.dice.size(0.03, 0.22);
            if painter.dice.chance(0.35) { paint_line(painter, place) } else { paint_detail(painter, place, radius_px) }
        }
        if painter.dice.chance(0.15) {
            paint_specks(painter, features.scaled(1.4));
        }
    }

    /// From the picture before and after its features were painted.
    fn faceness(&self, bare: &Canvas, painted: &Canvas) -> f32 {
        let shows = |feature: Axes| visibility(feature, bare, painted);
        let [left, right] = [-1.0, 1.0].map(|side| shows(self.proportions.eye_axes(self.axes, side)));
        let mouth = shows(self.proportions.mouth_axes(self.axes));
        let showing = match self.arrangement {
            Arrangement::Face => lerp(Arrangement::NoMouth.faceness(), 1.0, mouth) * left.min(right),
            Arrangement::NoMouth => left.min(right),
            _ => left.max(right),
        };
        let upright = lerp(1.0, 0.6, smoothstep(0.3, 0.8, self.tilt.abs()));
        self.arrangement.faceness() * self.proportions.aptness() * showing * upright
    }
}

fn paint_solid(painter: &mut Painter, shape: &Shape, axes: Axes) {
    let colour = painter.dice.colour();
    let material: Material =
        if painter.dice.chance(0.6) { painter.material_of(colour) } else { painter.random_material() };
    let dice = &mut painter.dice;
    let finish = if dice.chance(0.8) { Finish::raised(material, dice) } else { Finish::random(material, dice) };
    painter.paint(shape, axes, &finish);
}

/// From 0 for a feature that is lost in the grain of its ground, to 1 for one that is plain to see.
fn visibility(feature: Axes, bare: &Canvas, painted: &Canvas) -> f32 {
    const STEPS: usize = 7;
    let mut changes = Vec::new();
    let mut ground = Vec::new();
    for step in 0..STEPS * STEPS {
        let along = |index: usize| 2.0 * index as f32 / (STEPS - 1) as f32 - 1.0;
        let place = feature.to_picture(Vec2::new(along(step % STEPS), along(step / STEPS)));
        changes.push(bare.nearest(place).distance(painted.nearest(place)));
        ground.push(bare.nearest(place));
    }
    // A thin or curved feature covers only a few of the places.
    changes.sort_by(f32::total_cmp);
    let change = changes[changes.len() * 5 / 6];
    let opposite_pairs = ground.iter().zip(ground.iter().rev());
    let grain = opposite_pairs.map(|(a, b)| a.distance(*b)).sum::<f32>() / ground.len() as f32;
    smoothstep(0.03, 0.14, change - 0.8 * grain)
}
