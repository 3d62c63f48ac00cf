//! Depth for a frontal face, from its landmarks alone.
//!
//! Frontal portraits hold no depth, so this is a sculpture with average proportions: a dome inside the skull's outline,
//! a neck, a nose, and a soft bump or hollow for each other feature. It serves for pose and shadow, not for measurement.

use super::landmarks::{CHIN, LIP_LINE, Landmarks, SKULL};
use super::{CENTRE, MESH};
use crate::field::{Field, lerp, smoothstep};
use std::f32::consts::{PI, TAU};

/// How far the front of the face stands before the ears.
const DOME_DEPTH: f32 = 1.3;
const CHIN_DEPTH: f32 = 0.95;
const NECK_RADIUS: f32 = 0.9;
const BEARINGS: usize = 64;

/// A Gaussian bump at the mean of some landmarks.
struct Bump {
    at: &'static [usize],
    sigma: [f32; 2],
    height: f32,
}

#[rustfmt::skip]
const BUMPS: &[Bump] = &[
    // Brows, eye sockets and eyeballs.
    Bump { at: &[74, 76, 84], sigma: [0.34, 0.13], height: 0.08 },
    Bump { at: &[79, 77, 85], sigma: [0.34, 0.13], height: 0.08 },
    Bump { at: &[0, 21, 36], sigma: [0.26, 0.16], height: -0.2 },
    Bump { at: &[1, 24, 41], sigma: [0.26, 0.16], height: -0.2 },
    Bump { at: &[0], sigma: [0.15, 0.09], height: 0.08 },
    Bump { at: &[1], sigma: [0.15, 0.09], height: 0.08 },
    // Cheekbones and the wings of the nose.
    Bump { at: &[165, 166], sigma: [0.27, 0.24], height: 0.08 },
    Bump { at: &[168, 169], sigma: [0.27, 0.24], height: 0.08 },
    Bump { at: &[62, 65], sigma: [0.075, 0.08], height: 0.11 },
    Bump { at: &[67, 70], sigma: [0.075, 0.08], height: 0.11 },
    // The teeth behind the lips, each lip, the line between them, the hollow below, and the chin.
    Bump { at: &[90], sigma: [0.34, 0.26], height: 0.13 },
    Bump { at: &[90], sigma: [0.22, 0.06], height: 0.06 },
    Bump { at: &[101, 106], sigma: [0.22, 0.06], height: 0.08 },
    Bump { at: &[LIP_LINE], sigma: [0.36, 0.045], height: -0.06 },
    Bump { at: &[177], sigma: [0.26, 0.07], height: -0.05 },
    Bump { at: &[174, 175], sigma: [0.28, 0.17], height: 0.11 },
];

/// Lifts each place of the mesh to its depth.
pub fn raise(landmarks: &Landmarks, places: &[[f32; 2]]) -> Vec<[f32; 3]> {
    let (outline, chin) = (outline(landmarks), landmarks.0[CHIN]);
    let values = places.iter().map(|&place| dome(place, &outline, chin).max(neck(place, chin))).collect();
    // The jaw is a cliff, which the mesh would show as steps.
    let mut depth = Field { width: MESH, height: MESH, values }.blurred(0.9);
    let bumps: Vec<_> = BUMPS.iter().map(|bump| (landmarks.mean_of(bump.at), bump)).collect();
    let (bridge, base) = (landmarks.mean_of(&[50, 56]), landmarks.0[55]);
    for (z, &[x, y]) in depth.values.iter_mut().zip(places).filter(|(z, _)| **z > 0.3) {
        for ([cx, cy], Bump { sigma, height, .. }) in &bumps {
            let squared = ((x - cx) / sigma[0]).powi(2) + ((y - cy) / sigma[1]).powi(2);
            *z += if squared < 12.0 { height * (-0.5 * squared).exp() } else { 0.0 };
        }
        *z += nose([x, y], bridge, base);
    }
    places.iter().zip(depth.values).map(|(&[x, y], z)| [x, y, z]).collect()
}

fn bearing_and_distance([x, y]: [f32; 2]) -> (f32, f32) {
    let (dx, dy) = (x - CENTRE[0], y - CENTRE[1]);
    ((dy.atan2(dx) + PI) / TAU * BEARINGS as f32, (dx * dx + dy * dy).sqrt())
}

/// The skull's distance from the centre at each bearing, smoothed so that the dome has no creases.
fn outline(landmarks: &Landmarks) -> Vec<f32> {
    let known: Vec<_> = SKULL.iter().map(|&point| bearing_and_distance(landmarks.0[point])).collect();
    let at = |bearing: usize| {
        let weighted = known.iter().map(|(other, distance)| {
            let apart = (bearing as f32 - other).abs();
            let weight = (-0.12 * apart.min(BEARINGS as f32 - apart).powi(2)).exp() + 1e-9;
            (weight * distance, weight)
        });
        let (sum, total) = weighted.fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
        sum / total
    };
    (0..BEARINGS + 2).map(|bearing| at(bearing % BEARINGS)).collect()
}

/// Ears and loose hair lie flat beyond the dome's rim.
fn dome(place: [f32; 2], outline: &[f32], chin: [f32; 2]) -> f32 {
    let (bearing, distance) = bearing_and_distance(place);
    let reach = distance / lerp(outline[bearing as usize], outline[bearing as usize + 1], bearing.fract());
    if reach >= 1.0 {
        return -0.1 * (reach - 1.0);
    }
    let rim = CHIN_DEPTH * smoothstep(0.6, chin[1] + 0.1, place[1]);
    lerp(rim, DOME_DEPTH, (1.0 - reach * reach * reach.sqrt()).powf(0.6))
}

fn neck([x, y]: [f32; 2], chin: [f32; 2]) -> f32 {
    let round = (1.0 - ((x - chin[0]) / NECK_RADIUS).powi(2)).max(0.0).sqrt();
    if y > 0.8 { 0.6 * round - 0.15 } else { f32::MIN }
}

/// A ridge that rises and widens from the bridge to the tip, then falls to the lip.
fn nose([x, y]: [f32; 2], bridge: [f32; 2], base: [f32; 2]) -> f32 {
    let along = (y - bridge[1]) / (base[1] - bridge[1]).max(0.1);
    if !(-0.3..1.1).contains(&along) {
        return 0.0;
    }
    let height = (0.04 + 0.44 * along.max(0.0)) * smoothstep(-0.3, 0.0, along) * smoothstep(1.08, 0.72, along);
    let across = (x - lerp(bridge[0], base[0], along)) / lerp(0.1, 0.145, along);
    height * (-0.5 * across * across).exp()
}
