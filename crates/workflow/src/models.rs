//! Models: fitting them from a trial table, and their files.

use crate::{Result, Study};
use pareido_analysis::cohort::{self, Choice, Cohort, Evaluation, EvaluationPlan, FORMAT, FitSettings, Model};
use pareido_core::NO_PROGRESS;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_files::{Existing, Staged};
use std::path::Path;

pub fn fit(table: &TrialTable, choice: &Choice, settings: &FitSettings, seed: Seed) -> Result<Model> {
    Ok(cohort::fit(&Cohort::new(table, choice)?, settings, seed)?)
}

/// The default method's cross-validated accuracy at each length, for choosing one, and who took the form in vain.
pub fn accuracy_by_length(table: &TrialTable, choice: &Choice, seed: Seed) -> Result<(Evaluation, Vec<String>)> {
    let plan = EvaluationPlan { quick: true, ..EvaluationPlan::default() };
    let cohort = Cohort::new(table, choice)?;
    let on_form = cohort.left_out.iter().filter(|one| Some(&one.form) == cohort.form.as_ref());
    let left_out = on_form.map(|one| one.participant.clone()).collect();
    Ok((cohort::evaluate(&cohort, &FitSettings::default(), plan, seed, NO_PROGRESS)?, left_out))
}

/// Only its owner can read a model that names people.
pub fn write(path: &Path, existing: Existing, model: &Model) -> Result<()> {
    let staged = Staged::new(path, existing)?;
    let staged = if model.participants().next().is_some() { staged.private() } else { staged };
    Ok(staged.write(|file| Ok(serde_json::to_writer_pretty(file, model)?))?)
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
        self.as_seen_here(read(&self.model_file(name))?)
    }

    /// Notes in a model that its people are this study's. Simulated people belong to no study, and the same seed is to
    /// give the same file.
    pub fn as_its_own(&self, mut model: Model) -> Result<Model> {
        model.study = if model.simulated { None } else { Some(self.id()?) };
        Ok(model)
    }

    /// Sets the ids in another study's model apart, so that its P002 is not taken for the P002 here.
    pub fn as_seen_here(&self, mut model: Model) -> Result<Model> {
        if model.study.as_ref().is_none_or(|study| self.id().is_ok_and(|id| id == *study)) {
            return Ok(model);
        }
        for reference in model.references.iter_mut().filter(|reference| !reference.participant.is_empty()) {
            // The visit itself may have come here with an import.
            if self.store.read(|db| db.session_with_id(&reference.visit, ""))?.is_none() {
                reference.participant += " of another study";
            }
        }
        Ok(model)
    }
}
