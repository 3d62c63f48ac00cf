//! A job's error as a reply. Its wording is left to the side that it happened on: a participant is told none.

use crate::wording;
use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use pareido_report::i18n::Words;
use pareido_study::store;
use pareido_workflow::{Declined, Error};
use std::sync::Arc;

/// The names of the boxes with which the examiner says that an id or a group differs from its look-alike.
pub const DISTINCT_ID_BOX: &str = "distinct_id";
pub const DISTINCT_GROUP_BOX: &str = "distinct_group";

/// As a reply it has a status and no body. It goes along in the reply's extensions, for whoever may word it.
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
            Error::Declined(Declined::IdAlike { .. }) => Some(DISTINCT_ID_BOX),
            Error::Declined(Declined::GroupAlike { .. }) => Some(DISTINCT_GROUP_BOX),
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
            other => {
                let cause = wording::for_page(&other.to_string());
                words.with("page-failed", &[("cause", cause.into())])
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::fields::check_range;
    use pareido_core::language::Language;

    #[test]
    fn no_library_s_brackets_or_flags_reach_a_page() {
        let failures = [
            Failure::from(store::Error::ReadOnly("study.db".into())),
            Failure::from(store::Error::LookAlike { id: "P1".into(), stored: "p1".into() }),
            Failure::from(check_range("max_items", 0, 1..=9).unwrap_err()),
            Failure::from(Error::Refused("it exists; give [[force]]".into())),
        ];
        for words in Language::ALL.map(Words) {
            for failure in &failures {
                assert!(failure.0.to_string().contains("[["));
                let message = failure.message(words);
                assert!(!["[[", "]]", "--"].iter().any(|sign| message.contains(sign)), "{message}");
            }
        }
    }

    #[test]
    fn what_the_examiner_typed_is_quoted_as_it_is() {
        let failure = Failure::from(Declined::IdTaken { id: "[[force]]".into() });
        assert!(failure.message(Words(Language::English)).contains("[[force]]"));
    }
}
