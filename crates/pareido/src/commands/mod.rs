//! One module per command: its arguments, its call into the libraries and its summary.

mod calibration;
mod completions;
mod data;
mod options;

use crate::terminal::Terminal;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self {
            Command::Completions(args) => args.run(terminal),
        }
    }
}
