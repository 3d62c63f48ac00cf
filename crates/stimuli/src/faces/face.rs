//! A rendered face, and how it is planted in noise.

use crate::field::{Field, for_each_within, lerp};
use crate::noise;
use crate::picture::{GrayImage, Luma};
use crate::vector::Vec2;
use pareido_core::geometry::Ellipse;

/// The skin's luminance is the mean out to this many radii of the region.
const SKIN_REACH: f32 = 0.7;
const MIN_SKIN_LUMINANCE: f32 = 0.01;

// In an emphasised face, as shares of the skin's luminance.
const BACKDROP: f32 = 0.7;
const BRIGHTEST_HIGHLIGHT: f32 = 1.22;
const EYE_DARKENING: f32 = 0.9;
const MOUTH_DARKENING: f32 = 0.25;

// The standard deviation of a blur is the face's height divided by one of these.
const DARKENING_BLUR_DIVISOR: f32 = 40.0;
const PATTERN_FINE_DIVISOR: f32 = 48.0;
const PATTERN_COARSE_DIVISOR: f32 = 7.0;

/// Keeps a blank face from being divided by zero.
const MIN_PATTERN_SD: f32 = 1e-4;

/// A square picture of a head, with the face in its middle. Values run from 0 to 1.
#[derive(Clone)]
pub struct Face {
    /// Red, green and blue, on a plain light grey.
    pub colour: [Field; 3],
    /// 1 on the head, hair and neck.
    pub alpha: Field,
    /// 1 on the eyes.
    pub eyes: Field,
    /// 1 on the mouth.
    pub mouth: Field,
    /// From forehead to chin: 0.65 of the picture's height.
    pub region: Ellipse,
    /// The pupils, the picture's left one first, even if the head's turn hides one.
    pub pupils: [Vec2; 2],
    /// The middle of the line between the lips.
    pub lips: Vec2,
    /// The portrait's file name without its extension, or a name for the drawn identity.
    pub source: String,
}

impl Face {
    pub fn luminance(&self) -> Field {
        Field::luminance_of(&self.colour)
    }

    /// The masks of the eyes and mouth together.
    pub fn features(&self) -> Field {
        self.eyes.zip(&self.mouth, f32::max)
    }

    /// From forehead to chin.
    pub fn height_px(&self) -> f32 {
        2.0 * self.region.ry as f32
    }

    /// Reads one of this face's fields at `(u, v)` along its region's axes, in radii, as [`noise::mix`] asks for a
    /// patch.
    pub(crate) fn in_region<'a>(&self, field: &'a Field) -> impl Fn(f32, f32) -> f32 + use<'a> {
        let Ellipse { cx, cy, rx, ry, theta } = self.region;
        let [cx, cy, rx, ry] = [cx, cy, rx, ry].map(|value| value as f32);
        let sin = theta.sin() as f32;
        let cos = theta.cos() as f32;
        move |u, v| {
            let x = cx + u * rx * cos - v * ry * sin;
            let y = cy + u * rx * sin + v * ry * cos;
            field.sample(x, y)
        }
    }

    /// This face's region, moved to `(cx, cy)` and scaled to a height from forehead to chin.
    pub(crate) fn region_at(&self, cx: f64, cy: f64, height_px: f64) -> Ellipse {
        let ry = height_px / 2.0;
        let rx = ry * self.region.rx / self.region.ry;
        Ellipse { cx, cy, rx, ry, theta: self.region.theta }
    }

    /// White on the eyes and mouth, for a picture in which this face fills `region`.
    pub(crate) fn mask_at(&self, region: &Ellipse, width: usize, height: usize) -> GrayImage {
        let features = self.features();
        let feature_at = self.in_region(&features);
        let mut mask = GrayImage::new(width as u32, height as u32);
        for_each_within(region, 1.0, (width, height), |x, y, u, v| {
            let shade = if feature_at(u, v) > 0.5 { 255 } else { 0 };
            mask[(x as u32, y as u32)] = Luma([shade]);
        });
        mask
    }

    /// Luminance relative to the skin, with highlights cut and the eyes and mouth darkened, so that the features
    /// stand out alike whatever the sitter's colour and the light.
    pub(crate) fn emphasised(&self) -> Field {
        let luminance = self.luminance();
        let skin = self.pixels_within(&luminance, SKIN_REACH).mean().max(MIN_SKIN_LUMINANCE);
        let relative = luminance.zip(&self.alpha, |luminance, alpha| {
            let on_head = (luminance / skin).min(BRIGHTEST_HIGHLIGHT);
            lerp(BACKDROP, on_head, alpha)
        });

        let darkening = self.eyes.zip(&self.mouth, |eyes, mouth| EYE_DARKENING * eyes + MOUTH_DARKENING * mouth);
        relative.minus(&darkening.blurred(self.height_px() / DARKENING_BLUR_DIVISOR))
    }

    /// The face as a patch for noise: band-passed, with mean 0 and variance 1 over its region.
    pub fn pattern(&self) -> Field {
        let height = self.height_px();
        let band = self.emphasised().band_passed(height / PATTERN_FINE_DIVISOR, height / PATTERN_COARSE_DIVISOR);
        let (mean, sd) = self.pixels_within(&band, 1.0).mean_and_sd();
        band.map(|value| (value - mean) / sd.max(MIN_PATTERN_SD))
    }

    /// Mixes the face into a noise field, as in a noise form.
    pub(crate) fn plant(&self, field: &mut Field, region: &Ellipse, power: f32) {
        noise::mix(field, region, power, self.in_region(&self.pattern()));
    }

    /// The pixels of one of this face's fields out to `reach` radii of the region, as a field of one row.
    fn pixels_within(&self, field: &Field, reach: f32) -> Field {
        let mut values = Vec::new();
        for_each_within(&self.region, reach, (field.width, field.height), |x, y, _, _| values.push(field[(x, y)]));
        Field { width: values.len(), height: 1, values }
    }
}
