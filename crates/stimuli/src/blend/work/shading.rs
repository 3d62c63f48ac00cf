//! The change of luminance that draws a face in a piece of a photograph.
//!
//! The motif is added to the piece's own texture and then thresholded softly, so its features form out of the shadows
//! that are already there, with their outlines. More power trusts the motif more and the texture less: `trust` is the
//! square of the power.

use crate::field::{Field, lerp, smoothstep};

/// The face's contrast at full power, against that of the shapes that compete with it.
const CONTRAST_GAIN: f32 = 2.3;
/// The least contrast at full power, however little competes.
const LEAST_CONTRAST: f32 = 0.125;
/// How much of the competing shapes is taken away at full power.
const CLEARING: f32 = 0.7;

/// The standard deviation of each blur is the piece's height divided by one of these.
mod divisor {
    /// Texture is the detail between these two.
    pub const FINEST_TEXTURE: f32 = 215.0;
    pub const COARSEST_TEXTURE: f32 = 32.0;
    /// The strength of the texture is averaged over this.
    pub const TEXTURE_STRENGTH: f32 = 15.0;
    /// Shapes, which are about the size of features, are the detail between these two. Anything finer is grain.
    pub const FINEST_SHAPES: f32 = 108.0;
    pub const COARSEST_SHAPES: f32 = 5.4;
    /// This turns the motif's features into blobs.
    pub const BLOBS: f32 = 43.0;
}

/// `tone`, `motif` and `window` each fill the region's bounding box.
pub fn face_shading(tone: &Field, motif: &Field, window: &Field, power: f32) -> Field {
    // In the contrast that competes with the face, grain counts for this much against shapes.
    const GRAIN_WEIGHT: f32 = 0.6;
    const MIN_USUAL_STRENGTH: f32 = 1e-4;

    let height = tone.height as f32;
    let trust = power * power;
    let texture = LocalTexture::of(tone);
    let features = ragged_features(motif, &texture, window, power);

    let shapes = tone.band_passed(height / divisor::FINEST_SHAPES, height / divisor::COARSEST_SHAPES);
    let grain = tone.band_passed(0.0, height / divisor::FINEST_SHAPES);
    let competing_contrast = shapes.sd_under(window).hypot(GRAIN_WEIGHT * grain.sd_under(window));
    let usual_strength = texture.strength.mean_under(window) + MIN_USUAL_STRENGTH;

    let change = Field::from_fn(tone.width, tone.height, |x, y| {
        let material = material_factor(texture.strength[(x, y)] / usual_strength, trust);
        let contrast = (CONTRAST_GAIN * competing_contrast * material).max(LEAST_CONTRAST * trust);
        power * contrast * features[(x, y)] - CLEARING * trust * shapes[(x, y)]
    });

    // It should leave the mean luminance as it was, and fade out at the region's outline.
    let mean = change.mean_under(window);
    let windowed = change.zip(window, |change, weight| weight * (change - mean));
    tone.zip(&windowed, within_gamut)
}

/// The piece's fine detail.
struct LocalTexture {
    detail: Field,
    /// Its standard deviation around each pixel.
    strength: Field,
}

impl LocalTexture {
    fn of(tone: &Field) -> LocalTexture {
        let height = tone.height as f32;
        let detail = tone.band_passed(height / divisor::FINEST_TEXTURE, height / divisor::COARSEST_TEXTURE);
        let variance = detail.squared().blurred(height / divisor::TEXTURE_STRENGTH);
        LocalTexture { detail, strength: variance.map(|variance| variance.max(0.0).sqrt()) }
    }
}

/// The motif with outlines that follow the texture. It has mean 0 and variance 1 under the window.
fn ragged_features(motif: &Field, texture: &LocalTexture, window: &Field, power: f32) -> Field {
    // How far the texture bends the features, in standard deviations of the motif.
    const RAGGEDNESS_AT_NO_POWER: f32 = 1.2;
    const RAGGEDNESS_AT_FULL_POWER: f32 = 0.32;
    const STRENGTH_FLOOR: f32 = 0.002;
    // The weights of the motif as it is, and of the shadows and highlights that the soft thresholds give.
    const SMOOTH_WEIGHT: f32 = 0.6;
    const SHADOW_WEIGHT: f32 = 1.6;
    const HIGHLIGHT_WEIGHT: f32 = 0.5;

    let trust = power * power;
    let blobs = motif.blurred(motif.height as f32 / divisor::BLOBS).standardised_under(window);
    let raggedness = lerp(RAGGEDNESS_AT_NO_POWER, RAGGEDNESS_AT_FULL_POWER, trust);

    let features = Field::from_fn(motif.width, motif.height, |x, y| {
        let at = (x, y);
        let drawn = lerp(blobs[at], motif[at], trust);
        let bent = drawn + raggedness * texture.detail[at] / (texture.strength[at] + STRENGTH_FLOOR);

        // These limits are in standard deviations of the motif.
        let smooth = drawn.clamp(-2.5, 1.2);
        let in_shadow = smoothstep(-0.3, -1.5, bent);
        let in_highlight = smoothstep(0.1, 1.1, bent);
        SMOOTH_WEIGHT * power * smooth - SHADOW_WEIGHT * in_shadow + HIGHLIGHT_WEIGHT * in_highlight
    });
    features.standardised_under(window)
}

/// The factor on the face's contrast where the texture is this strong against the piece's usual.
///
/// At low power, smooth places such as sky are left nearly alone: there a face could only be a ghost.
#[inline]
fn material_factor(relative_strength: f32, trust: f32) -> f32 {
    const MOST: f32 = 1.3;
    // How far the factor is drawn toward 1 at full power.
    const EVENING: f32 = 0.6;
    lerp(relative_strength.sqrt().min(MOST), 1.0, EVENING * trust)
}

/// Eases a change `c` off as it nears black or white, to `c / (1 + (c / room)⁴)^¼`. A small one passes as it is.
#[inline]
fn within_gamut(tone: f32, change: f32) -> f32 {
    // The share of its luminance that a pixel may lose.
    const DEEPEST_SHADOW: f32 = 0.94;
    const MIN_ROOM: f32 = 1e-3;
    let room = if change < 0.0 { DEEPEST_SHADOW * tone } else { 1.0 - tone };
    let share_of_room = change / (room + MIN_ROOM);
    change / (1.0 + share_of_room.powi(4)).sqrt().sqrt()
}
