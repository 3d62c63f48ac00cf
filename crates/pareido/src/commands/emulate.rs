use super::options::{FacesOption, ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_core::fidelity::Fidelity;
use pareido_jobs::emulate::{self, Emulate, Emulated, EmulationOutcome, EmulationSettings};
use pareido_stimuli::pattern::Augmentation;
use std::path::PathBuf;

fn usual() -> EmulationSettings {
    EmulationSettings::default()
}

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
    #[arg(long, value_name = "NAME", default_value_t = usual().form)]
    form: String,
    /// Pictures in the form, if it has to be made
    #[arg(long, default_value_t = usual().items)]
    items: usize,
    /// Emulate only these people [default: everyone]
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    participant: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    method: MethodName,
    /// Detectors for each person
    #[arg(long, default_value_t = usual().replicates)]
    replicates: usize,
    /// The healthy detector, as a .pth or safetensors file. fine-tune needs an SSD [default: built in]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// For prototype: a network from `detector train-backbone` [default: built in]
    #[arg(long, value_name = "FILE")]
    backbone: Option<PathBuf>,
    /// For fine-tune: training steps for each replicate
    #[arg(long, default_value_t = usual().steps)]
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

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum MethodName {
    /// Search each picture for the person's patterns; seconds for a whole study
    #[default]
    Prototype,
    /// The paper's: train the detector further; seconds for each replicate of each person
    FineTune,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let settings = EmulationSettings {
            form: self.form,
            items: self.items,
            participants: self.participant,
            method: match self.method {
                MethodName::Prototype => emulate::MethodName::Prototype,
                MethodName::FineTune => emulate::MethodName::FineTune,
            },
            replicates: self.replicates,
            weights: self.weights,
            backbone: self.backbone,
            steps: self.steps,
            augmentation: Augmentation { rotate: !self.no_rotate, flip: !self.no_flip, resize: !self.no_resize },
            faces: self.faces.faces,
        };
        let job =
            Emulate { study: self.dir, settings, seed: self.seed.seed(), output: self.output, force: self.force.force };
        terminal.run(&job, describe)
    }
}

fn describe(Emulated { table, outcome }: &Emulated) -> String {
    let EmulationOutcome { models, items, form, .. } = outcome;
    let people = outcome.participants.len();
    let kind = if outcome.simulated { "simulated people" } else { "people" };
    format!(
        "Tested {models} detectors, for {people} {kind}, on the {items} pictures of form {form}.\nWrote {}.\n\n{}",
        table.display(),
        describe_fidelity(outcome.fidelity, outcome.with_patterns())
    )
}

/// `people` are those with patterns.
pub fn describe_fidelity(fidelity: Fidelity, people: usize) -> String {
    if people == 0 {
        return "Nobody marked a pattern, so each is the healthy detector and there is no fidelity to report.".into();
    }
    let rows = [
        ("their own pattern", fidelity.own),
        ("a planted face", fidelity.faces),
        ("noise that nobody marked", fidelity.unmarked),
        ("nothing", fidelity.blank),
    ];
    let mut text =
        format!("Fidelity over the {people} with patterns. A face was reported in fresh pictures that held:\n");
    for (held, share) in rows {
        text += &format!("  {held:<26}{:>6.1}%\n", 100.0 * share);
    }
    text
}
