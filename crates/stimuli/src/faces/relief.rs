//! Depth for a frontal face, from its landmarks alone. Lengths are in face units.
//!
//! Frontal portraits hold no depth, so this is a sculpture with average proportions: a dome inside the skull's outline,
//! a neck, a nose, and a soft bump or hollow for each other feature. It serves for pose and shadow, not for
//! measurement.

use super::frame::{CENTRE, MESH};
use super::landmarks::{CHIN, LIP_LINE, Landmarks, NOSE_BASE, NOSE_BRIDGE, SKULL};
use crate::field::{Field, lerp, smoothstep};
use crate::vector::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// The jaw is a cliff, which the mesh would show as steps without a blur of this many vertices.
const SMOOTHING_SIGMA: f32 = 0.9;
/// Features are added only where the surface stands further forward than this, and so not to the ears.
const MIN_FEATURE_DEPTH: f32 = 0.3;
/// The skull's outline is kept as its radius in this many directions.
const BEARINGS: usize = 64;

/// A Gaussian bump, or with a negative height a hollow.
struct Bump {
    /// It is centred on the mean of these landmarks.
    at: &'static [usize],
    sigma_x: f32,
    sigma_y: f32,
    height: f32,
}

#[rustfmt::skip]
const BUMPS: &[Bump] = &[
    // Brows, eye sockets and eyeballs.
    Bump { at: &[74, 76, 84], sigma_x: 0.34, sigma_y: 0.13, height: 0.08 },
    Bump { at: &[79, 77, 85], sigma_x: 0.34, sigma_y: 0.13, height: 0.08 },
    Bump { at: &[0, 21, 36], sigma_x: 0.26, sigma_y: 0.16, height: -0.2 },
    Bump { at: &[1, 24, 41], sigma_x: 0.26, sigma_y: 0.16, height: -0.2 },
    Bump { at: &[0], sigma_x: 0.15, sigma_y: 0.09, height: 0.08 },
    Bump { at: &[1], sigma_x: 0.15, sigma_y: 0.09, height: 0.08 },
    // Cheekbones and the wings of the nose.
    Bump { at: &[165, 166], sigma_x: 0.27, sigma_y: 0.24, height: 0.08 },
    Bump { at: &[168, 169], sigma_x: 0.27, sigma_y: 0.24, height: 0.08 },
    Bump { at: &[62, 65], sigma_x: 0.075, sigma_y: 0.08, height: 0.11 },
    Bump { at: &[67, 70], sigma_x: 0.075, sigma_y: 0.08, height: 0.11 },
    // The teeth behind the lips, each lip, the line between them, the hollow below, and the chin.
    Bump { at: &[90], sigma_x: 0.34, sigma_y: 0.26, height: 0.13 },
    Bump { at: &[90], sigma_x: 0.22, sigma_y: 0.06, height: 0.06 },
    Bump { at: &[101, 106], sigma_x: 0.22, sigma_y: 0.06, height: 0.08 },
    Bump { at: &[LIP_LINE], sigma_x: 0.36, sigma_y: 0.045, height: -0.06 },
    Bump { at: &[177], sigma_x: 0.26, sigma_y: 0.07, height: -0.05 },
    Bump { at: &[174, 175], sigma_x: 0.28, sigma_y: 0.17, height: 0.11 },
];

/// Lifts each place of the mesh to its depth.
pub fn raise(landmarks: &Landmarks, places: &[Vec2]) -> Vec<Vec3> {
    let skull = SkullOutline::of(landmarks);
    let chin = landmarks[CHIN];
    let values = places.iter().map(|&place| dome_depth(place, &skull, chin).max(neck_depth(place, chin))).collect();
    let mut depths = Field { width: MESH, height: MESH, values }.blurred(SMOOTHING_SIGMA);

    let bump_centres: Vec<Vec2> = BUMPS.iter().map(|bump| landmarks.mean_of(bump.at)).collect();
    let bridge = landmarks.mean_of(NOSE_BRIDGE);
    let base = landmarks[NOSE_BASE];
    for (depth, &place) in depths.values.iter_mut().zip(places) {
        if *depth > MIN_FEATURE_DEPTH {
            for (bump, &centre) in BUMPS.iter().zip(&bump_centres) {
                *depth += bump.height_at(place - centre);
            }
            *depth += nose_height(place, bridge, base);
        }
    }

    places.iter().zip(depths.values).map(|(place, depth)| Vec3::new(place.x, place.y, depth)).collect()
}

impl Bump {
    /// `height · exp(−d²/2)`, where `d` is the offset from its centre in standard deviations.
    #[inline]
    fn height_at(&self, offset: Vec2) -> f32 {
        // Beyond this `d²` a bump is too low to be worth the `exp`.
        const CUT_OFF: f32 = 12.0;
        let squared_distance = (offset.x / self.sigma_x).powi(2) + (offset.y / self.sigma_y).powi(2);
        if squared_distance < CUT_OFF { self.height * (-0.5 * squared_distance).exp() } else { 0.0 }
    }
}

/// A place as seen from the middle of the face.
struct Polar {
    /// From 0 to [`BEARINGS`] for a whole turn.
    bearing: f32,
    radius: f32,
}

impl Polar {
    #[inline]
    fn of(place: Vec2) -> Polar {
        let offset = place - CENTRE;
        let turns = (offset.y.atan2(offset.x) + PI) / TAU;
        Polar { bearing: turns * BEARINGS as f32, radius: offset.dot(offset).sqrt() }
    }
}

/// The skull's outline, smoothed so that the dome has no creases.
struct SkullOutline {
    /// At each whole bearing. The first two come again at the end, so that reading between two need not wrap round.
    radii: Vec<f32>,
}

impl SkullOutline {
    fn of(landmarks: &Landmarks) -> SkullOutline {
        let known: Vec<Polar> = SKULL.iter().map(|&point| Polar::of(landmarks[point])).collect();
        let bearings = (0..BEARINGS + 2).map(|bearing| (bearing % BEARINGS) as f32);
        SkullOutline { radii: bearings.map(|bearing| smoothed_radius(&known, bearing)).collect() }
    }

    #[inline]
    fn radius_at(&self, bearing: f32) -> f32 {
        let before = bearing as usize;
        lerp(self.radii[before], self.radii[before + 1], bearing.fract())
    }
}

/// The mean of the known radii, each weighted by a Gaussian of how far round it is from the bearing.
fn smoothed_radius(known: &[Polar], bearing: f32) -> f32 {
    // It gives the Gaussian a standard deviation of about two bearings.
    const FALL_OFF: f32 = 0.12;
    const MIN_WEIGHT: f32 = 1e-9;
    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for point in known {
        let one_way = (bearing - point.bearing).abs();
        let shorter_way = one_way.min(BEARINGS as f32 - one_way);
        let weight = (-FALL_OFF * shorter_way.powi(2)).exp() + MIN_WEIGHT;
        sum += weight * point.radius;
        total_weight += weight;
    }
    sum / total_weight
}

/// A dome over the skull's outline, flatter in front than a ball is.
fn dome_depth(place: Vec2, skull: &SkullOutline, chin: Vec2) -> f32 {
    // How far the front of the face, and the rim at the chin, stand before the ears.
    const FRONT_DEPTH: f32 = 1.3;
    const CHIN_DEPTH: f32 = 0.95;
    // Ears and loose hair lie nearly flat beyond the rim.
    const SLOPE_BEYOND_RIM: f32 = -0.1;

    let Polar { bearing, radius } = Polar::of(place);
    // 0 in the middle and 1 on the rim.
    let reach = radius / skull.radius_at(bearing);
    if reach >= 1.0 {
        return SLOPE_BEYOND_RIM * (reach - 1.0);
    }

    // The rim comes forward along the jaw, from below the ears to the chin.
    let rim_depth = CHIN_DEPTH * smoothstep(0.6, chin.y + 0.1, place.y);
    // A superellipse: (1 − reach^2.5)^0.6.
    let profile = (1.0 - reach * reach * reach.sqrt()).powf(0.6);
    lerp(rim_depth, FRONT_DEPTH, profile)
}

/// Half of an upright, flattened cylinder under the chin.
fn neck_depth(place: Vec2, chin: Vec2) -> f32 {
    const TOP: f32 = 0.8;
    const HALF_WIDTH: f32 = 0.9;
    const HALF_THICKNESS: f32 = 0.6;
    const AXIS_BEHIND_EARS: f32 = 0.15;

    let across = (place.x - chin.x) / HALF_WIDTH;
    let profile = (1.0 - across.powi(2)).max(0.0).sqrt();
    if place.y > TOP { HALF_THICKNESS * profile - AXIS_BEHIND_EARS } else { f32::MIN }
}

/// A ridge of Gaussian section that rises and widens from the bridge to the tip, then falls to the lip.
fn nose_height(place: Vec2, bridge: Vec2, base: Vec2) -> f32 {
    const MIN_LENGTH: f32 = 0.1;
    const HEIGHT_AT_BRIDGE: f32 = 0.04;
    const RISE_TO_BASE: f32 = 0.44;
    const SIGMA_AT_BRIDGE: f32 = 0.1;
    const SIGMA_AT_BASE: f32 = 0.145;

    // 0 at the bridge and 1 at the base.
    let along = (place.y - bridge.y) / (base.y - bridge.y).max(MIN_LENGTH);
    if !(-0.3..1.1).contains(&along) {
        return 0.0;
    }
    let below_brow = smoothstep(-0.3, 0.0, along);
    let above_lip = smoothstep(1.08, 0.72, along);
    let crest = (HEIGHT_AT_BRIDGE + RISE_TO_BASE * along.max(0.0)) * below_brow * above_lip;

    let across = (place.x - lerp(bridge.x, base.x, along)) / lerp(SIGMA_AT_BRIDGE, SIGMA_AT_BASE, along);
    crest * (-0.5 * across * across).exp()
}
