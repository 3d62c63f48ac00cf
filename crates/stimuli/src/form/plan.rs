//! Draws a form's items in parallel, into memory or into a folder. The result is the same at any number of threads.

use super::draft::Draft;
use super::pictures::{CONTACT_SHEET, Form, NewFolder, SHEET_COLUMNS, SHEET_ITEMS, STATISTICS, THUMBNAIL_PX, sha256};
use super::rules::{self, MAX_ITEMS};
use crate::error::Error;
use crate::gan::confounds::{self, ConditionSummary, PictureMeasures};
use crate::names::numbered;
use crate::picture::{self, Picture, RgbImage};
use crate::sheet;
use pareido_core::manifest::{FORMAT, FormKind, Item, Manifest};
use pareido_core::protocol::{Order, Protocol};
use pareido_core::seed::Seed;
use pareido_core::{Progress, ticker};
use pareido_files::Existing;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

/// How many hexadecimal digits of its hash name a picture.
const ID_DIGITS: usize = 16;

/// Draws the item of a given number. It is called from many threads, in any order.
type Drafter = Box<dyn Fn(usize) -> Result<Draft, Error> + Sync>;
/// Keeps a file's bytes under a name.
type Keeper<'a> = &'a (dyn Fn(&str, Vec<u8>) -> Result<(), Error> + Sync);

/// A form whose pictures are yet to be drawn. [`Manifest`] documents the fields that it shares.
pub struct FormPlan {
    kind: FormKind,
    count: usize,
    draft: Drafter,
    pub seed: Option<Seed>,
    settings: serde_json::Value,
    pub credits: Vec<String>,
    /// Pictures in a row of the contact sheet.
    pub sheet_columns: usize,
    /// Lists the items in a seeded order that keeps each `source` apart. The contact sheet keeps the order of drafting.
    pub shuffled: bool,
    /// What the user should know about the inputs.
    pub notes: Vec<String>,
}

/// A form that has just been made.
pub struct NewForm {
    pub form: Form,
    /// The pictures' statistics; empty unless the design measures them.
    pub conditions: Vec<ConditionSummary>,
}

/// What is kept of a draft once its files are stored.
struct Stored {
    item: Item,
    thumbnail: Option<RgbImage>,
    measured: Option<PictureMeasures>,
}

impl FormPlan {
    /// `draft` is asked for items `0..count`. `settings` go into the manifest, with the seed if the form uses one.
    pub fn new(
        kind: FormKind,
        settings: &impl Serialize,
        seed: Option<Seed>,
        count: usize,
        draft: impl Fn(usize) -> Result<Draft, Error> + Sync + 'static,
    ) -> Result<FormPlan, Error> {
        Error::check_derived("the number of items", count, 1..=MAX_ITEMS)?;
        // By way of text, so that an f32 such as 0.15 is not widened to 0.15000000596.
        let settings = serde_json::to_string(settings).and_then(|text| serde_json::from_str(&text));
        Ok(FormPlan {
            kind,
            count,
            draft: Box::new(draft),
            seed,
            settings: settings.expect("plain settings"),
            credits: Vec::new(),
            sheet_columns: SHEET_COLUMNS,
            shuffled: false,
            notes: Vec::new(),
        })
    }

    /// One item, without the rest of the form.
    pub fn draft(&self, index: usize) -> Result<Draft, Error> {
        (self.draft)(index)
    }

    /// Makes the form in memory.
    pub fn make(&self, progress: Progress) -> Result<NewForm, Error> {
        let files = Mutex::new(BTreeMap::new());
        let keep = |name: &str, bytes| {
            files.lock().expect("no thread panicked").insert(name.to_owned(), bytes);
            Ok(())
        };
        let (manifest, conditions) = self.draw(&keep, progress)?;
        let files = files.into_inner().expect("no thread panicked");
        Ok(NewForm { form: Form::in_memory(files, manifest), conditions })
    }

    /// Makes the form in a folder, whole or not at all. No picture stays in memory, so the form may be of any size.
    pub fn write(&self, folder: &Path, existing: Existing, progress: Progress) -> Result<NewForm, Error> {
        let new_folder = NewFolder::stage(folder, existing)?;
        let (manifest, conditions) = self.draw(&|name, bytes| new_folder.add(name, &bytes), progress)?;
        Ok(NewForm { form: new_folder.commit(manifest)?, conditions })
    }

    /// Gives `keep` every file but the manifest.
    fn draw(&self, keep: Keeper, progress: Progress) -> Result<(Manifest, Vec<ConditionSummary>), Error> {
        let tick = ticker(progress, self.count);
        let stored = (0..self.count).into_par_iter().map(|index| {
            let stored = store(self.draft(index)?, index < SHEET_ITEMS, keep)?;
            tick()?;
            Ok(stored)
        });
        let stored: Vec<Stored> = stored.collect::<Result<_, Error>>()?;

        // A picture that is shown twice has one file but needs two ids.
        let ids = numbered(stored.iter().map(|one| one.item.id.clone()));
        let measured: Option<Vec<PictureMeasures>> = stored.iter().map(|one| one.measured).collect();
        let mut items = Vec::new();
        let mut thumbnails = Vec::new();
        for (one, id) in stored.into_iter().zip(ids) {
            items.push(Item { id, ..one.item });
            if let Some(thumbnail) = one.thumbnail {
                thumbnails.push(thumbnail);
            }
        }

        keep(CONTACT_SHEET, picture::png(&sheet::grid(&thumbnails, self.sheet_columns).into()))?;
        let mut conditions = Vec::new();
        if let Some(measured) = measured {
            keep(STATISTICS, confounds::csv(&items, &measured).into_bytes())?;
            conditions = confounds::by_condition(&items, &measured);
        }

        let manifest = self.manifest(items);
        rules::check(&manifest).map_err(|problem| Error::Setting(format!("the form's manifest {problem}")))?;
        Ok((manifest, conditions))
    }

    fn manifest(&self, mut items: Vec<Item>) -> Manifest {
        if self.shuffled {
            let shuffling = Protocol { practice: true, order: Order::Shuffled, ..Protocol::default() };
            let seed = self.seed.unwrap_or_default().named("order");
            items = shuffling.arrange(&items, seed).into_iter().cloned().collect();
        }
        Manifest {
            format: FORMAT,
            kind: self.kind.clone(),
            product_version: env!("CARGO_PKG_VERSION").into(),
            seed: self.seed.map(|seed| seed.0),
            settings: self.settings.clone(),
            credits: self.credits.clone(),
            items,
        }
    }
}

fn store(draft: Draft, is_on_sheet: bool, keep: Keeper) -> Result<Stored, Error> {
    let truth = draft.depicts.truth();
    let regions = draft.depicts.regions();
    let thumbnail = is_on_sheet.then(|| sheet::thumbnail(&draft.picture, regions.faces(truth), THUMBNAIL_PX));

    let (file, sha256) = store_png(&draft.picture, "", keep)?;
    let mask = match draft.depicts.into_mask() {
        Some(mask) => Some(store_png(&mask.into(), "masks/", keep)?.0),
        None => None,
    };
    let item = Item {
        id: sha256[..ID_DIGITS].into(),
        file,
        sha256,
        truth,
        practice: draft.practice,
        regions,
        mask,
        pattern_of: draft.pattern_of,
        conditions: draft.conditions,
    };
    Ok(Stored { item, thumbnail, measured: draft.measured })
}

/// Returns the file's name and its hash. Each file is named by its own hash, so that a mask's name does not tell which
/// picture holds a face.
fn store_png(picture: &Picture, subfolder: &str, keep: Keeper) -> Result<(String, String), Error> {
    let bytes = picture::png(picture);
    let hash = sha256(&bytes);
    let file = format!("{subfolder}{}.png", &hash[..ID_DIGITS]);
    keep(&file, bytes)?;
    Ok((file, hash))
}
