//! A trained face-to-scene generator of either recipe.

use super::error::Error;
use super::recipe::Recipe;
use super::{compact, thesis};
use crate::compute::Compute;
use crate::layers::{Layers, Mode};
use crate::weights::{Storage, Weights};
use pareido_core::seed::Seed;
use pareido_stimuli::gan::{laid_on, landscape};
use pareido_stimuli::picture::{self, Picture, RgbImage};
use std::path::Path;

pub(super) const MAX_SIDE_PX: u32 = 2048;
const MIN_SIDE_PX: u32 = 8;
/// The landscape that a user's picture is laid on is painted at this size, and stretched to fit.
const LANDSCAPE_PX: u32 = 256;

// The keys of a generator's metadata.
const TRAINING_KEY: &str = "training";
const ADDS_SCENE_KEY: &str = "adds_scene";

const BUILT_IN: &[u8] = include_bytes!("../../assets/generator.safetensors");

/// Safe to share between threads.
pub struct Generator {
    layers: Layers,
    recipe: Recipe,
    /// It was trained on pictures that had been laid on a scene.
    adds_scene: bool,
}

impl Generator {
    /// With a frozen copy of the layers.
    pub(super) fn new(layers: &Layers, recipe: Recipe, adds_scene: bool) -> Generator {
        Generator { layers: layers.in_mode(Mode::Frozen), recipe, adds_scene }
    }

    /// A dial on `shade` pictures. `docs/cyclegan.md` says how it was trained, and on whose pictures.
    pub(super) fn built_in(compute: &Compute) -> Result<Generator, Error> {
        let weights = Weights::from_safetensors(BUILT_IN, Path::new("the built-in generator"))?;
        Generator::load(&weights, compute)
    }

    /// One of our own files, or a generator of the reference implementation.
    pub fn read(path: &Path, compute: &Compute) -> Result<Generator, Error> {
        Generator::load(&Weights::read(path)?, compute)
    }

    /// The recipe, width and depth are told from the tensors' names and shapes.
    fn load(weights: &Weights, compute: &Compute) -> Result<Generator, Error> {
        if let Some(specs) = compact::generator::specs_of(weights) {
            let adds_scene = weights.metadata.get(ADDS_SCENE_KEY).is_some_and(|value| value == "true");
            return Ok(Generator::new(&Layers::load(specs, weights, compute)?, Recipe::Compact, adds_scene));
        }
        if let Some(specs) = thesis::generator::specs_of(weights) {
            let adds_scene = false;
            return Ok(Generator::new(&Layers::load(specs, weights, compute)?, Recipe::Thesis, adds_scene));
        }
        let problem = "is not a ResNet generator with instance norm, nor a compact one; give a run's \
                       generator.safetensors or a *_net_G_A.pth";
        Err(Error::unusable(&weights.path, problem))
    }

    /// A safetensors file, with a note of how the generator was trained.
    pub(super) fn to_bytes(&self, training: String) -> Vec<u8> {
        let mut weights = self.layers.export();
        weights.metadata.insert(TRAINING_KEY.into(), training);
        weights.metadata.insert(ADDS_SCENE_KEY.into(), self.adds_scene.to_string());
        weights.to_safetensors(match self.recipe {
            // This halves the file, and changes no picture visibly.
            Recipe::Compact => Storage::F16,
            Recipe::Thesis => Storage::F32,
        })
    }

    /// A scene of the picture's size. The seed chooses a compact generator's fine texture.
    pub fn translate(&self, picture: &RgbImage, seed: Seed) -> RgbImage {
        let scene = match self.recipe {
            Recipe::Compact => compact::generator::translate(&self.layers, picture, &mut seed.rng()),
            Recipe::Thesis => thesis::generator::translate(&self.layers, picture),
        };
        // Both networks round the size up.
        if scene.dimensions() == picture.dimensions() {
            return scene;
        }
        Picture::from(scene).crop_imm(0, 0, picture.width(), picture.height()).into_rgb8()
    }

    /// Translates a user's picture. If the generator was trained on pictures laid on a scene, this one is laid on an
    /// invented landscape first.
    pub fn translate_file(&self, path: &Path, seed: Seed) -> Result<RgbImage, Error> {
        let mut picture = picture::read(path)?.into_rgb8();
        let (width, height) = picture.dimensions();
        if width.min(height) < MIN_SIDE_PX || width * height > MAX_SIDE_PX.pow(2) {
            let limits = format!("from {MIN_SIDE_PX} pixels a side to {MAX_SIDE_PX}×{MAX_SIDE_PX} in area");
            let problem = format!("is {width}×{height} pixels, and a generator takes {limits}; resize it");
            return Err(Error::unusable(path, problem));
        }

        if self.adds_scene {
            let scene = landscape(LANDSCAPE_PX, seed.0 as usize, seed);
            let scene = picture::resized(&scene.into(), width, height).into_rgb8();
            picture = laid_on(&picture, &scene);
        }
        Ok(self.translate(&picture, seed))
    }
}
