use super::options::{FacesOption, ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::faces::{DrawFaces, LearnFaces, LearnedFaces, USUAL_SHEET_FACES};
use std::path::PathBuf;

/// Learn a face model, or look at the faces that a model or folder gives
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido faces learn portraits -o faces.safetensors")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Learn(Learn),
    Sheet(Sheet),
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self.command {
            Command::Learn(args) => args.run(terminal),
            Command::Sheet(args) => args.run(terminal),
        }
    }
}

/// Learn a model that draws new identities, from frontal portraits with WebMorph landmarks
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  pareido faces learn portraits -o faces.safetensors\n  pareido form noise -o form --faces faces.safetensors"
)]
struct Learn {
    /// Portraits, each with a 189-point .tem file of the same name
    folder: PathBuf,
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Leave out every Nth portrait in order of name, to test on; the built-in model uses 5
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    hold_out: Option<u16>,
    /// Who made the portraits, and their licence; it goes into every form made from the model
    #[arg(long, value_name = "TEXT")]
    credit: Vec<String>,
    #[command(flatten)]
    force: ForceOption,
}

impl Learn {
    fn run(self, terminal: &Terminal) -> Result<()> {
        let job = LearnFaces {
            portraits: self.folder,
            hold_out: self.hold_out.map(usize::from),
            credits: self.credit,
            output: self.output,
            force: self.force.force,
        };
        terminal.run(&job, |LearnedFaces { file, sitters, components, .. }| {
            let file = file.display();
            format!("Wrote {file}: {components} components each of shape and appearance, from {sitters} portraits.")
        })
    }
}

/// Draw a sheet of faces in the poses and light that forms use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido faces sheet -o faces.png --faces portraits")]
struct Sheet {
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    #[arg(long, value_name = "N", default_value_t = USUAL_SHEET_FACES as u16, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    #[command(flatten)]
    faces: FacesOption,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    force: ForceOption,
}

impl Sheet {
    fn run(self, terminal: &Terminal) -> Result<()> {
        let job = DrawFaces {
            faces: self.faces.faces,
            count: self.count.into(),
            seed: self.seed.seed(),
            output: self.output,
            force: self.force.force,
        };
        terminal.run(&job, |drawn| format!("Wrote {}: {} faces.", drawn.file.display(), drawn.faces))
    }
}
