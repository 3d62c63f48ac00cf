//! Learns from labelled people a short test, and a model that places new people among them.

use super::source::CohortSource;
use crate::error::Result;
use crate::fields::{path_as_text, usual_seed};
use crate::job::{Job, Watcher};
use pareido_analysis::cohort::{self, Accuracy, FitSettings, Headcount};
use pareido_analysis::comparable::LeftOut;
use pareido_core::manifest::Truth;
use pareido_core::seed::Seed;
use pareido_workflow::guard::sparing_answers;
use pareido_workflow::models;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fit {
    pub cohort: CohortSource,
    #[serde(default)]
    pub settings: FitSettings,
    /// Leaves the participants' ids out of the model, so that it can be shared.
    #[serde(default)]
    pub anonymous: bool,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

/// [`cohort::Model`] documents the fields that it shares.
#[derive(Serialize)]
pub struct Fitted {
    pub items: Vec<String>,
    /// How many of the kept items hold a face.
    #[serde(skip)]
    pub signal_items: usize,
    /// How many there were to choose from.
    pub all_items: usize,
    #[serde(serialize_with = "path_as_text")]
    pub model: PathBuf,
    pub form: Option<String>,
    pub positive: String,
    pub prior: f64,
    pub people: Headcount,
    /// The ids of the people who were not used.
    pub left_out: Vec<String>,
    pub visits_left_out: Vec<LeftOut>,
    pub accuracy: Accuracy,
    pub uses_ratings: bool,
    pub simulated: bool,
    pub emulated: bool,
}

impl Job for Fit {
    type Output = Fitted;

    fn run(&self, watcher: &dyn Watcher) -> Result<Fitted> {
        let existing = sparing_answers(self.force);
        self.settings.check()?;
        self.cohort.data.check_output(&self.output, existing)?;

        let (data, cohort) = self.cohort.load(watcher)?;
        let mut model = cohort::fit(&cohort, &self.settings, self.seed)?;
        if self.anonymous {
            model = model.without_people();
        } else if let Some(study) = &data.study {
            model = study.as_its_own(model)?;
        }
        watcher.stop_if_cancelled()?;
        data.write_if_still_current(|| models::write(&self.output, existing, &model))?;

        Ok(Fitted {
            signal_items: model.truths.iter().filter(|&&truth| truth == Truth::Signal).count(),
            uses_ratings: model.uses_ratings(),
            all_items: cohort.items(),
            left_out: cohort.left_out_ids().into_iter().map(String::from).collect(),
            visits_left_out: cohort.left_out,
            model: self.output.clone(),
            items: model.items,
            form: model.form,
            positive: model.positive,
            prior: model.prior,
            people: model.people,
            accuracy: model.accuracy,
            simulated: model.simulated,
            emulated: model.emulated,
        })
    }
}
