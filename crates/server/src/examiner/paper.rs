//! The score sheet of a test that was given on paper.

use super::layout::{card, form};
use super::live::picture_name;
use super::{Desk, Done, Fields};
use crate::failure::Result;
use axum::extract::Path;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_workflow::sessions::{PaperAnswer, Standing};

/// The sheet's columns: the key that chooses each, its heading, the response and whether it found the face.
const CHOICES: [(&str, &str, Response, bool); 5] = [
    ("n", "common-no", Response::No, true),
    ("y", "common-yes", Response::Yes, true),
    ("e", "paper-elsewhere", Response::Yes, false),
    ("t", "common-timeout", Response::Timeout, true),
    ("s", "common-skipped", Response::Skipped, true),
];

pub fn sheet(desk: &Desk, standing: &Standing) -> Result<Markup> {
    let session = &standing.session;
    let rows = html! {
        @for (position, &stimulus) in (0..).zip(&session.plan.stimuli) {
            @let has_face = desk.study().store.read(|db| db.stimulus(stimulus))?.truth == Some(Truth::Signal);
            @let (name, held) = (picture_name(desk, session, position), standing.answer_at(position));
            @let keyed = held.map(|held| (held.response, held.located != Some(false)));
            tr {
                th scope="row" { (name) }
                @for (key, heading, response, located) in CHOICES {
                    td {
                        @if has_face || located {
                            label {
                                input type="radio" name={ "answer." (position) } value=(key)
                                    checked[keyed == Some((response, located))]
                                    aria-label={ (name) ": " (desk.say(heading)) };
                            }
                        }
                    }
                }
                td {
                    input type="number" name={ "count." (position) } min="1" max="99" tabindex="-1"
                        value=[held.and_then(|held| held.count).filter(|&count| count > 1)]
                        aria-label={ (name) ": " (desk.say("paper-count")) };
                }
            }
        }
    };
    let heads: Vec<_> =
        ["log-picture"].into_iter().chain(CHOICES.map(|choice| choice.1)).chain(["paper-count"]).collect();
    let fields = html! {
        div.fields {
            (desk.field("paper-date", html! { input type="date" name="date" required value=[session.date()]; }))
        }
        p.note { (desk.say("paper-hint")) }
        (desk.table(&heads, rows))
        div.actions { (desk.submit("paper-save")) }
    };
    Ok(html! {
        div #sheet { (card(&desk.say("paper-title"), form(&format!("sessions/{}/sheet", session.key), fields))) }
        script type="module" src="/assets/examiner/sheet.js" {}
    })
}

pub async fn key_in(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let line = |position| {
        let chosen = fields.get(&format!("answer.{position}"));
        let (_, _, response, located) = CHOICES.into_iter().find(|choice| choice.0 == chosen)?;
        Some(PaperAnswer { response, located, count: fields.get(&format!("count.{position}")).parse().unwrap_or(1) })
    };
    let lines: Vec<_> = (0..desk.study().standing(key)?.session.plan.stimuli.len()).map(line).collect();
    desk.study().key_in(key, fields.get("date"), &lines)?;
    Ok(Done::go(format!("sessions/{key}")))
}
