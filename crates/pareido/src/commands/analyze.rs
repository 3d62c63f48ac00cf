use super::data::DataArguments;
use super::options::ForceOption;
use crate::terminal::{Terminal, columns};
use anyhow::{Result, anyhow};
use pareido_analysis::detection::Scoring;
use pareido_analysis::summary::{CURVE_COLUMNS, Compare, Error, Measure, Settings, Summary};
use pareido_report::analysis::tables;
use pareido_workflow::analysis::{self, figures_folder, write_calibration, write_report, write_scores};
use pareido_workflow::data::Data;
use std::path::PathBuf;

/// Rows of one table in the terminal.
const MAX_ROWS: usize = 200;

/// Score a study or a table of trials: d′, criterion, ROC, rank tests, norms and psychometric curves
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido analyze my-study --report report.html
  pareido analyze my-study --compare lambda --within preprocess --scoring thesis
  pareido analyze trials.csv --column participant=subject --column truth=stimulus --value response:f=yes")]
pub struct Args {
    #[command(flatten)]
    data: DataArguments,
    /// Compare the levels of this column within people
    #[arg(long, value_name = "COLUMN")]
    compare: Option<String>,
    /// Compare separately for each value of this column
    #[arg(long, value_name = "COLUMN", requires = "compare")]
    within: Option<String>,
    /// The levels to compare, from low to high; all of them by default
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "compare", allow_hyphen_values = true)]
    levels: Vec<String>,
    /// What to compare: hits, rating and intensity by default; also false_alarms, false_faces, hit_rate, detection_rate,
    /// false_alarm_rate, d_prime, criterion, auc or median_rt_ms
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "compare")]
    measure: Vec<Measure>,
    /// What a yes counts as when it is marked away from the planted face
    #[arg(long, value_name = "RULE", default_value = "standard")]
    scoring: Rule,
    /// Pool all visits, even if they are incomplete, shortened or under other protocols
    #[arg(long)]
    all_visits: bool,
    /// Write a report, and beside it a folder with its figures as SVG
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write each person's scores as a table
    #[arg(long, value_name = "FILE.csv")]
    scores: Option<PathBuf>,
    /// Write the psychometric curves, for the form commands' --calibration
    #[arg(long, value_name = "FILE.json")]
    calibration: Option<PathBuf>,
    #[command(flatten)]
    force: ForceOption,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rule {
    /// A face missed, but still a yes for d′, the criterion and the ROC curve
    Standard,
    /// A false alarm, as in Endo's thesis
    Thesis,
    /// A hit: the place is not assessed
    YesNo,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let existing = self.force.existing();
        let figures = self.report.as_deref().map(figures_folder);
        let outputs: Vec<_> = [&self.calibration, &self.scores, &self.report, &figures].into_iter().flatten().collect();
        outputs.iter().try_for_each(|path| self.data.check_output(path, existing))?;

        let named = self.compare.iter().chain(&self.within).map(String::as_str);
        let conditions: Vec<_> = named.chain(CURVE_COLUMNS).collect();
        let data = self.data.load(&["truth"], &conditions, terminal)?;
        let summary = Summary::of(&data.table, &self.settings()).map_err(|error| self.explain(error, &data))?;
        if let Some(path) = &self.calibration {
            write_calibration(&summary, path, existing)?;
        }
        if let Some(path) = &self.scores {
            data.write(|| write_scores(&summary, path, existing))?;
        }
        if let Some(path) = &self.report {
            let report = analysis::report(&data.table, &summary, &self.data.name(), data.study.as_ref(), &data.notes)?;
            data.write(|| write_report(report, path, existing))?;
        }
        let written = outputs.iter().map(|path| format!("Wrote {}\n", path.display()));
        terminal.finish(&summary, || describe(&summary) + &written.collect::<String>())
    }

    fn settings(&self) -> Settings {
        let scoring = match self.scoring {
            Rule::Standard => Scoring::Standard,
            Rule::Thesis => Scoring::Thesis,
            Rule::YesNo => Scoring::YesNo,
        };
        let measures = if self.measure.is_empty() { Measure::THESIS.into() } else { self.measure.clone() };
        let (within, levels) = (self.within.clone(), self.levels.clone());
        let compare = self.compare.clone().map(|column| Compare { column, within, levels, measures });
        Settings { scoring, compare, calibrates: self.calibration.is_some(), all_visits: self.all_visits }
    }

    fn explain(&self, error: Error, data: &Data) -> anyhow::Error {
        let known = data.table.conditions.keys().chain(&data.unread).map(String::as_str);
        let known: Vec<_> = known.chain(["form", "session"]).collect();
        let choices = matches!(error, Error::NoColumn(_)).then(|| format!("; choose from {}", known.join(", ")));
        anyhow!("{}: {error}{}", self.data.name(), choices.unwrap_or_default())
    }
}

fn describe(summary: &Summary) -> String {
    let flags = [(summary.simulated, " The people are simulated."), (summary.emulated, " The answers are emulated.")];
    let flags: String = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, words)| *words).collect();
    let mut text = format!("Participants: {}. Trials: {}.{flags}\n", summary.participants.len(), summary.trials);
    summary.notes.iter().for_each(|note| text += &format!("{note}\n"));
    if !summary.left_out.is_empty() {
        text += "To analyse others, choose them as in --where protocol=NAME or --where visit_status=shortened, or pool \
            all with --all-visits.\n";
    }
    let shown = [tables::participants, tables::comparisons, tables::trends, tables::group_comparisons, tables::curves];
    for table in shown.map(|table| table(summary)).into_iter().filter(|table| table.len > 0) {
        let (title, table) = (table.title, table.text(MAX_ROWS));
        text += &format!("\n{title}\n{}\n", columns(&table.head, table.rows).trim_end());
        table.notes.iter().for_each(|note| text += &format!("{note}\n"));
    }
    text + "\n"
}
