//! Our own preprocessing: the eyes and mouth darken a scene, which is then blurred.
//!
//! After the blur the features look like any other dark patch of a blurred scene, so a generator that has learned to
//! restore scenes turns them into bushes, rocks and shadows. The strengths and widths here were chosen by eye.

use super::material::Portrait;
use super::pair::Pair;
use super::sketch::{FEATURE_DEPTH, LUMINANCE_FLOOR, SKETCH_SIGMA_PX, sketch};
use super::statistics::mean;
use crate::field::{Field, smoothstep};
use crate::noise::Noise;
use crate::picture::RgbImage;
use pareido_core::geometry::{Ellipse, Point};
use pareido_core::seed::Rng;
use rand::RngExt;
use std::ops::Range;

/// From forehead to chin, as a share of the picture's side.
const FACE_HEIGHT: Range<f64> = 0.58..0.7;
/// With no forehead or chin to show, the region is this share of the portrait's.
const REGION_SHARE: f64 = 0.8;
const PLACES_TRIED: usize = 10;
/// The points at which a place is judged.
const PLACE_SAMPLES: usize = 128;
/// How far the portrait's own brows, nose and cheeks show, in log luminance per standard deviation.
const RELIEF_STRENGTH: f32 = 0.13;
/// The share of the scene's own patches that is evened out behind the face, in the control too.
const EVENED_SHARE: f32 = 0.8;
/// A darker place cannot show darker features, so it is lifted toward this.
const MIN_LUMINANCE: f32 = 0.33;

/// The pair, of the scene's size, and where its face is.
pub(super) fn shaded(portrait: &Portrait, scene: &RgbImage, rng: &mut Rng) -> (Pair, Ellipse) {
    let size = scene.width() as usize;
    let scene = Field::channels(scene);
    let region = best_place(portrait, &scene, rng);
    let distance = radial_distance(&region, size);
    let radius_px = region.ry as f32;

    let luminance = Field::luminance_of(&Field::channels(&portrait.picture));
    let luminance = moved(&luminance, &portrait.region, &region, size);
    let mask = moved(&Field::from_grey(&portrait.mask), &portrait.region, &region, size);

    let relief = relief_gain(&luminance, &distance, radius_px);
    let features = thickened_features(&mask, radius_px, rng);
    let gain = relief.zip(&features, |relief, feature| relief * (1.0 - FEATURE_DEPTH * feature));
    let gain = with_mean_of_one(&gain, &distance);

    let backdrop = evened(&scene, &distance, radius_px);
    let kept = sketch(&backdrop, &gain);
    let removed = sketch(&backdrop, &Field::filled(size, size, 1.0));
    (Pair { kept, removed, mask: mask.threshold(0.5) }, region)
}

/// How far out each pixel of a square picture lies: 0 at the region's centre and 1 on its outline.
pub(super) fn radial_distance(region: &Ellipse, size: usize) -> Field {
    Field::from_fn(size, size, |x, y| region.reach(Point { x: x as f64 + 0.5, y: y as f64 + 0.5 }) as f32)
}

/// A field of the portrait, moved and resized so that the face at `from` lies at `to` in a square of side `size`.
fn moved(field: &Field, from: &Ellipse, to: &Ellipse, size: usize) -> Field {
    let zoom = (REGION_SHARE * from.ry / to.ry) as f32;
    Field::from_fn(size, size, |x, y| {
        let source_x = from.cx as f32 + zoom * (x as f32 + 0.5 - to.cx as f32);
        let source_y = from.cy as f32 + zoom * (y as f32 + 0.5 - to.cy as f32);
        field.sample(source_x, source_y)
    })
}

/// Of a few random places, the one with the evenest ground that is neither dark nor sky.
fn best_place(portrait: &Portrait, scene: &[Field; 3], rng: &mut Rng) -> Ellipse {
    let luminance = Field::luminance_of(scene).blurred(SKETCH_SIGMA_PX);
    let size = luminance.width as f64;
    let ry = REGION_SHARE * size * rng.random_range(FACE_HEIGHT) / 2.0;
    let rx = ry * portrait.region.rx / portrait.region.ry;

    let mut candidates = Vec::new();
    for _ in 0..PLACES_TRIED {
        let cx = rng.random_range(1.2 * rx..size - 1.2 * rx);
        let cy = rng.random_range(ry..size - 1.1 * ry);
        let region = Ellipse { cx, cy, rx, ry, ..portrait.region };
        candidates.push((region, place_cost(&region, &luminance, scene)));
    }
    let cheapest = candidates.into_iter().min_by(|(_, cost), (_, other_cost)| cost.total_cmp(other_cost));
    let (region, _) = cheapest.expect("some places");
    region
}

/// How badly a face would show in a region of the scene.
fn place_cost(region: &Ellipse, luminance: &Field, [red, _, blue]: &[Field; 3]) -> f32 {
    let (mean_luminance, sd) = samples_in(region, luminance).mean_and_sd();
    let unevenness = sd / (mean_luminance + 0.1);
    let darkness = (MIN_LUMINANCE - mean_luminance).max(0.0);

    // Sky is bright in blue, and hardly brighter in red.
    let is_sky = |blue: f32, red: f32| smoothstep(0.5, 0.7, blue) * smoothstep(-0.08, 0.0, blue - red);
    let sky_share = mean(&samples_in(region, blue).zip(&samples_in(region, red), is_sky));

    unevenness + 0.5 * sky_share + 3.0 * darkness
}

/// The field's values at points spread evenly over the region, as one row.
fn samples_in(region: &Ellipse, field: &Field) -> Field {
    let values = region.spread(PLACE_SAMPLES).map(|point| field.sample(point.x as f32, point.y as f32)).collect();
    Field { width: PLACE_SAMPLES, height: 1, values }
}

/// A trace of the portrait's own shading, as a factor on each pixel: `exp(strength × window × z)`. Here `z` is the
/// standardised, band-passed luminance, and the window fades to 0 at the region's outline.
fn relief_gain(luminance: &Field, distance: &Field, radius_px: f32) -> Field {
    let window = distance.map(|distance| smoothstep(1.0, 0.45, distance));
    let detail = luminance.band_passed(radius_px / 30.0, radius_px / 6.0);
    let (mean, sd) = detail.mean_and_sd_under(&window);
    detail.zip(&window, |detail, window| (RELIEF_STRENGTH * window * (detail - mean) / sd.max(1e-3)).exp())
}

/// 1 on the eyes and mouth, and 0 away from them.
fn thickened_features(mask: &Field, radius_px: f32, rng: &mut Rng) -> Field {
    // Thin features would vanish in the blur. Dividing by a wider blur makes the thinner ones grow more.
    let narrow = mask.blurred(radius_px / 13.0);
    let wide = mask.blurred(radius_px / 5.0);
    let grown = narrow.zip(&wide, |narrow, wide| narrow / (0.02 + 1.25 * wide));

    // Smooth outlines would look drawn, so noise makes them ragged.
    let noise = Noise { cycles: 16.0, exponent: 2.0, ..Noise::default() }.field(mask.width, mask.height, rng);
    grown.zip(&noise, |grown, noise| smoothstep(0.5, 1.3, grown * (1.0 + 0.25 * noise)))
}

/// Gives back the light that the features took, so that brightness does not tell a face from its control.
///
/// The result is `gain × (1 + boost × window)`, whose mean is 1 when `boost = (1 − mean(gain)) / mean(gain × window)`.
/// The window is so gradual that it draws no head.
fn with_mean_of_one(gain: &Field, distance: &Field) -> Field {
    let window = distance.map(|distance| smoothstep(1.4, 0.0, distance));
    let boost = (1.0 - mean(gain)) / mean(&gain.zip(&window, |gain, window| gain * window));
    gain.zip(&window, |gain, window| gain * (1.0 + boost * window))
}

/// Weakens the patches behind the face that would compete with its features, and keeps the finer texture.
fn evened(scene: &[Field; 3], distance: &Field, radius_px: f32) -> [Field; 3] {
    let window = distance.map(|distance| EVENED_SHARE * smoothstep(1.6, 0.75, distance));
    let ground = scene.each_ref().map(|channel| channel.blurred(radius_px / 2.0).map(|value| value + LUMINANCE_FLOOR));
    let lift = Field::luminance_of(&ground).map(|luminance| (MIN_LUMINANCE / luminance).max(1.0));

    std::array::from_fn(|channel| {
        let even_ground = ground[channel].zip(&lift, |ground, lift| ground * lift);
        let patches = scene[channel].blurred(radius_px / 13.0);
        let change = even_ground.zip(&patches, |even_ground, patch| even_ground - patch);
        let change = change.zip(&window, |change, window| change * window);
        scene[channel].zip(&change, |value, change| (value + change).clamp(0.0, 1.0))
    })
}
