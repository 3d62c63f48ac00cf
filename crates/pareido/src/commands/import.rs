use super::data::TableOptions;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::study::Import;
use std::path::PathBuf;

/// Add other tools' trials to a study. Either all are added or none, and importing twice adds nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido import my-study trials.xlsx
  pareido import my-study jspsych-data --column participant=@file --column rt_ms=rt --value response:f=yes")]
pub struct Args {
    /// The study's folder
    dir: PathBuf,
    /// CSV, TSV or xlsx files, or a folder of them. Marks are taken from TABLE_marks.csv, or a sheet called marks
    #[arg(value_name = "TABLE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let job = Import { study: self.dir, paths: self.paths, reading: self.tables.into_reading() };
        terminal.run(&job, |added| {
            format!(
                "Added participants: {}, sessions: {}, trials: {}, marks: {}. Sessions that the study already held: {}.",
                added.participants, added.sessions, added.trials, added.marks, added.sessions_known
            )
        })
    }
}
