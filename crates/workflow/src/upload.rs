//! A form of pictures that are brought through a page: first the files, then a draft to draw on, then the form.

use crate::{Declined, Error, Result, Study};
use pareido_core::NO_PROGRESS;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::Item;
use pareido_core::seed::Seed;
use pareido_files::{Existing, Scratch};
use pareido_stimuli::form::{Depicts, Design, Draft, Form, Inputs};
use pareido_stimuli::import::{Annotations, ImportForm};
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
        let pictures = vec![self.folder_of(UploadKind::Pictures)];
        let inputs = Inputs { pictures, regions: Some(self.regions_folder()?), ..Inputs::default() };
        let plan = ImportForm::default().plan(&inputs, Seed::default())?;
        Ok(plan.write(&self.draft_folder(), Existing::Replace, NO_PROGRESS)?.form)
    }

    /// Region files need not be sent, and their folder is then empty. But any that are sent must outline something.
    fn regions_folder(&self) -> Result<PathBuf> {
        let folder = self.folder_of(UploadKind::Regions);
        if !folder.exists() {
            let made = std::fs::create_dir(&folder);
            made.map_err(|cause| pareido_files::Error::Write { path: folder.clone(), cause })?;
        } else if !pareido_files::visible_in(&folder)?.is_empty() && Annotations::read(&folder)?.is_empty() {
            return Err(Declined::NoRegions.into());
        }
        Ok(folder)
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

        let mut pictures: Vec<_> = draft.manifest.items.iter().cloned().zip(decisions.iter().cloned()).collect();
        pictures.retain(|(_, decision)| !decision.left_out);
        pictures.sort_by_key(|(_, decision)| !decision.practice);

        let plan = ImportForm::default().plan_of(pictures.len(), move |index| {
            let (item, decision) = &pictures[index];
            decision.applied_to(&draft, item)
        })?;
        Ok(plan.write(&folder, Existing::Refuse, NO_PROGRESS)?.form)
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

    fn applied_to(&self, form: &Form, item: &Item) -> Result<Draft, pareido_stimuli::Error> {
        let draft = Draft::new(form.picture(item)?, Depicts::outlined(self.regions.clone()));
        Ok(Draft { practice: self.practice, conditions: item.conditions.clone(), ..draft })
    }
}
