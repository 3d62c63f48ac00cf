//! One module per command: its arguments, the job that they ask for, and the summary of its result.

mod analyze;
mod backup;
mod calibration;
mod cohort;
mod completions;
mod compute;
mod data;
mod demo;
mod detector;
mod emulate;
mod evaluate;
mod export;
mod faces;
mod fit;
mod form;
mod gan;
mod identify;
mod import;
mod init;
mod options;
mod score;
mod serve;
mod simulate;

use crate::terminal::Terminal;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Init(init::Args),
    Serve(serve::Args),
    Faces(faces::Args),
    Form(form::Args),
    Gan(gan::Args),
    Score(score::Args),
    Simulate(simulate::Args),
    Emulate(emulate::Args),
    Analyze(analyze::Args),
    Evaluate(evaluate::Args),
    Fit(fit::Args),
    Identify(identify::Args),
    #[command(subcommand)]
    Detector(detector::Command),
    Backup(backup::Args),
    Import(import::Args),
    Export(export::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self {
            Command::Demo(args) => args.run(terminal),
            Command::Emulate(args) => args.run(terminal),
            Command::Init(args) => args.run(terminal),
            Command::Serve(args) => args.run(terminal),
            Command::Faces(args) => args.run(terminal),
            Command::Form(args) => args.run(terminal),
            Command::Gan(args) => args.run(terminal),
            Command::Score(args) => args.run(terminal),
            Command::Simulate(args) => args.run(terminal),
            Command::Analyze(args) => args.run(terminal),
            Command::Evaluate(args) => args.run(terminal),
            Command::Fit(args) => args.run(terminal),
            Command::Identify(args) => args.run(terminal),
            Command::Detector(command) => command.run(terminal),
            Command::Backup(args) => args.run(terminal),
            Command::Import(args) => args.run(terminal),
            Command::Export(args) => args.run(terminal),
            Command::Completions(args) => args.run(terminal),
        }
    }
}
