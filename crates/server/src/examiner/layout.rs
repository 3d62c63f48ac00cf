//! The frame around every examiner's page, and the parts that several share.

use super::desk::Desk;
use super::fields::{FieldValues, detail_field};
use crate::assets;
use crate::failure::{DISTINCT_GROUP_BOX, DISTINCT_ID_BOX};
use indexmap::IndexMap;
use maud::{Markup, Render, html};
use pareido_core::language::Language;
use pareido_report::i18n::Words;
use pareido_study::store::GroupSize;

/// An entry of the menu.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    People,
    Forms,
    Models,
    Data,
}

impl Section {
    const ALL: [Section; 4] = [Section::People, Section::Forms, Section::Models, Section::Data];

    /// Of its first page.
    pub fn path(self) -> &'static str {
        match self {
            Section::People => "./",
            Section::Forms => "forms",
            Section::Models => "models",
            Section::Data => "data",
        }
    }

    fn title(self, desk: &Desk) -> String {
        match self {
            Section::People => desk.say("people-title"),
            Section::Forms => desk.say("forms-title"),
            Section::Models => desk.say("models-title"),
            Section::Data => desk.say("data-title"),
        }
    }
}

impl Desk {
    /// A whole page. Titles stay in the browser's history after an erasure, so callers put no id in them.
    pub fn page(&self, title: &str, section: Section, content: Markup) -> Markup {
        self.frame(title, Some(section), content)
    }

    /// What is shown in place of a page that failed.
    pub fn problem_page(&self, message: &str) -> Markup {
        let title = self.say("page-problem");
        self.frame(&title, None, html! { h1 { (title) } p.alert { (message) } })
    }

    fn frame(&self, title: &str, section: Option<Section>, content: Markup) -> Markup {
        // A page that tells of a failing store must still be shown.
        let population = self.study().population().unwrap_or(None);
        let is_simulated = population.is_some_and(|people| people.simulated);
        let head = html! {
            base href=(self.app.examiner_path);
            (assets::examiner_style())
            script type="module" src="/assets/examiner/main.js" {}
        };
        let body = html! {
            body data-saved=(self.say("page-saved")) data-unreachable=(self.say("page-unreachable")) {
                (self.menu_bar(section))
                main {
                    @if is_simulated { p.flag { (self.say("page-simulated")) } }
                    (content)
                }
                footer { "Pareido " (env!("CARGO_PKG_VERSION")) " · " (self.say("page-footer")) }
            }
        };
        assets::document(self.language(), &format!("{title} · Pareido"), head, body)
    }

    fn menu_bar(&self, current: Option<Section>) -> Markup {
        let other_languages = Language::ALL.into_iter().filter(|&language| language != self.language());
        html! {
            header.bar {
                span.brand { img src="/assets/shared/icon.svg" alt=""; "Pareido" }
                span.study { (self.study().name()) }
                nav aria-label=(self.say("page-menu")) {
                    @for section in Section::ALL {
                        @let is_current = current == Some(section);
                        a href=(section.path()) aria-current=[is_current.then_some("true")] { (section.title(self)) }
                    }
                }
                @for language in other_languages {
                    button.quiet type="button" lang=(language.code()) data-language {
                        (Words(language).get("page-language"))
                    }
                }
            }
        }
    }

    /// A [`heading`] whose way back leads to a section's first page.
    pub fn heading_in(&self, section: Section, title: impl Render, actions: Markup) -> Markup {
        heading(Some((section.path(), &section.title(self))), title, actions)
    }

    /// The buttons above a report, which are not printed.
    pub fn toolbar(&self, back: &str) -> Markup {
        html! {
            link rel="stylesheet" href="/assets/examiner/report.css";
            script type="module" src="/assets/examiner/report.js" {}
            nav.toolbar aria-label=(self.say("page-menu")) {
                a href={ (self.app.examiner_path) (back) } { (self.say("page-back")) }
                button #print type="button" { (self.say("page-print")) }
            }
        }
    }

    /// A control under its label, which is the id of a message.
    pub fn field(&self, label: &str, control: Markup) -> Markup {
        labelled(&self.say(label), control)
    }

    /// A form's main button. `label` is the id of a message.
    pub fn submit(&self, label: &str) -> Markup {
        html! { button.primary { (self.say(label)) } }
    }

    /// A box for each visit detail that `study.toml` lists.
    pub fn detail_fields(&self, values: &IndexMap<String, String>) -> Markup {
        html! {
            div.fields {
                @for name in &self.study().settings.visit_details {
                    (labelled(&self.say_name("detail", name), html! {
                        input name=(detail_field(name)) value=[values.get(name)] maxlength="200";
                    }))
                }
            }
        }
    }

    /// Each is shown once the server has queried an id or a group that looks like another.
    pub fn distinct_boxes(&self) -> Markup {
        html! {
            label.check hidden { input type="checkbox" name=(DISTINCT_ID_BOX); (self.say("people-distinct")) }
            label.check hidden { input type="checkbox" name=(DISTINCT_GROUP_BOX); (self.say("people-distinct-group")) }
        }
    }

    /// `heads` are the ids of messages; an empty one heads a column of buttons.
    pub fn table(&self, heads: &[&str], rows: Markup) -> Markup {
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

    /// Links to the pages before and after this one, counted from 0. `link_to` is given a page's number.
    pub fn pager(&self, page: u32, has_more: bool, link_to: impl Fn(&str) -> String) -> Markup {
        html! {
            p.pager {
                @if page > 0 { a.button href=(link_to(&(page - 1).to_string())) { (self.say("page-previous")) } }
                @if has_more { a.button href=(link_to(&(page + 1).to_string())) { (self.say("page-next")) } }
            }
        }
    }
}

/// A page's heading, with its main actions beside it. Above it is the way `back`: a link's address and its text.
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

/// Offers the study's groups to a box with `list="groups"`.
pub fn group_list(groups: &[GroupSize]) -> Markup {
    html! {
        datalist #groups {
            @for group in groups {
                @if !group.name.is_empty() { option value=(group.name) {} }
            }
        }
    }
}

/// A form that changes something. The browser keeps nothing that is typed into it.
pub fn form(action: &str, content: Markup) -> Markup {
    html! { form method="post" action=(action) autocomplete="off" { (content) p.outcome role="status" {} } }
}

/// A form that edits a stored record. It sends what its fields held at first too, so that only changes are stored.
pub struct EditedForm<'a> {
    pub action: &'a str,
    /// What its fields hold as the page is made.
    pub was: FieldValues,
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
