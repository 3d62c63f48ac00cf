use crate::commands::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_core::language::Language;
use pareido_stimuli::form::Form;
use pareido_workflow::booklet::{self, Layout, Paper};
use serde_json::json;
use std::path::PathBuf;

/// Make a PDF for testing on paper: a booklet at true size, a score sheet and a key
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido form print my-study/forms/A -o booklet.pdf --paper letter")]
pub struct Args {
    form: PathBuf,
    #[arg(short, long, value_name = "FILE.pdf")]
    output: PathBuf,
    /// a4 or letter; pictures are the same size on both
    #[arg(long, default_value = "a4")]
    paper: Paper,
    /// en or ja [default: that of the form's study, or else en]
    #[arg(long)]
    lang: Option<Language>,
    /// The printed width of a picture; its height is at most three quarters of this
    #[arg(long, value_name = "MM", default_value_t = Layout::default().width_mm)]
    width: f32,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        self.force.existing().check(&self.output)?;
        let form = Form::open(&self.form)?;
        let language = self.lang.unwrap_or_else(|| booklet::language_of(&form));
        let pdf = booklet::pdf(&form, &form.name(), Layout { paper: self.paper, language, width_mm: self.width })?;
        pareido_files::write(&self.output, self.force.existing(), &pdf)?;
        let (file, pictures) = (self.output.display().to_string(), form.manifest.items.len());
        terminal.finish(&json!({ "file": file, "pictures": pictures }), || {
            format!("Wrote {file}: {pictures} pictures, a score sheet and a key. Print it single-sided, at actual size (100%).")
        })
    }
}
