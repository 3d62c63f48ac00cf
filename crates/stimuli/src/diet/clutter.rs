//! What lies behind, around and across the subject of a picture.

use super::axes::Axes;
use super::label::Label;
use super::material::{Cutting, Material};
use super::painter::{Finish, Painter};
use super::parts::Part;
use super::shape::{BOX, Shape};
use crate::vector::Vec2;

/// A landscape or a heap of things, with no face in it.
pub fn draw_scenery(painter: &mut Painter) -> Vec<Label> {
    if painter.dice.chance(0.3) {
        paint_photograph(painter);
    } else {
        paint_backdrop(painter);
        for _ in 0..painter.dice.count(4, 30) {
            paint_anything(painter);
        }
    }
    Vec::new()
}

pub fn paint_backdrop(painter: &mut Painter) {
    if painter.dice.chance(0.35) {
        paint_photograph(painter);
    } else {
        let wall = painter.random_material();
        painter.fill(wall);
    }
    let most = *painter.dice.one_of(&[0, 4, 8, 16]);
    for _ in 0..painter.dice.count(0, most) {
        paint_anything(painter);
    }
}

pub fn paint_photograph(painter: &mut Painter) {
    let step = painter.dice.size(0.35, 1.8);
    let cutting = Cutting::upright(painter.scenes, step, &mut painter.dice);
    painter.fill(Material::Cutting(cutting));
}

fn paint_anything(painter: &mut Painter) {
    let place = painter.random_place(-5.0);
    match painter.dice.count(0, 11) {
        0..3 => paint_line(painter, place),
        10 => paint_strokes(painter, place),
        11 => paint_nest(painter, place),
        3..6 => {
            let radius_px = painter.dice.size(1.5, 18.0);
            paint_detail(painter, place, radius_px);
        }
        6 => paint_row(painter, place),
        _ => {
            let radius_px = painter.dice.size(6.0, 36.0);
            let axes = any_axes(painter, place, radius_px);
            Part::lump(painter).paint(painter, axes);
        }
    }
}

/// Often square to the picture, as made things are.
fn any_axes(painter: &mut Painter, place: Vec2, radius_px: f32) -> Axes {
    let dice = &mut painter.dice;
    let turn = if dice.chance(0.5) { dice.stray(0.3) } else { dice.angle() };
    let elongation = dice.size(0.6, 1.7);
    Axes::upright(place, radius_px).turned(turn).stretched(elongation, 1.0 / elongation)
}

/// Something that might have been an eye or a mouth elsewhere.
pub fn paint_detail(painter: &mut Painter, place: Vec2, radius_px: f32) {
    let axes = any_axes(painter, place, radius_px);
    match painter.dice.count(0, 3) {
        0 | 1 => Part::eye(painter).paint(painter, axes),
        2 => Part::mouth(painter, 4.0).paint(painter, axes.stretched(1.8, 0.45)),
        _ => Part::lump(painter).paint(painter, axes),
    }
}

/// A seam, an edge, a strap or a cable.
pub fn paint_line(painter: &mut Painter, place: Vec2) {
    let stain = Material::Ground(painter.dice.size(0.3, 1.5));
    let material = if painter.dice.chance(0.55) { stain } else { painter.random_material() };
    let dice = &mut painter.dice;
    let turn = if dice.chance(0.55) { dice.count(0, 1) as f32 * 1.57 + dice.stray(0.3) } else { dice.angle() };
    let half_length = dice.size(8.0, 60.0);
    let half_width = dice.size(0.4, 3.0);
    let sag = if dice.chance(0.35) { dice.between(-0.4, 0.4) * half_length } else { 0.0 };
    let shape = Shape { bend: sag / half_width, ..BOX };
    let finish = Finish::random(material, dice);
    painter.paint(&shape, Axes::upright(place, 1.0).turned(turn).stretched(half_length, half_width), &finish);
}

/// Slats, spokes, ribs or stalks: lines that run side by side or fan out.
fn paint_strokes(painter: &mut Painter, place: Vec2) {
    let material = painter.random_material();
    let dice = &mut painter.dice;
    let finish = Finish::random(material, dice);
    let half_length = dice.size(4.0, 25.0);
    let half_width = dice.size(0.4, 1.8);
    let spacing = half_width * dice.between(3.0, 7.0);
    let fanning = if dice.chance(0.5) { dice.stray(0.6) } else { 0.0 };
    let mut axes = Axes::upright(place, 1.0).turned(dice.angle());
    for _ in 0..dice.count(3, 9) {
        painter.paint(&BOX, axes.stretched(half_length, half_width), &finish);
        axes = axes.at(0.0, spacing).turned(fanning);
    }
}

/// A cup on its saucer, a wheel or a frame: outlines one inside another.
fn paint_nest(painter: &mut Painter, place: Vec2) {
    let radius_px = painter.dice.size(8.0, 34.0);
    let mut axes = any_axes(painter, place, radius_px);
    let outline = Shape::random(&mut painter.dice);
    for _ in 0..painter.dice.count(1, 4) {
        let material = painter.random_material();
        let dice = &mut painter.dice;
        let rim = if dice.chance(0.5) { dice.size(0.06, 0.3) } else { 0.0 };
        let finish = Finish::random(material, dice);
        let next = axes.at(dice.stray(0.3), dice.stray(0.4)).scaled(dice.between(0.5, 0.9));
        painter.paint(&Shape { rim, ..outline }, axes, &finish);
        axes = next;
    }
}

/// Keys, rivets, windows or print.
fn paint_row(painter: &mut Painter, place: Vec2) {
    let spacing_px = painter.dice.size(3.0, 12.0);
    let axes = any_axes(painter, place, spacing_px);
    let part = Part::eye(painter);
    let radius = painter.dice.between(0.2, 0.45);
    let columns = painter.dice.count(4, 7);
    for row in 0..painter.dice.count(1, 3) {
        for column in 0..columns {
            part.paint(painter, axes.at(column as f32, row as f32).scaled(radius));
        }
    }
}

/// Crumbs, spots, bubbles or glints, out to one unit of `axes`.
pub fn paint_specks(painter: &mut Painter, axes: Axes) {
    let part = Part::lump(painter);
    for _ in 0..painter.dice.count(4, 20) {
        let place = axes.to_picture(painter.dice.offset(1.0));
        let radius_px = painter.dice.size(0.5, 1.6);
        let speck = any_axes(painter, place, radius_px);
        part.paint(painter, speck);
    }
}
