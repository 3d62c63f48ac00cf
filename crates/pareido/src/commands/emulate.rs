use super::options::{FacesOption, ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::{Result, ensure};
use pareido_analysis::alike::some_of;
use pareido_core::table::TrialTable;
use pareido_neural::compute::Compute;
use pareido_neural::detector::Detector;
use pareido_neural::emulation::{Backbone, Emulation, Emulator, Fidelity, Method};
use pareido_neural::schedule::Schedule;
use pareido_stimuli::form::Form;
use pareido_stimuli::pattern::{self, Augmentation, Maker, Marker, TEST_ITEMS};
use pareido_workflow::Study;
use pareido_workflow::locks::Moment;
use serde_json::json;
use std::path::{Path, PathBuf};

/// The name in a study of the form that emulations are tested on.
pub const DEFAULT_FORM: &str = "emulation";

/// Make detectors that answer as each participant did, and test them on a form
///
/// Each piece of noise that someone marked as a face becomes a pattern for their detectors to find. Someone who saw no
/// false face is the healthy detector, and someone who saw some but marked none is left out. The result is a trial table for `evaluate`, `fit` and `identify`.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  pareido emulate my-study -o emulated.csv\n  pareido evaluate emulated.csv --positive DLB"
)]
pub struct Args {
    /// The study
    dir: PathBuf,
    /// The trial table to write
    #[arg(short, long, value_name = "TABLE.csv")]
    output: PathBuf,
    /// The study's form to test on. It is made if absent, and never changed afterwards
    #[arg(long, value_name = "NAME", default_value = DEFAULT_FORM)]
    form: String,
    /// Pictures in the form, if it has to be made
    #[arg(long, default_value_t = TEST_ITEMS)]
    items: usize,
    /// Emulate only these people [default: everyone]
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    participant: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    method: MethodName,
    /// Detectors for each person
    #[arg(long, default_value_t = 50)]
    replicates: usize,
    /// The healthy detector, as a .pth or safetensors file [default: built in]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// For prototype: a network from `detector train-backbone` [default: built in]
    #[arg(long, value_name = "FILE")]
    backbone: Option<PathBuf>,
    /// For fine-tune: training steps for each replicate
    #[arg(long, default_value_t = 300)]
    steps: usize,
    /// Keep patterns at the angle at which they were seen
    #[arg(long)]
    no_rotate: bool,
    /// Never mirror patterns
    #[arg(long)]
    no_flip: bool,
    /// Keep patterns at the size at which they were seen
    #[arg(long)]
    no_resize: bool,
    #[command(flatten)]
    faces: FacesOption,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    force: ForceOption,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum MethodName {
    /// Search each picture for the person's patterns; seconds for a whole study
    #[default]
    Prototype,
    /// The paper's: train the detector further; seconds for each replicate of each person
    FineTune,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        self.force.existing().check(&self.output)?;
        let (study, faces) = (Study::open(&self.dir)?, self.faces.open()?);
        let augmentation = Augmentation { rotate: !self.no_rotate, flip: !self.no_flip, resize: !self.no_resize };
        let emulator = Emulator {
            method: match self.method {
                MethodName::Prototype => Method::Prototype(Backbone::open(self.backbone.as_deref())?),
                MethodName::FineTune => {
                    Method::FineTune(Schedule { steps: self.steps, batch: 8, rate: 3e-3 }.checked()?)
                }
            },
            healthy: Detector::open(self.weights.as_deref(), &Compute::default())?,
            maker: Maker::new(&faces, augmentation),
            replicates: self.replicates,
            seed: self.seed.seed(),
        };
        let job = Job { form: &self.form, items: self.items, only: &self.participant };
        let read_at = study.moment()?;
        let Done { people, left_out, form, emulation } =
            job.run(&study, read_at, &study.trial_table()?, &emulator, terminal)?;
        let write = || Ok(pareido_study::tables::write_csv(&emulation.table, &self.output, self.force.existing())?);
        study.write_as_of(read_at, write)?;

        let participants: Vec<_> = (people.iter().zip(&emulation.fidelity_by_person))
            .map(|(person, fidelity)| {
                json!({ "participant": person.participant, "patterns": person.patterns.len(), "fidelity": fidelity })
            })
            .collect();
        let (models, items) = (people.len() * self.replicates, form.manifest.scored_items().count());
        let result = json!({
            "table": self.output.to_string_lossy(), "form": self.form, "items": items, "method": self.method,
            "replicates": self.replicates, "models": models, "simulated": emulation.table.simulated,
            "augmentation": augmentation, "fidelity": emulation.fidelity, "participants": participants,
            "left_out": left_out,
        });
        terminal.finish(&result, || {
            let kind = if emulation.table.simulated { "simulated people" } else { "people" };
            let (people, file) = (people.len(), self.output.display());
            let done = format!(
                "Tested {models} detectors, for {people} {kind}, on the {items} pictures of form {}.",
                self.form
            );
            format!("{done}\nWrote {file}.\n\n{}", fidelity_summary(&emulation))
        })
    }
}

/// From a study's marks to its people's emulations; `demo` does this too.
pub struct Job<'a> {
    pub form: &'a str,
    pub items: usize,
    /// Empty for everyone.
    pub only: &'a [String],
}

pub struct Done {
    people: Vec<Marker>,
    /// The ids of those who saw false faces and marked none in noise.
    left_out: Vec<String>,
    form: Form,
    pub emulation: Emulation,
}

impl Job<'_> {
    /// `answers` are the study's as they were at `read_at`.
    pub fn run(
        &self,
        study: &Study,
        read_at: Moment,
        answers: &TrialTable,
        emulator: &Emulator,
        terminal: &Terminal,
    ) -> Result<Done> {
        ensure!(
            !answers.is_empty(),
            "the study has no answers yet; test someone, or add people with `pareido simulate`"
        );
        let everyone = pattern::extract(answers, &study.readable_forms()?)?;
        for id in self.only {
            ensure!(everyone.iter().any(|person| person.participant == *id), "the study has no answers from {id:?}");
        }
        let asked_for =
            everyone.iter().filter(|person| self.only.is_empty() || self.only.contains(&person.participant));
        let (people, unmarked): (Vec<_>, Vec<_>) = asked_for.cloned().partition(Marker::can_be_emulated);
        let left_out: Vec<String> = unmarked.into_iter().map(|person| person.participant).collect();
        if !left_out.is_empty() {
            let why = format!(
                "{} saw false faces but marked none in noise, so there is nothing to emulate them from; if the marks are \
                 in a table, import it again with its _marks.csv beside it",
                some_of(left_out.iter().map(String::as_str))
            );
            ensure!(self.only.is_empty() && !people.is_empty(), "{why}");
            terminal.note(&format!("note: left out {}: {why}", left_out.len()));
        }
        emulator.check(people.len(), self.items)?;
        if !study.form_names()?.iter().any(|name| name == self.form) {
            let seed = emulator.seed.named("test form").named(self.form);
            let progress = terminal.progress("Making the test form");
            let write = |folder: &Path| emulator.maker.test_form(folder, &everyone, self.items, seed, &progress);
            study.add_pattern_form(self.form, read_at, write)?;
        }
        let form = study.form(self.form)?;
        let emulation = emulator.emulate(&people, &everyone, &form, &terminal.progress("Emulating"))?;
        Ok(Done { people, left_out, form, emulation })
    }
}

pub fn fidelity_summary(emulation: &Emulation) -> String {
    let Fidelity { own, unmarked, blank, faces } = emulation.fidelity;
    let people = emulation.fidelity_by_person.iter().flatten().count();
    if people == 0 {
        return "Nobody marked a pattern, so each is the healthy detector and there is no fidelity to report.".into();
    }
    let rows = [
        ("their own pattern", own),
        ("a planted face", faces),
        ("noise that nobody marked", unmarked),
        ("nothing", blank),
    ];
    let rows: String =
        rows.iter().map(|(holding, share)| format!("  {holding:<26}{:>6.1}%\n", 100.0 * share)).collect();
    format!("Fidelity over the {people} with patterns. A face was reported in fresh pictures that held:\n{rows}")
}
