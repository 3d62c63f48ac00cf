//! One participant: their visits, correcting their record, and erasing it.

use super::layout::{card, form, heading};
use super::{Desk, Done, Fields};
use crate::failure::Result;
use axum::extract::Path;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_core::scoring::Outcome;
use pareido_study::store::{Participant, Population};
use pareido_workflow::Error;
use pareido_workflow::people::as_typed;
use pareido_workflow::visit::Visit;

const MAX_VISITS: usize = 100;

pub async fn page(desk: Desk, Path(key): Path<i64>) -> Result<Markup> {
    let (study, person) = (desk.study(), desk.study().participant(key)?);
    let (sessions, groups) = (study.store.read(|db| db.sessions_of(key))?, study.store.read(|db| db.groups())?);
    let is_real = study.population()? == Some(Population::default());
    let rows =
        html! { @for session in sessions.iter().rev().take(MAX_VISITS) { (row(&desk, &study.visit(session.key)?)) } };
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
        (desk.field("person-notes", html! { textarea name="notes" rows="3" { (person.notes) } }))
        p.note { (desk.say("people-no-names")) }
        (desk.group_list(&groups))
        div.spread {
            (desk.submit("page-save")) a.danger href={ "people/" (key) "/erase" } { (desk.say("erase-link")) }
        }
    };
    let start =
        html! { @if is_real { a.button.primary href={ "start?participant=" (key) } { (desk.say("people-test")) } } };
    let content = html! {
        (heading(Some(("./", &desk.say("people-title"))), &person.id, start))
        (card(&desk.say("people-visits"), visits))
        (card(&desk.say("person-record"), form(&format!("people/{key}"), record)))
    };
    Ok(desk.page(&desk.say("person-title"), "./", content))
}

fn row(desk: &Desk, Visit { session, table, .. }: &Visit) -> Markup {
    let count =
        |of: &[Outcome]| (0..table.len()).filter(|&row| table.outcome(row).is_some_and(|is| of.contains(&is))).count();
    html! {
        tr {
            th scope="row" { (if session.label.is_empty() { "–" } else { &session.label }) }
            td { (session.date().unwrap_or("–".into())) }
            td { (desk.test_name(session)) " " span.note { (desk.say(&format!("source-{}", session.source.name()))) } }
            td { (desk.state_pill(session.state)) }
            td { (count(&[Outcome::FalseAlarm])) " / " (count(&[Outcome::FalseAlarm, Outcome::CorrectRejection])) }
            td { (count(&[Outcome::Hit])) " / " (count(&[Outcome::Hit, Outcome::Miss, Outcome::Mislocated])) }
            td.end {
                a.button href={ "sessions/" (session.key) } { (desk.say("record-open")) } " "
                a.button href={ "sessions/" (session.key) "/report" } { (desk.say("record-report")) }
            }
        }
    }
}

pub async fn update(desk: Desk, Path(key): Path<i64>, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let [id, group, notes] = ["id", "group", "notes"].map(|name| fields.get(name).to_owned());
    let is_renamed = desk.study().participant(key)?.id != id;
    desk.study().update_participant(Participant { key, id, group, notes })?;
    Ok(if is_renamed { Done::go(format!("people/{key}")) } else { Done::stay() })
}

/// Shows what will go.
pub async fn erasure(desk: Desk, Path(key): Path<i64>) -> Result<Markup> {
    let (study, person) = (desk.study(), desk.study().participant(key)?);
    let (visits, derived) = (study.store.read(|db| db.sessions_of(key))?.len(), study.derived_from(&person.id)?);
    let (back, others) = (format!("people/{key}"), study.other_files()?);
    let named = |id, names: &[String]| desk.say_with(id, [("names", names.join(", ").into())]);
    let confirmation = html! {
        ul {
            li { (desk.say("erase-record")) }
            li { (desk.say_with("erase-visits", [("count", visits.into())])) }
            @if !derived.forms.is_empty() { li { (named("erase-forms", &derived.forms)) } }
            @if !derived.models.is_empty() { li { (named("erase-models", &derived.models)) } }
        }
        div.flag {
            p { (desk.say("erase-remains")) }
            @if !others.is_empty() { p { (named("erase-other-files", &others)) } }
            @if !derived.unreadable.is_empty() { p { (named("erase-unreadable", &derived.unreadable)) } }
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
    if as_typed(fields.get("id")) != as_typed(&id) {
        return Err(Error::declined("not-confirmed", id).into());
    }
    desk.study().erase(key)?;
    Ok(Done::go("./".into()))
}
