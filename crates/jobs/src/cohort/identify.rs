//! Says whom each person's latest answers resemble. It is never a diagnosis.

use crate::data::DataSource;
use crate::error::Result;
use crate::job::{Job, Watcher};
use pareido_analysis::cohort::{Accuracy, Headcount, Identification};
use pareido_analysis::comparable::some_of;
use pareido_workflow::models;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identify {
    pub data: DataSource,
    /// What [`crate::cohort::Fit`] wrote.
    pub model: PathBuf,
    /// Replays the adaptive test on the recorded answers, stopping early where it would.
    #[serde(default)]
    pub adaptive: bool,
    /// The share of the positive group among those tested. With none, the model's.
    pub prior: Option<f64>,
}

/// The fields after `left_out` are the model's.
#[derive(Serialize)]
pub struct Identified {
    pub participants: Vec<Identification>,
    /// The ids of those who took none of the model's items.
    pub left_out: Vec<String>,
    pub positive: String,
    pub prior: f64,
    pub people: Headcount,
    pub accuracy: Accuracy,
    pub simulated: bool,
    pub emulated: bool,
}

impl Job for Identify {
    type Output = Identified;

    fn run(&self, watcher: &dyn Watcher) -> Result<Identified> {
        let mut model = models::read(&self.model)?;
        if let Some(prior) = self.prior {
            model = model.with_prior(prior)?;
        }
        let data = self.data.load(&["item"], &[], watcher)?;
        if let Some(study) = &data.study {
            model = study.as_seen_here(model)?;
        }

        let participants = model.identify(&data.table, self.adaptive)?;
        let placed: HashSet<&str> = participants.iter().map(|person| person.participant.as_str()).collect();
        let left_out: Vec<&str> = data.table.participant.levels().filter(|id| !placed.contains(id)).collect();
        if !left_out.is_empty() {
            let ids = some_of(left_out.iter().copied());
            watcher.note(&format!("note: left out {} who took none of the model's items: {ids}", left_out.len()));
        }
        Ok(Identified {
            left_out: left_out.into_iter().map(String::from).collect(),
            participants,
            positive: model.positive,
            prior: model.prior,
            people: model.people,
            accuracy: model.accuracy,
            simulated: model.simulated,
            emulated: model.emulated,
        })
    }
}
