//! Makes a PDF for testing on paper: a booklet at true size, a score sheet and a key.

use crate::error::Result;
use crate::fields::path_as_text;
use crate::job::{Job, Watcher};
use pareido_core::language::Language;
use pareido_stimuli::form::Form;
use pareido_workflow::booklet::{self, BookletLayout, Paper};
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrintForm {
    pub form: PathBuf,
    #[serde(default)]
    pub paper: Paper,
    /// With none, that of the form's study, or else English.
    pub language: Option<Language>,
    /// The printed width of a picture.
    #[serde(default = "usual_width_mm")]
    pub width_mm: f32,
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

fn usual_width_mm() -> f32 {
    BookletLayout::default().width_mm
}

#[derive(Serialize)]
pub struct Printed {
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
    pub pictures: usize,
}

impl Job for PrintForm {
    type Output = Printed;

    fn run(&self, watcher: &dyn Watcher) -> Result<Printed> {
        let existing = sparing_answers(self.force);
        existing.check(&self.output)?;
        let form = Form::open(&self.form)?;
        let language = self.language.unwrap_or_else(|| booklet::language_of(&form));
        let pdf =
            booklet::pdf(&form, &form.name(), BookletLayout { paper: self.paper, language, width_mm: self.width_mm })?;
        watcher.stop_if_cancelled()?;
        pareido_files::write(&self.output, existing, &pdf)?;
        Ok(Printed { file: self.output.clone(), pictures: form.manifest.items.len() })
    }
}
