//! A face model: a mean head, and principal components of shape and of shape-free appearance (after Cootes, Edwards and
//! Taylor's active appearance model, with the two sets drawn independently).

use super::frame::MESH;
use super::head::Head;
use super::landmarks::Landmarks;
use super::model_file::{APPEARANCE_PX, MEAN_PX, StoredFaceModel};
use super::texture::{Appearance, Texture};
use super::warp::Warp;
use crate::Error;
use crate::field::smoothstep;
use pareido_core::seed::{Rng, Seed};
use std::path::Path;
use std::sync::{Arc, LazyLock};

const MAX_FILE_MB: u64 = 16;
/// No channel of a drawn face is darker than this.
const DARKEST: f32 = 0.02;
/// A sum of components has a hazy outline. Its alpha is sharpened to rise from 0 to 1 between these two values.
const TRANSPARENT_UP_TO: f32 = 0.35;
const OPAQUE_FROM: f32 = 0.65;

/// Cheap to clone.
#[derive(Clone)]
pub struct FaceModel {
    stored: Arc<StoredFaceModel>,
    /// The stored mean as fields, with its masks.
    mean_texture: Arc<Texture>,
}

impl FaceModel {
    pub fn built_in() -> &'static FaceModel {
        static MODEL: LazyLock<FaceModel> = LazyLock::new(|| {
            let bytes = include_bytes!("../../assets/faces.safetensors");
            FaceModel::from_bytes(bytes, Path::new("built-in")).expect("a whole built-in model")
        });
        &MODEL
    }

    pub(super) fn new(stored: StoredFaceModel) -> FaceModel {
        let mean: Vec<f32> = stored.mean.iter().map(|&value| f32::from(value) / 255.0).collect();
        let mean_texture = Texture::new(Appearance::from_values(&mean, MEAN_PX), &stored.landmarks);
        FaceModel { stored: Arc::new(stored), mean_texture: Arc::new(mean_texture) }
    }

    pub fn read(path: &Path) -> Result<FaceModel, Error> {
        FaceModel::from_bytes(&pareido_files::read(path, MAX_FILE_MB)?, path)
    }

    pub(super) fn from_bytes(bytes: &[u8], path: &Path) -> Result<FaceModel, Error> {
        StoredFaceModel::from_bytes(bytes, path).map(FaceModel::new)
    }

    /// A safetensors file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.stored.to_bytes()
    }

    /// A new identity.
    pub fn draw(&self, seed: Seed) -> Head {
        let mut rng = seed.rng();
        let warp = Warp::from_values(&self.stored.shape.draw(&mut rng));
        let texture = self.draw_texture(&mut rng);
        let source = format!("face-{:08x}", seed.0 as u32);
        Head::warped(source, warp.moved_landmarks(self.landmarks()), texture, &warp.moved_grid(MESH))
    }

    /// It is in the mean shape, so it keeps the mean's masks.
    fn draw_texture(&self, rng: &mut Rng) -> Texture {
        let Texture { appearance: mean, eyes, mouth } = self.mean_texture();
        let change = Appearance::from_values(&self.stored.appearance.draw(rng), APPEARANCE_PX).resized(MEAN_PX);
        let colour = std::array::from_fn(|channel| {
            mean.colour[channel].zip(&change.colour[channel], |mean, change| (mean + change).clamp(DARKEST, 1.0))
        });
        let alpha =
            mean.alpha.zip(&change.alpha, |mean, change| smoothstep(TRANSPARENT_UP_TO, OPAQUE_FROM, mean + change));
        Texture { appearance: Appearance { colour, alpha }, eyes: eyes.clone(), mouth: mouth.clone() }
    }

    /// The average of the sitters.
    pub fn mean(&self) -> Head {
        Head::new("mean".into(), self.landmarks().clone(), self.mean_texture().clone())
    }

    pub(super) fn mean_texture(&self) -> &Texture {
        &self.mean_texture
    }

    /// The mean shape.
    pub(super) fn landmarks(&self) -> &Landmarks {
        &self.stored.landmarks
    }

    pub fn credits(&self) -> &[String] {
        &self.stored.credits
    }

    /// How many people it was learned from.
    pub fn sitters(&self) -> usize {
        self.stored.sitters
    }

    /// How many there are of shape. There are as many again of appearance.
    pub fn components(&self) -> usize {
        self.stored.shape.count()
    }
}
