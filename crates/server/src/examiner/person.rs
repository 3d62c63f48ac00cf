//! One participant: their visits, correcting their record, and erasing it.

use super::layout::{EditedForm, card, form, heading};
use super::{Desk, Done, Fields, Values};
use crate::failure::Result;
use axum::extract::Path;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_core::names;
use pareido_report::participant::VisitResult;
use pareido_study::store::{Participant, Population};
use pareido_workflow::Error;
use pareido_workflow::people::Record;
use pareido_workflow::visit::VisitAnswers;
use std::path::PathBuf;

const MAX_VISITS: usize = 100;

pub async fn page(desk: Desk, Path(key): Path<i64>) -> Result<Markup> {
    let (study, person) = (desk.study(), desk.study().participant(key)?);
    let sessions = study.visits_of(key)?;
    let groups = study.store.read(|db| db.groups())?;
    let is_real = study.population()? == Some(Population::default());
    let rows = html! { @for visit in sessions.iter().rev().take(MAX_VISITS) { (row(&desk, &study.answers_of(visit.clone())?)) } };
    let heads = ["record-number", "record-date", "record-test", "record-state", "record-illusions", "record-hits", ""];
    let visits = html! {
        @if sessions.is_empty() { p.empty { (desk.say("person-no-visits")) } } @else { (desk.table(&heads, rows)) }
        @if sessions.len() > MAX_VISITS {
            p.note { (desk.say_with("page-latest-only", [("count", MAX_VISITS.into())])) }
        }
    };
    let record = html! {
        div.fields {
            (desk.field("people-id", html! { input name="id" value=(person.id) required; }))
            (desk.field("people-group", html! { input name="group" value=(person.group) list="groups"; }))
        }
        (desk.distinct_boxes())
        (desk.field("person-notes", html! { textarea name="notes" rows="3" { (person.notes) } }))
        p.note { (desk.say("people-no-names")) }
        (desk.group_list(&groups))
        div.spread {
            (desk.submit("page-save")) a.danger href={ "people/" (key) "/erase" } { (desk.say("erase-link")) }
        }
    };
    let start =
        html! { @if is_real { a.button.primary href={ "start?participant=" (key) } { (desk.say("people-test")) } } };
    let action = format!("people/{key}");
    let edited = EditedForm { action: &action, was: values(&person), saves_on_leaving: false };
    let content = html! {
        (heading(Some(("./", &desk.say("people-title"))), &person.id, start))
        (card(&desk.say("people-visits"), visits))
        (card(&desk.say("person-record"), edited.around(record)))
    };
    Ok(desk.page(&desk.say("person-title"), "./", content))
}

/// What the record's form shows, by field.
fn values(person: &Participant) -> Values {
    let fields = [("id", &person.id), ("group", &person.group), ("notes", &person.notes)];
    fields.into_iter().map(|(name, value)| (name.into(), value.clone())).collect()
}

fn row(desk: &Desk, VisitAnswers { record, table, .. }: &VisitAnswers) -> Markup {
    let session = &record.session;
    let counts = VisitResult::of(table).counts;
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

pub async fn update(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let was = fields.was();
    let [id, group, notes] = ["id", "group", "notes"].map(|name| fields.edit(name, &was));
    let person = desk.study().update_participant(key, Record { id, group, notes, distinct: fields.distinct() })?;
    // The page's heading shows the id.
    let is_renamed = was.get("id") != Some(&person.id);
    Ok(if is_renamed { Done::go(format!("people/{key}")) } else { Done::showing(values(&person)) })
}

/// Shows what will go.
pub async fn erasure(desk: Desk, Path(key): Path<i64>) -> Result<Markup> {
    let (study, person) = (desk.study(), desk.study().participant(key)?);
    let visits = study.visits_of(key)?.len();
    let derived = study.derived_from(&person)?;
    let models: Vec<PathBuf> = derived.models.into_iter().map(|(path, _)| path).collect();
    let back = format!("people/{key}");
    let named = |id, paths: &[PathBuf]| {
        let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        desk.say_with(id, [("names", names.join(", ").into())])
    };
    let confirmation = html! {
        ul {
            li { (desk.say("erase-record")) }
            li { (desk.say_with("erase-visits", [("count", visits.into())])) }
            @if !derived.forms.is_empty() { li { (named("erase-forms", &derived.forms)) } }
            @if !models.is_empty() { li { (named("erase-models", &models)) } }
        }
        div.flag {
            p { (desk.say("erase-remains")) }
            @if !derived.other_files.is_empty() { p { (named("erase-other-files", &derived.other_files)) } }
            @if !derived.foreign.is_empty() { p { (named("erase-foreign", &derived.foreign)) } }
        }
        div.fields { (desk.field("erase-confirm", html! { input name="id" required; })) }
        div.actions { button.danger { (desk.say("erase-button")) } a.button href=(back) { (desk.say("page-cancel")) } }
    };
    let content = html! {
        (heading(Some((&back, &person.id)), desk.say_with("erase-heading", [("id", (&person.id).into())]), html! {}))
        (card(&desk.say("erase-what"), form(&format!("{back}/erase"), confirmation)))
    };
    Ok(desk.page(&desk.say("person-title"), "./", content))
}

pub async fn erase(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let id = desk.study().participant(key)?.id;
    if names::tidy(fields.get("id")) != names::tidy(&id) {
        return Err(Error::declined("not-confirmed", id).into());
    }
    desk.study().erase(key)?;
    Ok(Done::go("./".into()))
}
