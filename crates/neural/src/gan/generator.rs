//! A trained face-to-scene generator of either recipe.

use super::compact::painter;
use super::settings::{MAX_BLOCKS, MAX_WIDTH};
use super::thesis::networks;
use super::{Error, Recipe};
use crate::compute::Compute;
use crate::layers::{Layers, Mode};
use crate::weights::{Storage, Weights};
use pareido_core::seed::Seed;
use pareido_stimuli::gan::{laid_on, landscape};
use pareido_stimuli::picture::{self, Picture, RgbImage};
use std::path::Path;

pub(super) const MAX_SIDE_PX: u32 = 2048;
const MIN_SIDE_PX: u32 = 8;
const ADDS_SCENE: &str = "adds_scene";

pub struct Generator {
    layers: Layers,
    recipe: Recipe,
    /// It was trained on pictures that had been laid on a scene.
    adds_scene: bool,
}

impl Generator {
    pub(super) fn thesis(layers: &Layers) -> Generator {
        Generator { layers: layers.in_mode(Mode::Frozen), recipe: Recipe::Thesis, adds_scene: false }
    }

    pub(super) fn compact(layers: &Layers) -> Generator {
        Generator { layers: layers.in_mode(Mode::Frozen), recipe: Recipe::Compact, adds_scene: false }
    }

    /// A dial on `shade` pictures. `docs/cyclegan.md` says how it was trained, and on whose pictures.
    pub(super) fn built_in(compute: &Compute) -> Result<Generator, Error> {
        let bytes = include_bytes!("../../assets/generator.safetensors");
        Generator::load(&Weights::from_safetensors(bytes, Path::new("the built-in generator"))?, compute)
    }

    /// One of our own files, or a generator of the reference implementation.
    pub fn read(path: &Path, compute: &Compute) -> Result<Generator, Error> {
        Generator::load(&Weights::read(path)?, compute)
    }

    fn load(weights: &Weights, compute: &Compute) -> Result<Generator, Error> {
        let side = |name: &str, axis: usize| weights.tensors.get(name)?.shape.get(axis).copied();
        let plausible = |width: &usize| (1..=2 * MAX_WIDTH).contains(width);
        if let Some(width) = side(painter::LAST_WEIGHT, 1).filter(plausible) {
            let is_block = |block: &usize| weights.tensors.contains_key(&format!("blocks.{block}.first.weight"));
            let specs = painter::specs(width, (0..MAX_BLOCKS).take_while(is_block).count());
            let layers = Layers::load(specs.into_iter().map(|(spec, _)| spec), weights, compute)?;
            let adds_scene = weights.metadata.get(ADDS_SCENE).is_some_and(|value| value == "true");
            return Ok(Generator { adds_scene, ..Generator::compact(&layers) });
        }
        // A norm with weights is a batch norm, which would load and give wrong pictures.
        match side(networks::FIRST_WEIGHT, 0).filter(plausible).filter(|_| side("model.2.weight", 0).is_none()) {
            Some(width) => {
                let specs = networks::generator_specs(width, networks::count_blocks(weights));
                Ok(Generator::thesis(&Layers::load(specs, weights, compute)?))
            }
            None => {
                let problem = "is not a ResNet generator with instance norm, nor a compact one; give a run's generator.safetensors or a *_net_G_A.pth";
                Err(Error::unusable(&weights.path, problem))
            }
        }
    }

    /// Compact generators are stored in 16 bits, which halves them and changes no picture visibly.
    pub(super) fn to_bytes(&self, training: String, adds_scene: bool) -> Vec<u8> {
        let metadata = [("training".into(), training), (ADDS_SCENE.into(), adds_scene.to_string())];
        let weights = Weights { metadata: metadata.into(), ..self.layers.export() };
        weights.to_safetensors(if self.recipe == Recipe::Compact { Storage::F16 } else { Storage::F32 })
    }

    /// The seed chooses a compact generator's fine texture.
    pub fn translate(&self, picture: &RgbImage, seed: Seed) -> RgbImage {
        let rounded_up = match self.recipe {
            Recipe::Compact => painter::translate(&self.layers, picture, &mut seed.rng()),
            Recipe::Thesis => networks::translate_picture(&self.layers, picture),
        };
        if rounded_up.dimensions() == picture.dimensions() {
            return rounded_up;
        }
        Picture::from(rounded_up).crop_imm(0, 0, picture.width(), picture.height()).into_rgb8()
    }

    pub fn translate_file(&self, path: &Path, seed: Seed) -> Result<RgbImage, Error> {
        let picture = picture::read(path)?;
        let (width, height) = (picture.width(), picture.height());
        if width.min(height) < MIN_SIDE_PX || width * height > MAX_SIDE_PX.pow(2) {
            let limits = format!("from {MIN_SIDE_PX} pixels a side to {MAX_SIDE_PX}×{MAX_SIDE_PX} in area");
            return Err(Error::unusable(
                path,
                format!("is {width}×{height} pixels, and a generator takes {limits}; resize it"),
            ));
        }
        let mut picture = picture.into_rgb8();
        if self.adds_scene {
            let scene = picture::resized(&landscape(256, seed.0 as usize, seed).into(), width, height);
            picture = laid_on(&picture, &scene.into_rgb8());
        }
        Ok(self.translate(&picture, seed))
    }
}
