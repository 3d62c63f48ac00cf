//! A form of pictures that are brought through a page: first the files, then a draft to draw on, then the form.

use crate::{Error, Result, Study};
use pareido_core::NO_PROGRESS;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{Truth, form_kind};
use pareido_files::{Existing, Scratch};
use pareido_stimuli::form::{Draft, Form, NewForm};
use pareido_stimuli::import::{ImportForm, Regions};
use serde::Deserialize;
use std::path::PathBuf;

/// Its files go when it is dropped.
pub struct Upload(Scratch);

/// What the examiner decided about one picture of the draft.
#[derive(Clone, Debug, Deserialize)]
pub struct Outlined {
    pub regions: Vec<Ellipse>,
    pub practice: bool,
    /// It is not to be in the form.
    #[serde(default)]
    pub left_out: bool,
}

impl Upload {
    pub fn new(study: &Study) -> Result<Upload> {
        study.scratch().map(Upload)
    }

    pub fn add(&self, name: &str, is_regions: bool, bytes: &[u8]) -> Result<()> {
        if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':']) {
            return Err(Error::Refused(format!("{name:?} is not a plain file name; rename the file")));
        }
        let folder = self.part(if is_regions { "regions" } else { "pictures" });
        Ok(pareido_files::write(&folder.join(name), Existing::Refuse, bytes)?)
    }

    /// Reads the files as `form import` does.
    pub fn make_draft(&self) -> Result<Form> {
        let has_regions = self.part("regions").exists();
        let regions = if has_regions { Regions::read(&self.part("regions"))? } else { Regions::default() };
        if has_regions && regions.is_empty() {
            return Err(Error::declined("no-regions", ""));
        }
        let (pictures, draft) = (self.part("pictures"), self.part("draft"));
        Ok(ImportForm::default().write(&pictures, &regions, &draft, Existing::Replace, NO_PROGRESS)?)
    }

    pub fn draft(&self) -> Result<Form> {
        Ok(Form::open(&self.part("draft"))?)
    }

    /// Writes the form into the study. `outlined` is in the order of the draft.
    pub fn finish(&self, study: &Study, name: &str, outlined: &[Outlined]) -> Result<Form> {
        let (draft, folder) = (self.draft()?, study.form_folder(&study.free_form_name(name)?));
        let is_sound = |picture: &Outlined| picture.regions.iter().all(|face| face.rx > 0.0 && face.ry > 0.0);
        if outlined.len() != draft.manifest.items.len() || !outlined.iter().all(is_sound) {
            return Err(Error::Missing("such upload".into()));
        } else if outlined.iter().all(|picture| picture.practice || picture.left_out) {
            return Err(Error::declined("only-practice", ""));
        }
        let mut pictures: Vec<_> = draft.manifest.items.iter().zip(outlined).collect();
        pictures.retain(|(_, outlined)| !outlined.left_out);
        pictures.sort_by_key(|(_, outlined)| !outlined.practice);
        let about = NewForm::new(form_kind::IMPORT, None, &ImportForm::default());
        about.write(&folder, Existing::Refuse, pictures.len(), NO_PROGRESS, |index| {
            let (item, Outlined { regions, practice, .. }) = (pictures[index].0, pictures[index].1.clone());
            let truth = if regions.is_empty() { Truth::Noise } else { Truth::Signal };
            let conditions = item.conditions.clone();
            Ok(Draft { regions, practice, conditions, ..Draft::new(draft.picture(item)?, truth) })
        })
    }

    fn part(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}
