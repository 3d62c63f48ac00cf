//! Two-tone noise with up to four things planted in it: faces, upside-down faces and decoys.

use super::sitters::{Sitters, any_view};
use super::threshold::{HEIGHT_PX, shadow_level, softly_thresholded};
use crate::faces::{Face, FaceView};
use crate::field::Field;
use crate::noise::{self, Noise, NoiseKind, THRESHOLD_SD};
use crate::pattern::{Augmentation, Pattern};
use crate::picture::GrayImage;
use pareido_core::geometry::{Ellipse, Point};
use pareido_core::seed::Rng;
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::f64::consts::PI;
use std::ops::Range;

/// The share of pictures that are much like a noise form's. In the others the shape, noise and threshold vary too.
const USUAL_SHARE: f64 = 0.65;
const UNUSUAL_WIDTHS_PX: [usize; 5] = [180, 240, 240, 320, 360];
const UNUSUAL_CYCLES: Range<f32> = 2.0..13.0;
const UNUSUAL_EXPONENTS: Range<f32> = 1.8..3.6;
const UNUSUAL_THRESHOLDS_SD: Range<f32> = -0.6..0.3;
const SOFTNESSES_SD: Range<f32> = 0.0..0.3;

/// How many places are tried. One that overlaps an earlier one is left empty.
const PLACES_TRIED: Range<i32> = 0..5;
/// As shares of the picture's height.
const USUAL_FACE_HEIGHTS: Range<f64> = 0.25..0.44;
const UNUSUAL_FACE_HEIGHTS: Range<f64> = 0.18..0.7;
/// A face's centre is at least this share of its height from each edge.
const EDGE_MARGIN: f64 = 0.45;
const DECOY_SHARE: f64 = 0.25;

/// The share of faces that are planted as a noise form's are. The others are two-tone before they are planted.
const AS_IN_FORMS_SHARE: f64 = 0.7;
const UPRIGHT_SHARE: f64 = 0.85;
/// Factors on a face's width.
const STRETCHES: Range<f64> = 0.92..1.08;
/// Any over 1 counts as 1, so most faces are at full power.
const POWERS: Range<f32> = 0.8..1.3;

/// A picture and its upright faces.
pub fn draw(sitters: &Sitters, decoys: &[Pattern], rng: &mut Rng) -> (GrayImage, Vec<Ellipse>) {
    let is_usual = rng.random_bool(USUAL_SHARE);
    let mut field = background(is_usual, rng);

    let mut taken: Vec<Ellipse> = Vec::new();
    let mut upright_faces = Vec::new();
    for _ in 0..rng.random_range(PLACES_TRIED) {
        let heights = if is_usual { USUAL_FACE_HEIGHTS } else { UNUSUAL_FACE_HEIGHTS };
        let height = HEIGHT_PX as f64 * rng.random_range(heights);
        let centre = random_centre(&field, EDGE_MARGIN * height, rng);
        let overlaps = |other: &Ellipse| (other.cx - centre.x).hypot(other.cy - centre.y) < other.ry + height / 2.0;
        if taken.iter().any(overlaps) {
            continue;
        }

        if rng.random_bool(DECOY_SHARE) {
            let decoy = decoys.choose(rng).expect("at least one decoy");
            let view = Augmentation::default().draw(rng);
            taken.push(decoy.paste(&mut field, HEIGHT_PX, centre, view));
        } else {
            let planted = plant_face(sitters, &mut field, centre, height, rng);
            taken.push(planted.region);
            if planted.is_upright {
                upright_faces.push(planted.region);
            }
        }
    }

    let level = if is_usual { THRESHOLD_SD } else { rng.random_range(UNUSUAL_THRESHOLDS_SD) };
    let softness = rng.random_range(SOFTNESSES_SD);
    (softly_thresholded(&field, level, softness), upright_faces)
}

fn background(is_usual: bool, rng: &mut Rng) -> Field {
    let width_px = if is_usual { HEIGHT_PX * 4 / 3 } else { *UNUSUAL_WIDTHS_PX.choose(rng).expect("some widths") };
    let kind = if rng.random() { NoiseKind::Perlin } else { NoiseKind::Spectral };
    let mut noise = Noise { kind, ..Noise::default() };
    if !is_usual {
        noise.cycles = rng.random_range(UNUSUAL_CYCLES);
        noise.exponent = rng.random_range(UNUSUAL_EXPONENTS);
    }
    noise.field(width_px, HEIGHT_PX, rng)
}

fn random_centre(field: &Field, margin_px: f64, rng: &mut Rng) -> Point {
    let x = rng.random_range(margin_px..field.width as f64 - margin_px);
    let y = rng.random_range(margin_px..field.height as f64 - margin_px);
    Point { x, y }
}

struct PlantedFace {
    region: Ellipse,
    is_upright: bool,
}

fn plant_face(sitters: &Sitters, field: &mut Field, centre: Point, height_px: f64, rng: &mut Rng) -> PlantedFace {
    let is_as_in_forms = rng.random_bool(AS_IN_FORMS_SHARE);
    let is_upright = rng.random_bool(UPRIGHT_SHARE);
    let view = if is_as_in_forms { FaceView::mild(rng) } else { any_view(rng) };
    let face = sitters.random_face(&view, rng);

    let mut region = face.region_at(centre.x, centre.y, height_px);
    region.rx *= rng.random_range(STRETCHES);
    region.theta += if is_upright { 0.0 } else { PI };

    if is_as_in_forms {
        face.plant(field, &region, rng.random_range(POWERS).min(1.0));
    } else {
        let patch = two_tone_patch(&face, rng);
        noise::mix(field, &region, 1.0, face.in_region(&patch));
    }
    PlantedFace { region, is_upright }
}

/// The face in two tones, as its signed distance to the nearest edge, scaled to about the noise's range.
fn two_tone_patch(face: &Face, rng: &mut Rng) -> Field {
    const BLURS_PX: Range<f32> = 0.6..1.8;
    const PX_PER_SD: f32 = 2.5;
    const MOST_SD: f32 = 2.0;

    let grey = face.luminance().blurred(rng.random_range(BLURS_PX));
    let two_tone = grey.threshold(shadow_level(&grey, &face.region, rng));
    Field::signed_distance(&two_tone).map(|px| (px / PX_PER_SD).clamp(-MOST_SD, MOST_SD))
}
