//! A finished form, and the reading of its pictures from wherever they are.

use super::rules;
use crate::error::Error;
use crate::names::folder_name;
use crate::picture::{self, Picture};
use crate::sheet;
use pareido_core::geometry::Point;
use pareido_core::manifest::{FORMAT, Item, Manifest};
use pareido_files::{Existing, Staged};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use walkdir::WalkDir;

pub const MANIFEST: &str = "manifest.json";
pub const CONTACT_SHEET: &str = "contact-sheet.png";
pub(super) const STATISTICS: &str = "statistics.csv";

/// The contact sheet shows this many items, at this size.
pub(super) const SHEET_ITEMS: usize = 240;
pub(super) const THUMBNAIL_PX: u32 = 192;
pub(super) const SHEET_COLUMNS: usize = 8;

#[derive(Clone, Debug)]
pub struct Form {
    pub manifest: Manifest,
    files: Files,
}

#[derive(Clone, Debug)]
enum Files {
    Folder(PathBuf),
    /// Each file's bytes, under the name that it would have in a folder.
    Memory(Arc<BTreeMap<String, Vec<u8>>>),
}

impl Form {
    /// Reads and checks the manifest. A picture's hash is checked whenever it is read, and all by [`Form::verify`].
    pub fn open(folder: &Path) -> Result<Form, Error> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            let problem = format!("is not a form: it has no {MANIFEST}; make one with [[job: form]]");
            return Err(Error::unusable(folder, problem));
        }
        Ok(Form::in_folder(folder, Form::read_manifest(&path)?))
    }

    pub fn read_manifest(path: &Path) -> Result<Manifest, Error> {
        let manifest = pareido_files::read_json(path, "form manifest", FORMAT)?;
        rules::check(&manifest).map_err(|problem| Error::unusable(path, format!("{problem}; make the form again")))?;
        Ok(manifest)
    }

    /// For a caller that already knows what the folder holds. Nothing is read yet.
    pub fn in_folder(folder: &Path, manifest: Manifest) -> Form {
        Form { manifest, files: Files::Folder(folder.into()) }
    }

    pub(super) fn in_memory(files: BTreeMap<String, Vec<u8>>, manifest: Manifest) -> Form {
        Form { manifest, files: Files::Memory(Arc::new(files)) }
    }

    /// `None` for a form in memory.
    pub fn folder(&self) -> Option<&Path> {
        match &self.files {
            Files::Folder(folder) => Some(folder),
            Files::Memory(_) => None,
        }
    }

    /// The name of its folder. A form in memory is called after its kind.
    pub fn name(&self) -> String {
        self.folder().map_or_else(|| self.manifest.kind.name().into(), folder_name)
    }

    /// Where one of its files is, for a message. In memory, that is the file's bare name.
    pub fn path_of(&self, file: &str) -> PathBuf {
        self.folder().map_or_else(|| file.into(), |folder| folder.join(file))
    }

    fn read(&self, file: &str) -> Result<Vec<u8>, Error> {
        match &self.files {
            Files::Folder(folder) => Ok(pareido_files::read(&folder.join(file), picture::MAX_FILE_MB)?),
            Files::Memory(files) => {
                files.get(file).cloned().ok_or_else(|| Error::unusable(Path::new(file), "is not in the form"))
            }
        }
    }

    fn holds(&self, file: &str) -> bool {
        match &self.files {
            Files::Folder(folder) => folder.join(file).is_file(),
            Files::Memory(files) => files.contains_key(file),
        }
    }

    /// Checks that no picture is missing or changed.
    pub fn verify(&self) -> Result<(), Error> {
        self.manifest.items.par_iter().try_for_each(|item| self.png(item).map(drop))
    }

    /// An item's file, unless it differs from the one that the manifest describes.
    pub fn png(&self, item: &Item) -> Result<Vec<u8>, Error> {
        let bytes = self.read(&item.file)?;
        if !sha256(&bytes).eq_ignore_ascii_case(&item.sha256) {
            let problem = "has changed since its form was made; restore it, or make a new form";
            return Err(Error::unusable(&self.path_of(&item.file), problem));
        }
        Ok(bytes)
    }

    pub fn picture(&self, item: &Item) -> Result<Picture, Error> {
        picture::decode(&self.png(item)?, &self.path_of(&item.file))
    }

    /// The centres of the pixels on the eyes and mouth; none where the item has no mask.
    pub fn mask_points(&self, item: &Item) -> Result<Vec<Point>, Error> {
        let Some(file) = &item.mask else { return Ok(Vec::new()) };
        let mask = picture::decode(&self.read(file)?, &self.path_of(file))?.into_luma8();
        let white = mask.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 127);
        Ok(white.map(|(x, y, _)| Point { x: f64::from(x) + 0.5, y: f64::from(y) + 0.5 }).collect())
    }

    /// Writes the form to a folder, whole or not at all, and returns it as it is there.
    pub fn save(&self, folder: &Path, existing: Existing) -> Result<Form, Error> {
        self.save_as(&self.manifest, folder, existing)
    }

    /// The items of another manifest that have a picture or a mask that this form lacks.
    pub fn items_lacking<'a>(&self, manifest: &'a Manifest) -> Vec<&'a Item> {
        manifest.items.iter().filter(|item| !item.files().all(|file| self.holds(file))).collect()
    }

    /// As [`Form::save`], under another manifest of the same pictures.
    pub fn save_as(&self, manifest: &Manifest, folder: &Path, existing: Existing) -> Result<Form, Error> {
        let new_folder = NewFolder::stage(folder, existing)?;
        for item in &manifest.items {
            new_folder.add(&item.file, &self.png(item)?)?;
            if let Some(mask) = &item.mask {
                new_folder.add(mask, &self.read(mask)?)?;
            }
        }

        // The form's own sheet and statistics are right only if they show the same items and answers.
        let has_same_items = manifest.items == self.manifest.items;
        if has_same_items && self.holds(CONTACT_SHEET) {
            new_folder.add(CONTACT_SHEET, &self.read(CONTACT_SHEET)?)?;
        } else {
            new_folder.add(CONTACT_SHEET, &self.contact_sheet(&manifest.items)?)?;
        }
        if has_same_items && self.holds(STATISTICS) {
            new_folder.add(STATISTICS, &self.read(STATISTICS)?)?;
        }
        new_folder.commit(manifest.clone())
    }

    /// Something in a folder that is not one of this form's files. A manifest that was sent alone may lie among anything.
    fn stranger_in(&self, folder: &Path) -> Option<PathBuf> {
        // File managers leave these wherever they go.
        const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];
        let files = self.manifest.items.iter().flat_map(Item::files).chain([MANIFEST, CONTACT_SHEET, STATISTICS]);
        let own: HashSet<PathBuf> = files.map(|file| folder.join(file)).collect();
        let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().flatten();
        let mut paths = entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path());
        paths.find(|path| !own.contains(path) && !LITTER.iter().any(|name| path.ends_with(name)))
    }

    fn contact_sheet(&self, items: &[Item]) -> Result<Vec<u8>, Error> {
        let mut thumbnails = Vec::new();
        for item in items.iter().take(SHEET_ITEMS) {
            thumbnails.push(sheet::thumbnail(&self.picture(item)?, item.faces(), THUMBNAIL_PX));
        }
        Ok(picture::png(&sheet::grid(&thumbnails, SHEET_COLUMNS).into()))
    }
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A form's folder while it is filled, out of sight. Dropping it leaves nothing.
pub(super) struct NewFolder<'a> {
    target: &'a Path,
    staged: Staged,
}

impl<'a> NewFolder<'a> {
    pub fn stage(target: &'a Path, existing: Existing) -> Result<NewFolder<'a>, Error> {
        let staged = Staged::folder(target, existing, MANIFEST)?;
        if target.join(MANIFEST).exists() {
            // Other programs write a manifest.json too.
            let old = Form::open(target).map_err(|_| pareido_files::Error::Foreign(target.into()))?;
            if let Some(stranger) = old.stranger_in(target) {
                let name = stranger.strip_prefix(target).unwrap_or(&stranger).display();
                let problem =
                    format!("holds {name}, which is no part of its form, so it is not replaced; choose another name");
                return Err(Error::unusable(target, problem));
            }
        }
        Ok(NewFolder { target, staged })
    }

    pub fn add(&self, file: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = self.staged.path().join(file);
        let parent = path.parent().expect("the file is inside the folder");
        let written = fs::create_dir_all(parent).and_then(|()| fs::write(&path, bytes));
        Ok(written.map_err(|cause| pareido_files::Error::Write { path: self.target.into(), cause })?)
    }

    pub fn commit(self, manifest: Manifest) -> Result<Form, Error> {
        self.add(MANIFEST, &serde_json::to_vec_pretty(&manifest).expect("a plain manifest"))?;
        self.staged.commit()?;
        Ok(Form::in_folder(self.target, manifest))
    }
}
