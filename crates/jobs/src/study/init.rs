//! Makes a study with two parallel forms.

use crate::error::Result;
use crate::fields::{USUAL_SEED, path_as_text, usual_seed};
use crate::job::{Job, Stage, Watcher};
use pareido_core::language::Language;
use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_workflow::guard::sparing_answers;
use pareido_workflow::{Study, opening};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Where a study is made when none is named and the current folder holds other things.
const USUAL_FOLDER: &str = "pareido-study";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InitStudy {
    /// Of the pages, reports and booklets.
    #[serde(default)]
    pub language: Language,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    /// A new or empty folder.
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

#[derive(Serialize)]
pub struct NewStudy {
    #[serde(serialize_with = "path_as_text")]
    pub study: PathBuf,
    pub language: Language,
    pub forms: Vec<String>,
}

impl Job for InitStudy {
    type Output = NewStudy;

    fn run(&self, watcher: &dyn Watcher) -> Result<NewStudy> {
        let progress = watcher.progress(Stage::MakingPictures);
        let study = Study::init(&self.output, self.language, self.seed, sparing_answers(self.force), &progress)?;
        Ok(NewStudy { study: self.output.clone(), language: self.language, forms: study.form_names()? })
    }
}

/// Opens a study to be served. It is made if it is not there, unless its name is likely to be a slip.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FindOrInit {
    /// With none, the current folder if that is a study or empty, and otherwise `pareido-study`.
    pub study: Option<PathBuf>,
    /// For a study that has to be made.
    pub language: Language,
}

#[derive(Serialize)]
pub struct FoundStudy {
    #[serde(serialize_with = "path_as_text")]
    pub folder: PathBuf,
    #[serde(skip)]
    pub study: Study,
}

impl Job for FindOrInit {
    type Output = FoundStudy;

    fn run(&self, watcher: &dyn Watcher) -> Result<FoundStudy> {
        let here = Path::new(".");
        let can_be_here = Study::is_at(here) || Existing::Refuse.check(here).is_ok();
        let folder = self.study.clone().unwrap_or_else(|| if can_be_here { here.into() } else { USUAL_FOLDER.into() });
        if !Study::is_at(&folder) {
            match self.study {
                Some(_) => opening::check_is_meant_to_be_new(&folder)?,
                None => opening::check_holds_no_study(here)?,
            }
            let progress = watcher.progress(Stage::MakingPictures);
            Study::init(&folder, self.language, USUAL_SEED, Existing::Refuse, &progress)?;
            watcher.note(&format!("There was no study in {}, so a new one was made.", folder.display()));
        }

        let study = Study::open(&folder)?;
        if let Some(date) = study.backup_date()? {
            watcher.note(&format!(
                "This is a backup of {date}. It lacks later answers, and still holds anyone who has been erased since."
            ));
        }
        Ok(FoundStudy { folder, study })
    }
}
