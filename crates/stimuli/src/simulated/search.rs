//! Template matching: the normalised correlation of a template with every place of a picture, at several sizes.
//!
//! For a template `t` of length 1 and the piece `p` of the picture under it, that is `Σ t·p / √(Σ p²)`.

use crate::faces::Face;
use crate::field::{Field, for_each_within};
use crate::picture::{self, Picture};
use pareido_core::geometry::Ellipse;

/// A template spans a face's region.
const TEMPLATE_WIDTH: usize = 16;
const TEMPLATE_HEIGHT: usize = 21;
const TEMPLATE_RX: f64 = TEMPLATE_WIDTH as f64 / 2.0;
const TEMPLATE_RY: f64 = TEMPLATE_HEIGHT as f64 / 2.0;
/// A template is 0 beyond this many radii from its middle.
const OVAL_REACH: f32 = 0.95;

/// The heights of face that are looked for, as shares of the picture's shorter side.
const FACE_SIZES: [f32; 5] = [0.333, 0.4, 0.48, 0.58, 0.7];
/// A picture is first shrunk to this longer side.
const MAX_PICTURE_PX: u32 = 256;
/// Bounds the work on a very long, thin picture.
const MAX_LEVEL_PX: usize = 1024;
/// Where a picture has less contrast than this, nothing much can be seen in it.
const FAINT_SD: f32 = 0.004;
/// At each size, a place is a candidate if its correlation is over this share of the best.
const CANDIDATE_SHARE: f32 = 0.6;
/// Two matches overlap unless the centre of the weaker is more than this many radii from that of the stronger.
const MIN_SEPARATION: f64 = 1.6;

/// The band in which templates and pictures are compared. It evens out the spectrum, which makes a match sharper.
fn detail(field: &Field) -> Field {
    const FINE_SIGMA_PX: f32 = 0.5;
    const COARSE_SIGMA_PX: f32 = 1.3;
    field.band_passed(FINE_SIGMA_PX, COARSE_SIGMA_PX)
}

/// 1 on the pixels of a template that count, and 0 in its corners.
fn oval() -> Field {
    let outline = Ellipse::upright(TEMPLATE_RX, TEMPLATE_RY, TEMPLATE_RX, TEMPLATE_RY);
    let mut oval = Field::filled(TEMPLATE_WIDTH, TEMPLATE_HEIGHT, 0.0);
    for_each_within(&outline, OVAL_REACH, (TEMPLATE_WIDTH, TEMPLATE_HEIGHT), |x, y, _, _| oval[(x, y)] = 1.0);
    oval
}

/// What an observer expects a face to look like. It has mean 0 and length 1, inside an oval.
#[derive(Clone)]
pub struct FaceTemplate {
    weights: Field,
}

impl FaceTemplate {
    fn normalised(field: &Field) -> FaceTemplate {
        let oval = oval();
        let pixel_count: f32 = oval.values.iter().sum();
        let (mean, sd) = field.mean_and_sd_under(&oval);
        let length = sd * pixel_count.sqrt();
        FaceTemplate { weights: field.zip(&oval, |value, inside| inside * (value - mean) / length) }
    }

    /// Of the middle of a picture in which a face's region would be [`TEMPLATE_HEIGHT`] pixels high.
    pub fn of_middle(picture: &Field) -> FaceTemplate {
        let detail = detail(picture);
        // The centre of the template's first pixel.
        let left = (picture.width - TEMPLATE_WIDTH + 1) as f32 / 2.0;
        let top = (picture.height - TEMPLATE_HEIGHT + 1) as f32 / 2.0;
        let middle =
            Field::from_fn(TEMPLATE_WIDTH, TEMPLATE_HEIGHT, |x, y| detail.sample(left + x as f32, top + y as f32));
        FaceTemplate::normalised(&middle)
    }

    /// Of the face in two tones, where only its strongest features are left.
    pub fn of_face(face: &Face) -> FaceTemplate {
        let size = (face.alpha.width as f64 * TEMPLATE_HEIGHT as f64 / (2.0 * face.region.ry)).round() as usize;
        let softly_thresholded = face.pattern().map(f32::tanh);
        FaceTemplate::of_middle(&softly_thresholded.resized(size, size))
    }

    pub fn mean(templates: impl Iterator<Item = FaceTemplate>) -> FaceTemplate {
        let mut sum = Field::filled(TEMPLATE_WIDTH, TEMPLATE_HEIGHT, 0.0);
        for template in templates {
            sum = sum.plus(&template.weights);
        }
        FaceTemplate::normalised(&sum)
    }

    /// With a share of another mixed in.
    pub fn plus(&self, other: &FaceTemplate, share: f32) -> FaceTemplate {
        FaceTemplate::normalised(&self.weights.zip(&other.weights, |own, other| own + share * other))
    }

    /// Turned upside down.
    pub fn inverted(&self) -> FaceTemplate {
        let mut weights = self.weights.clone();
        weights.values.reverse();
        FaceTemplate { weights }
    }
}

/// A place where a template fits a picture.
#[derive(Clone, Copy)]
pub struct Match {
    pub correlation: f32,
    /// In pixels of the picture.
    pub region: Ellipse,
}

/// An image pyramid: a picture at each scale that is searched. It is made once, for every observer.
pub struct Pyramid {
    levels: Vec<PyramidLevel>,
}

impl Pyramid {
    pub fn of(picture: &Picture) -> Pyramid {
        let luminance = Field::luminance(&picture::at_most(picture.clone(), MAX_PICTURE_PX));
        let oval = oval();
        let levels = FACE_SIZES.iter().map(|&face_size| PyramidLevel::new(picture, &luminance, &oval, face_size));
        Pyramid { levels: levels.collect() }
    }

    /// The best `count` matches that do not overlap, best first.
    pub fn search(&self, templates: &[FaceTemplate], count: usize) -> Vec<Match> {
        let mut candidates = Vec::new();
        for level in &self.levels {
            level.add_candidates(templates, &mut candidates);
        }

        // Non-maximum suppression: take the best, drop all that overlap it, and repeat.
        let mut found = Vec::new();
        while found.len() < count {
            let Some(&best) = candidates.iter().max_by(|a, b| a.correlation.total_cmp(&b.correlation)) else { break };
            candidates.retain(|other| best.region.reach(other.region.centre()) > MIN_SEPARATION);
            found.push(best);
        }
        found
    }
}

/// A picture shrunk until one size of face is the size of a template.
struct PyramidLevel {
    detail: Field,
    /// `1 / √(Σ p²)` under the oval, at each place of a template's top left corner.
    inverse_lengths: Field,
    /// The picture's pixels to one of this level's, across and down.
    scale_x: f64,
    scale_y: f64,
}

impl PyramidLevel {
    /// `luminance` is the picture's, at any size.
    fn new(picture: &Picture, luminance: &Field, oval: &Field, face_size: f32) -> PyramidLevel {
        let width = picture.width() as f32;
        let height = picture.height() as f32;
        let shrink = TEMPLATE_HEIGHT as f32 / (face_size * width.min(height));
        let columns = ((width * shrink).round() as usize).min(MAX_LEVEL_PX);
        let rows = ((height * shrink).round() as usize).min(MAX_LEVEL_PX);
        let detail = detail(&luminance.resized(columns, rows));

        // Adding a faint piece's `Σ p²` keeps a nearly flat one from correlating by chance.
        let faint_energy = FAINT_SD.powi(2) * oval.values.iter().sum::<f32>();
        let energies = detail.squared().cross_correlated(oval);
        PyramidLevel {
            detail,
            inverse_lengths: energies.map(|energy| (energy + faint_energy).sqrt().recip()),
            scale_x: f64::from(width / columns as f32),
            scale_y: f64::from(height / rows as f32),
        }
    }

    /// At each place, the correlation of whichever template fits best there.
    fn correlations(&self, templates: &[FaceTemplate]) -> Field {
        let products = templates.iter().map(|template| self.detail.cross_correlated(&template.weights));
        let best = products.reduce(|best, next| best.zip(&next, f32::max)).expect("at least one template");
        best.times(&self.inverse_lengths)
    }

    fn add_candidates(&self, templates: &[FaceTemplate], candidates: &mut Vec<Match>) {
        let correlations = self.correlations(templates);
        let highest = correlations.values.iter().copied().fold(0.0, f32::max);
        let threshold = CANDIDATE_SHARE * highest;
        for (index, &correlation) in correlations.values.iter().enumerate() {
            if correlation > threshold {
                candidates.push(Match { correlation, region: self.region_at(correlations.pixel_of(index)) });
            }
        }
    }

    /// What a template covers in the picture when its top left corner is at this pixel of the level.
    fn region_at(&self, (x, y): (usize, usize)) -> Ellipse {
        let cx = (x as f64 + TEMPLATE_RX) * self.scale_x;
        let cy = (y as f64 + TEMPLATE_RY) * self.scale_y;
        Ellipse::upright(cx, cy, TEMPLATE_RX * self.scale_x, TEMPLATE_RY * self.scale_y)
    }
}
