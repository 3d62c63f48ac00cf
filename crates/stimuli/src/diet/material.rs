//! What a shape is filled with.

use super::axes::Axes;
use super::dice::Dice;
use super::shape::wave;
use crate::colour::Colour;
use crate::field::smoothstep;
use crate::picture::RgbImage;
use crate::vector::Vec2;

#[derive(Clone, Copy)]
pub enum Material<'a> {
    /// Whatever lies beneath, times this gain: a dent, a bump or a stain.
    Ground(f32),
    Plain(Colour),
    /// A piece of a photograph.
    Cutting(Cutting<'a>),
    /// A colour, lighter and darker as a piece of a photograph is.
    Grained {
        colour: Colour,
        grain: Cutting<'a>,
        strength: f32,
    },
    /// Two colours, with one repeat to each unit of `repeats`.
    Patterned {
        colours: [Colour; 2],
        pattern: Pattern,
        repeats: Axes,
    },
}

#[derive(Clone, Copy)]
pub enum Pattern {
    Stripes,
    Lines,
    Tiles,
    Plaid,
    Dots,
}

impl<'a> Material<'a> {
    pub fn random(scenes: &'a [RgbImage], dice: &mut Dice) -> Material<'a> {
        let colour = dice.colour();
        match dice.count(0, 99) {
            0..14 => Material::Cutting(Cutting::random(scenes, dice)),
            14..28 => Material::patterned(colour, dice),
            _ => Material::of_colour(colour, scenes, dice),
        }
    }

    /// Smooth or grained.
    pub fn of_colour(colour: Colour, scenes: &'a [RgbImage], dice: &mut Dice) -> Material<'a> {
        if dice.chance(0.3) {
            return Material::Plain(colour);
        }
        Material::Grained { colour, grain: Cutting::random(scenes, dice), strength: dice.size(0.2, 1.8) }
    }

    pub fn patterned(colour: Colour, dice: &mut Dice) -> Material<'a> {
        let patterns = [Pattern::Stripes, Pattern::Lines, Pattern::Tiles, Pattern::Plaid, Pattern::Dots];
        let other = if dice.chance(0.6) { colour * dice.between(0.2, 0.9) } else { dice.colour() };
        let angle = if dice.chance(0.6) { dice.count(0, 1) as f32 * 1.57 + dice.stray(0.3) } else { dice.angle() };
        let repeat = Axes::upright(dice.offset(50.0), dice.size(3.0, 20.0)).turned(angle);
        let repeats = repeat.stretched(dice.size(0.8, 1.8), 1.0).sloped(dice.stray(0.4)).inverse();
        Material::Patterned { colours: [colour, other], pattern: *dice.one_of(&patterns), repeats }
    }

    #[inline]
    pub fn colour_at(&self, place: Vec2, beneath: Colour) -> Colour {
        match *self {
            Material::Ground(gain) => beneath * gain,
            Material::Plain(colour) => colour,
            Material::Cutting(cutting) => cutting.colour_at(place),
            Material::Grained { colour, grain, strength } => {
                colour * (1.0 + strength * (grain.colour_at(place).luminance() - 0.45)).max(0.1)
            }
            Material::Patterned { colours: [first, second], pattern, repeats } => {
                first.toward(second, pattern.share_of_second(repeats.to_picture(place)))
            }
        }
    }
}

impl Pattern {
    #[inline]
    fn share_of_second(self, place: Vec2) -> f32 {
        let across = wave(place.x);
        let down = wave(place.y);
        match self {
            Pattern::Stripes => smoothstep(-0.6, 0.6, across),
            Pattern::Lines => smoothstep(0.5, 1.0, across),
            Pattern::Tiles => smoothstep(0.6, 1.0, across.max(down)),
            Pattern::Plaid => (smoothstep(-0.5, 0.5, across) + smoothstep(-0.5, 0.5, down)) / 2.0,
            Pattern::Dots => smoothstep(0.6, 1.3, across + down),
        }
    }
}

/// A photograph, turned, enlarged and moved so that it covers the picture.
#[derive(Clone, Copy)]
pub struct Cutting<'a> {
    scene: &'a RgbImage,
    /// From the picture's pixels to the photograph's.
    to_scene: Axes,
}

impl<'a> Cutting<'a> {
    /// At any angle, and often drawn out into streaks or enlarged into a blur.
    pub fn random(scenes: &'a [RgbImage], dice: &mut Dice) -> Cutting<'a> {
        let streak = if dice.chance(0.3) { dice.size(0.1, 1.0) } else { 1.0 };
        let cutting = Cutting::upright(scenes, dice.size(0.12, 1.5), dice);
        let to_scene = cutting.to_scene.turned(dice.angle()).stretched(streak, 1.0).turned(dice.angle());
        Cutting { to_scene, ..cutting }
    }

    /// With this many of the photograph's pixels to one of the picture's.
    pub fn upright(scenes: &'a [RgbImage], step: f32, dice: &mut Dice) -> Cutting<'a> {
        // Most pictures then stay within the photograph, and show no fold.
        const PICTURE_PX: f32 = 96.0;
        let scene = dice.one_of(scenes);
        let mut start = |side: u32| dice.between(0.0, (side as f32 - step * PICTURE_PX).max(0.0));
        let origin = Vec2::new(start(scene.width()), start(scene.height()));
        Cutting { scene, to_scene: Axes::upright(origin, step) }
    }

    /// By bilinear interpolation. Beyond its edges the photograph folds back on itself.
    #[inline]
    pub fn colour_at(&self, place: Vec2) -> Colour {
        let in_scene = self.to_scene.to_picture(place);
        let (width, height) = self.scene.dimensions();
        let x = folded(in_scene.x, width);
        let y = folded(in_scene.y, height);
        let (pixels, _) = self.scene.as_chunks::<3>();
        let pixel = |x: i32, y: i32| {
            let index = (y * width as i32 + x) as usize;
            Colour(pixels[index.min(pixels.len() - 1)].map(f32::from))
        };

        let left = x as i32;
        let top = y as i32;
        let along_row = |row: i32| pixel(left, row).toward(pixel(left + 1, row), x - left as f32);
        along_row(top).toward(along_row(top + 1), y - top as f32) * (1.0 / 255.0)
    }
}

#[inline]
fn folded(place: f32, side: u32) -> f32 {
    let last = (side as i32 - 1) as f32;
    (last - (last - place.abs()).abs()).abs().min(last)
}
