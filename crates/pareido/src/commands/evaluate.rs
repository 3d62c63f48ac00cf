use super::cohort::{CohortArguments, caveat};
use super::options::ForceOption;
use crate::terminal::{Terminal, columns};
use anyhow::Result;
use pareido_analysis::cohort::{Evaluation, EvaluationPlan, PaperEvaluation};
use pareido_jobs::cohort::{Evaluate, Evaluated, HeldOut, HeldOutResults};
use pareido_report::method::{auc_with_interval, headcount, length};
use pareido_report::page::{decimal, percent};
use std::path::PathBuf;

/// Measure how well a test tells one group from the others, beside chance and the baselines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido evaluate clinic --positive DLB --max-items 20 --report accuracy.html")]
pub struct Args {
    #[command(flatten)]
    cohort: CohortArguments,
    /// Whom to hold out
    #[arg(long, default_value = "people")]
    protocol: Protocol,
    /// Give the adaptive test's accuracy as the main result
    #[arg(long, conflicts_with = "protocol")]
    adaptive: bool,
    /// How often to redraw the five folds [default: 20, or fewer for a large cohort]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeats: Option<u32>,
    /// Compare with the counts of errors only, leaving out the paper's methods
    #[arg(long)]
    quick: bool,
    /// Also write a report of both protocols
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    force: ForceOption,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Protocol {
    /// Whole people of every group, with the items built from their patterns
    People,
    /// Each positive person in turn, as the paper does; it flatters
    Paper,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let job = Evaluate {
            settings: self.cohort.settings()?,
            seed: self.cohort.seed.seed(),
            cohort: self.cohort.into_source(),
            validation: EvaluationPlan { repeats: self.repeats.map(|repeats| repeats as usize), quick: self.quick },
            protocol: match self.protocol {
                Protocol::People => HeldOut::People,
                Protocol::Paper => HeldOut::Paper,
            },
            adaptive: self.adaptive,
            report: self.report,
            force: self.force.force,
        };
        terminal.run(&job, |evaluated| describe(evaluated, &job))
    }
}

fn describe(evaluated: &Evaluated, job: &Evaluate) -> String {
    let (group, people, results) = match &evaluated.results {
        HeldOutResults::People(evaluation) => (&evaluation.positive, &evaluation.people, describe_folds(evaluation)),
        HeldOutResults::Paper(evaluation) => (&evaluation.positive, &evaluation.people, describe_papers(evaluation)),
    };
    let caveat = caveat(evaluated.simulated, evaluated.emulated);
    let mut text = format!("{caveat}Group {group} among {}.\n{results}", headcount(people));
    if let Some(path) = &job.report {
        text += &format!("\nWrote {}", path.display());
    }
    text
}

fn describe_folds(evaluation: &Evaluation) -> String {
    let Evaluation { accuracy, repeats, folds, .. } = evaluation;
    let mut rows = Vec::new();
    for row in &evaluation.methods {
        rows.push(vec![row.method.name().into(), length(row.items), auc_with_interval(row.auc)]);
    }
    rows.push(vec!["Chance".into(), String::new(), decimal(evaluation.chance, 2)]);
    format!(
        "{repeats} × {folds}-fold cross-validation over whole people, with 95% intervals.\n\n{}\n{}: sensitivity {}, specificity {}.",
        columns(&["method", "items", "AUC"], rows),
        evaluation.method.name(),
        share_with_interval(accuracy.sensitivity, accuracy.sensitivity_interval),
        share_with_interval(accuracy.specificity, accuracy.specificity_interval),
    )
}

fn share_with_interval(share: f64, [low, high]: [f64; 2]) -> String {
    format!("{} ({} to {})", percent(share), percent(low), percent(high))
}

fn describe_papers(evaluation: &PaperEvaluation) -> String {
    let mut rows = Vec::new();
    for row in &evaluation.methods {
        let published = format!("{} on {}", decimal(row.published_map, 4), length(row.published_items));
        rows.push(vec![row.method.name().into(), length(row.items), decimal(row.map, 3), published]);
    }
    let published_chance = decimal(PaperEvaluation::PUBLISHED_CHANCE, 3);
    rows.push(vec!["Chance".into(), String::new(), decimal(evaluation.chance, 3), published_chance]);
    format!(
        "The paper's protocol: {} people held out in turn, among {} sets of answers.\n\n{}\nThis protocol flatters: it \
         queries only the positive group, on pictures that may hold their own patterns.",
        evaluation.held_out.len(),
        evaluation.models,
        columns(&["method", "items", "mAP", "in the paper"], rows),
    )
}
