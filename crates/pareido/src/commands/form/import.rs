use super::OutputOptions;
use crate::commands::options::SeedOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_stimuli::import::{ImportForm, Regions};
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
        let OutputOptions { output, credit, force } = self.output;
        let regions = Regions::read(self.regions.as_ref().unwrap_or(&self.folder))?;
        let settings =
            ImportForm { practice: self.practice, shuffle: self.shuffle.then(|| self.seed.seed()), credits: credit };
        let form = settings.write(
            &self.folder,
            &regions,
            &output,
            force.existing(),
            &terminal.progress("Reading pictures"),
        )?;
        if regions.is_empty() {
            terminal
                .note("No regions were found, so every picture counts as noise. Give --regions if some hold a face.");
        }
        super::finish(&form, terminal)
    }
}
