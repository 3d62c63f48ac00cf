//! Works a motif into one piece of a photograph.
//!
//! The motif is added to the piece's own texture and then thresholded softly, so its features form out of the shadows
//! that are already there, with their outlines. More power trusts the motif more and the texture less.

use super::motif::window;
use crate::field::{Field, byte, lerp, smoothstep};

/// The face's contrast at full power, against that of the shapes that compete with it, and at least.
const CONTRAST_GAIN: f32 = 2.3;
const LEAST_CONTRAST: f32 = 0.125;
/// How much of the competing shapes is taken away at full power.
const CLEARING: f32 = 0.7;
/// How far the texture bends the features, from no power to full.
const RAGGEDNESS: [f32; 2] = [1.2, 0.32];
/// The most fine detail, as energy against the original's, that a face may leave.
const MOST_DETAIL: f32 = 1.13;
/// A face that leaves more is blurred, and if that is not enough, made fainter.
const SOFTENINGS_PX: [f32; 6] = [0.0, 0.8, 1.5, 2.3, 3.4, 5.0];
const RESTRAINTS: [f32; 6] = [1.0, 0.85, 0.7, 0.58, 0.48, 0.4];

/// `colour` and `motif` fill a region's bounding box. Nothing changes outside the region.
pub fn work(colour: &[Field; 3], motif: &Field, power: f32) -> [Field; 3] {
    let piece = Piece::new(colour);
    let wanted = |power: f32| shading(&piece.tone, motif, &piece.window, power);
    // Set at full power and used at every power, so that the dial still rises all the way.
    let softest = piece.softened(&wanted(1.0), SOFTENINGS_PX[5]);
    let is_enough = |restraint: &f32| piece.keeps_detail(&softest.map(|by| restraint * by), &[2.0]);
    let restraint = RESTRAINTS.into_iter().find(is_enough).unwrap_or(RESTRAINTS[5]);
    let wanted = wanted(power).map(|by| restraint * by);
    let restored = |sigma_px: f32| piece.restored(piece.softened(&wanted, sigma_px));
    let sharpest = SOFTENINGS_PX[..5]
        .iter()
        .map(|&sigma_px| restored(sigma_px))
        .find(|change| piece.keeps_detail(change, &[1.0, 2.0]));
    piece.changed(&sharpest.unwrap_or_else(|| restored(SOFTENINGS_PX[5])))
}

/// A region's bounding box. A change to it is a field of luminance to add.
struct Piece<'a> {
    colour: &'a [Field; 3],
    tone: Field,
    tints: [Field; 3],
    window: Field,
    inside: Field,
    /// Fine detail is measured in pixels, or in less where the picture is so small that the features are that fine.
    px: f32,
}

impl Piece<'_> {
    fn new(colour: &[Field; 3]) -> Piece<'_> {
        let tone = Field::luminance_of(colour);
        let (window, ground) = (window(tone.width, tone.height), tone.band_passed(0.0, tone.height as f32 / 6.0));
        let tints = colour.each_ref().map(|channel| tint(channel, &tone, &ground, &window));
        Piece {
            colour,
            tints,
            inside: window.map(|weight| f32::from(weight > 0.0)),
            px: (tone.height as f32 / 220.0).min(1.0),
            tone,
            window,
        }
    }

    /// Clipped and rounded as it will be stored: in a smooth picture, rounding is much of the detail.
    fn changed(&self, change: &Field) -> [Field; 3] {
        let stored = |value: f32, by: f32| f32::from(byte(value + by)) / 255.0;
        std::array::from_fn(|c| self.colour[c].zip(&change.zip(&self.tints[c], |by, tint| by * tint), stored))
    }

    fn tone_after(&self, change: &Field) -> Field {
        Field::luminance_of(&self.changed(change))
    }

    fn strength(&self, field: &Field, [fine_px, coarse_px]: [f32; 2]) -> f32 {
        field.band_passed(fine_px * self.px, coarse_px * self.px).mean_and_sd_under(&self.inside).1.max(1e-5)
    }

    fn keeps_detail(&self, change: &Field, scales_px: &[f32]) -> bool {
        let after = self.tone_after(change);
        scales_px
            .iter()
            .all(|&px| (self.strength(&after, [0.0, px]) / self.strength(&self.tone, [0.0, px])).powi(2) <= MOST_DETAIL)
    }

    fn softened(&self, change: &Field, sigma_px: f32) -> Field {
        change.blurred(sigma_px * self.px).zip(&self.window, |by, weight| by * (8.0 * weight).min(1.0))
    }

    /// Puts back the fine detail and the mean luminance, so that neither blur nor grit nor a shadow marks the place.
    fn restored(&self, mut change: Field) -> Field {
        let (grain, texture) = ([0.0, 0.8], [0.8, 2.0]);
        for band in [texture, grain, texture, grain, grain] {
            let after = self.tone_after(&change);
            let boost = (1.4 * (self.strength(&self.tone, band) / self.strength(&after, band) - 1.0)).clamp(-0.4, 0.5);
            let excess = (after.mean_and_sd().0 - self.tone.mean_and_sd().0) / self.window.mean_and_sd().0;
            let detail = self.tone.zip(&change, |tone, by| tone + by).band_passed(band[0] * self.px, band[1] * self.px);
            change = change
                .zip(&detail.zip(&self.window, |detail, weight| weight * (boost * detail - excess)), |by, more| {
                    by + more
                });
        }
        change
    }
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

/// How much a channel moves with luminance: partly keeping each pixel's hue, partly as this piece's own shadows do.
fn tint(channel: &Field, tone: &Field, ground: &Field, window: &Field) -> Field {
    let product = |other: &Field| ground.zip(other, |a, b| a * b).mean_and_sd_under(window).0 + 1e-6;
    let slope = product(&channel.band_passed(0.0, tone.height as f32 / 6.0)) / product(ground);
    channel.zip(tone, |value, tone| lerp((value + 0.02) / (tone + 0.02), slope, 0.35))
}
