//! The piece of a photograph that takes a face, and what a change of luminance does to its colour and its detail.

use crate::blend::motif::window;
use crate::field::{Field, byte, lerp};

/// The most fine detail, as variance against the original's, that a face may leave.
const MOST_DETAIL: f32 = 1.13;
/// In a piece less high than this the features are themselves fine detail, so every scale of detail shrinks with it.
const FULL_SCALE_HEIGHT_PX: f32 = 220.0;
/// Shadows are the detail that a blur of the piece's height over this removes.
const SHADOW_DIVISOR: f32 = 6.0;

/// The detail between two blurs.
#[derive(Clone, Copy)]
struct DetailBand {
    fine_px: f32,
    coarse_px: f32,
}

const GRAIN: DetailBand = DetailBand { fine_px: 0.0, coarse_px: 0.8 };
const TEXTURE: DetailBand = DetailBand { fine_px: 0.8, coarse_px: 2.0 };

/// A region's bounding box.
pub struct Piece<'a> {
    colour: &'a [Field; 3],
    /// Luminance.
    pub tone: Field,
    /// 1 in the middle of the region, falling to 0 on its outline.
    pub window: Field,
    /// 1 wherever the window is not 0.
    inside: Field,
    /// How far each channel moves for a unit change of luminance.
    tints: [Field; 3],
    /// The factor on every scale of detail. See [`FULL_SCALE_HEIGHT_PX`].
    scale: f32,
}

impl Piece<'_> {
    pub fn new(colour: &[Field; 3]) -> Piece<'_> {
        let tone = Field::luminance_of(colour);
        let window = window(tone.width, tone.height);
        let inside = window.map(|weight| f32::from(weight > 0.0));
        let tone_shadows = shadows(&tone);
        let tints = colour.each_ref().map(|channel| tint(channel, &tone, &tone_shadows, &window));
        let scale = (tone.height as f32 / FULL_SCALE_HEIGHT_PX).min(1.0);
        Piece { colour, tone, window, inside, tints, scale }
    }

    /// The colour after a change, clipped and rounded as it will be stored: in a smooth picture, rounding is much of
    /// the detail.
    pub fn changed(&self, change: &Field) -> [Field; 3] {
        std::array::from_fn(|channel| {
            let tinted = change.times(&self.tints[channel]);
            self.colour[channel].zip(&tinted, |value, change| f32::from(byte(value + change)) / 255.0)
        })
    }

    /// Whether a change leaves little more detail than there was, at each of the scales.
    pub fn keeps_detail(&self, change: &Field, scales_px: &[f32]) -> bool {
        let after = self.tone_after(change);
        scales_px.iter().all(|&coarse_px| {
            let band = DetailBand { fine_px: 0.0, coarse_px };
            let ratio = self.detail_sd(&after, band) / self.detail_sd(&self.tone, band);
            ratio.powi(2) <= MOST_DETAIL
        })
    }

    /// A change blurred, and cut off steeply where the blur has spread it to the region's outline.
    pub fn softened(&self, change: &Field, sigma_px: f32) -> Field {
        const STEEPNESS: f32 = 8.0;
        let blurred = change.blurred(sigma_px * self.scale);
        blurred.zip(&self.window, |change, weight| change * (STEEPNESS * weight).min(1.0))
    }

    /// Puts back the fine detail and the mean luminance, so that neither blur nor grit nor a shadow marks the place.
    pub fn restored(&self, mut change: Field) -> Field {
        // The bands overlap, so each correction upsets the other a little and they are repeated.
        for band in [TEXTURE, GRAIN, TEXTURE, GRAIN, GRAIN] {
            change = change.plus(&self.correction(&change, band));
        }
        change
    }

    /// What to add to a change to bring one band's strength, and the mean luminance, back toward the original's.
    fn correction(&self, change: &Field, band: DetailBand) -> Field {
        // More than 1, since the window and the band each pass only a part of what is added.
        const OVERSHOOT: f32 = 1.4;
        const MOST_CUT: f32 = 0.4;
        const MOST_BOOST: f32 = 0.5;

        let after = self.tone_after(change);
        let shortfall = self.detail_sd(&self.tone, band) / self.detail_sd(&after, band) - 1.0;
        let boost = (OVERSHOOT * shortfall).clamp(-MOST_CUT, MOST_BOOST);
        let excess_tone = (after.mean() - self.tone.mean()) / self.window.mean();

        let detail = self.detail(&self.tone.plus(change), band);
        detail.zip(&self.window, |detail, weight| weight * (boost * detail - excess_tone))
    }

    fn tone_after(&self, change: &Field) -> Field {
        Field::luminance_of(&self.changed(change))
    }

    fn detail(&self, tone: &Field, band: DetailBand) -> Field {
        tone.band_passed(band.fine_px * self.scale, band.coarse_px * self.scale)
    }

    /// Inside the region. It is never 0, so it can be divided by.
    fn detail_sd(&self, tone: &Field, band: DetailBand) -> f32 {
        const MIN_SD: f32 = 1e-5;
        self.detail(tone, band).sd_under(&self.inside).max(MIN_SD)
    }
}

fn shadows(field: &Field) -> Field {
    field.band_passed(0.0, field.height as f32 / SHADOW_DIVISOR)
}

/// How much a channel moves with luminance: partly keeping each pixel's hue, partly as this piece's own shadows do.
fn tint(channel: &Field, tone: &Field, tone_shadows: &Field, window: &Field) -> Field {
    const SHARE_AS_SHADOWS_DO: f32 = 0.35;
    // Added above and below a ratio, so that it tends to 1 in a flat piece and in a black pixel.
    const COVARIANCE_FLOOR: f32 = 1e-6;
    const TONE_FLOOR: f32 = 0.02;

    // The least-squares slope of the channel's shadows on those of luminance.
    let covariance = tone_shadows.times(&shadows(channel)).mean_under(window) + COVARIANCE_FLOOR;
    let variance = tone_shadows.squared().mean_under(window) + COVARIANCE_FLOOR;
    let as_shadows_do = covariance / variance;

    channel.zip(tone, |value, tone| {
        let keeping_hue = (value + TONE_FLOOR) / (tone + TONE_FLOOR);
        lerp(keeping_hue, as_shadows_do, SHARE_AS_SHADOWS_DO)
    })
}
