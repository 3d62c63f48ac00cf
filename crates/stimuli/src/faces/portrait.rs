//! Makes a head of a photograph: aligns it with the frame and cuts it from its backdrop.

use super::landmarks::{Alignment, EYES, Landmarks, MOUTH, SKIN, SKULL};
use super::{FRAME, FaceModel, Head, MESH, Texture, pixel, place, relief};
use crate::field::{Field, lerp, smoothstep};
use crate::picture::{self, Picture};
use rayon::prelude::*;

const TEXTURE_PX: usize = 256;

impl Head {
    pub(super) fn frontal(source: String, landmarks: Landmarks, texture: Texture) -> Head {
        let places: Vec<_> = (0..MESH * MESH).map(|vertex| place(vertex % MESH, vertex / MESH, MESH)).collect();
        Head { source, vertices: relief::raise(&landmarks, &places), landmarks, texture }
    }

    /// The masks follow the landmarks.
    pub(super) fn of_portrait(source: String, portrait: Picture, alignment: Alignment, landmarks: Landmarks) -> Head {
        let shrink = (TEXTURE_PX as f32 / FRAME / alignment.px_per_unit()).min(1.0);
        let [width, height] =
            [portrait.width(), portrait.height()].map(|side| (side as f32 * shrink).round().max(1.0) as u32);
        let alignment = alignment.scaled(width as f32 / portrait.width() as f32);
        let channels = Field::channels(&picture::resized(&portrait, width, height).into_rgb8());
        let colour = channels.map(|channel| aligned(&channel, alignment));
        let alpha = matte(&colour, &landmarks);
        let (eyes, mouth) = (landmarks.filled(&EYES, TEXTURE_PX), landmarks.filled(&[MOUTH], TEXTURE_PX));
        let texture = Texture { colour: colour.map(|channel| bled(&channel, &alpha)), alpha, eyes, mouth };
        Head::frontal(source, landmarks, texture)
    }
}

pub fn aligned(field: &Field, alignment: Alignment) -> Field {
    Field::from_fn(TEXTURE_PX, TEXTURE_PX, |x, y| {
        let [x, y] = alignment.to_pixels(place(x, y, TEXTURE_PX));
        field.sample(x, y)
    })
}

/// The skin, and whatever near it differs from a plain backdrop. On a busy backdrop, just the skull's outline.
fn matte(colour: &[Field; 3], landmarks: &Landmarks) -> Field {
    const EDGE_PX: usize = 4;
    let last = TEXTURE_PX - 1 - EDGE_PX;
    // Below the ears, the frame's sides may be shoulders.
    let lowest = pixel([0.0, 0.8], TEXTURE_PX)[1] as usize;
    let steps = |channel: &Field, x| (1..lowest).map(|y| (channel[(x, y)] - channel[(x, y - 1)]).abs()).sum::<f32>();
    if [EDGE_PX, last].iter().all(|&x| steps(&colour[1], x) > 0.006 * lowest as f32) {
        return landmarks.filled(&[SKULL, SKIN], TEXTURE_PX).map(|inside| inside.min(1.0)).blurred(2.0);
    }
    let skin = landmarks.filled(&[SKIN], TEXTURE_PX);
    let matte = Field::from_fn(TEXTURE_PX, TEXTURE_PX, |x, y| {
        let backdrop = |channel: &Field| {
            lerp(channel[(EDGE_PX, y.min(lowest))], channel[(last, y.min(lowest))], x as f32 / TEXTURE_PX as f32)
        };
        let [red, green, blue] = colour.each_ref().map(|channel| channel[(x, y)] - backdrop(channel));
        // Lamps make a backdrop lighter in places, but do not change its hue.
        let unlike = (-green).max(0.5 * green) + 1.5 * (red - blue).abs();
        let [u, v] = place(x, y, TEXTURE_PX);
        let near = smoothstep(2.25, 2.05, u.abs()) * smoothstep(2.65, 2.45, v + 0.25 * (u.abs() - 1.0).max(0.0));
        (smoothstep(0.1, 0.22, unlike) * near).max(skin[(x, y)])
    });
    matte.blurred(1.0)
}

/// Replaces the backdrop with the nearest colours of the head, so that none of it shows at the head's edge.
fn bled(channel: &Field, alpha: &Field) -> Field {
    const COARSE_PX: usize = 32;
    let spread = |field: Field| field.resized(COARSE_PX, COARSE_PX).map(|value| value.max(0.0)).blurred(1.5);
    let weights = alpha.map(|alpha| alpha * alpha + 1e-4);
    let around = spread(channel.zip(&weights, |value, weight| value * weight))
        .zip(&spread(weights), |sum, total| (sum / (total + 1e-6)).min(1.0));
    let around = around.resized(TEXTURE_PX, TEXTURE_PX);
    Field::from_fn(TEXTURE_PX, TEXTURE_PX, |x, y| lerp(around[(x, y)], channel[(x, y)], alpha[(x, y)]).clamp(0.0, 1.0))
}

/// Finds the face in the mean of aligned portraits: where the built-in mean face correlates best with it.
///
/// Returns the alignment for a picture one pixel wide, and the correlation.
pub fn find_face(mean_portrait: &Field) -> (Alignment, f32) {
    const PX_PER_UNIT: f32 = 10.0;
    let detail = |field: Field| field.band_passed(0.7, 3.0);
    let size = (FRAME * PX_PER_UNIT) as usize;
    let whole = detail(Field::luminance_of(&FaceModel::built_in().mean().texture.colour).resized(size, size));
    let corner = [-0.95, -0.5];
    let [left, top] = pixel(corner, size);
    let template = Field::from_fn(19, 20, |x, y| whole.sample(left + x as f32 + 0.5, top + y as f32 + 0.5));
    let (template_mean, template_sd) = template.mean_and_sd();
    // The pupils may be from a half to a twelfth of the shorter side apart.
    let at_scale = |step: i32| {
        let shrink = 2.0 * PX_PER_UNIT * 1.05f32.powi(step) / mean_portrait.width.min(mean_portrait.height) as f32;
        let [width, height] =
            [mean_portrait.width, mean_portrait.height].map(|side| (side as f32 * shrink).round() as usize);
        let scaled = detail(mean_portrait.resized(width, height));
        let at_place = |(x, y): (usize, usize)| {
            let window = Field::from_fn(template.width, template.height, |u, v| scaled[(x + u, y + v)]);
            let covariance = window.zip(&template, |a, b| a * (b - template_mean)).mean_and_sd().0;
            let origin = [x as f32 - corner[0] * PX_PER_UNIT, y as f32 - corner[1] * PX_PER_UNIT];
            let alignment = Alignment { origin, unit: [PX_PER_UNIT, 0.0] }.scaled(1.0 / width as f32);
            (alignment, covariance / (template_sd * (window.mean_and_sd().1 + 1e-3)))
        };
        let (across, down) = (width - template.width, height - template.height);
        (0..=down)
            .flat_map(|y| (across / 4..=across - across / 4).map(move |x| (x, y)))
            .map(at_place)
            .collect::<Vec<_>>()
    };
    (0..38).into_par_iter().flat_map_iter(at_scale).max_by(|a, b| a.1.total_cmp(&b.1)).expect("at least one place")
}
