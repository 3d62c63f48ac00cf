//! Writes any form: whole or not at all, and the same at any number of threads.

use super::{CONTACT_SHEET, Form, MANIFEST, MAX_ITEMS, sha256};
use crate::picture::{self, GrayImage, Picture, RgbImage};
use crate::{Error, sheet};
use indexmap::IndexMap;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{FORMAT, Item, Manifest, Truth};
use pareido_core::protocol::{Order, Protocol};
use pareido_core::seed::Seed;
use pareido_core::{Progress, ticker};
use pareido_files::{Existing, Staged};
use rayon::prelude::*;
use serde::Serialize;
use std::fs;
use std::path::Path;

const ID_DIGITS: usize = 16;
const SHEET_ITEMS: usize = 240;
const THUMBNAIL_PX: u32 = 192;

/// An item before it is written. [`Item`] documents the fields.
pub struct Draft {
    pub picture: Picture,
    pub truth: Truth,
    pub practice: bool,
    pub regions: Vec<Ellipse>,
    pub mask: Option<GrayImage>,
    pub pattern_of: Option<String>,
    pub conditions: IndexMap<String, String>,
}

impl Draft {
    pub fn new(picture: impl Into<Picture>, truth: Truth) -> Draft {
        let (regions, conditions) = Default::default();
        Draft { picture: picture.into(), truth, practice: false, regions, mask: None, pattern_of: None, conditions }
    }

    /// Adds a condition.
    pub fn with(mut self, name: &str, value: impl ToString) -> Draft {
        self.conditions.insert(name.into(), value.to_string());
        self
    }
}

/// What a manifest says of a whole form. [`Manifest`] documents the fields.
pub struct NewForm {
    pub kind: &'static str,
    pub seed: Option<Seed>,
    pub settings: serde_json::Value,
    pub credits: Vec<String>,
    /// Pictures in a row of the contact sheet.
    pub sheet_columns: usize,
    /// Lists the items in a seeded order that keeps each `source` apart. The contact sheet keeps the order of drafting.
    pub shuffled: bool,
}

impl NewForm {
    pub fn new(kind: &'static str, seed: Option<Seed>, settings: &impl Serialize) -> NewForm {
        // By way of text, so that an f32 such as 0.15 is not widened to 0.15000000596.
        let settings = serde_json::to_string(settings).and_then(|text| serde_json::from_str(&text));
        NewForm {
            kind,
            seed,
            settings: settings.expect("plain settings"),
            credits: Vec::new(),
            sheet_columns: 8,
            shuffled: false,
        }
    }

    /// Asks `draft` for items `0..count`, in parallel, and lists them in that order.
    pub fn write<E: From<Error> + Send>(
        self,
        folder: &Path,
        existing: Existing,
        count: usize,
        progress: Progress,
        draft: impl Fn(usize) -> Result<Draft, E> + Sync,
    ) -> Result<Form, E> {
        Error::unless_within("the number of items", count, 1..=MAX_ITEMS)?;
        // Other programs write a manifest.json too.
        if folder.join(MANIFEST).exists() && Form::open(folder).is_err() {
            return Err(Error::from(pareido_files::Error::Foreign(folder.into())).into());
        }
        let staged = Staged::folder(folder, existing, MANIFEST).map_err(Error::from)?;
        let tick = ticker(progress, count);
        let store = |index: usize| -> Result<(Item, Option<RgbImage>), E> {
            let draft = draft(index)?;
            let faces = if draft.truth == Truth::Signal { &draft.regions[..] } else { &[] };
            let thumbnail = (index < SHEET_ITEMS).then(|| sheet::thumbnail(&draft.picture, faces, THUMBNAIL_PX));
            let item = store_item(draft, staged.path()).map_err(|cause| unwritable(folder, cause))?;
            tick().map_err(Error::from)?;
            Ok((item, thumbnail))
        };
        let stored: Vec<_> = (0..count).into_par_iter().map(store).collect::<Result<_, E>>()?;
        let (items, thumbnails): (Vec<_>, Vec<_>) = stored.into_iter().unzip();
        let sheet = sheet::grid(&thumbnails.into_iter().flatten().collect::<Vec<_>>(), self.sheet_columns);
        let manifest = self.manifest(items);
        let json = serde_json::to_vec_pretty(&manifest).expect("a plain manifest");
        for (name, bytes) in [(CONTACT_SHEET, picture::png(&sheet.into())), (MANIFEST, json)] {
            fs::write(staged.path().join(name), bytes).map_err(|cause| unwritable(folder, cause))?;
        }
        staged.commit().map_err(Error::from)?;
        Ok(Form { folder: folder.into(), manifest })
    }

    fn manifest(self, mut items: Vec<Item>) -> Manifest {
        // A picture that is shown twice has one file but needs two ids.
        let ids = crate::numbered(items.iter().map(|item| item.id.clone()));
        items.iter_mut().zip(ids).for_each(|(item, id)| item.id = id);
        if self.shuffled {
            let protocol = Protocol { practice: true, order: Order::Shuffled, ..Protocol::default() };
            items =
                protocol.arrange(&items, self.seed.unwrap_or_default().named("order")).into_iter().cloned().collect();
        }
        Manifest {
            format: FORMAT,
            kind: self.kind.into(),
            product_version: env!("CARGO_PKG_VERSION").into(),
            seed: self.seed.map(|seed| seed.0),
            settings: self.settings,
            credits: self.credits,
            items,
        }
    }
}

fn unwritable(folder: &Path, cause: std::io::Error) -> Error {
    pareido_files::Error::Write { path: folder.into(), cause }.into()
}

/// Each file is named by its own hash, so a mask's name does not tell which picture holds a face.
fn store_item(draft: Draft, folder: &Path) -> std::io::Result<Item> {
    let store = |picture: &Picture, inside: &str| {
        let bytes = picture::png(picture);
        let hash = sha256(&bytes);
        let file = format!("{inside}{}.png", &hash[..ID_DIGITS]);
        fs::create_dir_all(folder.join(inside))?;
        fs::write(folder.join(&file), bytes).map(|()| (file, hash))
    };
    let Draft { picture, truth, practice, regions, mask, pattern_of, conditions } = draft;
    let (file, sha256) = store(&picture, "")?;
    let mask = mask.map(|mask| store(&mask.into(), "masks/")).transpose()?.map(|(file, _)| file);
    Ok(Item { id: sha256[..ID_DIGITS].into(), file, sha256, truth, practice, regions, mask, pattern_of, conditions })
}
