use super::cohort::{CohortArguments, caveat};
use super::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::cohort::{Fit, Fitted};
use pareido_report::method::{auc_with_interval, headcount};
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
        let job = Fit {
            settings: self.cohort.settings()?,
            seed: self.cohort.seed.seed(),
            cohort: self.cohort.into_source(),
            anonymous: self.anonymous,
            output: self.output,
            force: self.force.force,
        };
        terminal.run(&job, describe)
    }
}

fn describe(fitted: &Fitted) -> String {
    let Fitted { all_items, signal_items, positive, .. } = fitted;
    let caveat = caveat(fitted.simulated, fitted.emulated);
    let people = headcount(&fitted.people);
    let kept = fitted.items.len();
    let graded = if fitted.uses_ratings { ", graded by their ratings" } else { "" };
    let auc = auc_with_interval(fitted.accuracy.auc);
    format!(
        "{caveat}Fitted on {people}.\nKept {kept} of {all_items} items ({signal_items} signal){graded}.\n\
         AUC for group {positive} on people held out: {auc}. \
         Chance is 0.50; `pareido evaluate` compares it with counting errors.\nWrote {}",
        fitted.model.display(),
    )
}
