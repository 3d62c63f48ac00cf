//! The network behind the `prototype` method. It turns a pattern-sized window of a picture into a unit vector, such that
//! a piece of noise matches itself when it is moved, turned or resized a little, and matches nothing else.
//!
//! Large turns and flips are left to the choice of prototypes, which is how each can be switched off.

use super::alignment::BLUR_PX;
use crate::compute::{Compute, values};
use crate::layers::{Layers, Mode, Spec, through};
use crate::weights::{Error, Weights};
use burn::tensor::Tensor;
use pareido_core::geometry::Point;
use pareido_stimuli::field::Field;
use pareido_stimuli::noise::THRESHOLD_SD;
use pareido_stimuli::pattern::{Pattern, RADIUS, View};
use pareido_stimuli::picture::{self, Picture};
use std::path::Path;

const BUILT_IN: &[u8] = include_bytes!("../../assets/backbone.safetensors");

/// Pictures are brought to this height, and then read in blocks of 2×2 pixels.
pub(super) const HEIGHT_PX: usize = 120;
pub(super) const WINDOW_PX: usize = (2.0 * RADIUS * HEIGHT_PX as f64) as usize;
pub(super) const STRIDE_PX: usize = 4;
pub(super) const INPUTS: usize = WINDOW_PX * WINDOW_PX / 4;
pub(super) const VECTOR: usize = 64;
const HIDDEN: usize = 384;
/// A panorama is squeezed to this many heights across.
const MAX_ASPECT: usize = 8;
/// How fast noise rises across an edge, in standard deviations per pixel.
const EDGE_SLOPE: f32 = 0.45;

pub(super) fn specs() -> [Spec; 3] {
    [
        Spec::conv("layers.0", INPUTS, HIDDEN, 1).relu(),
        Spec::conv("layers.1", HIDDEN, HIDDEN, 1).relu(),
        Spec::conv("layers.2", HIDDEN, VECTOR, 1),
    ]
}

/// A unit vector for each window of [`INPUTS`] values.
pub(super) fn embed(layers: &Layers, windows: Vec<f32>, compute: &Compute) -> Tensor<2> {
    let count = windows.len() / INPUTS;
    let x = through(layers, compute.tensor(windows, [1, count, 1, INPUTS]));
    let x = x.reshape([count, VECTOR]);
    x.clone() / (x.square().sum_dim(1) + 1e-12).sqrt()
}

/// Appends the window whose corner is at `(left, top)` of a picture with values from 0 to 1.
fn read_window(picture: &Field, left: usize, top: usize, windows: &mut Vec<f32>) {
    for y in (top..top + WINDOW_PX).step_by(2) {
        let [upper, lower] = [y, y + 1].map(|y| picture.row(y)[left..left + WINDOW_PX].as_chunks::<2>().0);
        windows.extend(upper.iter().zip(lower).map(|([a, b], [c, d])| (a + b + c + d) * 0.5 - 1.0));
    }
}

/// Noise as it would look once thresholded at full size and shrunk.
pub(super) fn shades(noise: &Field) -> Field {
    noise.map(|value| (0.5 + (value - THRESHOLD_SD) / EDGE_SLOPE).clamp(0.0, 1.0))
}

/// Appends a window-sized field of noise.
pub(super) fn read_noise(noise: &Field, windows: &mut Vec<f32>) {
    read_window(&shades(noise), 0, 0, windows);
}

/// Appends a window that holds the pattern alone, on grey.
pub(super) fn read_alone(pattern: &Pattern, view: View, windows: &mut Vec<f32>) {
    let (mut grey, middle) = (Field::filled(WINDOW_PX, WINDOW_PX, THRESHOLD_SD), WINDOW_PX as f64 / 2.0);
    pattern.paste(&mut grey, HEIGHT_PX, Point { x: middle, y: middle }, view);
    read_noise(&grey, windows);
}

/// The vectors of a picture's windows, row by row.
pub(super) struct Cells {
    pub vectors: Vec<f32>,
    columns: usize,
    /// At [`HEIGHT_PX`], and blurred for alignment.
    pub picture: Field,
}

impl Cells {
    /// In pixels of the picture at [`HEIGHT_PX`].
    pub fn centre(&self, cell: usize) -> Point {
        let [x, y] = [cell % self.columns, cell / self.columns].map(|index| (index * STRIDE_PX + WINDOW_PX / 2) as f64);
        Point { x, y }
    }
}

#[derive(Debug)]
pub struct Backbone(pub(super) Layers);

impl Backbone {
    /// The weights in a file, or with no file the built-in ones.
    pub fn open(file: Option<&Path>) -> Result<Backbone, Error> {
        let weights = Weights::read_or(file, BUILT_IN)?;
        Ok(Backbone(Layers::load(specs(), &weights, &Compute::default())?.in_mode(Mode::Frozen)))
    }

    pub fn weights(&self) -> Weights {
        self.0.export()
    }

    pub(super) fn cells(&self, picture: &Picture) -> Cells {
        let width_px = picture.width() as usize * HEIGHT_PX / picture.height() as usize;
        let width_px = width_px.clamp(WINDOW_PX, MAX_ASPECT * HEIGHT_PX);
        let small = Field::luminance(&picture::resized(picture, width_px as u32, HEIGHT_PX as u32));
        let corners = |size: usize| (0..size - WINDOW_PX + 1).step_by(STRIDE_PX);
        let mut windows = Vec::with_capacity(corners(width_px).len() * corners(HEIGHT_PX).len() * INPUTS);
        for top in corners(HEIGHT_PX) {
            corners(width_px).for_each(|left| read_window(&small, left, top, &mut windows));
        }
        Cells { vectors: self.vectors(windows), columns: corners(width_px).len(), picture: small.blurred(BLUR_PX) }
    }

    /// The vector of each pattern in each view, pattern by pattern.
    pub(super) fn prototypes(&self, patterns: &[Pattern], views: &[View]) -> Vec<f32> {
        let of_one = |pattern| {
            let mut windows = Vec::new();
            views.iter().for_each(|&view| read_alone(pattern, view, &mut windows));
            self.vectors(windows)
        };
        patterns.iter().flat_map(of_one).collect()
    }

    fn vectors(&self, windows: Vec<f32>) -> Vec<f32> {
        values(embed(&self.0, windows, &Compute::default()))
    }
}
