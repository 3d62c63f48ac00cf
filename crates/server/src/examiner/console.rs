//! A session's page: the examiner's console while it runs, and its record afterwards.
//!
//! `assets/examiner/console.js` keeps it up to date from [`super::live`].

use super::desk::Desk;
use super::fields::FieldValues;
use super::layout::{EditedForm, Section, card, form, heading};
use super::links::links_card;
use super::live::LiveState;
use super::{paper, record};
use crate::failure::Result;
use axum::extract::Path;
use axum::response::Html;
use maud::{Markup, html};
use pareido_core::protocol::Marking;
use pareido_study::store::{Participant, Session, SessionSource};
use serde_json::json;

/// The ids of the messages that are offered as a reason. Any other can be typed.
const STOP_REASONS: [&str; 5] = ["stop-tired", "stop-declined", "stop-confused", "stop-sight", "stop-technical"];

pub async fn page(desk: Desk, Path(key): Path<i64>) -> Result<Markup> {
    let progress = desk.study().session_progress(key)?;
    let session = &progress.session;
    let person = session.participant.map(|key| desk.study().participant(key)).transpose()?;
    let live_state = LiveState::of(&desk, &progress)?;

    let content = html! {
        (page_heading(&desk, session, person.as_ref()))
        @if session.is_voided() { (record::voided_banner(&desk, session)?) }
        div #console data-address={ "sessions/" (key) } data-live=(json!(live_state)) {
            (status_card(&desk, session))
            div.columns {
                div {
                    @if session.source == SessionSource::Screen { (entry_card(&desk, session)) }
                    @if session.source == SessionSource::Paper { (paper::sheet(&desk, &progress)?) }
                    (card(&desk.say("live-answers"), html! { div #log {} }))
                }
                div {
                    @if let Some(token) = &session.token { (links_card(&desk, token)) }
                    @if session.source != SessionSource::Table { (remark_card(&desk, session)) }
                    @if let Some(person) = &person {
                        (record::notes_card(&desk, session))
                        (record::corrections_card(&desk, session, person.key))
                    } @else {
                        p.flag { (desk.say("start-rehearsal-note")) }
                    }
                }
            }
        }
        script type="module" src="/assets/examiner/console.js" {}
    };
    Ok(desk.page(&desk.say("live-title"), Section::People, content))
}

/// A rehearsal has no `person`.
fn page_heading(desk: &Desk, session: &Session, person: Option<&Participant>) -> Markup {
    let back = match person {
        Some(person) => format!("people/{}", person.key),
        None => Section::People.path().into(),
    };
    let title = html! {
        @match person {
            Some(person) => (person.id),
            None => (desk.say("live-rehearsal")),
        }
        " "
        span.subtitle { (desk.test_name(session)) @if let Some(date) = session.date { " · " (date) } }
    };
    let report =
        html! { a.button #report href={ "sessions/" (session.key) "/report" } { (desk.say("record-report")) } };
    heading(Some((&back, &desk.say("page-back"))), title, report)
}

/// The address to which [`super::live::CommandFields`] are posted.
fn command_action(session: &Session) -> String {
    format!("sessions/{}/command", session.key)
}

/// The script fills in its empty elements.
fn status_card(desk: &Desk, session: &Session) -> Markup {
    let action = command_action(session);
    html! {
        section.card.status {
            div.spread {
                div role="status" { span.pill #state {} " " strong #summary {} }
                div.silent { (form(&action, command_buttons(desk, session))) }
            }
            progress aria-labelledby="summary" {}
            p.note #presence {}
            p.alert #problem role="alert" hidden {}
            dialog aria-labelledby="stop-title" { div.silent { (form(&action, stop_fields(desk))) } }
        }
    }
}

/// An element with `data-when` shows only in the states that it lists. The hidden fields name the answer to undo.
fn command_buttons(desk: &Desk, session: &Session) -> Markup {
    html! {
        input type="hidden" name="position";
        input type="hidden" name="attempt";
        div.actions {
            @if session.source == SessionSource::Screen {
                button name="command" value="pause" data-when="open" { (desk.say("live-pause")) }
                button #undo name="command" value="undo" { (desk.say("live-undo")) }
            }
            @if session.source != SessionSource::Table {
                button.primary name="command" value="resume" data-when="paused stopped" { (desk.say("live-resume")) }
            }
            button #stop type="button" data-when="open paused" { (desk.say("live-stop")) }
        }
    }
}

fn stop_fields(desk: &Desk) -> Markup {
    html! {
        h2 #stop-title { (desk.say("stop-title")) }
        p { (desk.say("stop-text")) }
        (desk.field("stop-reason", html! { input name="reason" list="reasons" required maxlength="200"; }))
        datalist #reasons { @for reason in STOP_REASONS { option value=(desk.say(reason)) {} } }
        div.actions {
            button.primary name="command" value="stop" { (desk.say("stop-button")) }
            button #carry-on type="button" { (desk.say("page-cancel")) }
        }
    }
}

/// Enters an answer for someone who only points, or corrects an earlier one.
fn entry_card(desk: &Desk, session: &Session) -> Markup {
    let protocol = &session.plan.protocol;
    let draws_ellipse = protocol.marking == Marking::Ellipse;
    let shape = if draws_ellipse { "ellipse" } else { "point" };
    let hint = if draws_ellipse { desk.say("entry-hint-ellipse") } else { desk.say("entry-hint-points") };
    html! {
        details.card #entering {
            summary { h2 { (desk.say("entry-title")) } }
            form #entry data-shape=(shape) autocomplete="off" {
                (position_list(desk, session))
                div.frame {
                    img alt=(desk.say("runner-picture"));
                    svg role="application" aria-label=(desk.say("runner-overlay")) {}
                }
                p.note { (hint) }
                div.spread {
                    div.actions {
                        @if let Some(scale) = protocol.scale {
                            label.inline {
                                (desk.say("log-rating"))
                                input type="number" name="rating" min=(scale.min) max=(scale.max);
                            }
                        }
                        button.choice value="yes" { (desk.say("common-yes")) }
                        button.choice value="no" { (desk.say("common-no")) }
                    }
                    div.actions {
                        button.quiet value="timeout" { (desk.say("common-timeout")) }
                        button.quiet value="skipped" { (desk.say("entry-skip")) }
                        button.quiet #clear type="button" { (desk.say("entry-clear")) }
                    }
                }
                p.outcome role="status" {}
            }
        }
    }
}

fn position_list(desk: &Desk, session: &Session) -> Markup {
    html! {
        label.inline {
            (desk.say("log-picture"))
            select name="position" {
                @for position in 0..session.plan.stimuli.len() as u32 {
                    option value=(position) { (desk.picture_name(session, position)) }
                }
            }
        }
    }
}

fn remark_card(desk: &Desk, session: &Session) -> Markup {
    let fields = html! {
        textarea name="text" rows="2" maxlength="500" aria-label=(desk.say("remark-title")) {}
        input type="hidden" name="command" value="remark";
        div.spread { (position_list(desk, session)) button { (desk.say("remark-save")) } }
    };
    let action = command_action(session);
    // The script fills in `was`, since what the box holds follows the picture.
    let edited = EditedForm { action: &action, was: FieldValues::new(), saves_on_leaving: true };
    html! { div #remark { (card(&desk.say("remark-title"), edited.around(fields))) } }
}

pub async fn report(desk: Desk, Path(key): Path<i64>) -> Result<Html<String>> {
    let report = desk.study().participant_report(key)?;
    let toolbar = desk.toolbar(&format!("sessions/{key}"));
    Ok(Html(report.render(desk.words, Some(&toolbar))))
}
