//! Evaluates a cohort in every way and writes the method report.

use crate::{Error, Result, Study};
use pareido_analysis::cohort::{self, Cohort, Plan, Settings};
use pareido_core::Progress;
use pareido_core::geometry::Mark;
use pareido_core::scoring::Outcome;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_report::method::{self, Findings, Replication};
use pareido_report::picture::Picture;
use std::collections::HashSet;

pub use pareido_report::method::{Fidelity, Illustrations};

/// A cohort's evaluation.
#[derive(Clone, Copy, Default)]
pub struct Request {
    pub settings: Settings,
    pub plan: Plan,
    pub seed: Seed,
}

pub struct MethodReport {
    pub html: String,
    /// For each cohort: its cross-validation, and a model fitted on all of it.
    pub findings: Vec<Findings>,
    pub replication: Replication,
}

impl Request {
    /// `cohorts` are the same people's own answers, their emulations, or both in that order. The paper's experiment is
    /// repeated on the last. Progress starts again for each cohort and for that experiment.
    pub fn report(
        &self,
        cohorts: &[Cohort],
        illustrations: &Illustrations,
        progress: Progress,
    ) -> Result<MethodReport> {
        let Request { settings, plan, seed } = *self;
        let last = cohorts.last().ok_or(cohort::Error::Empty)?;
        if cohorts.iter().any(|cohort| cohort.simulated != last.simulated) {
            return Err(Error::Refused("real and simulated people are never in one report; report each alone".into()));
        }
        let findings = cohorts.iter().map(|cohort| {
            let evaluation = cohort::evaluate(cohort, &settings, plan, seed, progress)?;
            Ok(Findings { evaluation, model: cohort::fit(cohort, &settings, seed)?, left_out: cohort.left_out.len() })
        });
        let findings = findings.collect::<Result<Vec<_>>>()?;
        let evaluation = cohort::paper_protocol(last, &settings, seed, progress)?;
        let replication =
            Replication { evaluation, maps: cohort::maps(last, &settings, seed), emulated: last.emulated };
        Ok(MethodReport { html: method::render(&findings, &replication, illustrations), findings, replication })
    }
}

impl Study {
    /// A face that was found and up to three illusions, from the positive group if possible and each on another picture of the cohort's form, with captions.
    /// There are none if the study does not hold that form.
    pub fn samples(&self, table: &TrialTable, cohort: &Cohort) -> Result<Vec<(Picture, String)>> {
        let Some(name) = self.form_names()?.into_iter().find(|name| Some(name) == cohort.form.as_ref()) else {
            return Ok(Vec::new());
        };
        let (form, mut samples, mut seen) = (self.form(&name)?, Vec::new(), HashSet::new());
        for (outcome, wanted, what) in
            [(Outcome::Hit, 1, "A real face, found"), (Outcome::FalseAlarm, 3, "An illusion, seen")]
        {
            let marked = table.marks.iter().map(|&(row, _)| row).filter(|&row| table.outcome(row) == Some(outcome));
            let mut marked: Vec<usize> = marked.collect();
            marked.sort_by_key(|&row| table.group.get(row) != cohort.positive);
            let items = marked
                .into_iter()
                .filter_map(|row| Some((row, form.manifest.items.iter().find(|item| item.id == table.item.get(row))?)));
            let fresh = items.filter(|&(row, item)| {
                let keys = [table.participant.get(row), item.id.as_str()];
                let is_fresh = !keys.iter().any(|key| seen.contains(key));
                seen.extend(keys.into_iter().filter(|_| is_fresh));
                is_fresh
            });
            for (row, item) in fresh.take(wanted) {
                let picture = crate::thumbnail::thumbnail(&form, item, table.marks_of(row).copied().collect(), 480)?;
                let who = format!("{} ({})", table.participant.get(row), table.group.get(row));
                samples.push(if table.emulated {
                    (as_detections(picture), format!("{what} by a detector that emulates {who}."))
                } else {
                    (picture, format!("{what} by {who}."))
                });
            }
        }
        Ok(samples)
    }
}

fn as_detections(picture: Picture) -> Picture {
    let outline = |mark: &Mark| if let Mark::Ellipse(outline) = mark { Some(*outline) } else { None };
    Picture { detections: picture.marks.iter().filter_map(outline).collect(), marks: Vec::new(), ..picture }
}
