//! What a session's page asks for and sends while it is open.

use super::{Desk, Done, Fields};
use crate::assets;
use crate::failure::Result;
use crate::presence::Presence;
use axum::extract::Path;
use axum::response::Response;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_core::scoring::{Outcome, Response as Answered};
use pareido_report::page::decimal;
use pareido_study::store::{Answer, Session, Source, State, Stimulus};
use pareido_workflow::Error;
use pareido_workflow::sessions::{Command, Standing, Submission};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const MAX_LOG_ROWS: usize = 500;

pub async fn state(desk: Desk, Path(key): Path<i64>) -> Result<Json<Value>> {
    Ok(Json(describe(&desk, &desk.study().standing(key)?)?))
}

/// `assets/examiner/console.js` documents the fields.
pub fn describe(desk: &Desk, standing: &Standing) -> Result<Value> {
    let (session, (done, planned)) = (&standing.session, standing.scored());
    let presence = desk.app.presence.of(session.key);
    let remarks = desk.study().store.read(|db| db.remarks(session.key))?;
    let total = if session.state == State::Finished { done } else { planned };
    let counts = [("done", done.into()), ("total", total.into())];
    let is_bound = session.plan.is_adaptive() && session.state != State::Finished;
    let (state, state_name) = desk.standing_of(&desk.study().store.read(|db| db.visit(session.clone()))?);
    Ok(json!({
        "state": state,
        "state_name": state_name,
        "summary": desk.say_with(if is_bound { "live-progress-adaptive" } else { "live-progress" }, counts),
        "share": done as f64 / total.max(1) as f64,
        "presence": whereabouts(desk, session, presence.as_ref()),
        "problem": presence.and_then(|presence| presence.failure).map(|failure| failure.message(desk.words)),
        "next": standing.due.first(),
        "last": standing.answers.last().map(|last| json!({ "position": last.position, "attempt": last.attempt })),
        "remarks": remarks,
        "log": log(desk, standing, &remarks)?.into_string(),
    }))
}

fn whereabouts(desk: &Desk, session: &Session, presence: Option<&Presence>) -> String {
    match presence {
        _ if session.is_voided() || session.source == Source::Table => String::new(),
        _ if session.state == State::Stopped => {
            desk.say_with("live-stopped", [("reason", (&session.stop_reason).into())])
        }
        _ if session.state == State::Finished => desk.say("live-finished"),
        _ if session.token.is_none() => String::new(),
        None => desk.say("presence-none"),
        Some(presence) if !presence.is_connected() => desk.say("presence-lost"),
        Some(presence) => {
            let known = desk.words.find(&format!("presence-at-{}", presence.screen), &[]);
            known.unwrap_or_else(|| desk.say("presence-connected"))
        }
    }
}

pub fn picture_name(desk: &Desk, session: &Session, position: u32) -> String {
    let practice = || desk.say_with("log-practice", [("number", (position + 1).into())]);
    session.plan.trial_at(position).map_or_else(practice, |trial| trial.to_string())
}

/// The latest first. A picture with a remark is listed even before it is answered.
fn log(desk: &Desk, standing: &Standing, remarks: &BTreeMap<u32, String>) -> Result<Markup> {
    let session = &standing.session;
    desk.study().store.read(|db| {
        let answered = standing.answers.iter().map(|answer| answer.position);
        let positions: BTreeSet<u32> = answered.chain(remarks.keys().copied()).collect();
        let rows = html! {
            @for &position in positions.iter().rev().take(MAX_LOG_ROWS) {
                tr {
                    th scope="row" { (picture_name(desk, session, position)) }
                    @match standing.answer_at(position) {
                        Some(answer) => (cells(desk, answer, &db.stimulus(answer.stimulus)?)),
                        None => td colspan="3" {},
                    }
                    td { @if let Some(said) = remarks.get(&position) { (said) } }
                }
            }
        };
        let heads = ["log-picture", "log-answer", "log-outcome", "log-seconds", "log-remark"];
        Ok(html! {
            @if positions.is_empty() { p.empty { (desk.say("log-none")) } } @else { (desk.table(&heads, rows)) }
            @if positions.len() > MAX_LOG_ROWS {
                p.note { (desk.say_with("page-latest-only", [("count", MAX_LOG_ROWS.into())])) }
            }
        })
    })
}

fn cells(desk: &Desk, answer: &Answer, shown: &Stimulus) -> Markup {
    let outcome = shown.outcome(answer);
    let name = outcome.map(|outcome| match outcome {
        Outcome::Hit => desk.say("outcome-hit"),
        Outcome::Miss => desk.say("outcome-miss"),
        Outcome::Mislocated => desk.say("outcome-mislocated"),
        Outcome::FalseAlarm => desk.say("outcome-illusion"),
        Outcome::CorrectRejection => desk.say("outcome-correct-no"),
    });
    html! {
        td {
            (desk.say(&format!("common-{}", answer.response.name())))
            @if let Some(count) = answer.score.count.filter(|&count| count > 1 && answer.response == Answered::Yes) {
                " ×" (count)
            }
            @if let Some(rating) = answer.rating { " " span.note { (desk.say("log-rating")) " " (rating) } }
        }
        @let has_false_face = answer.score.false_faces.is_some_and(|faces| faces > 0);
        td.error[has_false_face || outcome.is_some_and(Outcome::is_error)] {
            @if outcome == Some(Outcome::Hit) && has_false_face {
                (desk.say("outcome-hit-and-illusion"))
            } @else {
                (name.unwrap_or("–".into()))
            }
        }
        td { (decimal(answer.rt_ms.map(|ms| ms / 1000.0), 1)) }
    }
}

pub async fn picture(desk: Desk, Path((key, position)): Path<(i64, u32)>) -> Result<Response> {
    Ok(assets::png(desk.study().picture_at(&desk.study().standing(key)?.session, position)?))
}

pub async fn command(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let number = |name| fields.get(name).parse().map_err(|_| Error::Missing(format!("such {name}")));
    let command = match fields.get("command") {
        "pause" => Command::Pause,
        "resume" => Command::Resume,
        "stop" => Command::Stop { reason: fields.get("reason").into() },
        "undo" => Command::Undo { position: number("position")?, attempt: number("attempt")? },
        "remark" => Command::Remark { position: number("position")?, text: fields.edit("text", &fields.was()) },
        _ => return Err(Error::Missing("such command".into()).into()),
    };
    desk.study().command(key, command)?;
    Ok(Done::stay())
}

pub async fn answer(desk: Desk, Path(key): Path<i64>, Json(answer): Json<Submission>) -> Result<Json<Done>> {
    desk.study().enter_answer(key, answer)?;
    Ok(Done::stay())
}
