//! Works a motif into one piece of a photograph.
//!
//! The motif is added to the piece's own texture and then thresholded softly, so its features form out of the shadows
//! that are already there, with their outlines. More power trusts the motif more and the texture less.

use super::motif::window;
use crate::field::{Field, lerp, smoothstep};

/// The face's contrast at full power, against that of the shapes that compete with it, and at least.
const CONTRAST_GAIN: f32 = 2.3;
const LEAST_CONTRAST: f32 = 0.125;
/// How much of the competing shapes is taken away at full power.
const CLEARING: f32 = 0.7;
/// How far the texture bends the features, from no power to full.
const RAGGEDNESS: [f32; 2] = [1.2, 0.32];

/// `piece` and `motif` fill a region's bounding box. Nothing changes outside the region.
pub fn work(piece: &[Field; 3], motif: &Field, power: f32) -> [Field; 3] {
    let (tone, window) = (Field::luminance_of(piece), window(motif.width, motif.height));
    let wanted = shading(&tone, motif, &window, power);
    let mut change = within_gamut(&tone, &keeping_detail(&tone, &wanted, &window));
    let ground = tone.band_passed(0.0, motif.height as f32 / 6.0);
    let tints = piece.each_ref().map(|channel| tint(channel, &tone, &ground, &window));
    let changed = |change: &Field| -> [Field; 3] {
        std::array::from_fn(|c| {
            piece[c].zip(&change.zip(&tints[c], |by, tint| by * tint), |value, by| (value + by).clamp(0.0, 1.0))
        })
    };
    // Clipping moves the mean, so it is put back a few times over.
    for _ in 0..3 {
        let excess =
            (Field::luminance_of(&changed(&change)).mean_and_sd().0 - tone.mean_and_sd().0) / window.mean_and_sd().0;
        change = change.zip(&window, |by, weight| by - excess * weight);
    }
    changed(&change)
}

/// The change of luminance that draws the face.
fn shading(tone: &Field, motif: &Field, window: &Field, power: f32) -> Field {
    let (size, sureness) = (motif.height as f32, power * power);
    let texture = tone.band_passed(size / 215.0, size / 32.0);
    let strength = texture.map(|value| value * value).blurred(size / 15.0).map(|energy| energy.max(0.0).sqrt());
    let blobs = motif.blurred(size / 43.0).standardised_under(window);
    let raggedness = lerp(RAGGEDNESS[0], RAGGEDNESS[1], sureness);
    let features = Field::from_fn(motif.width, motif.height, |x, y| {
        let drawn = lerp(blobs[(x, y)], motif[(x, y)], sureness);
        let bent = drawn + raggedness * texture[(x, y)] / (strength[(x, y)] + 0.002);
        0.6 * power * drawn.clamp(-2.5, 1.2) - 1.6 * smoothstep(-0.3, -1.5, bent) + 0.5 * smoothstep(0.1, 1.1, bent)
    });
    let features = features.standardised_under(window);

    let (shapes, grain) = (tone.band_passed(size / 108.0, size / 5.4), tone.band_passed(0.0, size / 108.0));
    let rivalry = shapes.mean_and_sd_under(window).1.hypot(0.6 * grain.mean_and_sd_under(window).1);
    let usual_strength = strength.mean_and_sd_under(window).0 + 1e-4;
    let change = Field::from_fn(motif.width, motif.height, |x, y| {
        // At low power, smooth places such as sky are left nearly alone: there a face could only be a ghost.
        let material = lerp((strength[(x, y)] / usual_strength).sqrt().min(1.3), 1.0, 0.6 * sureness);
        let contrast = (CONTRAST_GAIN * rivalry * material).max(LEAST_CONTRAST * sureness);
        power * contrast * features[(x, y)] - CLEARING * sureness * shapes[(x, y)]
    });
    let mean = change.mean_and_sd_under(window).0;
    within_gamut(tone, &change.zip(window, |by, weight| weight * (by - mean)))
}

/// Eases a change off as it nears black or white. Small changes pass as they are.
fn within_gamut(tone: &Field, change: &Field) -> Field {
    tone.zip(change, |tone, by| {
        let room = if by < 0.0 { 0.94 * tone } else { 1.0 - tone } + 1e-3;
        by / (1.0 + (by / room).powi(4)).sqrt().sqrt()
    })
}

/// Adjusts a change so that the region ends with as much fine detail as it had: neither blur nor grit marks the place.
fn keeping_detail(tone: &Field, change: &Field, window: &Field) -> Field {
    /// The face may add this much detail before it is softened; beyond, the photograph's own would have to give way.
    const MOST_ADDED: f32 = 1.2;
    let scale = (tone.height as f32 / 220.0).min(1.0);
    let (inside, edges_px) = (window.map(|weight| f32::from(weight > 0.0)), [0.0, 1.0, 2.2].map(|edge| edge * scale));
    let strength = |field: &Field| field.mean_and_sd_under(&inside).1.max(1e-5);
    let changed = |change: &Field| tone.zip(change, |tone, by| tone + by);
    let detail = |field: &Field| strength(&field.band_passed(0.0, 1.5 * scale));
    let softened = |sigma_px: f32| change.blurred(sigma_px * scale).zip(&inside, |by, inside| by * inside);
    let allowed = MOST_ADDED * detail(tone);
    let mut tries = [0.0, 0.7, 1.2, 1.8, 2.6, 3.6].into_iter().map(softened);
    let mut change = tries.find(|change| detail(&changed(change)) <= allowed).unwrap_or_else(|| softened(5.0));
    for band in [1, 0, 1, 0] {
        let of = |field: &Field| field.band_passed(edges_px[band], edges_px[band + 1]);
        let now = of(&changed(&change));
        let boost = (1.4 * (strength(&of(tone)) / strength(&now) - 1.0)).clamp(-0.5, 0.5);
        change = change.zip(&now.zip(window, |detail, weight| boost * detail * weight), |by, more| by + more);
    }
    change
}

/// How much a channel moves with luminance: partly keeping each pixel's hue, partly as this piece's own shadows do.
fn tint(channel: &Field, tone: &Field, ground: &Field, window: &Field) -> Field {
    let product = |other: &Field| ground.zip(other, |a, b| a * b).mean_and_sd_under(window).0 + 1e-6;
    let slope = product(&channel.band_passed(0.0, tone.height as f32 / 6.0)) / product(ground);
    channel.zip(tone, |value, tone| lerp((value + 0.02) / (tone + 0.02), slope, 0.35))
}
