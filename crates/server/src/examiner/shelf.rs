//! Renaming and deleting a form or a short test, and sharing a short test.

use super::desk::Desk;
use super::fields::{InQuery, Posted};
use super::layout::{Section, card, form};
use super::reply::{Done, download, link};
use super::test_choice::TestKind;
use crate::failure::Result;
use axum::Json;
use axum::response::Response;
use maud::{Markup, html};
use pareido_workflow::MAX_NAME_CHARS;
use pareido_workflow::{Declined, Error};
use serde::Deserialize;

/// The two kinds of thing that a study keeps under a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shelf {
    Forms,
    ShortTests,
}

impl Shelf {
    pub fn test_kind(self) -> TestKind {
        match self {
            Shelf::Forms => TestKind::Form,
            Shelf::ShortTests => TestKind::Short,
        }
    }

    /// The field that names one of its things in a link or a form.
    pub fn field(self) -> &'static str {
        self.test_kind().name()
    }

    fn section(self) -> Section {
        match self {
            Shelf::Forms => Section::Forms,
            Shelf::ShortTests => Section::Models,
        }
    }
}

/// What a request is about: its `form`, or else its `short` test.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "ShelvedFields")]
pub struct Shelved {
    pub shelf: Shelf,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ShelvedFields {
    form: Option<String>,
    short: String,
}

impl From<ShelvedFields> for Shelved {
    fn from(fields: ShelvedFields) -> Shelved {
        match fields.form {
            Some(name) => Shelved { shelf: Shelf::Forms, name },
            None => Shelved { shelf: Shelf::ShortTests, name: fields.short },
        }
    }
}

impl Shelved {
    fn hidden_field(&self) -> Markup {
        html! { input type="hidden" name=(self.shelf.field()) value=(self.name); }
    }
}

/// The way to the page of a form or a short test.
pub fn button(desk: &Desk, shelf: Shelf, name: &str) -> Markup {
    html! { a.button href=(link("shelf", &[(shelf.field(), name)])) { (desk.say("shelf-link")) } }
}

pub async fn page(desk: Desk, InQuery(shelved): InQuery<Shelved>) -> Result<Markup> {
    let section = shelved.shelf.section();
    let title = desk.test_title(shelved.shelf.test_kind(), &shelved.name);
    let content = html! {
        (desk.heading_in(section, &title, html! {}))
        (renaming_card(&desk, &shelved))
        @if shelved.shelf == Shelf::ShortTests { (sharing_card(&desk, &shelved.name)) }
        (deleting_card(&desk, &shelved)?)
    };
    Ok(desk.page(&title, section, content))
}

fn renaming_card(desk: &Desk, shelved: &Shelved) -> Markup {
    let fields = html! {
        (shelved.hidden_field())
        p { (desk.say("shelf-rename-text")) }
        div.fields {
            (desk.field("shelf-new-name", html! { input name="name" value=(shelved.name) required maxlength=(MAX_NAME_CHARS); }))
            div.actions { (desk.submit("shelf-rename")) }
        }
    };
    card(&desk.say("shelf-rename"), form("shelf/rename", fields))
}

fn sharing_card(desk: &Desk, name: &str) -> Markup {
    let content = html! {
        p { (desk.say("shelf-share-text")) }
        a.button href=(link("shelf/share", &[("short", name)])) { (desk.say("shelf-share-button")) }
    };
    card(&desk.say("shelf-share"), content)
}

fn deleting_card(desk: &Desk, shelved: &Shelved) -> Result<Markup> {
    let name = &shelved.name;
    let is_used_form = shelved.shelf == Shelf::Forms && desk.study().is_form_used(name)?;
    let consequence = match shelved.shelf {
        Shelf::Forms => desk.say("shelf-delete-form"),
        Shelf::ShortTests => desk.say("shelf-delete-short"),
    };
    let fields = html! {
        @if is_used_form {
            p { (Declined::FormInUse { form: name.clone() }.message(desk.words)) }
        } @else {
            (shelved.hidden_field())
            p { (consequence) }
            button.danger { (desk.say_with("shelf-delete-button", [("name", name.into())])) }
        }
    };
    Ok(card(&desk.say("shelf-delete"), form("shelf/delete", fields)))
}

#[derive(Deserialize)]
pub struct RenameFields {
    #[serde(flatten)]
    shelved: Shelved,
    #[serde(default, rename = "name")]
    new_name: String,
}

pub async fn rename(desk: Desk, Posted(fields): Posted<RenameFields>) -> Result<Json<Done>> {
    let Shelved { shelf, name } = fields.shelved;
    match shelf {
        Shelf::Forms => desk.study().rename_form(&name, &fields.new_name)?,
        Shelf::ShortTests => desk.study().rename_short_test(&name, &fields.new_name)?,
    }
    Ok(Done::go(shelf.section().path().into()))
}

pub async fn delete(desk: Desk, Posted(Shelved { shelf, name }): Posted<Shelved>) -> Result<Json<Done>> {
    match shelf {
        Shelf::Forms => desk.study().delete_form(&name)?,
        Shelf::ShortTests => desk.study().delete_short_test(&name)?,
    }
    Ok(Done::go(shelf.section().path().into()))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ShareQuery {
    short: String,
}

/// A short test's model, without anything about the people that it was fitted on.
pub async fn share(desk: Desk, InQuery(query): InQuery<ShareQuery>) -> Result<Response> {
    let model = desk.study().model(&query.short)?.without_people();
    let json = serde_json::to_vec_pretty(&model).map_err(|error| Error::Refused(error.to_string()))?;
    Ok(download(&format!("{}.json", query.short), "application/json", json))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examiner::fields::read;

    #[test]
    fn a_request_is_about_its_form_or_else_its_short_test() {
        assert_eq!(read("form=A"), Ok(Shelved { shelf: Shelf::Forms, name: "A".into() }));
        assert_eq!(read(""), Ok(Shelved { shelf: Shelf::ShortTests, name: String::new() }));

        let fields: RenameFields = read("short=old&name=new").unwrap();
        assert_eq!(fields.shelved, Shelved { shelf: Shelf::ShortTests, name: "old".into() });
        assert_eq!(fields.new_name, "new");
    }
}
