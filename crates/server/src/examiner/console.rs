//! A session's page: the examiner's console while it runs, and its record afterwards.
//!
//! `assets/examiner/console.js` keeps it up to date from [`super::live`].

use super::layout::{EditedForm, card, form, heading};
use super::{Desk, Values, live, paper, record};
use crate::failure::Result;
use axum::extract::Path;
use axum::response::Html;
use maud::{Markup, PreEscaped, html};
use pareido_core::protocol::Marking;
use pareido_study::store::{Session, Source};
use qrcode::QrCode;
use qrcode::render::svg;
use std::net::IpAddr;

const STOP_REASONS: [&str; 5] = ["stop-tired", "stop-declined", "stop-confused", "stop-sight", "stop-technical"];

pub async fn page(desk: Desk, Path(key): Path<i64>) -> Result<Markup> {
    let standing = desk.study().standing(key)?;
    let (session, here) = (&standing.session, format!("sessions/{key}"));
    let person = session.participant.map(|key| desk.study().participant(key)).transpose()?;
    let (back, who) = person.as_ref().map_or(("./".into(), desk.say("live-rehearsal")), |person| {
        (format!("people/{}", person.key), person.id.clone())
    });
    let title = html! {
        (who) " " span.subtitle { (desk.test_name(session)) @if let Some(date) = session.date { " · " (date) } }
    };
    let report = html! { a.button #report href={ (here) "/report" } { (desk.say("record-report")) } };
    let content = html! {
        (heading(Some((&back, &desk.say("page-back"))), title, report))
        @if session.is_voided() { (record::voided(&desk, session)?) }
        div #console data-address=(here) data-live=(live::describe(&desk, &standing)?) {
            (progress(&desk, session))
            div.columns {
                div {
                    @if session.source == Source::Screen { (entry(&desk, session)) }
                    @if session.source == Source::Paper { (paper::sheet(&desk, &standing)?) }
                    (card(&desk.say("live-answers"), html! { div #log {} }))
                }
                div {
                    @if let Some(token) = &session.token { (links(&desk, token)) }
                    @if session.source != Source::Table { (remark(&desk, session)) }
                    @if let Some(person) = &person {
                        (record::notes(&desk, session))
                        (record::corrections(&desk, session, person.key))
                    } @else {
                        p.flag { (desk.say("start-rehearsal-note")) }
                    }
                }
            }
        }
        script type="module" src="/assets/examiner/console.js" {}
    };
    Ok(desk.page(&desk.say("live-title"), "./", content))
}

/// An element with `data-when` shows only in the states that it lists.
fn progress(desk: &Desk, session: &Session) -> Markup {
    let action = format!("sessions/{}/command", session.key);
    let buttons = html! {
        input type="hidden" name="position";
        input type="hidden" name="attempt";
        div.actions {
            @if session.source == Source::Screen {
                button name="command" value="pause" data-when="open" { (desk.say("live-pause")) }
                button #undo name="command" value="undo" { (desk.say("live-undo")) }
            }
            @if session.source != Source::Table {
                button.primary name="command" value="resume" data-when="paused stopped" { (desk.say("live-resume")) }
            }
            button #stop type="button" data-when="open paused" { (desk.say("live-stop")) }
        }
    };
    let stopping = html! {
        h2 #stop-title { (desk.say("stop-title")) }
        p { (desk.say("stop-text")) }
        (desk.field("stop-reason", html! { input name="reason" list="reasons" required maxlength="200"; }))
        datalist #reasons { @for reason in STOP_REASONS { option value=(desk.say(reason)) {} } }
        div.actions {
            button.primary name="command" value="stop" { (desk.say("stop-button")) }
            button #carry-on type="button" { (desk.say("page-cancel")) }
        }
    };
    html! {
        section.card.status {
            div.spread {
                div role="status" { span.pill #state {} " " strong #summary {} }
                div.silent { (form(&action, buttons)) }
            }
            progress aria-labelledby="summary" {}
            p.note #presence {}
            p.alert #problem role="alert" hidden {}
            dialog aria-labelledby="stop-title" { div.silent { (form(&action, stopping)) } }
        }
    }
}

/// Enters an answer for someone who only points, or corrects an earlier one.
fn entry(desk: &Desk, session: &Session) -> Markup {
    let protocol = &session.plan.protocol;
    let (shape, hint) = match protocol.marking {
        Marking::Ellipse => ("ellipse", desk.say("entry-hint-ellipse")),
        Marking::Points | Marking::None => ("point", desk.say("entry-hint-points")),
    };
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
                        @for response in ["yes", "no"] {
                            button.choice value=(response) { (desk.say(&format!("common-{response}"))) }
                        }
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
                    option value=(position) { (live::picture_name(desk, session, position)) }
                }
            }
        }
    }
}

fn links(desk: &Desk, token: &str) -> Markup {
    let path = format!("/t/{token}");
    let addresses = if desk.app.lan { network_addresses() } else { Vec::new() };
    let content = html! {
        p { a.button #open-here href=(path) target="_blank" rel="noopener" { (desk.say("link-here")) } }
        @for (index, address) in addresses.iter().enumerate() {
            @let link = format!("http://{address}:{}{path}", desk.app.port);
            @let code = QrCode::new(&link).map(|code| code.render::<svg::Color>().build()).unwrap_or_default();
            details open[index == 0] {
                summary { (desk.say_with("link-scan", [("address", address.to_string().into())])) }
                div.qr role="img" aria-label=(desk.say("link-code")) { (PreEscaped(code)) }
                p.note.address { (link) }
            }
        }
        @if addresses.is_empty() {
            p.note { (if desk.app.lan { desk.say("link-no-network") } else { desk.say("link-no-lan") }) }
        }
    };
    html! { div data-when="open paused" { (card(&desk.say("link-title"), content)) } }
}

/// This computer's addresses, with the kind that a ward's Wi-Fi or a hotspot gives out first.
fn network_addresses() -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter().filter(|each| each.is_oper_up());
    let mut addresses: Vec<_> =
        interfaces.map(|each| each.ip()).filter(|ip| ip.is_ipv4() && !ip.is_loopback()).collect();
    addresses.sort_by_key(|address| !address.to_string().starts_with("192.168."));
    addresses
}

fn remark(desk: &Desk, session: &Session) -> Markup {
    let fields = html! {
        textarea name="text" rows="2" maxlength="500" aria-label=(desk.say("remark-title")) {}
        input type="hidden" name="command" value="remark";
        div.spread { (position_list(desk, session)) button { (desk.say("remark-save")) } }
    };
    // Its script says what the box held, since that follows the picture.
    let action = format!("sessions/{}/command", session.key);
    let edited = EditedForm { action: &action, was: Values::new(), saves_on_leaving: true };
    html! { div #remark { (card(&desk.say("remark-title"), edited.around(fields))) } }
}

pub async fn report(desk: Desk, Path(key): Path<i64>) -> Result<Html<String>> {
    Ok(desk.with_toolbar(&desk.study().participant_report(key, desk.language())?, &format!("sessions/{key}")))
}
