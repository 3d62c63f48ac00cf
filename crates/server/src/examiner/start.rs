//! Starting a session. Everything is filled in, so that one more click begins it.

use super::layout::{EditedForm, card, heading};
use super::{Desk, Done, Fields};
use crate::failure::Result;
use axum::extract::Query;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_core::language::Language;
use pareido_core::visit::Status;
use pareido_report::i18n::Words;
use pareido_study::store::{Shortening, Source, VisitRecord};
use pareido_workflow::Error;
use pareido_workflow::sessions::NewSession;

/// One entry of the list of tests.
struct Test {
    /// `form:NAME`, `short:MODEL` or `adaptive:MODEL`.
    value: String,
    label: String,
    /// The one that suits it.
    protocol: String,
}

/// With no `participant` in the query, it is a rehearsal.
pub async fn page(desk: Desk, Query(query): Query<Fields>) -> Result<Markup> {
    let (study, settings) = (desk.study(), &desk.study().settings);
    let person = participant_key(&query)?.map(|key| study.participant(key)).transpose()?;
    let earlier = person.as_ref().map(|person| study.visits_of(person.key)).transpose()?;
    let (tests, suggested) = tests(&desk, earlier.as_deref())?;
    let wanted = |value: &str| tests.iter().find(|test| test.value == value);
    let chosen = wanted(query.get("test")).or(wanted(&suggested)).ok_or_else(|| Error::declined("no-form", ""))?;
    let last_visit = earlier.iter().flatten().rfind(|visit| visit.counts());
    let unfinished =
        last_visit.filter(|visit| visit.status == Status::Incomplete && visit.session.source != Source::Table);
    let last = last_visit.map(|visit| &visit.session);
    let language = last.filter(|last| last.source == Source::Screen).map_or(desk.language(), |last| last.plan.language);

    let test_list = html! {
        select name="test" {
            @for test in &tests {
                option value=(test.value) data-protocol=(test.protocol) selected[test.value == chosen.value] {
                    (test.label)
                }
            }
        }
    };
    let protocol_list = html! {
        select name="protocol" {
            @for name in settings.protocols.keys() {
                @let label = desk.words.find(&format!("protocol-{name}"), &[]).unwrap_or_else(|| name.clone());
                option value=(name) selected[*name == chosen.protocol] { (label) }
            }
        }
    };
    let language_list = html! {
        select name="language" {
            @for each in Language::ALL {
                option value=(each.code()) selected[each == language] { (Words(each).get("page-language")) }
            }
        }
    };
    let choices = html! {
        div.fields {
            (desk.field("record-test", test_list))
            (desk.field("start-protocol", protocol_list))
            (desk.field("start-language", language_list))
        }
        @if let (Some(last), None) = (last, unfinished) {
            p.note { (desk.say_with("start-last", [("test", desk.test_name(last).into())])) }
        }
        label.check { input type="checkbox" name="assisted"; (desk.say("start-assisted")) }
    };
    let fields = html! {
        @if let Some(VisitRecord { session, .. }) = unfinished {
            div.flag {
                p { (desk.say_with("start-unfinished", [("test", desk.test_name(session).into())])) }
                p { a.button href={ "sessions/" (session.key) } { (desk.say("start-open-unfinished")) } }
            }
        }
        (card(&desk.say("start-which"), choices))
        @if let Some(person) = &person {
            input type="hidden" name="participant" value=(person.key);
            @if !settings.visit_details.is_empty() {
                (card(&desk.say("start-details"), desk.detail_fields(&Default::default())))
            }
        } @else {
            p.flag { (desk.say("start-rehearsal-note")) }
        }
        div.actions.large {
            button.primary name="where" value="here" data-opens-window { (desk.say("start-here")) }
            button name="where" value="tablet" { (desk.say("start-tablet")) }
            button name="where" value="paper" { (desk.say("start-paper")) }
        }
    };
    let (back, title) = match &person {
        Some(person) => (format!("people/{}", person.key), desk.say_with("start-for", [("id", (&person.id).into())])),
        None => ("./".into(), desk.say("people-rehearse")),
    };
    let blank_details = settings.visit_details.iter().map(|name| (format!("detail.{name}"), String::new()));
    let edited = EditedForm { action: "start", was: blank_details.collect(), saves_on_leaving: false };
    let content = html! { (heading(Some((&back, &desk.say("page-back"))), title, html! {})) (edited.around(fields)) };
    Ok(desk.page(&desk.say("people-test"), "./", content))
}

/// Every test that may be given, and the value of the one to suggest. A rehearsal has no `earlier` visits at all.
fn tests(desk: &Desk, earlier: Option<&[VisitRecord]>) -> Result<(Vec<Test>, String)> {
    let (study, forms) = (desk.study(), desk.study().readable_forms()?);
    let test = |kind: &str, name: &str, form, pictures: String| Test {
        value: format!("{kind}:{name}"),
        label: format!("{} · {pictures}", desk.say_with(&format!("test-{kind}"), [("name", name.into())])),
        protocol: study.usual_protocol(form).0.clone(),
    };
    let mut tests: Vec<_> = forms
        .iter()
        .map(|form| test("form", &form.name(), form, desk.pictures(form.manifest.scored_items().count())))
        .collect();
    for short in study.short_tests(&forms)?.iter().filter(|short| earlier.is_none() || !short.model.simulated) {
        let length = short.model.items.len();
        tests.push(test("short", &short.name, short.form, desk.pictures(length)));
        if short.model.is_adaptive() {
            tests.push(test(
                "adaptive",
                &short.name,
                short.form,
                desk.say_with("test-at-most", [("count", length.into())]),
            ));
        }
    }
    let uses = study.store.read(|db| db.uses_of_forms())?;
    let suggested = NewSession::suggested_form(&forms, earlier.unwrap_or_default(), &uses);
    Ok((tests, suggested.map(|form| format!("form:{}", form.name())).unwrap_or_default()))
}

/// A value that is no key is an error, so that a slip can never turn a real visit into a rehearsal.
fn participant_key(fields: &Fields) -> Result<Option<i64>> {
    let key = fields.0.get("participant").map(|key| key.parse());
    Ok(key.transpose().map_err(|_| Error::Missing("such participant".into()))?)
}

pub async fn begin(desk: Desk, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let (kind, name) = fields.get("test").split_once(':').unwrap_or_default();
    let shortening = (kind != "form").then(|| Shortening { model: name.into(), adaptive: kind == "adaptive" });
    let session = desk.study().start_session(NewSession {
        participant: participant_key(&fields)?,
        form: name.into(),
        shortening,
        protocol: fields.get("protocol").into(),
        language: fields.get("language").parse().unwrap_or(desk.language()),
        source: if fields.get("where") == "paper" { Source::Paper } else { Source::Screen },
        assisted: !fields.get("assisted").is_empty(),
        details: fields.details(),
    })?;
    Ok(Json(Done {
        go: Some(format!("sessions/{}", session.key)),
        open: session.token.map(|token| format!("/t/{token}")),
        ..Done::default()
    }))
}
