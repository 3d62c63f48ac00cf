//! Evaluates a cohort in every way and writes the method report.

use crate::thumbnail::thumbnail;
use crate::{Error, Result, Study};
use pareido_analysis::cohort::{self, Cohort, EvaluationPlan, FitSettings};
use pareido_core::Progress;
use pareido_core::geometry::Mark;
use pareido_core::scoring::Outcome;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_report::method::{self, CohortFindings, Replication};
use pareido_report::picture::AnnotatedPicture;
use std::collections::HashSet;

pub use pareido_report::method::Illustrations;

const SAMPLE_SIDE_PX: u32 = 480;

/// How the cohorts of a report are evaluated.
#[derive(Clone, Copy, Default)]
pub struct ReportSettings {
    pub settings: FitSettings,
    pub validation: EvaluationPlan,
    pub seed: Seed,
}

pub struct MethodReport {
    pub html: String,
    /// For each cohort: its cross-validation, and a model fitted on all of it.
    pub findings: Vec<CohortFindings>,
    pub replication: Replication,
}

impl ReportSettings {
    /// `cohorts` are the same people's own answers, their emulations, or both in that order. The paper's experiment is
    /// repeated on the last. Progress starts again for each cohort and for that experiment.
    pub fn report(
        &self,
        cohorts: &[Cohort],
        illustrations: &Illustrations,
        progress: Progress,
    ) -> Result<MethodReport> {
        let ReportSettings { settings, validation, seed } = *self;
        let last = cohorts.last().ok_or(cohort::Error::Empty)?;
        if cohorts.iter().any(|cohort| cohort.simulated != last.simulated) {
            return Err(Error::Refused("real and simulated people are never in one report; report each alone".into()));
        }

        let mut findings = Vec::new();
        for cohort in cohorts {
            let evaluation = cohort::evaluate(cohort, &settings, validation, seed, progress)?;
            let model = cohort::fit(cohort, &settings, seed)?;
            findings.push(CohortFindings { evaluation, model, left_out: cohort.left_out.len() });
        }
        let evaluation = cohort::paper_protocol(last, &settings, seed, progress)?;
        let replication =
            Replication { evaluation, maps: cohort::maps(last, &settings, seed), emulated: last.emulated };
        Ok(MethodReport { html: method::render(&findings, &replication, illustrations), findings, replication })
    }
}

/// Marked pictures of one outcome, to show in a report.
struct SampleKind {
    outcome: Outcome,
    most: usize,
    caption: &'static str,
}

const SAMPLE_KINDS: [SampleKind; 2] = [
    SampleKind { outcome: Outcome::Hit, most: 1, caption: "A real face, found" },
    SampleKind { outcome: Outcome::FalseAlarm, most: 3, caption: "An illusion, seen" },
];

impl Study {
    /// A face that was found and up to three illusions, with captions. Each is another person's, on another picture of
    /// the cohort's form, and from the positive group if possible. There are none if the study lacks that form.
    pub fn samples(&self, table: &TrialTable, cohort: &Cohort) -> Result<Vec<(AnnotatedPicture, String)>> {
        let Some(name) = self.form_names()?.into_iter().find(|name| Some(name) == cohort.form.as_ref()) else {
            return Ok(Vec::new());
        };
        let form = self.form(&name)?;
        let mut samples = Vec::new();
        let mut people_shown = HashSet::new();
        let mut items_shown = HashSet::new();
        for kind in SAMPLE_KINDS {
            let enough = samples.len() + kind.most;
            for row in marked_rows(table, kind.outcome, &cohort.positive) {
                let person = table.participant.get(row);
                let Some(item) = form.manifest.items.iter().find(|item| item.id == table.item.get(row)) else {
                    continue;
                };
                if people_shown.contains(person) || items_shown.contains(&item.id) {
                    continue;
                }
                people_shown.insert(person);
                items_shown.insert(&item.id);
                let picture = thumbnail(&form, item, table.marks_of(row).copied().collect(), SAMPLE_SIDE_PX)?;
                let who = format!("{person} ({})", table.group.get(row));
                samples.push(if table.emulated {
                    (as_detections(picture), format!("{} by a detector that emulates {who}.", kind.caption))
                } else {
                    (picture, format!("{} by {who}.", kind.caption))
                });
                if samples.len() == enough {
                    break;
                }
            }
        }
        Ok(samples)
    }
}

/// The rows of that outcome that have marks, with the positive group's first.
fn marked_rows(table: &TrialTable, outcome: Outcome, positive: &str) -> Vec<usize> {
    let mut rows: Vec<usize> = table.marks.iter().map(|&(row, _)| row).collect();
    rows.retain(|&row| table.outcome(row) == Some(outcome));
    rows.sort_by_key(|&row| table.group.get(row) != positive);
    rows
}

fn as_detections(picture: AnnotatedPicture) -> AnnotatedPicture {
    let outline = |mark: &Mark| if let Mark::Ellipse(outline) = mark { Some(*outline) } else { None };
    AnnotatedPicture { detections: picture.marks.iter().filter_map(outline).collect(), marks: Vec::new(), ..picture }
}
