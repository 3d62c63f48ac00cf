//! Faces to plant: new identities from a face model, or a user's portraits.
//!
//! Either gives a [`Head`], a textured relief, which renders as a [`Face`] in any pose and light:
//!
//! ```text
//! FaceFolder ─ learn ─► FaceModel ─ draw ─┐
//! FaceFolder ─ head ──────────────────────┴─► Head ─ render(View) ─► Face
//! ```
//!
//! Start at `source.rs`. Geometry is in *face units*, which `frame.rs` defines.

mod alignment;
mod celeba;
mod components;
mod expression;
mod face;
mod folder;
mod frame;
mod head;
mod landmarks;
mod learn;
mod locate;
mod matte;
mod model;
mod model_file;
mod portrait;
mod raster;
mod relief;
mod render;
mod shading;
mod source;
mod texture;
mod view;
mod warp;

pub use face::Face;
pub use folder::{FaceFolder, PortraitLayout, is_held_out};
pub use head::Head;
pub use learn::learn;
pub use model::FaceModel;
pub use source::Faces;
pub use view::{FaceView, Light};

#[cfg(test)]
mod tests;
