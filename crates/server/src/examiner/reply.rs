//! Replies other than pages, and the addresses that they lead to.

use super::fields::FieldValues;
use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

/// The reply to a form that succeeded.
#[derive(Default, Serialize)]
pub struct Done {
    /// The page to go to. With none, the form says that it was saved.
    pub go: Option<String>,
    /// A participant's page, for the window that the form opened.
    pub open: Option<String>,
    /// What to say instead of "Saved".
    pub say: Option<String>,
    /// What the form's fields are to hold now, which includes what was changed elsewhere.
    pub values: Option<FieldValues>,
}

impl Done {
    pub fn stay() -> Json<Done> {
        Json(Done::default())
    }

    pub fn showing(values: FieldValues) -> Json<Done> {
        Json(Done { values: Some(values), ..Done::default() })
    }

    pub fn go(to: String) -> Json<Done> {
        Json(Done { go: Some(to), ..Done::default() })
    }
}

/// A link whose values may be any text.
pub fn link(path: &str, query: &[(&str, &str)]) -> String {
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    format!("{path}?{query}")
}

/// A file to be saved. `name` is cut down to what is safe in a header and on any disk.
pub fn download(name: &str, content_type: &'static str, bytes: Vec<u8>) -> Response {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "-");
    let headers = [
        (header::CONTENT_TYPE, content_type.to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    (headers, bytes).into_response()
}
