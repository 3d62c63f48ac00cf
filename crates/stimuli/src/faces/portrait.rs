//! Makes a head of a photograph: aligns it with the frame and cuts it from its backdrop.

use super::landmarks::{Alignment, EYES, Landmarks, MOUTH, SKIN, SKULL};
use super::{FRAME, FaceModel, Head, MESH, Texture, pixel, place, relief};
use crate::field::{Field, lerp, smoothstep};
use crate::picture::{self, Picture};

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

/// Finds a frontal face: where the built-in mean face correlates best with the picture, perhaps only `near` a guess.
///
/// Returns the correlation too. Alignments here are for a picture one pixel wide.
pub fn find_face(portrait: &Field, near: Option<Alignment>) -> Option<(Alignment, f32)> {
    const PX_PER_UNIT: f32 = 14.0;
    const CORNER: [f32; 2] = [-0.95, -0.5];
    let detail = |field: Field| field.band_passed(0.8, 4.0);
    let size = (FRAME * PX_PER_UNIT) as usize;
    let whole = detail(Field::luminance_of(&FaceModel::built_in().mean().texture.colour).resized(size, size));
    let ([left, top], window) = (pixel(CORNER, size), Field::filled(27, 28, 1.0));
    let template = Field::from_fn(27, 28, |x, y| whole.sample(left + x as f32 + 0.5, top + y as f32 + 0.5));
    let (template, count) = (template.standardised_under(&window), window.values.len() as f32);
    let shorter = portrait.width.min(portrait.height) as f32;
    let at_scale = |shrink: f32| {
        let [width, height] = [portrait.width, portrait.height].map(|side| (side as f32 * shrink).round() as usize);
        let scaled = detail(portrait.resized(width, height));
        let energies = scaled.map(|value| value * value).slid_under(&window);
        let likeness =
            scaled.slid_under(&template).zip(&energies, |product, energy| product / (count * energy + 1e-2).sqrt());
        let at_place = move |(index, correlation): (usize, f32)| {
            let [x, y] = [index % likeness.width, index / likeness.width].map(|place| place as f32);
            let origin = [x - CORNER[0] * PX_PER_UNIT, y - CORNER[1] * PX_PER_UNIT];
            (Alignment { origin, unit: [PX_PER_UNIT, 0.0] }.scaled(1.0 / width as f32), correlation)
        };
        likeness.values.into_iter().enumerate().map(at_place)
    };
    // The pupils may be from a half to a twelfth of the shorter side apart.
    let shrinks = (0..46).map(|step| 2.0 * PX_PER_UNIT * 1.04f32.powi(step) / shorter);
    let is_near_in_size = |shrink: &f32| {
        near.is_none_or(|near| {
            (0.85..1.18).contains(&(near.px_per_unit() * portrait.width as f32 * shrink / PX_PER_UNIT))
        })
    };
    let is_near = |(found, _): &(Alignment, f32)| {
        near.is_none_or(|near| near.to_units(found.origin).iter().all(|off| off.abs() < 0.45))
    };
    shrinks.filter(is_near_in_size).flat_map(at_scale).filter(is_near).max_by(|a, b| a.1.total_cmp(&b.1))
}
