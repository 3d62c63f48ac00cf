//! `pareido gan …`.

mod generate;
mod prepare;
mod train;
mod translate;

use crate::terminal::Terminal;
use anyhow::Result;

/// Make scene-like stimuli with CycleGAN
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido gan generate -o my-study/forms/scenes

  pareido gan prepare --faces portraits --scenes landscapes -o set
  pareido gan train set -o run
  pareido gan generate run -o my-study/forms/scenes")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Prepare(prepare::Args),
    Train(train::Args),
    Generate(generate::Args),
    Translate(translate::Args),
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self.command {
            Command::Prepare(args) => args.run(terminal),
            Command::Train(args) => args.run(terminal),
            Command::Generate(args) => args.run(terminal),
            Command::Translate(args) => args.run(terminal),
        }
    }
}
