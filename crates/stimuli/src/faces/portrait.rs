//! Makes a head of a photograph: aligns it with the frame and cuts it from its backdrop.

use super::alignment::Alignment;
use super::frame::{self, FRAME};
use super::head::Head;
use super::landmarks::Landmarks;
use super::matte::{matte, with_backdrop_replaced};
use super::texture::{Appearance, Texture};
use crate::field::Field;
use crate::picture::{self, Picture};

const TEXTURE_PX: usize = 256;

impl Head {
    /// `alignment` says where the face is in the portrait, and `landmarks` are in face units.
    pub(super) fn of_portrait(source: String, portrait: &Picture, alignment: Alignment, landmarks: Landmarks) -> Head {
        let colour = aligned_colour(portrait, alignment);
        let alpha = matte(&colour, &landmarks);
        let colour = colour.map(|channel| with_backdrop_replaced(&channel, &alpha));
        let texture = Texture::new(Appearance { colour, alpha }, &landmarks);
        Head::new(source, landmarks, texture)
    }
}

/// A large portrait is first shrunk to the texture's scale, since sampling it directly would alias.
fn aligned_colour(portrait: &Picture, alignment: Alignment) -> [Field; 3] {
    let texels_per_unit = TEXTURE_PX as f32 / FRAME;
    let shrink = (texels_per_unit / alignment.px_per_unit()).min(1.0);
    let shrunk_side = |side: u32| (side as f32 * shrink).round().max(1.0) as u32;
    let shrunk = picture::resized(portrait, shrunk_side(portrait.width()), shrunk_side(portrait.height()));

    let alignment = alignment.scaled(shrunk.width() as f32 / portrait.width() as f32);
    Field::channels(&shrunk.into_rgb8()).map(|channel| aligned(&channel, alignment))
}

/// One plane of a portrait, resampled over the frame at the size of a portrait's texture.
pub fn aligned(plane: &Field, alignment: Alignment) -> Field {
    Field::from_fn(TEXTURE_PX, TEXTURE_PX, |x, y| {
        let in_portrait = alignment.to_pixels(frame::to_face_units(x, y, TEXTURE_PX));
        plane.sample(in_portrait.x, in_portrait.y)
    })
}
