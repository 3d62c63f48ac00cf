//! The examiner's pages. Their links are relative to `/e/SECRET/`.
//!
//! A page is HTML made here. Its forms are sent by `assets/examiner/forms.js`, which follows a [`Done`] or shows the
//! error beside the form, so nothing that was typed is lost.

mod console;
mod data;
mod forms;
mod import;
mod layout;
mod live;
mod models;
mod paper;
mod people;
mod person;
mod record;
mod shelf;
mod start;

pub use import::Uploads;

use crate::App;
use crate::failure::Failure;
use axum::extract::{DefaultBodyLimit, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use indexmap::IndexMap;
use maud::html;
use pareido_core::language::Language;
use pareido_report::i18n::{Value, Words};
use pareido_workflow::Study;
use pareido_workflow::edit::Edit;
use pareido_workflow::people::Distinct;
use serde::{Deserialize, Serialize};
use std::convert::Infallible;
use std::sync::Arc;

pub fn routes(app: Arc<App>) -> Router<Arc<App>> {
    Router::new()
        .route("/", get(people::page))
        .route("/people", post(people::add))
        .route("/people/{key}", get(person::page).post(person::update))
        .route("/people/{key}/erase", get(person::erasure).post(person::erase))
        .route("/start", get(start::page).post(start::begin))
        .route("/sessions/{key}", get(console::page).post(record::update))
        .route("/sessions/{key}/void", post(record::void))
        .route("/sessions/{key}/restore", post(record::restore))
        .route("/sessions/{key}/move", post(record::move_visit))
        .route("/sessions/{key}/report", get(console::report))
        .route("/sessions/{key}/live", get(live::state))
        .route("/sessions/{key}/picture/{position}", get(live::picture))
        .route("/sessions/{key}/command", post(live::command))
        .route("/sessions/{key}/answer", post(live::answer))
        .route("/sessions/{key}/sheet", post(paper::key_in))
        .route("/forms", get(forms::list).post(forms::make))
        .route("/form", get(forms::page))
        .route("/form/picture", get(forms::picture))
        .route("/booklet", get(forms::booklet))
        .route("/import", get(import::page).post(import::finish))
        .route(
            "/import/file",
            get(import::picture).post(import::upload).layer(DefaultBodyLimit::max(import::MAX_BYTES)),
        )
        .route("/import/draft", post(import::draft))
        .route("/models", get(models::list).post(models::fit))
        .route("/models/lengths", get(models::lengths))
        .route("/shelf", get(shelf::page))
        .route("/shelf/rename", post(shelf::rename))
        .route("/shelf/delete", post(shelf::delete))
        .route("/shelf/share", get(shelf::share))
        .route("/data", get(data::page).post(data::back_up))
        .route("/data/export", get(data::export))
        .route("/data/analysis", get(data::analysis))
        .layer(middleware::from_fn_with_state(app, attend))
}

/// Runs a request on a thread of its own, so that its handler may wait for the disk, and puts any failure into words.
async fn attend(desk: Desk, request: Request, next: Next) -> Response {
    let runtime = tokio::runtime::Handle::current();
    let wants_page = request.method() == Method::GET && !request.headers().contains_key("x-script");
    let reply = tokio::task::spawn_blocking(move || {
        let reply = runtime.block_on(next.run(request));
        let Some(failure) = reply.extensions().get::<Failure>() else { return reply };
        let message = failure.message(desk.words);
        if !wants_page {
            let remedy = failure.confirming_box().map(|name| [("x-confirm", name)]);
            return (reply.status(), remedy, message).into_response();
        }
        let title = desk.say("page-problem");
        (reply.status(), desk.page(&title, "", html! { h1 { (title) } p.alert { (message) } })).into_response()
    });
    reply.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// What every examiner's page starts from: the study, and the language that she has chosen.
pub struct Desk {
    app: Arc<App>,
    words: Words,
}

impl FromRequestParts<Arc<App>> for Desk {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Desk, Infallible> {
        let cookies = parts.headers.get(header::COOKIE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let chosen =
            cookies.split(';').find_map(|cookie| cookie.trim().strip_prefix("pareido-language=")?.parse().ok());
        Ok(Desk { app: app.clone(), words: Words(chosen.unwrap_or(app.study.settings.language)) })
    }
}

impl Desk {
    fn study(&self) -> &Study {
        &self.app.study
    }

    fn language(&self) -> Language {
        self.words.0
    }

    fn say(&self, id: &str) -> String {
        self.words.get(id)
    }

    fn say_with<const N: usize>(&self, id: &str, values: [(&str, Value); N]) -> String {
        self.words.with(id, &values)
    }
}

/// What each field of a form holds, by its name.
type Values = IndexMap<String, String>;

/// What a form sent.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Fields(Values);

impl Fields {
    fn distinct(&self) -> Distinct {
        Distinct { id: self.has("distinct_id"), group: self.has("distinct_group") }
    }

    /// Empty if it was not sent.
    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// What the fields of a [`layout::EditedForm`] held when its page was loaded.
    fn was(&self) -> Values {
        serde_json::from_str(self.get("was")).unwrap_or_default()
    }

    fn edit(&self, name: &str, was: &Values) -> Edit<String> {
        Edit { was: was.get(name).cloned(), now: self.get(name).into() }
    }

    /// The fields that [`Desk::detail_fields`] made.
    fn details(&self) -> IndexMap<String, String> {
        self.0
            .iter()
            .filter_map(|(name, value)| Some((name.strip_prefix("detail.")?.into(), value.trim().into())))
            .collect()
    }
}

/// The reply to a form that succeeded.
#[derive(Default, Serialize)]
pub struct Done {
    /// The page to go to. With none, the form says that it was saved.
    go: Option<String>,
    /// A participant's page, for the window that the form opened.
    open: Option<String>,
    /// What to say instead of "Saved".
    say: Option<String>,
    /// What the form's fields are to hold now, which includes what was changed elsewhere.
    values: Option<Values>,
}

impl Done {
    fn stay() -> Json<Done> {
        Json(Done::default())
    }

    fn showing(values: Values) -> Json<Done> {
        Json(Done { values: Some(values), ..Done::default() })
    }

    fn go(to: String) -> Json<Done> {
        Json(Done { go: Some(to), ..Done::default() })
    }
}

/// A link whose values may be any text.
fn link(path: &str, query: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::for_suffix(format!("{path}?"), path.len() + 1).extend_pairs(query).finish()
}

/// A file to be saved. `name` is cut down to what is safe in a header and on any disk.
fn download(name: &str, kind: &'static str, bytes: Vec<u8>) -> Response {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "-");
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(header::CONTENT_TYPE, kind.to_owned()), (header::CONTENT_DISPOSITION, disposition)], bytes).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn every_message_that_a_page_names_exists() {
        let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/examiner")).unwrap();
        let source: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        let calls = [".say(", ".say_with(", ".field(", ".submit("].iter().flat_map(|call| source.split(call).skip(1));
        let ids: Vec<_> = calls.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next()).collect();
        let is_missing = |id: &&&str| id.contains('-') && Words(Language::English).find(id, &[]).is_none();
        assert!(ids.len() > 100);
        assert_eq!(ids.iter().filter(is_missing).collect::<Vec<_>>(), Vec::<&&str>::new());
    }
}
