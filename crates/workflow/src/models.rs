//! Models: fitting them from a trial table, and their files.

use crate::{Result, Study};
use pareido_analysis::cohort::{self, Choice, Cohort, Evaluation, FORMAT, Model, Plan, Settings};
use pareido_core::NO_PROGRESS;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_files::Existing;
use std::path::Path;

pub fn fit(table: &TrialTable, choice: &Choice, settings: &Settings, seed: Seed) -> Result<Model> {
    Ok(cohort::fit(&Cohort::new(table, choice)?, settings, seed)?)
}

/// The default method's cross-validated accuracy at each length, for choosing one.
pub fn accuracy_by_length(table: &TrialTable, choice: &Choice, seed: Seed) -> Result<Evaluation> {
    let plan = Plan { quick: true, ..Plan::default() };
    Ok(cohort::evaluate(&Cohort::new(table, choice)?, &Settings::default(), plan, seed, NO_PROGRESS)?)
}

pub fn write(path: &Path, existing: Existing, model: &Model) -> Result<()> {
    Ok(pareido_files::write_json(path, existing, model)?)
}

pub fn read(path: &Path) -> Result<Model> {
    let model: Model = pareido_files::read_json(path, "model", FORMAT)?;
    match model.fault() {
        Some(fault) => {
            Err(pareido_files::Error::Invalid { path: path.into(), what: "model", cause: fault.into() }.into())
        }
        None => Ok(model),
    }
}

impl Study {
    pub fn model(&self, name: &str) -> Result<Model> {
        if !self.model_names()?.iter().any(|known| known == name) {
            return Err(crate::Error::Missing(format!("model {name}")));
        }
        read(&self.model_file(name))
    }
}
