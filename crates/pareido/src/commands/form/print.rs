use crate::commands::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_core::language::Language;
use pareido_jobs::forms::{PrintForm, Printed};
use pareido_workflow::booklet::{BookletLayout, Paper};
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
    #[arg(long = "width", value_name = "MM", default_value_t = BookletLayout::default().width_mm)]
    width_mm: f32,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let job = PrintForm {
            form: self.form,
            paper: self.paper,
            language: self.lang,
            width_mm: self.width_mm,
            output: self.output,
            force: self.force.force,
        };
        terminal.run(&job, describe)
    }
}

fn describe(Printed { file, pictures }: &Printed) -> String {
    let file = file.display();
    format!("Wrote {file}: {pictures} pictures, a score sheet and a key. Print it single-sided, at actual size (100%).")
}
