//! What the commands that make a form share.

use crate::commands::options::ForceOption;
use pareido_jobs::forms::WrittenForm;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct OutputOptions {
    /// The folder to make; inside a study's forms/, it joins that study
    #[arg(short, long, value_name = "FORM")]
    pub output: PathBuf,
    /// Who made your pictures, and their licence, for the manifest; may be repeated
    #[arg(long, value_name = "TEXT", display_order = 798)]
    pub credit: Vec<String>,
    #[command(flatten)]
    pub force: ForceOption,
}

pub fn describe(written: &WrittenForm) -> String {
    let WrittenForm { items, signal, practice, .. } = written;
    format!(
        "Wrote {}: {items} pictures, {signal} with a face, and {practice} for practice.\nSee them, with the answers, in {}",
        written.form.display(),
        written.contact_sheet.display()
    )
}
