use super::options::{ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_core::language::Language;
use pareido_workflow::Study;
use serde_json::json;
use std::path::PathBuf;

/// Make a study with two parallel 40-item forms
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido init memory-clinic --lang ja")]
pub struct Args {
    /// A new or empty folder
    dir: PathBuf,
    /// The language of the pages, reports and booklets
    #[arg(long, value_name = "en|ja", default_value = "en")]
    lang: Language,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let (seed, existing) = (self.seed.seed(), self.force.existing());
        let study = Study::init(&self.dir, self.lang, seed, existing, &terminal.progress("Making pictures"))?;
        let (dir, forms) = (self.dir.display().to_string(), study.form_names()?);
        terminal.finish(&json!({ "study": dir, "language": self.lang, "forms": forms }), || {
            format!("Made the study {dir}, with forms {}.\nTo give a test: pareido serve {dir}", forms.join(" and "))
        })
    }
}
