use super::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::{Result, ensure};
use pareido_analysis::alike::LeftOut;
use pareido_workflow::Study;
use pareido_workflow::export::{Format, Include, Redcap};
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
    #[arg(long)]
    format: Option<Kind>,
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
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "REDCap")]
    event: Vec<String>,
    /// Add NACC's fields, for an imported form of 7 pictures with a face and 13 without
    #[arg(long, help_heading = "REDCap")]
    nacc: bool,
    #[command(flatten)]
    force: ForceOption,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// One row per answer; marks go in a file beside it
    Csv,
    /// The same as a workbook
    Xlsx,
    /// A behavioural dataset
    Bids,
    /// One row of scores per session; its data dictionary goes in a file beside it
    Redcap,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let is_workbook = self.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xlsx"));
        let kind = self.format.unwrap_or(if is_workbook { Kind::Xlsx } else { Kind::Csv });
        let has_redcap_options = self.record_id.is_some() || !self.event.is_empty() || self.nacc;
        ensure!(kind == Kind::Redcap || !has_redcap_options, "--record-id, --event and --nacc need --format redcap");
        let format = match kind {
            Kind::Csv => Format::Csv,
            Kind::Xlsx => Format::Xlsx,
            Kind::Bids => Format::Bids,
            Kind::Redcap => {
                let record_id = self.record_id.unwrap_or_else(|| "record_id".into());
                Format::Redcap(Redcap { record_id, events: self.event, nacc: self.nacc })
            }
        };
        let include = Include { notes: self.notes, dates: self.dates, voided: self.voided, columns: self.include };
        let done = Study::open(&self.dir)?.export(&format, &include, &self.output, self.force.existing())?;
        terminal.finish(&done, || {
            let whose = if done.simulated { "Simulated participants" } else { "Participants" };
            let mut text =
                format!("{whose}: {}. Sessions: {}. Trials: {}.\n", done.participants, done.sessions, done.trials);
            if !done.left_out.is_empty() {
                let columns = done.left_out.join(", ");
                text += &format!("Held back, since they may identify someone: {columns}. --include lets them out.\n");
            }
            for LeftOut { participant, session, reason, .. } in &done.visits_left_out {
                text += &format!("Left out a visit of {participant} ({reason}, {session}).\n");
            }
            done.files.iter().for_each(|file| text += &format!("Wrote {}\n", file.display()));
            text
        })
    }
}
