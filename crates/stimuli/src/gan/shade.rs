//! Our own preprocessing: the eyes and mouth darken a scene, which is then blurred.
//!
//! After the blur the features look like any other dark patch of a blurred scene, so a generator that has learned to
//! restore scenes turns them into bushes, rocks and shadows.

use super::{Pair, Portrait};
use crate::field::{Field, smoothstep};
use crate::noise::Noise;
use crate::picture::RgbImage;
use pareido_core::geometry::{Ellipse, Point};
use pareido_core::seed::Rng;
use rand::RngExt;
use std::ops::Range;

/// The blur of a sketch. It is the same at any size of picture, as a convolution's reach is.
pub const SKETCH_SIGMA_PX: f32 = 4.0;
/// From forehead to chin, as a share of the picture's side.
const FACE_HEIGHT: Range<f64> = 0.58..0.7;
/// With no forehead or chin to show, the region is this share of the portrait's.
const REGION_SHARE: f64 = 0.8;
const PLACES_TRIED: usize = 10;
/// The share of the light that the features take away.
const FEATURE_DEPTH: f32 = 0.74;
/// How far the portrait's own brows, nose and cheeks show, in log luminance per standard deviation.
const RELIEF: f32 = 0.13;
/// The share of the scene's own patches that is evened out behind the face, in the control too.
const CALM: f32 = 0.8;
/// A darker place cannot show darker features, so it is lifted toward this.
const LEAST_LUMINANCE: f32 = 0.33;
/// Real eyes and lips, once blurred, are only a little darker than skin.
const AMPLIFICATION: i32 = 5;

pub fn shaded(portrait: &Portrait, scene: &RgbImage, rng: &mut Rng) -> (Pair, Ellipse) {
    let scene = Field::channels(scene);
    let (size, region) = (scene[0].width, best_place(portrait, &scene, rng));
    let reach = reach(&region, size);
    let zoom = (REGION_SHARE * portrait.region.ry / region.ry) as f32;
    let moved = |field: Field| {
        let along = |pixel: usize, to: f64, from: f64| from as f32 + zoom * (pixel as f32 + 0.5 - to as f32);
        let Ellipse { cx, cy, .. } = portrait.region;
        Field::from_fn(size, size, |x, y| field.sample(along(x, region.cx, cx), along(y, region.cy, cy)))
    };
    let mask = moved(Field::from_grey(&portrait.mask));
    let luminance = moved(Field::luminance_of(&Field::channels(&portrait.picture)));
    let light = light(&mask, &luminance, &reach, region.ry as f32, rng);
    let backdrop = calmed(&scene, &reach, region.ry as f32);
    let [kept, removed] = [&light, &light.map(|_| 1.0)].map(|light| sketch(&backdrop, light));
    (Pair { kept, removed, mask: mask.threshold(0.5) }, region)
}

/// A blurred scene of the same size, darkened wherever the picture is darker than its surroundings.
///
/// A blurred or noisy portrait suggests no scene, and a small generator cannot invent one.
pub fn laid_on(picture: &RgbImage, scene: &RgbImage) -> RgbImage {
    let luminance = Field::luminance_of(&Field::channels(picture));
    let (near, around) = (luminance.blurred(SKETCH_SIGMA_PX), luminance.blurred(luminance.height as f32 / 10.0));
    let light = near.zip(&around, |near, around| {
        ((near + 0.02) / (around + 0.02)).powi(AMPLIFICATION).clamp(1.0 - FEATURE_DEPTH, 1.3)
    });
    sketch(&Field::channels(scene), &light)
}

fn sketch(scene: &[Field; 3], light: &Field) -> RgbImage {
    let lit = |channel: &Field| channel.zip(light, |value, light| (value * light).min(1.0)).blurred(SKETCH_SIGMA_PX);
    Field::to_rgb(&scene.each_ref().map(lit))
}

/// How far out each pixel lies: 0 at the region's centre and 1 on its outline.
pub fn reach(region: &Ellipse, size: usize) -> Field {
    Field::from_fn(size, size, |x, y| region.reach(Point { x: x as f64 + 0.5, y: y as f64 + 0.5 }) as f32)
}

/// Of a few random places, the one with the evenest ground that is neither dark nor sky.
fn best_place(portrait: &Portrait, scene: &[Field; 3], rng: &mut Rng) -> Ellipse {
    let size = scene[0].width as f64;
    let luminance = Field::luminance_of(scene).blurred(SKETCH_SIGMA_PX);
    let ry = REGION_SHARE * size * rng.random_range(FACE_HEIGHT) / 2.0;
    let rx = ry * portrait.region.rx / portrait.region.ry;
    let mut candidate = || {
        let (cx, cy) = (rng.random_range(1.2 * rx..size - 1.2 * rx), rng.random_range(ry..size - 1.1 * ry));
        let region = Ellipse { cx, cy, rx, ry, ..portrait.region };
        let [luminance, red, blue] = [&luminance, &scene[0], &scene[2]].map(|field| {
            let values: Vec<f32> = region.spread(128).map(|at| field.sample(at.x as f32, at.y as f32)).collect();
            Field { width: values.len(), height: 1, values }
        });
        let (mean, sd) = luminance.mean_and_sd();
        let sky = blue.zip(&red, |blue, red| smoothstep(0.5, 0.7, blue) * smoothstep(-0.08, 0.0, blue - red));
        (region, sd / (mean + 0.1) + 0.5 * sky.mean_and_sd().0 + 3.0 * (LEAST_LUMINANCE - mean).max(0.0))
    };
    (0..PLACES_TRIED).map(|_| candidate()).min_by(|a, b| a.1.total_cmp(&b.1)).expect("some places").0
}

/// The factor on each pixel. Its mean is 1, so that brightness does not tell a face from its control.
fn light(mask: &Field, luminance: &Field, reach: &Field, radius_px: f32, rng: &mut Rng) -> Field {
    let inside = reach.map(|reach| smoothstep(1.0, 0.45, reach));
    let relief = luminance.band_passed(radius_px / 30.0, radius_px / 6.0);
    let (mean, sd) = relief.mean_and_sd_under(&inside);
    // Thin features would vanish in the blur, so the thinner one is, the more it grows. Smooth outlines would look drawn.
    let ragged = Noise { cycles: 16.0, exponent: 2.0, ..Noise::default() }.field(mask.width, mask.height, rng);
    let grown =
        mask.blurred(radius_px / 13.0).zip(&mask.blurred(radius_px / 5.0), |near, bulk| near / (0.02 + 1.25 * bulk));
    let features = grown.zip(&ragged, |grown, rag| smoothstep(0.5, 1.3, grown * (1.0 + 0.25 * rag)));
    let relief = relief.zip(&inside, |value, inside| (RELIEF * inside * (value - mean) / sd.max(1e-3)).exp());
    let light = relief.zip(&features, |relief, feature| relief * (1.0 - FEATURE_DEPTH * feature));
    // The light that was taken is given back so gradually that it draws no head.
    let around = reach.map(|reach| smoothstep(1.4, 0.0, reach));
    let lost = (1.0 - light.mean_and_sd().0) / light.zip(&around, |light, around| light * around).mean_and_sd().0;
    light.zip(&around, |light, around| light * (1.0 + lost * around))
}

/// Weakens the patches that would compete with the features, and keeps the finer texture.
fn calmed(scene: &[Field; 3], reach: &Field, radius_px: f32) -> [Field; 3] {
    let near = reach.map(|reach| CALM * smoothstep(1.6, 0.75, reach));
    let ground = scene.each_ref().map(|channel| channel.blurred(radius_px / 2.0).map(|value| value + 0.02));
    let lift = Field::luminance_of(&ground).map(|ground| (LEAST_LUMINANCE / ground).max(1.0));
    std::array::from_fn(|channel| {
        let wanted = ground[channel].zip(&lift, |ground, lift| ground * lift);
        let change = wanted.zip(&scene[channel].blurred(radius_px / 13.0), |wanted, patch| wanted - patch);
        scene[channel]
            .zip(&change.zip(&near, |change, near| change * near), |value, change| (value + change).clamp(0.0, 1.0))
    })
}
