//! Erasing a participant, after showing what will go and what will not.

use super::desk::Desk;
use super::fields::Posted;
use super::layout::{Section, card, form, heading};
use super::reply::Done;
use crate::failure::Result;
use axum::Json;
use axum::extract::Path;
use maud::{Markup, html};
use pareido_core::names;
use pareido_workflow::Declined;
use pareido_workflow::derived::DerivedFiles;
use serde::Deserialize;
use std::path::PathBuf;

pub async fn page(desk: Desk, Path(key): Path<i64>) -> Result<Markup> {
    let study = desk.study();
    let person = study.participant(key)?;
    let visits = study.visits_of(key)?.len();
    let derived = study.derived_from(&person)?;

    let back = format!("people/{key}");
    let confirmation = html! {
        (what_goes(&desk, visits, &derived))
        (what_remains(&desk, &derived))
        div.fields { (desk.field("erase-confirm", html! { input name="id" required; })) }
        div.actions { button.danger { (desk.say("erase-button")) } a.button href=(back) { (desk.say("page-cancel")) } }
    };
    let title = desk.say_with("erase-heading", [("id", (&person.id).into())]);
    let content = html! {
        (heading(Some((&back, &person.id)), title, html! {}))
        (card(&desk.say("erase-what"), form(&format!("{back}/erase"), confirmation)))
    };
    Ok(desk.page(&desk.say("person-title"), Section::People, content))
}

fn what_goes(desk: &Desk, visits: usize, derived: &DerivedFiles) -> Markup {
    let models: Vec<PathBuf> = derived.models.iter().map(|file| file.path.clone()).collect();
    html! {
        ul {
            li { (desk.say("erase-record")) }
            li { (desk.say_with("erase-visits", [("count", visits.into())])) }
            @if !derived.forms.is_empty() { li { (say_with_paths(desk, "erase-forms", &derived.forms)) } }
            @if !models.is_empty() { li { (say_with_paths(desk, "erase-models", &models)) } }
        }
    }
}

fn what_remains(desk: &Desk, DerivedFiles { other_files, foreign, .. }: &DerivedFiles) -> Markup {
    html! {
        div.flag {
            p { (desk.say("erase-remains")) }
            @if !other_files.is_empty() { p { (say_with_paths(desk, "erase-other-files", other_files)) } }
            @if !foreign.is_empty() { p { (say_with_paths(desk, "erase-foreign", foreign)) } }
        }
    }
}

fn say_with_paths(desk: &Desk, id: &str, paths: &[PathBuf]) -> String {
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    desk.say_with(id, [("names", names.join(", ").into())])
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ErasureFields {
    /// The participant's, typed again to confirm.
    id: String,
}

pub async fn erase(desk: Desk, Path(key): Path<i64>, Posted(fields): Posted<ErasureFields>) -> Result<Json<Done>> {
    let id = desk.study().participant(key)?.id;
    if names::tidy(&fields.id) != names::tidy(&id) {
        return Err(Declined::NotConfirmed { id }.into());
    }
    desk.study().erase(key)?;
    Ok(Done::go(Section::People.path().into()))
}
