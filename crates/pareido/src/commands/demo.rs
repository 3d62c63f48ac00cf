use super::emulate::describe_fidelity;
use super::options::{ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::demo::{Demo, Demonstrated, POSITIVE};
use pareido_jobs::emulate::EmulationSettings;
use pareido_workflow::simulate::USUAL_PEOPLE;
use std::path::PathBuf;

/// Run the whole method on simulated people, and leave a study with its report
///
/// It makes two noise tests, has simulated people take one, emulates each of them, and finds how well and from how few
/// pictures the DLB-like group can be told from the rest.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido demo demo-study\n  pareido serve demo-study")]
pub struct Args {
    /// The study to make
    dir: PathBuf,
    /// People in each of the groups control, AD and DLB
    #[arg(long, value_name = "N", default_value_t = USUAL_PEOPLE)]
    people: usize,
    /// Detectors for each person
    #[arg(long, default_value_t = EmulationSettings::default().replicates)]
    replicates: usize,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let job = Demo {
            people: self.people,
            replicates: self.replicates,
            seed: self.seed.seed(),
            output: self.dir,
            force: self.force.force,
        };
        terminal.run(&job, describe)
    }
}

fn describe(demo: &Demonstrated) -> String {
    let Demonstrated { participants, models, items, .. } = demo;
    let fidelity = describe_fidelity(demo.fidelity, demo.with_patterns);
    let own = demo.own_answers.accuracy.auc.auc;
    let emulated = demo.emulated.accuracy.auc.auc;
    format!(
        "{participants} simulated people took a noise test, and {models} detectors emulated them on {items} pictures.\n\n\
         {fidelity}\n\
         Telling held-out {POSITIVE}-like people from the rest (AUC; chance is 0.50):\n  \
         from their own answers      {own:.2}\n  from their emulations       {emulated:.2}\n\n\
         These figures describe the simulator, not patients.\nOpen {} to read the report.",
        demo.report.display()
    )
}
