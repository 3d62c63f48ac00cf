use super::data::DataArguments;
use super::options::ForceOption;
use crate::terminal::{Terminal, columns};
use anyhow::Result;
use pareido_analysis::detection::Scoring;
use pareido_analysis::summary::{CompareSettings, Measure, SummarySettings};
use pareido_jobs::analyze::{Analysis, Analyze};
use pareido_report::analysis::tables;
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
        let scoring = match self.scoring {
            Rule::Standard => Scoring::Standard,
            Rule::Thesis => Scoring::Thesis,
            Rule::YesNo => Scoring::YesNo,
        };
        let compare = self.compare.map(|column| CompareSettings {
            column,
            within: self.within,
            levels: self.levels,
            measures: self.measure,
        });
        let job = Analyze {
            data: self.data.into_source(),
            settings: SummarySettings { scoring, compare, all_visits: self.all_visits, ..SummarySettings::default() },
            report: self.report,
            scores: self.scores,
            calibration: self.calibration,
            force: self.force.force,
        };
        terminal.run(&job, describe)
    }
}

fn describe(analysis: &Analysis) -> String {
    let summary = analysis.summary();
    let mut text = format!("Participants: {}. Trials: {}.", summary.participants.len(), summary.trials);
    if summary.simulated {
        text += " The people are simulated.";
    }
    if summary.emulated {
        text += " The answers are emulated.";
    }
    text += "\n";
    for note in &summary.notes {
        text += &format!("{note}\n");
    }
    if !summary.left_out.is_empty() {
        text += "To analyse others, choose them as in --where protocol=NAME or --where visit_status=shortened, or pool \
            all with --all-visits.\n";
    }

    let shown = [tables::participants, tables::comparisons, tables::trends, tables::group_comparisons, tables::curves];
    for table in shown.map(|table_of| table_of(summary)).into_iter().filter(|table| table.len > 0) {
        let title = table.title;
        let table = table.text(MAX_ROWS);
        text += &format!("\n{title}\n{}\n", columns(&table.head, table.rows).trim_end());
        for note in &table.notes {
            text += &format!("{note}\n");
        }
    }
    text += "\n";
    for path in &analysis.written {
        text += &format!("Wrote {}\n", path.display());
    }
    text
}
