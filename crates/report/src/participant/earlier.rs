//! A table of the participant's last few visits before this one.

use super::result::VisitResult;
use super::text::clipped;
use crate::i18n::Words;
use crate::page::{decimal, table};
use maud::{Markup, html};
use pareido_core::visit::Status;

const MAX_VISITS: usize = 4;
const COLUMN_IDS: [&str; 6] =
    ["visit-date", "visit-form", "visit-illusions", "visit-hits", "visit-timeouts", "visit-d-prime"];

/// In columns of text.
const VISIT_WIDTH: usize = 16;
const FORM_WIDTH: usize = 20;

/// `visits` are from first to latest.
pub fn earlier_visits(visits: &[VisitResult], words: Words) -> Markup {
    let latest = &visits[visits.len().saturating_sub(MAX_VISITS)..];
    let title_id = if latest.len() < visits.len() { "visit-earlier-more" } else { "visit-earlier" };
    let head = COLUMN_IDS.map(|id| words.get(id));
    html! {
        @if !latest.is_empty() {
            h2 { (words.with(title_id, &[("shown", latest.len().into()), ("of", visits.len().into())])) }
            (table(&head.each_ref().map(String::as_str), latest.iter().map(|visit| row(visit, words))))
        }
    }
}

fn row(visit: &VisitResult, words: Words) -> Vec<String> {
    let counts = &visit.counts;
    vec![
        row_heading(visit, words),
        clipped(&visit.form, FORM_WIDTH),
        format!("{} / {}", counts.false_alarms, counts.noises()),
        format!("{} / {}", counts.hits, counts.signals()),
        visit.timeouts.to_string(),
        decimal(counts.d_prime().map(|d_prime| d_prime.value), 2),
    ]
}

/// The visit's date, or else its name; and its status, unless it is complete.
fn row_heading(visit: &VisitResult, words: Words) -> String {
    let when = match &visit.date {
        Some(date) => date.clone(),
        None => format!("{} {}", words.get("visit-visit"), clipped(&visit.label, VISIT_WIDTH)),
    };
    match visit.status {
        Status::Complete => when,
        status => format!("{when} ({})", words.get(&format!("visit-{}", status.name()))),
    }
}
