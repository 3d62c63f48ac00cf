//! Renaming and deleting a form or a short test, and sharing a short test.

use super::layout::{card, form, heading};
use super::{Desk, Done, Fields, download, link};
use crate::failure::Result;
use axum::extract::Query;
use axum::response::Response;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_workflow::Error;

/// What the page is about: the `form` in its query, or else its `short` test.
enum Shelved<'a> {
    Form(&'a str),
    ShortTest(&'a str),
}

impl Shelved<'_> {
    fn of(fields: &Fields) -> Shelved<'_> {
        if fields.has("form") { Shelved::Form(fields.get("form")) } else { Shelved::ShortTest(fields.get("short")) }
    }
}

/// The way to the page of a `form` or a `short` test.
pub fn button(desk: &Desk, kind: &str, name: &str) -> Markup {
    html! { a.button href=(link("shelf", &[(kind, name)])) { (desk.say("shelf-link")) } }
}

pub async fn page(desk: Desk, Query(query): Query<Fields>) -> Result<Markup> {
    let (kind, name, section) = match Shelved::of(&query) {
        Shelved::Form(name) => ("form", name, "forms"),
        Shelved::ShortTest(name) => ("short", name, "models"),
    };
    let is_used_form = kind == "form" && desk.study().is_form_used(name)?;
    let subject = html! { input type="hidden" name=(kind) value=(name); };
    let renaming = html! {
        (subject)
        p { (desk.say("shelf-rename-text")) }
        div.fields {
            (desk.field("shelf-new-name", html! { input name="name" value=(name) required maxlength="40"; }))
            div.actions { (desk.submit("shelf-rename")) }
        }
    };
    let deleting = html! {
        @if is_used_form {
            p { (desk.say_with("declined-form-in-use", [("subject", name.into())])) }
        } @else {
            (subject)
            p { (desk.say(&format!("shelf-delete-{kind}"))) }
            button.danger { (desk.say_with("shelf-delete-button", [("name", name.into())])) }
        }
    };
    let sharing = html! {
        p { (desk.say("shelf-share-text")) }
        a.button href=(link("shelf/share", &[("short", name)])) { (desk.say("shelf-share-button")) }
    };
    let title = desk.say_with(&format!("test-{kind}"), [("name", name.into())]);
    let content = html! {
        (heading(Some((section, &desk.say(&format!("{section}-title")))), &title, html! {}))
        (card(&desk.say("shelf-rename"), form("shelf/rename", renaming)))
        @if kind == "short" { (card(&desk.say("shelf-share"), sharing)) }
        (card(&desk.say("shelf-delete"), form("shelf/delete", deleting)))
    };
    Ok(desk.page(&title, section, content))
}

pub async fn rename(desk: Desk, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    let new = fields.get("name");
    Ok(Done::go(match Shelved::of(&fields) {
        Shelved::Form(name) => desk.study().rename_form(name, new).map(|()| "forms".into())?,
        Shelved::ShortTest(name) => desk.study().rename_short_test(name, new).map(|()| "models".into())?,
    }))
}

pub async fn delete(desk: Desk, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    Ok(Done::go(match Shelved::of(&fields) {
        Shelved::Form(name) => desk.study().delete_form(name).map(|()| "forms".into())?,
        Shelved::ShortTest(name) => desk.study().delete_short_test(name).map(|()| "models".into())?,
    }))
}

pub async fn share(desk: Desk, Query(query): Query<Fields>) -> Result<Response> {
    let name = query.get("short");
    let model = desk.study().model(name)?.without_people();
    let json = serde_json::to_vec_pretty(&model).map_err(|error| Error::Refused(error.to_string()))?;
    Ok(download(&format!("{name}.json"), "application/json", json))
}
