use super::cohort::{CohortArguments, caveat};
use super::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_analysis::cohort;
use pareido_core::manifest::Truth;
use pareido_report::method::{auc_with_interval, headcount};
use pareido_workflow::models;
use serde_json::json;
use std::path::PathBuf;

/// Learn from labelled people a short test, and a model that places new people among them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido fit clinic --positive DLB --max-items 20 -o clinic/models/dlb-20.json")]
pub struct Args {
    #[command(flatten)]
    cohort: CohortArguments,
    /// Where to write the model; the examiner pages offer those in a study's models/
    #[arg(short, long, value_name = "MODEL.json")]
    output: PathBuf,
    /// Leave the participants' ids out of the model, so that it can be shared
    #[arg(long)]
    anonymous: bool,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let settings = self.cohort.settings()?;
        self.cohort.data.check_output(&self.output, self.force.existing())?;
        let (data, cohort) = self.cohort.load(terminal)?;
        let fitted = cohort::fit(&cohort, &settings, self.cohort.seed.seed())?;
        let model = match &data.study {
            _ if self.anonymous => fitted.without_people(),
            Some(study) => study.as_its_own(fitted)?,
            None => fitted,
        };
        data.write(|| models::write(&self.output, self.force.existing(), &model))?;
        let result = json!({
            "items": model.items, "all_items": cohort.items(), "model": self.output.to_string_lossy(), "form": model.form,
            "positive": model.positive, "prior": model.prior, "people": model.people,
            "left_out": cohort.left_out_ids(), "visits_left_out": cohort.left_out,
            "accuracy": model.accuracy, "uses_ratings": model.uses_ratings(),
            "simulated": model.simulated, "emulated": model.emulated,
        });
        terminal.finish(&result, || {
            let faces = model.truths.iter().filter(|&&truth| truth == Truth::Signal).count();
            format!(
                "{}Fitted on {}.\nKept {} of {} items ({faces} signal){}.\nAUC for group {} on people held out: {}. \
                 Chance is 0.50; `pareido evaluate` compares it with counting errors.\nWrote {}",
                caveat(model.simulated, model.emulated),
                headcount(&model.people),
                model.items.len(),
                cohort.items(),
                if model.uses_ratings() { ", graded by their ratings" } else { "" },
                model.positive,
                auc_with_interval(model.accuracy.auc),
                self.output.display(),
            )
        })
    }
}
