//! A model or a folder, as a numbered series of faces.

use super::face::Face;
use super::folder::FaceFolder;
use super::head::Head;
use super::model::FaceModel;
use super::view::FaceView;
use crate::field::Field;
use crate::picture::RgbImage;
use crate::{Error, sheet};
use pareido_core::seed::Seed;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::path::Path;

const SHEET_COLUMNS: usize = 8;
const SHEET_TILE_PX: usize = 128;

/// Where faces come from.
#[derive(Clone)]
pub enum Faces {
    Model(FaceModel),
    Folder(FaceFolder),
}

impl Faces {
    /// A folder of portraits, the file of a learned model, or with no path the built-in model.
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
        let view = FaceView::mild(&mut seed.named("view").at(index).rng());
        Ok(self.head(index, seed)?.render(&view, size))
    }

    /// A contact sheet of the first `count` faces of the series.
    pub fn sheet(&self, count: usize, seed: Seed) -> Result<RgbImage, Error> {
        let tiles = (0..count).into_par_iter().map(|index| self.tile(index, seed));
        let tiles: Vec<RgbImage> = tiles.collect::<Result<_, Error>>()?;
        Ok(sheet::grid(&tiles, SHEET_COLUMNS))
    }

    /// Rendered at twice the size and shrunk, for smooth edges.
    fn tile(&self, index: usize, seed: Seed) -> Result<RgbImage, Error> {
        let face = self.face(index, seed, 2 * SHEET_TILE_PX)?;
        let colour = face.colour.map(|channel| channel.resized(SHEET_TILE_PX, SHEET_TILE_PX));
        Ok(Field::to_rgb(&colour))
    }

    /// How many identities there are; a model has no end of them.
    pub fn count(&self) -> Option<usize> {
        match self {
            Faces::Model(_) => None,
            Faces::Folder(folder) => Some(folder.count()),
        }
    }

    /// For the manifest of a form that is made of these faces.
    pub fn credits(&self) -> Vec<String> {
        match self {
            Faces::Model(model) => model.credits().to_vec(),
            Faces::Folder(folder) => vec![format!("Faces: portraits from the folder \"{}\"", folder.name())],
        }
    }
}
