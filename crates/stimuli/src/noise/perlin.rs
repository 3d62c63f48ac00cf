//! Perlin's gradient noise with his quintic fade, in octaves.

use super::Noise;
use crate::field::{Field, lerp};
use pareido_core::seed::Rng;
use rand::RngExt;
use std::f32::consts::TAU;

const OCTAVES: i32 = 3;
/// Lattice cells per cycle of the corner frequency; it gives blobs the size of the spectral noise's.
const CELLS_PER_CYCLE: f32 = 1.2;
/// Of one octave with unit gradients.
const OCTAVE_SD: f32 = 0.2154;

pub fn field(noise: &Noise, width: usize, height: usize, rng: &mut Rng) -> Field {
    // An octave holds twice the frequencies in each direction, so its deviation falls one power slower than amplitude.
    let weight = |octave: i32| 2f32.powf(octave as f32 * (1.0 - noise.exponent));
    let sd = OCTAVE_SD * (0..OCTAVES).map(|octave| weight(octave).powi(2)).sum::<f32>().sqrt();
    let mut field = Field::filled(width, height, 0.0);
    for octave in 0..OCTAVES {
        add_octave(&mut field, CELLS_PER_CYCLE * noise.cycles * 2f32.powi(octave), weight(octave) / sd, rng);
    }
    field
}

fn add_octave(field: &mut Field, cells_down: f32, amplitude: f32, rng: &mut Rng) {
    let columns = (cells_down * (field.width as f32 / field.height as f32)) as usize + 3;
    let gradient = |(sin, cos): (f32, f32)| [amplitude * cos, amplitude * sin];
    let count = columns * (cells_down as usize + 3);
    let gradients: Vec<[f32; 2]> = (0..count).map(|_| gradient(rng.random_range(0.0..TAU).sin_cos())).collect();
    let cells_per_px = cells_down / field.height as f32;
    let [across, down] = [field.width, field.height].map(|size| places(size, cells_per_px, rng.random()));
    let mut lines = vec![[0.0; 2]; columns];
    for (row, &(cell, dy, fade)) in field.values.chunks_exact_mut(field.width).zip(&down) {
        // Along a row, each lattice column contributes a straight line: its slope and its value at the column.
        for (column, line) in lines.iter_mut().enumerate() {
            let (above, below) = (gradients[cell * columns + column], gradients[(cell + 1) * columns + column]);
            *line = [lerp(above[0], below[0], fade), lerp(above[1] * dy, below[1] * (dy - 1.0), fade)];
        }
        for (value, &(cell, dx, fade)) in row.iter_mut().zip(&across) {
            let (left, right) = (lines[cell], lines[cell + 1]);
            *value += lerp(left[0] * dx + left[1], right[0] * (dx - 1.0) + right[1], fade);
        }
    }
}

/// For each pixel: its lattice cell, how far into the cell it lies, and the fade there.
fn places(size: usize, cells_per_px: f32, offset: f32) -> Vec<(usize, f32, f32)> {
    let place = |pixel: usize| {
        let at = (pixel as f32 + 0.5) * cells_per_px + offset;
        let t = at.fract();
        (at as usize, t, t * t * t * (t * (6.0 * t - 15.0) + 10.0))
    };
    (0..size).map(place).collect()
}
