//! One module per command: its arguments, its call into the libraries and its summary.

mod calibration;
mod cohort;
mod evaluate;
mod faces;
mod fit;
mod form;
mod identify;
mod detector;
mod options;
mod simulate;

use crate::terminal::Terminal;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Faces(faces::Args),
    Form(form::Args),
    Simulate(simulate::Args),
    Evaluate(evaluate::Args),
    Fit(fit::Args),
    Identify(identify::Args),
    #[command(subcommand)]
    Detector(detector::Command),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self {
            Command::Faces(args) => args.run(terminal),
            Command::Form(args) => args.run(terminal),
            Command::Simulate(args) => args.run(terminal),
            Command::Evaluate(args) => args.run(terminal),
            Command::Fit(args) => args.run(terminal),
            Command::Identify(args) => args.run(terminal),
            Command::Detector(command) => command.run(terminal),
            Command::Completions(args) => args.run(terminal),
        }
    }
}
