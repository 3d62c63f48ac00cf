//! Faces to plant: new identities from a face model, or a user's portraits.
//!
//! Either gives a [`Head`], a textured relief, which renders as a [`Face`] in any pose and light.
//!
//! Geometry is in *face units*: the origin lies between the pupils, which are 1 apart; x runs to the picture's right,
//! y down, and z toward the viewer from the plane of the ears.

mod components;
mod folder;
mod landmarks;
mod learn;
mod model;
mod portrait;
mod raster;
mod relief;
mod render;

use crate::Error;
use crate::field::{Field, for_each_within, lerp};
use crate::picture::{GrayImage, RgbImage};
pub use folder::{FaceFolder, Layout, is_held_out};
use landmarks::Landmarks;
pub use learn::learn;
pub use model::FaceModel;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use rand::seq::SliceRandom;
use rayon::prelude::*;
pub use render::{Light, View};
use std::path::Path;

/// The side of the square that a head fills, in face units.
const FRAME: f32 = 4.6;
/// The middle of the face, and of the frame.
const CENTRE: [f32; 2] = [0.0, 0.35];
/// The half-width and half-height of a face's region, which takes in the forehead, cheeks and chin.
const REGION: [f32; 2] = [1.15, 1.5];
/// The side of a head's mesh, in vertices. They lie at the pixel centres of a field of this size over the frame.
const MESH: usize = 80;

/// Where a pixel's centre lies, in face units, in a field of `size` over the frame.
fn place(x: usize, y: usize, size: usize) -> [f32; 2] {
    let along = |pixel: usize, centre: f32| centre + FRAME * ((pixel as f32 + 0.5) / size as f32 - 0.5);
    [along(x, CENTRE[0]), along(y, CENTRE[1])]
}

/// The inverse of [`place`], in pixels from the corner.
fn pixel([x, y]: [f32; 2], size: usize) -> [f32; 2] {
    [x - CENTRE[0], y - CENTRE[1]].map(|offset| (offset / FRAME + 0.5) * size as f32)
}

/// A head, flattened over the frame.
#[derive(Clone)]
struct Texture {
    colour: [Field; 3],
    alpha: Field,
    eyes: Field,
    mouth: Field,
}

/// One identity. Making one costs more than rendering it, so keep it for several views.
#[derive(Clone)]
pub struct Head {
    pub source: String,
    landmarks: Landmarks,
    vertices: Vec<[f32; 3]>,
    texture: Texture,
}

/// A square picture of a head, with the face in its middle. Values run from 0 to 1.
#[derive(Clone)]
pub struct Face {
    /// Red, green and blue, on a plain light grey.
    pub colour: [Field; 3],
    /// 1 on the head, hair and neck.
    pub alpha: Field,
    pub eyes: Field,
    pub mouth: Field,
    /// From forehead to chin: 0.65 of the picture's height.
    pub region: Ellipse,
    /// The portrait's file name without its extension, or a name for the drawn identity.
    pub source: String,
}

impl Face {
    pub fn luminance(&self) -> Field {
        Field::luminance_of(&self.colour)
    }

    /// Eyes and mouth together.
    pub fn features(&self) -> Field {
        self.eyes.zip(&self.mouth, f32::max)
    }

    /// Reads one of this face's fields along its region's axes, in radii, as [`crate::noise::mix`] asks for a patch.
    pub(crate) fn in_region<'a>(&self, field: &'a Field) -> impl Fn(f32, f32) -> f32 + use<'a> {
        let Ellipse { cx, cy, rx, ry, theta } = self.region;
        let [cx, cy, rx, ry, sin, cos] = [cx, cy, rx, ry, theta.sin(), theta.cos()].map(|value| value as f32);
        move |u, v| field.sample(cx + u * rx * cos - v * ry * sin, cy + u * rx * sin + v * ry * cos)
    }

    /// This face's region, moved to `(cx, cy)` and scaled to a height from forehead to chin.
    pub(crate) fn region_at(&self, cx: f64, cy: f64, height_px: f64) -> Ellipse {
        Ellipse { cx, cy, rx: height_px / 2.0 * self.region.rx / self.region.ry, ry: height_px / 2.0, ..self.region }
    }

    /// White on the eyes and mouth, for a picture in which this face fills `region`.
    pub(crate) fn mask_at(&self, region: &Ellipse, width: usize, height: usize) -> GrayImage {
        let (features, mut mask) = (self.features(), GrayImage::new(width as u32, height as u32));
        let on_face = self.in_region(&features);
        for_each_within(region, 1.0, [width, height], |x, y, u, v| {
            mask[(x as u32, y as u32)][0] = if on_face(u, v) > 0.5 { 255 } else { 0 };
        });
        mask
    }

    /// Luminance relative to the skin, with highlights cut and the eyes and mouth deepened, so that the features
    /// stand out alike whatever the sitter's colour and the light.
    pub(crate) fn emphasised(&self) -> Field {
        const BACKDROP: f32 = 0.7;
        const HIGHLIGHT: f32 = 1.22;
        let luminance = self.luminance();
        let skin = self.mean_and_sd_within(&luminance, 0.7).0.max(0.01);
        let relative = luminance.zip(&self.alpha, |value, alpha| lerp(BACKDROP, (value / skin).min(HIGHLIGHT), alpha));
        let deepening = self.eyes.zip(&self.mouth, |eyes, mouth| 0.9 * eyes + 0.25 * mouth);
        relative.zip(&deepening.blurred(self.height_px() / 40.0), |value, by| value - by)
    }

    /// The face as a patch for noise: band-passed, with mean 0 and variance 1 over its region.
    pub fn pattern(&self) -> Field {
        let band = self.emphasised().band_passed(self.height_px() / 48.0, self.height_px() / 7.0);
        let (mean, sd) = self.mean_and_sd_within(&band, 1.0);
        band.map(|value| (value - mean) / sd.max(1e-4))
    }

    /// From forehead to chin.
    pub fn height_px(&self) -> f32 {
        2.0 * self.region.ry as f32
    }

    /// Of one of this face's fields, out to `reach` radii of the region.
    fn mean_and_sd_within(&self, field: &Field, reach: f32) -> (f32, f32) {
        let mut values = Vec::new();
        for_each_within(&self.region, reach, [field.width, field.height], |x, y, _, _| values.push(field[(x, y)]));
        Field { width: values.len(), height: 1, values }.mean_and_sd()
    }

    /// Mixes the face into a noise field, as `form noise` does.
    pub(crate) fn plant(&self, noise: &mut Field, region: &Ellipse, power: f32) {
        crate::noise::mix(noise, region, power, self.in_region(&self.pattern()));
    }
}

/// Where faces come from.
#[derive(Clone)]
pub enum Faces {
    Model(FaceModel),
    Folder(FaceFolder),
}

impl Faces {
    /// A folder of portraits, a file made by `faces learn`, or with no path the built-in model.
    pub fn open(path: Option<&Path>) -> Result<Faces, Error> {
        match path {
            None => Ok(Faces::Model(FaceModel::built_in().clone())),
            Some(folder) if folder.is_dir() => FaceFolder::open(folder).map(Faces::Folder),
            Some(file) => FaceModel::read(file).map(Faces::Model),
        }
    }

    /// Head number `index` of the series that `seed` starts. A folder repeats no portrait until it has used them all.
    pub fn head(&self, index: usize, seed: Seed) -> Result<Head, Error> {
        match self {
            Faces::Model(model) => Ok(model.draw(seed.at(index))),
            Faces::Folder(folder) => {
                let mut order: Vec<usize> = (0..folder.count()).collect();
                order.shuffle(&mut seed.rng());
                folder.head(order[index % order.len()])
            }
        }
    }

    /// As [`Faces::head`], rendered in a mild pose and light of its own.
    pub fn face(&self, index: usize, seed: Seed, size: usize) -> Result<Face, Error> {
        Ok(self.head(index, seed)?.render(&View::mild(&mut seed.named("view").at(index).rng()), size))
    }

    pub fn sheet(&self, count: usize, seed: Seed) -> Result<RgbImage, Error> {
        let tile =
            |index| Ok(Field::to_rgb(&self.face(index, seed, 256)?.colour.map(|channel| channel.resized(128, 128))));
        Ok(crate::sheet::grid(&(0..count).into_par_iter().map(tile).collect::<Result<Vec<_>, Error>>()?, 8))
    }

    /// How many identities there are; a model has no end of them.
    pub fn count(&self) -> Option<usize> {
        match self {
            Faces::Model(_) => None,
            Faces::Folder(folder) => Some(folder.count()),
        }
    }

    pub fn credits(&self) -> Vec<String> {
        match self {
            Faces::Model(model) => model.credits().to_vec(),
            Faces::Folder(folder) => vec![format!("Faces: portraits from the folder \"{}\"", folder.name())],
        }
    }
}

#[cfg(test)]
mod tests;
