//! A face-likeness network that is ready to use.

use super::cell::STRIDE_PX;
use super::level::Level;
use super::network;
use super::sight::Sight;
use crate::compute::Compute;
use crate::layers::{Init, Layers, Mode};
use crate::weights::{Error, Weights};
use pareido_core::seed::Seed;
use pareido_stimuli::picture::{self, Picture, RgbImage};
use pareido_stimuli::vector::Vec2;
use rayon::prelude::*;
use std::path::Path;
use std::sync::Arc;

/// Trained from scratch on drawn pictures; `docs/faceness.md` says how.
const BUILT_IN: &[u8] = include_bytes!("../../assets/faceness.safetensors");
const INITIAL_WEIGHT_SD: f32 = 0.04;

/// A picture is looked at in as many pixels as a square of each of these sides has. The network knows faces of 30 to
/// 68 pixels, so it finds those from an eighth of the picture to more than the whole of it, most of them at two sizes.
const LEVEL_SIDES_PX: [f32; 6] = [249.0, 177.0, 121.0, 81.0, 57.0, 41.0];
/// A picture that is longer than this for its width is squeezed, so that it takes no more work than any other.
const MAX_ASPECT: f32 = 30.0;

/// Cheap to clone, and safe to share between threads.
#[derive(Clone, Debug)]
pub struct Faceness {
    pub(super) layers: Arc<Layers>,
    pub(super) compute: Compute,
}

impl Faceness {
    /// The weights in a safetensors file, or with no file the built-in ones.
    pub fn open(file: Option<&Path>, compute: &Compute) -> Result<Faceness, Error> {
        Faceness::from_weights(&Weights::read_or(file, BUILT_IN)?, compute)
    }

    pub(crate) fn from_weights(weights: &Weights, compute: &Compute) -> Result<Faceness, Error> {
        Ok(Faceness::from_layers(&Layers::load(network::specs(), weights, compute)?, compute))
    }

    /// Whether they are meant for this network, and not for another.
    pub(crate) fn owns(weights: &Weights) -> bool {
        weights.tensors.contains_key(network::FIRST_TENSOR)
    }

    pub fn untrained(seed: Seed, compute: &Compute) -> Faceness {
        let layers = Layers::random(network::specs(), Init::Normal(INITIAL_WEIGHT_SD), seed, compute);
        Faceness::from_layers(&layers, compute)
    }

    /// With a frozen copy of the layers.
    pub(super) fn from_layers(layers: &Layers, compute: &Compute) -> Faceness {
        Faceness { layers: Arc::new(layers.in_mode(Mode::Frozen)), compute: compute.clone() }
    }

    pub fn weights(&self) -> Weights {
        self.layers.export()
    }

    pub fn look(&self, picture: &Picture) -> Sight {
        let size_px = Vec2::new(picture.width() as f32, picture.height() as f32);
        let aspect = (size_px.x / size_px.y).clamp(1.0 / MAX_ASPECT, MAX_ASPECT);
        let shrunk = |picture: &Picture, side_px: f32| {
            let [width, height] = [side_px * aspect.sqrt(), side_px / aspect.sqrt()].map(in_whole_strides);
            picture::resized(picture, width, height)
        };
        // Only the first level reads the whole picture, which may be large.
        let largest = shrunk(picture, LEVEL_SIDES_PX[0]);
        let levels = LEVEL_SIDES_PX.par_iter().map(|&side_px| self.level(shrunk(&largest, side_px).into_rgb8()));
        Sight::new(size_px, levels.collect())
    }

    fn level(&self, picture: RgbImage) -> Level {
        let mirror_image = picture::mirrored(&picture);
        let output = network::forward(&self.layers, network::input(&[&picture, &mirror_image], &self.compute));
        let mut grids = network::grids(output);
        let mirror = grids.remove(1);
        let size_px = Vec2::new(picture.width() as f32, picture.height() as f32);
        Level { size_px, grid: grids.remove(0).averaged_with_mirror(&mirror) }
    }
}

/// The nearest length that has a cell on its first pixel and on its last.
fn in_whole_strides(length_px: f32) -> u32 {
    let strides = ((length_px - 1.0) / STRIDE_PX as f32).round().max(1.0);
    strides as u32 * STRIDE_PX as u32 + 1
}
