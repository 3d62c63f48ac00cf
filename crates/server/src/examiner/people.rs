//! The first page: tests under way, and the list of participants.

use super::desk::Desk;
use super::fields::{DistinctBoxes, InQuery, Posted, if_valid};
use super::layout::{Section, card, form, group_list, heading};
use super::reply::{Done, link};
use crate::failure::Result;
use axum::Json;
use maud::{Markup, html};
use pareido_core::names;
use pareido_core::visit::Status;
use pareido_study::store::{Db, FormLengths, GroupSize, Participant, Population, VisitRecord};
use serde::Deserialize;

const PAGE_SIZE: u32 = 50;
const MAX_UNDER_WAY: u32 = 12;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PeopleQuery {
    /// Part of an id or a group.
    search: String,
    /// From 0.
    #[serde(deserialize_with = "if_valid")]
    page: Option<u16>,
}

pub async fn page(desk: Desk, InQuery(query): InQuery<PeopleQuery>) -> Result<Markup> {
    let content = desk.study().store.read(|db| content(&desk, db, &query))?;
    Ok(desk.page(&desk.say("people-title"), Section::People, content))
}

fn content(desk: &Desk, db: &Db, query: &PeopleQuery) -> Result<Markup> {
    let groups = db.groups()?;
    let count: u32 = groups.iter().map(|group| group.people).sum();
    let takes_real_people = db.check_population(Population::REAL).is_ok();
    let search = names::tidy(&query.search);
    let page = u32::from(query.page.unwrap_or(0));

    // One more than a page holds tells whether there is another page.
    let mut found = db.search_participants(&search, page * PAGE_SIZE, PAGE_SIZE + 1)?;
    let has_more = found.len() > PAGE_SIZE as usize;
    found.truncate(PAGE_SIZE as usize);

    Ok(html! {
        (heading(None, desk.say("people-title"), html! { a.button href="start" { (desk.say("people-rehearse")) } }))
        @if takes_real_people { (new_participant_card(desk, &groups)) }
        (under_way_card(desk, db)?)
        section.card {
            (search_bar(desk, &search, count))
            @if found.is_empty() {
                p.empty { (if count == 0 { desk.say("people-none") } else { desk.say("people-no-match") }) }
            } @else {
                (participant_table(desk, db, &found, takes_real_people)?)
            }
            (desk.pager(page, has_more, |page| link("./", &[("search", &search), ("page", page)])))
        }
    })
}

/// `count` is of everyone in the study.
fn search_bar(desk: &Desk, search: &str, count: u32) -> Markup {
    html! {
        div.spread {
            h2 { (desk.say_with("people-count", [("count", count.into())])) }
            form.inline role="search" action="./" autocomplete="off" hidden[count == 0] {
                input type="search" name="search" value=(search) aria-label=(desk.say("people-search-by"))
                    placeholder=(desk.say("people-search-by"));
                button { (desk.say("people-search")) }
            }
        }
    }
}

fn new_participant_card(desk: &Desk, groups: &[GroupSize]) -> Markup {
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
        (group_list(groups))
    };
    card(&desk.say("people-new"), form("people", fields))
}

/// It is empty if no test is waiting to be finished.
fn under_way_card(desk: &Desk, db: &Db) -> Result<Markup> {
    let mut visits = Vec::new();
    for session in db.sessions_unfinished(MAX_UNDER_WAY)? {
        visits.push(db.visit(session)?);
    }
    visits.retain(|visit| visit.status == Status::Incomplete);
    if visits.is_empty() {
        return Ok(Markup::default());
    }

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
    Ok(card(&desk.say("people-under-way"), table))
}

fn participant_table(desk: &Desk, db: &Db, people: &[Participant], can_be_tested: bool) -> Result<Markup> {
    let mut form_lengths = FormLengths::default();
    let rows = html! {
        @for person in people {
            @let visits = db.visits_of(person.key, &mut form_lengths)?;
            (participant_row(desk, person, visits, can_be_tested))
        }
    };
    Ok(desk.table(&["people-id", "people-group", "people-visits", "people-last-visit", ""], rows))
}

fn participant_row(desk: &Desk, person: &Participant, mut visits: Vec<VisitRecord>, can_be_tested: bool) -> Markup {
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
            td.end {
                @if can_be_tested { a.button href={ "start?participant=" (person.key) } { (desk.say("people-test")) } }
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NewParticipantFields {
    id: String,
    group: String,
    then: NextPage,
    #[serde(flatten)]
    distinct: DistinctBoxes,
}

/// Where to go once the participant is added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum NextPage {
    Start,
    #[default]
    #[serde(other)]
    List,
}

pub async fn add(desk: Desk, Posted(fields): Posted<NewParticipantFields>) -> Result<Json<Done>> {
    let person = desk.study().add_participant(&fields.id, &fields.group, fields.distinct.into())?;
    Ok(Done::go(match fields.then {
        NextPage::Start => format!("start?participant={}", person.key),
        NextPage::List => Section::People.path().into(),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examiner::fields::read;
    use pareido_workflow::people::Distinct;

    #[test]
    fn a_new_participant_needs_only_an_id() {
        let fields: NewParticipantFields = read("id=007&distinct_group=on").unwrap();
        assert_eq!(fields.id, "007");
        assert_eq!(fields.then, NextPage::List);
        assert!(matches!(fields.distinct.into(), Distinct { id: false, group: true }));
        assert_eq!(read::<NewParticipantFields>("then=start").unwrap().then, NextPage::Start);
    }

    #[test]
    fn a_bad_page_number_is_ignored() {
        assert_eq!(read::<PeopleQuery>("page=2").unwrap().page, Some(2));
        assert_eq!(read::<PeopleQuery>("page=99999999").unwrap().page, None);
    }
}
