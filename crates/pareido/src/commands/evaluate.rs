use super::cohort::{CohortArguments, caveat};
use super::options::ForceOption;
use crate::terminal::{Terminal, columns};
use anyhow::Result;
use pareido_analysis::alike::LeftOut;
use pareido_analysis::cohort::{self, Cohort, Evaluation, Method, PaperEvaluation, Plan};
use pareido_report::method::{auc_with_interval, headcount, length};
use pareido_report::page::{decimal, percent};
use pareido_workflow::method_report::{Illustrations, Request};
use serde::Serialize;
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

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Protocol {
    /// Whole people of every group, with the items built from their patterns
    People,
    /// Each positive person in turn, as the paper does; it flatters
    Paper,
}

#[derive(Serialize)]
struct Output<'a, T> {
    protocol: Protocol,
    simulated: bool,
    emulated: bool,
    form: Option<&'a str>,
    left_out: Vec<&'a str>,
    visits_left_out: &'a [LeftOut],
    #[serde(flatten)]
    evaluation: &'a T,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let (settings, seed) = (self.cohort.settings()?, self.cohort.seed.seed());
        if self.adaptive && settings.method != Method::Shrunk {
            return Err(cohort::Error::NotAdaptive.into());
        }
        self.report.iter().try_for_each(|path| self.cohort.data.check_output(path, self.force.existing()))?;
        let (data, cohort) = self.cohort.load(terminal)?;
        let plan = Plan { repeats: self.repeats.map(|repeats| repeats as usize), quick: self.quick };
        let progress = terminal.progress("Evaluating");
        let (mut held_out, mut paper) = (None, None);
        if let Some(path) = &self.report {
            let samples = data.study.as_ref().map(|study| study.samples(&data.table, &cohort)).transpose()?;
            let illustrations = Illustrations { samples: samples.unwrap_or_default(), fidelity: None };
            let mut report =
                Request { settings, plan, seed }.report(std::slice::from_ref(&cohort), &illustrations, &progress)?;
            data.write(|| Ok(pareido_files::write_private(path, self.force.existing(), report.html.as_bytes())?))?;
            (held_out, paper) =
                (report.findings.pop().map(|found| found.evaluation), Some(report.replication.evaluation));
        }
        drop(data);
        if self.protocol == Protocol::Paper {
            let paper = paper.map_or_else(|| cohort::paper_protocol(&cohort, &settings, seed, &progress), Ok)?;
            drop(progress);
            return self.finish(terminal, &cohort, &paper, paper_summary(&paper));
        }
        let held_out = held_out.map_or_else(|| cohort::evaluate(&cohort, &settings, plan, seed, &progress), Ok)?;
        drop(progress);
        let held_out = if self.adaptive { held_out.led_by_adaptive() } else { held_out };
        self.finish(terminal, &cohort, &held_out, summary(&held_out))
    }

    fn finish(&self, terminal: &Terminal, cohort: &Cohort, evaluation: &impl Serialize, summary: String) -> Result<()> {
        let Cohort { simulated, emulated, .. } = *cohort;
        let output = Output {
            protocol: self.protocol,
            simulated,
            emulated,
            form: cohort.form.as_deref(),
            left_out: cohort.left_out_ids(),
            visits_left_out: &cohort.left_out,
            evaluation,
        };
        terminal.finish(&output, || {
            let wrote = self.report.as_ref().map_or(String::new(), |path| format!("\nWrote {}", path.display()));
            format!(
                "{}Group {} among {}.\n{summary}{wrote}",
                caveat(simulated, emulated),
                cohort.positive,
                headcount(&cohort.people)
            )
        })
    }
}

fn summary(evaluation: &Evaluation) -> String {
    let Evaluation { accuracy, repeats, folds, .. } = evaluation;
    let rows = evaluation
        .methods
        .iter()
        .map(|row| vec![row.method.name().into(), length(row.items), auc_with_interval(row.auc)]);
    let chance = vec!["Chance".into(), String::new(), decimal(evaluation.chance, 2)];
    let share =
        |value: f64, [low, high]: [f64; 2]| format!("{} ({} to {})", percent(value), percent(low), percent(high));
    format!(
        "{repeats} × {folds}-fold cross-validation over whole people, with 95% intervals.\n\n{}\n{}: sensitivity {}, specificity {}.",
        columns(&["method", "items", "AUC"], rows.chain([chance])),
        evaluation.method.name(),
        share(accuracy.sensitivity, accuracy.sensitivity_interval),
        share(accuracy.specificity, accuracy.specificity_interval),
    )
}

fn paper_summary(evaluation: &PaperEvaluation) -> String {
    let rows = evaluation.methods.iter().map(|row| {
        let published = format!("{} on {}", decimal(row.published_map, 4), length(row.published_items));
        vec![row.method.name().into(), length(row.items), decimal(row.map, 3), published]
    });
    let chance = vec![
        "Chance".into(),
        String::new(),
        decimal(evaluation.chance, 3),
        decimal(PaperEvaluation::PUBLISHED_CHANCE, 3),
    ];
    format!(
        "The paper's protocol: {} people held out in turn, among {} sets of answers.\n\n{}\nThis protocol flatters: it \
         queries only the positive group, on pictures that may hold their own patterns.",
        evaluation.held_out.len(),
        evaluation.models,
        columns(&["method", "items", "mAP", "in the paper"], rows.chain([chance])),
    )
}
