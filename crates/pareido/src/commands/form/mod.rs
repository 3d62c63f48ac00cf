//! `pareido form …`.

mod blend;
mod import;
mod noise;
pub mod output;
mod print;
mod remake;

use crate::terminal::Terminal;
use anyhow::Result;

/// Make, import or print a form: a folder of test pictures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido form noise -o my-study/forms/C --seed 3")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Noise(noise::Args),
    Blend(blend::Args),
    Import(import::Args),
    Remake(remake::Args),
    Print(print::Args),
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self.command {
            Command::Noise(args) => args.run(terminal),
            Command::Blend(args) => args.run(terminal),
            Command::Import(args) => args.run(terminal),
            Command::Remake(args) => args.run(terminal),
            Command::Print(args) => args.run(terminal),
        }
    }
}
