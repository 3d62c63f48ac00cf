//! Measures how well a test tells one group from the others, beside chance and the baselines.

use super::source::CohortSource;
use crate::error::Result;
use crate::fields::usual_seed;
use crate::job::{Job, Stage, Watcher};
use pareido_analysis::cohort::{self, Cohort, Evaluation, EvaluationPlan, FitMethod, FitSettings, PaperEvaluation};
use pareido_analysis::comparable::LeftOut;
use pareido_core::Progress;
use pareido_core::seed::Seed;
use pareido_workflow::data::Data;
use pareido_workflow::guard::sparing_answers;
use pareido_workflow::method_report::{Illustrations, MethodReport, ReportSettings};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evaluate {
    pub cohort: CohortSource,
    #[serde(default)]
    pub settings: FitSettings,
    #[serde(default)]
    pub validation: EvaluationPlan,
    #[serde(default)]
    pub protocol: HeldOut,
    /// Gives the adaptive test's accuracy as the main result.
    #[serde(default)]
    pub adaptive: bool,
    /// Where to write a report of both protocols.
    pub report: Option<PathBuf>,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    #[serde(default)]
    pub force: bool,
}

/// Who is held out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HeldOut {
    /// Whole people of every group, with the items built from their patterns.
    #[default]
    People,
    /// Each positive person in turn, as the paper does. It flatters.
    Paper,
}

#[derive(Serialize)]
pub struct Evaluated {
    pub protocol: HeldOut,
    pub simulated: bool,
    pub emulated: bool,
    pub form: Option<String>,
    /// The ids of the people who were not used.
    pub left_out: Vec<String>,
    pub visits_left_out: Vec<LeftOut>,
    #[serde(flatten)]
    pub results: HeldOutResults,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum HeldOutResults {
    People(Box<Evaluation>),
    Paper(PaperEvaluation),
}

impl Job for Evaluate {
    type Output = Evaluated;

    fn run(&self, watcher: &dyn Watcher) -> Result<Evaluated> {
        self.settings.check()?;
        if self.adaptive && self.settings.method != FitMethod::Shrunk {
            return Err(cohort::Error::NotAdaptive.into());
        }
        if let Some(path) = &self.report {
            self.cohort.data.check_output(path, sparing_answers(self.force))?;
        }

        let (data, cohort) = self.cohort.load(watcher)?;
        let progress = watcher.progress(Stage::Evaluating);
        let results = match &self.report {
            Some(path) => self.results_in(self.write_report(path, &data, &cohort, &progress)?),
            None => {
                // The cohort has all that is needed, and a large table is better freed first.
                drop(data);
                self.evaluate(&cohort, &progress)?
            }
        };
        Ok(Evaluated {
            protocol: self.protocol,
            simulated: cohort.simulated,
            emulated: cohort.emulated,
            left_out: cohort.left_out_ids().into_iter().map(String::from).collect(),
            form: cohort.form,
            visits_left_out: cohort.left_out,
            results,
        })
    }
}

impl Evaluate {
    fn evaluate(&self, cohort: &Cohort, progress: Progress) -> Result<HeldOutResults> {
        Ok(match self.protocol {
            HeldOut::People => {
                self.of_people(cohort::evaluate(cohort, &self.settings, self.validation, self.seed, progress)?)
            }
            HeldOut::Paper => {
                HeldOutResults::Paper(cohort::paper_protocol(cohort, &self.settings, self.seed, progress)?)
            }
        })
    }

    fn write_report(&self, path: &Path, data: &Data, cohort: &Cohort, progress: Progress) -> Result<MethodReport> {
        let samples = match &data.study {
            Some(study) => study.samples(&data.table, cohort)?,
            None => Vec::new(),
        };
        let settings = ReportSettings { settings: self.settings, validation: self.validation, seed: self.seed };
        let report =
            settings.report(std::slice::from_ref(cohort), &Illustrations { samples, fidelity: None }, progress)?;
        data.write_if_still_current(|| {
            Ok(pareido_files::write_private(path, sparing_answers(self.force), report.html.as_bytes())?)
        })?;
        Ok(report)
    }

    /// A report has run both protocols already.
    fn results_in(&self, mut report: MethodReport) -> HeldOutResults {
        match self.protocol {
            HeldOut::People => self.of_people(report.findings.remove(0).evaluation),
            HeldOut::Paper => HeldOutResults::Paper(report.replication.evaluation),
        }
    }

    fn of_people(&self, evaluation: Evaluation) -> HeldOutResults {
        HeldOutResults::People(Box::new(if self.adaptive { evaluation.led_by_adaptive() } else { evaluation }))
    }
}
