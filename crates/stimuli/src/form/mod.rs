//! A form on disk: a folder of pictures with a manifest. Its pictures never change.

mod write;

use crate::Error;
use crate::picture::{self, Picture};
use pareido_core::geometry::{Ellipse, Point};
use pareido_core::manifest::{FORMAT, Item, Manifest};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
pub use write::{Draft, NewForm};

pub const MANIFEST: &str = "manifest.json";
pub const CONTACT_SHEET: &str = "contact-sheet.png";
pub const MAX_ITEMS: usize = 100_000;

#[derive(Clone, Debug)]
pub struct Form {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

impl Form {
    /// Reads and checks the manifest. A picture's hash is checked whenever it is read, and all of them by [`Form::verify`].
    pub fn open(folder: &Path) -> Result<Form, Error> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            return Err(Error::unusable(
                folder,
                format!("is not a form: it has no {MANIFEST}; make one with `pareido form`"),
            ));
        }
        let manifest = pareido_files::read_json(&path, "form manifest", FORMAT)?;
        check(&manifest).map_err(|problem| Error::unusable(&path, format!("{problem}; make the form again")))?;
        Ok(Form { folder: folder.into(), manifest })
    }

    /// The name of its folder.
    pub fn name(&self) -> String {
        crate::folder_name(&self.folder)
    }

    /// Checks that no picture is missing or changed.
    pub fn verify(&self) -> Result<(), Error> {
        self.manifest.items.par_iter().try_for_each(|item| self.png(item).map(drop))
    }

    /// An item's file, unless it differs from the one that the manifest describes.
    pub fn png(&self, item: &Item) -> Result<Vec<u8>, Error> {
        let path = self.folder.join(&item.file);
        let bytes = pareido_files::read(&path, picture::MAX_FILE_MB)?;
        if !sha256(&bytes).eq_ignore_ascii_case(&item.sha256) {
            return Err(Error::unusable(&path, "has changed since its form was made; restore it, or make a new form"));
        }
        Ok(bytes)
    }

    pub fn picture(&self, item: &Item) -> Result<Picture, Error> {
        picture::decode(&self.png(item)?, &self.folder.join(&item.file))
    }

    /// The centres of the pixels on the eyes and mouth; none where the item has no mask.
    pub fn mask_points(&self, item: &Item) -> Result<Vec<Point>, Error> {
        let Some(file) = &item.mask else { return Ok(Vec::new()) };
        let mask = picture::read(&self.folder.join(file))?.into_luma8();
        let white = mask.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 127);
        Ok(white.map(|(x, y, _)| Point { x: f64::from(x) + 0.5, y: f64::from(y) + 0.5 }).collect())
    }
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn check(manifest: &Manifest) -> Result<(), String> {
    if manifest.scored_items().next().is_none() || manifest.items.len() > MAX_ITEMS {
        return Err(format!("must list from 1 to {MAX_ITEMS} scored items"));
    }
    let mut ids = HashSet::new();
    for Item { id, file, mask, regions, .. } in &manifest.items {
        if id.is_empty() || !ids.insert(id) {
            return Err(format!("has an empty or repeated item id, {id:?}"));
        }
        if let Some(name) = [file].into_iter().chain(mask).find(|name| !stays_inside(name)) {
            return Err(format!("names a file outside the form, {name:?}"));
        }
        if !regions.iter().all(has_size) {
            return Err(format!("gives item {id} a region with no size"));
        }
    }
    Ok(())
}

/// Judged alike on every system, since forms travel between them.
fn stays_inside(name: &str) -> bool {
    !name.contains(['\\', ':']) && name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}

pub(crate) fn has_size(region: &Ellipse) -> bool {
    region.rx > 0.0 && region.ry > 0.0 && (region.area() + region.cx + region.cy + region.theta).is_finite()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::{GrayImage, Luma};
    use pareido_core::NO_PROGRESS;
    use pareido_core::manifest::Truth;
    use pareido_files::Existing;
    use proptest::prelude::*;
    use std::fs;

    fn written(folder: &Path) -> Form {
        let draft = |index: usize| {
            let mask = GrayImage::from_fn(4, 3, |x, y| Luma([255 * u8::from((x, y) == (2, 1))]));
            let picture = GrayImage::from_pixel(4, 3, Luma([index as u8 / 2]));
            Ok::<_, Error>(Draft { mask: Some(mask), ..Draft::new(picture, Truth::Signal) })
        };
        NewForm::new("import", None, &()).write(folder, Existing::Refuse, 3, NO_PROGRESS, draft).unwrap()
    }

    #[test]
    fn a_form_reads_back_with_an_id_for_each_item_and_refuses_a_changed_picture() {
        let desk = tempfile::tempdir().unwrap();
        let made = written(&desk.path().join("a"));
        let form = Form::open(&made.folder).unwrap();
        let items = &form.manifest.items;
        assert_eq!((&form.manifest, form.name().as_str()), (&made.manifest, "a"));
        assert_eq!(items[1].id, format!("{}-2", items[0].id));
        assert_eq!(form.picture(&items[2]).unwrap().as_bytes(), [1; 12]);
        assert_eq!(form.mask_points(&items[0]).unwrap(), [Point { x: 2.5, y: 1.5 }]);
        form.verify().unwrap();
        fs::copy(form.folder.join(&items[0].file), form.folder.join(&items[2].file)).unwrap();
        assert!(form.verify().unwrap_err().to_string().contains("has changed"));
    }

    #[test]
    fn a_file_name_cannot_leave_the_form() {
        assert!(["a.png", "masks/a.png"].into_iter().all(stays_inside));
        assert!(!["../a.png", "/a.png", "C:a.png", "..\\a.png", "a/../../b", ""].into_iter().any(stays_inside));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(60))]

        #[test]
        fn a_damaged_manifest_is_refused_or_still_whole(at: prop::sample::Index, value in 32u8..127) {
            let desk = tempfile::tempdir().unwrap();
            let path = written(desk.path()).folder.join(MANIFEST);
            let mut bytes = fs::read(&path).unwrap();
            *at.get_mut(&mut bytes) = value;
            fs::write(&path, bytes).unwrap();
            prop_assert!(Form::open(desk.path()).map_or(true, |form| form.manifest.items.len() == 3));
        }
    }
}
