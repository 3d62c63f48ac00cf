//! One participant: their visits, and correcting their record.

use super::desk::Desk;
use super::fields::{AsLoaded, DistinctBoxes, FieldValues, Posted};
use super::layout::{EditedForm, Section, card, group_list};
use super::reply::Done;
use crate::failure::Result;
use axum::Json;
use axum::extract::Path;
use maud::{Markup, html};
use pareido_report::participant::VisitResult;
use pareido_study::store::{Participant, Population};
use pareido_workflow::people::ParticipantEdits;
use pareido_workflow::visit::VisitWithAnswers;
use serde::Deserialize;

const MAX_VISITS: usize = 100;
const VISIT_HEADS: [&str; 7] =
    ["record-number", "record-date", "record-test", "record-state", "record-illusions", "record-hits", ""];

pub async fn page(desk: Desk, Path(key): Path<i64>) -> Result<Markup> {
    let person = desk.study().participant(key)?;
    let is_real = desk.study().population()? == Some(Population::REAL);
    let start_button = html! {
        @if is_real { a.button.primary href={ "start?participant=" (key) } { (desk.say("people-test")) } }
    };
    let content = html! {
        (desk.heading_in(Section::People, &person.id, start_button))
        (card(&desk.say("people-visits"), visit_list(&desk, &person)?))
        (card(&desk.say("person-record"), record_form(&desk, &person)?))
    };
    Ok(desk.page(&desk.say("person-title"), Section::People, content))
}

/// The latest first.
fn visit_list(desk: &Desk, person: &Participant) -> Result<Markup> {
    let visits = desk.study().visits_of(person.key)?;
    if visits.is_empty() {
        return Ok(html! { p.empty { (desk.say("person-no-visits")) } });
    }
    let rows = html! {
        @for record in visits.iter().rev().take(MAX_VISITS) {
            (visit_row(desk, &desk.study().answers_of(record.clone())?))
        }
    };
    Ok(html! {
        (desk.table(&VISIT_HEADS, rows))
        @if visits.len() > MAX_VISITS {
            p.note { (desk.say_with("page-latest-only", [("count", MAX_VISITS.into())])) }
        }
    })
}

fn visit_row(desk: &Desk, visit: &VisitWithAnswers) -> Markup {
    let record = &visit.record;
    let session = &record.session;
    let counts = VisitResult::of(&visit.table).counts;
    html! {
        tr.voided[session.is_voided()] {
            th scope="row" { (if record.name.is_empty() { "–" } else { &record.name }) }
            td { @if let Some(date) = session.date { (date) } @else { "–" } }
            td { (desk.test_name(session)) " " span.note { (desk.say(&format!("source-{}", session.source.name()))) } }
            td { (desk.status_pill(record)) " " span.note { (session.void_reason) } }
            td { (counts.false_alarms) " / " (counts.noises()) }
            td { (counts.hits) " / " (counts.signals()) }
            td.end {
                a.button href={ "sessions/" (session.key) } { (desk.say("record-open")) } " "
                a.button href={ "sessions/" (session.key) "/report" } { (desk.say("record-report")) }
            }
        }
    }
}

fn record_form(desk: &Desk, person: &Participant) -> Result<Markup> {
    let groups = desk.study().store.read(|db| db.groups())?;
    let action = format!("people/{}", person.key);
    let fields = html! {
        div.fields {
            (desk.field("people-id", html! { input name="id" value=(person.id) required; }))
            (desk.field("people-group", html! { input name="group" value=(person.group) list="groups"; }))
        }
        (desk.distinct_boxes())
        (desk.field("person-notes", html! { textarea name="notes" rows="3" { (person.notes) } }))
        p.note { (desk.say("people-no-names")) }
        (group_list(&groups))
        div.spread {
            (desk.submit("page-save"))
            a.danger href={ (action) "/erase" } { (desk.say("erase-link")) }
        }
    };
    Ok(EditedForm { action: &action, was: record_values(person), saves_on_leaving: false }.around(fields))
}

/// What [`record_form`] shows, by field.
fn record_values(person: &Participant) -> FieldValues {
    FieldValues::from([
        ("id".into(), person.id.clone()),
        ("group".into(), person.group.clone()),
        ("notes".into(), person.notes.clone()),
    ])
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RecordFields {
    id: String,
    group: String,
    notes: String,
    was: AsLoaded,
    #[serde(flatten)]
    distinct: DistinctBoxes,
}

pub async fn update(desk: Desk, Path(key): Path<i64>, Posted(fields): Posted<RecordFields>) -> Result<Json<Done>> {
    let edits = ParticipantEdits {
        id: fields.was.edit("id", fields.id),
        group: fields.was.edit("group", fields.group),
        notes: fields.was.edit("notes", fields.notes),
        distinct: fields.distinct.into(),
    };
    let id_in_heading = edits.id.was.clone();
    let person = desk.study().update_participant(key, edits)?;

    if id_in_heading.as_ref() == Some(&person.id) {
        Ok(Done::showing(record_values(&person)))
    } else {
        Ok(Done::go(format!("people/{key}")))
    }
}
