//! A job's error as a reply. Its wording is left to the side that it happened on: a participant is told none.

use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use pareido_report::i18n::Words;
use pareido_study::store;
use pareido_workflow::Error;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Failure(Arc<Error>);

pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure(Arc::new(error.into()))
    }
}

impl Failure {
    /// If it is only a query, the name of the box with which the examiner may overrule it.
    pub fn confirming_box(&self) -> Option<&'static str> {
        match &*self.0 {
            Error::Declined(declined) if declined.reason == "id-alike" => Some("distinct_id"),
            Error::Declined(declined) if declined.reason == "group-alike" => Some("distinct_group"),
            _ => None,
        }
    }

    /// What the examiner reads. Rare, technical causes are given in English after a sentence in her language.
    pub fn message(&self, words: Words) -> String {
        match &*self.0 {
            Error::Declined(declined) => declined.message(words),
            Error::Missing(_) => words.get("page-missing"),
            Error::Store(store::Error::NotSaved(_)) => words.get("page-not-saved"),
            Error::Store(store::Error::Swapped(_)) => words.get("page-swapped"),
            other => words.with("page-failed", &[("cause", other.to_string().into())]),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match *self.0 {
            Error::Missing(_) => StatusCode::NOT_FOUND,
            Error::Store(store::Error::NotSaved(_) | store::Error::Swapped(_)) => StatusCode::INSUFFICIENT_STORAGE,
            Error::Store(_) => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::CONFLICT,
        };
        (status, Extension(self)).into_response()
    }
}
