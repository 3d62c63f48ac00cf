//! Learns a face model from landmarked portraits.

use super::components::{self, Components};
use super::folder::{FaceFolder, PortraitLayout};
use super::frame::FRAME;
use super::landmarks::{Landmarks, SKIN};
use super::model::FaceModel;
use super::model_file::{APPEARANCE_PX, MEAN_PX, StoredFaceModel};
use super::texture::{Appearance, PLANES};
use super::warp::{Warp, WarpFitter};
use crate::Error;
use crate::field::Field;
use pareido_core::Progress;
use rayon::prelude::*;

/// The most that keep the file under 1 MB.
const MAX_COMPONENTS: usize = 19;
/// With so many more sitters than components, the model cannot rebuild any one of them.
const SITTERS_PER_COMPONENT: usize = 4;
const MIN_SITTERS: usize = 2 * SITTERS_PER_COMPONENT;
const MAX_SITTERS: usize = 1000;
/// Hair varies most, and would take every component if it counted as much as skin.
const HAIR_WEIGHT: f32 = 0.12;
/// Portraits in memory at once.
const BATCH: usize = 16;

/// Finds the mean shape, warps each portrait to it, and takes principal components of the warps and of what is left.
pub fn learn(folder: &FaceFolder, credits: Vec<String>, progress: Progress) -> Result<FaceModel, Error> {
    if folder.layout() != PortraitLayout::WebMorph {
        return Err(Error::unusable(folder.path(), "has no landmarks; put a WebMorph .tem file beside each portrait"));
    }
    let sitters = folder.count();
    Error::check_derived("the number of portraits", sitters, MIN_SITTERS..=MAX_SITTERS)?;

    let shapes: Vec<Landmarks> = (0..sitters).map(|index| folder.landmarks(index)).collect::<Result<_, _>>()?;
    let mean_shape = mean_shape(&shapes);
    let fitter = WarpFitter::new(&mean_shape);
    let warps: Vec<Warp> = shapes.par_iter().map(|shape| fitter.fit(shape)).collect();
    let appearances = read_appearances(folder, &warps, progress)?;

    let count = (sitters / SITTERS_PER_COMPONENT).min(MAX_COMPONENTS);
    let shape = Components::learn(warps.iter().map(Warp::to_values).collect(), &shape_weights(), count);
    let appearance = Components::learn(appearances.samples, &appearance_weights(&mean_shape), count);
    let mean = appearances.mean;
    Ok(FaceModel::new(StoredFaceModel { sitters, credits, landmarks: mean_shape, mean, shape, appearance }))
}

fn mean_shape(shapes: &[Landmarks]) -> Landmarks {
    let coordinates: Vec<Vec<f32>> = shapes.iter().map(Landmarks::to_coordinates).collect();
    Landmarks::from_coordinates(&components::mean(&coordinates))
}

/// Only the landmarks count, since the rest of a warp follows from them.
fn shape_weights() -> Vec<f32> {
    let mut weights = vec![0.0; Warp::VALUES];
    weights[..Warp::LANDMARK_VALUES].fill(1.0);
    weights
}

/// 1 on the skin and less elsewhere, in every plane.
fn appearance_weights(mean_shape: &Landmarks) -> Vec<f32> {
    let weights = mean_shape.mask(&[SKIN], APPEARANCE_PX).map(|on_skin| on_skin.max(HAIR_WEIGHT));
    weights.values.repeat(PLANES)
}

/// The sitters' appearances in the mean shape.
struct ShapeFreeAppearances {
    /// At 8 bits and [`MEAN_PX`] a side.
    mean: Vec<u8>,
    /// Each sitter's, at [`APPEARANCE_PX`] a side.
    samples: Vec<Vec<f32>>,
}

fn read_appearances(folder: &FaceFolder, warps: &[Warp], progress: Progress) -> Result<ShapeFreeAppearances, Error> {
    let sitters = folder.count();
    let mut sums = vec![0.0; PLANES * MEAN_PX * MEAN_PX];
    let mut samples = Vec::new();
    for first in (0..sitters).step_by(BATCH) {
        let indices = first..sitters.min(first + BATCH);
        let batch = indices.into_par_iter().map(|index| shape_free_appearance(folder, index, &warps[index]));
        // Added in order, so that the sums do not depend on the number of threads.
        for appearance in batch.collect::<Result<Vec<_>, Error>>()? {
            for (sum, value) in sums.iter_mut().zip(appearance.to_values()) {
                *sum += value;
            }
            samples.push(appearance.resized(APPEARANCE_PX).to_values());
        }
        progress(samples.len(), sitters)?;
    }
    let mean = sums.iter().map(|sum| (255.0 * sum / sitters as f32).round() as u8).collect();
    Ok(ShapeFreeAppearances { mean, samples })
}

/// A sitter's appearance in the mean shape: each pixel is read from where the sitter's warp takes it.
fn shape_free_appearance(folder: &FaceFolder, index: usize, warp: &Warp) -> Result<Appearance, Error> {
    let texture = folder.head(index)?.texture;
    let dx = warp.dx.resized(MEAN_PX, MEAN_PX);
    let dy = warp.dy.resized(MEAN_PX, MEAN_PX);
    let texture_px = texture.size() as f32;
    let texel = |pixel: usize, moved_by: f32| ((pixel as f32 + 0.5) / MEAN_PX as f32 + moved_by / FRAME) * texture_px;
    Ok(texture.appearance.map_planes(|plane| {
        Field::from_fn(MEAN_PX, MEAN_PX, |x, y| plane.sample(texel(x, dx[(x, y)]), texel(y, dy[(x, y)])))
    }))
}
