//! Gathers portraits and scenes from a user's folders.

use super::material::{Portrait, Scene, middle_square};
use crate::Error;
use crate::faces::{FaceFolder, Faces, Head};
use crate::picture;
use pareido_core::seed::Seed;
use pareido_core::{Cancelled, Progress, ticker};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// A scene smaller than this would be all blur once enlarged.
const MIN_SCENE_PX: u32 = 32;

/// Reads users' folders in a random order, and notes what it cannot use.
pub struct Sources<'a> {
    size_px: u32,
    seed: Seed,
    last_resort: &'a BTreeSet<String>,
    /// A sentence for each file left out, with the reason.
    pub skipped: Vec<String>,
    /// Where the pictures came from.
    pub credits: Vec<String>,
}

/// The files to choose from.
struct CandidateFiles<'a> {
    /// Named in the error if none of them is usable.
    folder: &'a Path,
    paths: Vec<&'a Path>,
}

impl<'a> Sources<'a> {
    /// Pictures whose names are in `last_resort` are taken only when there are no others.
    pub fn new(size_px: u32, seed: Seed, last_resort: &'a BTreeSet<String>) -> Sources<'a> {
        Sources { size_px, seed, last_resort, skipped: Vec::new(), credits: Vec::new() }
    }

    /// Up to `count` portraits from a folder; that many from a face model's file or, with no path, the built-in one.
    pub fn portraits(&mut self, path: Option<&Path>, count: usize, progress: Progress) -> Result<Vec<Portrait>, Error> {
        match path {
            Some(folder) if folder.is_dir() => self.portraits_from_folder(folder, count, progress),
            model => self.portraits_from_model(model, count, progress),
        }
    }

    fn portraits_from_model(
        &mut self,
        file: Option<&Path>,
        count: usize,
        progress: Progress,
    ) -> Result<Vec<Portrait>, Error> {
        let faces = Faces::open(file)?;
        self.credits.extend(faces.credits());

        let seed = self.seed.named("faces");
        let tick = ticker(progress, count);
        let portraits = (0..count).into_par_iter().map(|index| {
            tick()?;
            Ok(portrait_of(&faces.head(index, seed)?, self.size_px, seed))
        });
        portraits.collect()
    }

    fn portraits_from_folder(&mut self, path: &Path, count: usize, progress: Progress) -> Result<Vec<Portrait>, Error> {
        let (folder, skipped) = FaceFolder::open_skipping(path)?;
        self.skipped.extend(skipped.iter().map(Error::to_string));
        // In CelebAMask-HQ's layout the portraits are in a subfolder, and what lies beside that is expected.
        let holds_portraits_directly = folder.path_of(0).parent() == Some(path);
        if holds_portraits_directly {
            self.note_other_files(path, &picture::list(path)?);
        }
        self.credits.extend(Faces::Folder(folder.clone()).credits());

        let paths = (0..folder.count()).map(|index| folder.path_of(index)).collect();
        let size_px = self.size_px;
        let seed = self.seed.named("faces");
        let read = |index| Ok(portrait_of(&folder.head(index)?, size_px, seed));
        self.choose(CandidateFiles { folder: path, paths }, count, read, progress)
    }

    /// Up to `count` scenes from one or more folders.
    pub fn scenes(&mut self, folders: &[PathBuf], count: usize, progress: Progress) -> Result<Vec<Scene>, Error> {
        let Some(first_folder) = folders.first() else {
            return Err(Error::Setting("[[scenes]] needs at least one folder".into()));
        };
        let mut paths = Vec::new();
        for folder in folders {
            self.credits.push(format!("Scenes: photographs from the folder \"{}\"", crate::names::folder_name(folder)));
            let pictures = picture::list(folder)?;
            self.note_other_files(folder, &pictures);
            paths.extend(pictures);
        }

        let candidates = CandidateFiles { folder: first_folder, paths: paths.iter().map(PathBuf::as_path).collect() };
        let size_px = self.size_px;
        self.choose(candidates, count, |index| read_scene(&paths[index], size_px), progress)
    }

    /// Notes whatever a folder holds besides its `pictures`, which are sorted.
    fn note_other_files(&mut self, folder: &Path, pictures: &[PathBuf]) {
        let Ok(entries) = folder.read_dir() else { return };
        let sorted_paths: BTreeSet<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        for path in sorted_paths {
            let is_picture = pictures.binary_search(&path).is_ok();
            if !is_picture && !is_expected_beside_pictures(&path) {
                self.skipped.push(format!("{} is not a picture", path.display()));
            }
        }
    }

    /// Up to `count` usable pictures, chosen at random. `read` is given an index into the candidates.
    ///
    /// It reads no more files than it needs. A copy is left out, since it could be both trained on and held out.
    fn choose<T: Send>(
        &mut self,
        CandidateFiles { folder, paths }: CandidateFiles,
        count: usize,
        read: impl Fn(usize) -> Result<T, Error> + Sync,
        progress: Progress,
    ) -> Result<Vec<T>, Error> {
        let order = self.reading_order(&paths);
        // Each file that is skipped makes one more to read than was expected.
        let capped_progress = |done: usize, total: usize| progress(done.min(total), total);
        let tick = ticker(&capped_progress, count.min(paths.len()));
        let read_and_hash = |index: usize| Ok::<_, Error>((read(index)?, sha256_of_file(paths[index])?));

        let mut chosen = Vec::new();
        let mut first_with_hash = HashMap::new();
        let mut unread = order.as_slice();
        while chosen.len() < count && !unread.is_empty() {
            let (batch, rest) = unread.split_at(unread.len().min(count - chosen.len()));
            unread = rest;
            // A file that cannot be read is skipped, but a cancellation ends the work.
            let results = batch.par_iter().map(|&index| tick().map(|()| read_and_hash(index)));
            let results: Vec<_> = results.collect::<Result<_, Cancelled>>()?;

            for (&index, result) in batch.iter().zip(results) {
                let (picture, hash) = match result {
                    Ok(picture_and_hash) => picture_and_hash,
                    Err(error) => {
                        self.skipped.push(error.to_string());
                        continue;
                    }
                };
                let first = *first_with_hash.entry(hash).or_insert(index);
                if first == index {
                    chosen.push(picture);
                } else {
                    self.skipped.push(format!("{} is a copy of {}", paths[index].display(), paths[first].display()));
                }
            }
        }

        if chosen.is_empty()
            && let Some(reason) = self.skipped.last()
        {
            return Err(Error::unusable(folder, format!("holds no usable picture: {reason}")));
        }
        Ok(chosen)
    }

    /// The indices of `paths`, shuffled, with those of last resort at the end.
    fn reading_order(&self, paths: &[&Path]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..paths.len()).collect();
        order.shuffle(&mut self.seed.named("order").rng());
        order.sort_by_cached_key(|&index| self.last_resort.contains(&picture::stem(paths[index])));
        order
    }
}

/// The pose depends on the head's name, and not on which other heads were chosen.
fn portrait_of(head: &Head, size_px: u32, seed: Seed) -> Portrait {
    Portrait::of(head, size_px, seed.named(&head.source))
}

fn read_scene(path: &Path, size_px: u32) -> Result<Scene, Error> {
    let photograph = picture::read(path)?;
    if photograph.width().min(photograph.height()) < MIN_SCENE_PX {
        return Err(Error::unusable(path, format!("is under {MIN_SCENE_PX} pixels on a side")));
    }
    Ok(Scene { source: picture::stem(path), picture: middle_square(&photograph, size_px).into_rgb8() })
}

fn sha256_of_file(path: &Path) -> Result<[u8; 32], Error> {
    let bytes = pareido_files::read(path, picture::MAX_FILE_MB)?;
    Ok(Sha256::digest(bytes).into())
}

/// Landmarks, and what file browsers leave in folders.
fn is_expected_beside_pictures(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with('.') || name.ends_with(".tem") || name == "thumbs.db" || name == "desktop.ini"
}
