//! Makes a training set from portraits and scenes.

use super::material::{Material, Portrait, Scene};
use super::pair::Pair;
use super::preprocess::Preprocess;
use super::set::{FORMAT, HELD_OUT, MANIFEST, MAX_SIZE_PX, Set, SetManifest, SetSplit, SplitFolders};
use super::size::{check_size, most_pictures};
use super::sources::Sources;
use crate::form::CONTACT_SHEET;
use crate::picture::{self, Picture, RgbImage};
use crate::{Error, sheet};
use pareido_core::fields::check_range;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_core::{Cancelled, Progress, ticker};
use pareido_files::{Existing, Staged};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

const DEFAULT_TRAIN_COUNT: usize = 500;
const SHEET_COLUMNS: usize = 8;
const THUMBNAIL_PX: u32 = 160;
/// Of a source's name, in a file's name.
const MAX_NAME_CHARS: usize = 60;

// Progress is told in percent, since the number of pictures is not known until they have been read.
const READING_SCENES: Range<usize> = 0..20;
const READING_FACES: Range<usize> = 20..40;
const WRITING_HELD_OUT: Range<usize> = 40..45;
const WRITING_SPLITS: Range<usize> = 45..100;

/// What to make a training set from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preparation {
    /// A folder of portraits or a face model; with none, the built-in model.
    pub faces: Option<PathBuf>,
    /// At least one folder.
    pub scenes: Vec<PathBuf>,
    /// At least one.
    pub preprocess: BTreeSet<Preprocess>,
    /// The side of each picture.
    pub size_px: u32,
    /// The most faces, and the most scenes, to train on. With none, 500 or as many as fit in memory.
    pub train: Option<usize>,
    /// How many of each to hold out, though never more than half.
    pub test: usize,
}

impl Default for Preparation {
    /// It still needs its scenes.
    fn default() -> Preparation {
        let preprocess = BTreeSet::from([Preprocess::Shade]);
        Preparation { faces: None, scenes: Vec::new(), preprocess, size_px: 256, train: None, test: 15 }
    }
}

impl Preparation {
    fn most_to_train_on(&self) -> usize {
        self.train.unwrap_or(most_pictures(self.size_px).min(DEFAULT_TRAIN_COUNT))
    }

    /// How many of the `available` faces, or scenes, are trained on. The rest are held out.
    fn train_count(&self, available: usize) -> usize {
        let held_out = self.test.min(available / 2);
        (available - held_out).min(self.most_to_train_on())
    }

    fn check(&self) -> Result<(), Error> {
        check_size(self.size_px, MAX_SIZE_PX)?;
        check_range("train", self.most_to_train_on(), 1..=most_pictures(self.size_px))?;
        check_range("test", self.test, 1..=most_pictures(self.size_px))?;
        if self.preprocess.is_empty() {
            return Err(Error::Setting("[[preprocess]] needs at least one of shade, blur and noise".into()));
        }
        Ok(())
    }
}

/// Writes the set to `folder`, whole or not at all. `progress` is told the percentage done at each picture.
pub fn prepare(
    preparation: &Preparation,
    folder: &Path,
    existing: Existing,
    seed: Seed,
    progress: Progress,
) -> Result<Set, Error> {
    preparation.check()?;
    let staged = Staged::folder(folder, existing, MANIFEST)?;

    let gathered = gather(preparation, seed, progress)?;
    gathered.test.write(&staged.path().join(HELD_OUT), &stage_of(progress, WRITING_HELD_OUT))?;
    write_splits(preparation, &gathered, staged.path(), seed, &stage_of(progress, WRITING_SPLITS))?;

    let manifest = manifest(preparation, gathered, seed);
    pareido_files::write_json(&staged.path().join(MANIFEST), Existing::Refuse, &manifest)?;
    staged.commit()?;
    Ok(Set { folder: folder.into(), manifest })
}

/// The progress of one stage, told as its part of the whole.
fn stage_of(whole: Progress, percents: Range<usize>) -> impl Fn(usize, usize) -> Result<(), Cancelled> + Sync {
    move |done, total| whole(percents.start + percents.len() * done / total.max(1), 100)
}

struct GatheredPictures {
    train: Material,
    test: Material,
    /// A sentence for each file left out, with the reason.
    skipped: Vec<String>,
}

/// Reads the scenes and faces, and holds some of each out.
fn gather(preparation: &Preparation, seed: Seed, progress: Progress) -> Result<GatheredPictures, Error> {
    let no_names = BTreeSet::new();
    let mut sources = Sources::new(preparation.size_px, seed.named("set"), &no_names);
    let most_to_train_on = preparation.most_to_train_on();

    let scenes_wanted = most_to_train_on + preparation.test;
    let mut scenes = sources.scenes(&preparation.scenes, scenes_wanted, &stage_of(progress, READING_SCENES))?;

    // A model has no end of faces, and one for each scene is enough.
    let faces = preparation.faces.as_deref();
    let faces_to_train_on = if faces.is_some_and(Path::is_dir) {
        most_to_train_on
    } else {
        scenes.len().max(preparation.test).min(most_to_train_on)
    };
    let faces_wanted = faces_to_train_on + preparation.test;
    let mut portraits = sources.portraits(faces, faces_wanted, &stage_of(progress, READING_FACES))?;

    check_enough_to_split("scenes", scenes.len())?;
    check_enough_to_split("faces", portraits.len())?;
    let test = Material {
        portraits: portraits.split_off(preparation.train_count(portraits.len())),
        scenes: scenes.split_off(preparation.train_count(scenes.len())),
        credits: sources.credits,
        trained_on: face_names(&portraits).into_iter().chain(scene_names(&scenes)).collect(),
    };
    let train = Material { portraits, scenes, ..Material::default() };

    let mut skipped = sources.skipped;
    skipped.sort();
    Ok(GatheredPictures { train, test, skipped })
}

fn check_enough_to_split(field: &str, count: usize) -> Result<(), Error> {
    if count < 2 {
        let problem = format!("[[{field}]] needs at least 2 usable pictures: one to train on and one to test");
        return Err(Error::Setting(problem));
    }
    Ok(())
}

fn face_names(portraits: &[Portrait]) -> Vec<String> {
    portraits.iter().map(|portrait| portrait.source.clone()).collect()
}

fn scene_names(scenes: &[Scene]) -> Vec<String> {
    scenes.iter().map(|scene| scene.source.clone()).collect()
}

fn manifest(preparation: &Preparation, gathered: GatheredPictures, seed: Seed) -> SetManifest {
    SetManifest {
        format: FORMAT,
        product_version: env!("CARGO_PKG_VERSION").into(),
        seed: seed.0,
        size_px: preparation.size_px,
        preprocess: preparation.preprocess.iter().copied().collect(),
        train_faces: face_names(&gathered.train.portraits),
        train_scenes: scene_names(&gathered.train.scenes),
        test_faces: face_names(&gathered.test.portraits),
        test_scenes: scene_names(&gathered.test.scenes),
        skipped: gathered.skipped,
    }
}

/// Writes both splits of each preprocessing, and a contact sheet of the held-out ones.
fn write_splits(
    preparation: &Preparation,
    gathered: &GatheredPictures,
    set_folder: &Path,
    seed: Seed,
    progress: Progress,
) -> Result<(), Error> {
    let train = SplitPictures::new(SetSplit::Train, &gathered.train, seed);
    let test = SplitPictures::new(SetSplit::Test, &gathered.test, seed);
    let ticks_per_preprocess = train.picture_count() + test.picture_count() + SHEET_COLUMNS;
    let tick = ticker(progress, preparation.preprocess.len() * ticks_per_preprocess);

    let mut thumbnails = Vec::new();
    for &preprocess in &preparation.preprocess {
        train.write(preprocess, set_folder, &tick)?;
        test.write(preprocess, set_folder, &tick)?;
        thumbnails.extend(test.contact_sheet_rows(preprocess, &tick)?);
    }
    write_png(&set_folder.join(CONTACT_SHEET), sheet::grid(&thumbnails, SHEET_COLUMNS))
}

/// The pictures of one split, which are made as they are needed.
struct SplitPictures<'a> {
    split: SetSplit,
    portraits: &'a [Portrait],
    scenes: &'a [Scene],
    /// Portraits and scenes are paired in turn, and the shorter list repeats.
    pair_count: usize,
    seed: Seed,
}

impl<'a> SplitPictures<'a> {
    fn new(split: SetSplit, Material { portraits, scenes, .. }: &'a Material, seed: Seed) -> SplitPictures<'a> {
        let pair_count = match split {
            SetSplit::Train => portraits.len().max(scenes.len()),
            SetSplit::Test => portraits.len(),
        };
        SplitPictures { split, portraits, scenes, pair_count, seed: seed.named(split.name()) }
    }

    fn picture_count(&self) -> usize {
        self.pair_count + self.scenes.len()
    }

    fn portrait(&self, index: usize) -> &Portrait {
        &self.portraits[index % self.portraits.len()]
    }

    fn scene(&self, index: usize) -> &Scene {
        &self.scenes[index % self.scenes.len()]
    }

    fn pair(&self, preprocess: Preprocess, index: usize) -> (Pair, Ellipse) {
        preprocess.apply(self.portrait(index), &self.scene(index).picture, self.seed.at(index))
    }

    /// Ticks once for each pair and each scene.
    fn write(
        &self,
        preprocess: Preprocess,
        set_folder: &Path,
        tick: &(impl Fn() -> Result<(), Cancelled> + Sync),
    ) -> Result<(), Error> {
        let folders = SplitFolders::new(set_folder, preprocess, self.split);
        (0..self.pair_count).into_par_iter().try_for_each(|index| {
            tick()?;
            let (pair, _) = self.pair(preprocess, index);
            let name = file_name(index, &self.portrait(index).source);
            write_png(&folders.faces.join(&name), pair.kept)?;
            write_png(&folders.controls.join(&name), pair.removed)?;
            write_png(&folders.masks.join(&name), pair.mask)
        })?;
        self.scenes.par_iter().enumerate().try_for_each(|(index, scene)| {
            tick()?;
            write_png(&folders.scenes.join(file_name(index, &scene.source)), scene.picture.clone())
        })
    }

    /// Three rows of thumbnails: faces, their controls, and scenes. Ticks once for each column.
    fn contact_sheet_rows(
        &self,
        preprocess: Preprocess,
        tick: &impl Fn() -> Result<(), Cancelled>,
    ) -> Result<Vec<RgbImage>, Cancelled> {
        let mut faces = Vec::new();
        let mut controls = Vec::new();
        let mut scenes = Vec::new();
        for column in 0..SHEET_COLUMNS {
            tick()?;
            let (pair, region) = self.pair(preprocess, column % self.pair_count);
            faces.push(sheet::thumbnail(&pair.kept.into(), &[region], THUMBNAIL_PX));
            controls.push(sheet::thumbnail(&pair.removed.into(), &[], THUMBNAIL_PX));
            scenes.push(sheet::thumbnail(&self.scene(column).picture.clone().into(), &[], THUMBNAIL_PX));
        }
        Ok([faces, controls, scenes].concat())
    }
}

fn file_name(index: usize, source: &str) -> String {
    let source: String = source.chars().take(MAX_NAME_CHARS).collect();
    format!("{index:04}-{source}.png")
}

/// A plain write is enough inside a staged folder, which is itself whole or absent.
fn write_png(path: &Path, picture: impl Into<Picture>) -> Result<(), Error> {
    let cannot_write = |cause| pareido_files::Error::Write { path: path.into(), cause };
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(cannot_write)?;
    fs::write(path, picture::png(&picture.into())).map_err(cannot_write)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gan::landscape::landscape;
    use pareido_core::NO_PROGRESS;
    use std::sync::atomic::{AtomicUsize, Ordering};

    /// Of four small scenes, which it writes in `folder`.
    fn small_preparation(folder: &Path) -> Preparation {
        let scenes = folder.join("scenes");
        for index in 0..4 {
            write_png(&scenes.join(format!("{index}.png")), landscape(32, index, Seed(1))).unwrap();
        }
        let preprocess = [Preprocess::Shade].into();
        Preparation { faces: None, scenes: vec![scenes], preprocess, size_px: 32, train: Some(3), test: 1 }
    }

    #[test]
    fn cancelling_at_any_picture_leaves_no_set() {
        let folder = tempfile::tempdir().unwrap();
        let preparation = small_preparation(folder.path());
        let set = folder.path().join("set");
        let prepare_with_calls_allowed = |allowed: usize| {
            let calls = AtomicUsize::new(0);
            let progress = |done, total| {
                assert!(done <= total);
                if calls.fetch_add(1, Ordering::Relaxed) < allowed { Ok(()) } else { Err(Cancelled) }
            };
            prepare(&preparation, &set, Existing::Refuse, Seed(1), &progress)
        };

        // 4 scenes and 4 faces are read, 2 pictures are held out and 8 are written, and then come the sheet's columns.
        let all_calls = 8 + 2 + 8 + SHEET_COLUMNS;
        for allowed in 0..all_calls {
            assert!(matches!(prepare_with_calls_allowed(allowed), Err(Error::Cancelled(_))), "{allowed}");
            assert!(!set.exists());
        }
        assert!(prepare_with_calls_allowed(all_calls).is_ok());
    }

    #[test]
    fn an_empty_list_is_refused_with_its_field() {
        let folder = tempfile::tempdir().unwrap();
        let usual = small_preparation(folder.path());
        let refusal = |preparation: Preparation| {
            let result = prepare(&preparation, &folder.path().join("set"), Existing::Refuse, Seed(1), NO_PROGRESS);
            result.err().unwrap().to_string()
        };
        assert!(refusal(Preparation { scenes: Vec::new(), ..usual.clone() }).starts_with("[[scenes]]"));
        assert!(refusal(Preparation { preprocess: BTreeSet::new(), ..usual }).starts_with("[[preprocess]]"));
    }
}
