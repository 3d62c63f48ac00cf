//! The part of a session's page that puts its record right: details and notes, voiding, and moving it.

use super::layout::{EditedForm, card, form};
use super::{Desk, Done, Fields, Values};
use crate::failure::Result;
use axum::extract::Path;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_study::store::{Session, Source};
use pareido_workflow::sessions::VisitNotes;

const VOID_REASONS: [&str; 4] = ["void-false-start", "void-wrong-form", "void-twice", "void-unreliable"];

/// What [`notes`] shows, by field.
fn values(desk: &Desk, session: &Session) -> Values {
    let mut values = Values::new();
    for name in &desk.study().settings.visit_details {
        values.insert(format!("detail.{name}"), session.details.get(name).cloned().unwrap_or_default());
    }
    values.insert("notes".into(), session.notes.clone());
    if session.source == Source::Table {
        values.insert("date".into(), session.date.map(|date| date.to_string()).unwrap_or_default());
    }
    values
}

pub fn notes(desk: &Desk, session: &Session) -> Markup {
    let fields = html! {
        @if session.source == Source::Table {
            (desk.field("paper-date", html! { input type="date" name="date" value=[session.date]; }))
        }
        (desk.detail_fields(&session.details))
        (desk.field("person-notes", html! { textarea name="notes" rows="2" { (session.notes) } }))
        button { (desk.say("page-save")) }
    };
    let action = format!("sessions/{}", session.key);
    let edited = EditedForm { action: &action, was: values(desk, session), saves_on_leaving: true };
    card(&desk.say("start-details"), edited.around(fields))
}

pub async fn update(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let was = fields.was();
    let details = fields.details().into_keys().map(|name| {
        let edit = fields.edit(&format!("detail.{name}"), &was);
        (name, edit)
    });
    let date = fields.has("date").then(|| fields.edit("date", &was));
    let edited = VisitNotes { details: details.collect(), notes: fields.edit("notes", &was), date };
    Ok(Done::showing(values(&desk, &desk.study().update_visit(key, edited)?)))
}

/// The banner of a voided visit.
pub fn voided(desk: &Desk, session: &Session) -> Result<Markup> {
    let users = desk.study().made_from_visit(session.key)?;
    let content = html! {
        p { (desk.say_with("void-banner", [("reason", (&session.void_reason).into())])) }
        @if !users.is_empty() { p { (desk.say_with("void-still-used", [("names", users.join(", ").into())])) } }
        button { (desk.say("void-restore")) }
    };
    Ok(html! { div.flag #voided { (form(&format!("sessions/{}/restore", session.key), content)) } })
}

pub fn corrections(desk: &Desk, session: &Session, owner: i64) -> Markup {
    let voiding = html! {
        p.note { (desk.say("void-text")) }
        (desk.field("void-reason", html! { input name="reason" list="void-reasons" required maxlength="200"; }))
        datalist #void-reasons { @for reason in VOID_REASONS { option value=(desk.say(reason)) {} } }
        button { (desk.say("void-button")) }
    };
    let moving = html! {
        input type="hidden" name="from" value=(owner);
        (desk.field("record-move-to", html! { input name="participant" required; }))
        button { (desk.say("record-move")) }
    };
    let content = html! {
        @if !session.is_voided() {
            details {
                summary { (desk.say("void-title")) }
                (form(&format!("sessions/{}/void", session.key), voiding))
            }
        }
        details {
            summary { (desk.say("record-wrong-person")) }
            (form(&format!("sessions/{}/move", session.key), moving))
        }
    };
    card(&desk.say("record-put-right"), content)
}

pub async fn void(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    desk.study().void_visit(key, fields.get("reason"))?;
    Ok(Done::go(format!("sessions/{key}")))
}

pub async fn restore(desk: Desk, Path(key): Path<i64>) -> Result<Json<Done>> {
    desk.study().restore_visit(key)?;
    Ok(Done::go(format!("sessions/{key}")))
}

pub async fn move_visit(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    desk.study().move_visit(key, fields.get("from").parse().ok(), fields.get("participant"))?;
    Ok(Done::go(format!("sessions/{key}")))
}
