use super::emulate::{DEFAULT_FORM, Job, fidelity_summary};
use super::options::{ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_analysis::cohort::{Choice, Cohort};
use pareido_core::language::Language;
use pareido_core::seed::Seed;
use pareido_files::{Existing, Staged};
use pareido_neural::compute::Compute;
use pareido_neural::detector::Detector;
use pareido_neural::emulation::{Backbone, Emulation, Emulator, Method};
use pareido_stimuli::faces::Faces;
use pareido_stimuli::pattern::{Augmentation, Maker, TEST_ITEMS};
use pareido_workflow::method_report::{Fidelity, Illustrations, MethodReport, Request};
use pareido_workflow::simulate::Simulation;
use pareido_workflow::{Study, models};
use serde_json::json;
use std::path::{Path, PathBuf};

const POSITIVE: &str = "DLB";
const REPORT: &str = "report.html";
const EMULATED: &str = "emulated.csv";
/// Only the demo writes it, so that --force replaces no other study.
const MARKER: &str = "DEMO.txt";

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
    #[arg(long, value_name = "N", default_value_t = 20)]
    people: usize,
    /// Detectors for each person
    #[arg(long, default_value_t = 50)]
    replicates: usize,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let staged = Staged::folder(&self.dir, self.force.existing(), MARKER)?.private();
        let (emulation, report) = self.fill(staged.path(), self.seed.seed(), terminal)?;
        staged.commit()?;

        let (people, page) = (3 * self.people, self.dir.join(REPORT));
        let [own, emulated] = [0, 1].map(|cohort| &report.findings[cohort].evaluation);
        let result = json!({
            "study": self.dir.to_string_lossy(), "report": page.to_string_lossy(), "simulated": true,
            "participants": people, "models": people * self.replicates, "items": TEST_ITEMS,
            "fidelity": emulation.fidelity, "own_answers": own, "emulated": emulated, "paper": report.replication.evaluation,
        });
        terminal.finish(&result, || {
            let (models, fidelity) = (people * self.replicates, fidelity_summary(&emulation));
            let [own, emulated] = [own, emulated].map(|evaluation| evaluation.accuracy.auc.auc);
            format!(
                "{people} simulated people took a noise test, and {models} detectors emulated them on {TEST_ITEMS} pictures.\n\n\
                 {fidelity}\n\
                 Telling held-out {POSITIVE}-like people from the rest (AUC; chance is 0.50):\n  \
                 from their own answers      {own:.2}\n  from their emulations       {emulated:.2}\n\n\
                 These figures describe the simulator, not patients.\nOpen {} to read the report.",
                page.display()
            )
        })
    }

    fn fill(&self, folder: &Path, seed: Seed, terminal: &Terminal) -> Result<(Emulation, MethodReport)> {
        let study =
            Study::init(folder, Language::default(), seed, Existing::Refuse, &terminal.progress("Making forms"))?;
        let simulation = Simulation { people: [self.people; 3], ..Simulation::default() };
        simulation.run(&study, seed, &terminal.progress("Testing simulated people"))?;
        let (answers, faces) = (study.trial_table()?, Faces::open(None)?);
        let emulator = Emulator {
            method: Method::Prototype(Backbone::open(None)?),
            healthy: Detector::open(None, &Compute::default())?,
            maker: Maker::new(&faces, Augmentation::default()),
            replicates: self.replicates,
            seed,
        };
        let job = Job { form: DEFAULT_FORM, items: TEST_ITEMS, only: &[] };
        let emulation = job.run(&study, study.moment()?, &answers, &emulator, terminal)?.emulation;
        pareido_study::tables::write_csv(&emulation.table, &folder.join(EMULATED), Existing::Refuse)?;

        let choice = Choice { positive: POSITIVE, form: None };
        let cohorts = [Cohort::new(&answers, &choice)?, Cohort::new(&emulation.table, &choice)?];
        let samples = [study.samples(&answers, &cohorts[0])?, study.samples(&emulation.table, &cohorts[1])?].concat();
        let pareido_neural::emulation::Fidelity { own, unmarked, blank, faces } = emulation.fidelity;
        let illustrations = Illustrations { samples, fidelity: Some(Fidelity { own, unmarked, blank, faces }) };
        let report = Request { seed, ..Request::default() }.report(
            &cohorts,
            &illustrations,
            &terminal.progress("Evaluating"),
        )?;
        models::write(&study.model_file("dlb"), Existing::Refuse, &report.findings[0].model)?;
        pareido_files::write(&folder.join(REPORT), Existing::Refuse, report.html.as_bytes())?;
        let notice = format!("Made by `pareido demo`. Everyone in this study is simulated. Open {REPORT} first.\n");
        pareido_files::write(&folder.join(MARKER), Existing::Refuse, notice.as_bytes())?;
        Ok((emulation, report))
    }
}
