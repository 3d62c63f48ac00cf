//! Portraits and scenes as square pictures, and the folder that keeps some back from training.

use crate::Error;
use crate::faces::{FaceView, Head};
use crate::field::Field;
use crate::picture::{self, GrayImage, Picture, RgbImage};
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_core::{Progress, ticker};
use pareido_files::{self as files, Existing};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;
const INDEX: &str = "held-out.json";
/// A stored face's centre and radii lie within these shares of the picture's side, unless the index is damaged.
const PLAUSIBLE_REGION: Range<f64> = 0.1..0.7;

/// A whole head, before preprocessing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Portrait {
    /// The name of the photograph or generated face.
    pub source: String,
    /// Where the face is.
    pub region: Ellipse,
    #[serde(skip)]
    pub picture: RgbImage,
    /// White on the eyes and mouth.
    #[serde(skip)]
    pub mask: GrayImage,
}

impl Portrait {
    /// In its own light, with a slight turn and expression.
    pub fn of(head: &Head, size_px: u32, seed: Seed) -> Portrait {
        let view = FaceView { light: Default::default(), ..FaceView::mild(&mut seed.rng()) };
        let face = head.render(&view, size_px as usize);
        let picture = Field::to_rgb(&face.colour);
        let mask = face.features().to_grey();
        Portrait { source: face.source, region: face.region, picture, mask }
    }

    pub fn resized(&self, size_px: u32) -> Portrait {
        let zoom = f64::from(size_px) / f64::from(self.picture.width());
        let Ellipse { cx, cy, rx, ry, theta } = self.region;
        Portrait {
            source: self.source.clone(),
            region: Ellipse { cx: cx * zoom, cy: cy * zoom, rx: rx * zoom, ry: ry * zoom, theta },
            picture: middle_square(&self.picture.clone().into(), size_px).into_rgb8(),
            mask: middle_square(&self.mask.clone().into(), size_px).into_luma8(),
        }
    }

    /// Whether the region is that of a face which is taller than it is wide, and roughly fills the picture.
    fn has_plausible_region(&self) -> bool {
        let Ellipse { cx, cy, rx, ry, .. } = self.region;
        let side = f64::from(self.picture.width());
        rx <= ry && [cx, cy, rx, ry].iter().all(|length| PLAUSIBLE_REGION.contains(&(length / side)))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scene {
    /// The name of the photograph or invented landscape.
    pub source: String,
    #[serde(skip)]
    pub picture: RgbImage,
}

/// The largest square in the middle of a picture, resized.
pub(super) fn middle_square(picture: &Picture, size_px: u32) -> Picture {
    let side = picture.width().min(picture.height());
    let left = (picture.width() - side) / 2;
    let top = (picture.height() - side) / 2;
    picture::resized(&picture.crop_imm(left, top, side, side), size_px, size_px)
}

/// Portraits and scenes of one size.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Material {
    pub portraits: Vec<Portrait>,
    pub scenes: Vec<Scene>,
    pub credits: Vec<String>,
    /// The names of the faces and scenes that went to training instead.
    pub trained_on: BTreeSet<String>,
}

/// What [`INDEX`] holds: everything but the pixels. `M` is a [`Material`], or a reference to one.
#[derive(Serialize, Deserialize)]
struct MaterialIndex<M> {
    format: u32,
    #[serde(flatten)]
    material: M,
}

impl Material {
    /// Each file is written whole and the index last, so several processes may write the same material at once.
    pub fn write(&self, folder: &Path, progress: Progress) -> Result<(), Error> {
        let tick = ticker(progress, self.portraits.len() + self.scenes.len());
        for (index, portrait) in self.portraits.iter().enumerate() {
            write_png(&picture_path(folder, "face", index), portrait.picture.clone())?;
            write_png(&picture_path(folder, "mask", index), portrait.mask.clone())?;
            tick()?;
        }
        for (index, scene) in self.scenes.iter().enumerate() {
            write_png(&picture_path(folder, "scene", index), scene.picture.clone())?;
            tick()?;
        }

        let index = MaterialIndex { format: FORMAT, material: self };
        Ok(files::write_json(&folder.join(INDEX), Existing::Replace, &index)?)
    }

    /// Whether [`Material::write`] has finished in this folder.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(INDEX).is_file()
    }

    /// With every picture at the size given.
    pub fn read(folder: &Path, size_px: u32) -> Result<Material, Error> {
        let path = folder.join(INDEX);
        let stored: MaterialIndex<Material> = files::read_json(&path, "list of held-out pictures", FORMAT)?;
        let mut material = stored.material;
        let damaged = || Error::unusable(&path, "does not describe its pictures; restore it, or prepare the set again");

        for (index, portrait) in material.portraits.iter_mut().enumerate() {
            portrait.picture = picture::read(&picture_path(folder, "face", index))?.into_rgb8();
            portrait.mask = picture::read(&picture_path(folder, "mask", index))?.into_luma8();
            *portrait = portrait.resized(size_px);
            if !portrait.has_plausible_region() {
                return Err(damaged());
            }
        }
        for (index, scene) in material.scenes.iter_mut().enumerate() {
            let picture = picture::read(&picture_path(folder, "scene", index))?;
            scene.picture = middle_square(&picture, size_px).into_rgb8();
        }

        if material.portraits.is_empty() || material.scenes.is_empty() {
            return Err(damaged());
        }
        Ok(material)
    }
}

fn picture_path(folder: &Path, kind: &str, index: usize) -> PathBuf {
    folder.join(format!("{kind}-{index:04}.png"))
}

fn write_png(path: &Path, picture: impl Into<Picture>) -> Result<(), files::Error> {
    files::write(path, Existing::Replace, &picture::png(&picture.into()))
}
