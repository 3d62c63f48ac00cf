//! The scripts and styles in `assets/`, and the head that every page has.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use pareido_core::language::Language;

#[derive(rust_embed::Embed)]
#[folder = "assets"]
struct Assets;

pub async fn serve(Path(name): Path<String>) -> Response {
    let Some(file) = Assets::get(&name) else { return StatusCode::NOT_FOUND.into_response() };
    let content_type = format!("{}; charset=utf-8", file.metadata.mimetype());
    ([(header::CONTENT_TYPE, content_type)], file.data).into_response()
}

/// A whole HTML document. `head` adds to the common head, and `body` is the `body` element itself.
pub fn document(language: Language, title: &str, head: Markup, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang=(language.code()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="only light";
                meta name="darkreader-lock";
                title { (title) }
                link rel="icon" href="/assets/shared/icon.svg";
                link rel="stylesheet" href="/assets/shared/base.css";
                (head)
            }
            (body)
        }
    }
}

pub fn examiner_style() -> Markup {
    html! { link rel="stylesheet" href="/assets/examiner/style.css"; }
}

pub fn png(bytes: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, "image/png")], bytes).into_response()
}
