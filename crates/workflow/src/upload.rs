//! A form of pictures that are brought through a page: first the files, then a draft to draw on, then the form.

use crate::{Declined, Error, Result, Study};
use pareido_core::NO_PROGRESS;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{Item, Truth, form_kind};
use pareido_files::{Existing, Scratch};
use pareido_stimuli::form::{Draft, Form, NewForm};
use pareido_stimuli::import::{ImportForm, Regions};
use serde::Deserialize;
use std::path::PathBuf;

/// Its files go when it is dropped.
pub struct Upload(Scratch);

/// What an uploaded file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum UploadKind {
    /// Outlines of faces, from an annotation tool.
    Regions,
    #[default]
    #[serde(other)]
    Pictures,
}

/// What the examiner decided about one picture of the draft.
#[derive(Clone, Debug, Deserialize)]
pub struct PictureDecision {
    /// The faces that were outlined. A picture with none is noise.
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

    pub fn add(&self, name: &str, kind: UploadKind, bytes: &[u8]) -> Result<()> {
        if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':']) {
            return Err(Error::Refused(format!("{name:?} is not a plain file name; rename the file")));
        }
        Ok(pareido_files::write(&self.folder_of(kind).join(name), Existing::Refuse, bytes)?)
    }

    /// Imports the files as a form, which stays inside the upload.
    pub fn make_draft(&self) -> Result<Form> {
        let regions = self.regions()?;
        let pictures = self.folder_of(UploadKind::Pictures);
        Ok(ImportForm::default().write(&pictures, &regions, &self.draft_folder(), Existing::Replace, NO_PROGRESS)?)
    }

    /// Region files need not be sent, but any that are must outline something.
    fn regions(&self) -> Result<Regions> {
        let folder = self.folder_of(UploadKind::Regions);
        if !folder.exists() {
            return Ok(Regions::default());
        }
        let regions = Regions::read(&folder)?;
        if regions.is_empty() {
            return Err(Declined::NoRegions.into());
        }
        Ok(regions)
    }

    pub fn draft(&self) -> Result<Form> {
        Ok(Form::open(&self.draft_folder())?)
    }

    /// Writes the form into the study, with its practice first. `decisions` is in the order of the draft.
    pub fn finish(&self, study: &Study, name: &str, decisions: &[PictureDecision]) -> Result<Form> {
        let draft = self.draft()?;
        let folder = study.form_folder(&study.free_form_name(name)?);
        if decisions.len() != draft.manifest.items.len() || !decisions.iter().all(PictureDecision::is_sound) {
            return Err(Error::Missing("such upload".into()));
        }
        if decisions.iter().all(|decision| decision.practice || decision.left_out) {
            return Err(Declined::OnlyPractice.into());
        }

        let mut pictures: Vec<_> = draft.manifest.items.iter().zip(decisions).collect();
        pictures.retain(|(_, decision)| !decision.left_out);
        pictures.sort_by_key(|(_, decision)| !decision.practice);

        let new_form = NewForm::new(form_kind::IMPORT, None, &ImportForm::default());
        new_form.write(&folder, Existing::Refuse, pictures.len(), NO_PROGRESS, |index| {
            let (item, decision) = pictures[index];
            decision.applied_to(&draft, item)
        })
    }

    fn folder_of(&self, kind: UploadKind) -> PathBuf {
        self.0.path().join(match kind {
            UploadKind::Regions => "regions",
            UploadKind::Pictures => "pictures",
        })
    }

    fn draft_folder(&self) -> PathBuf {
        self.0.path().join("draft")
    }
}

impl PictureDecision {
    fn is_sound(&self) -> bool {
        self.regions.iter().all(|face| face.rx > 0.0 && face.ry > 0.0)
    }

    fn applied_to(&self, form: &Form, item: &Item) -> Result<Draft> {
        let truth = if self.regions.is_empty() { Truth::Noise } else { Truth::Signal };
        Ok(Draft {
            regions: self.regions.clone(),
            practice: self.practice,
            conditions: item.conditions.clone(),
            ..Draft::new(form.picture(item)?, truth)
        })
    }
}
