//! Learns a face model from landmarked portraits.

use super::components::{Components, combination};
use super::landmarks::{COUNT, Landmarks, SKIN};
use super::model::{APPEARANCE_PX, FORMAT, Header, MEAN_PX, PLANES, SHAPE_LENGTH, WARP_PX};
use super::{FRAME, FaceFolder, FaceModel, Layout, place};
use crate::Error;
use crate::field::Field;
use pareido_core::Progress;
use rayon::prelude::*;

/// The most that keep the file under 1 MB.
const MAX_COMPONENTS: usize = 19;
/// With so many more sitters than components, the model cannot rebuild any one of them.
const SITTERS_PER_COMPONENT: usize = 4;
const MAX_SITTERS: usize = 1000;
/// Hair varies most, and would take every component if it counted as much as skin.
const HAIR_WEIGHT: f32 = 0.12;
/// Portraits in memory at once.
const BATCH: usize = 16;

pub fn learn(folder: &FaceFolder, credits: Vec<String>, progress: Progress) -> Result<FaceModel, Error> {
    let sitters = folder.count();
    if folder.layout() != Layout::WebMorph {
        return Err(Error::unusable(folder.path(), "has no landmarks; put a WebMorph .tem file beside each portrait"));
    }
    Error::unless_within("the number of portraits", sitters, 2 * SITTERS_PER_COMPONENT..=MAX_SITTERS)?;
    let shapes: Vec<Vec<f32>> =
        (0..sitters).map(|index| Ok(folder.landmarks(index)?.1.0.concat())).collect::<Result<_, Error>>()?;
    let landmarks = Landmarks(combination(&shapes, &vec![1.0 / sitters as f32; sitters]).as_chunks().0.into());
    let warp = Warp::new(&landmarks);
    let moves: Vec<Vec<f32>> = shapes.par_iter().map(|shape| warp.moves_to(shape)).collect();

    let (mut mean, mut appearances) = (vec![0.0; PLANES * MEAN_PX * MEAN_PX], Vec::new());
    for first in (0..sitters).step_by(BATCH) {
        let batch =
            (first..sitters.min(first + BATCH)).into_par_iter().map(|index| shape_free(folder, index, &moves[index]));
        for planes in batch.collect::<Result<Vec<_>, Error>>()? {
            mean.iter_mut().zip(planes.iter().flat_map(|plane| &plane.values)).for_each(|(sum, value)| *sum += value);
            appearances
                .push(planes.iter().flat_map(|plane| plane.resized(APPEARANCE_PX, APPEARANCE_PX).values).collect());
        }
        progress(appearances.len(), sitters)?;
    }
    let mean: Vec<u8> = mean.iter().map(|sum| (255.0 * sum / sitters as f32).round() as u8).collect();

    let count = (sitters / SITTERS_PER_COMPONENT).min(MAX_COMPONENTS);
    let skin = landmarks.filled(&[SKIN], APPEARANCE_PX).map(|inside| inside.max(HAIR_WEIGHT));
    let appearance = Components::learn(appearances, &skin.values.repeat(PLANES), count);
    let only_landmarks: Vec<f32> = (0..SHAPE_LENGTH).map(|entry| f32::from(entry < 2 * COUNT)).collect();
    let shape = Components::learn(moves, &only_landmarks, count);
    let header = Header {
        format: FORMAT,
        sitters,
        credits,
        landmarks,
        shape_scales: shape.scales,
        appearance_scales: appearance.scales,
    };
    Ok(FaceModel::new(header, &mean, shape.axes, appearance.axes))
}

/// A sitter's colour and alpha, warped to the mean shape.
fn shape_free(folder: &FaceFolder, index: usize, moves: &[f32]) -> Result<[Field; PLANES], Error> {
    let texture = folder.head(index)?.texture;
    let [dx, dy] = [0, 1].map(|axis| {
        let values = moves[2 * COUNT + axis * WARP_PX * WARP_PX..][..WARP_PX * WARP_PX].into();
        Field { width: WARP_PX, height: WARP_PX, values }.resized(MEAN_PX, MEAN_PX)
    });
    let [red, green, blue] = &texture.colour;
    Ok([red, green, blue, &texture.alpha].map(|plane| {
        let texel = |at: usize, by: f32| ((at as f32 + 0.5) / MEAN_PX as f32 + by / FRAME) * plane.width as f32;
        Field::from_fn(MEAN_PX, MEAN_PX, |x, y| plane.sample(texel(x, dx[(x, y)]), texel(y, dy[(x, y)])))
    }))
}

/// Spreads the moves of the landmarks smoothly over the frame, by kernel ridge regression.
struct Warp<'a> {
    from: &'a Landmarks,
    /// For each landmark, its pull on each place of the frame.
    pulls: Vec<Vec<f32>>,
}

impl Warp<'_> {
    fn new(from: &Landmarks) -> Warp<'_> {
        const REACH: f64 = 0.6;
        // Some landmarks coincide, such as those of closed lips.
        const RIDGE: f64 = 1e-3;
        let matern = |a: [f32; 2], b: [f32; 2]| {
            let apart = f64::from((a[0] - b[0]).hypot(a[1] - b[1])) / REACH;
            (1.0 + apart) * (-apart).exp()
        };
        let frame = (0..WARP_PX * WARP_PX).map(|index| place(index % WARP_PX, index / WARP_PX, WARP_PX));
        let places: Vec<[f32; 2]> = from.0.iter().copied().chain(frame).collect();
        let mut rows: Vec<Vec<f64>> = from.0.iter().map(|&a| places.iter().map(|&b| matern(a, b)).collect()).collect();
        (0..COUNT).for_each(|k| rows[k][k] += RIDGE);
        // Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
        for k in 0..COUNT {
            let pivot: Vec<f64> = rows[k].iter().map(|value| value / rows[k][k]).collect();
            for row in &mut rows {
                let factor = row[k];
                row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
            }
            rows[k] = pivot;
        }
        Warp { from, pulls: rows.iter().map(|row| row[COUNT..].iter().map(|&pull| pull as f32).collect()).collect() }
    }

    /// As [`SHAPE_LENGTH`] describes.
    fn moves_to(&self, shape: &[f32]) -> Vec<f32> {
        let of_points: Vec<f32> = shape.iter().zip(self.from.0.as_flattened()).map(|(to, from)| to - from).collect();
        let of_frame =
            |axis: usize| combination(&self.pulls, &of_points[axis..].iter().step_by(2).copied().collect::<Vec<_>>());
        [of_points.clone(), of_frame(0), of_frame(1)].concat()
    }
}
