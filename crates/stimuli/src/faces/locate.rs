//! Finds a frontal face in a portrait that has no landmarks: where the built-in mean face correlates best with it.
//!
//! Alignments here are for a picture one pixel wide, so that portraits of different sizes can share one.

use super::alignment::Alignment;
use super::frame::{self, FRAME};
use super::model::FaceModel;
use crate::field::Field;
use crate::picture::{self, Picture};
use crate::vector::Vec2;
use std::ops::Range;

/// A portrait is searched at this longer side, unless that leaves its shorter side under the minimum.
const SEARCH_PX: u32 = 192;
const MIN_SEARCH_PX: usize = 64;

/// The template spans the eyes, nose and mouth, from this top left corner in face units.
const TEMPLATE_CORNER: Vec2 = Vec2::new(-0.95, -0.5);
const TEMPLATE_PX_PER_UNIT: f32 = 14.0;
const TEMPLATE_WIDTH: usize = 27;
const TEMPLATE_HEIGHT: usize = 28;

/// The portrait is tried at these scales, in which the pupils are from a half to a twelfth of its shorter side apart.
const SCALES: i32 = 46;
const SCALE_STEP: f32 = 1.04;
/// Near a guess means that the ratio of the sizes is in this range, and the shift under this many face units.
const NEAR_IN_SIZE: Range<f32> = 0.85..1.18;
const NEAR_IN_PLACE: f32 = 0.45;
/// Keeps a flat piece of the portrait from correlating by chance.
const MIN_SQUARED_NORM: f32 = 1e-2;

#[derive(Clone, Copy)]
pub struct FoundFace {
    pub alignment: Alignment,
    /// With the mean face, from -1 to 1.
    pub correlation: f32,
}

/// A small grey copy to search, unless the picture is too long and thin for a portrait.
pub fn searchable(portrait: &Picture) -> Option<Field> {
    let small = Field::luminance(&picture::fitted(portrait, SEARCH_PX, SEARCH_PX));
    (small.width.min(small.height) >= MIN_SEARCH_PX).then_some(small)
}

/// The best match at any size and place, or with a guess, the best near it.
pub fn find_face(portrait: &Field, guess: Option<Alignment>) -> Option<FoundFace> {
    let template = mean_face_template();
    let shorter_side = portrait.width.min(portrait.height) as f32;

    let mut best: Option<FoundFace> = None;
    for step in 0..SCALES {
        let scale = 2.0 * TEMPLATE_PX_PER_UNIT * SCALE_STEP.powi(step) / shorter_side;
        if guess.is_some_and(|guess| !is_near_in_size(guess, portrait, scale)) {
            continue;
        }
        let scaled_side = |side: usize| (side as f32 * scale).round() as usize;
        let scaled = portrait.resized(scaled_side(portrait.width), scaled_side(portrait.height));

        let correlations = normalised_correlations(&detail(&scaled), &template);
        for (index, &correlation) in correlations.values.iter().enumerate() {
            if best.is_some_and(|best| correlation.total_cmp(&best.correlation).is_lt()) {
                continue;
            }
            let alignment = template_alignment(correlations.pixel_of(index)).scaled(1.0 / scaled.width as f32);
            if guess.is_none_or(|guess| is_near_in_place(guess, alignment)) {
                best = Some(FoundFace { alignment, correlation });
            }
        }
    }
    best
}

/// The band in which the template and the portrait are compared. It has a mean of about 0 everywhere.
fn detail(field: &Field) -> Field {
    const FINE_SIGMA_PX: f32 = 0.8;
    const COARSE_SIGMA_PX: f32 = 4.0;
    field.band_passed(FINE_SIGMA_PX, COARSE_SIGMA_PX)
}

fn template_window() -> Field {
    Field::filled(TEMPLATE_WIDTH, TEMPLATE_HEIGHT, 1.0)
}

/// The detail of the mean face's middle, with mean 0 and variance 1.
fn mean_face_template() -> Field {
    let size = (FRAME * TEMPLATE_PX_PER_UNIT) as usize;
    let mean_face = Field::luminance_of(&FaceModel::built_in().mean_texture().appearance.colour);
    let whole = detail(&mean_face.resized(size, size));
    let corner = frame::to_pixels(TEMPLATE_CORNER, size);
    let middle = Field::from_fn(TEMPLATE_WIDTH, TEMPLATE_HEIGHT, |x, y| {
        whole.sample(corner.x + x as f32 + 0.5, corner.y + y as f32 + 0.5)
    });
    middle.standardised_under(&template_window())
}

/// `Σ t·p / √(Σ t² · Σ p²)` for the template `t` and the piece `p` under it, at each place of its top left corner.
fn normalised_correlations(detail: &Field, template: &Field) -> Field {
    // The template has variance 1, so this is its `Σ t²`.
    let pixel_count = template.values.len() as f32;
    let products = detail.cross_correlated(template);
    let energies = detail.squared().cross_correlated(&template_window());
    products.zip(&energies, |product, energy| product / (pixel_count * energy + MIN_SQUARED_NORM).sqrt())
}

/// Of a face that matches the template when its top left corner is at this pixel.
fn template_alignment((x, y): (usize, usize)) -> Alignment {
    let origin = Vec2::new(x as f32, y as f32) - TEMPLATE_CORNER * TEMPLATE_PX_PER_UNIT;
    Alignment { origin, x_axis: Vec2::new(TEMPLATE_PX_PER_UNIT, 0.0) }
}

/// Whether the guessed face would be about the template's size in the portrait at this scale.
fn is_near_in_size(guess: Alignment, portrait: &Field, scale: f32) -> bool {
    let guessed_px_per_unit = guess.px_per_unit() * portrait.width as f32 * scale;
    NEAR_IN_SIZE.contains(&(guessed_px_per_unit / TEMPLATE_PX_PER_UNIT))
}

fn is_near_in_place(guess: Alignment, found: Alignment) -> bool {
    let shift = guess.to_face_units(found.origin);
    shift.x.abs() < NEAR_IN_PLACE && shift.y.abs() < NEAR_IN_PLACE
}
