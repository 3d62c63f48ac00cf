//! Chooses where in a photograph a face suits: on even, textured material that already half has one.

use super::motif::{ASPECT, Control, Motif, window};
use crate::field::Field;
use crate::picture::{self, Picture};
use pareido_core::geometry::Ellipse;

/// The heights of region that are tried, as shares of the shorter side.
pub const SIZES: [f32; 3] = [0.54, 0.63, 0.73];
/// The photograph's shorter side when its texture is measured, and when it is searched.
const TEXTURE_PX: usize = 256;
const SEARCH_PX: usize = 64;

// Texture is the local standard deviation of fine detail.
/// Added before its logarithm is taken, since a smooth place has none.
const TEXTURE_FLOOR: f32 = 0.003;
/// With less, as in a clear sky, there is nothing to make a face of.
const SCANT_TEXTURE: f32 = 0.009;
/// This much is material enough.
const AMPLE_TEXTURE: f32 = 0.03;
/// More than this hides the face.
const BUSY_TEXTURE: f32 = 0.05;
/// A place with less luminance has no room for shadows.
const DARK_TONE: f32 = 0.3;

/// The weight of each term in a place's score. They were set by eye.
mod weight {
    /// A larger face is easier to see, but less often finds room.
    pub const SIZE: f32 = 1.4;
    pub const LIKENESS: f32 = 0.6;
    pub const MATERIAL: f32 = 0.45;
    pub const CLUTTER: f32 = 2.2;
    pub const GRADIENT: f32 = 1.5;
    pub const PATCHINESS: f32 = 0.5;
    pub const HUE_SPREAD: f32 = 3.0;
    pub const DARKNESS: f32 = 3.0;
    pub const BARENESS: f32 = 2.0;
    pub const BUSYNESS: f32 = 2.5;
}

/// A region's bounding box, in pixels of the photograph.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

struct ScoredSite {
    site: Site,
    score: f32,
}

impl Site {
    pub fn region(&self) -> Ellipse {
        let rx = self.width as f64 / 2.0;
        let ry = self.height as f64 / 2.0;
        Ellipse::upright(self.left as f64 + rx, self.top as f64 + ry, rx, ry)
    }

    /// The best place at any of the sizes, which are as in [`SIZES`].
    pub fn best(photo: &Picture, motif: &Motif, sizes: &[f32]) -> Site {
        let survey = Survey::of(photo);
        let candidates = sizes.iter().map(|&size| survey.best_at_size(motif, size));
        candidates.max_by(|a, b| a.score.total_cmp(&b.score)).expect("at least one size").site
    }
}

/// The width and height of a region whose height is a share of a picture's shorter side.
fn box_size(share: f32, shorter_side: usize) -> (usize, usize) {
    let width = ASPECT * share * shorter_side as f32;
    let height = share * shorter_side as f32;
    (width.round() as usize, height.round() as usize)
}

/// The photograph's width and height when it is resized to this shorter side.
fn size_with_shorter_side(photo: &Picture, shorter_side: usize) -> (usize, usize) {
    let width = photo.width() as usize;
    let height = photo.height() as usize;
    (width * shorter_side / width.min(height), height * shorter_side / width.min(height))
}

/// Small maps of a photograph, of [`SEARCH_PX`] on the shorter side.
struct Survey {
    photo_width: usize,
    photo_height: usize,
    /// Luminance.
    tone: Field,
    log_texture: Field,
    /// Red less luminance.
    redness: Field,
    /// Blue less luminance.
    blueness: Field,
}

impl Survey {
    fn of(photo: &Picture) -> Survey {
        // Fine detail is what the first blur removes, and its strength is averaged over the second.
        const DETAIL_SIGMA_PX: f32 = 3.0;
        const AVERAGING_SIGMA_PX: f32 = 7.0;

        let (width, height) = size_with_shorter_side(photo, TEXTURE_PX);
        let colour = Field::channels(&picture::resized(photo, width as u32, height as u32).into_rgb8());
        let tone = Field::luminance_of(&colour);
        let detail_variance = tone.band_passed(0.0, DETAIL_SIGMA_PX).squared().blurred(AVERAGING_SIGMA_PX);
        let log_texture = detail_variance.map(|variance| (variance.max(0.0).sqrt() + TEXTURE_FLOOR).ln());

        let (columns, rows) = size_with_shorter_side(photo, SEARCH_PX);
        let [red, _, blue] = &colour;
        Survey {
            photo_width: photo.width() as usize,
            photo_height: photo.height() as usize,
            tone: tone.resized(columns, rows),
            log_texture: log_texture.resized(columns, rows),
            redness: red.minus(&tone).resized(columns, rows),
            blueness: blue.minus(&tone).resized(columns, rows),
        }
    }

    fn best_at_size(&self, motif: &Motif, size: f32) -> ScoredSite {
        let (columns, rows) = box_size(size, SEARCH_PX);
        let scores = self.scores(&motif.shading(Control::None, columns, rows));
        let places = scores.values.iter().enumerate();
        let (index, score) = places.max_by(|(_, a), (_, b)| a.total_cmp(b)).expect("at least one place");
        let (x, y) = scores.pixel_of(index);

        // From the survey's pixels to the photograph's. Rounding could take the box past an edge.
        let (width, height) = box_size(size, self.photo_width.min(self.photo_height));
        let left = (x * self.photo_width / self.tone.width).min(self.photo_width - width);
        let top = (y * self.photo_height / self.tone.height).min(self.photo_height - height);
        ScoredSite { site: Site { left, top, width, height }, score: score + weight::SIZE * size }
    }

    /// A score for each place of the motif's top left corner.
    fn scores(&self, motif: &Field) -> Field {
        // Tones are split into a slow ground and shapes smaller than the face, by a blur of its height over this.
        const GROUND_DIVISOR: f32 = 5.0;
        let ground = self.tone.blurred(motif.height as f32 / GROUND_DIVISOR);
        let shapes = self.tone.minus(&ground);

        let window = SlidingWindow::of_size(motif.width, motif.height);
        let covariance = shapes.cross_correlated(&motif.times(&window.weights));
        let tone = window.means(&self.tone);
        let clutter = window.sds(&shapes);
        let gradient = window.sds(&ground);
        let log_texture = window.means(&self.log_texture);
        let material = window.means(&self.log_texture.map(|log_texture| log_texture.min(AMPLE_TEXTURE.ln())));
        let patchiness = window.sds(&self.log_texture);
        let hue_spread = window.sds(&self.redness).plus(&window.sds(&self.blueness));

        Field::from_fn(tone.width, tone.height, |x, y| {
            let at = (x, y);
            let place = PlaceMeasures {
                covariance: covariance[at],
                tone: tone[at],
                clutter: clutter[at],
                gradient: gradient[at],
                log_texture: log_texture[at],
                material: material[at],
                patchiness: patchiness[at],
                hue_spread: hue_spread[at],
            };
            place.score()
        })
    }
}

/// What the photograph is like under the window at one place.
struct PlaceMeasures {
    /// Of its shapes with the motif.
    covariance: f32,
    /// The mean luminance.
    tone: f32,
    /// The standard deviation of its shapes.
    clutter: f32,
    /// The standard deviation of its ground.
    gradient: f32,
    /// The mean.
    log_texture: f32,
    /// The mean of the log texture, where more than ample counts as ample.
    material: f32,
    /// The standard deviation of the log texture.
    patchiness: f32,
    /// The sum of the standard deviations of redness and blueness.
    hue_spread: f32,
}

impl PlaceMeasures {
    fn score(&self) -> f32 {
        // Added to divisors, so that a flat or black place has no extreme score.
        const CLUTTER_FLOOR: f32 = 0.01;
        const TONE_FLOOR: f32 = 0.1;

        // The motif has variance 1, so the covariance over the clutter is a correlation.
        let likeness = weight::LIKENESS * self.covariance / (self.clutter + CLUTTER_FLOOR);
        let merits = likeness + weight::MATERIAL * self.material;

        let contrast = (weight::CLUTTER * self.clutter + weight::GRADIENT * self.gradient) / (self.tone + TONE_FLOOR);
        let unevenness = contrast + weight::PATCHINESS * self.patchiness + weight::HUE_SPREAD * self.hue_spread;
        let darkness = weight::DARKNESS * (DARK_TONE - self.tone).max(0.0);
        let bareness = weight::BARENESS * (SCANT_TEXTURE.ln() - self.log_texture).max(0.0);
        let busyness = weight::BUSYNESS * (self.log_texture.exp() - BUSY_TEXTURE).max(0.0);
        merits - unevenness - darkness - bareness - busyness
    }
}

/// Weighted statistics under a region, for each place of its top left corner.
struct SlidingWindow {
    /// They sum to 1.
    weights: Field,
}

impl SlidingWindow {
    fn of_size(width: usize, height: usize) -> SlidingWindow {
        let weights = window(width, height).squared();
        let total: f32 = weights.values.iter().sum();
        SlidingWindow { weights: weights.map(|weight| weight / total) }
    }

    fn means(&self, field: &Field) -> Field {
        field.cross_correlated(&self.weights)
    }

    /// `√(mean(x²) − mean(x)²)`.
    fn sds(&self, field: &Field) -> Field {
        let mean_squares = self.means(&field.squared());
        mean_squares.zip(&self.means(field), |mean_square, mean| (mean_square - mean * mean).max(0.0).sqrt())
    }
}
