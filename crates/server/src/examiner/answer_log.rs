//! The table of answers on a session's page.

use super::desk::Desk;
use crate::failure::Result;
use maud::{Markup, html};
use pareido_core::scoring::{Outcome, Response};
use pareido_report::page::decimal;
use pareido_study::store::{Db, Stimulus, StoredAnswer};
use pareido_workflow::sessions::SessionProgress;
use std::collections::{BTreeMap, BTreeSet};

const MAX_ROWS: usize = 500;
const HEADS: [&str; 5] = ["log-picture", "log-answer", "log-outcome", "log-seconds", "log-remark"];

/// The latest first. A picture with a remark is listed even before it is answered.
pub fn table(desk: &Desk, db: &Db, progress: &SessionProgress, remarks: &BTreeMap<u32, String>) -> Result<Markup> {
    let answered = progress.answers.iter().map(|answer| answer.position);
    let positions: BTreeSet<u32> = answered.chain(remarks.keys().copied()).collect();
    if positions.is_empty() {
        return Ok(html! { p.empty { (desk.say("log-none")) } });
    }

    let rows = html! {
        @for &position in positions.iter().rev().take(MAX_ROWS) {
            tr {
                th scope="row" { (desk.picture_name(&progress.session, position)) }
                @match progress.answer_at(position) {
                    Some(answer) => (answer_cells(desk, answer, &db.stimulus(answer.stimulus)?)),
                    None => td colspan="3" {},
                }
                td { @if let Some(remark) = remarks.get(&position) { (remark) } }
            }
        }
    };
    Ok(html! {
        (desk.table(&HEADS, rows))
        @if positions.len() > MAX_ROWS {
            p.note { (desk.say_with("page-latest-only", [("count", MAX_ROWS.into())])) }
        }
    })
}

/// The response, its outcome and its time.
fn answer_cells(desk: &Desk, answer: &StoredAnswer, shown: &Stimulus) -> Markup {
    let outcome = shown.outcome(answer);
    let faces_reported = answer.score.count.unwrap_or(0);
    let has_false_face = answer.score.false_faces.is_some_and(|faces| faces > 0);
    let is_error = has_false_face || outcome.is_some_and(Outcome::is_error);
    let seconds = answer.rt_ms.map(|ms| ms / 1000.0);
    html! {
        td {
            (desk.say(&format!("common-{}", answer.response.name())))
            @if answer.response == Response::Yes && faces_reported > 1 { " ×" (faces_reported) }
            @if let Some(rating) = answer.rating { " " span.note { (desk.say("log-rating")) " " (rating) } }
        }
        td.error[is_error] { (outcome_name(desk, outcome, has_false_face)) }
        td { (decimal(seconds, 1)) }
    }
}

fn outcome_name(desk: &Desk, outcome: Option<Outcome>, has_false_face: bool) -> String {
    match outcome {
        Some(Outcome::Hit) if has_false_face => desk.say("outcome-hit-and-illusion"),
        Some(Outcome::Hit) => desk.say("outcome-hit"),
        Some(Outcome::Miss) => desk.say("outcome-miss"),
        Some(Outcome::Mislocated) => desk.say("outcome-mislocated"),
        Some(Outcome::FalseAlarm) => desk.say("outcome-illusion"),
        Some(Outcome::CorrectRejection) => desk.say("outcome-correct-no"),
        None => "–".into(),
    }
}
