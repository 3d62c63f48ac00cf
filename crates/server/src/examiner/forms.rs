//! The study's forms: the list, each one's pictures with their regions, and booklets.

use super::layout::{card, form, heading};
use super::{Desk, Done, Fields, download, link, shelf};
use crate::assets;
use crate::failure::Result;
use axum::extract::Query;
use axum::response::Response;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_core::manifest::Truth;
use pareido_workflow::Error;
use pareido_workflow::booklet::{self, Layout};
use serde_json::json;

const PAGE_SIZE: usize = 120;

pub async fn list(desk: Desk) -> Result<Markup> {
    let rows = html! { @for name in desk.study().form_names()? { (row(&desk, &name)) } };
    let maker = html! {
        p { (desk.say("forms-make-text")) }
        div.fields {
            (desk.field("forms-name", html! { input name="name" required maxlength="40"; }))
            div.actions { button { (desk.say("forms-make")) } }
        }
    };
    let content = html! {
        (heading(None, desk.say("forms-title"), html! { a.button href="import" { (desk.say("import-title")) } }))
        section.card {
            (desk.table(&["forms-name", "forms-kind", "forms-pictures", "forms-with-face", ""], rows))
            p.note { (desk.say("forms-no-cut-off")) }
        }
        (card(&desk.say("forms-make-title"), form("forms", maker)))
    };
    Ok(desk.page(&desk.say("forms-title"), "forms", content))
}

fn row(desk: &Desk, name: &str) -> Markup {
    html! {
        tr {
            th scope="row" { a href=(link("form", &[("name", name)])) { (name) } }
            @match desk.study().form(name).map(|form| form.manifest) {
                Ok(manifest) => {
                    td { (desk.words.find(&format!("kind-{}", manifest.kind), &[]).unwrap_or(manifest.kind.clone())) }
                    td { (manifest.scored_items().count()) }
                    td { (manifest.scored_items().filter(|item| item.truth == Truth::Signal).count()) }
                    td.end { (ways_to_give(desk, "form", name)) " " (shelf::button(desk, "form", name)) }
                }
                Err(_) => {
                    td.error colspan="3" { (desk.say("forms-unreadable")) }
                    td.end { (shelf::button(desk, "form", name)) }
                }
            }
        }
    }
}

/// Buttons to rehearse or print a `form` or a `short` test.
pub fn ways_to_give(desk: &Desk, kind: &str, name: &str) -> Markup {
    html! {
        a.button href=(link("start", &[("test", &format!("{kind}:{name}"))])) { (desk.say("forms-rehearse")) }
        @for paper in ["A4", "Letter"] {
            " "
            a.button href=(link("booklet", &[(kind, name), ("paper", paper)])) {
                (desk.say_with("forms-booklet", [("paper", paper.into())]))
            }
        }
    }
}

pub async fn make(desk: Desk, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    Ok(Done::go(link("form", &[("name", &desk.study().add_noise_form(fields.get("name"))?.name())])))
}

pub async fn page(desk: Desk, Query(query): Query<Fields>) -> Result<Markup> {
    let (name, page) = (query.get("name"), query.get("page").parse::<u16>().unwrap_or(0));
    let manifest = desk.study().form(name)?.manifest;
    let mut counts = [0, 0];
    let numbered = manifest.items.iter().enumerate().map(|(index, item)| {
        counts[usize::from(item.practice)] += 1;
        let number = counts[usize::from(item.practice)];
        (
            index,
            item,
            if item.practice { desk.say_with("log-practice", [("number", number.into())]) } else { number.to_string() },
        )
    });
    let first = usize::from(page) * PAGE_SIZE;
    let title = desk.say_with("test-form", [("name", name.into())]);
    let content = html! {
        (heading(Some(("forms", &desk.say("forms-title"))), &title, ways_to_give(&desk, "form", name)))
        p.flag { (desk.say("forms-key-warning")) }
        section.card {
            div.gallery {
                @for (index, item, number) in numbered.skip(first).take(PAGE_SIZE) {
                    @let source = link("form/picture", &[("name", name), ("index", &index.to_string())]);
                    figure {
                        a.frame href=(source) data-regions=(json!(item.faces())) {
                            img src=(source) alt=(number) loading="lazy"; svg aria-hidden="true" {}
                        }
                        figcaption {
                            strong { (number) }
                            @if item.truth == Truth::Signal {
                                " " span.pill data-state="finished" { (desk.say("forms-face")) }
                            }
                            @for (condition, value) in &item.conditions { " " span.note { (condition) ": " (value) } }
                        }
                    }
                }
            }
            @let has_more = manifest.items.len() > first + PAGE_SIZE;
            (desk.pager(page.into(), has_more, |page| link("form", &[("name", name), ("page", page)])))
            @for credit in &manifest.credits { p.note lang="en" { (credit) } }
        }
        script type="module" src="/assets/examiner/gallery.js" {}
    };
    Ok(desk.page(&title, "forms", content))
}

pub async fn picture(desk: Desk, Query(query): Query<Fields>) -> Result<Response> {
    picture_of(&desk.study().form(query.get("name"))?, &query).map(assets::png)
}

/// The one at the query's `index`.
pub fn picture_of(form: &pareido_stimuli::form::Form, query: &Fields) -> Result<Vec<u8>> {
    let item = query.get("index").parse().ok().and_then(|index: usize| form.manifest.items.get(index));
    Ok(form.png(item.ok_or_else(|| Error::Missing("such picture".into()))?)?)
}

/// Of the `form` in the query, or of its `short` test.
pub async fn booklet(desk: Desk, Query(query): Query<Fields>) -> Result<Response> {
    let (study, short) = (desk.study(), query.get("short"));
    let (form, name) = if short.is_empty() {
        (study.form(query.get("form"))?, query.get("form"))
    } else {
        (study.short_form(short)?, short)
    };
    let layout = Layout {
        paper: query.get("paper").parse().unwrap_or_default(),
        language: desk.language(),
        ..Layout::default()
    };
    let pdf = booklet::pdf(&form, name, layout)?;
    Ok(download(&format!("booklet-{name}.pdf"), "application/pdf", pdf))
}
