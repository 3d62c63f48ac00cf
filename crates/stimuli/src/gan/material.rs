//! Portraits and scenes as square pictures: gathered from a user's folders, or kept back from training.

use crate::Error;
use crate::faces::{FaceFolder, Faces, Head, View};
use crate::picture::{self, GrayImage, Picture, RgbImage};
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_files::{self as files, Existing};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;
const INDEX: &str = "held-out.json";
/// A scene smaller than this would be all blur once enlarged.
const LEAST_SCENE_PX: u32 = 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct Portrait {
    pub source: String,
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
        let face = head.render(&View { light: Default::default(), ..View::mild(&mut seed.rng()) }, size_px as usize);
        let (picture, mask) = (crate::field::Field::to_rgb(&face.colour), face.features().to_grey());
        Portrait { source: face.source, region: face.region, picture, mask }
    }

    pub fn resized(&self, size_px: u32) -> Portrait {
        let zoom = f64::from(size_px) / f64::from(self.picture.width());
        let Ellipse { cx, cy, rx, ry, theta } = self.region;
        Portrait {
            source: self.source.clone(),
            region: Ellipse { cx: cx * zoom, cy: cy * zoom, rx: rx * zoom, ry: ry * zoom, theta },
            picture: square(&self.picture.clone().into(), size_px).into_rgb8(),
            mask: square(&self.mask.clone().into(), size_px).into_luma8(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scene {
    pub source: String,
    #[serde(skip)]
    pub picture: RgbImage,
}

/// The middle of a picture.
fn square(picture: &Picture, size_px: u32) -> Picture {
    let side = picture.width().min(picture.height());
    let middle = picture.crop_imm((picture.width() - side) / 2, (picture.height() - side) / 2, side, side);
    picture::resized(&middle, size_px, size_px)
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Material {
    pub portraits: Vec<Portrait>,
    pub scenes: Vec<Scene>,
    pub credits: Vec<String>,
    /// The names of the faces and scenes that went to training instead.
    pub trained_on: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Index<T> {
    format: u32,
    #[serde(flatten)]
    material: T,
}

impl Material {
    /// Each file is written whole and the index last, so several processes may write the same material at once.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let write = |kind: &str, index: usize, picture: Picture| {
            files::write(&file(folder, kind, index), Existing::Replace, &picture::png(&picture))
        };
        for (index, portrait) in self.portraits.iter().enumerate() {
            write("face", index, portrait.picture.clone().into())?;
            write("mask", index, portrait.mask.clone().into())?;
        }
        for (index, scene) in self.scenes.iter().enumerate() {
            write("scene", index, scene.picture.clone().into())?;
        }
        Ok(files::write_json(&folder.join(INDEX), Existing::Replace, &Index { format: FORMAT, material: self })?)
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(INDEX).is_file()
    }

    /// With every picture at the size given.
    pub fn read(folder: &Path, size_px: u32) -> Result<Material, Error> {
        let path = folder.join(INDEX);
        let Index::<Material> { mut material, .. } = files::read_json(&path, "list of held-out pictures", FORMAT)?;
        let damaged = || Error::unusable(&path, "does not describe its pictures; restore it, or prepare the set again");
        for (index, portrait) in material.portraits.iter_mut().enumerate() {
            portrait.picture = picture::read(&file(folder, "face", index))?.into_rgb8();
            portrait.mask = picture::read(&file(folder, "mask", index))?.into_luma8();
            *portrait = portrait.resized(size_px);
            let Ellipse { cx, cy, rx, ry, .. } = portrait.region;
            if ![cx, cy, rx, ry].iter().all(|value| (0.1..0.7).contains(&(value / f64::from(size_px)))) || rx > ry {
                return Err(damaged());
            }
        }
        for (index, scene) in material.scenes.iter_mut().enumerate() {
            scene.picture = square(&picture::read(&file(folder, "scene", index))?, size_px).into_rgb8();
        }
        if material.portraits.is_empty() || material.scenes.is_empty() { Err(damaged()) } else { Ok(material) }
    }
}

fn file(folder: &Path, kind: &str, index: usize) -> PathBuf {
    folder.join(format!("{kind}-{index:04}.png"))
}

/// Reads users' folders in a random order, and notes what it cannot use.
pub struct Sources<'a> {
    pub size_px: u32,
    pub seed: Seed,
    /// Pictures of these names are taken only when there are no others.
    pub last_resort: &'a BTreeSet<String>,
    /// A sentence for each file left out, with the reason.
    pub skipped: Vec<String>,
    pub credits: Vec<String>,
}

impl Sources<'_> {
    /// Up to `count` portraits from a folder; that many from a face model's file or, with no path, the built-in one.
    pub fn portraits(&mut self, path: Option<&Path>, count: usize) -> Result<Vec<Portrait>, Error> {
        let (size_px, seed) = (self.size_px, self.seed.named("faces"));
        let portrait = |head: Head| Portrait::of(&head, size_px, seed.named(&head.source));
        let Some(path) = path.filter(|path| path.is_dir()) else {
            let faces = Faces::open(path)?;
            self.credits.extend(faces.credits());
            return (0..count).into_par_iter().map(|index| faces.head(index, seed).map(portrait)).collect();
        };
        let (folder, skipped) = FaceFolder::open_skipping(path)?;
        self.skipped.extend(skipped.iter().map(Error::to_string));
        if folder.path_of(0).parent() == Some(path) {
            self.list(path)?;
        }
        self.credits.extend(Faces::Folder(folder.clone()).credits());
        let paths: Vec<&Path> = (0..folder.count()).map(|index| folder.path_of(index)).collect();
        self.gather(path, &paths, count, |index| folder.head(index).map(portrait))
    }

    /// Up to `count` scenes from one or more folders.
    pub fn scenes(&mut self, folders: &[PathBuf], count: usize) -> Result<Vec<Scene>, Error> {
        let (mut paths, size_px) = (Vec::new(), self.size_px);
        for folder in folders {
            self.credits.push(format!("Scenes: photographs from the folder \"{}\"", crate::folder_name(folder)));
            paths.extend(self.list(folder)?);
        }
        let paths: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
        self.gather(&folders[0], &paths, count, |index| {
            let (path, photograph) = (paths[index], picture::read(paths[index])?);
            if photograph.width().min(photograph.height()) < LEAST_SCENE_PX {
                return Err(Error::unusable(path, format!("is under {LEAST_SCENE_PX} pixels on a side")));
            }
            Ok(Scene { source: picture::stem(path), picture: square(&photograph, size_px).into_rgb8() })
        })
    }

    /// A folder's pictures. Whatever else it holds is noted.
    fn list(&mut self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let pictures = picture::list(folder)?;
        let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let others: BTreeSet<_> =
            entries.filter(|path| pictures.binary_search(path).is_err() && !is_expected(path)).collect();
        self.skipped.extend(others.iter().map(|path| format!("{} is not a picture", path.display())));
        Ok(pictures)
    }

    /// Reads no more files than it needs. A copy is left out, since it could be both trained on and held out.
    fn gather<T: Send>(
        &mut self,
        folder: &Path,
        paths: &[&Path],
        count: usize,
        read: impl Fn(usize) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut order: Vec<usize> = (0..paths.len()).collect();
        order.shuffle(&mut self.seed.named("order").rng());
        order.sort_by_cached_key(|&index| self.last_resort.contains(&picture::stem(paths[index])));
        let (mut gathered, mut seen, mut rest) = (Vec::new(), HashMap::new(), order.as_slice());
        while gathered.len() < count && !rest.is_empty() {
            let batch = rest.split_off(..rest.len().min(count - gathered.len())).expect("a range within the rest");
            let hashed =
                |&index: &usize| Ok((read(index)?, Sha256::digest(files::read(paths[index], picture::MAX_FILE_MB)?)));
            let results: Vec<Result<_, Error>> = batch.par_iter().map(hashed).collect();
            for (&index, result) in batch.iter().zip(results) {
                match result.map(|(item, hash)| (item, *seen.entry(hash).or_insert(index))) {
                    Ok((item, first)) if first == index => gathered.push(item),
                    Ok((_, first)) => {
                        self.skipped.push(format!("{} is a copy of {}", paths[index].display(), paths[first].display()))
                    }
                    Err(error) => self.skipped.push(error.to_string()),
                }
            }
        }
        match self.skipped.last() {
            Some(reason) if gathered.is_empty() => {
                Err(Error::unusable(folder, format!("holds no usable picture: {reason}")))
            }
            _ => Ok(gathered),
        }
    }
}

/// Landmarks, and what file browsers leave in folders.
fn is_expected(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with('.') || name.ends_with(".tem") || name == "thumbs.db" || name == "desktop.ini"
}
