use super::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::study::{BackUp, BackedUp};
use std::path::PathBuf;

/// Copy a study consistently, also while it is being served
///
/// The copy is a study itself: to restore it, serve it or move it into place.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido backup memory-clinic -o backups/2027-01-31")]
pub struct Args {
    /// The study
    dir: PathBuf,
    /// The folder to make
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        terminal.run(&BackUp { study: self.dir, output: self.output, force: self.force.force }, describe)
    }
}

fn describe(BackedUp { backup, participants, sessions, forms }: &BackedUp) -> String {
    let backup = backup.display();
    format!("Copied the study to {backup} (participants: {participants}, sessions: {sessions}, forms: {forms}).")
}
