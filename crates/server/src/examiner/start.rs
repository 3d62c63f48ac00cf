//! Starting a session. Everything is filled in, so that one more click begins it.

use super::desk::Desk;
use super::fields::{Details, InQuery, Posted, detail_field, if_valid, parsed, parsed_if_sent};
use super::layout::{EditedForm, Section, card, heading};
use super::reply::Done;
use super::test_choice::{TestChoice, TestKind};
use crate::failure::Result;
use crate::participant;
use axum::Json;
use maud::{Markup, html};
use pareido_core::language::Language;
use pareido_core::visit::Status;
use pareido_report::i18n::Words;
use pareido_stimuli::form::Form;
use pareido_study::store::{Participant, Session, SessionSource, VisitRecord};
use pareido_workflow::Declined;
use pareido_workflow::sessions::{NewSession, suggested_form};
use serde::{Deserialize, Deserializer};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StartQuery {
    /// Without one it is a rehearsal. A value that is no key is an error, so that a slip never makes a visit one.
    #[serde(deserialize_with = "parsed_if_sent")]
    participant: Option<i64>,
    /// The one to select, instead of the suggested one.
    #[serde(deserialize_with = "if_valid")]
    test: Option<TestChoice>,
}

pub async fn page(desk: Desk, InQuery(query): InQuery<StartQuery>) -> Result<Markup> {
    let study = desk.study();
    let person = query.participant.map(|key| study.participant(key)).transpose()?;
    let earlier = match &person {
        Some(person) => study.visits_of(person.key)?,
        None => Vec::new(),
    };
    let last_visit = earlier.iter().rfind(|visit| visit.counts());

    let forms = study.readable_forms()?;
    let tests = offered_tests(&desk, &forms, person.is_none())?;
    let uses = study.store.read(|db| db.uses_of_forms())?;
    let suggested = suggested_form(&forms, &earlier, &uses).map(|form| TestChoice::new(TestKind::Form, &form.name()));
    let offer_of = |choice: Option<TestChoice>| tests.iter().find(|test| Some(&test.choice) == choice.as_ref());
    let selected = offer_of(query.test).or(offer_of(suggested)).ok_or(Declined::NoForm)?;

    let fields = html! {
        @if let Some(visit) = last_visit && can_be_carried_on(visit) { (unfinished_warning(&desk, &visit.session)) }
        (choices_card(&desk, &tests, selected, last_visit))
        @match &person {
            Some(person) => (visit_fields(&desk, person)),
            None => p.flag { (desk.say("start-rehearsal-note")) },
        }
        div.actions.large {
            button.primary name="where" value="here" data-opens-window { (desk.say("start-here")) }
            button name="where" value="tablet" { (desk.say("start-tablet")) }
            button name="where" value="paper" { (desk.say("start-paper")) }
        }
    };
    let blank_details = study.settings.visit_details.iter().map(|name| (detail_field(name), String::new()));
    let edited = EditedForm { action: "start", was: blank_details.collect(), saves_on_leaving: false };
    let content = html! { (page_heading(&desk, person.as_ref())) (edited.around(fields)) };
    Ok(desk.page(&desk.say("people-test"), Section::People, content))
}

fn page_heading(desk: &Desk, person: Option<&Participant>) -> Markup {
    let Some(person) = person else {
        return heading(Some((Section::People.path(), &desk.say("page-back"))), desk.say("people-rehearse"), html! {});
    };
    let back = format!("people/{}", person.key);
    let title = desk.say_with("start-for", [("id", (&person.id).into())]);
    heading(Some((&back, &desk.say("page-back"))), title, html! {})
}

fn can_be_carried_on(visit: &VisitRecord) -> bool {
    visit.status == Status::Incomplete && visit.session.source != SessionSource::Table
}

fn unfinished_warning(desk: &Desk, session: &Session) -> Markup {
    html! {
        div.flag {
            p { (desk.say_with("start-unfinished", [("test", desk.test_name(session).into())])) }
            p { a.button href={ "sessions/" (session.key) } { (desk.say("start-open-unfinished")) } }
        }
    }
}

/// What a visit has and a rehearsal has not.
fn visit_fields(desk: &Desk, person: &Participant) -> Markup {
    html! {
        input type="hidden" name="participant" value=(person.key);
        @if !desk.study().settings.visit_details.is_empty() {
            (card(&desk.say("start-details"), desk.detail_fields(&Default::default())))
        }
    }
}

/// One entry of the list of tests.
struct OfferedTest {
    choice: TestChoice,
    label: String,
    /// The name of the protocol that suits it.
    protocol: String,
}

impl OfferedTest {
    /// `form` holds its pictures, of which it shows at most `length`.
    fn new(desk: &Desk, choice: TestChoice, form: &Form, length: usize) -> OfferedTest {
        let length = match choice.kind {
            TestKind::Form | TestKind::Short => desk.say_with("common-pictures", [("count", length.into())]),
            TestKind::Adaptive => desk.say_with("test-at-most", [("count", length.into())]),
        };
        let label = format!("{} · {length}", desk.test_title(choice.kind, &choice.name));
        let (protocol, _) = desk.study().usual_protocol(form);
        OfferedTest { choice, label, protocol: protocol.clone() }
    }
}

/// Every test that may be given. One that was fitted on simulated people may only be rehearsed.
fn offered_tests(desk: &Desk, forms: &[Form], is_rehearsal: bool) -> Result<Vec<OfferedTest>> {
    let mut tests = Vec::new();
    for form in forms {
        let length = form.manifest.scored_items().count();
        tests.push(OfferedTest::new(desk, TestChoice::new(TestKind::Form, &form.name()), form, length));
    }
    for short in desk.study().short_tests(forms)? {
        if short.model.simulated && !is_rehearsal {
            continue;
        }
        let length = short.model.items.len();
        tests.push(OfferedTest::new(desk, TestChoice::new(TestKind::Short, &short.name), short.form, length));
        if short.model.is_adaptive() {
            tests.push(OfferedTest::new(desk, TestChoice::new(TestKind::Adaptive, &short.name), short.form, length));
        }
    }
    Ok(tests)
}

fn choices_card(desk: &Desk, tests: &[OfferedTest], selected: &OfferedTest, last: Option<&VisitRecord>) -> Markup {
    // Only a test on a screen tells which language the participant reads.
    let language = match last {
        Some(visit) if visit.session.source == SessionSource::Screen => visit.session.plan.language,
        _ => desk.language(),
    };
    let content = html! {
        div.fields {
            (desk.field("record-test", test_list(tests, &selected.choice)))
            (desk.field("start-protocol", protocol_list(desk, &selected.protocol)))
            (desk.field("start-language", language_list(language)))
        }
        @if let Some(visit) = last && !can_be_carried_on(visit) {
            p.note { (desk.say_with("start-last", [("test", desk.test_name(&visit.session).into())])) }
        }
        label.check { input type="checkbox" name="assisted"; (desk.say("start-assisted")) }
    };
    card(&desk.say("start-which"), content)
}

fn test_list(tests: &[OfferedTest], selected: &TestChoice) -> Markup {
    html! {
        select name="test" {
            @for test in tests {
                option value=(test.choice) data-protocol=(test.protocol) selected[test.choice == *selected] {
                    (test.label)
                }
            }
        }
    }
}

fn protocol_list(desk: &Desk, selected: &str) -> Markup {
    html! {
        select name="protocol" {
            @for name in desk.study().settings.protocols.keys() {
                option value=(name) selected[name == selected] { (desk.say_name("protocol", name)) }
            }
        }
    }
}

fn language_list(selected: Language) -> Markup {
    html! {
        select name="language" {
            @for language in Language::ALL {
                option value=(language.code()) selected[language == selected] { (Words(language).get("page-language")) }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct StartFields {
    /// As in [`StartQuery`].
    #[serde(default, deserialize_with = "parsed_if_sent")]
    participant: Option<i64>,
    #[serde(deserialize_with = "parsed")]
    test: TestChoice,
    #[serde(default)]
    protocol: String,
    /// The examiner's, if it is not given.
    #[serde(default, deserialize_with = "if_valid")]
    language: Option<Language>,
    #[serde(default, rename = "where")]
    medium: Medium,
    #[serde(default, deserialize_with = "is_not_empty")]
    assisted: bool,
    #[serde(flatten)]
    details: Details,
}

/// Which button started the test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Medium {
    Paper,
    /// This computer's or a tablet's. They differ only in whether the page opens a window.
    #[default]
    #[serde(other)]
    Screen,
}

fn is_not_empty<'de, D: Deserializer<'de>>(field: D) -> Result<bool, D::Error> {
    Ok(!String::deserialize(field)?.is_empty())
}

pub async fn begin(desk: Desk, Posted(fields): Posted<StartFields>) -> Result<Json<Done>> {
    let source = match fields.medium {
        Medium::Paper => SessionSource::Paper,
        Medium::Screen => SessionSource::Screen,
    };
    let session = desk.study().start_session(NewSession {
        participant: fields.participant,
        shortening: fields.test.shortening(),
        form: fields.test.name,
        protocol: fields.protocol,
        language: fields.language.unwrap_or(desk.language()),
        source,
        assisted: fields.assisted,
        details: fields.details.0,
    })?;
    Ok(Json(Done {
        go: Some(format!("sessions/{}", session.key)),
        open: session.token.as_deref().map(participant::path_of),
        ..Done::default()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examiner::fields::read;

    #[test]
    fn a_start_form_is_read_whole() {
        let sent = "was={}&test=adaptive:a:b&language=ja&assisted=on&participant=7&detail.age=+78+&where=paper";
        let fields: StartFields = read(sent).unwrap();
        assert_eq!(fields.participant, Some(7));
        assert_eq!(fields.test, TestChoice::new(TestKind::Adaptive, "a:b"));
        assert_eq!(fields.language, Some(Language::Japanese));
        assert_eq!(fields.medium, Medium::Paper);
        assert!(fields.assisted);
        assert_eq!(Vec::from_iter(fields.details.0), [("age".into(), "78".into())]);
    }

    #[test]
    fn a_choice_that_has_a_default_falls_back_to_it() {
        let fields: StartFields = read("test=form:B&test=form:A&language=xx&where=tablet&assisted=").unwrap();
        assert_eq!(fields.participant, None);
        assert_eq!(fields.test, TestChoice::new(TestKind::Form, "A"));
        assert_eq!(fields.language, None);
        assert_eq!(fields.medium, Medium::Screen);
        assert!(!fields.assisted);
        assert_eq!(read::<StartQuery>("test=nothing").unwrap().test, None);
    }

    #[test]
    fn a_bad_participant_or_test_is_not_found() {
        for sent in ["test=form:A&participant=", "test=form:A&participant=P1", "test=A", "test=long:A", ""] {
            assert_eq!(read::<StartFields>(sent).err(), Some(404), "{sent}");
        }
        assert_eq!(read::<StartQuery>("participant=P1").err(), Some(404));
    }
}
