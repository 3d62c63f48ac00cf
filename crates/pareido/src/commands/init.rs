use super::options::{ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_core::language::Language;
use pareido_jobs::study::InitStudy;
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
        let job = InitStudy { language: self.lang, seed: self.seed.seed(), output: self.dir, force: self.force.force };
        terminal.run(&job, |made| {
            let dir = made.study.display();
            format!(
                "Made the study {dir}, with forms {}.\nTo give a test: pareido serve {dir}",
                made.forms.join(" and ")
            )
        })
    }
}
