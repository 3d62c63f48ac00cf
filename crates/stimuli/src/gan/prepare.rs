//! Makes a training set from portraits and scenes.

use super::set::{CONTROLS, FORMAT, HELD_OUT, MANIFEST, MASKS, MAX_SIZE_PX, most_pictures};
use super::{Material, Preprocess, Set, SetManifest, Sources, check_size};
use crate::form::CONTACT_SHEET;
use crate::picture::{self, Picture, RgbImage};
use crate::{Error, sheet};
use pareido_core::Progress;
use pareido_core::seed::Seed;
use pareido_files::{Existing, Staged};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const SHEET_COLUMNS: usize = 8;
const THUMBNAIL_PX: u32 = 160;

pub struct Preparation {
    /// A folder of portraits or a face model; with none, the built-in model.
    pub faces: Option<PathBuf>,
    /// At least one folder.
    pub scenes: Vec<PathBuf>,
    pub preprocess: BTreeSet<Preprocess>,
    pub size_px: u32,
    /// The most faces, and the most scenes, to train on. With none, 500 or as many as fit in memory.
    pub train: Option<usize>,
    /// How many of each to hold out, though never more than half.
    pub test: usize,
}

impl Preparation {
    fn train(&self) -> usize {
        self.train.unwrap_or(most_pictures(self.size_px).min(500))
    }
}

pub fn prepare(
    plan: &Preparation,
    folder: &Path,
    existing: Existing,
    seed: Seed,
    progress: Progress,
) -> Result<Set, Error> {
    check_size(plan.size_px, MAX_SIZE_PX)?;
    Error::unless_within("--train", plan.train(), 1..=most_pictures(plan.size_px))?;
    Error::unless_within("--test", plan.test, 1..=most_pictures(plan.size_px))?;
    let staged = Staged::folder(folder, existing, MANIFEST)?;
    let (train, test, skipped) = gather(plan, seed)?;
    test.write(&staged.path().join(HELD_OUT))?;
    let mut tiles = Vec::new();
    for (done, &preprocess) in plan.preprocess.iter().enumerate() {
        progress(done, plan.preprocess.len())?;
        let writer = Writer { folder: staged.path().join(preprocess.to_string()), preprocess };
        writer.part("train", &train, train.portraits.len().max(train.scenes.len()), seed)?;
        tiles.extend(writer.part("test", &test, test.portraits.len(), seed)?);
    }
    let faces = |material: &Material| material.portraits.iter().map(|portrait| portrait.source.clone()).collect();
    let scenes = |material: &Material| material.scenes.iter().map(|scene| scene.source.clone()).collect();
    let manifest = SetManifest {
        format: FORMAT,
        product_version: env!("CARGO_PKG_VERSION").into(),
        seed: seed.0,
        size_px: plan.size_px,
        preprocess: plan.preprocess.iter().copied().collect(),
        train_faces: faces(&train),
        train_scenes: scenes(&train),
        test_faces: faces(&test),
        test_scenes: scenes(&test),
        skipped,
    };
    store(&staged.path().join(CONTACT_SHEET), &picture::png(&sheet::grid(&tiles, SHEET_COLUMNS).into()))?;
    pareido_files::write_json(&staged.path().join(MANIFEST), Existing::Refuse, &manifest)?;
    staged.commit()?;
    Ok(Set { folder: folder.into(), manifest })
}

/// What to train on, what to hold out, and what was skipped.
fn gather(plan: &Preparation, seed: Seed) -> Result<(Material, Material, Vec<String>), Error> {
    let (size_px, seed, last_resort) = (plan.size_px, seed.named("set"), &BTreeSet::new());
    let mut sources = Sources { size_px, seed, last_resort, skipped: Vec::new(), credits: Vec::new() };
    let mut scenes = sources.scenes(&plan.scenes, plan.train() + plan.test)?;
    // A model has no end of faces, and one for each scene is enough.
    let is_folder = plan.faces.as_ref().is_some_and(|path| path.is_dir());
    let faces = if is_folder { plan.train() } else { scenes.len().max(plan.test).min(plan.train()) };
    let mut portraits = sources.portraits(plan.faces.as_deref(), faces + plan.test)?;
    for (count, kind) in [(scenes.len(), "--scenes"), (portraits.len(), "--faces")] {
        if count < 2 {
            return Err(Error::Setting(format!(
                "{kind} needs at least 2 usable pictures: one to train on and one to test"
            )));
        }
    }
    let trained = |count: usize| (count - plan.test.min(count / 2)).min(plan.train());
    let test_portraits = portraits.split_off(trained(portraits.len()));
    let test_scenes = scenes.split_off(trained(scenes.len()));
    let names = portraits.iter().map(|portrait| &portrait.source).chain(scenes.iter().map(|scene| &scene.source));
    let trained_on = names.cloned().collect();
    let test = Material { portraits: test_portraits, scenes: test_scenes, credits: sources.credits, trained_on };
    sources.skipped.sort();
    Ok((Material { portraits, scenes, ..Material::default() }, test, sources.skipped))
}

struct Writer {
    folder: PathBuf,
    preprocess: Preprocess,
}

impl Writer {
    /// Writes `count` faces and every scene. Returns three rows of the contact sheet: kept, removed and scenes.
    fn part(&self, part: &str, material: &Material, count: usize, seed: Seed) -> Result<Vec<RgbImage>, Error> {
        let Material { portraits, scenes, .. } = material;
        let pair = |index: usize| {
            let (portrait, scene) = (&portraits[index % portraits.len()], &scenes[index % scenes.len()]);
            self.preprocess.apply(portrait, &scene.picture, seed.named(part).at(index))
        };
        let write = |inside: &str, index: usize, source: &str, picture: Picture| {
            let name: String = source.chars().take(60).collect();
            store(&self.folder.join(inside).join(format!("{index:04}-{name}.png")), &picture::png(&picture))
        };
        (0..count).into_par_iter().try_for_each(|index| {
            let (source, (pair, _)) = (&portraits[index % portraits.len()].source, pair(index));
            write(&format!("{part}A"), index, source, pair.kept.into())?;
            write(&format!("{CONTROLS}/{part}A"), index, source, pair.removed.into())?;
            write(&format!("{MASKS}/{part}A"), index, source, pair.mask.into())
        })?;
        let write_scene = |(index, scene): (usize, &super::Scene)| {
            write(&format!("{part}B"), index, &scene.source, scene.picture.clone().into())
        };
        scenes.par_iter().enumerate().try_for_each(write_scene)?;
        let shown: Vec<_> = (0..SHEET_COLUMNS).map(|column| pair(column % count)).collect();
        let tile = |picture: &RgbImage, regions| sheet::thumbnail(&picture.clone().into(), regions, THUMBNAIL_PX);
        let kept = shown.iter().map(|(pair, region)| tile(&pair.kept, std::slice::from_ref(region)));
        let removed = shown.iter().map(|(pair, _)| tile(&pair.removed, &[]));
        let scenes = scenes.iter().cycle().take(SHEET_COLUMNS).map(|scene| tile(&scene.picture, &[]));
        Ok(kept.chain(removed).chain(scenes).collect())
    }
}

/// Inside a staged folder, which is itself whole or absent.
fn store(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let stored = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, bytes));
    Ok(stored.map_err(|cause| pareido_files::Error::Write { path: path.into(), cause })?)
}
