use super::output::describe;
use crate::commands::options::{FacesOption, ForceOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::forms::RemakeForm;
use pareido_stimuli::form::Inputs;
use std::path::PathBuf;

/// Make a form again from its manifest alone, and check that every picture is the same
///
/// A form that was made from your own faces, photographs or generators needs them again, since a manifest holds no path.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido form remake manifest.json -o my-study/forms/theirs
  pareido form remake blends/manifest.json -o blends-again --pictures rocks.jpg clouds.jpg")]
pub struct Args {
    /// A form's manifest.json, or its folder
    manifest: PathBuf,
    /// The folder to make; inside a study's forms/, it joins that study
    #[arg(short, long, value_name = "FORM")]
    output: PathBuf,
    #[command(flatten)]
    faces: FacesOption,
    /// The photographs of a blend, the scenes of a generated form, or the folder of an imported one, in their first order
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pictures: Vec<PathBuf>,
    /// The folder from `gan train` that generated it [default: the built-in generator]
    #[arg(long, value_name = "RUN")]
    run: Option<PathBuf>,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let inputs = Inputs { faces: self.faces.faces, pictures: self.pictures, run: self.run, ..Inputs::default() };
        let job = RemakeForm { manifest: self.manifest, inputs, output: self.output, force: self.force.force };
        terminal.run(&job, |written| format!("Every picture is the same as the manifest's.\n{}", describe(written)))
    }
}
