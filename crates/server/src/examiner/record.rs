//! The part of a session's page that puts its record right: details and notes, voiding, and moving it.

use super::desk::Desk;
use super::fields::{AsLoaded, Details, FieldValues, Posted, detail_field, if_valid};
use super::layout::{EditedForm, card, form};
use super::reply::Done;
use crate::failure::Result;
use axum::Json;
use axum::extract::Path;
use indexmap::IndexMap;
use maud::{Markup, html};
use pareido_study::store::{Session, SessionSource};
use pareido_workflow::sessions::VisitEdits;
use serde::Deserialize;

/// The ids of the messages that are offered as a reason. Any other can be typed.
const VOID_REASONS: [&str; 4] = ["void-false-start", "void-wrong-form", "void-twice", "void-unreliable"];

/// What [`notes_card`] shows, by field.
fn notes_values(desk: &Desk, session: &Session) -> FieldValues {
    let mut values = FieldValues::new();
    for name in &desk.study().settings.visit_details {
        values.insert(detail_field(name), session.details.get(name).cloned().unwrap_or_default());
    }
    values.insert("notes".into(), session.notes.clone());
    if session.source == SessionSource::Table {
        values.insert("date".into(), session.date.map(|date| date.to_string()).unwrap_or_default());
    }
    values
}

pub fn notes_card(desk: &Desk, session: &Session) -> Markup {
    let fields = html! {
        @if session.source == SessionSource::Table {
            (desk.field("paper-date", html! { input type="date" name="date" value=[session.date]; }))
        }
        (desk.detail_fields(&session.details))
        (desk.field("person-notes", html! { textarea name="notes" rows="2" { (session.notes) } }))
        button { (desk.say("page-save")) }
    };
    let action = format!("sessions/{}", session.key);
    let edited = EditedForm { action: &action, was: notes_values(desk, session), saves_on_leaving: true };
    card(&desk.say("start-details"), edited.around(fields))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NotesFields {
    /// Only an imported visit has it.
    date: Option<String>,
    notes: String,
    was: AsLoaded,
    #[serde(flatten)]
    details: Details,
}

impl From<NotesFields> for VisitEdits {
    fn from(fields: NotesFields) -> VisitEdits {
        let was = fields.was;
        let mut details = IndexMap::new();
        for (name, typed) in fields.details.0 {
            let edit = was.edit(&detail_field(&name), typed);
            details.insert(name, edit);
        }
        let date = fields.date.map(|date| was.edit("date", date));
        VisitEdits { details, notes: was.edit("notes", fields.notes), date }
    }
}

pub async fn update(desk: Desk, Path(key): Path<i64>, Posted(fields): Posted<NotesFields>) -> Result<Json<Done>> {
    let session = desk.study().update_visit(key, fields.into())?;
    Ok(Done::showing(notes_values(&desk, &session)))
}

pub fn voided_banner(desk: &Desk, session: &Session) -> Result<Markup> {
    let made_from_it = desk.study().made_from_visit(session.key)?;
    let content = html! {
        p { (desk.say_with("void-banner", [("reason", (&session.void_reason).into())])) }
        @if !made_from_it.is_empty() {
            p { (desk.say_with("void-still-used", [("names", made_from_it.join(", ").into())])) }
        }
        button { (desk.say("void-restore")) }
    };
    Ok(html! { div.flag #voided { (form(&format!("sessions/{}/restore", session.key), content)) } })
}

/// `owner` is the key of the participant whose visit it is now.
pub fn corrections_card(desk: &Desk, session: &Session, owner: i64) -> Markup {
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

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct VoidFields {
    reason: String,
}

pub async fn void(desk: Desk, Path(key): Path<i64>, Posted(fields): Posted<VoidFields>) -> Result<Json<Done>> {
    desk.study().void_visit(key, &fields.reason)?;
    Ok(Done::go(format!("sessions/{key}")))
}

pub async fn restore(desk: Desk, Path(key): Path<i64>) -> Result<Json<Done>> {
    desk.study().restore_visit(key)?;
    Ok(Done::go(format!("sessions/{key}")))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MoveFields {
    /// The key of the participant whose visit it was when the page was loaded.
    #[serde(deserialize_with = "if_valid")]
    from: Option<i64>,
    /// The id of the one who is to have it.
    participant: String,
}

pub async fn move_visit(desk: Desk, Path(key): Path<i64>, Posted(fields): Posted<MoveFields>) -> Result<Json<Done>> {
    desk.study().move_visit(key, fields.from, &fields.participant)?;
    Ok(Done::go(format!("sessions/{key}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examiner::fields::read;
    use pareido_workflow::edit::Edit;

    #[test]
    fn each_edit_knows_what_its_field_held() {
        let fields: NotesFields = read(r#"was={"detail.age":"70"}&detail.age=71&notes=tired&other=1"#).unwrap();
        let edits = VisitEdits::from(fields);
        let age = Edit { was: Some("70".into()), now: "71".into() };
        assert_eq!(Vec::from_iter(edits.details), [("age".into(), age)]);
        assert_eq!(edits.notes, Edit::to("tired".into()));
        assert_eq!(edits.date, None);
    }
}
