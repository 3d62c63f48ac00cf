//! `pareido form …`, and what its subcommands share.

mod blend;
mod import;
mod noise;
mod print;

use super::calibration::CalibrationOption;
use super::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_analysis::calibration;
use pareido_stimuli::dial::{Dial, Standing};
use pareido_stimuli::form::{CONTACT_SHEET, Form};
use serde_json::json;
use std::path::PathBuf;

/// Make, import or print a form: a folder of test pictures
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido form noise -o my-study/forms/C --seed 3")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Noise(noise::Args),
    Blend(blend::Args),
    Import(import::Args),
    Print(print::Args),
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self.command {
            Command::Noise(args) => args.run(terminal),
            Command::Blend(args) => args.run(terminal),
            Command::Import(args) => args.run(terminal),
            Command::Print(args) => args.run(terminal),
        }
    }
}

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

/// The powers that a calibration gives for this kind of picture, or else those that were typed.
pub fn dial(powers: Vec<f32>, calibration: &CalibrationOption, kind: &str, terminal: &Terminal) -> Result<Dial> {
    let Some(fit) = calibration.levels(calibration::Dial::Power, kind, terminal)? else {
        return Ok(Dial::nominal(powers));
    };
    Ok(Dial {
        powers: fit.levels.iter().map(|&level| level as f32).collect(),
        standing: if fit.simulated { Standing::Nominal } else { Standing::Calibrated },
        calibration: Some(serde_json::to_value(fit)?),
    })
}

/// Tells what a new form holds.
pub fn finish(form: &Form, terminal: &Terminal) -> Result<()> {
    let (result, summary) = describe(form);
    terminal.finish(&result, || summary)
}

/// As JSON, and in words.
pub fn describe(form: &Form) -> (serde_json::Value, String) {
    let (folder, sheet) = (form.folder.display().to_string(), form.folder.join(CONTACT_SHEET).display().to_string());
    let items = form.manifest.scored_items().count();
    let signal = form.manifest.signal_count();
    let practice = form.manifest.items.len() - items;
    let result =
        json!({ "form": folder, "items": items, "signal": signal, "practice": practice, "contact_sheet": sheet });
    (
        result,
        format!(
            "Wrote {folder}: {items} pictures, {signal} with a face, and {practice} for practice.\nSee them, with the answers, in {sheet}"
        ),
    )
}
