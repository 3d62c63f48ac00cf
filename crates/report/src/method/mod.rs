//! The method report: how well a test tells one group from the others, written for a clinician.

mod background;
mod held_out;
mod inputs;
mod paper;
mod phrases;
mod plots;

pub use inputs::{CohortFindings, Illustrations, Replication};
pub use phrases::{auc_with_interval, headcount, length};

use crate::page::Page;
use maud::html;
use pareido_analysis::cohort::{Headcount, PaperEvaluation};

/// `findings` holds those of people's own answers, of their emulations, or both; the first leads the page.
pub fn render(findings: &[CohortFindings], replication: &Replication, illustrations: &Illustrations) -> String {
    let PaperEvaluation { positive, people, .. } = &replication.evaluation;
    let simulated = findings.iter().any(|of_cohort| of_cohort.model.simulated);
    let title = format!("How well the test tells group {positive} from {}", others(people, positive));
    let body = html! {
        section.lead { @for of_cohort in findings { (held_out::verdict(of_cohort)) } }
        (background::glossary(positive))
        (background::samples(&illustrations.samples))
        @for of_cohort in findings {
            @if of_cohort.model.emulated { (background::emulation(illustrations.fidelity)) }
            (held_out::section(of_cohort))
        }
        (paper::section(replication))
        (background::limits(people))
        @if let Some(leading) = findings.first() { (held_out::methods(leading)) }
    };
    Page::new(&title, &headcount(people), simulated).render(body)
}

/// The other side of the comparison, which is named if it is one group.
fn others(people: &Headcount, positive: &str) -> String {
    let other_groups: Vec<&String> = people.groups.keys().filter(|group| *group != positive).collect();
    match other_groups[..] {
        [only] => format!("group {only}"),
        _ => "the other groups".to_owned(),
    }
}
