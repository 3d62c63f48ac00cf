//! The first page: tests under way, and the list of participants.

use super::layout::{card, form, heading};
use super::{Desk, Done, Fields, link};
use crate::failure::Result;
use axum::extract::Query;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_core::names;
use pareido_core::visit::Status;
use pareido_study::store::{Db, FormLengths, Participant, Population, VisitRecord};

const PAGE_SIZE: u32 = 50;
const MAX_UNDER_WAY: u32 = 12;

pub async fn page(desk: Desk, Query(query): Query<Fields>) -> Result<Markup> {
    let (search, page) = (names::tidy(query.get("search")), u32::from(query.get("page").parse::<u16>().unwrap_or(0)));
    let content = desk.study().store.read(|db| -> Result<Markup> {
        let found = db.search_participants(&search, page * PAGE_SIZE, PAGE_SIZE + 1)?;
        let (groups, is_real) = (db.groups()?, db.admit(Population::default()).is_ok());
        let count: u32 = groups.iter().map(|(_, people)| people).sum();
        let lengths = &mut FormLengths::default();
        let rows = html! {
            @for person in found.iter().take(PAGE_SIZE as usize) { (row(&desk, person, db.visits_of(person.key, lengths)?, is_real)) }
        };
        Ok(html! {
            (heading(None, desk.say("people-title"), html! { a.button href="start" { (desk.say("people-rehearse")) } }))
            @if is_real { (new_participant(&desk, &groups)) }
            (under_way(&desk, db)?)
            section.card {
                div.spread {
                    h2 { (desk.say_with("people-count", [("count", count.into())])) }
                    form.inline role="search" action="./" autocomplete="off" hidden[count == 0] {
                        input type="search" name="search" value=(search) aria-label=(desk.say("people-search-by"))
                            placeholder=(desk.say("people-search-by"));
                        button { (desk.say("people-search")) }
                    }
                }
                @if found.is_empty() {
                    p.empty { (if count == 0 { desk.say("people-none") } else { desk.say("people-no-match") }) }
                } @else {
                    (desk.table(&["people-id", "people-group", "people-visits", "people-last-visit", ""], rows))
                }
                @let has_more = found.len() > PAGE_SIZE as usize;
                (desk.pager(page, has_more, |page| link("./", &[("search", &search), ("page", page)])))
            }
        })
    })?;
    Ok(desk.page(&desk.say("people-title"), "./", content))
}

fn new_participant(desk: &Desk, groups: &[(String, u32)]) -> Markup {
    let fields = html! {
        div.fields {
            (desk.field("people-id", html! { input name="id" required maxlength="64" aria-describedby="no-names"; }))
            (desk.field("people-group-optional", html! { input name="group" list="groups" maxlength="64"; }))
            div.actions {
                button.primary name="then" value="start" { (desk.say("people-add-and-test")) }
                button { (desk.say("people-add")) }
            }
        }
        (desk.distinct_boxes())
        p.note #no-names { (desk.say("people-no-names")) }
        (desk.group_list(groups))
    };
    card(&desk.say("people-new"), form("people", fields))
}

fn under_way(desk: &Desk, db: &Db) -> Result<Markup> {
    let mut visits = Vec::new();
    for session in db.sessions_unfinished(MAX_UNDER_WAY)? {
        visits.push(db.visit(session)?);
    }
    visits.retain(|visit| visit.status == Status::Incomplete);
    let rows = html! {
        @for visit in &visits {
            @let session = &visit.session;
            @let person = db.participant(session.participant.unwrap_or_default())?.unwrap_or_default();
            tr {
                th scope="row" { a href={ "people/" (person.key) } { (person.id) } }
                td { (desk.test_name(session)) }
                td { @if let Some(date) = session.date { (date) } }
                td { (desk.status_pill(visit)) }
                td.end { a.button href={ "sessions/" (session.key) } { (desk.say("record-open")) } }
            }
        }
    };
    let table = desk.table(&["people-id", "record-test", "record-date", "record-state", ""], rows);
    Ok(html! { @if !visits.is_empty() { (card(&desk.say("people-under-way"), table)) } })
}

fn row(desk: &Desk, person: &Participant, mut visits: Vec<VisitRecord>, is_real: bool) -> Markup {
    visits.retain(VisitRecord::counts);
    html! {
        tr {
            th scope="row" { a href={ "people/" (person.key) } { (person.id) } }
            td { (person.group) }
            td { (visits.len()) }
            td {
                @if let Some(last) = visits.last() {
                    @if let Some(date) = last.session.date { (date) " " }
                    span.note { (desk.test_name(&last.session)) }
                }
            }
            td.end { @if is_real { a.button href={ "start?participant=" (person.key) } { (desk.say("people-test")) } } }
        }
    }
}

pub async fn add(desk: Desk, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let key = desk.study().add_participant(fields.get("id"), fields.get("group"), fields.distinct())?.key;
    Ok(Done::go(if fields.get("then") == "start" { format!("start?participant={key}") } else { "./".into() }))
}
