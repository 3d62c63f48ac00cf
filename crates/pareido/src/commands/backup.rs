use super::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_workflow::Study;
use serde_json::json;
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
        Study::open_as_it_is(&self.dir)?.back_up(&self.output, self.force.existing())?;
        let copy = Study::open(&self.output)?;
        let (participants, sessions) = copy.store.read(|db| db.counts())?;
        let (backup, forms) = (self.output.display().to_string(), copy.form_names()?.len());
        let result = json!({ "backup": backup, "participants": participants, "sessions": sessions, "forms": forms });
        terminal.finish(&result, || {
            format!(
                "Copied the study to {backup} (participants: {participants}, sessions: {sessions}, forms: {forms})."
            )
        })
    }
}
