//! Who was tested, when, and how.

use super::contents::ParticipantReport;
use super::text::{FactList, clipped};
use crate::i18n::Words;
use maud::Markup;

const MAX_DETAILS: usize = 8;

/// In columns of text.
const ID_WIDTH: usize = 64;
const GROUP_WIDTH: usize = 30;
const VISIT_WIDTH: usize = 20;
const FORM_WIDTH: usize = 30;
const PROTOCOL_WIDTH: usize = 20;
const DETAIL_NAME_WIDTH: usize = 16;
/// The values of all the details share this.
const DETAILS_WIDTH: usize = 128;

pub fn heading(report: &ParticipantReport, words: Words) -> Markup {
    let participant = match &report.participant {
        Some(id) => clipped(id, ID_WIDTH),
        None => words.get("visit-rehearsal"),
    };
    let mut facts = FactList::default();
    facts.add(&words.get("visit-participant"), &participant);
    facts.add(&words.get("visit-group"), &clipped(&report.group, GROUP_WIDTH));
    facts.add(&words.get("visit-date"), report.visit.date.as_deref().unwrap_or_default());
    facts.add(&words.get("visit-visit"), &clipped(&report.visit.label, VISIT_WIDTH));
    facts.add(&words.get("visit-form"), &clipped(&report.visit.form, FORM_WIDTH));
    facts.add(&words.get("visit-protocol"), &how_given(report, words));

    let details: Vec<_> = report.details.iter().filter(|(_, value)| !value.is_empty()).take(MAX_DETAILS).collect();
    for (name, value) in &details {
        // The usual details have a translation, and a study's own keep their names.
        let label = words.find(&format!("detail-{name}"), &[]).unwrap_or_else(|| clipped(name, DETAIL_NAME_WIDTH));
        facts.add(&label, &clipped(value, DETAILS_WIDTH / details.len()));
    }
    facts.render()
}

/// The protocol, and whether the test was shortened or on paper.
fn how_given(report: &ParticipantReport, words: Words) -> String {
    let mut parts = vec![clipped(&report.protocol, PROTOCOL_WIDTH)];
    if let Some(test) = &report.shortened {
        parts.push(words.get(if test.adaptive { "visit-adaptive" } else { "visit-short" }));
    }
    if report.on_paper {
        parts.push(words.get("visit-on-paper"));
    }
    parts.join(", ")
}
