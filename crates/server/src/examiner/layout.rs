//! The frame around every examiner's page, and the parts that several share.

use super::{Desk, Values};
use crate::assets;
use axum::response::Html;
use indexmap::IndexMap;
use maud::{Markup, Render, html};
use pareido_core::language::Language;
use pareido_core::visit::Status;
use pareido_report::i18n::Words;
use pareido_study::store::{Session, Source, State, VisitRecord};

/// Each section's link and message.
const SECTIONS: [(&str, &str); 4] =
    [("./", "people-title"), ("forms", "forms-title"), ("models", "models-title"), ("data", "data-title")];

impl Desk {
    /// `section` is the link of the part of the menu that the page belongs to.
    pub(super) fn page(&self, title: &str, section: &str, content: Markup) -> Markup {
        let simulated = self.study().population().ok().flatten().is_some_and(|people| people.simulated);
        let head = html! {
            base href=(self.app.examiner_path);
            (assets::examiner_style())
            script type="module" src="/assets/examiner/main.js" {}
        };
        let body = html! {
            body data-saved=(self.say("page-saved")) data-unreachable=(self.say("page-unreachable")) {
                header.bar {
                    span.brand { img src="/assets/shared/icon.svg" alt=""; "Pareido" }
                    span.study { (self.study().name()) }
                    nav aria-label=(self.say("page-menu")) {
                        @for (href, id) in SECTIONS {
                            a href=(href) aria-current=[(href == section).then_some("true")] { (self.say(id)) }
                        }
                    }
                    @for other in Language::ALL.into_iter().filter(|&other| other != self.language()) {
                        button.quiet type="button" lang=(other.code()) data-language {
                            (Words(other).get("page-language"))
                        }
                    }
                }
                main {
                    @if simulated { p.flag { (self.say("page-simulated")) } }
                    (content)
                }
                footer { "Pareido " (env!("CARGO_PKG_VERSION")) " · " (self.say("page-footer")) }
            }
        };
        // Titles stay in the browser's history after an erasure, so callers put no id in them.
        assets::document(self.language(), &format!("{title} · Pareido"), head, body)
    }

    /// A self-contained report, with buttons above it that are not printed.
    pub(super) fn with_toolbar(&self, report: &str, back: &str) -> Html<String> {
        let toolbar = html! {
            link rel="stylesheet" href="/assets/examiner/report.css";
            script type="module" src="/assets/examiner/report.js" {}
            nav.toolbar aria-label=(self.say("page-menu")) {
                a href={ (self.app.examiner_path) (back) } { (self.say("page-back")) }
                button #print type="button" { (self.say("page-print")) }
            }
        };
        Html(report.replacen("<body>", &format!("<body>{}", toolbar.into_string()), 1))
    }

    pub(super) fn field(&self, label: &str, control: Markup) -> Markup {
        labelled(&self.say(label), control)
    }

    pub(super) fn submit(&self, label: &str) -> Markup {
        html! { button.primary { (self.say(label)) } }
    }

    /// A box for each visit detail that `study.toml` lists.
    pub(super) fn detail_fields(&self, values: &IndexMap<String, String>) -> Markup {
        html! {
            div.fields {
                @for name in &self.study().settings.visit_details {
                    @let label = self.words.find(&format!("detail-{name}"), &[]).unwrap_or_else(|| name.clone());
                    (labelled(&label, html! {
                        input name={ "detail." (name) } value=[values.get(name)] maxlength="200";
                    }))
                }
            }
        }
    }

    /// Offers the study's groups to a box with `list="groups"`.
    pub(super) fn group_list(&self, groups: &[(String, u32)]) -> Markup {
        html! { datalist #groups { @for (group, _) in groups { @if !group.is_empty() { option value=(group) {} } } } }
    }

    /// A visit's status in a word or two, and the state that gives it its colour and its buttons.
    pub(super) fn standing_of(&self, visit: &VisitRecord) -> (&'static str, String) {
        let session = &visit.session;
        let state = if session.source == Source::Table { State::Stopped } else { session.state };
        match visit.status {
            Status::Voided => ("voided", self.say("status-voided")),
            Status::Complete => ("finished", self.say("status-complete")),
            Status::Shortened => ("finished", self.say("status-shortened")),
            Status::Incomplete if session.is_under_way() => {
                (state.name(), self.say(&format!("state-{}", state.name())))
            }
            Status::Incomplete => (state.name(), self.say("status-incomplete")),
        }
    }

    pub(super) fn status_pill(&self, visit: &VisitRecord) -> Markup {
        let (state, name) = self.standing_of(visit);
        html! { span.pill data-state=(state) { (name) } }
    }

    /// Each is shown once the server has queried an id or a group that looks like another.
    pub(super) fn distinct_boxes(&self) -> Markup {
        html! {
            @for (name, label) in [("distinct_id", "people-distinct"), ("distinct_group", "people-distinct-group")] {
                label.check hidden { input type="checkbox" name=(name); (self.say(label)) }
            }
        }
    }

    /// Which test a session gave, in a few words.
    pub(super) fn test_name(&self, session: &Session) -> String {
        match &session.plan.shortening {
            Some(short) if short.adaptive => self.say_with("test-adaptive", [("name", (&short.model).into())]),
            Some(short) => self.say_with("test-short", [("name", (&short.model).into())]),
            None if session.form.is_empty() => self.say("source-table"),
            None => self.say_with("test-form", [("name", (&session.form).into())]),
        }
    }

    pub(super) fn pictures(&self, count: usize) -> String {
        self.say_with("common-pictures", [("count", count.into())])
    }

    /// `heads` are messages; an empty one heads a column of buttons.
    pub(super) fn table(&self, heads: &[&str], rows: Markup) -> Markup {
        html! {
            div.scroll tabindex="0" {
                table {
                    thead {
                        tr {
                            @for &head in heads {
                                @if head.is_empty() { td {} } @else { th scope="col" { (self.say(head)) } }
                            }
                        }
                    }
                    tbody { (rows) }
                }
            }
        }
    }

    /// Links to the pages before and after this one, counted from 0.
    pub(super) fn pager(&self, page: u32, has_more: bool, link_to: impl Fn(&str) -> String) -> Markup {
        html! {
            p.pager {
                @if page > 0 { a.button href=(link_to(&(page - 1).to_string())) { (self.say("page-previous")) } }
                @if has_more { a.button href=(link_to(&(page + 1).to_string())) { (self.say("page-next")) } }
            }
        }
    }
}

/// A page's heading, with a way back above it and its main actions beside it.
pub fn heading(back: Option<(&str, &str)>, title: impl Render, actions: Markup) -> Markup {
    html! {
        div.heading {
            div {
                @if let Some((href, name)) = back { a.back href=(href) { (name) } }
                h1 { (title) }
            }
            div.actions { (actions) }
        }
    }
}

pub fn card(title: &str, content: Markup) -> Markup {
    html! { section.card { h2 { (title) } (content) } }
}

/// A form that changes something. The browser keeps nothing that is typed into it.
pub fn form(action: &str, content: Markup) -> Markup {
    html! { form method="post" action=(action) autocomplete="off" { (content) p.outcome role="status" {} } }
}

/// A form that edits a stored record. It sends what its fields held at first too, so that only changes are stored.
pub struct EditedForm<'a> {
    pub action: &'a str,
    pub was: Values,
    /// What is typed is saved when the examiner leaves the page. Otherwise she is asked.
    pub saves_on_leaving: bool,
}

impl EditedForm<'_> {
    pub fn around(&self, content: Markup) -> Markup {
        html! {
            form method="post" action=(self.action) autocomplete="off" data-saves-on-leaving[self.saves_on_leaving] {
                input type="hidden" name="was" value=(serde_json::json!(self.was));
                (content)
                p.outcome role="status" {}
            }
        }
    }
}

fn labelled(label: &str, control: Markup) -> Markup {
    html! { label.field { span { (label) } (control) } }
}
