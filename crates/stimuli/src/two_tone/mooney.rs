//! Portraits in the manner of Mooney: one face under hard light, blurred and thresholded.

use super::sitters::{Sitters, any_view};
use super::threshold::{HEIGHT_PX, shadow_level, softly_thresholded};
use crate::faces::Face;
use crate::field::{EllipseAxes, Field, lerp, smoothstep};
use crate::noise::{Noise, NoiseKind};
use crate::picture::{GrayImage, Luma};
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Rng;
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::ops::Range;

/// A portrait is composed and blurred as a small grey sketch, which is enlarged before the threshold.
const SKETCH_HEIGHT_PX: usize = 96;
const SKETCH_WIDTHS_PX: [usize; 9] = [60, 64, 72, 72, 80, 96, 96, 96, 128];

/// The share of faces that mostly fill the picture.
const CLOSE_UP_SHARE: f64 = 0.8;
/// As shares of the picture's height.
const CLOSE_UP_HEIGHTS: Range<f64> = 0.5..1.05;
const DISTANT_HEIGHTS: Range<f64> = 0.25..0.5;
/// About a face's width over its height.
const FACE_ASPECT: f64 = 0.75;
/// Factors on a face's width.
const STRETCHES: Range<f64> = 0.86..1.1;
/// Standard deviations, as shares of the face's height.
const BLURS: Range<f32> = 0.004..0.032;
const SOFTNESSES: Range<f32> = 0.0..0.015;
const MOUNTED_SHARE: f64 = 0.15;
const UPRIGHT_SHARE: f64 = 0.6;

/// A picture and its face, or no face if the picture is upside down.
pub fn draw(sitters: &Sitters, rng: &mut Rng) -> (GrayImage, Vec<Ellipse>) {
    let view = any_view(rng);
    let face = sitters.random_face(&view, rng);

    let sketch_width = *SKETCH_WIDTHS_PX.choose(rng).expect("some widths");
    let heights = if rng.random_bool(CLOSE_UP_SHARE) { CLOSE_UP_HEIGHTS } else { DISTANT_HEIGHTS };
    let face_height = SKETCH_HEIGHT_PX as f64 * rng.random_range(heights);
    let cx = near_middle(sketch_width, FACE_ASPECT * face_height, rng);
    let cy = near_middle(SKETCH_HEIGHT_PX, face_height, rng);
    let mut in_sketch = face.region_at(cx, cy, face_height);
    in_sketch.rx *= rng.random_range(STRETCHES);

    let sharp = Distortions::random(sketch_width, rng).sketch(&face, &in_sketch);
    let sketch = sharp.blurred(face_height as f32 * rng.random_range(BLURS));
    let level = shadow_level(&sketch, &in_sketch, rng);

    let zoom = HEIGHT_PX as f64 / SKETCH_HEIGHT_PX as f64;
    let enlarged = sketch.resized((sketch_width as f64 * zoom) as usize, HEIGHT_PX);
    let mut picture = softly_thresholded(&enlarged, level, rng.random_range(SOFTNESSES));
    let region = Ellipse::upright(cx * zoom, cy * zoom, in_sketch.rx * zoom, in_sketch.ry * zoom);
    if rng.random_bool(MOUNTED_SHARE) {
        mount(&mut picture, &region, rng);
    }

    if rng.random_bool(UPRIGHT_SHARE) {
        return (picture, vec![region]);
    }
    // With its pixels in reverse order, it is upside down.
    picture.reverse();
    (picture, Vec::new())
}

/// A random place for a face's centre along one side. The less room the face has, the nearer it is to the middle.
fn near_middle(side_px: usize, face_px: f64, rng: &mut Rng) -> f64 {
    const SHARE_OF_ROOM: f64 = 0.4;
    const LEAST_SHARE_OF_SIDE: f64 = 0.08;
    let side = side_px as f64;
    let furthest = (SHARE_OF_ROOM * (side - face_px)).max(LEAST_SHARE_OF_SIDE * side);
    side / 2.0 + rng.random_range(-1.0..1.0) * furthest
}

/// What makes a rendered face look like a photograph of someone else. Each field is of the sketch's size.
struct Distortions {
    /// How far the face is bent out of shape, in radii.
    bend_x: Field,
    bend_y: Field,
    /// The backdrop's shade, and how it varies.
    backdrop: f32,
    backdrop_clutter: Field,
    /// The share by which the light on the head varies. It also makes the hairline ragged.
    uneven_light: Field,
    /// The factor on the shade of all that is beyond the hairline, and how it varies.
    hair_gain: f32,
    hair_clutter: Field,
    /// In radii.
    hairline: f32,
}

impl Distortions {
    fn random(width: usize, rng: &mut Rng) -> Distortions {
        const BACKDROPS: [f32; 7] = [0.0, 0.0, -0.5, 0.2, 0.5, 0.9, 1.4];
        Distortions {
            bend_x: blobs(width, 1.0..2.5, 0.06, rng),
            bend_y: blobs(width, 1.0..2.5, 0.06, rng),
            backdrop_clutter: blobs(width, 1.0..5.0, 0.3, rng),
            uneven_light: blobs(width, 1.0..4.0, 0.16, rng),
            hair_clutter: blobs(width, 2.0..7.0, 0.7, rng),
            backdrop: *BACKDROPS.choose(rng).expect("some shades"),
            hair_gain: rng.random_range(-0.3..1.6f32).max(0.0),
            hairline: rng.random_range(0.75..1.25),
        }
    }

    /// The face in grey, filling `region`.
    fn sketch(&self, face: &Face, region: &Ellipse) -> Field {
        // In radii of the face.
        const HAIRLINE_SOFTNESS: f32 = 0.1;
        const NECK_FADE: Range<f32> = 1.5..1.9;

        let luminance = face.luminance();
        let luminance_at = face.in_region(&luminance);
        let alpha_at = face.in_region(&face.alpha);
        let axes = EllipseAxes::of(region);

        Field::from_fn(self.bend_x.width, self.bend_x.height, |x, y| {
            let at = (x, y);
            let (u, v) = axes.locate(x, y);
            let u = u + self.bend_x[at];
            let v = v + self.bend_y[at];
            let from_centre = (u * u + v * v).sqrt();

            let raggedly = from_centre + self.uneven_light[at];
            let in_hair = smoothstep(self.hairline - HAIRLINE_SOFTNESS, self.hairline + HAIRLINE_SOFTNESS, raggedly);
            let gain = lerp(1.0, self.hair_gain + self.hair_clutter[at], in_hair);
            let head = luminance_at(u, v) * (1.0 + self.uneven_light[at]) * gain;

            // The neck fades out, since the rendered face's picture ends.
            let within_picture = smoothstep(NECK_FADE.end, NECK_FADE.start, from_centre);
            lerp(self.backdrop + self.backdrop_clutter[at], head, alpha_at(u, v) * within_picture)
        })
    }
}

/// Smooth noise of the sketch's size, with a corner frequency among `cycles` and a standard deviation up to `most_sd`.
fn blobs(width: usize, cycles: Range<f32>, most_sd: f32, rng: &mut Rng) -> Field {
    const EXPONENTS: Range<f32> = 1.8..3.0;
    let noise =
        Noise { kind: NoiseKind::Perlin, cycles: rng.random_range(cycles), exponent: rng.random_range(EXPONENTS) };
    let sd = rng.random_range(0.0..most_sd);
    noise.field(width, SKETCH_HEIGHT_PX, rng).map(|value| sd * value)
}

/// Cuts the picture down to a box or an oval around the face, on a plain mount.
fn mount(picture: &mut GrayImage, face: &Ellipse, rng: &mut Rng) {
    const SHADES: [u8; 5] = [0, 128, 128, 190, 255];
    const OVAL_SHARE: f64 = 0.3;
    // The opening's size against the face's.
    const OPENINGS: Range<f64> = 1.0..1.45;

    let shade = *SHADES.choose(rng).expect("some shades");
    let is_oval = rng.random_bool(OVAL_SHARE);
    let rx = face.rx * rng.random_range(OPENINGS);
    let ry = face.ry * rng.random_range(OPENINGS);
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let u = (f64::from(x) - face.cx) / rx;
        let v = (f64::from(y) - face.cy) / ry;
        let is_outside = if is_oval { u * u + v * v > 1.0 } else { u.abs().max(v.abs()) > 1.0 };
        if is_outside {
            *pixel = Luma([shade]);
        }
    }
}
