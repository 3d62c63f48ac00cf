//! One identity: a mesh in relief, and the texture that is stretched over it.

use super::frame::{self, MESH};
use super::landmarks::Landmarks;
use super::relief;
use super::texture::Texture;
use crate::vector::{Vec2, Vec3};

/// One identity. Making one costs more than rendering it, so keep it for several views.
#[derive(Clone)]
pub struct Head {
    /// The portrait's file name without its extension, or a name for the drawn identity.
    pub source: String,
    pub(super) landmarks: Landmarks,
    /// The mesh, row by row, in face units.
    pub(super) vertices: Vec<Vec3>,
    pub(super) texture: Texture,
}

impl Head {
    /// For a texture whose features already lie at the landmarks.
    pub(super) fn new(source: String, landmarks: Landmarks, texture: Texture) -> Head {
        Head::warped(source, landmarks, texture, &frame::grid(MESH))
    }

    /// For a texture that meets the landmarks once the mesh's vertices have moved to `places`.
    pub(super) fn warped(source: String, landmarks: Landmarks, texture: Texture, places: &[Vec2]) -> Head {
        let vertices = relief::raise(&landmarks, places);
        Head { source, landmarks, vertices, texture }
    }
}
