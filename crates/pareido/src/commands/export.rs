use super::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pareido_analysis::comparable::LeftOut;
use pareido_jobs::study::Export;
use pareido_workflow::export::{Exported, FORMATS, Format, Include, Redcap};
use std::path::PathBuf;

/// Write a study's answers for R, Python, Excel, BIDS or REDCap
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido export my-study --format csv -o trials.csv
  pareido export my-study --format redcap --record-id study_id --event baseline_arm_1 -o redcap.csv")]
pub struct Args {
    /// The study's folder
    dir: PathBuf,
    /// [default: xlsx if the output ends in .xlsx, else csv]
    #[arg(long, value_parser = format_parser())]
    format: Option<Format>,
    /// The file to write, or for BIDS the folder
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Include notes, remarks and visit details, which could identify someone
    #[arg(long)]
    notes: bool,
    /// Include the date of each visit
    #[arg(long)]
    dates: bool,
    /// Include these imported columns, which are otherwise held back; `session` gives imported sessions' own names
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    include: Vec<String>,
    /// Include voided visits
    #[arg(long)]
    voided: bool,
    /// The name of the project's first field [default: record_id]
    #[arg(long, value_name = "NAME", help_heading = "REDCap")]
    record_id: Option<String>,
    /// The event of a longitudinal project, or a list with one event for each visit
    #[arg(long = "event", value_name = "LIST", value_delimiter = ',', help_heading = "REDCap")]
    events: Vec<String>,
    /// Add NACC's fields, for an imported form of 7 pictures with a face and 13 without
    #[arg(long, help_heading = "REDCap")]
    nacc: bool,
    #[command(flatten)]
    force: ForceOption,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let choices = FORMATS.iter().map(|format| PossibleValue::new(format.name).help(format.about));
    PossibleValuesParser::new(choices).try_map(|name| serde_json::from_value(name.into()))
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let has_redcap_options = self.record_id.is_some() || !self.events.is_empty() || self.nacc;
        let record_id = self.record_id.unwrap_or(Redcap::default().record_id);
        let job = Export {
            study: self.dir,
            format: self.format,
            include: Include { notes: self.notes, dates: self.dates, voided: self.voided, columns: self.include },
            redcap: has_redcap_options.then_some(Redcap { record_id, events: self.events, nacc: self.nacc }),
            output: self.output,
            force: self.force.force,
        };
        terminal.run(&job, describe)
    }
}

fn describe(done: &Exported) -> String {
    let whose = if done.simulated { "Simulated participants" } else { "Participants" };
    let mut text = format!("{whose}: {}. Sessions: {}. Trials: {}.\n", done.participants, done.sessions, done.trials);
    if !done.left_out.is_empty() {
        let columns = done.left_out.join(", ");
        text += &format!("Held back, since they may identify someone: {columns}. --include lets them out.\n");
    }
    for LeftOut { participant, session, reason, .. } in &done.visits_left_out {
        text += &format!("Left out a visit of {participant} ({reason}, {session}).\n");
    }
    for file in &done.files {
        text += &format!("Wrote {}\n", file.display());
    }
    text
}
