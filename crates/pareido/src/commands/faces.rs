use super::options::{FacesOption, ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_stimuli::faces::{self, FaceFolder};
use pareido_stimuli::picture;
use serde_json::json;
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
    fn run(mut self, terminal: &Terminal) -> Result<()> {
        self.force.existing().check(&self.output)?;
        let folder = FaceFolder::open(&self.folder)?;
        let folder = folder.keeping(|index| self.hold_out.is_none_or(|every| !faces::is_held_out(index, every.into())));
        if self.credit.is_empty() {
            self.credit.push(format!("Faces: a model learned from the folder \"{}\"", folder.name()));
        }
        let model = faces::learn(&folder, self.credit, &terminal.progress("Reading portraits"))?;
        let bytes = model.to_bytes();
        pareido_files::write(&self.output, self.force.existing(), &bytes)?;
        let (file, sitters, components) = (self.output.display().to_string(), model.sitters(), model.components());
        terminal.finish(
            &json!({ "file": file, "sitters": sitters, "components": components, "bytes": bytes.len() }),
            || format!("Wrote {file}: {components} components each of shape and appearance, from {sitters} portraits."),
        )
    }
}

/// Draw a sheet of faces in the poses and light that forms use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido faces sheet -o faces.png --faces portraits")]
struct Sheet {
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u16).range(1..=1000))]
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
        self.force.existing().check(&self.output)?;
        let sheet = self.faces.open()?.sheet(self.count.into(), self.seed.seed())?;
        pareido_files::write(&self.output, self.force.existing(), &picture::png(&sheet.into()))?;
        let file = self.output.display().to_string();
        terminal
            .finish(&json!({ "file": file, "faces": self.count }), || format!("Wrote {file}: {} faces.", self.count))
    }
}
