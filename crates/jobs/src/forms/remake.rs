//! Makes a form again from its manifest, so that a lab can share the one file and not the pictures.

use super::make::{WrittenForm, check_holds_no_input};
use crate::error::{Error, Result};
use crate::job::{Job, Stage, Watcher};
use pareido_core::fields::in_plain_words;
use pareido_core::manifest::{FormKind, Item, Manifest};
use pareido_core::seed::Seed;
use pareido_neural::gan::GanForm;
use pareido_stimuli::blend::BlendForm;
use pareido_stimuli::form::{Design, Form, FormPlan, Inputs, MANIFEST};
use pareido_stimuli::import::ImportForm;
use pareido_stimuli::noise_form::NoiseForm;
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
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
        let remade = plan.map_err(blaming_the_manifest)?.make(&watcher.progress(Stage::MakingPictures))?.form;
        check_has_the_pictures(&remade, &manifest)?;
        check_has_the_answers(&remade, &manifest)?;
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

/// The settings come from the manifest here, so the user has no such field to change.
fn blaming_the_manifest(error: Error) -> Error {
    let Error::OutOfRange(cause) = error else { return error };
    let cause = in_plain_words(&cause.to_string());
    Error::Refused(format!("the manifest has a setting that no form can have ({cause}); ask for it again"))
}

fn check_has_the_pictures(remade: &Form, manifest: &Manifest) -> Result<()> {
    let differing = remade.items_lacking(manifest);
    let Some(first) = differing.first() else { return Ok(()) };
    let source = first.conditions.get("source").unwrap_or(&first.id);
    let has_run = manifest.settings["generator"] == "run";
    let remedy = if has_run {
        "It was made by a trained generator, whose folder [[run]] must name"
    } else {
        "Give just the [[faces]] and [[pictures]] (in their order) that it was made from, and no [[run]]"
    };
    let version = &manifest.product_version;
    let other_version = if *version == remade.manifest.product_version {
        String::new()
    } else {
        format!(", and so can another version than {version}, which made it")
    };
    Err(Error::Refused(format!(
        "{} of the {} pictures could not be made the same, the first being that of `{source}`, so nothing was written. \
         {remedy}. Its credits are: {}. Another kind of processor can round differently{other_version}",
        differing.len(),
        manifest.items.len(),
        manifest.credits.join("; "),
    )))
}

/// Only an imported form's answers have to be taken on trust.
fn check_has_the_answers(remade: &Form, manifest: &Manifest) -> Result<()> {
    if manifest.kind == FormKind::Import {
        return Ok(());
    }
    let mut by_file: HashMap<&str, Vec<&Item>> = HashMap::new();
    for item in &remade.manifest.items {
        by_file.entry(&item.file).or_default().push(item);
    }
    for item in &manifest.items {
        let agrees = |other: &&Item| {
            let is_as_strong = other.conditions.get("power") == item.conditions.get("power");
            other.truth == item.truth && other.regions == item.regions && is_as_strong
        };
        if !by_file.get(item.file.as_str()).is_some_and(|same_picture| same_picture.iter().any(agrees)) {
            return Err(Error::Refused(format!(
                "the manifest's truth, region or power for {} is not what its settings give, so nothing was written; \
                 ask for the manifest again",
                item.file
            )));
        }
    }
    Ok(())
}
