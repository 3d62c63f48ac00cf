//! The labelled people that a model is fitted or evaluated on.

use crate::data::DataSource;
use crate::error::Result;
use crate::job::Watcher;
use pareido_analysis::cohort::{Choice, Cohort};
use pareido_analysis::comparable::LeftOut;
use pareido_workflow::data::Data;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CohortSource {
    pub data: DataSource,
    /// The group to tell from all the others.
    pub positive: String,
    /// The form whose answers are used. With none, the one that the most people took.
    pub form: Option<String>,
}

impl CohortSource {
    /// Tells the watcher who was left out.
    pub(super) fn load(&self, watcher: &dyn Watcher) -> Result<(Data, Cohort)> {
        let data = self.data.load(&["truth", "item", "group"], &[], watcher)?;
        let cohort = Cohort::new(&data.table, &Choice { positive: &self.positive, form: self.form.as_deref() })?;
        let form_was_guessed = self.form.is_none() && data.table.form.levels().len() > 1;
        if let Some(form) = cohort.form.as_ref().filter(|_| form_was_guessed) {
            watcher.note(&format!("note: using form {form}, which the most people took; choose another with [[form]]"));
        }
        for sentence in LeftOut::sentences(&cohort.left_out, "note: left out") {
            watcher.note(&sentence);
        }
        Ok((data, cohort))
    }
}
