//! The holes, knobs, slots and handles that can serve as eyes and mouths.

use super::axes::Axes;
use super::material::{Material, Pattern};
use super::painter::{Finish, Painter};
use super::shape::{BOX, Shape};
use crate::colour::Colour;
use crate::vector::Vec2;

/// A few shapes, which can be painted again and again.
#[derive(Clone)]
pub struct Part<'a> {
    pieces: Vec<Piece<'a>>,
    /// How well it serves as a feature, up to 1.
    pub aptness: f32,
    pub has_pupil: bool,
}

#[derive(Clone, Copy)]
struct Piece<'a> {
    shape: Shape,
    finish: Finish<'a>,
    /// Its centre, turn and radii, in the part's own axes.
    centre: Vec2,
    turn: f32,
    radii: Vec2,
}

impl<'a> Piece<'a> {
    fn new(shape: Shape, finish: Finish<'a>, scale: f32) -> Piece<'a> {
        Piece { shape, finish, centre: Vec2::new(0.0, 0.0), turn: 0.0, radii: Vec2::new(scale, scale) }
    }
}

impl<'a> Part<'a> {
    fn of(pieces: Vec<Piece<'a>>, aptness: f32) -> Part<'a> {
        Part { pieces, aptness, has_pupil: false }
    }

    pub fn paint(&self, painter: &mut Painter, axes: Axes) {
        for piece in &self.pieces {
            let axes = axes.at(piece.centre.x, piece.centre.y).turned(piece.turn);
            painter.paint(&piece.shape, axes.stretched(piece.radii.x, piece.radii.y), &piece.finish);
        }
    }

    pub fn eye(painter: &mut Painter<'a>) -> Part<'a> {
        let shape = Shape::random(&mut painter.dice);
        match painter.dice.count(0, 99) {
            0..26 => Part::of(hole(shape, painter), 1.0),
            26..44 => Part { has_pupil: true, ..Part::of(eyeball(shape, painter), 1.0) },
            44..62 => Part::of(rings(shape, painter), 1.0),
            62..80 => Part::of(vec![Piece::new(shape, any_finish(painter), 1.0)], 0.9),
            80..90 => Part::of(vec![Piece::new(shape, dent_or_bump(painter), 1.0)], 0.9),
            90..94 => Part::of(lamp(shape, painter), 0.95),
            94..97 => Part::of(vec![Piece::new(Shape { rim: 0.45, ..shape }, any_finish(painter), 1.0)], 0.9),
            _ => Part::of(cross(painter), 0.8),
        }
    }

    /// `elongation` is its width over its height.
    pub fn mouth(painter: &mut Painter<'a>, elongation: f32) -> Part<'a> {
        let dice = &mut painter.dice;
        let mut shape = Shape::random(dice);
        shape.taper *= dice.between(0.3, 1.0);
        // More of them smile than frown, as in the pictures that people think worth taking.
        let curve = if dice.chance(0.6) { dice.between(-0.55, 0.85) } else { 0.0 };
        shape.bend = curve * elongation.min(8.0) * 0.75;

        let pieces = match dice.count(0, 99) {
            0..38 => hole(shape, painter),
            38..56 => teeth(shape, painter),
            56..66 => rings(shape, painter),
            66..80 => vec![Piece::new(shape, any_finish(painter), 1.0)],
            80..88 => vec![Piece::new(shape, dent_or_bump(painter), 1.0)],
            88..94 => vec![Piece::new(Shape { rim: 0.4, ..shape }, any_finish(painter), 1.0)],
            _ => beads(shape.bend, elongation, painter),
        };
        Part::of(pieces, if curve.abs() > 0.2 { 1.0 } else { 0.95 })
    }

    /// One plain shape.
    pub fn lump(painter: &mut Painter<'a>) -> Part<'a> {
        let shape = Shape::random(&mut painter.dice);
        let finish = if painter.dice.chance(0.35) { dent_or_bump(painter) } else { any_finish(painter) };
        Part::of(vec![Piece::new(shape, finish, 1.0)], 0.8)
    }
}

fn any_finish<'a>(painter: &mut Painter<'a>) -> Finish<'a> {
    let material = painter.random_material();
    Finish::random(material, &mut painter.dice)
}

fn dent_or_bump<'a>(painter: &mut Painter<'a>) -> Finish<'a> {
    let dice = &mut painter.dice;
    let material = Material::Ground(dice.between(0.6, 1.15));
    let finish = if dice.chance(0.5) { Finish::hollow(material, dice) } else { Finish::raised(material, dice) };
    Finish { shadow: dice.between(0.3, 0.8), softness_px: dice.size(1.0, 2.5), ..finish }
}

fn darkness<'a>(painter: &mut Painter<'a>) -> Finish<'a> {
    let dark = painter.dice.dark_colour();
    let stain = Material::Ground(painter.dice.between(0.05, 0.6));
    let material = if painter.dice.chance(0.5) { stain } else { painter.material_of(dark) };
    let finish = Finish::random(material, &mut painter.dice);
    let is_smudge = painter.dice.chance(0.12);
    Finish { softness_px: if is_smudge { painter.dice.between(2.0, 5.0) } else { finish.softness_px }, ..finish }
}

/// Something dark, perhaps with a lip round it, or with something showing inside.
fn hole<'a>(shape: Shape, painter: &mut Painter<'a>) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    if painter.dice.chance(0.3) {
        pieces.push(Piece::new(shape, dent_or_bump(painter), painter.dice.between(1.15, 1.5)));
    }
    pieces.push(Piece::new(shape, darkness(painter), 1.0));
    if painter.dice.chance(0.25) {
        let inner = Piece::new(shape, any_finish(painter), painter.dice.between(0.3, 0.65));
        pieces.push(Piece { centre: painter.dice.offset(0.35), ..inner });
    }
    pieces
}

fn eyeball<'a>(shape: Shape, painter: &mut Painter<'a>) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    if painter.dice.chance(0.3) {
        pieces.push(Piece::new(shape, darkness(painter), painter.dice.between(1.1, 1.4)));
    }
    let white = if painter.dice.chance(0.7) { painter.dice.light_colour() } else { painter.dice.colour() };
    pieces.push(Piece::new(shape, Finish::random(Material::Plain(white), &mut painter.dice), 1.0));
    let pupil = Piece::new(Shape::default(), darkness(painter), painter.dice.between(0.25, 0.7));
    pieces.push(Piece { centre: painter.dice.offset(0.3), ..pupil });
    pieces
}

/// Like a dial, a rivet or a window in its frame.
fn rings<'a>(shape: Shape, painter: &mut Painter<'a>) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    let mut scale = 1.1;
    for _ in 0..painter.dice.count(2, 4) {
        let finish = match painter.dice.count(0, 2) {
            0 => darkness(painter),
            1 => dent_or_bump(painter),
            _ => any_finish(painter),
        };
        pieces.push(Piece::new(shape, finish, scale));
        scale *= painter.dice.between(0.45, 0.85);
    }
    pieces
}

fn lamp<'a>(shape: Shape, painter: &mut Painter<'a>) -> Vec<Piece<'a>> {
    let light = Material::Plain(painter.dice.light_colour());
    vec![Piece::new(shape, Finish::random(light, &mut painter.dice), 1.0)]
}

fn cross<'a>(painter: &mut Painter<'a>) -> Vec<Piece<'a>> {
    let bar =
        Piece { radii: Vec2::new(1.0, 0.3), turn: painter.dice.angle(), ..Piece::new(BOX, any_finish(painter), 1.0) };
    vec![bar, Piece { turn: bar.turn + 1.57, ..bar }]
}

/// A dark opening with a grille, or a row of teeth, in it.
fn teeth<'a>(shape: Shape, painter: &mut Painter<'a>) -> Vec<Piece<'a>> {
    let opening = Piece::new(shape, darkness(painter), 1.0);
    let dice = &mut painter.dice;
    let turn = if dice.chance(0.75) { dice.stray(0.3) } else { 1.57 };
    let material = Material::Patterned {
        colours: [dice.light_colour() * dice.between(0.5, 1.0), dice.colour() * dice.between(0.0, 0.8)],
        pattern: *dice.one_of(&[Pattern::Lines, Pattern::Stripes, Pattern::Tiles]),
        repeats: Axes::upright(dice.offset(9.0), dice.size(2.6, 7.0)).turned(turn).inverse(),
    };
    let height = dice.between(0.3, 0.9);
    let row = Piece {
        centre: Vec2::new(0.0, (1.0 - height) * dice.between(-1.0, 0.4)),
        radii: Vec2::new(0.88, height),
        ..Piece::new(Shape { bend: 0.77 * shape.bend / height, ..shape }, Finish::flat(material), 1.0)
    };
    vec![opening, row]
}

/// Like a chain or a zip.
fn beads<'a>(bend: f32, elongation: f32, painter: &mut Painter<'a>) -> Vec<Piece<'a>> {
    let count = (elongation as usize).clamp(4, 10);
    let bead = Piece::new(Shape::random(&mut painter.dice), any_finish(painter), 1.0);
    let mut pieces = Vec::new();
    for index in 0..count {
        let across = (2 * index + 1) as f32 / count as f32 - 1.0;
        let centre = Vec2::new(across, -bend * (across * across - 0.4));
        pieces.push(Piece { centre, radii: Vec2::new(0.85 / count as f32, 1.0), ..bead });
    }
    pieces
}

/// A plain colour with no relief.
pub fn stain<'a>(colour: Colour, softness_px: f32) -> Finish<'a> {
    Finish { softness_px, ..Finish::flat(Material::Plain(colour)) }
}
