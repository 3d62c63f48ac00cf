//! The tests that a study can give: its forms, and the short tests of its models.

use crate::study::plain_name;
use crate::{Error, Result, Study, models};
use indexmap::IndexMap;
use pareido_analysis::cohort::{self, Choice, Evaluation, Model, Settings};
use pareido_core::NO_PROGRESS;
use pareido_core::manifest::form_kind;
use pareido_core::names;
use pareido_core::protocol::Protocol;
use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_stimuli::faces::Faces;
use pareido_stimuli::form::Form;
use pareido_stimuli::noise_form::NoiseForm;
use std::collections::HashSet;

/// The command line's default, so that a page and a command give the same model.
const FIT_SEED: Seed = Seed(1);

/// A model that was fitted on people's own answers, with the form that holds its items.
pub struct ShortTest<'a> {
    pub name: String,
    pub model: Model,
    pub form: &'a Form,
}

impl Study {
    /// One damaged form does not keep the others from being given.
    pub fn readable_forms(&self) -> Result<Vec<Form>> {
        Ok(self.form_names()?.iter().filter_map(|name| Form::open(&self.form_folder(name)).ok()).collect())
    }

    /// With its name: `rating` for scenes and blends and `clinical` for the rest, or else the first there is.
    pub fn usual_protocol(&self, form: &Form) -> (&String, &Protocol) {
        let usual = if matches!(form.manifest.kind.as_str(), form_kind::GAN | form_kind::BLEND) {
            "rating"
        } else {
            "clinical"
        };
        let protocols = &self.settings.protocols;
        protocols.get_key_value(usual).or(protocols.first()).expect("settings have a protocol")
    }

    pub fn short_tests<'a>(&self, forms: &'a [Form]) -> Result<Vec<ShortTest<'a>>> {
        let with_form = |name: String| {
            let model = self.model(&name).ok()?;
            Some(ShortTest { form: &forms[form_of(&model, forms)?], name, model })
        };
        Ok(self.model_names()?.into_iter().filter_map(with_form).collect())
    }

    /// Whether a model was fitted on a visit that has been voided since.
    pub fn rests_on_a_voided_visit(&self, model: &Model) -> Result<bool> {
        self.store.read(|db| {
            for reference in &model.references {
                if db.session_with_id(&reference.visit, "")?.is_some_and(|session| session.is_voided()) {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// A model's form, cut down to its practice and the model's items in the order that the model asks them.
    pub fn short_form(&self, name: &str) -> Result<Form> {
        let (model, mut forms) = (self.model(name)?, self.readable_forms()?);
        let index = form_of(&model, &forms).ok_or_else(|| Error::declined("model-without-form", name))?;
        let mut form = forms.swap_remove(index);
        let (practice, scored): (Vec<_>, Vec<_>) = form.manifest.items.into_iter().partition(|item| item.practice);
        let mut scored: IndexMap<_, _> = scored.into_iter().map(|item| (item.id.clone(), item)).collect();
        form.manifest.items = practice;
        form.manifest.items.extend(model.items.iter().filter_map(|id| scored.swap_remove(id)));
        Ok(form)
    }

    /// How well short tests of each length would tell the group apart, among those who took the form.
    /// It comes with the ids of those who took the form and were left out.
    pub fn accuracy_by_length(&self, choice: &Choice) -> Result<(Evaluation, Vec<String>)> {
        models::accuracy_by_length(&self.trial_table()?, choice, FIT_SEED).map_err(for_examiner)
    }

    /// Fits a test of `length` items, and keeps it in `models/`.
    pub fn add_short_test(&self, name: &str, choice: &Choice, length: usize) -> Result<()> {
        let name = free_name(name, &self.model_names()?)?;
        let settings = Settings { max_items: Some(length), ..Settings::default() };
        let read_at = self.moment()?;
        let model = models::fit(&self.trial_table()?, choice, &settings, FIT_SEED).map_err(for_examiner)?;
        let model = self.as_its_own(model)?;
        self.write_as_of(read_at, || models::write(&self.model_file(&name), Existing::Refuse, &model))
    }

    /// Adds a form that is parallel to those that [`Study::init`] makes. Its manifest records the seed that is drawn.
    pub fn add_noise_form(&self, name: &str) -> Result<Form> {
        let (folder, seed) = (self.form_folder(&self.free_form_name(name)?), Seed(rand::random::<u32>().into()));
        Ok(NoiseForm::default().write(&Faces::open(None)?, seed, &folder, Existing::Refuse, NO_PROGRESS)?)
    }

    pub(crate) fn free_form_name(&self, typed: &str) -> Result<String> {
        // Visits on a form that is not in the study would run together with the new one's.
        let mut taken = self.form_names()?;
        taken.extend(self.store.read(|db| db.uses_of_forms())?.into_keys());
        free_name(typed, &taken)
    }
}

/// A name for a file on any system, which differs from those taken by more than letter case.
pub(crate) fn free_name(typed: &str, taken: &[String]) -> Result<String> {
    let name = names::tidy(typed).replace(' ', "-");
    plain_name(&name).map_err(|_| Error::declined("bad-name", format!("{typed:?}")))?;
    let is_taken = taken.iter().any(|other| other.to_lowercase() == name.to_lowercase());
    if is_taken { Err(Error::declined("name-taken", name)) } else { Ok(name) }
}

/// Which of the forms holds all of a model's items. Detectors answer on another scale than people, so a model of
/// theirs has none.
fn form_of(model: &Model, forms: &[Form]) -> Option<usize> {
    let holds_all = |&index: &usize| {
        let ids: HashSet<_> = forms[index].manifest.scored_items().map(|item| &item.id).collect();
        !model.emulated && model.items.iter().all(|id| ids.contains(id))
    };
    (0..forms.len()).filter(holds_all).min_by_key(|&index| model.form != Some(forms[index].name()))
}

/// The usual reasons why a study cannot be fitted yet have one remedy.
fn for_examiner(error: Error) -> Error {
    use cohort::Error::{Empty, NoColumn, NoSuchForm, NoSuchGroup, SingleGroup, TooFewPeople};
    match error {
        Error::Cohort(
            Empty | NoColumn("group") | NoSuchForm { .. } | NoSuchGroup { .. } | SingleGroup(_) | TooFewPeople { .. },
        ) => Error::declined("too-few-people", ""),
        other => other,
    }
}
