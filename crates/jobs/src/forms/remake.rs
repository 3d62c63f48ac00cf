//! Makes a form again from its manifest, so that a lab can share the one file and not the pictures.

use super::make::{WrittenForm, check_holds_no_input};
use crate::error::{Error, Result};
use crate::job::{Job, Stage, Watcher};
use pareido_core::manifest::Manifest;
use pareido_core::seed::Seed;
use pareido_neural::gan::GanForm;
use pareido_stimuli::blend::BlendForm;
use pareido_stimuli::form::{Design, Form, FormPlan, Inputs, MANIFEST};
use pareido_stimuli::import::ImportForm;
use pareido_stimuli::noise_form::NoiseForm;
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The kinds of form that can be made again. A new kind adds its entry here.
const KINDS: &[Replanner] = &[replan::<NoiseForm>, replan::<BlendForm>, replan::<ImportForm>, replan::<GanForm>];

/// Gives the plan that made a manifest's form, or `None` if the form is of another kind.
type Replanner = fn(&Manifest, &Inputs) -> Option<Result<FormPlan>>;

/// The new form has the very same pictures, or is not written.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemakeForm {
    /// A form's manifest, or its folder. No other file of the form is needed.
    pub manifest: PathBuf,
    /// The user's own files that the form was made from, if there were any.
    #[serde(default)]
    pub inputs: Inputs,
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

impl Job for RemakeForm {
    type Output = WrittenForm;

    fn run(&self, watcher: &dyn Watcher) -> Result<WrittenForm> {
        let existing = sparing_answers(self.force);
        check_holds_no_input(&self.output, &self.inputs)?;
        existing.check(&self.output)?;
        let path = if self.manifest.is_dir() { self.manifest.join(MANIFEST) } else { self.manifest.clone() };
        let manifest = Form::read_manifest(&path)?;

        let Some(plan) = KINDS.iter().find_map(|replan| replan(&manifest, &self.inputs)) else {
            let kind = manifest.kind.name();
            return Err(Error::Refused(format!(
                "a form of kind {kind:?} cannot be made again; copy its folder instead"
            )));
        };
        let remade = plan?.make(&watcher.progress(Stage::MakingPictures))?.form;
        check_has_the_pictures(&remade, &manifest)?;
        let form = remade.save_as(&manifest, &self.output, existing)?;
        Ok(WrittenForm::of(&form, &self.output))
    }
}

fn replan<Kind: Design>(manifest: &Manifest, inputs: &Inputs) -> Option<Result<FormPlan>>
where
    Error: From<Kind::Error>,
{
    if manifest.kind != Kind::kind() {
        return None;
    }
    let seed = Seed(manifest.seed.unwrap_or_default());
    Some(match Kind::recorded_in(manifest) {
        Ok(design) => design.plan(inputs, seed).map_err(Error::from),
        Err(cause) => Err(Error::Refused(format!("the manifest's settings cannot be read ({cause}); restore it"))),
    })
}

fn check_has_the_pictures(remade: &Form, manifest: &Manifest) -> Result<()> {
    let differing = remade.items_lacking(manifest);
    if differing == 0 {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "{differing} of the {} pictures came out differently, so nothing was written. Give the [[faces]], [[pictures]] \
         (in their order) and [[run]] that it was made from; its credits are: {}. It was made by Pareido {}, and another \
         version or kind of processor can round differently",
        manifest.items.len(),
        manifest.credits.join("; "),
        manifest.product_version,
    )))
}
