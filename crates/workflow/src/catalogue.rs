//! The tests that a study can give: its forms, and the short tests of its models.

use crate::folder::free_name;
use crate::{Declined, Error, Result, Study, models};
use pareido_analysis::cohort::{self, Choice, Evaluation, FitSettings, Model};
use pareido_core::NO_PROGRESS;
use pareido_core::manifest::FormKind;
use pareido_core::protocol::Protocol;
use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_stimuli::form::Form;
use pareido_stimuli::form::{Design, Inputs};
use pareido_stimuli::noise_form::NoiseForm;
use std::collections::{HashMap, HashSet};

/// The command line's default, so that a page and a command give the same model.
const FIT_SEED: Seed = Seed(1);
/// Two of the protocols in a new study's settings.
const CLINICAL_PROTOCOL: &str = "clinical";
const RATING_PROTOCOL: &str = "rating";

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
        let is_rated = matches!(form.manifest.kind, FormKind::Gan | FormKind::Blend);
        let usual = if is_rated { RATING_PROTOCOL } else { CLINICAL_PROTOCOL };
        let protocols = &self.settings.protocols;
        protocols.get_key_value(usual).or(protocols.first()).expect("settings have a protocol")
    }

    /// Those models that can be read, and whose items are all in one of `forms`.
    pub fn short_tests<'a>(&self, forms: &'a [Form]) -> Result<Vec<ShortTest<'a>>> {
        let mut tests = Vec::new();
        for name in self.model_names()? {
            let Ok(model) = self.model(&name) else { continue };
            if let Some(index) = index_of_form(&model, forms) {
                tests.push(ShortTest { name, model, form: &forms[index] });
            }
        }
        Ok(tests)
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
        let model = self.model(name)?;
        let mut forms = self.readable_forms()?;
        let index = index_of_form(&model, &forms).ok_or_else(|| Declined::ModelWithoutForm { model: name.into() })?;
        let mut form = forms.swap_remove(index);

        let mut scored_by_id = HashMap::new();
        for item in std::mem::take(&mut form.manifest.items) {
            if item.practice {
                form.manifest.items.push(item);
            } else {
                scored_by_id.insert(item.id.clone(), item);
            }
        }
        form.manifest.items.extend(model.items.iter().filter_map(|id| scored_by_id.remove(id)));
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
        let settings = FitSettings { max_items: Some(length), ..FitSettings::default() };
        let read_at = self.moment()?;
        let model = models::fit(&self.trial_table()?, choice, &settings, FIT_SEED).map_err(for_examiner)?;
        let model = self.as_its_own(model)?;
        self.write_as_of(read_at, || models::write(&self.model_file(&name), Existing::Refuse, &model))
    }

    /// Adds a form that is parallel to those that [`Study::init`] makes. Its manifest records the seed that is drawn.
    pub fn add_noise_form(&self, name: &str) -> Result<Form> {
        let folder = self.form_folder(&self.free_form_name(name)?);
        let seed = Seed(rand::random::<u32>().into());
        let plan = NoiseForm::default().plan(&Inputs::default(), seed)?;
        Ok(plan.write(&folder, Existing::Refuse, NO_PROGRESS)?.form)
    }

    /// What was typed, as a name that no form has or had.
    pub(crate) fn free_form_name(&self, typed: &str) -> Result<String> {
        // Visits on a form that is not in the study would run together with the new one's.
        let mut taken = self.form_names()?;
        taken.extend(self.store.read(|db| db.uses_of_forms())?.into_keys());
        free_name(typed, &taken)
    }
}

/// Which of the forms holds all of a model's items. If several do, it is the one that the model names, or the first.
fn index_of_form(model: &Model, forms: &[Form]) -> Option<usize> {
    if model.emulated {
        // Detectors answer on another scale than people, so a model of theirs is no test for people.
        return None;
    }
    let suitable: Vec<usize> = (0..forms.len()).filter(|&index| holds_items_of(&forms[index], model)).collect();
    let named = suitable.iter().find(|&&index| model.form == Some(forms[index].name()));
    named.or(suitable.first()).copied()
}

fn holds_items_of(form: &Form, model: &Model) -> bool {
    let ids: HashSet<&String> = form.manifest.scored_items().map(|item| &item.id).collect();
    model.items.iter().all(|id| ids.contains(id))
}

/// The usual reasons why a study cannot be fitted yet have one remedy.
fn for_examiner(error: Error) -> Error {
    use cohort::Error::{Empty, NoColumn, NoSuchForm, NoSuchGroup, SingleGroup, TooFewPeople};
    match error {
        Error::Cohort(
            Empty | NoColumn("group") | NoSuchForm { .. } | NoSuchGroup { .. } | SingleGroup(_) | TooFewPeople { .. },
        ) => Declined::TooFewPeople.into(),
        other => other,
    }
}
