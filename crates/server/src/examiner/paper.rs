//! The score sheet of a test that was given on paper.

use super::layout::{EditedForm, card};
use super::live::picture_name;
use super::{Desk, Done, Fields, Values};
use crate::failure::Result;
use axum::extract::Path;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_workflow::edit::Edit;
use pareido_workflow::sessions::{PaperAnswer, Standing};

/// The sheet's columns: the key that chooses each, its heading, the response and whether it found the face.
const CHOICES: [(&str, &str, Response, bool); 5] = [
    ("n", "common-no", Response::No, true),
    ("y", "common-yes", Response::Yes, true),
    ("e", "paper-elsewhere", Response::Yes, false),
    ("t", "common-timeout", Response::Timeout, true),
    ("s", "common-skipped", Response::Skipped, true),
];

/// What the sheet shows, by field.
fn values(standing: &Standing) -> Values {
    let mut values = Values::new();
    values.insert("date".into(), standing.session.date.map(|date| date.to_string()).unwrap_or_default());
    for position in 0..standing.session.plan.stimuli.len() as u32 {
        let line = standing.answer_at(position).map(PaperAnswer::of);
        let choice =
            line.and_then(|line| CHOICES.iter().find(|choice| (choice.2, choice.3) == (line.response, line.located)));
        let count = line.map(|line| line.count).filter(|&count| count > 1);
        values.insert(format!("answer.{position}"), choice.map_or("", |choice| choice.0).into());
        values.insert(format!("count.{position}"), count.map(|count| count.to_string()).unwrap_or_default());
    }
    values
}

/// The line that the fields give for a position.
fn line(values: &Values, position: usize) -> Option<PaperAnswer> {
    let chosen = values.get(&format!("answer.{position}"))?;
    let (_, _, response, located) = CHOICES.into_iter().find(|choice| choice.0 == chosen)?;
    let count = values.get(&format!("count.{position}")).and_then(|count| count.parse().ok());
    Some(PaperAnswer { response, located, count: count.unwrap_or(1) })
}

pub fn sheet(desk: &Desk, standing: &Standing) -> Result<Markup> {
    let session = &standing.session;
    let was = values(standing);
    let rows = html! {
        @for (position, &stimulus) in (0..).zip(&session.plan.stimuli) {
            @let has_face = desk.study().store.read(|db| db.stimulus(stimulus))?.truth == Some(Truth::Signal);
            @let name = picture_name(desk, session, position);
            tr {
                th scope="row" { (name) }
                @for (key, heading, _, located) in CHOICES {
                    td {
                        @if has_face || located {
                            label {
                                input type="radio" name={ "answer." (position) } value=(key)
                                    checked[was[&format!("answer.{position}")] == key]
                                    aria-label={ (name) ": " (desk.say(heading)) };
                            }
                        }
                    }
                }
                td {
                    input type="number" name={ "count." (position) } min="1" max="99" tabindex="-1"
                        value=(was[&format!("count.{position}")])
                        aria-label={ (name) ": " (desk.say("paper-count")) };
                }
            }
        }
    };
    let heads: Vec<_> =
        ["log-picture"].into_iter().chain(CHOICES.map(|choice| choice.1)).chain(["paper-count"]).collect();
    let fields = html! {
        div.fields {
            (desk.field("paper-date", html! { input type="date" name="date" required value=[session.date]; }))
        }
        p.note { (desk.say("paper-hint")) }
        (desk.table(&heads, rows))
        div.actions { (desk.submit("paper-save")) }
    };
    let action = format!("sessions/{}/sheet", session.key);
    let edited = EditedForm { action: &action, was, saves_on_leaving: false };
    Ok(html! {
        div #sheet { (card(&desk.say("paper-title"), edited.around(fields))) }
        script type="module" src="/assets/examiner/sheet.js" {}
    })
}

pub async fn key_in(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let was = fields.was();
    let edit = |position| Edit { was: fields.has("was").then(|| line(&was, position)), now: line(&fields.0, position) };
    let lines: Vec<_> = (0..desk.study().standing(key)?.session.plan.stimuli.len()).map(edit).collect();
    desk.study().key_in(key, fields.edit("date", &was), &lines)?;
    Ok(Done::go(format!("sessions/{key}")))
}
