//! The network behind the `prototype` method. It turns a pattern-sized window of a picture into a unit vector, such
//! that a piece of noise matches itself when it is moved, turned or resized a little, and matches nothing else.
//!
//! Large turns and flips are left to the choice of prototypes, which is how each can be switched off.

use crate::compute::{Compute, values};
use crate::layers::{Layers, Mode, Spec, through};
use crate::weights::{Error, Weights};
use burn::tensor::Tensor;
use pareido_core::geometry::Point;
use pareido_stimuli::field::Field;
use pareido_stimuli::noise::THRESHOLD_SD;
use pareido_stimuli::pattern::{Pattern, PatternView, RADIUS};
use pareido_stimuli::picture::{self, Picture};
use std::path::Path;

const BUILT_IN: &[u8] = include_bytes!("../../assets/backbone.safetensors");

/// Pictures are brought to this height.
pub(super) const HEIGHT_PX: usize = 120;
/// The side of a window, which is a pattern's usual diameter.
pub(super) const WINDOW_PX: usize = (2.0 * RADIUS * HEIGHT_PX as f64) as usize;
/// The distance between neighbouring windows.
pub(super) const STRIDE_PX: usize = 4;
/// The network reads a window as the means of its 2×2 blocks of pixels.
pub(super) const INPUTS: usize = WINDOW_PX * WINDOW_PX / 4;
/// The numbers in a window's vector.
pub(super) const VECTOR_LENGTH: usize = 64;
const HIDDEN: usize = 384;
/// Pictures and patterns are blurred by this before they are aligned, as softer edges draw a fit in from further off.
pub(super) const ALIGNMENT_BLUR_PX: f32 = 1.0;
/// A panorama is squeezed to this many heights across.
const MAX_ASPECT: usize = 8;
/// How fast noise rises across an edge, in standard deviations per pixel.
const EDGE_SLOPE: f32 = 0.45;
/// Keeps a vector of zeros from being divided by zero.
const SQUARED_LENGTH_FLOOR: f64 = 1e-12;

/// Three fully connected layers, written as 1×1 convolutions.
pub(super) fn specs() -> [Spec; 3] {
    [
        Spec::conv("layers.0", INPUTS, HIDDEN, 1).relu(),
        Spec::conv("layers.1", HIDDEN, HIDDEN, 1).relu(),
        Spec::conv("layers.2", HIDDEN, VECTOR_LENGTH, 1),
    ]
}

/// A unit vector for each window of [`INPUTS`] values, as `[windows, VECTOR]`.
pub(super) fn embed(layers: &Layers, windows: Vec<f32>, compute: &Compute) -> Tensor<2> {
    // The layers take each window for one pixel of a picture.
    let count = windows.len() / INPUTS;
    let windows = compute.tensor(windows, [1, count, 1, INPUTS]);
    let vectors = through(layers, windows).reshape([count, VECTOR_LENGTH]);
    let lengths = (vectors.clone().square().sum_dim(1) + SQUARED_LENGTH_FLOOR).sqrt();
    vectors / lengths
}

/// Appends the window whose corner is at `(left, top)` of a picture with values from 0 to 1. Each input is the mean of
/// a 2×2 block, rescaled to run from -1 to 1.
fn push_window(picture: &Field, left: usize, top: usize, windows: &mut Vec<f32>) {
    for y in (top..top + WINDOW_PX).step_by(2) {
        let (upper, _) = picture.row(y)[left..left + WINDOW_PX].as_chunks::<2>();
        let (lower, _) = picture.row(y + 1)[left..left + WINDOW_PX].as_chunks::<2>();
        windows.extend(upper.iter().zip(lower).map(|([a, b], [c, d])| (a + b + c + d) * 0.5 - 1.0));
    }
}

/// Noise as it would look once thresholded at full size and shrunk: 0 or 1, with grey along the edges.
pub(super) fn soft_thresholded(noise: &Field) -> Field {
    noise.map(|value| (0.5 + (value - THRESHOLD_SD) / EDGE_SLOPE).clamp(0.0, 1.0))
}

/// Appends a window-sized field of noise.
pub(super) fn push_noise_window(noise: &Field, windows: &mut Vec<f32>) {
    push_window(&soft_thresholded(noise), 0, 0, windows);
}

/// Appends a window that holds the pattern alone, on grey.
pub(super) fn push_pattern_window(pattern: &Pattern, view: PatternView, windows: &mut Vec<f32>) {
    let mut grey = Field::filled(WINDOW_PX, WINDOW_PX, THRESHOLD_SD);
    let middle = WINDOW_PX as f64 / 2.0;
    pattern.paste(&mut grey, HEIGHT_PX, Point { x: middle, y: middle }, view);
    push_noise_window(&grey, windows);
}

/// Where the windows start along a side of this length.
fn window_starts(side_px: usize) -> impl ExactSizeIterator<Item = usize> {
    (0..side_px - WINDOW_PX + 1).step_by(STRIDE_PX)
}

/// A picture as a grid of overlapping windows, or cells.
pub(super) struct Cells {
    /// Each cell's vector, row by row.
    pub vectors: Vec<f32>,
    columns: usize,
    /// At [`HEIGHT_PX`], and blurred for alignment.
    pub picture: Field,
}

impl Cells {
    /// In pixels of the picture at [`HEIGHT_PX`].
    pub fn centre(&self, cell: usize) -> Point {
        let centre_px = |index: usize| (index * STRIDE_PX + WINDOW_PX / 2) as f64;
        Point { x: centre_px(cell % self.columns), y: centre_px(cell / self.columns) }
    }
}

/// The trained network, with frozen layers.
#[derive(Debug)]
pub struct Backbone {
    layers: Layers,
}

impl Backbone {
    /// The weights in a file, or with no file the built-in ones.
    pub fn open(file: Option<&Path>) -> Result<Backbone, Error> {
        let weights = Weights::read_or(file, BUILT_IN)?;
        let layers = Layers::load(specs(), &weights, &Compute::default())?;
        Ok(Backbone::from_layers(&layers))
    }

    pub(super) fn from_layers(layers: &Layers) -> Backbone {
        Backbone { layers: layers.in_mode(Mode::Frozen) }
    }

    pub fn weights(&self) -> Weights {
        self.layers.export()
    }

    pub(super) fn cells(&self, picture: &Picture) -> Cells {
        let width_px = picture.width() as usize * HEIGHT_PX / picture.height() as usize;
        let width_px = width_px.clamp(WINDOW_PX, MAX_ASPECT * HEIGHT_PX);
        let small = Field::luminance(&picture::resized(picture, width_px as u32, HEIGHT_PX as u32));

        let columns = window_starts(width_px).len();
        let rows = window_starts(HEIGHT_PX).len();
        let mut windows = Vec::with_capacity(rows * columns * INPUTS);
        for top in window_starts(HEIGHT_PX) {
            for left in window_starts(width_px) {
                push_window(&small, left, top, &mut windows);
            }
        }
        Cells { vectors: self.vectors(windows), columns, picture: small.blurred(ALIGNMENT_BLUR_PX) }
    }

    /// The vector of each pattern in each view, pattern by pattern.
    pub(super) fn prototypes(&self, patterns: &[Pattern], views: &[PatternView]) -> Vec<f32> {
        let mut prototypes = Vec::new();
        for pattern in patterns {
            let mut windows = Vec::new();
            for &view in views {
                push_pattern_window(pattern, view, &mut windows);
            }
            prototypes.extend(self.vectors(windows));
        }
        prototypes
    }

    fn vectors(&self, windows: Vec<f32>) -> Vec<f32> {
        values(embed(&self.layers, windows, &Compute::default()))
    }
}
