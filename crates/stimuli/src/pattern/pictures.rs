//! The paper's augmented pictures: fresh Perlin noise that holds patterns, faces or nothing (section 4.1).

use super::cut::{Pattern, RADIUS, Source};
use super::view::{Augmentation, MAX_SCALE};
use crate::error::Error;
use crate::faces::{FaceView, Faces};
use crate::noise::{Noise, NoiseKind, THRESHOLD_SD};
use crate::picture::Picture;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rayon::prelude::*;
use std::sync::Arc;

const FACE_PX: usize = 160;
const HEIGHT_PX: usize = 480;

/// Something to put in a picture.
#[derive(Clone, Copy)]
pub enum Insert<'a> {
    Face,
    Pattern(&'a Pattern),
}

#[derive(Clone)]
pub struct PictureMaker {
    pub faces: Arc<Faces>,
    pub augmentation: Augmentation,
    /// Pictures are 4:3.
    pub height_px: usize,
}

impl PictureMaker {
    pub fn new(faces: Faces, augmentation: Augmentation) -> PictureMaker {
        PictureMaker { faces: Arc::new(faces), augmentation, height_px: HEIGHT_PX }
    }

    /// A picture with its inserts side by side, each in a column of its own, and where each lies.
    pub fn picture(&self, inserts: &[Insert], seed: Seed) -> Result<(Picture, Vec<Ellipse>), Error> {
        let mut rng = seed.rng();
        let width_px = self.height_px * 4 / 3;
        let mut noise = Noise { kind: NoiseKind::Perlin, ..Noise::default() }.field(width_px, self.height_px, &mut rng);
        let height = self.height_px as f64;
        let column_width = width_px as f64 / inserts.len() as f64;

        let mut regions = Vec::new();
        for (column, insert) in inserts.iter().enumerate() {
            let radius = match insert {
                Insert::Pattern(pattern) => pattern.radius(),
                Insert::Face => RADIUS,
            };
            let margin = radius * MAX_SCALE * height;
            let x = column as f64 * column_width + place_within(column_width, margin, &mut rng);
            let y = place_within(height, margin, &mut rng);
            let view = self.augmentation.draw(&mut rng);
            let region = match insert {
                Insert::Pattern(pattern) => pattern.paste(&mut noise, self.height_px, Point { x, y }, view),
                // Faces stay upright: few people see an inverted two-tone face.
                Insert::Face => {
                    let face = self.faces.head(0, seed.at(column))?.render(&FaceView::mild(&mut rng), FACE_PX);
                    let region = face.region_at(x, y, 2.0 * RADIUS * height * view.scale);
                    face.plant(&mut noise, &region, 1.0);
                    region
                }
            };
            regions.push(region);
        }
        Ok((noise.threshold(THRESHOLD_SD).into(), regions))
    }
}

/// A random place along a length that keeps a margin from both ends, or else its middle.
fn place_within(length: f64, margin: f64, rng: &mut Rng) -> f64 {
    let room = (length / 2.0 - margin).max(0.0);
    length / 2.0 + room * rng.random_range(-1.0..1.0)
}

/// Pieces of noise that nobody marked, as nobody has seen them.
pub fn unmarked_patterns(count: usize, seed: Seed) -> Vec<Pattern> {
    let patterns = (0..count).into_par_iter().map(|index| {
        let mut rng = seed.at(index).rng();
        let source = Source::fresh(&Noise::default(), &mut rng);
        source.cut(&Mark::Point(source.anywhere(&mut rng)))
    });
    patterns.collect()
}
