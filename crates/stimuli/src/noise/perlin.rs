//! Perlin's gradient noise with his quintic fade, in octaves.
//!
//! An octave is a square lattice with a random gradient at each corner. A pixel takes, from each corner of its cell,
//! the dot product of the gradient with its own offset from that corner, and interpolates between the four by the fade.

use super::power_law::PowerLaw;
use crate::field::{Field, lerp};
use pareido_core::seed::Rng;
use rand::RngExt;
use std::f32::consts::TAU;

const OCTAVES: i32 = 3;
/// Lattice cells per cycle of the corner frequency; it gives blobs the size of the spectral noise's.
const CELLS_PER_CYCLE: f32 = 1.2;
/// The standard deviation of one octave with unit gradients.
const OCTAVE_SD: f32 = 0.2154;
/// Beyond the whole cells along a side: one for a part of a cell, one for the random shift, and one to close the last.
const SPARE_CORNERS: usize = 3;

/// A field of standard deviation 1.
pub fn field(law: PowerLaw, width: usize, height: usize, rng: &mut Rng) -> Field {
    // An octave holds twice the frequencies in each direction, so its deviation falls one power slower than amplitude.
    let weight = |octave: i32| 2f32.powf(octave as f32 * (1.0 - law.exponent));
    // The octaves are independent, so their variances add.
    let sum_of_squares: f32 = (0..OCTAVES).map(|octave| weight(octave).powi(2)).sum();
    let sd = OCTAVE_SD * sum_of_squares.sqrt();

    let mut field = Field::filled(width, height, 0.0);
    for octave in 0..OCTAVES {
        let cells_down = CELLS_PER_CYCLE * law.corner * 2f32.powi(octave);
        add_octave(&mut field, cells_down, weight(octave) / sd, rng);
    }
    field
}

fn add_octave(field: &mut Field, cells_down: f32, amplitude: f32, rng: &mut Rng) {
    let cells_across = cells_down * (field.width as f32 / field.height as f32);
    let columns = cells_across as usize + SPARE_CORNERS;
    let rows = cells_down as usize + SPARE_CORNERS;
    let gradients: Vec<LatticeGradient> =
        (0..columns * rows).map(|_| LatticeGradient::random(amplitude, rng)).collect();

    // The lattice is shifted at random, since the noise is always 0 at its corners.
    let cells_per_px = cells_down / field.height as f32;
    let places_across = lattice_places(field.width, cells_per_px, rng.random());
    let places_down = lattice_places(field.height, cells_per_px, rng.random());

    let mut ramps = vec![Ramp::default(); columns];
    for (row, down) in field.values.chunks_exact_mut(field.width).zip(&places_down) {
        for (column, ramp) in ramps.iter_mut().enumerate() {
            let above = gradients[down.cell * columns + column];
            let below = gradients[(down.cell + 1) * columns + column];
            *ramp = Ramp::between(above, below, down);
        }
        for (value, across) in row.iter_mut().zip(&places_across) {
            let from_left = ramps[across.cell].at(across.offset);
            let from_right = ramps[across.cell + 1].at(across.offset - 1.0);
            *value += lerp(from_left, from_right, across.fade);
        }
    }
}

#[derive(Clone, Copy)]
struct LatticeGradient {
    x: f32,
    y: f32,
}

impl LatticeGradient {
    fn random(length: f32, rng: &mut Rng) -> LatticeGradient {
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        LatticeGradient { x: length * cos, y: length * sin }
    }
}

/// What one column of the lattice gives to one row of pixels, once its corners above and below are interpolated.
/// It is a straight line, so most of the work is done once for the row and not for each pixel.
#[derive(Clone, Copy, Default)]
struct Ramp {
    slope: f32,
    at_column: f32,
}

impl Ramp {
    fn between(above: LatticeGradient, below: LatticeGradient, down: &LatticePlace) -> Ramp {
        Ramp {
            slope: lerp(above.x, below.x, down.fade),
            at_column: lerp(above.y * down.offset, below.y * (down.offset - 1.0), down.fade),
        }
    }

    /// At `offset` cells to the right of the column.
    fn at(&self, offset: f32) -> f32 {
        self.slope * offset + self.at_column
    }
}

/// Where a pixel lies in the lattice, along one axis.
struct LatticePlace {
    cell: usize,
    /// How far into the cell, from 0 to 1.
    offset: f32,
    /// The weight of the cell's far side.
    fade: f32,
}

/// For each of `size` pixels, in a lattice shifted by `shift` cells.
fn lattice_places(size: usize, cells_per_px: f32, shift: f32) -> Vec<LatticePlace> {
    let mut places = Vec::with_capacity(size);
    for pixel in 0..size {
        let cells = (pixel as f32 + 0.5) * cells_per_px + shift;
        let offset = cells.fract();
        places.push(LatticePlace { cell: cells as usize, offset, fade: fade(offset) });
    }
    places
}

/// `6t⁵ − 15t⁴ + 10t³`, whose first two derivatives are 0 at both ends, so that no cell's edge shows.
fn fade(t: f32) -> f32 {
    t * t * t * (t * (6.0 * t - 15.0) + 10.0)
}
