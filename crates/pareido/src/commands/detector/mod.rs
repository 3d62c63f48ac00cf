mod run;
mod train;
mod train_backbone;
mod train_faceness;
mod training;

use crate::terminal::Terminal;
use anyhow::Result;

/// Find faces, or train the networks that find them
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  pareido detector run picture.png")]
pub enum Command {
    Run(run::Args),
    Train(train::Args),
    TrainFaceness(train_faceness::Args),
    TrainBackbone(train_backbone::Args),
}

impl Command {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self {
            Command::Run(args) => args.run(terminal),
            Command::Train(args) => args.run(terminal),
            Command::TrainFaceness(args) => args.run(terminal),
            Command::TrainBackbone(args) => args.run(terminal),
        }
    }
}
