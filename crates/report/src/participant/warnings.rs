//! The two texts that say what is amiss with a visit: the flags at the top, and the sentence for the clinic letter.

use super::contents::ParticipantReport;
use super::text::clipped;
use crate::i18n::{Value, Words};
use maud::{Markup, html};
use pareido_core::visit::Status;

/// In columns of text.
const REASON_WIDTH: usize = 100;

/// Nothing if all is well.
pub fn flags(report: &ParticipantReport, words: Words) -> Markup {
    let values = [
        ("shown", report.visit.shown.into()),
        ("planned", report.visit.planned.unwrap_or_default().into()),
        ("reason", clipped(&report.stop_reason, REASON_WIDTH).into()),
        ("void", clipped(&report.void_reason, REASON_WIDTH).into()),
        ("right", report.practice.right.into()),
        ("of", report.practice.shown.into()),
    ];
    let ids = flag_ids(report);
    html! { @if !ids.is_empty() { p.flag role="note" { b { (paragraph(&ids, &values, words)) } } } }
}

fn flag_ids(report: &ParticipantReport) -> Vec<&'static str> {
    let visit = &report.visit;
    let mut ids = Vec::new();
    if visit.status == Status::Voided {
        ids.push("visit-flag-voided");
    }
    if report.participant.is_none() {
        ids.push("visit-flag-rehearsal");
    }
    if report.emulated {
        ids.push("visit-flag-emulated");
    }
    if report.practice.is_failed() {
        ids.push("visit-flag-practice");
    }
    if visit.status == Status::Incomplete {
        if report.under_way && visit.planned.is_some() {
            ids.push("visit-flag-under-way");
        } else if visit.is_cut_short() {
            ids.push("visit-flag-incomplete");
        } else {
            ids.push("visit-flag-too-few");
        }
        if !report.stop_reason.is_empty() {
            ids.push("visit-flag-reason");
        }
    }
    ids
}

/// It is copied out of the page, so it carries its own warnings.
pub fn letter(report: &ParticipantReport, words: Words) -> String {
    let visit = &report.visit;
    let values = [
        // The messages leave the date out when it is "none".
        ("date", visit.date.as_deref().unwrap_or("none").into()),
        ("shown", visit.shown.into()),
        ("planned", visit.planned.unwrap_or_default().into()),
        ("illusions", visit.counts.false_alarms.into()),
        ("noises", visit.counts.noises().into()),
        ("hits", visit.counts.hits.into()),
        ("signals", visit.counts.signals().into()),
        ("count", (visit.timeouts + visit.skips).into()),
        ("beside", visit.illusions_beside_faces.into()),
    ];
    paragraph(&letter_ids(report), &values, words)
}

fn letter_ids(report: &ParticipantReport) -> Vec<&'static str> {
    let visit = &report.visit;
    let has_answer = visit.counts.noises() + visit.counts.signals() > 0.0;
    let mut ids = Vec::new();
    if report.simulated {
        ids.push("visit-letter-simulated");
    }
    if report.emulated {
        ids.push("visit-flag-emulated");
    }
    ids.push(if has_answer { "visit-letter-result" } else { "visit-letter-no-result" });
    if visit.illusions_beside_faces > 0 {
        ids.push("visit-letter-beside");
    }
    if has_answer && visit.timeouts + visit.skips > 0 {
        ids.push("visit-letter-unanswered");
    }
    match visit.status {
        Status::Incomplete if visit.is_cut_short() => ids.push("visit-letter-cut-short"),
        Status::Incomplete => ids.push("visit-letter-incomplete"),
        Status::Voided => ids.push("visit-letter-voided"),
        _ => {}
    }
    if report.practice.is_failed() {
        ids.push("visit-letter-practice");
    }
    ids.push("visit-letter-caveat");
    ids
}

/// These messages, one after another. Each takes what it needs of the values.
fn paragraph(ids: &[&str], values: &[(&str, Value)], words: Words) -> String {
    let sentences: Vec<String> = ids.iter().map(|id| words.with(id, values)).collect();
    sentences.join(" ")
}
