use super::output::{OutputOptions, describe};
use crate::commands::options::SeedOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::forms::MakeForm;
use pareido_stimuli::form::Inputs;
use pareido_stimuli::import::ImportForm;
use std::path::PathBuf;

/// Make a form of pictures that you own, with the faces marked in VIA or LabelMe
///
/// A picture with a region counts as holding a face, and one without as noise. To draw the regions in the browser
/// instead, use the Forms page of `pareido serve`.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  pareido form import scans -o my-study/forms/clinic --regions via_project.json --practice p1,p2,p3"
)]
pub struct Args {
    /// The pictures, which are taken in order of name
    folder: PathBuf,
    #[command(flatten)]
    output: OutputOptions,
    /// A VIA project or export, a LabelMe file, or a folder of them [default: any that lie beside the pictures]
    #[arg(long, value_name = "FILE")]
    regions: Option<PathBuf>,
    /// The pictures that are for practice
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    practice: Vec<String>,
    /// Put the pictures in a random order
    #[arg(long)]
    shuffle: bool,
    #[command(flatten)]
    seed: SeedOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let design = ImportForm { practice: self.practice, shuffle: self.shuffle };
        let job = MakeForm {
            design,
            inputs: Inputs {
                pictures: vec![self.folder],
                regions: self.regions,
                credits: self.output.credit,
                ..Inputs::default()
            },
            calibration: None,
            seed: self.seed.seed(),
            output: self.output.output,
            force: self.output.force.force,
        };
        terminal.run(&job, describe)
    }
}
