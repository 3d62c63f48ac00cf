//! Runs the whole method on simulated people, and leaves a study with its report.

use crate::emulate::{EmulationOutcome, EmulationSettings};
use crate::error::Result;
use crate::fields::{path_as_text, usual_seed};
use crate::job::{Job, Stage, Watcher};
use pareido_analysis::cohort::{Choice, Cohort, Evaluation, PaperEvaluation};
use pareido_core::fidelity::Fidelity;
use pareido_core::language::Language;
use pareido_core::seed::Seed;
use pareido_files::{Existing, Staged};
use pareido_stimuli::simulated::Group;
use pareido_workflow::guard::sparing_answers;
use pareido_workflow::method_report::{Illustrations, MethodReport, ReportSettings};
use pareido_workflow::simulate::{Simulation, USUAL_PEOPLE};
use pareido_workflow::{Study, models};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The group that is told from the rest.
pub const POSITIVE: &str = "DLB";
const REPORT: &str = "report.html";
const EMULATED: &str = "emulated.csv";
/// Only the demo writes it, so that `force` replaces no other study.
const NOTICE: &str = "DEMO.txt";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Demo {
    /// In each of the groups control, AD and DLB.
    #[serde(default = "usual_people")]
    pub people: usize,
    /// Detectors for each person.
    #[serde(default = "usual_replicates")]
    pub replicates: usize,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    /// The study to make.
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

fn usual_people() -> usize {
    USUAL_PEOPLE
}

fn usual_replicates() -> usize {
    EmulationSettings::default().replicates
}

#[derive(Serialize)]
pub struct Demonstrated {
    #[serde(serialize_with = "path_as_text")]
    pub study: PathBuf,
    #[serde(serialize_with = "path_as_text")]
    pub report: PathBuf,
    /// Always true.
    pub simulated: bool,
    pub participants: usize,
    /// How many of them marked a pattern.
    #[serde(skip)]
    pub with_patterns: usize,
    /// People × replicates.
    pub models: usize,
    /// Pictures in the emulations' test form.
    pub items: usize,
    pub fidelity: Fidelity,
    pub own_answers: Evaluation,
    pub emulated: Evaluation,
    /// The paper's protocol, on the emulations.
    pub paper: PaperEvaluation,
}

impl Job for Demo {
    type Output = Demonstrated;

    fn run(&self, watcher: &dyn Watcher) -> Result<Demonstrated> {
        let staged = Staged::folder(&self.output, sparing_answers(self.force), NOTICE)?.private();
        let (emulation, mut report) = self.fill(staged.path(), watcher)?;
        staged.commit()?;

        let own_answers = report.findings.remove(0).evaluation;
        let emulated = report.findings.remove(0).evaluation;
        let participants = 3 * self.people;
        Ok(Demonstrated {
            study: self.output.clone(),
            report: self.output.join(REPORT),
            simulated: true,
            participants,
            with_patterns: emulation.with_patterns(),
            models: participants * self.replicates,
            items: emulation.items,
            fidelity: emulation.fidelity,
            own_answers,
            emulated,
            paper: report.replication.evaluation,
        })
    }
}

impl Demo {
    /// The study is closed again by the time that this returns, so that its folder can be moved.
    fn fill(&self, folder: &Path, watcher: &dyn Watcher) -> Result<(EmulationOutcome, MethodReport)> {
        let progress = watcher.progress(Stage::MakingPictures);
        let study = Study::init(folder, Language::default(), self.seed, Existing::Refuse, &progress)?;

        let simulation = Simulation { groups: Group::published([self.people; 3]), ..Simulation::default() };
        simulation.run(&study, self.seed, &watcher.progress(Stage::TestingSimulatedPeople))?;

        let settings = EmulationSettings { replicates: self.replicates, ..EmulationSettings::default() };
        let emulation = settings.emulate(&study, study.moment()?, self.seed, watcher)?;
        pareido_study::tables::write_csv(&emulation.answers, &folder.join(EMULATED), Existing::Refuse)?;

        let report = self.evaluate(&study, &emulation, watcher)?;
        models::write(&study.model_file("dlb"), Existing::Refuse, &report.findings[0].model)?;
        pareido_files::write(&folder.join(REPORT), Existing::Refuse, report.html.as_bytes())?;
        let notice = format!("Made by `pareido demo`. Everyone in this study is simulated. Open {REPORT} first.\n");
        pareido_files::write(&folder.join(NOTICE), Existing::Refuse, notice.as_bytes())?;
        Ok((emulation, report))
    }

    /// On the people's own answers, and then on their emulations'.
    fn evaluate(&self, study: &Study, emulation: &EmulationOutcome, watcher: &dyn Watcher) -> Result<MethodReport> {
        let mut cohorts = Vec::new();
        let mut samples = Vec::new();
        for answers in [&study.trial_table()?, &emulation.answers] {
            let cohort = Cohort::new(answers, &Choice { positive: POSITIVE, form: None })?;
            samples.append(&mut study.samples(answers, &cohort)?);
            cohorts.push(cohort);
        }
        let illustrations = Illustrations { samples, fidelity: Some(emulation.fidelity) };
        let settings = ReportSettings { seed: self.seed, ..ReportSettings::default() };
        Ok(settings.report(&cohorts, &illustrations, &watcher.progress(Stage::Evaluating))?)
    }
}
