//! Chooses where in a photograph a face suits: on even, textured material that already half has one.

use super::motif::{ASPECT, Control, Motif, window};
use crate::field::Field;
use crate::picture::{self, Picture};
use pareido_core::geometry::Ellipse;

/// The heights of region that are tried, as shares of the shorter side.
pub const SIZES: [f32; 3] = [0.54, 0.63, 0.73];
const TEXTURE_PX: usize = 256;
const SEARCH_PX: usize = 64;
/// Texture of this standard deviation is material enough; much more hides the face.
const AMPLE_TEXTURE: f32 = 0.03;
/// With less, as in a clear sky, there is nothing to make a face of.
const SCANT_TEXTURE: f32 = 0.009;

/// A region's bounding box, in pixels of the photograph.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Site {
    pub fn region(&self) -> Ellipse {
        let (rx, ry) = (self.width as f64 / 2.0, self.height as f64 / 2.0);
        Ellipse::upright(self.left as f64 + rx, self.top as f64 + ry, rx, ry)
    }

    pub fn best(photo: &Picture, motif: &Motif, sizes: &[f32]) -> Site {
        let (width, height) = (photo.width() as usize, photo.height() as usize);
        let survey = Survey::of(photo);
        let at_size = |&size: &f32| {
            let box_for =
                |shorter: usize| [ASPECT, 1.0].map(|aspect| (aspect * size * shorter as f32).round() as usize);
            let [columns, rows] = box_for(SEARCH_PX);
            let scores = survey.suitability(&motif.drawn(Control::None, columns, rows));
            let (index, score) = scores.values.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).expect("a place");
            let [box_width, box_height] = box_for(width.min(height));
            let left = (index % scores.width * width / survey.tone.width).min(width - box_width);
            let top = (index / scores.width * height / survey.tone.height).min(height - box_height);
            // A larger face is easier to see, but less often finds room.
            (score + 1.4 * size, Site { left, top, width: box_width, height: box_height })
        };
        sizes.iter().map(at_size).max_by(|a, b| a.0.total_cmp(&b.0)).expect("at least one size").1
    }
}

/// Small maps of a photograph.
struct Survey {
    tone: Field,
    /// The logarithm of the strength of fine detail.
    texture: Field,
    /// Red and blue, less luminance.
    hues: [Field; 2],
}

impl Survey {
    fn of(photo: &Picture) -> Survey {
        let sides = |shorter: usize| {
            [photo.width(), photo.height()]
                .map(|side| side as usize * shorter / photo.width().min(photo.height()) as usize)
        };
        let ([width, height], [columns, rows]) = (sides(TEXTURE_PX), sides(SEARCH_PX));
        let colour = Field::channels(&picture::resized(photo, width as u32, height as u32).into_rgb8());
        let tone = Field::luminance_of(&colour);
        let strength = tone.band_passed(0.0, 3.0).map(|detail| detail * detail).blurred(7.0);
        let small = |field: &Field| field.resized(columns, rows);
        Survey {
            texture: small(&strength.map(|energy| (energy.max(0.0).sqrt() + 0.003).ln())),
            hues: [0, 2].map(|channel| small(&colour[channel].zip(&tone, |value, tone| value - tone))),
            tone: small(&tone),
        }
    }

    /// A score for each place of the motif's top left corner. The weights were set by eye.
    fn suitability(&self, motif: &Field) -> Field {
        let weights = window(motif.width, motif.height).map(|weight| weight * weight);
        let total: f32 = weights.values.iter().sum();
        let weights = weights.map(|weight| weight / total);
        let mean = |field: &Field| field.slid_under(&weights);
        let sd = |field: &Field| {
            mean(&field.map(|v| v * v)).zip(&mean(field), |square, mean| (square - mean * mean).max(0.0).sqrt())
        };
        let ground = self.tone.blurred(motif.height as f32 / 5.0);
        let shapes = self.tone.zip(&ground, |tone, ground| tone - ground);

        let (tone, clutter, slope) = (mean(&self.tone), sd(&shapes), sd(&ground));
        let likeness = shapes.slid_under(&motif.zip(&weights, |value, weight| value * weight));
        let material = mean(&self.texture.map(|texture| texture.min(AMPLE_TEXTURE.ln())));
        let (texture, patchiness) = (mean(&self.texture), sd(&self.texture));
        let hues = sd(&self.hues[0]).zip(&sd(&self.hues[1]), |red, blue| red + blue);
        Field::from_fn(tone.width, tone.height, |x, y| {
            let at = (x, y);
            let merits = 0.6 * likeness[at] / (clutter[at] + 0.01) + 0.45 * material[at];
            let unevenness =
                (2.2 * clutter[at] + 1.5 * slope[at]) / (tone[at] + 0.1) + 0.5 * patchiness[at] + 3.0 * hues[at];
            let darkness = 3.0 * (0.3 - tone[at]).max(0.0);
            let bareness = 2.0 * (SCANT_TEXTURE.ln() - texture[at]).max(0.0);
            merits - unevenness - darkness - bareness - 2.5 * (texture[at].exp() - 0.05).max(0.0)
        })
    }
}
