//! The kinds of chance that the pictures are drawn with.

use crate::colour::Colour;
use crate::vector::Vec2;
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use std::f32::consts::TAU;

pub struct Dice {
    pub rng: Rng,
}

impl Dice {
    pub fn new(seed: Seed) -> Dice {
        Dice { rng: seed.rng() }
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.rng.random::<f32>() < probability
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.rng.random::<f32>()
    }

    /// Both ends can come up.
    pub fn count(&mut self, least: usize, most: usize) -> usize {
        self.rng.random_range(least..=most)
    }

    /// Even on a logarithmic scale, as suits sizes and ratios.
    pub fn size(&mut self, least: f32, most: f32) -> f32 {
        self.between(least.ln(), most.ln()).exp()
    }

    /// From `-most` to `most`, and usually much nearer to zero.
    pub fn stray(&mut self, most: f32) -> f32 {
        most * self.between(-1.0, 1.0) * self.between(0.0, 1.0)
    }

    /// 1 or -1.
    pub fn sign(&mut self) -> f32 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    /// In radians.
    pub fn angle(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    /// In a square about the origin.
    pub fn offset(&mut self, most: f32) -> Vec2 {
        Vec2::new(self.between(-most, most), self.between(-most, most))
    }

    pub fn one_of<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        choices.choose(&mut self.rng).expect("there is a choice")
    }

    pub fn shuffle<T>(&mut self, things: &mut [T]) {
        things.shuffle(&mut self.rng);
    }

    /// Each choice comes up in proportion to its number.
    pub fn weighted<T: Copy>(&mut self, choices: &[(T, u32)]) -> T {
        choices.choose_weighted(&mut self.rng, |&(_, weight)| weight).expect("a choice has weight").0
    }

    /// Most things are grey or some shade of brown, and a few are bright.
    pub fn colour(&mut self) -> Colour {
        let vivid = if self.chance(0.35) {
            let green = self.between(0.45, 0.9);
            Colour([1.0, green, green * self.between(0.3, 0.9)])
        } else {
            let mut channels = [(); 3].map(|()| self.between(0.0, 1.0));
            channels[self.count(0, 2)] = 1.0;
            Colour(channels)
        };
        let saturation = if self.chance(0.35) { self.between(0.0, 0.2) } else { self.between(0.2, 1.0) };
        Colour::grey(1.0).toward(vivid, saturation) * self.between(0.12, 1.0)
    }

    pub fn dark_colour(&mut self) -> Colour {
        self.colour() * self.between(0.0, 0.3)
    }

    pub fn light_colour(&mut self) -> Colour {
        self.colour().toward(Colour::grey(1.0), self.between(0.5, 1.0))
    }
}
