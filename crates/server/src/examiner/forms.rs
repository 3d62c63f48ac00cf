//! The study's forms: the list, each one's pictures with their regions, and booklets.

use super::desk::Desk;
use super::fields::{InQuery, Posted, if_valid};
use super::layout::{Section, card, form, heading};
use super::reply::{Done, download, link};
use super::shelf::{self, Shelf};
use super::test_choice::{TestChoice, TestKind};
use crate::assets;
use crate::failure::Result;
use axum::Json;
use axum::response::Response;
use maud::{Markup, html};
use pareido_core::manifest::{Item, Truth};
use pareido_stimuli::form::Form;
use pareido_workflow::Error;
use pareido_workflow::MAX_NAME_CHARS;
use pareido_workflow::booklet::{self, BookletLayout, Paper};
use serde::Deserialize;
use serde_json::json;

const PAGE_SIZE: usize = 120;

pub async fn list(desk: Desk) -> Result<Markup> {
    let rows = html! { @for name in desk.study().form_names()? { (row(&desk, &name)) } };
    let maker = html! {
        p { (desk.say("forms-make-text")) }
        div.fields {
            (desk.field("forms-name", html! { input name="name" required maxlength=(MAX_NAME_CHARS); }))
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
    Ok(desk.page(&desk.say("forms-title"), Section::Forms, content))
}

fn row(desk: &Desk, name: &str) -> Markup {
    html! {
        tr {
            th scope="row" { a href=(link("form", &[("name", name)])) { (name) } }
            @match desk.study().form(name).map(|form| form.manifest) {
                Ok(manifest) => {
                    td { (desk.say_name("kind", manifest.kind.name())) }
                    td { (manifest.scored_items().count()) }
                    td { (manifest.scored_items().filter(|item| item.truth == Truth::Signal).count()) }
                    td.end { (ways_to_give(desk, Shelf::Forms, name)) " " (shelf::button(desk, Shelf::Forms, name)) }
                }
                Err(_) => {
                    td.error colspan="3" { (desk.say("forms-unreadable")) }
                    td.end { (shelf::button(desk, Shelf::Forms, name)) }
                }
            }
        }
    }
}

/// Buttons to rehearse or print a form or a short test.
pub fn ways_to_give(desk: &Desk, shelf: Shelf, name: &str) -> Markup {
    let test = TestChoice::new(shelf.test_kind(), name);
    html! {
        a.button href=(link("start", &[("test", &test.to_string())])) { (desk.say("forms-rehearse")) }
        @for paper in ["A4", "Letter"] {
            " "
            a.button href=(link("booklet", &[(shelf.field(), name), ("paper", paper)])) {
                (desk.say_with("forms-booklet", [("paper", paper.into())]))
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NewFormFields {
    name: String,
}

/// Makes another noise form.
pub async fn make(desk: Desk, Posted(fields): Posted<NewFormFields>) -> Result<Json<Done>> {
    let form = desk.study().add_noise_form(&fields.name)?;
    Ok(Done::go(link("form", &[("name", &form.name())])))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GalleryQuery {
    name: String,
    /// From 0.
    #[serde(deserialize_with = "if_valid")]
    page: Option<u16>,
}

/// One form's pictures, with its faces outlined.
pub async fn page(desk: Desk, InQuery(query): InQuery<GalleryQuery>) -> Result<Markup> {
    let name = query.name.as_str();
    let manifest = desk.study().form(name)?.manifest;
    let captions = captions(&desk, &manifest.items);

    let page = query.page.unwrap_or(0);
    let first = usize::from(page) * PAGE_SIZE;
    let has_more = manifest.items.len() > first + PAGE_SIZE;

    let title = desk.test_title(TestKind::Form, name);
    let content = html! {
        (desk.heading_in(Section::Forms, &title, ways_to_give(&desk, Shelf::Forms, name)))
        p.flag { (desk.say("forms-key-warning")) }
        section.card {
            div.gallery {
                @for (index, item) in manifest.items.iter().enumerate().skip(first).take(PAGE_SIZE) {
                    @let source = link("form/picture", &[("name", name), ("index", &index.to_string())]);
                    (figure(&desk, item, &source, &captions[index]))
                }
            }
            (desk.pager(page.into(), has_more, |page| link("form", &[("name", name), ("page", page)])))
            @for credit in &manifest.credits { p.note lang="en" { (credit) } }
        }
        script type="module" src="/assets/examiner/gallery.js" {}
    };
    Ok(desk.page(&title, Section::Forms, content))
}

/// Each item's number. Practice pictures and scored ones are each numbered from 1.
fn captions(desk: &Desk, items: &[Item]) -> Vec<String> {
    let mut practice_so_far = 0;
    let mut scored_so_far = 0;
    let mut captions = Vec::new();
    for item in items {
        if item.practice {
            practice_so_far += 1;
            captions.push(desk.say_with("log-practice", [("number", practice_so_far.into())]));
        } else {
            scored_so_far += 1;
            captions.push(scored_so_far.to_string());
        }
    }
    captions
}

fn figure(desk: &Desk, item: &Item, source: &str, caption: &str) -> Markup {
    html! {
        figure {
            a.frame href=(source) data-regions=(json!(item.faces())) {
                img src=(source) alt=(caption) loading="lazy";
                svg aria-hidden="true" {}
            }
            figcaption {
                strong { (caption) }
                @if item.truth == Truth::Signal { " " span.pill data-state="finished" { (desk.say("forms-face")) } }
                @for (condition, value) in &item.conditions { " " span.note { (condition) ": " (value) } }
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PictureQuery {
    name: String,
    #[serde(deserialize_with = "if_valid")]
    index: Option<usize>,
}

pub async fn picture(desk: Desk, InQuery(query): InQuery<PictureQuery>) -> Result<Response> {
    picture_of(&desk.study().form(&query.name)?, query.index)
}

/// The PNG of the item at `index` in the manifest.
pub fn picture_of(form: &Form, index: Option<usize>) -> Result<Response> {
    let item = index.and_then(|index| form.manifest.items.get(index));
    let item = item.ok_or_else(|| Error::Missing("such picture".into()))?;
    Ok(assets::png(form.png(item)?))
}

/// It names a short test, or else a form.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BookletQuery {
    short: String,
    form: String,
    #[serde(deserialize_with = "if_valid")]
    paper: Option<Paper>,
}

pub async fn booklet(desk: Desk, InQuery(query): InQuery<BookletQuery>) -> Result<Response> {
    let is_short_test = !query.short.is_empty();
    let name = if is_short_test { &query.short } else { &query.form };
    let form = if is_short_test { desk.study().short_form(name)? } else { desk.study().form(name)? };

    let layout =
        BookletLayout { paper: query.paper.unwrap_or_default(), language: desk.language(), ..BookletLayout::default() };
    let pdf = booklet::pdf(&form, name, layout)?;
    Ok(download(&format!("booklet-{name}.pdf"), "application/pdf", pdf))
}
