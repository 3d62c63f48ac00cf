//! Makes a form in a folder, from any kind of design.

use crate::calibration::Calibrate;
use crate::error::{Error, Result};
use crate::fields::{path_as_text, usual_seed};
use crate::job::{Job, Stage, Watcher};
use pareido_core::seed::Seed;
use pareido_stimuli::form::{CONTACT_SHEET, Design, Form, FormPlan, Inputs, NewForm};
use pareido_stimuli::gan::confounds::ConditionSummary;
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MakeForm<Kind> {
    #[serde(default)]
    pub design: Kind,
    #[serde(default)]
    pub inputs: Inputs,
    /// Replaces the design's powers.
    pub calibration: Option<Calibrate>,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    /// Inside a study's `forms/`, the form joins that study.
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

#[derive(Serialize)]
pub struct WrittenForm {
    #[serde(serialize_with = "path_as_text")]
    pub form: PathBuf,
    /// Scored items, of which `signal` hold a face.
    pub items: usize,
    pub signal: usize,
    pub practice: usize,
    #[serde(serialize_with = "path_as_text")]
    pub contact_sheet: PathBuf,
    /// Only for a kind whose pictures are measured.
    #[serde(flatten)]
    pub statistics: Option<FormStatistics>,
}

#[derive(Serialize)]
pub struct FormStatistics {
    pub conditions: Vec<ConditionSummary>,
    /// What should be known of the inputs, in reading them.
    pub notes: Vec<String>,
}

impl WrittenForm {
    pub(super) fn of(form: &Form, folder: &Path) -> WrittenForm {
        let items = form.manifest.scored_items().count();
        WrittenForm {
            form: folder.into(),
            items,
            signal: form.manifest.signal_count(),
            practice: form.manifest.items.len() - items,
            contact_sheet: folder.join(CONTACT_SHEET),
            statistics: None,
        }
    }
}

impl<Kind: Design> Job for MakeForm<Kind>
where
    Error: From<Kind::Error>,
{
    type Output = WrittenForm;

    fn run(&self, watcher: &dyn Watcher) -> Result<WrittenForm> {
        check_holds_no_input(&self.output, &self.inputs)?;
        let plan = self.calibrated_design(watcher)?.plan(&self.inputs, self.seed)?;
        write(&plan, &self.output, self.force, watcher)
    }
}

impl<Kind: Design> MakeForm<Kind> {
    fn calibrated_design(&self, watcher: &dyn Watcher) -> Result<Kind> {
        let mut design = self.design.clone();
        if let Some(calibration) = &self.calibration {
            design.set_dial(calibration.dial(&Kind::kind(), watcher)?)?;
        }
        Ok(design)
    }
}

fn write(plan: &FormPlan, folder: &Path, force: bool, watcher: &dyn Watcher) -> Result<WrittenForm> {
    let progress = watcher.progress(Stage::MakingPictures);
    let NewForm { form, conditions } = plan.write(folder, sparing_answers(force), &progress)?;
    watcher.notes(&plan.notes);
    let mut written = WrittenForm::of(&form, folder);
    if !conditions.is_empty() {
        written.statistics = Some(FormStatistics { conditions, notes: watcher.reword_all(&plan.notes) });
    }
    Ok(written)
}

/// Replacing the output must not delete the photographs that it is made from.
pub(super) fn check_holds_no_input(output: &Path, inputs: &Inputs) -> Result<()> {
    let Ok(replaced) = output.canonicalize() else { return Ok(()) };
    for picture in inputs.picture_files()? {
        if picture.canonicalize().is_ok_and(|picture| picture.starts_with(&replaced)) {
            return Err(Error::Refused(format!("{} holds the photographs; choose another output", output.display())));
        }
    }
    Ok(())
}
